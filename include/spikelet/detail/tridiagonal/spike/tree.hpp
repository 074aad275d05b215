// The merge tree, in place in an array of nodes. A crew owns the nodes of `cells` runs for each of
// its lines; `each(count, body)` calls `body(line, i)` for i below count, and ends in a barrier.
#pragma once

#include <spikelet/detail/tridiagonal/residual.hpp>
#include <spikelet/detail/tridiagonal/spike/merge.hpp>

namespace spikelet::detail::tridiagonal {

/// A node on the way down. Only a line's node 0 has `whole`.
template <class V, int K>
struct Finishing {
  union {
    Ends<V, K> ends;
    Residual<RealOf<V>, K> residual;
  };
  Profile<RealOf<V>, K> whole;
};

/// A merge leaves its run in the left node and its joint in the right one.
template <class V, int K = 1>
union Node {
  Reduced<V, K> run;
  Joint<V, K> joint;
  Finishing<V, K> down;
};

/// One spare node in 16 keeps the tree's power-of-two strides off each other's scratch banks.
KOKKOS_FORCEINLINE_FUNCTION constexpr int padded_node(int index) { return index + (index >> 4); }

/// The crew of a single line, made of one from the lanes layer.
template <class T, class Threads, bool padded = false>
struct LineCrew {
  Threads threads;
  Node<T>* nodes;
  int cells;

  KOKKOS_FORCEINLINE_FUNCTION Node<T>& node(int /*line*/, int cell) const {
    return nodes[padded ? padded_node(cell) : cell];
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each(int count, const Body& body) const {
    threads.for_each(count, [&](int i) { body(0, i); });
    threads.barrier();
  }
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
template <class V, int K, class Crew, class Report, class Vote = RareVote>
KOKKOS_FORCEINLINE_FUNCTION int merge_up(const Crew& crew, const Report& report, Vote vote = {}) {
  int level = 0;
  SPIKELET_NO_UNROLL
  for (; (1 << level) < crew.cells; ++level) {
    each_meeting(crew, level, [&](int line, Node<V, K>& left, Node<V, K>& right) {
      const Reduced<V, K> left_run = left.run;
      const Reduced<V, K> right_run = right.run;
      Joint<V, K> joint;
      Trouble<V> trouble;
      left.run = merge(left_run, right_run, joint, trouble, vote);
      right.joint = joint;
      if (trouble.any()) report(line, trouble);
    });
  }
  return level;
}

/// Solves the run in a whole system's node 0, for `split_down`.
template <class V, int K>
KOKKOS_FORCEINLINE_FUNCTION Trouble<V> close_root(Node<V, K>& root) {
  const Reduced<V, K> whole = root.run;
  Trouble<V> trouble;
  root.down.ends = close(whole, trouble);
  root.down.whole = whole.profile;
  return trouble;
}

/// From the ends in node 0, gives every node its own.
template <class V, int K, class Crew>
KOKKOS_FORCEINLINE_FUNCTION void split_down(const Crew& crew, int height) {
  SPIKELET_NO_UNROLL
  for (int level = height - 1; level >= 0; --level) {
    each_meeting(crew, level, [&](int /*line*/, Node<V, K>& left, Node<V, K>& right) {
      const Ends<V, K> whole = left.down.ends;
      const Joint<V, K> joint = right.joint;
      Ends<V, K> left_ends;
      Ends<V, K> right_ends;
      split(joint, whole, left_ends, right_ends);
      left.down.ends = left_ends;
      right.down.ends = right_ends;
    });
  }
}

/// One cell's ends, from those of its whole line. It only reads, so it needs no barriers.
template <class T, class Crew>
KOKKOS_FORCEINLINE_FUNCTION Ends<T> descend(const Crew& crew, int height, int cell, Ends<T> ends) {
  SPIKELET_NO_UNROLL
  for (int span = (1 << height) >> 1; span > 0; span >>= 1) {
    const int middle = (cell & -span) | span;
    if (middle >= crew.cells) continue;
    const Joint<T> joint = crew.node(0, middle).joint;
    Ends<T> left;
    Ends<T> right;
    split(joint, ends, left, right);
    SPIKELET_UNROLL
    for (int end = 0; end < 4; ++end) {
      ends.x[0][end] = select(cell < middle, T(left.x[0][end]), T(right.x[0][end]));
    }
  }
  return ends;
}

/// Leaves the residual of all of a line's nodes in its node 0.
template <class V, int K, class Crew>
KOKKOS_FORCEINLINE_FUNCTION void gather_residuals(const Crew& crew, int height) {
  SPIKELET_NO_UNROLL
  for (int level = 0; level < height; ++level) {
    each_meeting(crew, level, [&](int /*line*/, Node<V, K>& left, Node<V, K>& right) {
      auto residual = left.down.residual;
      const auto other = right.down.residual;
      residual.include(other);
      left.down.residual = residual;
    });
  }
}

}  // namespace spikelet::detail::tridiagonal
