// A device's first try at a tile: pivots by magnitude, with no guard against a zero one and no test
// of the condition. It only watches for rows of unlike sizes and for small pivots, and then leaves
// the tile to `TileKernel`, before anything is written. So the common case has none of that weight.
#pragma once

#include <spikelet/tridiagonal/kernel.hpp>
#include <spikelet/tridiagonal/quick_tree.hpp>

#include <cstddef>
#include <type_traits>

namespace spikelet::detail::tridiagonal {

template <class Kernel, class TeamType>
SPIKELET_RARE_FUNCTION void solve_with_care(Kernel kernel, TeamType team, bool may_vote) {
  kernel(team, may_vote);
}

template <class Careful>
struct QuickKernel {
  using Leaf = typename Careful::Leaf;
  using T = typename Leaf::Value;
  using Memory = typename Leaf::Memory;
  static constexpr int columns = Leaf::columns;
  static constexpr bool takes_rows = Leaf::cell_rows > 0;
  /// The last pass over the rows needs only their sizes.
  static constexpr bool sums_loads = !(takes_rows && Careful::can_finish);
  using CellWatch = Watch<T, columns, sums_loads>;
  using Summary = typename CellWatch::Summary;
  using NodeType = Node<T, columns>;

  Careful careful;

  static constexpr std::size_t scratch_bytes(int threads) {
    return Scratch::bytes<char>(Careful::scratch_bytes(threads)) + (threads * sizeof(Summary));
  }

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    Doubts doubts;
    if (try_tile(team, doubts)) [[likely]]
      return;
    solve_with_care(careful, team, team.barrier_any(doubts.graded));
  }

 private:
  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION bool try_tile(const TeamType& team, Doubts& doubts) const {
    const Tile<Leaf> tile(careful.grid, team.index());
    Scratch scratch = team.scratch();
    const TileCrew<TeamType, T, columns> crew{
        team, careful.grid, scratch.take<BankedNode<T, columns>>(padded_node(TeamType::threads)),
        tile.lines, tile.cells};
    const SummaryCrew<TeamType, Summary> summaries{
        team, careful.grid, scratch.take<Summary>(TeamType::threads), tile.lines, tile.cells};
    const bool finishing = Careful::can_finish && !careful.above.takes_pairs();

    PerGroup<TeamType, PerLane<typename TeamType::Group, Memory>> states;
    crew.each_cell(states, [&](Memory& memory, int line, int cell) {
      typename Leaf::Input input;
      careful.leaf.read(tile.spots(line), tile.first_cell() + cell, input);
      CellWatch watch;
      crew.node(line, cell).run.pair =
          careful.leaf.reduce_quickly(input, tile.first_cell() + cell, memory, watch);
      summaries.node(line, cell) = watch.summary();
      doubts.include(watch);
      if (finishing && cell == 0 && careful.grid.segments == 1) careful.start_statuses(tile, line);
    });
    team.barrier();

    const int height = merge_up_quickly<T, columns>(crew, summaries, doubts);

    if (!finishing) {
      if constexpr (sums_loads) {
        if (team.barrier_any(doubts.any())) return false;
        crew.each_without_barrier(1, [&](int line, int) {
          careful.hand_up(tile, line, {crew.node(line, 0).run.pair, summaries.node(line, 0)});
        });
      }
      return sums_loads;
    }
    if constexpr (Careful::can_finish) {
      crew.each_without_barrier(1, [&](int line, int) {
        NodeType& root = crew.node(line, 0);
        if (careful.above.gives_ends()) {
          careful.take_ends(tile, line, root);
          if constexpr (takes_rows) doubts.other |= has_large_ends(root.down);
          return;
        }
        const Pair<T, columns> pair = root.run.pair;
        SmallestPivot<T> pivots;
        root.down.ends = close_pair(pair, ByMagnitude{}, pivots);
        if constexpr (!takes_rows) root.down.whole = summaries.node(line, 0);
        doubts.other |= pivots.has_lost_digits(Log<T>::load(summaries.node(line, 0).largest_row));
      });
      if (team.barrier_any(doubts.any())) return false;
      split_down<T, columns>(crew, height);
      crew.each_cell(states, [&](const Memory& memory, int line, int cell) {
        if constexpr (takes_rows) {
          careful.finish_cell(tile, line, cell, memory, crew.node(line, cell), Untested{});
        } else {
          const auto whole = crew.node(line, 0).down.whole;
          careful.finish_cell(tile, line, cell, memory, crew.node(line, cell), whole);
        }
      });
    }
    return true;
  }

  /// A small pivot on a level above shows here.
  KOKKOS_FORCEINLINE_FUNCTION bool has_large_ends(const Finishing<T, columns>& root) const {
    const auto& problem = problem_of_leaf(careful.leaf);
    bool large = false;
    SPIKELET_UNROLL
    for (int column = 0; column < columns; ++column) {
      large |=
          ConditionTest<T>(root.whole, column, problem.whole_rows).suspects(root.ends.x[column]);
    }
    return large && problem.checks_condition;
  }
};

template <class Step, class Kernel>
using KernelFor = std::conditional_t<Step::tries_quickly, QuickKernel<Kernel>, Kernel>;

}  // namespace spikelet::detail::tridiagonal
