#include "microblocks.hpp"

#include "../lists.hpp"

#include <algorithm>
#include <utility>

namespace spikelet::detail::lu {
namespace {

// Microblocks may store this many times the entries of the factors before smaller ones are taken.
constexpr double most_padding(int size) { return size == 4 ? 1.6 : 1.9; }

// Factors with fewer entries in a row never fill microblocks of 4, so those are not tried.
constexpr double sparse_row = 8;

// Cutting the postorder every `size` steps would chain unrelated subtrees together. Instead, the
// steps of a subtree that do not fill a microblock wait for their parent, and those of a whole
// tree for the next one, which keeps the blocks in order.
std::vector<int> order_in_microblocks(const std::vector<int>& parents, int size) {
  if (size == 1) return identity(static_cast<int>(parents.size()));
  std::vector<int> order;
  order.reserve(parents.size());
  std::vector<int> waiting;
  std::vector<int> held(parents.size() + 1, 0);
  for (int step = 0; step < std::ssize(parents); ++step) {
    waiting.push_back(step);
    const int own = held[step] + 1;
    const auto first = waiting.end() - own;
    const auto left_over = waiting.end() - (own & (size - 1));
    order.insert(order.end(), first, left_over);
    waiting.erase(first, left_over);
    held[parents[step] >= 0 ? parents[step] : step + 1] += own & (size - 1);
  }
  order.insert(order.end(), waiting.begin(), waiting.end());
  return order;
}

// The microblocks that the matrix touches before any fill, which is much quicker to find than all.
std::int64_t count_own_microblocks(const Pattern& pattern, const std::vector<int>& rows,
                                   const std::vector<int>& column_panels, int size) {
  std::vector<int> seen_by(pattern.size(), -1);
  std::int64_t count = 0;
  for (int position = 0; position < pattern.size(); ++position) {
    const int panel = position >> (size / 2);
    for (const int column : pattern.rows[rows[position]]) {
      count += std::exchange(seen_by[column_panels[column]], panel) != panel ? 1 : 0;
    }
  }
  return count;
}

}  // namespace

Structure cut_into_microblocks(const Analysis& analysis, MicroblockPlan& plan) {
  const Pattern& pattern = *analysis.pattern;
  const int rows = pattern.size();
  const double estimate = analysis.factor_entries();
  for (int size = estimate < sparse_row * rows && rows > 8 ? 2 : 4;; size /= 2) {
    const double room =
        size > 1 ? std::min<double>(most_padding(size) * estimate, most_entries) : most_entries;
    const StructureLimits limits{static_cast<std::int64_t>(room) / (size * size), most_entries};
    const auto in_microblocks = [&](std::vector<int> positions) {
      for (int& position : positions) position >>= size / 2;
      return positions;
    };
    const std::vector<int> order = order_in_microblocks(analysis.parents, size);
    const std::vector<int> pivot_rows = pick(analysis.pivot_rows, order);
    plan.placement.column_positions = inverse(pick(analysis.pivot_columns, order));
    const std::vector<int> column_panels = in_microblocks(plan.placement.column_positions);
    if (pattern.entries() > limits.entries &&
        count_own_microblocks(pattern, pivot_rows, column_panels, size) > limits.entries) {
      continue;
    }
    plan.placement.row_positions = inverse(pivot_rows);
    const int panels = static_cast<int>((std::int64_t{rows} + size - 1) / size);
    Structure structure = find_structure(pattern, in_microblocks(plan.placement.row_positions),
                                         column_panels, identity(panels + 1), limits);
    if (size > 1 && !limits.allow(structure)) continue;
    narrow(structure.products, "microblock products in the one-pattern engine");
    plan.microblock_size = size;
    plan.placement.factor_entries = narrow(structure.entries * size * size, "factor entries");
    plan.padded_rows = panels * size;
    return structure;
  }
}

}  // namespace spikelet::detail::lu
