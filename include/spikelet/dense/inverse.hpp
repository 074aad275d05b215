// Inverses of small dense matrices: a batch at a time, or one inside the caller's kernel.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/core/status.hpp>
#include <spikelet/detail/common/checks.hpp>
#include <spikelet/detail/dense/inverse/packs.hpp>
#include <spikelet/detail/dense/inverse/tiles.hpp>

#include <algorithm>
#include <bit>

namespace spikelet {

struct InverseOptions {
  /// Call a matrix `singular` if its inverse shows it to be so to working precision, however its
  /// rows and columns are scaled. The inverse is written either way.
  bool check_condition = true;
};

namespace detail::inverse {

template <class Tuning, class Exec, class T>
void invert_batch(const Exec& exec, const Strided<const T, 3>& matrices,
                  const Strided<T, 3>& inverses, const Strided<Status, 1>& status,
                  InverseOptions options = {}) {
  with_shape<T, Tuning>(static_cast<int>(matrices.extent[1]), [&](auto shape) {
    invert_batch_as(shape, exec, matrices, inverses, status, options.check_condition);
  });
}

template <int MaxSize, class Group, class Matrix>
KOKKOS_FORCEINLINE_FUNCTION Status invert_view(const Group& lanes, const Matrix& matrix,
                                               InverseOptions options) {
  if (matrix.extent(0) != matrix.extent(1) || matrix.extent_int(0) > MaxSize) {
    Kokkos::abort("spikelet::invert_in_place: the matrix must be square, of at most MaxSize rows");
  }
  const auto view = as_output<2>(matrix);
  const MatrixRef<ValueOf<Matrix>> own{view.data, view.stride[0], view.stride[1]};
  return invert_matrix<ValueOf<Matrix>, MaxSize>(lanes, matrix.extent_int(0), own, own,
                                                 options.check_condition,
                                                 [](Status status) { return status; });
}

}  // namespace detail::inverse

/// Inverts `matrices(k, :, :)`, of up to 64 rows, into `inverses(k, :, :)`, which may be the same
/// view. A matrix with a zero pivot, or that is not finite, gets NaN. Does not allocate or fence.
template <ExecutionSpace Exec, ViewIn<Exec, 3> Matrices,
          OutputView<ValueOf<Matrices>, Exec, 3> Inverses, OutputView<Status, Exec, 1> Statuses>
  requires ScalarType<ValueOf<Matrices>>
void batched_inverse(const Exec& exec, const Matrices& matrices, const Inverses& inverses,
                     const Statuses& status, InverseOptions options = {}) {
  using namespace detail;
  constexpr const char* call = "batched_inverse";
  const auto size = static_cast<std::int64_t>(matrices.extent(1));
  require_range(call, "the row count of matrices", size, 0, inverse::max_size);
  require_extent(call, "matrices", "columns", matrices.extent(2), size);
  require_extent(call, "inverses", "matrices", inverses.extent(0), matrices.extent(0));
  require_extent(call, "inverses", "rows", inverses.extent(1), size);
  require_extent(call, "inverses", "columns", inverses.extent(2), size);
  require_extent(call, "status", "entries", status.extent(0), matrices.extent(0));
  inverse::invert_batch<inverse::TuningFor<Exec>>(
      exec, as_input<3>(matrices), as_output<3>(inverses), as_output<1>(status), options);
}

/// The same, but fences and throws a `NumericalError` if a matrix fails.
template <ExecutionSpace Exec, ViewIn<Exec, 3> Matrices,
          OutputView<ValueOf<Matrices>, Exec, 3> Inverses>
  requires ScalarType<ValueOf<Matrices>>
void batched_inverse(const Exec& exec, const Matrices& matrices, const Inverses& inverses,
                     InverseOptions options = {}) {
  const auto status = detail::allocate<Status>(exec, "spikelet::inverse::status",
                                               static_cast<std::int64_t>(matrices.extent(0)));
  batched_inverse(exec, matrices, inverses, status, options);
  throw_on_failure(exec, status, "batched_inverse", "matrix");
}

/// A rank-2 `Kokkos::View` of a scalar type, not const.
template <class View>
concept WritableMatrix =
    Kokkos::is_view_v<View> && (static_cast<int>(View::rank) == 2) && ScalarType<ValueOf<View>> &&
    std::same_as<typename View::value_type, ValueOf<View>>;

/// Inside a kernel: the calling thread inverts a square matrix of at most `MaxSize` rows.
template <int MaxSize, WritableMatrix Matrix>
  requires(MaxSize >= 1 && MaxSize <= 16)
KOKKOS_INLINE_FUNCTION Status invert_in_place(const Matrix& matrix, InverseOptions options = {}) {
  using OneLane = detail::Lanes<Kokkos::DefaultHostExecutionSpace, 1, detail::Flow::independent>;
  return detail::inverse::invert_view<MaxSize>(OneLane(), matrix, options);
}

/// The vector length that a `TeamPolicy` needs for `invert_in_place<MaxSize>(member, matrix)`.
template <int MaxSize, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
inline constexpr int inverse_vector_length =
    std::min(static_cast<int>(std::bit_ceil(unsigned{MaxSize})), int{detail::max_width<Exec>});

/// Inside a `TeamPolicy` kernel: the vector lanes of the calling thread invert a square matrix of
/// at most `MaxSize` rows. Each thread of the team may pass its own matrix, or make no call.
template <int MaxSize, class Member, WritableMatrix Matrix>
  requires(MaxSize >= 1 && MaxSize <= 64 && Kokkos::is_team_handle_v<Member>)
KOKKOS_INLINE_FUNCTION Status invert_in_place(const Member& member, const Matrix& matrix,
                                              InverseOptions options = {}) {
  using Exec = typename Member::execution_space;
  constexpr int width = inverse_vector_length<MaxSize, Exec>;
  int lane = 0;
  if constexpr (detail::is_device<Exec>) {
    int visits = 0;
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(member, width), [&](int own) {
      lane = own;
      ++visits;
    });
    if (visits != 1) {
      Kokkos::abort("spikelet::invert_in_place: the vector length must be inverse_vector_length");
    }
  }
  const detail::Lanes<Exec, width, detail::Flow::independent> lanes(member.team_rank(), lane);
  lanes.barrier();
  const Status status = detail::inverse::invert_view<MaxSize>(lanes, matrix, options);
  lanes.barrier();
  return status;
}

}  // namespace spikelet
