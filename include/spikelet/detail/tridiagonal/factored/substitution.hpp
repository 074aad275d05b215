// One right-hand side's way up and down a factored tree.
#pragma once

#include <spikelet/detail/tridiagonal/factored/factors.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// A cell's left edge. It holds the right-hand sides of the run that starts there, then those of
/// the formulas of the merge there, and in the end the unknowns before and after the edge. The
/// edge of cell 0 also follows the last cell, and has the whole system's loads.
template <class V>
struct Edge {
  using L = Log<RealOf<V>>;

  V value[2];
  typename L::Stored load;
  typename L::Stored relative_load;
};

template <class V>
KOKKOS_FORCEINLINE_FUNCTION void exchange(std::uint32_t exchanges, int step, int match, V& p, V& q) {
  const bool exchanged = (exchanges & (1U << ((step * exchange_bits) + match))) != 0;
  const V old_p = p;
  const V old_q = q;
  p = exchanged ? old_q : old_p;
  q = exchanged ? old_p : old_q;
}

/// A step among three rows. Returns the right-hand side of its formula.
template <class V, class Steps>
KOKKOS_FORCEINLINE_FUNCTION V replay(const Steps& steps, int step, int first_multiplier, V pivot,
                                     V& one, V& other) {
  exchange(steps.exchanges, step, 0, pivot, one);
  exchange(steps.exchanges, step, 1, pivot, other);
  const V side = pivot * V(steps.inverse[step]);
  one -= V(steps.multiplier[first_multiplier]) * side;
  other -= V(steps.multiplier[first_multiplier + 1]) * side;
  return side;
}

/// Leaves the right-hand side of formula k in `b[k + 2]`. Rows past the cell's own are zero.
template <class V, class T>
KOKKOS_FORCEINLINE_FUNCTION Edge<V> reduce_side(const CellSteps<T>& steps,
                                                V (&b)[partition_rows]) {
  using L = typename Edge<V>::L;
  Load<RealOf<V>> load;
  SPIKELET_UNROLL_ALWAYS
  for (int k = 0; k < partition_rows; ++k) {
    load.include(L::constant(steps.row_size(k) * L::short_unit), magnitude(b[k]));
  }
  V top = b[0];
  V bottom = b[1];
  SPIKELET_UNROLL_ALWAYS
  for (int k = 2; k < partition_rows; ++k) {
    const V pivot = bottom;
    bottom = b[k];
    b[k] = replay(steps, k - 2, 2 * (k - 2), pivot, top, bottom);
  }
  return {{top, bottom}, L::store(load.plain), L::store(load.relative)};
}

template <class V, class T>
KOKKOS_FORCEINLINE_FUNCTION void merge_sides(const MergeSteps<T>& steps, Edge<V>& left,
                                             Edge<V>& right) {
  const Edge<V> own = left;
  const Edge<V> other = right;
  V side[] = {own.value[0], own.value[1], other.value[0], other.value[1]};
  exchange(steps.exchanges, 0, 0, side[0], side[1]);
  exchange(steps.exchanges, 0, 1, side[2], side[3]);
  exchange(steps.exchanges, 0, 2, side[0], side[2]);
  const V left_last = side[0] * V(steps.inverse[0]);
  side[2] -= V(steps.multiplier[0]) * left_last;
  side[1] -= V(steps.multiplier[1]) * left_last;
  side[3] -= V(steps.multiplier[2]) * left_last;
  right.value[1] = replay(steps, 1, 3, side[2], side[1], side[3]);
  right.value[0] = left_last;
  left = Edge<V>{{side[1], side[3]},
                 own.load < other.load ? other.load : own.load,
                 own.relative_load < other.relative_load ? other.relative_load : own.relative_load};
}

template <class V, class Root>
KOKKOS_FORCEINLINE_FUNCTION void close_side(const Root& root, Edge<V>& edge) {
  V pivot = edge.value[0];
  V other = edge.value[1];
  exchange(root.steps.exchanges, 0, 0, pivot, other);
  const V side = pivot * V(root.steps.inverse[0]);
  const V last_unknown = (other - (V(root.steps.multiplier[0]) * side)) * V(root.steps.inverse[1]);
  edge.value[0] = last_unknown;
  edge.value[1] = side - (V(root.coefficient) * last_unknown);
}

/// `side` less four coefficients times these unknowns.
template <class V, class T>
KOKKOS_FORCEINLINE_FUNCTION V less_terms(V side, const T* coefficient, const V (&outer)[2],
                                         const V& here, const V& next) {
  side -= V(coefficient[0]) * outer[0];
  side -= V(coefficient[1]) * outer[1];
  side -= V(coefficient[3]) * next;
  return side - (V(coefficient[2]) * here);
}

/// Finds the unknowns at the edge between two runs from those at their outer edges.
template <class V, class T>
KOKKOS_FORCEINLINE_FUNCTION void split_side(const MergeFormulas<T>& formulas, const Edge<V>& left,
                                            Edge<V>& middle, const Edge<V>& right) {
  const T* a = formulas.coefficient;
  const V right_first = less_terms(middle.value[1], a + 5, left.value, right.value[0], right.value[1]);
  middle.value[0] = less_terms(middle.value[0], a, left.value, right.value[0], right.value[1]) -
                    (V(a[4]) * right_first);
  middle.value[1] = right_first;
}

/// Turns what `reduce_side` left in `x` into the unknowns. x[1] is finite only if all after it are.
template <class V, class T>
KOKKOS_FORCEINLINE_FUNCTION void finish_side(const CellFormulas<T>& formulas, int count,
                                             const Edge<V>& left, const Edge<V>& right,
                                             V (&x)[partition_rows]) {
  const V outer[] = {left.value[0], left.value[1]};
  V here = right.value[0];
  V next = right.value[1];
  SPIKELET_UNROLL_ALWAYS
  for (int k = partition_rows - 1; k >= 2; --k) {
    const V side = x[k];
    x[k] = here;
    here = less_terms(side, formulas.coefficient + (4 * (k - 2)), outer, here, next);
    next = k < count ? x[k] : next;
  }
  x[1] = here;
  x[0] = outer[1];
}

/// `matrix` is the whole system's profile, and `first` its edge 0.
template <class V, class Real>
KOKKOS_FORCEINLINE_FUNCTION ConditionTest<V> condition_test(const Profile<Real>& matrix,
                                                            const Edge<V>& first, Real rows) {
  Profile<RealOf<V>> whole{};
  for (int slot = 0; slot < pack_size<V>; ++slot) whole.set(0, slot, matrix);
  whole.load[0] = first.load;
  whole.relative_load[0] = first.relative_load;
  return {whole, 0, rows};
}

/// The cells that meet at `middle` when runs are `span` long end before this edge.
KOKKOS_FORCEINLINE_FUNCTION int edge_after(int middle, int span, int cells) {
  return middle + span < cells ? middle + span : 0;
}

}  // namespace spikelet::detail::tridiagonal
