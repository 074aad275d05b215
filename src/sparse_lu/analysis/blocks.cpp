// The blocks of the block triangular form: strongly connected components, by Tarjan's method.
#include "steps.hpp"

#include <algorithm>

namespace spikelet::detail::lu {

std::vector<int> find_blocks(const Pattern& pattern, const std::vector<int>& matched_rows) {
  struct Visit {
    int column;
    int next_entry;
    int number;
  };
  constexpr int unseen = -1;
  const int size = pattern.size();
  // The least visit number that a column is known to reach, or `size` once it has its block.
  std::vector<int> lowest(size, unseen);
  std::vector<int> blocks(size);
  std::vector<int> open;
  std::vector<Visit> path;
  int visits = 0;
  int block_count = 0;
  const auto enter = [&](int column) {
    lowest[column] = visits;
    open.push_back(column);
    path.push_back({column, pattern.rows.offsets[matched_rows[column]], visits++});
  };
  for (int start = 0; start < size; ++start) {
    if (lowest[start] == unseen) enter(start);
    while (!path.empty()) {
      Visit& visit = path.back();
      const int end = pattern.rows.offsets[matched_rows[visit.column] + 1];
      int entry = visit.next_entry;
      int low = lowest[visit.column];
      for (; entry < end && lowest[pattern.rows.items[entry]] != unseen; ++entry) {
        low = std::min(low, lowest[pattern.rows.items[entry]]);
      }
      lowest[visit.column] = low;
      visit.next_entry = entry;
      if (entry < end) {
        enter(pattern.rows.items[entry]);
        continue;
      }
      if (low == visit.number) {
        for (; lowest[visit.column] != size; open.pop_back()) {
          lowest[open.back()] = size;
          blocks[open.back()] = block_count;
        }
        ++block_count;
      }
      path.pop_back();
    }
  }
  // A block is closed after those that it points to.
  for (int& block : blocks) block = block_count - 1 - block;
  return blocks;
}

}  // namespace spikelet::detail::lu
