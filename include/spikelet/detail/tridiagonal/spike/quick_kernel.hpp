// A device's first try at a tile: pivots by magnitude, with no guard against a zero one. It only
// watches for rows of unlike sizes and for small pivots, and then leaves the tile to `TileKernel`,
// before anything is written. So the common case has none of that weight.
#pragma once

#include <spikelet/detail/tridiagonal/spike/quick_tree.hpp>
#include <spikelet/detail/tridiagonal/spike/tile_kernel.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace spikelet::detail::tridiagonal {

template <class Kernel, class TeamType>
SPIKELET_RARE_FUNCTION void solve_with_care(const Kernel* kernel, TeamType team, bool may_vote) {
  (*kernel)(team, LikelyVote{may_vote});
}

template <class Step, class Careful>
struct QuickKernel {
  using Leaf = typename Careful::Leaf;
  using T = typename Leaf::Value;
  using Memory = typename Leaf::Memory;
  static constexpr int columns = Leaf::columns;
  static constexpr bool tests_condition = Step::tests_condition_quickly;
  static constexpr bool sums_loads = tests_condition || !Careful::can_finish;
  using CellWatch = Watch<T, columns, sums_loads>;
  using Summary = typename CellWatch::Summary;
  using NodeType = Node<T, columns>;
  static constexpr bool parks = Careful::can_finish && Step::parks_formula;
  using Parked = Equation<T, 4, columns>;

  Careful careful;

