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
    const Shares<const int*>& shares = forest.shares;
    int next = team.index() / parts * blocks_per_team;
    const int end = Kokkos::min(next + blocks_per_team, stage.blocks);
    int share = last_at_most(shares.first_blocks, stage.first_share, stage.shares, next);
    for (; next < end; ++share) {
      const int tree = shares.trees[share];
      const PlanIndex& plan = forest.plan(tree);
      const int first_lower = plan.lower.level_blocks[stage.level];
      const int first_upper = plan.upper.level_blocks[stage.level];
      const int lower_count = plan.lower.level_blocks[stage.level + 1] - first_lower;
      const int count = lower_count + plan.upper.level_blocks[stage.level + 1] - first_upper;
      for (int i = next - shares.first_blocks[share]; i < count && next < end; ++i, ++next) {
        const bool upper = i >= lower_count;
        const int block = upper ? first_upper + (i - lower_count) : first_lower + i;
        if (plan.side(upper).opens[block] == 0) continue;
        gather(team, plan, forest.factors + forest.trees[tree].first_factor,
               shares.first_entries[share], upper, block);
      }
    }
  }

 private:
  static constexpr int patch_rows = pack_size<V>;
  static constexpr int patch_columns = 4;
  static constexpr int rows_ahead = 12;  ///< of the target, which a CPU is told to fetch

  /// One factor of a product, with a row for each of some positions.
  struct Strip {
    MatrixRef<T, int> items;
    int rows;
    const int* positions;
    int first_index;

    KOKKOS_FORCEINLINE_FUNCTION int position(int row) const {
      return load<Reuse::read_only>(positions + first_index + row);
    }
    KOKKOS_FORCEINLINE_FUNCTION Strip slice(int begin, int end) const {
      return {{begin < end ? &items(begin, 0) : nullptr, items.row_stride, items.column_stride},
              end - begin,
              positions,
              first_index + begin};
    }
  };

  /// Some rows of a tail, and of its target.
  struct Patch {
    const T* from[patch_rows];
    T* to[patch_rows];

    KOKKOS_FORCEINLINE_FUNCTION V read(int offset) const {
      return make_pack<V>([&](int i) { return to[i][offset]; });
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION Strip strip(const PlanIndex& plan, int entry, bool upper) const {
    return {upper ? block_of(arguments.b, entry).transposed() : block_of(arguments.a, entry),
            (upper ? u_lengths : l_lengths)[entry], plan.side(upper).positions,
            (upper ? arguments.u_blocks_begin : arguments.l_blocks_begin)[entry]};
  }

  KOKKOS_FORCEINLINE_FUNCTION Strip share_of(const Strip& block, const Panel<T>& target,
                                             int part) const {
    const int width = divide_up(target.columns, parts * patch_columns) * patch_columns;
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
      const Strip other = strip(plan, entry, !upper);
      const Strip tail = other.slice(side.tails[block], other.rows);
      const int begin = side.begins[block];
      const int end = begin + side.lengths[block];
      if (tail.rows <= 0) continue;
      Strip own = strip(plan, entry, upper).slice(begin, end);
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
  KOKKOS_FORCEINLINE_FUNCTION static int find_row(const Strip& tail, int row,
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
  KOKKOS_FORCEINLINE_FUNCTION static void subtract(int worker, int workers, const Strip& tail,
                                                   const Strip& own, int inner,
                                                   const Panel<T>& target) {
    const int patches = divide_up(tail.rows, patch_rows);
    const int crowds = workers > patches ? workers / patches : 1;
    const int crowd = crowds > 1 ? worker / patches : 0;
    if (crowd >= crowds || crowd * patch_columns >= own.rows) return;
    int lead = -target.columns;
    for (int top = (worker - (crowd * patches)) * patch_rows; top < tail.rows;
         top += workers * patch_rows) {
      Patch patch;
      SPIKELET_UNROLL_ALWAYS
      for (int i = 0; i < patch_rows; ++i) {
        const bool repeats = i > 0 && top + i >= tail.rows;
        patch.from[i] = repeats ? patch.from[i - 1] : &tail.items(top + i, 0);
        patch.to[i] =
            repeats ? patch.to[i - 1] : &target.items(find_row(tail, top + i, target, lead), 0);
      }
      for (int left = crowd * patch_columns; left < own.rows; left += crowds * patch_columns) {
        subtract_patch<Depth>(patch, tail.items.column_stride, own, left, inner, target);
      }
    }
  }

  // Rows past the end repeat the last, and store the same values again. With a `Depth`, the target
  // is read first, so that its loads overlap the others.
  template <int Depth>
  KOKKOS_FORCEINLINE_FUNCTION static void subtract_patch(const Patch& patch, int stride,
                                                         const Strip& own, int left, int inner,
                                                         const Panel<T>& target) {
    int columns[patch_columns];
    int offsets[patch_columns];
    V before[patch_columns] = {};
    V sums[patch_columns] = {};
    SPIKELET_UNROLL_ALWAYS
    for (int j = 0; j < patch_columns; ++j) {
      columns[j] = Kokkos::min(left + j, own.rows - 1);
      offsets[j] = (own.position(columns[j]) - target.first_pivot) * target.items.column_stride;
      if constexpr (Depth > 1) {
        before[j] = patch.read(offsets[j]);
      } else {
        prefetch(patch.to[j % patch_rows] + offsets[j] + (rows_ahead * target.items.row_stride));
      }
    }
    pipelined_for<Depth>(
        0, inner, 1,
        [&](int k) {
          Fetched<V, Kokkos::Array<T, patch_columns>> term;
          term.first = make_pack<V>([&](int i) { return patch.from[i][k * stride]; });
          SPIKELET_UNROLL_ALWAYS
          for (int j = 0; j < patch_columns; ++j) term.second[j] = own.items(columns[j], k);
          return term;
        },
        [&](const auto& term) {
          SPIKELET_UNROLL_ALWAYS
          for (int j = 0; j < patch_columns; ++j) sums[j] += term.first * V(term.second[j]);
        });
    SPIKELET_UNROLL_ALWAYS
    for (int j = 0; j < patch_columns; ++j) {
      if (j > 0 && left + j >= own.rows) break;
      const V after = (Depth > 1 ? before[j] : patch.read(offsets[j])) - sums[j];
      SPIKELET_UNROLL_ALWAYS
      for (int i = 0; i < patch_rows; ++i) patch.to[i][offsets[j]] = element(after, i);
    }
  }
};

}  // namespace spikelet::detail::lu
