// A batch as a forest: the supernodes of all its systems, taken level by level.
#pragma once

#include <spikelet/detail/dense/lu/static_lu.hpp>
#include <spikelet/detail/sparse_lu/bundle.hpp>
#include <spikelet/detail/sparse_lu/supernodal/plan.hpp>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <vector>

namespace spikelet::detail::lu {

struct Member {
  Place place;
  int plan;
};

/// Where a system's share of each array starts.
struct Tree {
  Member member;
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
  Forest(const std::vector<SupernodePlan>& plans, const std::vector<Member>& members) {
    std::int64_t supernodes = 0;
    std::int64_t wanted = 0;
    std::int64_t spare_bytes = 0;
    for (const Member& member : members) {
      const SupernodePlan& plan = plans[member.plan];
      totals.member = member;
      trees.push_back(totals);
      totals.first_factor += plan.placement.factor_entries;
      totals.first_row += std::ssize(plan.owners);
      supernodes += std::ssize(plan.sizes);
      wanted += plan.widest_level;
      spare_bytes += plan.spare_bytes;
      widest_stage = std::max(widest_stage, plan.widest_level);
    }
    if (supernodes > most_entries) {
      throw std::length_error(
          "spikelet::BatchedSparseLU: the batch is too large: it has over 2^31 supernodes. Split "
          "the batch.");
    }
    widest_stage =
        std::max(widest_stage, static_cast<int>(std::min(wanted, spare_bytes / marshalled_bytes)));
  }

  void grow(const std::vector<SupernodePlan>& plans) {
    std::vector<int> growing(trees.size());
    std::iota(growing.begin(), growing.end(), 0);
    for (int level = 0; !growing.empty(); ++level) {
      std::erase_if(growing, [&](int tree) {
        return std::ssize(plans[trees[tree].member.plan].extents) == level;
      });
      for (const int tree : growing) add_share(tree, plans[trees[tree].member.plan], level);
    }
  }

 private:
  void add_share(int tree, const SupernodePlan& plan, int level) {
    const auto count = [&](const std::vector<int>& ends) { return ends[level + 1] - ends[level]; };
    const int entries = count(plan.level_offsets);
    const int blocks = count(plan.lower.level_blocks) + count(plan.upper.level_blocks);
    if (stages.empty() || stages.back().level != level ||
        stages.back().entries > widest_stage - entries ||
        stages.back().blocks > most_entries - blocks) {
      stages.push_back({level, static_cast<int>(shares.trees.size())});
    }
    Stage& stage = stages.back();
    shares.trees.push_back(tree);
    shares.first_entries.push_back(stage.entries);
    shares.first_blocks.push_back(stage.blocks);
    ++stage.shares;
    stage.entries += entries;
    stage.blocks += blocks;
    stage.extent.merge(plan.extents[level]);
  }
};

/// An L panel below its diagonal block, or a U panel transposed: its rows are ancestors' pivots,
/// and its columns its own.
template <class T>
struct Panel {
  dense::Block<T> items;
  int rows;
  int columns;
  int first_pivot;
  int first_index;  ///< where its rows' positions start in its side's list
};

/// A `SupernodePlan` on the device.
struct PlanIndex : PlanLists<Packed> {
  MatrixIndex<Packed> matrix;
  int levels;

  KOKKOS_FORCEINLINE_FUNCTION const SideLists<Packed>& side(bool is_upper) const {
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
  using BundleType = Bundle<T, 1>;

  const PlanIndex* plans;
  const Tree* trees;
  Shares<Packed> shares;
  std::int64_t rows;
  T* factors;
  T* vectors;
  FactorState* states;

  KOKKOS_FORCEINLINE_FUNCTION const PlanIndex& plan(std::int64_t tree) const {
    return plans[trees[tree].member.plan];
  }

  KOKKOS_FORCEINLINE_FUNCTION BundleType bundle(std::int64_t tree) const {
    const Tree& own = trees[tree];
    return {own.member.place, 1, rows, factors + own.first_factor, vectors + own.first_row,
            states + tree};
  }
};

}  // namespace spikelet::detail::lu