  static constexpr std::size_t scratch_bytes(int threads) {
    const std::size_t own =
        Scratch::bytes<Summary>(threads) + Scratch::bytes<Parked>(parks ? threads : 0);
    return Scratch::bytes<char>(Careful::scratch_bytes(threads)) + std::max(own, sizeof(Careful));
  }

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    Doubts doubts;
    if (try_tile(team, doubts)) [[likely]]
      return;
    // One copy for the team: by value, each thread would write its own to local memory.
    Scratch scratch = team.scratch();
    scratch.take<BankedNode<T, columns>>(padded_node(TeamType::threads));
    Careful* copy = scratch.take<Careful>();
    team.each_thread([&](int thread) {
      if (thread == 0) *copy = careful;
    });
    solve_with_care(copy, team, team.barrier_any(doubts.graded));
  }

 private:
  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION bool try_tile(const TeamType& team, Doubts& doubts) const {
    const Tile<Leaf> tile(careful.grid, team.index());
    Scratch scratch = team.scratch();
    const TileNodes<TeamType, T, columns> nodes{
        tile, team, careful.grid,
        scratch.take<BankedNode<T, columns>>(padded_node(TeamType::threads))};
    const SummaryNodes<TeamType, Summary> summaries{tile, team, careful.grid,
                                                    scratch.take<Summary>(TeamType::threads)};
    [[maybe_unused]] const auto parked = [&, all = scratch.take<Parked>(0)](int line,
                                                                            int cell) -> Parked& {
      return all[careful.grid.thread_of({line, cell})];
    };
    const bool finishing = Careful::can_finish && !careful.above.takes_interfaces();

    bool is_dominant = true;
    PerGroup<TeamType, PerLane<typename TeamType::Group, Memory>> states;
    nodes.for_each_cell(states, [&](Memory& memory, int line, int cell) {
      typename Leaf::Input input;
      careful.leaf.read(tile.positions(line), tile.first_cell() + cell, input);
      CellWatch watch(!careful.above.gives_values());
      nodes.node(line, cell).run.interface =
          careful.leaf.reduce_quickly(input, tile.first_cell() + cell, memory, watch);
      if constexpr (parks) parked(line, cell) = memory.formulas[0];
      summaries.node(line, cell) = watch.summary();
      doubts.include(watch);
      is_dominant &= watch.is_dominant;
      if (finishing && cell == 0 && careful.grid.segments == 1) careful.start_statuses(tile, line);
    });
    if (team.barrier_any(doubts.graded)) return false;

    const bool has_unit_rows = careful.leaf.pivots_on_diagonal();
    const int height = merge_up_quickly<T, columns>(nodes, summaries, has_unit_rows, doubts);

    if (!finishing) {
      if constexpr (sums_loads) {
        if (team.barrier_any(doubts.any())) return false;
        nodes.for_each(1, [&](int line, int) {
          careful.hand_up(tile, line, {nodes.node(line, 0).run.interface, summaries.node(line, 0)});
        });
      }
      return sums_loads;
    }
    if constexpr (Careful::can_finish) {
      nodes.for_each(1, [&](int line, int) {
        NodeType& root = nodes.node(line, 0);
        if (careful.above.gives_values()) {
          careful.take_values(tile, line, root);
          if constexpr (!tests_condition) doubts.other |= has_large_values(root.down);
          return;
        }
        const InterfaceRows<T, columns> interface = root.run.interface;
        SmallestPivot<T> pivots;
        root.down.values = close_interface(interface, ByMagnitude{}, pivots);
        if constexpr (tests_condition) root.down.whole = summaries.node(line, 0);
        doubts.other |= pivots.has_lost_digits(
            has_unit_rows ? Log<T>::of_one : Log<T>::load(summaries.node(line, 0).largest_row));
      });
      if (team.barrier_any(doubts.any())) return false;
      const bool is_stable = may_trust_dominance() && !team.barrier_any(!is_dominant);
      // A tall tree's barriers take longer than each thread's own way down it.
      const bool descends = careful.grid.lines <= 2 && !careful.leaf.is_checked();
      if (!descends) split_down<T, columns>(nodes, height);
      // A cell's own norms are mostly enough to pass, but other teams may need those of this one.
      bool needs_norms = careful.grid.segments > 1;
      nodes.for_each_cell(states, [&](Memory& memory, int line, int cell) {
        auto values = nodes.node(line, descends ? 0 : cell).down.values;
        if (descends) values = descend(nodes, height, {line, cell}, values);
        if constexpr (parks) memory.formulas[0] = parked(line, cell);
        if constexpr (!tests_condition) {
          careful.finish_cell(tile, line, cell, memory, nodes.node(line, cell), values, Untested{},
                              is_stable);
        } else {
          const auto whole = nodes.node(line, 0).down.whole;
          careful.finish_cell(tile, line, cell, memory, nodes.node(line, cell), values, whole,
                              is_stable);
        }
        if (careful.leaf.is_checked())
          needs_norms |= nodes.node(line, cell).down.residual.status() != Status::ok;
      });
      if (careful.leaf.is_checked() && team.barrier_any(needs_norms))
        careful.judge_lines(tile, nodes, height);
    }
    return true;
  }

  /// Dominant systems need no exchanges, and so no residual. The team must have all of their rows.
  KOKKOS_FORCEINLINE_FUNCTION bool may_trust_dominance() const {
    if constexpr (Leaf::cell_rows > 0) {
      return careful.leaf.pivots_on_diagonal() && problem_of_leaf(careful.leaf).trusts_dominance &&
             !careful.above.gives_values();
    }
    return false;
  }

  /// A small pivot on a level above shows here.
  KOKKOS_FORCEINLINE_FUNCTION bool has_large_values(const Finishing<T, columns>& root) const {
    const auto& problem = problem_of_leaf(careful.leaf);
    bool large = false;
    SPIKELET_UNROLL
    for (int column = 0; column < columns; ++column) {
      large |=
          ConditionTest<T>(root.whole, column, problem.whole_rows).suspects(root.values.x[column]);
    }
    return large && problem.checks_condition;
  }
};

template <class Step, class Kernel>
using KernelFor = std::conditional_t<Step::tries_quickly, QuickKernel<Step, Kernel>, Kernel>;

}  // namespace spikelet::detail::tridiagonal
