// The batched Schur update. The scatter is turned round: a team owns one ancestor's panel, and
// multiplies into it what the stage has for it, in a fixed order. So it needs no buffer and no
// atomics, and gives the same bits on every run.
#pragma once

#include <spikelet/detail/sparse_lu/supernodal/marshall_stage.hpp>

namespace spikelet::detail::lu {

/// A worker holds four columns of a product in registers, each a pack `V` of rows.
template <class T, class V>
struct BatchedSchurUpdate {
  marshall::SchurUpdate<T> arguments;
  const int* l_lengths;
  const int* u_lengths;
  ForestIndex<T> forest;
  Stage stage;
  int blocks_per_team;
  int parts;  ///< this many teams share a panel, each taking some of its pivots

  /// A team owns the panels whose first block is among its own.
  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const TreeLevels<const int*>& tree_levels = forest.tree_levels;
    int next = team.index() / parts * blocks_per_team;
    const int end = Kokkos::min(next + blocks_per_team, stage.blocks);
    int tree_level =
        last_at_most(tree_levels.first_blocks, stage.first_tree_level, stage.tree_levels, next);
    for (; next < end; ++tree_level) {
      const int tree = tree_levels.trees[tree_level];
      const PlanIndex& plan = forest.plan(tree);
      const int first_lower = plan.lower.level_blocks[stage.level];
      const int first_upper = plan.upper.level_blocks[stage.level];
      const int lower_count = plan.lower.level_blocks[stage.level + 1] - first_lower;
      const int count = lower_count + plan.upper.level_blocks[stage.level + 1] - first_upper;
      for (int i = next - tree_levels.first_blocks[tree_level]; i < count && next < end;
           ++i, ++next) {
        const bool upper = i >= lower_count;
        const int block = upper ? first_upper + (i - lower_count) : first_lower + i;
        if (plan.side(upper).opens[block] == 0) continue;
        gather(team, plan, forest.factors + forest.trees[tree].first_factor,
               tree_levels.first_entries[tree_level], upper, block);
      }
    }
  }

 private:
  static constexpr int held_rows = pack_size<V>;
  static constexpr int held_columns = 4;
  static constexpr int rows_ahead = 12;  ///< of the target, which a CPU is told to fetch

  /// One factor of a product, with a row for each of some positions.
  struct PanelRows {
    MatrixRef<T, int> items;
    int rows;
    const int* positions;
    int first_index;

    KOKKOS_FORCEINLINE_FUNCTION int position(int row) const {
      return load<Reuse::read_only>(positions + first_index + row);
    }
    KOKKOS_FORCEINLINE_FUNCTION PanelRows slice(int begin, int end) const {
      return {{begin < end ? &items(begin, 0) : nullptr, items.row_stride, items.column_stride},
              end - begin,
              positions,
              first_index + begin};
    }
  };

  /// Some rows of a tail, and of its target.
  struct RowPointers {
    const T* from[held_rows];
    T* to[held_rows];

