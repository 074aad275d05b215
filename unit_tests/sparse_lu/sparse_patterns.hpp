// Patterns that fill in little or not at all.
#pragma once

#include <sparse_lu/workloads.hpp>

#include <functional>
#include <set>
#include <string>

namespace spikelet::test::lu {

/// `link(row)` gives a column for that row, `links` times. The diagonal is full and dominant.
template <class T>
perf::HostCsr<T> linked_matrix(int size, int links, bool symmetric, perf::Random& random,
                               const std::function<std::int64_t(int)>& link) {
  std::vector<std::set<int>> rows(size);
  for (int row = 0; row < size; ++row) {
    rows[row].insert(row);
    for (int i = 0; i < links; ++i) {
      const auto column = static_cast<int>(std::clamp<std::int64_t>(link(row), 0, size - 1));
      rows[row].insert(column);
      if (symmetric) rows[column].insert(row);
    }
  }
  perf::HostCsr<T> matrix{.columns = size};
  for (const std::set<int>& row : rows) {
    for (const int column : row) matrix.add(column, T{});
    matrix.end_row();
  }
  perf::lu::draw_dominant_values(matrix, random);
  return matrix;
}

template <class T>
std::vector<std::pair<std::string, perf::HostCsr<T>>> low_fill_matrices(int size,
                                                                        perf::Random& random) {
  const auto make = [&](int links, bool symmetric, const std::function<std::int64_t(int)>& link) {
    return linked_matrix<T>(size, links, symmetric, random, link);
  };
  const auto earlier = [&](int row) { return random.below(row + 1); };
  // Wires are short, but for one in ten that goes to a supply rail.
  const auto wire = [&](int row) {
    return random.below(10) == 0 ? random.below(3) : row - 20 + random.below(41);
  };
  const int side = std::min(size, 200);
  int next = 0;
  return {
      {"diagonal", make(0, true, earlier)},
      {"bidiagonal", make(1, false, [](int row) { return row - 1; })},
      {"tridiagonal", make(1, true, [](int row) { return row - 1; })},
      {"arrow", make(1, true, [](int) { return 0; })},
      {"binary tree", make(1, true, [](int row) { return row / 2; })},
      {"random tree", make(1, true, earlier)},
      {"triangular", make(2, false, earlier)},
      {"circuit", make(1, true, wire)},
      {"one-way circuit", make(2, false, wire)},
      {"dense", linked_matrix<T>(side, side, false, random, [&](int) { return next++ % side; })}};
}

}  // namespace spikelet::test::lu
