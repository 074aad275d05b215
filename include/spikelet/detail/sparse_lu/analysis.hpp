// The host's choice of pivots for one pattern. The code is in src/sparse_lu.
#pragma once

#include <spikelet/sparse_lu/options.hpp>

#include <complex>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

namespace spikelet::detail::lu {

/// Indices are 32 bits wide, and loops step past their end before they are compared with it.
inline constexpr int most_entries = std::numeric_limits<int>::max() - 8192;

/// List i is `items[offsets[i]]` to `items[offsets[i + 1] - 1]`.
template <class Item = int>
struct Lists {
  std::vector<int> offsets{0};
  std::vector<Item> items;

  int size() const { return static_cast<int>(offsets.size()) - 1; }
  std::span<const Item> operator[](int i) const {
    return {items.data() + offsets[i], items.data() + offsets[i + 1]};
  }
  void end_list() { offsets.push_back(static_cast<int>(items.size())); }
};

/// A square pattern, by rows and by columns.
struct Pattern {
  Lists<> rows;
  Lists<> columns;
  std::vector<int> column_entries;  ///< where each item of `columns` stands in `rows`

  /// Refuses a position that is stored twice, naming `system`.
  Pattern(Lists<> row_lists, std::int64_t system);

  int size() const { return rows.size(); }
  int entries() const { return rows.offsets.back(); }
};

using HostValues = std::span<const std::complex<double>>;

/// What chose the pivots, which says how far a small one can be trusted.
enum class PivotSource : std::uint8_t { matching, factorization, singular_factorization };

struct Analysis {
  std::shared_ptr<const Pattern> pattern;
  PivotSource source = PivotSource::matching;
  std::vector<int> pivot_rows;      ///< the row of each step, in a postorder of the tree
  std::vector<int> pivot_columns;   ///< its column
  std::vector<int> parents;         ///< the elimination tree of the symmetrized matrix; roots: -1
  std::vector<int> counts;          ///< the entries of each column of that matrix's factor
  std::vector<int> pivot_entries;   ///< by row: the entry that is its pivot, or the entry count
  std::vector<int> pivot_deficits;  ///< by row: log2 of its largest entry over that one
  int entries_between_blocks = 0;   ///< which the tree leaves out

  /// Estimates for factors with no padding; exact for a symmetric pattern.
  double factor_entries() const;
  double multiplications() const;
};

/// `permutation` is this system's part of the options' one. `system` is for messages.
Analysis analyse(std::shared_ptr<const Pattern> pattern, HostValues values,
                 const SparseLuOptions& options, std::span<const int> permutation,
                 std::int64_t system);

/// Where an engine puts the rows, columns and entries of a matrix.
struct Placement {
  std::vector<int> row_positions;
  std::vector<int> column_positions;
  std::vector<int> destinations;  ///< by entry: its offset in the factors
  int factor_entries = 0;

  /// Whether the two permutations together change the determinant's sign.
  bool is_odd() const;
};

/// In one column-major matrix.
Placement place_densely(const Analysis& analysis, int leading_dimension);

}  // namespace spikelet::detail::lu
