// The merge tree of a first try: pivots by magnitude, with no guard against a zero one.
#pragma once

#include <spikelet/detail/tridiagonal/spike/grid.hpp>
#include <spikelet/detail/tridiagonal/spike/tree.hpp>
#include <spikelet/detail/tridiagonal/spike/watch.hpp>

namespace spikelet::detail::tridiagonal {

/// One thread's reasons to start again with care.
struct Doubts {
  /// Every pass over some rows must pick the same pivots, so only their sizes allow the vote.
  bool graded = false;
  bool other = false;

  KOKKOS_FORCEINLINE_FUNCTION bool any() const { return graded || other; }

  template <class CellWatch>
  KOKKOS_FORCEINLINE_FUNCTION void include(const CellWatch& watch) {
    graded |= watch.is_graded();
    other |= watch.is_doubtful();
  }
};

/// The workers of the cells' summaries. They are a team's last threads, which no merge needs, so
/// they add nothing to the time of the tree of pairs, whose barriers they share.
template <class TeamType, class Summary>
struct SummaryCrew {
  const TeamType& team;
  const Grid& grid;
  Summary* summaries;
  int lines;
  int cells;

  KOKKOS_FORCEINLINE_FUNCTION Summary& node(int line, int cell) const {
    return summaries[(cell * grid.lines) + line];
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each(int count, const Body& body) const {
    team.each_thread([&](int thread) {
      const int item = TeamType::threads - 1 - thread;
      if (item >= count * grid.lines) return;
      const int i = grid.by_lines.quotient(item);
      const int line = item - (i * grid.lines);
      if (line < lines) body(line, i);
    });
  }
};

/// Leaves each line's pair and summary in its node 0, and returns the height of the tree. The size
/// of a line's first cell stands for them all.
template <class T, int K, class Crew, class TeamType, class Summary>
KOKKOS_FORCEINLINE_FUNCTION int merge_up_quickly(const Crew& crew,
                                                 const SummaryCrew<TeamType, Summary>& summaries,
                                                 Doubts& doubts) {
  using L = Log<T>;
  const auto size_of = [&](int line) { return L::load(summaries.node(line, 0).largest_row); };
  int level = 0;
  SPIKELET_NO_UNROLL
  for (; (1 << level) < crew.cells; ++level) {
    each_meeting(summaries, level, [&](int line, Summary& left, const Summary& right) {
      left.include_loads(right);
      const auto difference = L::load(right.largest_row) - size_of(line);
      doubts.graded |= L::exceeds(Kokkos::abs(difference), graded_partition);
    });
    each_meeting(crew, level, [&](int line, Node<T, K>& left, Node<T, K>& right) {
      const Pair<T, K> left_pair = left.run.pair;
      const Pair<T, K> right_pair = right.run.pair;
      const auto size = size_of(line);
      Joint<T, K> joint;
      SmallestPivot<T> pivots;
      left.run.pair = merge_pairs(left_pair, right_pair, ByMagnitude{}, joint, pivots);
      right.joint = joint;
      doubts.other |= pivots.has_lost_digits(size);
    });
  }
  return level;
}

}  // namespace spikelet::detail::tridiagonal
