// The one kernel of every level: a team reduces its tile, and either hands the interfaces up, or
// takes the values (from above, or by closing the interfaces) and finishes the tile.
#pragma once

#include <spikelet/detail/tridiagonal/spike/grid.hpp>
#include <spikelet/detail/tridiagonal/spike/leaves.hpp>
#include <spikelet/detail/tridiagonal/spike/look_ahead.hpp>
#include <spikelet/detail/tridiagonal/spike/tree.hpp>

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

namespace spikelet::detail::tridiagonal {

/// A level's link to the one above: where its interfaces go, or where its values come from. With
/// neither, the level is the top.
template <class T>
struct Above {
  Table<T> interfaces{};
  Table<const T> values{};
  Profile<RealOf<T>>* profiles = nullptr;  ///< they go with either

  KOKKOS_FORCEINLINE_FUNCTION bool takes_interfaces() const { return interfaces.data != nullptr; }
  KOKKOS_FORCEINLINE_FUNCTION bool gives_values() const { return values.data != nullptr; }
};

template <class T>
struct Outcome {
  Status* statuses;
  Residual<RealOf<T>>* residuals;  ///< null unless checked systems span several teams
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
    const TileNodes<TeamType, V, columns> nodes{
        tile, team, grid, team.scratch().template take<BankedNode<V, columns>>()};
    // Finishing repeats every pivot of the way up, so only finishing reports.
    const bool finishing = can_finish && !above.takes_interfaces();
    const auto report = [&](int line, const PivotFlags<V>& flags) {
      if (finishing) worsen(tile, line, [&](int, int slot) { return flags.status(slot); });
    };
    const std::conditional_t<looks_ahead, LookAhead<Leaf>, NoLookAhead<Leaf>> ahead(leaf, tile,
                                                                                    team.index());

    // A line's first cell starts its statuses. Threads that run at once keep their flags until
    // then.
    constexpr bool in_turn = TeamType::Group::width == 1;
    PerGroup<TeamType, PerLane<typename TeamType::Group, CellState>> states;
    nodes.for_each_cell(states, [&](CellState& own, int line, int cell) {
      typename Leaf::Input input;
      leaf.read(tile.positions(line), tile.first_cell() + cell, input);
      ahead.for_reducing({line, cell});
      PivotFlags<V> flags;
      // In place: a CPU would copy a run of packs by a call of memcpy.
      ::new (&nodes.node(line, cell).run) Reduced<V, columns>(
          leaf.reduce(input, tile.first_cell() + cell, own.memory, flags, vote));
      if constexpr (!in_turn) {
        own.singular = flags.singular;
        own.overflow = flags.overflow;
      }
      if (finishing && cell == 0 && grid.segments == 1) start_statuses(tile, line);
      if (in_turn && flags.any()) report(line, flags);
    });
    nodes.barrier();
    if constexpr (!in_turn) {
      nodes.for_each_cell(states, [&](const CellState& own, int line, int /*cell*/) {
        const PivotFlags<V> flags{own.singular, own.overflow};
        if (flags.any()) report(line, flags);
      });
    }
    const int height = merge_up<V, columns>(nodes, report, vote);
    if (!finishing) {
      nodes.for_each(1, [&](int line, int) { hand_up(tile, line, nodes.node(line, 0).run); });
      return;
    }

    nodes.for_each(1, [&](int line, int) {
      NodeType& root = nodes.node(line, 0);
      if (above.gives_values()) {
        take_values(tile, line, root);
        return;
      }
      const PivotFlags<V> flags = close_root(root);
      if (flags.any()) report(line, flags);
    });
    nodes.barrier();
    split_down<V, columns>(nodes, height);
    nodes.for_each_cell(states, [&](const CellState& own, int line, int cell) {
      const auto& whole = nodes.node(line, 0).down.whole;
      ahead.for_finishing({line, cell});
      NodeType& node = nodes.node(line, cell);
      finish_cell(tile, line, cell, own.memory, node, node.down.values, whole);
    });
    if (!leaf.is_checked()) return;

    nodes.barrier();
    judge_lines(tile, nodes, height);
  }

