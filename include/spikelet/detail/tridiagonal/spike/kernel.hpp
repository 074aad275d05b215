// The one kernel of every level: a team reduces its tile, and either hands the pairs up, or takes
// the ends (from above, or by closing the pairs) and finishes the tile.
#pragma once

#include <spikelet/detail/tridiagonal/spike/grid.hpp>
#include <spikelet/detail/tridiagonal/spike/leaves.hpp>
#include <spikelet/detail/tridiagonal/spike/look_ahead.hpp>
#include <spikelet/detail/tridiagonal/spike/tree.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail::tridiagonal {

/// A level's link to the one above: where its pairs go, or where its ends come from. With
/// neither, the level is the top.
template <class T>
struct Above {
  Table<T> pairs{};
  Table<const T> ends{};
  Profile<RealOf<T>>* profiles = nullptr;  ///< they go with either

  KOKKOS_FORCEINLINE_FUNCTION bool takes_pairs() const { return pairs.data != nullptr; }
  KOKKOS_FORCEINLINE_FUNCTION bool gives_ends() const { return ends.data != nullptr; }
};

template <class T>
struct Outcome {
  Status* statuses;
  Residual<RealOf<T>>* residuals;  ///< null unless checked systems span several teams
};

/// A node of an odd number of words, so that neighbouring threads use different scratch banks.
template <class V, int K>
union BankedNode {
  Node<V, K> node;
  V words[divide_up(sizeof(Node<V, K>), sizeof(V)) | 1U];
};

/// The tree's workers. The lowest threads do all the merges, so the other warps cost nothing.
template <class TeamType, class V, int K>
struct TileCrew {
  using Group = typename TeamType::Group;

  const TeamType& team;
  const Grid& grid;
  BankedNode<V, K>* nodes;
  int lines;
  int cells;

  KOKKOS_FORCEINLINE_FUNCTION Node<V, K>& node(int line, int cell) const {
    return nodes[padded_node((cell * grid.lines) + line)].node;
  }

  /// Calls `body(lanes, lane, thread)` in the first `count` threads.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void first_threads(int count, const Body& body) const {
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

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_without_barrier(int count, const Body& body) const {
    first_threads(count * grid.lines, [&](const Group& /*lanes*/, int /*lane*/, int item) {
      const int i = grid.by_lines.quotient(item);
      const int line = item - (i * grid.lines);
      if (line < lines) body(line, i);
    });
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each(int count, const Body& body) const {
    each_without_barrier(count, body);
    team.barrier();
  }

  /// Calls `body(own, line, cell)`, in the order in which the cells lie in memory.
  template <class States, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_cell(States& states, const Body& body) const {
    first_threads(grid.threads(), [&](const Group& lanes, int lane, int thread) {
      const auto [line, cell] = grid.seat_of(thread);
      if (line < lines && cell < cells) body(states[lanes][lane], line, cell);
    });
  }
};

/// Unless it `finishes`, the kernel only reduces, and so needs fewer registers.
template <class LeafType, bool finishes, bool looks_ahead>
struct TileKernel {
  using Leaf = LeafType;
  static constexpr bool can_finish = finishes;
  using V = typename Leaf::Value;
  using T = ElementOf<V>;
  static constexpr int columns = Leaf::columns;
  using NodeType = Node<V, columns>;

  Leaf leaf;
  Grid grid;
  Above<T> above;
  Outcome<T> outcome;

  static constexpr std::size_t scratch_bytes(int threads) {
    return padded_node(threads) * sizeof(BankedNode<V, columns>);
  }

  // Has no initialisers, which the host would run for every thread of every team.
  struct CellState {
    typename Leaf::Memory memory;
    MaskOf<V> singular;
    MaskOf<V> overflow;
  };

  template <class TeamType, class Vote = RareVote>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team, Vote vote = {}) const {
    const Tile<Leaf> tile(grid, team.index());
    const TileCrew<TeamType, V, columns> crew{
        team, grid, team.scratch().template take<BankedNode<V, columns>>(), tile.lines, tile.cells};
    // Finishing repeats every pivot of the way up, so only finishing reports.
    const bool finishing = can_finish && !above.takes_pairs();
    const auto report = [&](int line, const Trouble<V>& trouble) {
      if (finishing) worsen(tile, line, [&](int, int slot) { return trouble.status(slot); });
    };
    const std::conditional_t<looks_ahead, LookAhead<Leaf>, NoLookAhead<Leaf>> ahead(leaf, tile,
                                                                                    team.index());

    PerGroup<TeamType, PerLane<typename TeamType::Group, CellState>> states;
    crew.each_cell(states, [&](CellState& own, int line, int cell) {
      typename Leaf::Input input;
      leaf.read(tile.spots(line), tile.first_cell() + cell, input);
      ahead.for_reducing({line, cell});
      Trouble<V> trouble;
      crew.node(line, cell).run =
          leaf.reduce(input, tile.first_cell() + cell, own.memory, trouble, vote);
      own.singular = trouble.singular;
      own.overflow = trouble.overflow;
      if (finishing && cell == 0 && grid.segments == 1) start_statuses(tile, line);
    });
    team.barrier();
    crew.each_cell(states, [&](const CellState& own, int line, int /*cell*/) {
      const Trouble<V> trouble{own.singular, own.overflow};
      if (trouble.any()) report(line, trouble);
    });
    const int height = merge_up<V, columns>(crew, report, vote);
    if (!finishing) {
      crew.each_without_barrier(
          1, [&](int line, int) { hand_up(tile, line, crew.node(line, 0).run); });
      return;
    }

    crew.each(1, [&](int line, int) {
      NodeType& root = crew.node(line, 0);
      if (above.gives_ends()) {
        take_ends(tile, line, root);
        return;
      }
      const Trouble<V> trouble = close_root(root);
      if (trouble.any()) report(line, trouble);
    });
    split_down<V, columns>(crew, height);
    crew.each_cell(states, [&](const CellState& own, int line, int cell) {
      const auto whole = crew.node(line, 0).down.whole;
      ahead.for_finishing({line, cell});
      finish_cell(tile, line, cell, own.memory, crew.node(line, cell), whole);
    });
    if (!leaf.is_checked()) return;

    team.barrier();
    gather_residuals<V, columns>(crew, height);
    crew.each_without_barrier(1, [&](int line, int) { judge(tile, line, crew.node(line, 0)); });
  }

