// A batch as a forest: the supernodes of all its systems, listed by level.
#pragma once

#include <spikelet/sparse_lu/bundle.hpp>
#include <spikelet/sparse_lu/marshall.hpp>
#include <spikelet/sparse_lu/supernode_plan.hpp>

#include <algorithm>
#include <limits>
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
  int first_supernode;
  std::int64_t first_factor;
  std::int64_t first_row;
  std::int64_t first_buffer;
};

struct SupernodeOwner {
  int tree;
  int first_pivot;
};

/// One of a plan's gathers, in one tree.
struct ForestGather {
  int tree;
  int gather;
  int first_entry;  ///< where that tree's supernodes start in the level
};

/// The largest sizes in a level, which shape its launches.
struct LevelExtent {
  int size = 0;
  int rows = 0;
  int columns = 0;
};

struct Forest {
  std::vector<Tree> trees;
  Tree totals{};
  std::vector<marshall::PanelShape> shapes;
  std::vector<SupernodeOwner> owners;
  std::vector<std::int64_t> l_offsets, u_offsets;  ///< by supernode
  std::vector<std::int64_t> buffer_offsets;        ///< like `levels.items`
  std::vector<int> block_starts;
  Lists<> levels;
  Lists<ForestGather> gathers;
  std::vector<LevelExtent> extents;

  /// Lays out the memory only, so that a batch that is too large fails before `grow`.
  Forest(const std::vector<SupernodePlan>& plans, const std::vector<Member>& members) {
    std::int64_t items = 0;
    for (const Member& member : members) {
      const SupernodePlan& plan = plans[member.plan];
      totals.member = member;
      trees.push_back(totals);
      totals.first_factor += plan.placement.factor_entries;
      totals.first_row += std::ssize(plan.placement.row_positions);
      totals.first_buffer += plan.buffer_entries;
      items += std::ssize(plan.levels.items) + std::ssize(plan.block_starts);
      if (items > std::numeric_limits<int>::max()) {
        throw std::length_error(
            "spikelet::BatchedSparseLU: the batch is too large: it has over 2^31 supernodes and "
            "blocks. Split the batch.");
      }
      totals.first_supernode += static_cast<int>(plan.levels.items.size());
    }
  }

  void grow(const std::vector<SupernodePlan>& plans) {
    std::vector<int> first_blocks;
    for (const SupernodePlan& plan : plans) {
      first_blocks.push_back(static_cast<int>(block_starts.size()));
      block_starts.insert(block_starts.end(), plan.block_starts.begin(), plan.block_starts.end());
    }
    std::vector<int> growing;
    for (int tree = 0; tree < std::ssize(trees); ++tree) {
      const int plan = trees[tree].member.plan;
      for (const Supernode& node : plans[plan].levels.items) add(tree, node, first_blocks[plan]);
      growing.push_back(tree);
    }
    for (int level = 0;; ++level) {
      std::erase_if(
          growing, [&](int tree) { return plans[trees[tree].member.plan].levels.size() == level; });
      if (growing.empty()) return;
      extents.emplace_back();
      for (const int tree : growing) add_to_level(tree, plans[trees[tree].member.plan], level);
      levels.end_list();
      gathers.end_list();
    }
  }

 private:
  void add(int tree, const Supernode& node, int first_block) {
    const int rows = node.size + node.lower.count;
    const int l_blocks = first_block + node.lower.first_block;
    const int u_blocks = first_block + node.upper.first_block;
    shapes.push_back({node.size, rows, node.height, node.upper.count, l_blocks,
                      l_blocks + node.lower.blocks, u_blocks, u_blocks + node.upper.blocks});
    owners.push_back({tree, node.first});
    l_offsets.push_back(trees[tree].first_factor + node.offset);
    u_offsets.push_back(node.upper.count == 0 ? -1 : l_offsets.back() + (node.size * rows));
  }

  void add_to_level(int tree, const SupernodePlan& plan, int level) {
    const int first_entry = static_cast<int>(levels.items.size()) - levels.offsets.back();
    for (int i = plan.gathers.offsets[level]; i < plan.gathers.offsets[level + 1]; ++i) {
      gathers.items.push_back({tree, i, first_entry});
    }
    LevelExtent& extent = extents.back();
    for (int i = plan.levels.offsets[level]; i < plan.levels.offsets[level + 1]; ++i) {
      const Supernode& node = plan.levels.items[i];
      levels.items.push_back(trees[tree].first_supernode + i);
      buffer_offsets.push_back(trees[tree].first_buffer + node.buffer);
      extent = {std::max(extent.size, node.size), std::max(extent.rows, node.lower.count),
                std::max(extent.columns, node.upper.count)};
    }
  }
};

/// A `SideIndex` on the device.
struct SideLists {
  const int* positions;
  const int* occurrence_offsets;
  const int* occurrences;
};

/// A `SupernodePlan` on the device.
struct PlanIndex {
  MatrixIndex matrix;
  int levels;
  const int* level_offsets;
  const Supernode* supernodes;
  SideLists lower, upper;
  const Gather* gathers;
  const Incoming* incoming;
  const int* maps;
};

/// A `Forest` on the device, with its numbers.
template <class T>
struct ForestIndex {
  using BundleType = Bundle<T, 1>;

  const PlanIndex* plans;
  const Tree* trees;
  T* factors;
  T* vectors;
  T* buffers;
  FactorState* states;

  KOKKOS_FORCEINLINE_FUNCTION const PlanIndex& plan(std::int64_t tree) const {
    return plans[trees[tree].member.plan];
  }

  KOKKOS_FORCEINLINE_FUNCTION BundleType bundle(std::int64_t tree) const {
    const Tree& own = trees[tree];
    return {own.member.place,
            1,
            plan(tree).matrix.rows,
            factors + own.first_factor,
            vectors + (own.first_row * vectors_per_system),
            states + tree};
  }
};

}  // namespace spikelet::detail::lu
