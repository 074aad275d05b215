// A batch with one pattern as one block-diagonal matrix, for a solver that only refactors.
#pragma once

#include "../systems.hpp"
#include "klu.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <vector>

namespace spikelet::perf::lu {

/// Row i of the factors is row `rows[i]` of the matrix, and likewise for the columns.
struct RefactorInput {
  HostCsr<double> matrix;   ///< without values
  HostCsr<double> factors;  ///< L and U together, with sorted rows, and without values
  std::vector<int> rows, columns;
};

/// The pattern that elimination in the given order fills.
inline HostCsr<double> filled(const HostCsr<double>& matrix, std::span<const int> rows,
                              std::span<const int> columns) {
  std::vector<int> place(columns.size());
  for (int j = 0; j < std::ssize(columns); ++j) place[columns[j]] = j;
  HostCsr<double> factors;
  for (const int row : rows) {
    std::set<int> reached;
    for (int entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      reached.insert(place[matrix.indices[entry]]);
    }
    // The loop also comes to the columns that it inserts.
    for (const int column : reached) {
      factors.indices.push_back(column);
      if (column >= factors.rows) continue;
      const auto end = factors.indices.begin() + factors.offsets[column + 1];
      reached.insert(
          std::upper_bound(factors.indices.begin() + factors.offsets[column], end, column), end);
    }
    factors.end_row();
  }
  return factors;
}

/// `count` copies of `items`, each `step` higher than the last.
inline std::vector<int> repeated(std::span<const int> items, int count, int step) {
  std::vector<int> all;
  all.reserve(items.size() * count);
  for (int copy = 0; copy < count; ++copy) {
    for (const int item : items) all.push_back(item + (copy * step));
  }
  return all;
}

inline HostCsr<double> along_diagonal(const HostCsr<double>& block, int count) {
  HostCsr<double> all{block.rows * count, block.rows * count,
                      repeated(std::span(block.offsets).subspan(1), count, block.offsets.back()),
                      repeated(block.indices, count, static_cast<int>(block.rows))};
  all.offsets.insert(all.offsets.begin(), 0);
  return all;
}

/// With KLU's pivots for the first system; empty if that is singular. The batch's factors must have
/// under 2^31 entries.
inline RefactorInput refactor_input(const Systems<double>& systems) {
  const HostCsr<double>& pattern = systems.pattern(0);
  const Klu klu(pattern, systems.values.data());
  if (!klu.is_regular()) return {};
  // KLU has factored the transpose.
  const auto n = static_cast<int>(pattern.rows);
  const std::span<const int> rows(klu.symbolic->Q, n);
  const std::span<const int> columns(klu.numeric->Pnum, n);
  const int count = systems.count();
  return {along_diagonal(pattern, count), along_diagonal(filled(pattern, rows, columns), count),
          repeated(rows, count, n), repeated(columns, count, n)};
}

}  // namespace spikelet::perf::lu
