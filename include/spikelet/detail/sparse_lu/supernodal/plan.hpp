// The supernodal engine's plan for one pattern: panels, levels, and the order of their updates.
#pragma once

#include <spikelet/detail/sparse_lu/analysis.hpp>

#include <algorithm>

namespace spikelet::detail::lu {

/// A lane group holds a row of a diagonal block in each lane.
inline constexpr int widest_supernode = 32;

/// The rows below the diagonal blocks, or the columns to their right. A block is a run of one
/// supernode's that belongs to one ancestor. A level's blocks are listed ancestor by ancestor.
template <class Array>
struct SideLists {
  Array offsets;       ///< by supernode: where its positions start
  Array positions;     ///< rising in each supernode
  Array level_blocks;  ///< by level: where its blocks start

  // By block.
  Array sources;  ///< its supernode's place in the level
  Array begins;   ///< its place among that supernode's positions
  Array lengths;
  Array tails;  ///< the other side's positions from this place on meet it in the ancestor's panel
  Array opens;  ///< 1 for the level's first block of each ancestor, and past the last block
};

/// Supernodes are numbered level by level.
template <class Array>
struct PlanLists {
  Array level_offsets;
  Array owners;  ///< by pivot: its supernode

  // By supernode.
  Array firsts;   ///< its first pivot
  Array sizes;    ///< its pivots
  Array heights;  ///< the rows of its U panel: its last ones
  Array panels;   ///< the offset of its L panel in the factors; the U panel follows

  SideLists<Array> lower, upper;
};

/// The largest sizes among some supernodes, which shape their launches.
struct Extent {
  int size = 0;
  int rows = 0;
  int columns = 0;

  void merge(const Extent& other) {
    *this = {std::max(size, other.size), std::max(rows, other.rows),
             std::max(columns, other.columns)};
  }
};

/// The scalar path's factors, row by row: L, the entries between blocks, the pivot, U. The entries
/// between blocks are never eliminated, so they cause no fill.
template <class Array>
struct ScalarLists {
  Array blocks;  ///< the first row of each diagonal block, and the end

  // By row, as offsets in the factors.
  Array starts;
  Array lower_ends;
  Array pivots;

  Array columns;  ///< by offset
  Array targets;  ///< the offset that each product goes to, in the order of elimination
};

/// Has either levels or `scalar` lists.
struct SupernodePlan : PlanLists<std::vector<int>> {
  Placement placement;
  std::vector<Extent> extents;  ///< by level
  ScalarLists<std::vector<int>> scalar;
};

/// Supernodes do not pay, and the scalar path is taken, where the factorization makes fewer than
/// `scalar_products` multiplications for each entry of the factors.
SupernodePlan plan_supernodes(const Analysis& analysis, int scalar_products);

SupernodePlan plan_scalar_path(const Analysis& analysis);

}  // namespace spikelet::detail::lu