  // The steps, which `QuickKernel` shares.

  /// Calls `body(spot, column, slot)` for each system of a line.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void each_system(const Tile<Leaf>& tile, int line,
                                                      const Body& body) {
    const Spots<columns> spots = tile.spots(line);
    SPIKELET_UNROLL
    for (int column = 0; column < columns; ++column) {
      for (int slot = 0; slot < pack_size<V>; ++slot) body(spots.of[column], column, slot);
    }
  }

  // The top level is the first to finish, and one team has each of its systems.
  KOKKOS_INLINE_FUNCTION void start_statuses(const Tile<Leaf>& tile, int line) const {
    each_system(tile, line, [&](const Spot& spot, int, int slot) {
      const std::int64_t system = tile.system(spot, slot);
      outcome.statuses[system] = Status::ok;
      if (outcome.residuals != nullptr) outcome.residuals[system] = {};
    });
  }

  template <class StatusOf>
  KOKKOS_INLINE_FUNCTION void worsen(const Tile<Leaf>& tile, int line,
                                     const StatusOf& status_of) const {
    each_system(tile, line, [&](const Spot& spot, int column, int slot) {
      const Status status = status_of(column, slot);
      if (status == Status::ok) return;
      worsen_atomically(outcome.statuses[tile.system(spot, slot)], status);
    });
  }

  KOKKOS_INLINE_FUNCTION void hand_up(const Tile<Leaf>& tile, int line,
                                      const Reduced<V, columns> run) const {
    each_system(tile, line, [&](const Spot& spot, int column, int slot) {
      const std::int64_t place = tile.place(spot, slot);
      above.profiles[place] = run.profile.get(column, slot);
      each_word(run.pair, column,
                [&](int word, const V& entry) { above.pairs(place, word) = element(entry, slot); });
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void take_ends(const Tile<Leaf>& tile, int line,
                                             NodeType& root) const {
    Ends<V, columns> ends{};
    Profile<RealOf<V>, columns> whole{};
    each_system(tile, line, [&](const Spot& spot, int column, int slot) {
      const std::int64_t place = tile.place(spot, slot);
      SPIKELET_UNROLL
      for (int end = 0; end < 4; ++end)
        set_element(ends.x[column][end], slot, above.ends(place, end));
      whole.set(column, slot, above.profiles[place]);
    });
    root.down.ends = ends;
    root.down.whole = whole;
  }

  template <class Whole>
  KOKKOS_FORCEINLINE_FUNCTION void finish_cell(const Tile<Leaf>& tile, int line, int cell,
                                               const typename Leaf::Memory& memory, NodeType& node,
                                               const Whole& whole) const {
    const Ends<V, columns> ends = node.down.ends;
    Findings<V, columns> findings{};
    leaf.finish(tile.spots(line), tile.first_cell() + cell, memory, ends, whole, findings);
    if (leaf.is_checked()) node.down.residual = findings.residual;

    MaskOf<V> failed = false;
    SPIKELET_UNROLL
    for (int column = 0; column < columns; ++column) {
      failed = failed || findings.not_finite[column] || findings.singular[column];
    }
    if (!any_of(failed)) return;
    worsen(tile, line, [&](int column, int slot) { return findings.status(column, slot); });
  }

  // A maximum does not depend on the order of the atomics.
  KOKKOS_INLINE_FUNCTION void judge(const Tile<Leaf>& tile, int line, const NodeType& root) const {
    const auto residual = root.down.residual;
    if (grid.segments == 1) {
      worsen(tile, line, [&](int column, int slot) { return residual.status(column, slot); });
      return;
    }
    each_system(tile, line, [&](const Spot& spot, int column, int slot) {
      auto& total = outcome.residuals[tile.system(spot, slot)];
      Kokkos::atomic_max(&total.size[0], element(residual.size[column], slot));
      Kokkos::atomic_max(&total.allowed[0], element(residual.allowed[column], slot));
      if (element(residual.singular[column], slot) > 0)
        Kokkos::atomic_max(&total.singular[0], RealOf<T>(1));
    });
  }
};

/// The verdict on systems whose residual several teams have measured.
template <class T>
struct JudgeKernel {
  Outcome<T> outcome;

  KOKKOS_FUNCTION void operator()(std::int64_t system) const {
    outcome.statuses[system] = worse(outcome.statuses[system], outcome.residuals[system].status());
  }
};

}  // namespace spikelet::detail::tridiagonal
