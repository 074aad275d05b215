// Solves the tridiagonal problem that the work holds, and writes out all but the vectors.
#pragma once

#include <spikelet/detail/eigen/bisection/roots.hpp>
#include <spikelet/detail/eigen/bisection/vectors.hpp>
#include <spikelet/detail/eigen/kernels/factor.hpp>
#include <spikelet/detail/eigen/kernels/store.hpp>

#include <cstdint>

namespace spikelet::detail::eigen {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool gives_pairs(const Batch<T>& batch, int n) {
  return batch.task != Task::tred1 && batch.pairs.count_in(n) > 0;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool gives_vectors(const Batch<T>& batch, int n) {
  return batch.vectors && gives_pairs(batch, n);
}

/// Leaves the eigenvalues in d. The least and the greatest stand in for those not `wanted`.
template <class Team, class R, class Index>
KOKKOS_FORCEINLINE_FUNCTION void collect_values(const Team& team, const Segments<R, Index>& t,
                                                Interval wanted) {
  team.for_each(t.n, [&](int k) {
    R value = t.values[wanted.holds(k) ? k : wanted.first];
    SPIKELET_NO_UNROLL
    for (int j = wanted.first; j < wanted.end && !wanted.holds(k); ++j) {
      value = k < wanted.first ? smaller(value, t.values[j]) : larger(value, t.values[j]);
    }
    t.d[k] = value;
    t.e[k] = 0;
  });
  team.barrier();
}

template <class R, class Index>
struct Spectrum {
  SegmentVectors<R, Index> z;  ///< as in `TridiagonalVectors`
  Status status;
};

/// `t` lies over the work's vectors, and `by_rows` is room for n x n reals.
template <class Team, class Work, class T, class R, class Index>
KOKKOS_FORCEINLINE_FUNCTION Spectrum<R, Index> find_spectrum(
    const Team& team, const Work& work, const Segments<R, Index>& t,
    const SegmentVectors<R, Index>& by_rows, const Scaling<R>& scaling, PackedFactor<T> factor,
    const Batch<T>& batch, std::int64_t index) {
  TridiagonalVectors<R, Index> vectors{by_rows, true};
  const bool has_pairs = gives_pairs(batch, work.n);
  if (has_pairs) {
    find_segments(team, t);
    // The ranks of several segments' eigenvalues are known only once all are found.
    const Interval wanted =
        t.rows[0].end < t.n
            ? Interval{0, t.n}
            : Interval{batch.pairs.first, batch.pairs.first + batch.pairs.count_in(t.n)};
    find_roots(team, t, wanted);
    if (batch.vectors) {
      vectors =
          find_vectors<typename Work::Blocks>(apart(team), t, by_rows, wanted, batch.sweep_limit);
    }
    collect_values(team, t, wanted);
  }
  Outcome<R> outcome = scaling.undo(team, work);
  outcome.converged = vectors.converged;
  const Status status = with_metric(outcome.status(0), factor, batch, 0);
  if (has_pairs) find_order(team, work, index_value<R>(work.n));
  store_values(team, work, status, batch, index, 0);
  if (batch.task == Task::tred1) store_matrix(team, work, status, batch, index, 0);
  return {vectors.z, status};
}

}  // namespace spikelet::detail::eigen
