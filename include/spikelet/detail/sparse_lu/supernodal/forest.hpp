// A batch as a forest: the supernodes of all its systems, taken level by level.
#pragma once

#include <spikelet/detail/common/matrix_ref.hpp>
#include <spikelet/detail/sparse_lu/inspection/inspect.hpp>
#include <spikelet/detail/sparse_lu/supernodal/plan.hpp>

#include <vector>

namespace spikelet::detail::lu {

/// A system, and the number of its `SupernodePlan`.
struct PlannedSystem {
  Place place;
  int plan;
};

/// Where a system's part of each array starts.
struct Tree {
  PlannedSystem system;
  std::int64_t first_factor;
  std::int64_t first_row;
};

/// One level of as many trees as 32 bits can count the blocks of. Each tree has a run of its
/// entries, which are supernodes, and of its blocks.
struct Stage {
  int level;
  int first_tree_level;
  int tree_levels = 0;
  int entries = 0;
  int blocks = 0;
  Extent extent{};
};

template <class Array>
struct TreeLevels {
  Array trees, first_entries, first_blocks;
};

struct Forest {
  std::vector<Tree> trees;  ///< and one more, which marks the ends
  int widest_stage = 0;     ///< in entries
  std::vector<Stage> stages;
  TreeLevels<std::vector<int>> tree_levels;

  /// Lays out the memory only, so that a batch that is too large fails before `grow`.
  Forest(const std::vector<SupernodePlan>& plans, const std::vector<PlannedSystem>& systems);

  /// Lists the stages and their trees' levels.
  void grow(const std::vector<SupernodePlan>& plans);

 private:
  void add_tree_level(int tree, const SupernodePlan& plan, int level);
};

/// The last of `count` places from `first` on whose item is at most `value`. Items must not fall,
/// and the first must be at most `value`.
KOKKOS_FORCEINLINE_FUNCTION int last_at_most(const int* items, int first, int count, int value) {
  while (count > 1) {
    const int half = count / 2;
    first += load<Reuse::read_only>(items + first + half) <= value ? half : 0;
    count -= half;
  }
  return first;
}

/// An L panel below its diagonal block, or a U panel transposed: its rows are ancestors' pivots,
/// and its columns its own.
template <class T>
struct Panel {
  MatrixRef<T, int> items;
  int rows;
  int columns;
  int first_pivot;
  int first_index;  ///< where its rows' positions start in its side's list
};

/// A `SupernodePlan` on the device.
struct PlanIndex : PlanLists<const int*> {
  MatrixIndex matrix;
  int levels;
  ScalarLists<const int*> scalar;
  int scalar_blocks;  ///< 0 unless it takes the scalar path

  KOKKOS_FORCEINLINE_FUNCTION const SideLists<const int*>& side(bool is_upper) const {
    return is_upper ? upper : lower;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Panel<T> panel(T* factors, int supernode, bool is_upper) const {
    const int first = firsts[supernode];
    const int size = sizes[supernode];
    T* const start = factors + panels[supernode];
    const int first_below = lower.offsets[supernode];
    const int l_rows = size + lower.offsets[supernode + 1] - first_below;
    if (!is_upper) return {{start + size, 1, l_rows}, l_rows - size, size, first, first_below};
    const int height = heights[supernode];
    const int first_right = upper.offsets[supernode];
    return {{start + (size * l_rows), height, 1},
            upper.offsets[supernode + 1] - first_right,
            height,
            first + size - height,
            first_right};
  }
};

/// A `Forest` on the device, with its numbers.
template <class T>
struct ForestIndex {
  const PlanIndex* plans;
  const Tree* trees;
  TreeLevels<const int*> tree_levels;
  T* factors;
  T* row_scales;
  T* vectors;
  FactorState* states;

  KOKKOS_FORCEINLINE_FUNCTION const PlanIndex& plan(std::int64_t tree) const {
    return plans[trees[tree].system.plan];
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_in(const Selection& selection, std::int64_t tree) const {
    return !selection.is_subset() || selection.has(trees[tree].system.place.system);
  }

  /// With the vectors of all systems in `all_vectors`.
  template <class V>
  KOKKOS_FORCEINLINE_FUNCTION SystemGroup<V, 1, T> system_group(std::int64_t tree,
                                                                V* all_vectors) const {
    const Tree& own = trees[tree];
    const Place& place = own.system.place;
    return {{factors + own.first_factor, row_scales + own.first_row, states + tree,
             static_cast<int>(place.system)},
            all_vectors + (vectors_per_system * own.first_row),
            static_cast<int>(trees[tree + 1].first_row - own.first_row),
            place.first_entry,
            place.first_row};
  }
  KOKKOS_FORCEINLINE_FUNCTION SystemGroup<T, 1> system_group(std::int64_t tree) const {
    return system_group(tree, vectors);
  }

  KOKKOS_FUNCTION StoredFactors<T> stored(int tree) const {
    const Tree& own = trees[tree];
    return {plan(tree).matrix,
            own.system.place,
            factors + own.first_factor,
            row_scales + own.first_row,
            1,
            states[tree]};
  }

  template <class Body>
  KOKKOS_FUNCTION void each_entry(int tree, int worker, int workers, const Body& body) const {
    const PlanIndex& own = plan(tree);
    const ScalarLists<const int*>& scalar = own.scalar;
    for (int row = worker; own.scalar_blocks > 0 && row < own.matrix.rows; row += workers) {
      for (int i = scalar.starts[row]; i < scalar.starts[row + 1]; ++i) {
        body(row, scalar.columns[i], i, i >= scalar.lower_ends[row] && i < scalar.pivots[row]);
      }
    }
    for (int node = 0; own.levels > 0 && node < own.level_offsets[own.levels]; ++node) {
      const Panel<T> lower = own.panel(factors, node, false);
      const Panel<T> upper = own.panel(factors, node, true);
      const int height = lower.columns + lower.rows;
      const int lower_size = height * lower.columns;
      for (int i = worker; i < lower_size + (upper.rows * upper.columns); i += workers) {
        const bool in_lower = i < lower_size;
        const int down = in_lower ? i % height : (i - lower_size) % upper.columns;
        const int across = in_lower ? i / height : (i - lower_size) / upper.columns;
        const int row = !in_lower ? upper.first_pivot + down
                        : down < lower.columns
                            ? lower.first_pivot + down
                            : own.lower.positions[lower.first_index + down - lower.columns];
        body(
            row,
            in_lower ? lower.first_pivot + across : own.upper.positions[upper.first_index + across],
            own.panels[node] + i, false);
      }
    }
  }
};

}  // namespace spikelet::detail::lu
