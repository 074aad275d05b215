// The eigenvectors of the segments. Each comes from its own eigenvalue, and those with near
// eigenvalues are made orthogonal. QL takes a matrix for which that is not enough.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/steps/load.hpp>
#include <spikelet/detail/dense/symmetric_eigen/steps/ql.hpp>
#include <spikelet/detail/eigen/bisection/twisted.hpp>

namespace spikelet::detail::eigen {

/// Two vectors overlap by at most the sum of their residuals over their eigenvalues' gap. This
/// gives how many neighbours on each side vector k must be made orthogonal to, for the bounds of
/// all the others to add up to 20 n epsilon, and none to pass 4 n epsilon.
template <class R, class Index>
KOKKOS_FORCEINLINE_FUNCTION int neighbours_to_clear(const Segments<R, Index>& t, Interval peers,
                                                    int k) {
  const R unit = R(t.n) * epsilon<R>;
  const R root = t.roots[k];
  const R own = t.residuals[k] + (epsilon<R> / 2);
  R sum = 0;
  const auto too_near = [&](int other) {
    const R gap = larger(magnitude(t.roots[other] - root), constant<R>(epsilon<R>));
    const R bound = (own + t.residuals[other]) * fast_reciprocal(gap);
    sum += bound;
    return bound > 4 * unit || sum > 20 * unit;
  };
  // From the far ends inwards.
  while (peers.size() > 1) {
    const int other = k - peers.first > peers.end - 1 - k ? peers.first++ : --peers.end;
    if (too_near(other)) return Kokkos::abs(other - k);
  }
  return 0;
}

template <class R>
struct EntryPair {
  R own;
  R other;
};

/// Takes column `other` out of column k, and gives the square of the cosine that they had.
template <int Ahead, class R, class Stride>
KOKKOS_FORCEINLINE_FUNCTION R clear_overlap(const MatrixRef<R, Stride>& z, Interval segment, int k,
                                            int other) {
  const auto both = [&](int i) {
    return EntryPair<R>{z(segment.first + i, k), z(segment.first + i, other)};
  };
  R product = 0;
  R own_square = 0;
  R other_square = 0;
  stream<Ahead>(segment.size(), both, [&](int, const EntryPair<R>& f) {
    product = multiply_add(f.own, f.other, product);
    own_square = multiply_add(f.own, f.own, own_square);
    other_square = multiply_add(f.other, f.other, other_square);
  });
  const R weight = product * fast_reciprocal(other_square);
  stream<Ahead>(segment.size(), both, [&](int i, const EntryPair<R>& f) {
    z(segment.first + i, k) = multiply_add(-weight, f.other, f.own);
  });
  return weight * product * fast_reciprocal(own_square);
}

/// Gram-Schmidt on all pairs at one distance at once. That leaves overlaps of the second order, so
/// it goes on until they were small. False if two vectors were too near to being parallel.
template <int Ahead, class Team, class R, class Index>
KOKKOS_FORCEINLINE_FUNCTION bool orthogonalize(const Team& team, const Segments<R, Index>& t,
                                               const SegmentVectors<R, Index>& z, Interval wanted) {
  constexpr int most_passes = 4;
  team.for_each(wanted.size(), [&](int index) {
    const int k = wanted.first + index;
    t.rows[k].note =
        static_cast<Index>(neighbours_to_clear(t, t.rows[k].segment().within(wanted), k));
  });
  for (int pass = 0; pass < most_passes; ++pass) {
    R largest = 0;
    for (int distance = 1;; ++distance) {
      bool reached = false;
      team.for_each(wanted.size(), [&](int index) {
        reached = reached || t.rows[wanted.first + index].note >= distance;
      });
      if (!team.barrier_any(reached)) break;
      SPIKELET_NO_UNROLL
      for (int turn = 0; turn < 2; ++turn) {
        team.for_each(wanted.size(), [&](int index) {
          const int k = wanted.first + index;
          const int other = k - distance;
          const Interval segment = t.rows[k].segment();
          if (!segment.within(wanted).holds(other) || index / distance % 2 != turn) return;
          if (t.rows[k].note < distance && t.rows[other].note < distance) return;
          largest = larger(largest, clear_overlap<Ahead>(z, segment, k, other));
        });
        if (turn == 0) team.barrier();
      }
    }
    if (!team.barrier_any(largest > epsilon<R>)) return true;
    if (team.barrier_any(largest > R(0.5))) break;
  }
  return false;
}

/// Whether the `wanted` columns of `z` have become orthogonal eigenvectors, of any length.
template <int Ahead, class Team, class R, class Index>
KOKKOS_FORCEINLINE_FUNCTION bool vectors_from_roots(const Team& team, const Segments<R, Index>& t,
                                                    const SegmentVectors<R, Index>& z,
                                                    Interval wanted) {
  constexpr int largest_cluster = 8;
  // How many eigenvalues before k cannot be told from it.
  const auto place_in_cluster = [&](int k) {
    const int first = t.rows[k].segment().within(wanted).first;
    int place = 0;
    while (k - place > first && t.roots[k - place] - t.roots[k - place - 1] < 4 * epsilon<R>)
      ++place;
    return place;
  };
  const R bound = 2 * Kokkos::sqrt(R(t.n)) * epsilon<R>;
  bool failed = false;
  bool more = true;
  for (int round = 0; more; ++round) {
    more = false;
    team.for_each(wanted.size(), [&](int index) {
      const int k = wanted.first + index;
      const int place = place_in_cluster(k);
      if (place == round) t.residuals[k] = twisted_vector<Ahead>(t, z, k, place);
      failed = failed || place >= largest_cluster || (place == round && t.residuals[k] > bound);
      more = more || place > round;
    });
    if (team.barrier_any(failed)) return false;
    more = team.barrier_any(more);
  }
  return orthogonalize<Ahead>(team, t, z, wanted);
}

template <class R, class Index>
struct TridiagonalVectors {
  SegmentVectors<R, Index>
      z;  ///< row k's note is eigenvalue k's column; only its segment's rows count
  bool converged;
};

/// `by_rows` is n x n. Overwrites all of `t` but its rows and values.
template <class Blocks, class Team, class R, class Index>
KOKKOS_FORCEINLINE_FUNCTION TridiagonalVectors<R, Index> find_vectors(
    const Team& team, const Segments<R, Index>& t, const SegmentVectors<R, Index>& by_rows,
    Interval wanted, int sweep_limit) {
  if (vectors_from_roots<Blocks::ahead>(team, t, by_rows, wanted)) {
    team.for_each(t.n, [&](int k) { t.rows[k].note = static_cast<Index>(k); });
    return {by_rows, true};
  }
  Work<SegmentVectors<R, Index>, Blocks> work(by_rows.transposed(), t.n, t.pairs);
  work.d = t.d;
  work.e = t.e;
  load_identity(team, work);
  ql(team, work, true, sweep_limit);
  const bool converged = is_finite(t.d[0]);
  team.for_each(t.n, [&](int column) {
    const Interval segment = t.rows[column].segment();
    const auto rank =
        static_cast<int>(rank_of(t.d + segment.first, segment.size(), column - segment.first));
    t.rows[converged ? segment.first + rank : column].note = static_cast<Index>(column);
  });
  team.barrier();
  return {work.a, converged};
}

}  // namespace spikelet::detail::eigen
