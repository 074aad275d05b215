#include "../lists.hpp"
#include "steps.hpp"

#include <spikelet/detail/common/arguments/checks.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace spikelet::detail::lu {
namespace {

std::vector<int> checked_order(std::span<const int> permutation, std::int64_t system) {
  std::vector<bool> seen(permutation.size());
  for (const int column : permutation) {
    if (column < 0 || column >= std::ssize(permutation) || seen[column]) {
      throw_invalid("BatchedSparseLU",
                    "the permutation of system " + std::to_string(system) +
                        " must hold each of 0 to " + std::to_string(permutation.size() - 1) +
                        " once, but holds " + std::to_string(column) + " where it cannot");
    }
    seen[column] = true;
  }
  return {permutation.begin(), permutation.end()};
}

void locate_pivots(Analysis& analysis, const std::vector<double>& sizes) {
  const Lists<>& rows = analysis.pattern->rows;
  analysis.pivot_entries.assign(rows.size(), rows.offsets.back());
  analysis.pivot_deficits.assign(rows.size(), 0);
  for (int step = 0; step < rows.size(); ++step) {
    const int row = analysis.pivot_rows[step];
    for (int entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
      if (rows.items[entry] != analysis.pivot_columns[step]) continue;
      analysis.pivot_entries[row] = entry;
      if (sizes[entry] > 0) analysis.pivot_deficits[row] = -std::ilogb(sizes[entry]);
      break;
    }
  }
}

}  // namespace

Pattern::Pattern(Lists<> row_lists, std::int64_t system) : rows(std::move(row_lists)) {
  Lists<> by_column = group_by(rows.items, size());
  columns.offsets = std::move(by_column.offsets);
  column_entries = std::move(by_column.items);
  columns.items.resize(entries());
  std::vector<int> ends = columns.offsets;
  for (int row = 0; row < size(); ++row) {
    for (const int column : rows[row]) {
      if (ends[column] > columns.offsets[column] && columns.items[ends[column] - 1] == row) {
        throw_invalid("BatchedSparseLU", "row " + std::to_string(row) + " of system " +
                                             std::to_string(system) + " holds column " +
                                             std::to_string(column) + " twice");
      }
      columns.items[ends[column]++] = row;
    }
  }
}

double Analysis::factor_entries() const {
  double entries = entries_between_blocks;
  for (const int count : counts) entries += (2.0 * count) - 1;
  return entries;
}

double Analysis::multiplications() const {
  double products = 0;
  for (const int count : counts) products += (count - 1.0) * count;
  return products;
}

bool Placement::is_odd() const {
  std::vector<int> moves = pick(inverse(column_positions), row_positions);
  bool odd = false;
  for (int i = 0; i < std::ssize(moves); ++i) {
    for (; moves[i] != i; odd = !odd) std::swap(moves[i], moves[moves[i]]);
  }
  return odd;
}

Placement place_densely(const Analysis& analysis, int leading_dimension) {
  const Lists<>& rows = analysis.pattern->rows;
  Placement placement{inverse(analysis.pivot_rows),
                      inverse(analysis.pivot_columns),
                      {},
                      leading_dimension * rows.size()};
  for (int row = 0; row < rows.size(); ++row) {
    for (const int column : rows[row]) {
      placement.destinations.push_back((placement.column_positions[column] * leading_dimension) +
                                       placement.row_positions[row]);
    }
  }
  return placement;
}

Analysis analyse(std::shared_ptr<const Pattern> pattern, HostValues values,
                 const SparseLuOptions& options, std::span<const int> permutation,
                 std::int64_t system) {
  const std::vector<double> sizes = equilibrated_sizes(*pattern, values);
  const std::vector<int> matched_rows = match(*pattern, sizes);
  const auto unmatched = std::count(matched_rows.begin(), matched_rows.end(), -1);
  if (unmatched > 0) {
    throw StructurallySingular(system, pattern->size() - unmatched, pattern->size());
  }
  const std::vector<int> blocks =
      permutation.empty() ? find_blocks(*pattern, matched_rows) : std::vector<int>(pattern->size());
  Analysis analysis;
  analysis.pivot_columns = permutation.empty()
                               ? order_for_fill(*pattern, matched_rows, blocks, options.ordering)
                               : checked_order(permutation, system);
  analysis.pivot_rows = pick(matched_rows, analysis.pivot_columns);
  analysis.pattern = std::move(pattern);
  if (options.pivot_threshold > 0) exchange_pivots(analysis, values, options.pivot_threshold);
  build_tree(analysis, blocks);
  if (analysis.factor_entries() > most_entries) {
    narrow(least_factor_entries(analysis), "factor entries");
  }
  locate_pivots(analysis, sizes);
  return analysis;
}

}  // namespace spikelet::detail::lu