    KOKKOS_FORCEINLINE_FUNCTION V read(int offset) const {
      return make_pack<V>([&](int i) { return to[i][offset]; });
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION PanelRows panel_rows(const PlanIndex& plan, int entry,
                                                   bool upper) const {
    return {upper ? block_of(arguments.b, entry).transposed() : block_of(arguments.a, entry),
            (upper ? u_lengths : l_lengths)[entry], plan.side(upper).positions,
            (upper ? arguments.u_blocks_begin : arguments.l_blocks_begin)[entry]};
  }

  KOKKOS_FORCEINLINE_FUNCTION PanelRows share_of(const PanelRows& block, const Panel<T>& target,
                                                 int part) const {
    const int width = divide_up(target.columns, parts * held_columns) * held_columns;
    const auto rows_before = [&](int column) {
      const int last = target.first_pivot + column - 1;
      if (block.position(0) > last) return 0;
      return last_at_most(block.positions, block.first_index, block.rows, last) + 1 -
             block.first_index;
    };
    return block.slice(rows_before(part * width), rows_before((part + 1) * width));
  }

  // Blocks of columns update their ancestor's L panel, diagonal block included; blocks of rows
  // update its U panel.
  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void gather(const TeamType& team, const PlanIndex& plan, T* factors,
                                          int first_entry, bool upper, int block) const {
    const SideLists<const int*>& side = plan.side(upper);
    Panel<T> target{};
    do {
      const int entry = first_entry + side.sources[block];
      const PanelRows other = panel_rows(plan, entry, !upper);
      const PanelRows tail = other.slice(side.tails[block], other.rows);
      const int begin = side.begins[block];
      const int end = begin + side.lengths[block];
      if (tail.rows <= 0) continue;
      PanelRows own = panel_rows(plan, entry, upper).slice(begin, end);
      if (target.columns == 0) {
        target = plan.panel(factors, plan.owners[own.position(0)], !upper);
      } else {
        team.barrier();
      }
      if (parts > 1) own = share_of(own, target, team.index() % parts);
      const int inner = arguments.k[entry];
      team.each_worker([&](int, int worker) {
        subtract<TeamType::depth>(worker, team.workers(), tail, own, inner, target);
      });
    } while (side.opens[++block] == 0);
  }

  /// The target's row for a row of the tail; negative in the diagonal block. The target holds every
  /// position of the tail, so `lead`, by which that row is ahead, never falls, and seldom rises.
  KOKKOS_FORCEINLINE_FUNCTION static int find_row(const PanelRows& tail, int row,
                                                  const Panel<T>& target, int& lead) {
    const int position = tail.position(row);
    const int end = target.first_pivot + target.columns;
    if (position < end) return position - end;
    const int least = Kokkos::max(0, row + lead);
    const int choices = target.rows - (tail.rows - row) - least + 1;
    int index = target.first_index + least;
    if (choices > 1 && tail.positions[index] != position) {
      index = last_at_most(tail.positions, index + 1, choices - 1, position);
    }
    lead = index - target.first_index - row;
    return index - target.first_index;
  }

  // Workers that are left over once each has its rows share the columns.
  template <int Depth>
  KOKKOS_FORCEINLINE_FUNCTION static void subtract(int worker, int workers, const PanelRows& tail,
                                                   const PanelRows& own, int inner,
                                                   const Panel<T>& target) {
    const int row_packs = divide_up(tail.rows, held_rows);
    const int crowds = workers > row_packs ? workers / row_packs : 1;
    const int crowd = crowds > 1 ? worker / row_packs : 0;
    if (crowd >= crowds || crowd * held_columns >= own.rows) return;
    int lead = -target.columns;
    for (int top = (worker - (crowd * row_packs)) * held_rows; top < tail.rows;
         top += workers * held_rows) {
      RowPointers pointers;
      SPIKELET_UNROLL_ALWAYS
      for (int i = 0; i < held_rows; ++i) {
        const bool repeats = i > 0 && top + i >= tail.rows;
        pointers.from[i] = repeats ? pointers.from[i - 1] : &tail.items(top + i, 0);
        pointers.to[i] =
            repeats ? pointers.to[i - 1] : &target.items(find_row(tail, top + i, target, lead), 0);
      }
      for (int left = crowd * held_columns; left < own.rows; left += crowds * held_columns) {
        subtract_columns<Depth>(pointers, tail.items.column_stride, own, left, inner, target);
      }
    }
  }

  // Rows past the end repeat the last, and store the same values again. With a `Depth`, the target
  // is read first, so that its loads overlap the others.
  template <int Depth>
  KOKKOS_FORCEINLINE_FUNCTION static void subtract_columns(const RowPointers& pointers, int stride,
                                                           const PanelRows& own, int left,
                                                           int inner, const Panel<T>& target) {
    int columns[held_columns];
    int offsets[held_columns];
    V before[held_columns] = {};
    V sums[held_columns] = {};
    SPIKELET_UNROLL_ALWAYS
    for (int j = 0; j < held_columns; ++j) {
      columns[j] = Kokkos::min(left + j, own.rows - 1);
      offsets[j] = (own.position(columns[j]) - target.first_pivot) * target.items.column_stride;
      if constexpr (Depth > 1) {
        before[j] = pointers.read(offsets[j]);
      } else {
        prefetch(pointers.to[j % held_rows] + offsets[j] + (rows_ahead * target.items.row_stride));
      }
    }
    pipelined_for<Depth>(
        0, inner, 1,
        [&](int k) {
          Fetched<V, Kokkos::Array<T, held_columns>> term;
          term.first = make_pack<V>([&](int i) { return pointers.from[i][k * stride]; });
          SPIKELET_UNROLL_ALWAYS
          for (int j = 0; j < held_columns; ++j) term.second[j] = own.items(columns[j], k);
          return term;
        },
        [&](const auto& term) {
          SPIKELET_UNROLL_ALWAYS
          for (int j = 0; j < held_columns; ++j) sums[j] += term.first * V(term.second[j]);
        });
    SPIKELET_UNROLL_ALWAYS
    for (int j = 0; j < held_columns; ++j) {
      if (j > 0 && left + j >= own.rows) break;
      const V after = (Depth > 1 ? before[j] : pointers.read(offsets[j])) - sums[j];
      SPIKELET_UNROLL_ALWAYS
      for (int i = 0; i < held_rows; ++i) pointers.to[i][offsets[j]] = element(after, i);
    }
  }
};

}  // namespace spikelet::detail::lu
