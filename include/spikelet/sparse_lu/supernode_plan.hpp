// The supernodal engine's plan for one pattern: panels, levels and scatter maps.
#pragma once

#include <spikelet/sparse_lu/analysis.hpp>

namespace spikelet::detail::lu {

/// A lane group holds a row of a diagonal block in each lane.
inline constexpr int widest_supernode = 32;

/// What lies below a diagonal block, or to its right.
struct PanelSide {
  int count;        ///< rows below, or columns to the right
  int first_index;  ///< where their positions start in the side's list
  int first_block;  ///< a block is a run of them that belongs to one ancestor
  int blocks;
};

struct Supernode {
  int first;   ///< its first pivot
  int size;    ///< its pivots
  int height;  ///< the rows of its U panel: its last ones
  int offset;  ///< of its L panel in the factors; the U panel follows
  int buffer;  ///< the offset of its Schur product
  PanelSide lower;
  PanelSide upper;
};

/// A part of one Schur product: a block of one side, times the tail of the other side.
struct Incoming {
  int source;  ///< the supernode's place in its level
  int block;
  int tail;       ///< where the tail starts
  int first_map;  ///< the block's places in the target panel, then the tail's
};

/// All that one level subtracts from one panel.
struct Gather {
  int target;
  int into_upper;
  int first_incoming;
  int end_incoming;
};

struct SideIndex {
  std::vector<int> positions;  ///< supernode by supernode
  Lists<> occurrences;         ///< by pivot: where it stands in `positions`
};

struct SupernodePlan {
  Placement placement;
  Lists<Supernode> levels;  ///< a supernode's number is its place in `levels.items`
  SideIndex lower;
  SideIndex upper;
  std::vector<int> block_starts;
  Lists<Gather> gathers;  ///< by level
  std::vector<Incoming> incoming;
  std::vector<int> maps;
  int buffer_entries = 0;  ///< holds a level's Schur products, or a sweep's partial sums
};

SupernodePlan plan_supernodes(const Analysis& analysis);

}  // namespace spikelet::detail::lu
