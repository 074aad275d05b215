#include <spikelet/detail/sparse_lu/supernodal/plan.hpp>

#include "../lists.hpp"
#include "structure.hpp"

#include <algorithm>
#include <utility>

namespace spikelet::detail::lu {
namespace {

// A block starts at each row from which on no row has an entry in an earlier column.
std::vector<int> block_starts(const Lists<>& rows) {
  std::vector<int> starts{rows.size()};
  int least = rows.size();
  for (int row = rows.size() - 1; row >= 0; --row) {
    least = std::min(least, row);
    for (const int column : rows[row]) least = std::min(least, column);
    if (least == row) starts.push_back(row);
  }
  std::ranges::reverse(starts);
  return starts;
}

Lists<> in_pivot_order(const Analysis& analysis, const std::vector<int>& column_positions) {
  Lists<> rows;
  for (const int row : analysis.pivot_rows) {
    for (const int column : analysis.pattern->rows[row])
      rows.items.push_back(column_positions[column]);
    rows.end_list();
  }
  return rows;
}

void lay_out_rows(const Lists<>& rows, ScalarLists<std::vector<int>>& lists) {
  Lists<> within;
  Lists<> between;
  for (int row = 0, block = 0; row < rows.size(); ++row) {
    if (row == lists.blocks[block + 1]) ++block;
    for (const int column : rows[row]) {
      (column < lists.blocks[block + 1] ? within : between).items.push_back(column);
    }
    within.end_list();
    between.end_list();
  }
  const std::vector<int> same = identity(rows.size());
  const Structure structure =
      find_structure(Pattern(std::move(within), 0), same, same, identity(rows.size() + 1));
  narrow(structure.entries, "factor entries");
  const Lists<> lower = group(rows.size(), [&](const auto& add) {
    for (int column = 0; column < rows.size(); ++column) {
      for (const int row : structure.below[column]) add(row, column);
    }
  });
  const auto append = [&](std::span<const int> columns) {
    lists.columns.insert(lists.columns.end(), columns.begin(), columns.end());
    return narrow(std::ssize(lists.columns), "factor entries");
  };
  lists.starts.push_back(0);
  for (int row = 0; row < rows.size(); ++row) {
    lists.lower_ends.push_back(append(lower[row]));
    lists.pivots.push_back(append(between[row]));
    lists.columns.push_back(row);
    lists.starts.push_back(append(structure.right[row]));
  }
}

}  // namespace

SupernodePlan plan_scalar_path(const Analysis& analysis) {
  SupernodePlan plan;
  Placement& placement = plan.placement;
  ScalarLists<std::vector<int>>& lists = plan.scalar;
  placement.row_positions = inverse(analysis.pivot_rows);
  placement.column_positions = inverse(analysis.pivot_columns);
  const Lists<> rows = in_pivot_order(analysis, placement.column_positions);
  lists.blocks = block_starts(rows);
  lay_out_rows(rows, lists);
  placement.factor_entries = lists.starts.back();
  placement.destinations.resize(rows.items.size());
  std::vector<int> offset_of(rows.size());
  for (int row = 0; row < rows.size(); ++row) {
    for (int i = lists.starts[row]; i < lists.starts[row + 1]; ++i) offset_of[lists.columns[i]] = i;
    int entry = analysis.pattern->rows.offsets[analysis.pivot_rows[row]];
    for (const int column : rows[row]) placement.destinations[entry++] = offset_of[column];
    for (int lower = lists.starts[row]; lower < lists.lower_ends[row]; ++lower) {
      const int above = lists.columns[lower];
      for (int upper = lists.pivots[above] + 1; upper < lists.starts[above + 1]; ++upper) {
        lists.targets.push_back(offset_of[lists.columns[upper]]);
      }
    }
  }
  return plan;
}

}  // namespace spikelet::detail::lu
