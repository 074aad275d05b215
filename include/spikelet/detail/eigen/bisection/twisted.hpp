// An eigenvector of a segment from its eigenvalue, by one thread: one step of inverse iteration
// from the best unit vector, through Parlett and Dhillon's twisted factorization.
#pragma once

#include <spikelet/detail/eigen/bisection/segments.hpp>

namespace spikelet::detail::eigen {

/// Raising a pivot to epsilon squared changes the matrix by far less than rounding does.
template <class R>
KOKKOS_FORCEINLINE_FUNCTION R inverse_pivot(R pivot) {
  constexpr R least = epsilon<R> * epsilon<R>;
  return fast_reciprocal(magnitude(pivot) < least ? least : pivot);
}

/// Fills the segment's rows of column k of `z`, whose largest entry is about 1, notes its twist,
/// and gives the residual of its unit vector. Threads move along the rows together, wherever their
/// twists are.
///
/// The `earlier` vectors of a cluster peak at their twists. With those rows cut out, the matrix
/// still has an eigenvalue in the cluster, whose vector is zero there and so differs from theirs.
/// A cut row's inverse pivot is zero.
template <int Ahead, class R, class Index>
KOKKOS_FORCEINLINE_FUNCTION R twisted_vector(const Segments<R, Index>& t,
                                             const SegmentVectors<R, Index>& z, int k,
                                             int earlier) {
  const Interval segment = t.rows[k].segment();
  const int last = segment.end - 1;
  const R root = t.roots[k];
  const auto next_cut = [&](int from) {
    int cut = segment.end;
    SPIKELET_NO_UNROLL
    for (int other = k - earlier; other < k; ++other) {
      if (t.rows[other].note >= from) cut = Kokkos::min<int>(cut, t.rows[other].note);
    }
    return cut;
  };
  R inverse = 0;
  int cut = next_cut(segment.first);
  SPIKELET_NO_UNROLL
  for (int i = segment.first; i <= last; ++i) {
    const auto pair = t.pair(i);
    inverse = inverse_pivot(multiply_add(-pair.items[1], inverse, pair.items[0] - root));
    if (i == cut) {
      inverse = 0;
      cut = next_cut(i + 1);
    }
    z(i, k) = inverse;
  }

  R from_below = 0;
  const auto inverse_from_below = [&](const Chunk<R, 2>& pair, R from_above) {
    const R found = from_above == 0 ? R(0) : inverse_pivot((pair.items[0] - root) - from_below);
    from_below = pair.items[1] * found;
    return found;
  };
  int twist = last;
  R least = largest_finite<R>;
  stream<Ahead>(
      segment.size(), [&](int j) { return z(Kokkos::max(last - j - 1, segment.first), k); },
      [&](int j, R above) {
        const auto pair = t.pair(last - j);
        const R defect =
            magnitude(multiply_add(-pair.items[1], above, (pair.items[0] - root) - from_below));
        const bool better = defect < least && inverse != 0;
        twist = better ? last - j : twist;
        least = better ? defect : least;
        inverse_from_below(pair, inverse);
        inverse = above;
      });

  from_below = 0;
  R entry = 1;
  R square = 1;
  const auto next_entry = [&](R coupling, R pivot) {
    const R pull = -coupling * entry;
    least += pivot == 0 ? magnitude(pull) : R(0);
    entry = pull * pivot;
    square = multiply_add(entry, entry, square);
  };
  stream<Ahead>(
      segment.size(), [&](int j) { return z(last - j, k); },
      [&](int j, R from_above) {
        const int i = last - j;
        inverse = inverse_from_below(t.pair(i), from_above);
        if (i < twist) next_entry(t.e[i], from_above);
        z(i, k) = i > twist ? inverse : entry;
      });
  entry = 1;
  stream<Ahead>(
      segment.size() - 1, [&](int j) { return z(segment.first + j + 1, k); },
      [&](int j, R pivot) {
        const int i = segment.first + j + 1;
        if (i <= twist) return;
        next_entry(t.e[i - 1], pivot);
        z(i, k) = entry;
      });
  t.rows[k].note = static_cast<Index>(twist);
  return is_finite(square) ? least * fast_rsqrt(square) : R(1);
}

}  // namespace spikelet::detail::eigen
