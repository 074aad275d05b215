// Cholesky's factors of a batch. A matrix is staged where scratch memory holds it.
#pragma once

#include <spikelet/detail/common/arguments/overlap.hpp>
#include <spikelet/detail/dense/symmetric_eigen/cholesky_views.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::eigen {

/// Scratch memory holds the vectors of this size on every back end.
inline constexpr int largest_cholesky = 1024;

template <class T>
struct CholeskyKernel {
  Strided<const T, 3> matrices;
  Strided<T, 3> factors;
  Strided<Status, 1> status;
  bool upper;
  bool staged;

  static constexpr std::size_t scratch_bytes(int n, bool with_matrix) {
    return Scratch::bytes<T>(cholesky_vectors * n) +
           Scratch::bytes<T>(with_matrix ? n * (n | 1) : 0);
  }

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Group& lanes, const GroupTask& task) const {
    static_assert(Group::may_branch);
    if (task.active) factor(GroupWorkers<Group>{lanes}, task.index, task.scratch);
  }

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    factor(TeamWorkers<TeamType>{team}, team.index(), team.scratch());
  }

  template <Workers W>
  KOKKOS_FORCEINLINE_FUNCTION void factor(const W& workers, std::int64_t index,
                                          Scratch scratch) const {
    const auto n = static_cast<int>(matrices.extent[1]);
    T* const memory = scratch.take<T>(cholesky_vectors * n);
    const MatrixRef<T> output = lower_of(matrix_of(factors, index), upper);
    const MatrixRef<T> working = staged ? MatrixRef<T>{scratch.take<T>(0), 1, n | 1} : output;
    const Status found = copy_and_factor<4>(workers, n, lower_of(matrix_of(matrices, index), upper),
                                            working, output, memory);
    workers.single([&] { status(index) = found; });
  }
};

template <class T, class Exec>
void factor_batch(const Exec& exec, Strided<const T, 3> matrices, Strided<T, 3> factors,
                  Strided<Status, 1> status, bool upper) {
  constexpr const char* call = "dense::batched_cholesky";
  constexpr const char* label = "spikelet::cholesky::factor";
  const std::int64_t count = matrices.extent[0];
  require_range(call, "the matrix size", matrices.extent[1], 0, largest_cholesky);
  const auto n = static_cast<int>(matrices.extent[1]);
  require_extent(call, "matrices", "columns", matrices.extent[2], n);
  require_extent(call, "factors", "items in its batch", factors.extent[0], count);
  require_extent(call, "factors", "rows", factors.extent[1], n);
  require_extent(call, "factors", "columns", factors.extent[2], n);
  require_extent(call, "status", "entries", status.extent[0], count);
  require_same_or_apart(call, {"factors", factors}, {"matrices", matrices});
  require_apart(call, {"status", status}, {"matrices", matrices});
  require_apart(call, {"status", status}, {"factors", factors});

  const bool staged = CholeskyKernel<T>::scratch_bytes(n, true) <= fast_scratch_bytes<Exec>;
  const std::size_t bytes = CholeskyKernel<T>::scratch_bytes(n, staged);
  const CholeskyKernel<T> kernel{matrices, factors, status, upper, staged};
  if constexpr (!is_device<Exec>) {
    launch_teams<TeamShape<1, 1>>(label, exec, count, bytes, kernel);
  } else if (n <= 16) {
    launch_groups<TeamShape<8, 8, Flow::independent>>(label, exec, count, bytes, kernel);
  } else {
    launch_teams<TeamShape<32, 2>>(label, exec, count, bytes, kernel);
  }
}

}  // namespace spikelet::detail::eigen
