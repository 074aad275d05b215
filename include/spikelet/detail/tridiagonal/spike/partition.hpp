// The three ways to reduce a partition to its interface, and the way back to its interior.
#pragma once

#include <spikelet/detail/tridiagonal/elimination/pivot_rules.hpp>

namespace spikelet::detail::tridiagonal {

/// Not a tuning constant: growth is exponential in the number of rows eliminated in sequence.
inline constexpr int partition_rows = 8;

/// A partition has 2 to `partition_rows` rows.
template <class V, int K>
struct Rows {
  V lower[partition_rows];
  V diag[partition_rows];
  V upper[partition_rows];
  V rhs[K][partition_rows];

  /// Row k's right-hand sides, with these coefficients.
  template <class... Coefficients>
  KOKKOS_FORCEINLINE_FUNCTION auto as_equation(int k, const Coefficients&... a) const {
    V sides[K];
    SPIKELET_UNROLL
    for (int column = 0; column < K; ++column) sides[column] = rhs[column][k];
    return equation(sides, a...);
  }

  /// Row k in the unknowns (before, first, x[k], x[k+1], x[k-1]).
  KOKKOS_FORCEINLINE_FUNCTION Equation<V, 5, K> entering(int k) const {
    return as_equation(k, V(0), V(0), diag[k], upper[k], lower[k]);
  }
};

/// Formula k gives x[k+1] from (before, first, x[k+2], x[k+3]).
template <class V, int K>
struct Interior {
  Equation<V, 4, K> formulas[partition_rows - 2];
};

template <class V, int K>
struct Unknowns {
  V x[K][partition_rows];
};

/// A row of the interface so far, in the unknowns of the row that enters next.
template <class V, int K>
KOKKOS_FORCEINLINE_FUNCTION Equation<V, 5, K> carried(const Equation<V, 4, K>& row) {
  return equation(row.rhs, row.a[before], row.a[first], row.a[after], V(0), row.a[last]);
}

/// Eliminates the interior columns, choosing among the two carried rows and the next.
template <class V, int K, class Rule, class Pivots>
KOKKOS_FORCEINLINE_FUNCTION InterfaceRows<V, K> eliminate_with_exchanges(
    const Rows<V, K>& rows, int count, const Rule& rule, Interior<V, K>& interior, Pivots& pivots) {
  auto top = rows.as_equation(0, rows.lower[0], rows.diag[0], rows.upper[0], V(0));
  auto bottom = rows.as_equation(1, V(0), rows.lower[1], rows.diag[1], rows.upper[1]);
  SPIKELET_UNROLL
  for (int k = 2; k < partition_rows; ++k) {
    if (k >= count) break;
    auto pivot = carried(bottom);
    auto older = carried(top);
    auto newer = rows.entering(k);
    const Rule contest = rule.among(pivot, older, newer);
    contest.template compete<before, first>(pivot, older);
    contest.template compete<last, after, true>(pivot, newer);
    const auto formula = isolate(pivot, pivots);
    interior.formulas[k - 2] = formula;
    top = substitute(formula, older);
    bottom = substitute(formula, newer);
  }
  return {{top, bottom}};
}

template <class V, int K>
SPIKELET_RARE_FUNCTION Eliminated<V, K, Interior<V, K>> eliminate_graded(Rows<V, K> rows, int count,
                                                                         MaskOf<V> graded,
                                                                         PivotFlags<V> flags) {
  Interior<V, K> interior{};
  const InterfaceRows<V, K> interface =
      eliminate_with_exchanges(rows, count, ByVote<V>{graded}, interior, flags);
  return {interface, interior, flags};
}

/// Bunch's test: whether rows k - 1 and k make a 2x2 pivot, given what is left of row k - 1.
template <class V, int K>
KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> needs_block(const Rows<V, K>& rows, int k,
                                                  const Equation<V, 4, K>& leading) {
  using Real = RealOf<V>;
  constexpr auto kappa = static_cast<RealOf<ElementOf<V>>>(0.6180339887498949);
  const Real above = magnitude(leading.a[after]);
  const Real below = magnitude(rows.lower[k]);
  Real sigma =
      larger(larger(above, below), larger(magnitude(rows.diag[k]), magnitude(rows.upper[k])));
  if (k + 1 < partition_rows) sigma = larger(sigma, magnitude(rows.lower[k + 1]));
  return magnitude(leading.a[last]) < Real(kappa) * below * (above * unguarded_reciprocal(sigma));
}

/// Factors the partition's square block with 1x1 pivots, and 2x2 ones if `with_blocks`. A 2x2
/// pivot is solved from its second row, which Bunch's test has shown to start with the larger
/// entry. The interface is the top and bottom row of the spikes.
template <class V, int K, class Pivots>
KOKKOS_FORCEINLINE_FUNCTION InterfaceRows<V, K> eliminate_on_diagonal(const Rows<V, K>& rows,
                                                                      int count, bool with_blocks,
                                                                      Interior<V, K>& interior,
                                                                      Pivots& pivots) {
  auto bottom = rows.as_equation(0, rows.lower[0], V(0), rows.diag[0], rows.upper[0]);
  Equation<V, 4, K> top{};
  MaskOf<V> in_block = false;
  SPIKELET_UNROLL
  for (int k = 1; k < partition_rows; ++k) {
    if (k >= count) break;
    auto pivot = carried(bottom);
    auto newer = rows.entering(k);
    if (with_blocks) {
      in_block = !in_block && needs_block(rows, k, bottom);
      swap_if(in_block, pivot, newer);
    }
    const auto formula = isolate(pivot, pivots);
    bottom = substitute(formula, newer);
    if (k == 1) {
      top = formula;
      top.a[first] = V(1);
    } else {
      interior.formulas[k - 2] = formula;
      top = substitute(formula, carried(top));
    }
  }
  const auto tip = isolate(carried(bottom), pivots);
  return {{top, equation(tip.rhs, tip.a[before], V(0), V(1), tip.a[last])}};
}

/// Each unknown enters the next formula, so x[1] is finite only if all after it are.
template <class V, int K>
KOKKOS_FORCEINLINE_FUNCTION Unknowns<V, K> substitute_back(const Interior<V, K>& interior,
                                                           int count,
                                                           const InterfaceValues<V, K>& values) {
  Unknowns<V, K> unknowns;
  SPIKELET_UNROLL
  for (int column = 0; column < K; ++column) {
    const V* known = values.x[column];
    V* x = unknowns.x[column];
    V here = known[last];
    V next = known[after];
    SPIKELET_UNROLL
    for (int k = partition_rows - 1; k >= 2; --k) {
      x[k] = here;
      if (k >= count) continue;
      here = evaluate(interior.formulas[k - 2], column, known[before], known[first], here, next);
      next = x[k];
    }
    x[1] = here;
    x[0] = known[first];
  }
  return unknowns;
}

}  // namespace spikelet::detail::tridiagonal
