// The elimination tree (Liu) and the column counts (Gilbert, Ng and Peyton) of B + B^T, where B is
// the matrix in pivot order without its entries between blocks, which cause no fill in L.
#include "../lists.hpp"
#include "steps.hpp"

#include <algorithm>
#include <utility>

namespace spikelet::detail::lu {
namespace {

// For each step, its neighbours among the earlier ones. Counts the entries that it leaves out.
Lists<> earlier_neighbours(Analysis& analysis, const std::vector<int>& column_blocks) {
  const Pattern& pattern = *analysis.pattern;
  const std::vector<int> row_steps = inverse(analysis.pivot_rows);
  const std::vector<int> column_steps = inverse(analysis.pivot_columns);
  std::vector<int> blocks = pick(column_blocks, analysis.pivot_columns);
  blocks.push_back(-1);
  std::vector<int> seen_by(pattern.size(), -1);
  Lists<> earlier{std::vector<int>(pattern.size() + 1), std::vector<int>(pattern.entries() + 1)};
  int count = 0;
  int left_out = 0;
  for (int step = 0, block_start = 0; step < pattern.size(); ++step) {
    if (blocks[step] != blocks[block_start]) block_start = step;
    // A block of one step keeps its entry to the step before, so that a triangular band still forms
    // supernodes.
    const int least =
        block_start == step && blocks[step + 1] != blocks[step] ? step - 1 : block_start;
    // Without a branch, which could not be predicted.
    const auto offer = [&](int other) {
      const bool is_new = std::exchange(seen_by[other], step) != step;
      earlier.items[count] = other;
      count += int{is_new} & int{other >= least} & int{other < step};
      left_out += int{other < least};
    };
    for (const int column : pattern.rows[analysis.pivot_rows[step]]) offer(column_steps[column]);
    for (const int row : pattern.columns[analysis.pivot_columns[step]]) offer(row_steps[row]);
    earlier.offsets[step + 1] = count;
  }
  earlier.items.resize(count);
  analysis.entries_between_blocks = left_out;
  return earlier;
}

std::vector<int> find_parents(const Lists<>& earlier) {
  const int size = earlier.size();
  std::vector<int> parents(size, -1);
  std::vector<int> shortcuts(size, size);
  for (int step = 0; step < size; ++step) {
    for (int node : earlier[step]) {
      while (node < step) {
        const int next = std::exchange(shortcuts[node], step);
        if (next == size) parents[node] = step;
        node = next;
      }
    }
  }
  return parents;
}

// Each subtree gets a range of places, with its root last and its children in their old order.
std::vector<int> postorder_places(const std::vector<int>& parents) {
  const int size = static_cast<int>(parents.size());
  const std::vector<int> sizes = subtree_sizes(parents);
  std::vector<int> places(size);
  std::vector<int> free_ends(size);
  int roots_end = size;
  for (int node = size - 1; node >= 0; --node) {
    int& end = parents[node] < 0 ? roots_end : free_ends[parents[node]];
    places[node] = free_ends[node] = end - 1;
    end -= sizes[node];
  }
  return places;
}

// Row i of the factor is a subtree. Adding 1 at each of its leaves, and taking 1 away where two
// leaves in a row meet and above its root, makes the sum over a node's subtree that node's count.
std::vector<int> count_columns(const Lists<>& later, const std::vector<int>& parents) {
  const int size = static_cast<int>(parents.size());
  const std::vector<int> sizes = subtree_sizes(parents);
  std::vector<int> counts(size, 0);
  std::vector<int> last_leaves(size, -1);
  std::vector<int> sets = identity(size);
  for (int node = 0; node < size; ++node) {
    if (sizes[node] == 1) ++counts[node];
    for (const int row : later[node]) {
      if (last_leaves[row] > node - sizes[node]) continue;
      ++counts[node];
      int meeting = std::exchange(last_leaves[row], node);
      if (meeting < 0) continue;
      while (sets[meeting] != meeting) meeting = sets[meeting] = sets[sets[meeting]];
      --counts[meeting];
    }
    if (parents[node] < 0) continue;
    sets[node] = parents[node];
    counts[parents[node]] += counts[node] - 1;
  }
  return counts;
}

struct PostorderedTree {
  std::vector<int> order, parents, counts;
};

PostorderedTree grow_tree(const Lists<>& earlier) {
  const std::vector<int> parents = find_parents(earlier);
  const std::vector<int> places = postorder_places(parents);
  PostorderedTree tree;
  tree.order = inverse(places);
  tree.parents = pick(parents, tree.order);
  for (int& parent : tree.parents) {
    if (parent >= 0) parent = places[parent];
  }
  const Lists<> later = group(earlier.size(), [&](const auto& add) {
    for (int step = 0; step < earlier.size(); ++step) {
      for (const int other : earlier[step]) add(places[other], places[step]);
    }
  });
  tree.counts = count_columns(later, tree.parents);
  return tree;
}

}  // namespace

std::vector<int> subtree_sizes(const std::vector<int>& parents) {
  std::vector<int> sizes(parents.size(), 1);
  for (std::size_t node = 0; node < parents.size(); ++node) {
    if (parents[node] >= 0) sizes[parents[node]] += sizes[node];
  }
  return sizes;
}

void build_tree(Analysis& analysis, const std::vector<int>& blocks) {
  PostorderedTree tree = grow_tree(earlier_neighbours(analysis, blocks));
  analysis.pivot_rows = pick(analysis.pivot_rows, tree.order);
  analysis.pivot_columns = pick(analysis.pivot_columns, tree.order);
  analysis.parents = std::move(tree.parents);
  analysis.counts = std::move(tree.counts);
}

std::int64_t least_factor_entries(const Analysis& analysis) {
  const Pattern& pattern = *analysis.pattern;
  const std::vector<int> row_steps = inverse(analysis.pivot_rows);
  const std::vector<int> column_steps = inverse(analysis.pivot_columns);
  std::vector<int> seen_by(pattern.size(), -1);
  Lists<> earlier;
  for (int step = 0; step < pattern.size(); ++step) {
    for (const int column : pattern.rows[analysis.pivot_rows[step]])
      seen_by[column_steps[column]] = step;
    for (const int row : pattern.columns[analysis.pivot_columns[step]]) {
      const int other = row_steps[row];
      if (other < step && seen_by[other] == step) earlier.items.push_back(other);
    }
    earlier.end_list();
  }
  const std::vector<int> counts = grow_tree(earlier).counts;
  return (2 * std::accumulate(counts.begin(), counts.end(), std::int64_t{0})) - pattern.size();
}

}  // namespace spikelet::detail::lu