  // The steps, which `QuickKernel` shares.

  /// Calls `body(position, column, slot)` for each system of a line.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void each_system(const Tile<Leaf>& tile, int line,
                                                      const Body& body) {
    const PackPositions<columns> positions = tile.positions(line);
    SPIKELET_UNROLL
    for (int column = 0; column < columns; ++column) {
      for (int slot = 0; slot < pack_size<V>; ++slot) body(positions.of[column], column, slot);
    }
  }

  // The top level is the first to finish, and one team has each of its systems.
  KOKKOS_INLINE_FUNCTION void start_statuses(const Tile<Leaf>& tile, int line) const {
    each_system(tile, line, [&](const PackPosition& position, int, int slot) {
      const std::int64_t system = tile.system(position, slot);
      outcome.statuses[system] = Status::ok;
      if (outcome.residuals != nullptr) outcome.residuals[system] = {};
    });
  }

  template <class StatusOf>
  KOKKOS_INLINE_FUNCTION void worsen(const Tile<Leaf>& tile, int line,
                                     const StatusOf& status_of) const {
    each_system(tile, line, [&](const PackPosition& position, int column, int slot) {
      const Status status = status_of(column, slot);
      if (status == Status::ok) return;
      worsen_atomically(outcome.statuses[tile.system(position, slot)], status);
    });
  }

  KOKKOS_INLINE_FUNCTION void hand_up(const Tile<Leaf>& tile, int line,
                                      const Reduced<V, columns> run) const {
    each_system(tile, line, [&](const PackPosition& position, int column, int slot) {
      const std::int64_t place = tile.place(position, slot);
      above.profiles[place] = run.profile.get(column, slot);
      each_word(run.interface, column, [&](int word, const V& entry) {
        above.interfaces(place, word) = element(entry, slot);
      });
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void take_values(const Tile<Leaf>& tile, int line,
                                               NodeType& root) const {
    InterfaceValues<V, columns> values{};
    Profile<RealOf<V>, columns> whole{};
    each_system(tile, line, [&](const PackPosition& position, int column, int slot) {
      const std::int64_t place = tile.place(position, slot);
      SPIKELET_UNROLL
      for (int end = 0; end < 4; ++end)
        set_element(values.x[column][end], slot, above.values(place, end));
      whole.set(column, slot, above.profiles[place]);
    });
    root.down.values = values;
    root.down.whole = whole;
  }

  template <class Whole>
  KOKKOS_FORCEINLINE_FUNCTION void finish_cell(const Tile<Leaf>& tile, int line, int cell,
                                               const typename Leaf::Memory& memory, NodeType& node,
                                               const InterfaceValues<V, columns> values,
                                               const Whole& whole, bool is_stable = false) const {
    Findings<V, columns> findings{};
    findings.is_stable = is_stable;
    leaf.finish(tile.positions(line), tile.first_cell() + cell, memory, values, whole, findings);
    if (leaf.is_checked()) node.down.residual = findings.residual;

    MaskOf<V> failed = false;
    SPIKELET_UNROLL
    for (int column = 0; column < columns; ++column) {
      failed = failed || findings.not_finite[column] || findings.singular[column];
    }
    if (!any_of(failed)) return;
    worsen(tile, line, [&](int column, int slot) { return findings.status(column, slot); });
  }

  template <class Nodes>
  KOKKOS_FORCEINLINE_FUNCTION void judge_lines(const Tile<Leaf>& tile, const Nodes& nodes,
                                               int height) const {
    gather_residuals<V, columns>(nodes, height);
    nodes.for_each(1, [&](int line, int) { judge(tile, line, nodes.node(line, 0)); });
  }

  // A maximum does not depend on the order of the atomics.
  KOKKOS_INLINE_FUNCTION void judge(const Tile<Leaf>& tile, int line, const NodeType& root) const {
    const auto residual = root.down.residual;
    if (grid.segments == 1) {
      worsen(tile, line, [&](int column, int slot) { return residual.status(column, slot); });
      return;
    }
    each_system(tile, line, [&](const PackPosition& position, int column, int slot) {
      auto& total = outcome.residuals[tile.system(position, slot)];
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
