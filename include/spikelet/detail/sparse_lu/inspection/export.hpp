// Puts the entries that an inspection listed into two CSR triangles.
#pragma once

#include <spikelet/detail/sparse_lu/inspection/inspect.hpp>
#include <spikelet/sparse_lu/factors.hpp>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace spikelet::detail::lu {

template <class T>
SparseLuFactors<T> assemble_factors(std::vector<FactorEntry<T>> entries,
                                    const std::vector<PlacedRow<T>>& placed) {
  const auto rows = static_cast<int>(placed.size());
  SparseLuFactors<T> factors{{}, {}, std::vector<int>(rows), std::vector<int>(rows), {}};
  for (int i = 0; i < rows; ++i) {
    factors.row_order[placed[i].row_position] = i;
    factors.column_order[placed[i].column_position] = i;
    factors.row_scales.push_back(placed[i].scale);
  }
  std::sort(entries.begin(), entries.end(), [](const FactorEntry<T>& a, const FactorEntry<T>& b) {
    return std::pair(a.row, a.column) < std::pair(b.row, b.column);
  });
  const auto append = [](auto& triangle, int column, const T& value) {
    if (is_zero(value)) return;
    triangle.column_indices.push_back(column);
    triangle.values.push_back(value);
  };
  // By row: what lies between blocks, times the inverse of L.
  std::vector<std::map<int, T>> between(rows);
  auto entry = entries.begin();
  for (int row = 0; row < rows; ++row) {
    for (; entry != entries.end() && entry->row == row; ++entry) {
      if (entry->between_blocks) {
        between[row][entry->column] += entry->value;
      } else if (entry->column >= row) {
        append(factors.upper, entry->column, entry->value);
      } else {
        append(factors.lower, entry->column, entry->value);
        for (const auto& [column, value] : between[entry->column]) {
          between[row][column] -= entry->value * value;
        }
      }
    }
    append(factors.lower, row, T(1));
    for (const auto& [column, value] : between[row]) append(factors.upper, column, value);
    for (auto* triangle : {&factors.lower, &factors.upper}) {
      triangle->row_offsets.push_back(static_cast<int>(triangle->values.size()));
    }
  }
  return factors;
}

}  // namespace spikelet::detail::lu
