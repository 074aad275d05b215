// The merge tree of a first try: pivots by magnitude, with no guard against a zero one.
#pragma once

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

/// Leaves each line's interface and summary in its node 0, and returns the height of the tree. The
/// size of a line's first cell stands for them all.
template <class T, int K, class Nodes, class TeamType, class Summary>
KOKKOS_FORCEINLINE_FUNCTION int merge_up_quickly(const Nodes& nodes,
                                                 const SummaryNodes<TeamType, Summary>& summaries,
                                                 bool has_unit_rows, Doubts& doubts) {
  using L = Log<T>;
  const auto size_of = [&](int line) { return L::load(summaries.node(line, 0).largest_row); };
  int level = 0;
  SPIKELET_NO_UNROLL
  for (; (1 << level) < nodes.cells; ++level) {
    for_each_meeting(summaries, level, [&](int line, Summary& left, const Summary& right) {
      left.include_loads(right);
      const auto difference = L::load(right.largest_row) - size_of(line);
      doubts.graded |= L::exceeds(Kokkos::abs(difference), graded_partition);
    });
    for_each_meeting(nodes, level, [&](int line, Node<T, K>& left, Node<T, K>& right) {
      const InterfaceRows<T, K> left_interface = left.run.interface;
      const InterfaceRows<T, K> right_interface = right.run.interface;
      const auto size = has_unit_rows ? L::of_one : size_of(line);
      MergeFactors<T, K> factors;
      SmallestPivot<T> pivots;
      left.run.interface =
          merge_interfaces(left_interface, right_interface, ByMagnitude{}, factors, pivots);
      right.factors = factors;
      doubts.other |= pivots.has_lost_digits(size);
    });
    nodes.barrier();
  }
  return level;
}

}  // namespace spikelet::detail::tridiagonal
