// Symbolic factorization by panels. It keeps the matrix's lack of symmetry.
#pragma once

#include <spikelet/detail/sparse_lu/analysis.hpp>

namespace spikelet::detail::lu {

struct Structure {
  std::vector<int> starts;  ///< panel k has the positions `starts[k]` to `starts[k + 1] - 1`
  std::vector<int> owners;  ///< the panel of each position
  Lists<> below;            ///< by panel: the rows under its diagonal block, rising
  Lists<> right;            ///< by panel: the columns to the right of that block, rising
  std::vector<int> tops;    ///< by panel: its first row with an entry to the right

  int panels() const { return static_cast<int>(starts.size()) - 1; }

  /// Each panel's level is above that of every panel which it depends on.
  std::vector<int> levels() const;
};

/// Several rows or columns may share a position, which gives the structure by microblocks.
Structure find_structure(const Pattern& pattern, const std::vector<int>& row_positions,
                         const std::vector<int>& column_positions, std::vector<int> starts);

}  // namespace spikelet::detail::lu
