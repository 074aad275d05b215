// Two neighbouring pairs become one, the top pair is solved, and the ends are handed back down.
#pragma once

#include <spikelet/detail/tridiagonal/profile.hpp>

namespace spikelet::detail::tridiagonal {

/// The formulas for the two unknowns that a merge has eliminated.
template <class V, int K = 1>
struct Joint {
  Equation<V, 5, K> left_last;  ///< from the merged ends and the right run's first unknown
  Equation<V, 4, K> right_first;
};

/// Eliminates the two unknowns between the runs, pivoting over all four rows.
template <class V, int K, class Rule, class Pivots>
KOKKOS_FORCEINLINE_FUNCTION Pair<V, K> merge_pairs(const Pair<V, K>& left, const Pair<V, K>& right,
                                                   const Rule& rule, Joint<V, K>& joint,
                                                   Pivots& pivots) {
  const V zero(0);
  Equation<V, 6, K> rows[4];
  SPIKELET_UNROLL
  for (int i = 0; i < 2; ++i) {
    const auto& l = left.rows[i];
    const auto& r = right.rows[i];
    rows[i] = equation(l.rhs, l.a[before], l.a[first], zero, zero, l.a[after], l.a[last]);
    rows[2 + i] = equation(r.rhs, zero, zero, r.a[last], r.a[after], r.a[first], r.a[before]);
  }
  // Rows with zeros in the same places meet first, which spares selects.
  constexpr int next_unknown = 4;
  const Rule contest = rule.among(rows[0], rows[1], rows[2], rows[3]);
  contest.template compete<before, first>(rows[0], rows[1]);
  contest.template compete<last, after>(rows[2], rows[3]);
  contest.template compete<next_unknown, next_unknown, true>(rows[0], rows[2]);
  const auto left_last = isolate(rows[0], pivots);

  auto pivot = substitute(left_last, rows[2]);
  auto upper = substitute(left_last, rows[1]);
  auto lower = substitute(left_last, rows[3]);
  const Rule next_contest = rule.among(pivot, upper, lower);
  next_contest.template compete<before, first>(pivot, upper);
  next_contest.template compete<last, after, true>(pivot, lower);
  const auto right_first = isolate(pivot, pivots);
  joint = {left_last, right_first};
  return {{substitute(right_first, upper), substitute(right_first, lower)}};
}

template <class V, int K>
SPIKELET_RARE_FUNCTION Eliminated<V, K, Joint<V, K>> merge_graded(Pair<V, K> left, Pair<V, K> right,
                                                                  MaskOf<V> graded,
                                                                  Trouble<V> trouble) {
  Joint<V, K> joint;
  const Pair<V, K> pair = merge_pairs(left, right, ByVote<V>{graded}, joint, trouble);
  return {pair, joint, trouble};
}

template <class V, int K>
KOKKOS_FORCEINLINE_FUNCTION Reduced<V, K> merge(const Reduced<V, K>& left,
                                                const Reduced<V, K>& right, Joint<V, K>& joint,
                                                Trouble<V>& trouble, LikelyVote vote) {
  auto profile = left.profile;
  profile.include(right.profile, vote.allowed);
  return {merge_pairs(left.pair, right.pair, ByVote<V>{profile.needs_vote()}, joint, trouble),
          profile};
}

/// The common case does not wait for the profile.
template <class V, int K>
KOKKOS_FORCEINLINE_FUNCTION Reduced<V, K> merge(const Reduced<V, K>& left,
                                                const Reduced<V, K>& right, Joint<V, K>& joint,
                                                Trouble<V>& trouble, RareVote /*vote*/ = {}) {
  const Trouble<V> earlier = trouble;
  Reduced<V, K> whole{merge_pairs(left.pair, right.pair, ByMagnitude{}, joint, trouble),
                      left.profile};
  whole.profile.include(right.profile, RareVote::allowed);
  if (any_of(whole.profile.needs_vote())) [[unlikely]] {
    const auto voted = merge_graded(left.pair, right.pair, whole.profile.needs_vote(), earlier);
    whole.pair = voted.pair;
    joint = voted.kept;
    trouble = voted.trouble;
  }
  return whole;
}

/// The ends of the two runs, from the ends of their merge.
template <class V, int K>
KOKKOS_FORCEINLINE_FUNCTION void split(const Joint<V, K>& joint, const Ends<V, K>& whole,
                                       Ends<V, K>& left, Ends<V, K>& right) {
  SPIKELET_UNROLL
  for (int column = 0; column < K; ++column) {
    const V* x = whole.x[column];
    const V right_first =
        evaluate(joint.right_first, column, x[before], x[first], x[last], x[after]);
    const V left_last =
        evaluate(joint.left_last, column, x[before], x[first], x[last], x[after], right_first);
    left.x[column][before] = x[before];
    left.x[column][first] = x[first];
    left.x[column][last] = right.x[column][before] = left_last;
    left.x[column][after] = right.x[column][first] = right_first;
    right.x[column][last] = x[last];
    right.x[column][after] = x[after];
  }
}

/// Solves the pair of a whole system by closing it on itself. A system that is not periodic is
/// the case with zero corners.
template <class V, int K, class Rule, class Pivots>
KOKKOS_FORCEINLINE_FUNCTION Ends<V, K> close_pair(const Pair<V, K>& pair, const Rule& rule,
                                                  Pivots& pivots) {
  const auto& p = pair.rows[0];
  const auto& q = pair.rows[1];
  auto pivot = equation(p.rhs, p.a[last] + p.a[before], p.a[first] + p.a[after]);
  auto other = equation(q.rhs, q.a[last] + q.a[before], q.a[first] + q.a[after]);
  rule.among(pivot, other).template compete<0, 0, true>(pivot, other);
  const auto first_formula = isolate(pivot, pivots);
  const auto remainder = substitute(first_formula, other);
  const V inverse = invert(remainder.a[0], pivots);
  Ends<V, K> ends;
  SPIKELET_UNROLL
  for (int column = 0; column < K; ++column) {
    V* x = ends.x[column];
    x[before] = x[last] = remainder.rhs[column] * inverse;
    x[after] = x[first] = evaluate(first_formula, column, x[last]);
  }
  return ends;
}

template <class V, int K>
KOKKOS_FORCEINLINE_FUNCTION Ends<V, K> close(const Reduced<V, K>& whole, Trouble<V>& trouble) {
  trouble.overflow = trouble.overflow || whole.profile.has_bad_matrix();
  const MaskOf<V> graded = whole.profile.needs_vote();
  if (any_of(graded)) [[unlikely]]
    return close_pair(whole.pair, ByVote<V>{graded}, trouble);
  return close_pair(whole.pair, ByMagnitude{}, trouble);
}

}  // namespace spikelet::detail::tridiagonal
