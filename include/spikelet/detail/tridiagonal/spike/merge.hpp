// Two neighbouring interfaces become one, the top interface is solved, and the values are handed
// back down.
#pragma once

#include <spikelet/detail/tridiagonal/elimination/profile.hpp>

namespace spikelet::detail::tridiagonal {

/// The formulas for the two unknowns that a merge has eliminated.
template <class V, int K = 1>
struct MergeFactors {
  Equation<V, 5, K> left_last;  ///< from the merged values and the right run's first unknown
  Equation<V, 4, K> right_first;
};

/// Eliminates the two unknowns between the runs, pivoting over all four rows.
template <class V, int K, class Rule, class Pivots>
KOKKOS_FORCEINLINE_FUNCTION InterfaceRows<V, K> merge_interfaces(const InterfaceRows<V, K>& left,
                                                                 const InterfaceRows<V, K>& right,
                                                                 const Rule& rule,
                                                                 MergeFactors<V, K>& factors,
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
  factors = {left_last, right_first};
  return {{substitute(right_first, upper), substitute(right_first, lower)}};
}

template <class V, int K>
SPIKELET_RARE_FUNCTION Eliminated<V, K, MergeFactors<V, K>> merge_graded(InterfaceRows<V, K> left,
                                                                         InterfaceRows<V, K> right,
                                                                         MaskOf<V> graded,
                                                                         PivotFlags<V> flags) {
  MergeFactors<V, K> factors;
  const InterfaceRows<V, K> interface =
      merge_interfaces(left, right, ByVote<V>{graded}, factors, flags);
  return {interface, factors, flags};
}

template <class V, int K>
KOKKOS_FORCEINLINE_FUNCTION Reduced<V, K> merge(const Reduced<V, K>& left,
                                                const Reduced<V, K>& right,
                                                MergeFactors<V, K>& factors, PivotFlags<V>& flags,
                                                LikelyVote vote) {
  auto profile = left.profile;
  profile.include(right.profile, vote.allowed);
  return {merge_interfaces(left.interface, right.interface, ByVote<V>{profile.needs_vote()},
                           factors, flags),
          profile};
}

/// The common case does not wait for the profile.
template <class V, int K>
KOKKOS_FORCEINLINE_FUNCTION Reduced<V, K> merge(const Reduced<V, K>& left,
                                                const Reduced<V, K>& right,
                                                MergeFactors<V, K>& factors, PivotFlags<V>& flags,
                                                RareVote /*vote*/ = {}) {
  const PivotFlags<V> earlier = flags;
  Reduced<V, K> whole{
      merge_interfaces(left.interface, right.interface, ByMagnitude{}, factors, flags),
      left.profile};
  whole.profile.include(right.profile, RareVote::allowed);
  if (any_of(whole.profile.needs_vote())) [[unlikely]] {
    const auto voted =
        merge_graded(left.interface, right.interface, whole.profile.needs_vote(), earlier);
    whole.interface = voted.interface;
    factors = voted.kept;
    flags = voted.flags;
  }
  return whole;
}

/// The interface values of the two runs, from those of their merge.
template <class V, int K>
KOKKOS_FORCEINLINE_FUNCTION void split(const MergeFactors<V, K>& factors,
                                       const InterfaceValues<V, K>& whole,
                                       InterfaceValues<V, K>& left, InterfaceValues<V, K>& right) {
  SPIKELET_UNROLL
  for (int column = 0; column < K; ++column) {
    const V* x = whole.x[column];
    const V right_first =
        evaluate(factors.right_first, column, x[before], x[first], x[last], x[after]);
    const V left_last =
        evaluate(factors.left_last, column, x[before], x[first], x[last], x[after], right_first);
    left.x[column][before] = x[before];
    left.x[column][first] = x[first];
    left.x[column][last] = right.x[column][before] = left_last;
    left.x[column][after] = right.x[column][first] = right_first;
    right.x[column][last] = x[last];
    right.x[column][after] = x[after];
  }
}

/// Solves the interface of a whole system by closing it on itself. A system that is not periodic is
/// the case with zero corners.
template <class V, int K, class Rule, class Pivots>
KOKKOS_FORCEINLINE_FUNCTION InterfaceValues<V, K> close_interface(
    const InterfaceRows<V, K>& interface, const Rule& rule, Pivots& pivots) {
  const auto& p = interface.rows[0];
  const auto& q = interface.rows[1];
  auto pivot = equation(p.rhs, p.a[last] + p.a[before], p.a[first] + p.a[after]);
  auto other = equation(q.rhs, q.a[last] + q.a[before], q.a[first] + q.a[after]);
  rule.among(pivot, other).template compete<0, 0, true>(pivot, other);
  const auto first_formula = isolate(pivot, pivots);
  const auto remainder = substitute(first_formula, other);
  const V inverse = invert(remainder.a[0], pivots);
  InterfaceValues<V, K> values;
  SPIKELET_UNROLL
  for (int column = 0; column < K; ++column) {
    V* x = values.x[column];
    x[before] = x[last] = remainder.rhs[column] * inverse;
    x[after] = x[first] = evaluate(first_formula, column, x[last]);
  }
  return values;
}

template <class V, int K>
KOKKOS_FORCEINLINE_FUNCTION InterfaceValues<V, K> close(const Reduced<V, K>& whole,
                                                        PivotFlags<V>& flags) {
  flags.overflow = flags.overflow || whole.profile.has_bad_matrix();
  const MaskOf<V> graded = whole.profile.needs_vote();
  if (any_of(graded)) [[unlikely]]
    return close_interface(whole.interface, ByVote<V>{graded}, flags);
  return close_interface(whole.interface, ByMagnitude{}, flags);
}

}  // namespace spikelet::detail::tridiagonal
