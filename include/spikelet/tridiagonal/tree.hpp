// The merge tree, in place in an array of nodes. A crew owns the nodes of `cells` runs for each of
// its lines; `each(count, body)` calls `body(line, i)` for i below count, and ends in a barrier.
#pragma once

#include <spikelet/tridiagonal/merge.hpp>
#include <spikelet/tridiagonal/residual.hpp>

namespace spikelet::detail::tridiagonal {

/// A merge leaves its pair in the left node and its joint in the right one.
template <class V, int K = 1>
union Node {
  Pair<V, K> pair;
  Joint<V, K> joint;
  Ends<V, K> ends;
  Ends<V, 1> traded[2];  ///< the second can be written while `ends` is read
  Residual<RealOf<V>, K> residual;
};

/// Calls `body(line, left, right)` for the nodes that meet when runs are 2^level cells long.
template <class Crew, class Body>
KOKKOS_FORCEINLINE_FUNCTION void each_meeting(const Crew& crew, int level, const Body& body) {
  const int span = 1 << level;
  crew.each((crew.cells + span - 1) >> (level + 1), [&](int line, int meeting) {
    const int cell = meeting << (level + 1);
    body(line, crew.node(line, cell), crew.node(line, cell + span));
  });
}

/// Leaves each line's pair in its node 0, and returns the height of the tree.
template <class V, int K, class Crew, class Report>
KOKKOS_FORCEINLINE_FUNCTION int merge_up(const Crew& crew, const Report& report) {
  int level = 0;
  SPIKELET_NO_UNROLL
  for (; (1 << level) < crew.cells; ++level) {
    each_meeting(crew, level, [&](int line, Node<V, K>& left, Node<V, K>& right) {
      const Pair<V, K> left_pair = left.pair;
      const Pair<V, K> right_pair = right.pair;
      Joint<V, K> joint;
      Trouble<V> trouble;
      left.pair = merge(left_pair, right_pair, joint, trouble);
      right.joint = joint;
      if (trouble.any()) report(line, trouble);
    });
  }
  return level;
}

/// From the ends in node 0, gives every node its own.
template <class V, int K, class Crew>
KOKKOS_FORCEINLINE_FUNCTION void split_down(const Crew& crew, int height) {
  SPIKELET_NO_UNROLL
  for (int level = height - 1; level >= 0; --level) {
    each_meeting(crew, level, [&](int /*line*/, Node<V, K>& left, Node<V, K>& right) {
      const Ends<V, K> whole = left.ends;
      const Joint<V, K> joint = right.joint;
      Ends<V, K> left_ends;
      Ends<V, K> right_ends;
      split(joint, whole, left_ends, right_ends);
      left.ends = left_ends;
      right.ends = right_ends;
    });
  }
}

/// Leaves the residual of all of a line's nodes in its node 0.
template <class V, int K, class Crew>
KOKKOS_FORCEINLINE_FUNCTION void gather_residuals(const Crew& crew, int height) {
  SPIKELET_NO_UNROLL
  for (int level = 0; level < height; ++level) {
    each_meeting(crew, level, [&](int /*line*/, Node<V, K>& left, Node<V, K>& right) {
      auto residual = left.residual;
      const auto other = right.residual;
      residual.include(other);
      left.residual = residual;
    });
  }
}

}  // namespace spikelet::detail::tridiagonal
