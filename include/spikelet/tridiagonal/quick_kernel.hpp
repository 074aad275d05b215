// A device's first try at a tile: pivots by magnitude, and no test of the condition. It only
// watches for rows of unlike sizes and for signs of a singular matrix, and then leaves the tile to
// `TileKernel`, before anything is written. So the common case carries none of that code's weight.
#pragma once

#include <spikelet/tridiagonal/kernel.hpp>

namespace spikelet::detail::tridiagonal {

/// What a thread notes of its cell. Only a tile that hands its pairs up needs its loads.
template <class T, int K, bool finishing>
struct Watch {
  using L = Log<T>;

  typename L::Value largest = 0;
  typename L::Value smallest = L::unsigned_part;
  Load<T> loads[K];
  bool anchored = false;
  Trouble<T> trouble;

  /// Noise in x comes from a pivot that has lost most of its digits. This one has lost nearly half.
  KOKKOS_FORCEINLINE_FUNCTION static T least_pivot(typename L::Value row) {
    constexpr int octaves = (mantissa_bits<T> / 2) - 2;
    const auto bits = static_cast<BitsOf<T>>(L::max(row - (octaves * L::octave), +L::octave));
    return Kokkos::bit_cast<T>(static_cast<BitsOf<T>>(bits << L::unread_bits));
  }

  KOKKOS_FORCEINLINE_FUNCTION void see(const Rows<T, K>& rows, int count) {
    const RowSizes<T> sizes(rows, count);
    largest = L::max(largest, sizes.largest);
    smallest = L::min(smallest, sizes.smallest);
    if constexpr (finishing) {
      trouble.least = least_pivot(largest);
    } else {
      anchored = anchored || is_anchored(rows, count);
      SPIKELET_UNROLL
      for (int column = 0; column < K; ++column) {
        SPIKELET_UNROLL
        for (int k = 0; k < partition_rows; ++k)
          loads[column].include(smallest, rows.rhs[column][k]);
      }
    }
  }
};

template <class Kernel, class TeamType>
SPIKELET_RARE_FUNCTION void solve_with_care(Kernel kernel, TeamType team, bool may_vote) {
  kernel(team, may_vote);
}

template <class Leaf, bool finishing>
struct QuickKernel {
  using T = typename Leaf::Value;
  using L = Log<T>;
  static constexpr int columns = Leaf::columns;
  using CellWatch = Watch<T, columns, finishing>;
  using NodeType = Node<T, columns>;

  TileKernel<Leaf, finishing, false> careful;

  using Memory = typename Leaf::Memory;

  /// Both passes over a tile must pick the same pivots, so only its rows' sizes allow the vote.
  struct Doubts {
    bool graded = false;
    bool singular = false;
  };

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    Doubts doubts;
    if (!try_tile(team, doubts)) [[unlikely]] {
      solve_with_care(careful, team, team.barrier_any(doubts.graded));
    }
  }

 private:
  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION bool try_tile(const TeamType& team, Doubts& doubts) const {
    const Tile<Leaf> tile(careful.grid, team.index());
    const TileCrew<TeamType, T, columns> crew{
        team, careful.grid, team.scratch().template take<BankedNode<T, columns>>(), tile.lines,
        tile.cells};
    // It stands for the whole line, and no merge writes it.
    const auto first_size = [&](int line) {
      return L::load(crew.node(line, 0).run.profile.largest_row);
    };
    const auto watchful = [&](int line) {
      Trouble<T> trouble;
      if constexpr (finishing) trouble.least = CellWatch::least_pivot(first_size(line));
      return trouble;
    };
    const auto note = [&](const Trouble<T>& trouble) {
      doubts.singular = doubts.singular || (finishing && trouble.any());
    };

    PerGroup<TeamType, PerLane<typename TeamType::Group, Memory>> states;
    crew.each_cell(states, [&](Memory& memory, int line, int cell) {
      typename Leaf::Input input;
      careful.leaf.read(tile.spots(line), tile.first_cell() + cell, input);
      CellWatch watch;
      auto& run = crew.node(line, cell).run;
      run.pair = careful.leaf.reduce_quickly(input, tile.first_cell() + cell, memory, watch);
      run.profile.largest_row = L::store(watch.largest);
      if constexpr (!finishing) {
        run.profile.grading = 0;
        run.profile.anchored = watch.anchored;
        SPIKELET_UNROLL
        for (int column = 0; column < columns; ++column)
          run.profile.set_load(column, watch.loads[column]);
      }
      doubts.graded =
          doubts.graded || L::exceeds(watch.largest - watch.smallest, graded_above_partition);
      note(watch.trouble);
      if (finishing && cell == 0 && careful.grid.segments == 1) careful.start_statuses(tile, line);
    });
    team.barrier();

    int height = 0;
    SPIKELET_NO_UNROLL
    for (; (1 << height) < crew.cells; ++height) {
      each_meeting(crew, height, [&](int line, NodeType& left, NodeType& right) {
        const Pair<T, columns> left_pair = left.run.pair;
        const Pair<T, columns> right_pair = right.run.pair;
        if constexpr (!finishing) left.run.profile.include_loads(right.run.profile);
        const auto difference = L::load(right.run.profile.largest_row) - first_size(line);
        doubts.graded = doubts.graded || L::exceeds(Kokkos::abs(difference), graded_partition);
        Joint<T, columns> joint;
        Trouble<T> trouble = watchful(line);
        left.run.pair = merge_pairs(left_pair, right_pair, ByMagnitude{}, joint, trouble);
        right.joint = joint;
        note(trouble);
      });
    }

    if constexpr (finishing) {
      crew.each_without_barrier(1, [&](int line, int) {
        NodeType& root = crew.node(line, 0);
        Trouble<T> trouble = watchful(line);
        if (careful.above.gives_ends()) {
          careful.take_ends(tile, line, root);
          trouble.singular = has_large_ends(root.down);
        } else {
          const Pair<T, columns> pair = root.run.pair;
          root.down.ends = close_pair(pair, ByMagnitude{}, trouble);
        }
        note(trouble);
      });
      if (team.barrier_any(doubts.graded || doubts.singular || careful.above.takes_pairs()))
        return false;
      split_down<T, columns>(crew, height);
      crew.each_cell(states, [&](const Memory& memory, int line, int cell) {
        careful.finish_cell(tile, line, cell, memory, crew.node(line, cell), Untested{});
      });
    } else {
      if (team.barrier_any(doubts.graded)) return false;
      crew.each_without_barrier(
          1, [&](int line, int) { careful.hand_up(tile, line, crew.node(line, 0)); });
    }
    return true;
  }

  /// A small pivot on a level above shows here.
  KOKKOS_FORCEINLINE_FUNCTION bool has_large_ends(const Finishing<T, columns>& root) const {
    const auto& problem = problem_of_leaf(careful.leaf);
    bool large = false;
    SPIKELET_UNROLL
    for (int column = 0; column < columns; ++column) {
      large =
          large ||
          ConditionTest<T>(root.whole, column, problem.whole_rows).suspects(root.ends.x[column]);
    }
    return large && problem.checks_condition;
  }
};

template <class Step, class Leaf, bool can_finish, bool looks_ahead>
auto kernel_for(const TileKernel<Leaf, can_finish, looks_ahead>& kernel) {
  if constexpr (Step::tries_quickly) {
    return QuickKernel<Leaf, can_finish>{kernel};
  } else {
    return kernel;
  }
}

}  // namespace spikelet::detail::tridiagonal
