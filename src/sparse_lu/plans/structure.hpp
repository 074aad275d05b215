// Symbolic factorization by panels. It keeps the matrix's lack of symmetry.
#pragma once

#include <spikelet/detail/sparse_lu/analysis.hpp>

#include <cstdint>
#include <limits>

namespace spikelet::detail::lu {

struct Structure {
  std::vector<int> starts;  ///< panel k has the positions `starts[k]` to `starts[k + 1] - 1`
  std::vector<int> owners;  ///< the panel of each position
  Lists<> below;            ///< by panel: the rows under its diagonal block, rising
  Lists<> right;            ///< by panel: the columns to the right of that block, rising
  std::vector<int> tops;    ///< by panel: its first row with an entry to the right

  // Of pairs of positions. Where the search has stopped, there are at least so many.
  std::int64_t entries = 0;   ///< that the panels store
  std::int64_t products = 0;  ///< that their updates change, each time counted

  int panels() const { return static_cast<int>(starts.size()) - 1; }

  /// Each panel's level is above that of every panel which it depends on.
  std::vector<int> levels() const;
};

struct StructureLimits {
  std::int64_t entries = most_entries;
  std::int64_t products = std::numeric_limits<std::int64_t>::max();

  bool allow(const Structure& structure) const {
    return structure.entries <= entries && structure.products <= products;
  }
};

/// Several rows or columns may share a position, which gives the structure by microblocks. Stops,
/// with the lists unfinished, as soon as it is certain that `limits` do not allow the whole.
Structure find_structure(const Pattern& pattern, const std::vector<int>& row_positions,
                         const std::vector<int>& column_positions, std::vector<int> starts,
                         StructureLimits limits = {});

}  // namespace spikelet::detail::lu
