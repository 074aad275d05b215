// The nodes of the merge tree, and their stores. A store has `node(line, cell)` for `cells` runs
// in each of its lines. Its `for_each(count, body)` shares out `body(line, i)` for i below count.
#pragma once

#include <spikelet/detail/lanes/workers.hpp>
#include <spikelet/detail/tridiagonal/elimination/residual.hpp>
#include <spikelet/detail/tridiagonal/spike/grid.hpp>
#include <spikelet/detail/tridiagonal/spike/merge.hpp>

namespace spikelet::detail::tridiagonal {

/// A node on the way down. Only a line's node 0 has `whole`.
template <class V, int K>
struct Finishing {
  union {
    InterfaceValues<V, K> values;
    Residual<RealOf<V>, K> residual;
  };
  Profile<RealOf<V>, K> whole;
};

/// A merge leaves its run in the left node and its factors in the right one.
template <class V, int K = 1>
union Node {
  Reduced<V, K> run;
  MergeFactors<V, K> factors;
  Finishing<V, K> down;
};

/// One spare node in 16 keeps the tree's power-of-two strides off each other's scratch banks.
KOKKOS_FORCEINLINE_FUNCTION constexpr int padded_node(int index) { return index + (index >> 4); }

/// A node of an odd number of words, so that neighbouring threads use different scratch banks.
template <class V, int K>
union BankedNode {
  Node<V, K> node;
  V words[divide_up(sizeof(Node<V, K>), sizeof(V)) | 1U];
};

/// Calls `body(lanes, lane, thread)` in the first `count` threads.
template <class TeamType, class Body>
KOKKOS_FORCEINLINE_FUNCTION void in_first_threads(const TeamType& team, int count,
                                                  const Body& body) {
  using Group = typename TeamType::Group;
  if constexpr (Group::width == 1) {
    team.for_each(count, [&](int thread) { body(Group(thread), 0, thread); });
  } else {
    team.each_group([&](const Group& lanes) {
      lanes.each([&](int lane) {
        const int thread = (lanes.rank() * Group::width) + lane;
        if (thread < count) body(lanes, lane, thread);
      });
    });
  }
}

/// The nodes of a single line.
template <class T, Workers W, bool padded = false>
struct LineNodes {
  W workers;
  Node<T>* storage;
  int cells;

  KOKKOS_FORCEINLINE_FUNCTION Node<T>& node(int /*line*/, int cell) const {
    return storage[padded ? padded_node(cell) : cell];
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int count, const Body& body) const {
    workers.for_each(count, [&](int i) { body(0, i); });
  }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { workers.barrier(); }
};

/// The nodes of a tile. The lowest threads do all the merges, so the other warps cost nothing.
template <class TeamType, class V, int K>
struct TileNodes : TileExtent {
  using Group = typename TeamType::Group;

  const TeamType& team;
  const Grid& grid;
  BankedNode<V, K>* storage;

  KOKKOS_FORCEINLINE_FUNCTION Node<V, K>& node(int line, int cell) const {
    return storage[padded_node((cell * grid.lines) + line)].node;
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int count, const Body& body) const {
    in_first_threads(team, count * grid.lines, [&](const Group& /*lanes*/, int /*lane*/, int item) {
      const int i = grid.by_lines.quotient(item);
      const int line = item - (i * grid.lines);
      if (line < lines) body(line, i);
    });
  }

  /// Calls `body(own, line, cell)`, in the order in which the cells lie in memory.
  template <class States, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_cell(States& states, const Body& body) const {
    in_first_threads(team, grid.threads(), [&](const Group& lanes, int lane, int thread) {
      const Seat seat = grid.seat_of(thread);
      if (has(seat)) body(states[lanes][lane], seat.line, seat.cell);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { team.barrier(); }
};

/// The summaries of a tile's cells. A team's last threads take them, which no merge needs, so they
/// add nothing to the time of the tree of interfaces, whose barriers they share.
template <class TeamType, class Summary>
struct SummaryNodes : TileExtent {
  const TeamType& team;
  const Grid& grid;
  Summary* storage;

  KOKKOS_FORCEINLINE_FUNCTION Summary& node(int line, int cell) const {
    return storage[(cell * grid.lines) + line];
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int count, const Body& body) const {
    team.each_thread([&](int thread) {
      constexpr int width = TeamType::Group::width;
      const int item = (divide_up(grid.threads(), width) * width) - 1 - thread;
      if (item < 0 || item >= count * grid.lines) return;
      const int i = grid.by_lines.quotient(item);
      const int line = item - (i * grid.lines);
      if (line < lines) body(line, i);
    });
  }
};

}  // namespace spikelet::detail::tridiagonal
