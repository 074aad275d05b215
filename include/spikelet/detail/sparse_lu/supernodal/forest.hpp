// A batch as a forest: the supernodes of all its systems, taken level by level.
#pragma once

#include <spikelet/detail/common/matrix_ref.hpp>
#include <spikelet/detail/sparse_lu/kernels/system_group.hpp>
#include <spikelet/detail/sparse_lu/supernodal/plan.hpp>

#include <vector>

namespace spikelet::detail::lu {

/// A system, and the number of its `SupernodePlan`.
struct PlannedSystem {
  Place place;
  int plan;
};

/// Where a system's share of each array starts.
struct Tree {
  PlannedSystem system;
  std::int64_t first_factor;
  std::int64_t first_row;
};

/// One level of as many trees as can be marshalled at once. Each tree has a share of its entries,
/// which are supernodes, and of its blocks.
struct Stage {
  int level;
  int first_share;
  int shares = 0;
  int entries = 0;
  int blocks = 0;
  Extent extent{};
};

template <class Array>
struct Shares {
  Array trees, first_entries, first_blocks;
};

struct Forest {
  std::vector<Tree> trees;
  Tree totals{};
  int widest_stage = 0;
  std::vector<Stage> stages;
  Shares<std::vector<int>> shares;

  /// Lays out the memory only, so that a batch that is too large fails before `grow`.
  Forest(const std::vector<SupernodePlan>& plans, const std::vector<PlannedSystem>& systems);

  /// Lists the stages and their shares.
  void grow(const std::vector<SupernodePlan>& plans);

 private:
  void add_share(int tree, const SupernodePlan& plan, int level);
};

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
struct PlanIndex : PlanLists<BitPackedIndices> {
  MatrixIndex<BitPackedIndices> matrix;
  int levels;

  KOKKOS_FORCEINLINE_FUNCTION const SideLists<BitPackedIndices>& side(bool is_upper) const {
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

/// A `Forest` on the device, with its numbers. Like vectors of all systems stand together.
template <class T>
struct ForestIndex {
  using Systems = SystemGroup<T, 1>;

  const PlanIndex* plans;
  const Tree* trees;
  Shares<BitPackedIndices> shares;
  std::int64_t rows;
  T* factors;
  T* vectors;
  FactorState* states;

  KOKKOS_FORCEINLINE_FUNCTION const PlanIndex& plan(std::int64_t tree) const {
    return plans[trees[tree].system.plan];
  }

  KOKKOS_FORCEINLINE_FUNCTION Systems system_group(std::int64_t tree) const {
    const Tree& own = trees[tree];
    return {own.system.place, 1, rows, factors + own.first_factor, vectors + own.first_row,
            states + tree};
  }
};

}  // namespace spikelet::detail::lu
