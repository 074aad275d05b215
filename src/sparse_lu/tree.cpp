// The elimination tree (Liu) and the column counts (Gilbert, Ng and Peyton) of B + B^T, where B is
// the matrix in pivot order without its entries between blocks, which cause no fill in L.
#include "lists.hpp"
#include "steps.hpp"

#include <algorithm>
#include <utility>

namespace spikelet::detail::lu {
namespace {

class SymmetrizedGraph {
 public:
  SymmetrizedGraph(const Analysis& analysis, const std::vector<int>& blocks)
      : analysis_(analysis),
        row_steps_(inverse(analysis.pivot_rows)),
        column_steps_(inverse(analysis.pivot_columns)),
        blocks_(pick(blocks, analysis.pivot_columns)) {
    blocks_.push_back(-1);
  }

  /// A neighbour may come twice.
  template <class Visit>
  void each_neighbour(int step, const Visit& visit) const {
    const Pattern& pattern = *analysis_.pattern;
    const auto offer = [&](int other) {
      if (joins(step, other)) visit(other);
    };
    for (const int column : pattern.rows[analysis_.pivot_rows[step]]) offer(column_steps_[column]);
    for (const int row : pattern.columns[analysis_.pivot_columns[step]]) offer(row_steps_[row]);
  }

  int entries_left_out() const {
    int count = 0;
    for (int row = 0; row < analysis_.pattern->size(); ++row) {
      for (const int column : analysis_.pattern->rows[row]) {
        count += joins(row_steps_[row], column_steps_[column]) ? 0 : 1;
      }
    }
    return count;
  }

 private:
  // An entry to the very next step stays in if that step is a block by itself, so that a
  // triangular band still forms supernodes.
  bool joins(int a, int b) const {
    if (blocks_[a] == blocks_[b]) return true;
    const int later = std::max(a, b);
    return later == std::min(a, b) + 1 && blocks_[later] != blocks_[later + 1];
  }

  const Analysis& analysis_;
  std::vector<int> row_steps_, column_steps_, blocks_;
};

std::vector<int> find_parents(const SymmetrizedGraph& graph, int size) {
  std::vector<int> parents(size, -1);
  std::vector<int> shortcuts(size, size);
  for (int step = 0; step < size; ++step) {
    graph.each_neighbour(step, [&](int node) {
      while (node < step) {
        const int next = std::exchange(shortcuts[node], step);
        if (next == size) parents[node] = step;
        node = next;
      }
    });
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
std::vector<int> count_columns(const SymmetrizedGraph& graph, const std::vector<int>& parents) {
  const int size = static_cast<int>(parents.size());
  const std::vector<int> sizes = subtree_sizes(parents);
  std::vector<int> counts(size, 0);
  std::vector<int> last_leaves(size, -1);
  std::vector<int> sets = identity(size);
  for (int node = 0; node < size; ++node) {
    if (sizes[node] == 1) ++counts[node];
    graph.each_neighbour(node, [&](int row) {
      if (row <= node || last_leaves[row] > node - sizes[node]) return;
      ++counts[node];
      int meeting = std::exchange(last_leaves[row], node);
      if (meeting < 0) return;
      while (sets[meeting] != meeting) meeting = sets[meeting] = sets[sets[meeting]];
      --counts[meeting];
    });
    if (parents[node] < 0) continue;
    sets[node] = parents[node];
    counts[parents[node]] += counts[node] - 1;
  }
  return counts;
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
  const SymmetrizedGraph unordered(analysis, blocks);
  const auto parents = find_parents(unordered, analysis.pattern->size());
  const std::vector<int> places = postorder_places(parents);
  const std::vector<int> order = inverse(places);
  analysis.pivot_rows = pick(analysis.pivot_rows, order);
  analysis.pivot_columns = pick(analysis.pivot_columns, order);
  analysis.parents = pick(parents, order);
  for (int& parent : analysis.parents) {
    if (parent >= 0) parent = places[parent];
  }
  const SymmetrizedGraph graph(analysis, blocks);
  analysis.counts = count_columns(graph, analysis.parents);
  analysis.entries_between_blocks = graph.entries_left_out();
}

}  // namespace spikelet::detail::lu
