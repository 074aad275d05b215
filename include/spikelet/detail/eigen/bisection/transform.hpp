// Takes the tridiagonal matrix's vectors back to the input's basis, and writes them out.
#pragma once

#include <spikelet/detail/eigen/bisection/lane_vectors.hpp>
#include <spikelet/detail/eigen/bisection/segments.hpp>
#include <spikelet/detail/eigen/kernels/factor.hpp>
#include <spikelet/detail/eigen/kernels/store.hpp>

#include <cstdint>

namespace spikelet::detail::eigen {

/// Notes in the work's spare memory which row of the input each row is.
template <class Team, class Work>
KOKKOS_FORCEINLINE_FUNCTION const typename Work::R* find_input_rows(const Team& team,
                                                                    const Work& work) {
  using R = typename Work::R;
  R* const input_rows = reinterpret_cast<R*>(work.spare);
  team.for_each(work.n, [&](int row) {
    int place = row;
    SPIKELET_NO_UNROLL
    for (int k = work.n - 1; k >= 0; --k) {
      const auto partner = static_cast<int>(work.origin(k, 0).partner);
      place = place == k ? partner : (place == partner ? k : place);
    }
    input_rows[row] = index_value<R>(place);
  });
  team.barrier();
  return input_rows;
}

/// Eigenvalue k's vector is the rows of its segment, in the column of `z` that its row notes.
template <int LeastShift, class Team, class Work, class T, class R>
KOKKOS_FORCEINLINE_FUNCTION void store_vectors(const Team& team, const Work& work,
                                               const RowState<std::int16_t>* rows,
                                               const MatrixRef<R, int>& z, bool rows_moved,
                                               Status status, const Batch<T>& batch,
                                               std::int64_t index) {
  using Group = typename Team::Group;
  const R* const input_rows = rows_moved ? find_input_rows(apart(team), work) : nullptr;
  const MatrixRef<T> out = matrix_of(batch.matrices_out, index);
  const int total = batch.pairs.count_in(work.n);
  team.first_groups(team.groups, [&](const Group& lanes) {
    LaneVectors<T, Group, LeastShift> x(lanes, work.n);
    SPIKELET_NO_UNROLL
    for (int first = lanes.rank() * x.count(); first < total; first += team.groups * x.count()) {
      x.load_normalized([&](int vector) {
        const auto state = rows[source_of(work, batch, Kokkos::min(first + vector, total - 1), 0)];
        return
            [&z, state](int row) { return state.segment().holds(row) ? z(row, state.note) : R(0); };
      });
      if (batch.task == Task::solve) x.reflect(work.a);
      x.each_entry(total - first, [&](int vector, int row, const T& entry) {
        out(rows_moved ? index_at(input_rows, row, 0) : row, first + vector) =
            result_of(entry, status);
      });
    }
  });
}

/// Overwrites each vector y in the output with L^-H y. The reflectors are done with, so the vectors
/// become the rows of the working matrix.
template <class Team, class Work, class T>
KOKKOS_FORCEINLINE_FUNCTION void apply_factor(const Team& team, const Work& work,
                                              PackedFactor<T> factor, Status status,
                                              const Batch<T>& batch, std::int64_t index) {
  constexpr int ahead = Work::Blocks::ahead;
  const MatrixRef<T> out = matrix_of(batch.matrices_out, index);
  const int total = batch.pairs.count_in(work.n);
  team.barrier();
  team.for_each(work.n, [&](int row) {
    stream<ahead>(
        total, [&](int k) { return out(row, k); },
        [&](int k, const T& y) { work.a(k, row) = conjugate(y); });
  });
  team.barrier();
  solve_rows<true>(team, work, total, factor);
  team.for_each(work.n, [&](int row) {
    stream<ahead>(
        total, [&](int k) { return work.a(k, row); },
        [&](int k, const T& x) { out(row, k) = result_of(conjugate(x), status); });
  });
}

}  // namespace spikelet::detail::eigen
