// The merge tree, in place in a store of nodes. A step that writes ends in a barrier.
#pragma once

#include <spikelet/detail/tridiagonal/spike/nodes.hpp>

namespace spikelet::detail::tridiagonal {

/// Calls `body(line, left, right)` for the nodes that meet when runs are 2^level cells long. It has
/// no barrier.
template <class Nodes, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_meeting(const Nodes& nodes, int level, const Body& body) {
  const int span = 1 << level;
  nodes.for_each((nodes.cells + span - 1) >> (level + 1), [&](int line, int meeting) {
    const int cell = meeting << (level + 1);
    body(line, nodes.node(line, cell), nodes.node(line, cell + span));
  });
}

/// Leaves each line's interface in its node 0, and returns the height of the tree.
template <class V, int K, class Nodes, class Report, class Vote = RareVote>
KOKKOS_FORCEINLINE_FUNCTION int merge_up(const Nodes& nodes, const Report& report, Vote vote = {}) {
  int level = 0;
  SPIKELET_NO_UNROLL
  for (; (1 << level) < nodes.cells; ++level) {
    for_each_meeting(nodes, level, [&](int line, Node<V, K>& left, Node<V, K>& right) {
      MergeFactors<V, K> factors;
      PivotFlags<V> flags;
      left.run = merge(left.run, right.run, factors, flags, vote);
      right.factors = factors;
      if (flags.any()) report(line, flags);
    });
    nodes.barrier();
  }
  return level;
}

/// Solves the run in a whole system's node 0, for `split_down`.
template <class V, int K>
KOKKOS_FORCEINLINE_FUNCTION PivotFlags<V> close_root(Node<V, K>& root) {
  const Reduced<V, K> whole = root.run;
  PivotFlags<V> flags;
  root.down.values = close(whole, flags);
  root.down.whole = whole.profile;
  return flags;
}

/// From the values in node 0, gives every node its own.
template <class V, int K, class Nodes>
KOKKOS_FORCEINLINE_FUNCTION void split_down(const Nodes& nodes, int height) {
  SPIKELET_NO_UNROLL
  for (int level = height - 1; level >= 0; --level) {
    for_each_meeting(nodes, level, [&](int /*line*/, Node<V, K>& left, Node<V, K>& right) {
      const InterfaceValues<V, K> whole = left.down.values;
      const MergeFactors<V, K> factors = right.factors;
      InterfaceValues<V, K> left_values;
      InterfaceValues<V, K> right_values;
      split(factors, whole, left_values, right_values);
      left.down.values = left_values;
      right.down.values = right_values;
    });
    nodes.barrier();
  }
}

/// One cell's values, from those of its whole line. It only reads, so it needs no barriers.
template <class T, int K, class Nodes>
KOKKOS_FORCEINLINE_FUNCTION InterfaceValues<T, K> descend(const Nodes& nodes, int height, Seat seat,
                                                          InterfaceValues<T, K> values) {
  SPIKELET_NO_UNROLL
  for (int span = (1 << height) >> 1; span > 0; span >>= 1) {
    const int middle = (seat.cell & -span) | span;
    if (middle >= nodes.cells) continue;
    const MergeFactors<T, K> factors = nodes.node(seat.line, middle).factors;
    InterfaceValues<T, K> left;
    InterfaceValues<T, K> right;
    split(factors, values, left, right);
    SPIKELET_UNROLL
    for (int column = 0; column < K; ++column) {
      SPIKELET_UNROLL
      for (int end = 0; end < 4; ++end) {
        values.x[column][end] =
            select(seat.cell < middle, T(left.x[column][end]), T(right.x[column][end]));
      }
    }
  }
  return values;
}

/// Leaves the residual of all of a line's nodes in its node 0.
template <class V, int K, class Nodes>
KOKKOS_FORCEINLINE_FUNCTION void gather_residuals(const Nodes& nodes, int height) {
  SPIKELET_NO_UNROLL
  for (int level = 0; level < height; ++level) {
    for_each_meeting(nodes, level, [&](int /*line*/, Node<V, K>& left, Node<V, K>& right) {
      auto residual = left.down.residual;
      const auto other = right.down.residual;
      residual.include(other);
      left.down.residual = residual;
    });
    nodes.barrier();
  }
}

}  // namespace spikelet::detail::tridiagonal
