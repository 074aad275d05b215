#include <spikelet/detail/sparse_lu/supernodal/plan.hpp>

#include "../analysis/steps.hpp"
#include "../lists.hpp"
#include "structure.hpp"

#include <algorithm>
#include <utility>

namespace spikelet::detail::lu {
namespace {

// A subtree this small is one supernode, whatever zeros that stores.
constexpr int relaxed_subtree = 6;

// A supernode takes in its parent while its L panel's zeros are this few, or this fraction of it.
constexpr std::int64_t free_zeros = 24;
constexpr std::int64_t entries_per_zero = 6;

std::vector<int> find_supernodes(const Analysis& analysis) {
  const std::vector<int>& parents = analysis.parents;
  const int size = static_cast<int>(parents.size());
  const std::vector<int> subtrees = subtree_sizes(parents);
  std::vector<int> starts{0};
  for (int first = 0; first < size; first = starts.back()) {
    int last = first;
    if (subtrees[first] == 1) {
      while (parents[last] >= 0 && subtrees[parents[last]] <= relaxed_subtree) last = parents[last];
    }
    std::int64_t entries = std::accumulate(analysis.counts.begin() + first,
                                           analysis.counts.begin() + last + 1, std::int64_t{0});
    for (; parents[last] == last + 1 && last + 1 - first < widest_supernode; ++last) {
      const std::int64_t width = last + 2 - first;
      const std::int64_t stored = (width * analysis.counts[last + 1]) + (width * (width - 1) / 2);
      entries += analysis.counts[last + 1];
      if (stored - entries > std::max(free_zeros, stored / entries_per_zero)) break;
    }
    starts.push_back(last + 1);
  }
  return starts;
}

struct Supernode {
  int first;
  int size;
  int height;
  int offset;
};

class Planner {
 public:
  explicit Planner(const Analysis& analysis) : pattern_(*analysis.pattern) {
    Placement& placement = plan_.placement;
    placement.row_positions = inverse(analysis.pivot_rows);
    placement.column_positions = inverse(analysis.pivot_columns);
    structure_ = find_structure(pattern_, placement.row_positions, placement.column_positions,
                                find_supernodes(analysis));
    placement.factor_entries = narrow(structure_.entries, "factor entries");
    lay_out_panels();
    form_levels();
    place_entries(analysis);
    plan_.lower = list_side(false);
    plan_.upper = list_side(true);
  }

  SupernodePlan take() && { return std::move(plan_); }

 private:
  int rows_below(int panel) const { return static_cast<int>(structure_.below[panel].size()); }
  int columns_right(int panel) const { return static_cast<int>(structure_.right[panel].size()); }

  void lay_out_panels() {
    int entries = 0;
    nodes_.reserve(structure_.panels());
    for (int panel = 0; panel < structure_.panels(); ++panel) {
      const int end = structure_.starts[panel + 1];
      const Supernode node{.first = structure_.starts[panel],
                           .size = end - structure_.starts[panel],
                           .height = end - structure_.tops[panel],
                           .offset = entries};
      entries +=
          (node.size * (node.size + rows_below(panel))) + (node.height * columns_right(panel));
      nodes_.push_back(node);
    }
  }

  void form_levels() {
    const std::vector<int> levels = structure_.levels();
    order_ = group_by(levels, structure_.panels()).items;
    for (auto* list : {&plan_.firsts, &plan_.sizes, &plan_.heights, &plan_.panels}) {
      list->resize(order_.size());
    }
    for (int number = 0; number < structure_.panels(); ++number) {
      const int panel = order_[number];
      if (number == 0 || levels[panel] != levels[order_[number - 1]]) {
        plan_.level_offsets.push_back(number);
        plan_.extents.emplace_back();
      }
      const Supernode& node = nodes_[panel];
      plan_.firsts[number] = node.first;
      plan_.sizes[number] = node.size;
      plan_.heights[number] = node.height;
      plan_.panels[number] = node.offset;
      plan_.extents.back().merge({node.size, rows_below(panel), columns_right(panel)});
    }
    plan_.level_offsets.push_back(structure_.panels());
    plan_.owners = pick(inverse(order_), structure_.owners);
  }

  void place_entries(const Analysis& analysis) {
    Placement& placement = plan_.placement;
    placement.destinations.resize(pattern_.entries());
    std::vector<int> places(pattern_.size());
    for (int panel = 0; panel < structure_.panels(); ++panel) {
      const Supernode& node = nodes_[panel];
      const int end = node.first + node.size;
      const int rows = node.size + rows_below(panel);
      std::iota(places.begin() + node.first, places.begin() + end, 0);
      int place = node.size;
      for (const int row : structure_.below[panel]) places[row] = place++;
      for (int step = node.first; step < end; ++step) {
        const int column = analysis.pivot_columns[step];
        for (int i = pattern_.columns.offsets[column]; i < pattern_.columns.offsets[column + 1];
             ++i) {
          const int row = placement.row_positions[pattern_.columns.items[i]];
          if (row < node.first) continue;
          placement.destinations[pattern_.column_entries[i]] =
              node.offset + ((step - node.first) * rows) + places[row];
        }
      }
      place = 0;
      for (const int column : structure_.right[panel]) places[column] = place++;
      for (int step = end - node.height; step < end; ++step) {
        const int row = analysis.pivot_rows[step];
        for (int entry = pattern_.rows.offsets[row]; entry < pattern_.rows.offsets[row + 1];
             ++entry) {
          const int column = placement.column_positions[pattern_.rows.items[entry]];
          if (column < end) continue;
          placement.destinations[entry] = node.offset + (node.size * rows) +
                                          (places[column] * node.height) + step - end + node.height;
        }
      }
    }
  }

  struct Block {
    int level;
    int ancestor;
    int source;
    int begin;
    int length;
    int tail;
  };

  // A block of columns meets rows in its ancestor's diagonal block; a block of rows does not.
  void cut_blocks(int level, int source, bool upper, std::vector<Block>& blocks) const {
    const int panel = order_[plan_.level_offsets[level] + source];
    const auto own = (upper ? structure_.right : structure_.below)[panel];
    const auto other = (upper ? structure_.below : structure_.right)[panel];
    int tail = 0;
    for (int next = 0; next < std::ssize(own);) {
      const int begin = next;
      const int ancestor = structure_.owners[own[begin]];
      const int least = structure_.starts[upper ? ancestor : ancestor + 1];
      while (next < std::ssize(own) && own[next] < structure_.starts[ancestor + 1]) ++next;
      while (tail < std::ssize(other) && other[tail] < least) ++tail;
      blocks.push_back({level, ancestor, source, begin, next - begin, tail});
    }
  }

  SideLists<std::vector<int>> list_side(bool upper) const {
    SideLists<std::vector<int>> side;
    const Lists<>& lists = upper ? structure_.right : structure_.below;
    side.positions.reserve(lists.items.size());
    side.offsets.reserve(lists.offsets.size());
    side.offsets.push_back(0);
    for (const int panel : order_) {
      side.positions.insert(side.positions.end(), lists[panel].begin(), lists[panel].end());
      side.offsets.push_back(static_cast<int>(side.positions.size()));
    }
    std::vector<Block> blocks;
    side.level_blocks.push_back(0);
    for (int level = 0; level < std::ssize(plan_.extents); ++level) {
      const int count = plan_.level_offsets[level + 1] - plan_.level_offsets[level];
      for (int source = 0; source < count; ++source) cut_blocks(level, source, upper, blocks);
      side.level_blocks.push_back(static_cast<int>(blocks.size()));
    }
    const Lists<> by_ancestor = group(structure_.panels(), [&](const auto& add) {
      for (int i = 0; i < std::ssize(blocks); ++i) add(blocks[i].ancestor, i);
    });
    for (auto* list : {&side.sources, &side.begins, &side.lengths, &side.tails}) {
      list->resize(blocks.size());
    }
    side.opens.assign(blocks.size() + 1, 1);
    std::vector<int> places = side.level_blocks;
    const Block* last = nullptr;
    for (const int i : by_ancestor.items) {
      const Block& block = blocks[i];
      const int place = places[block.level]++;
      side.sources[place] = block.source;
      side.begins[place] = block.begin;
      side.lengths[place] = block.length;
      side.tails[place] = block.tail;
      if (last != nullptr && last->level == block.level && last->ancestor == block.ancestor) {
        side.opens[place] = 0;
      }
      last = &block;
    }
    return side;
  }

  const Pattern& pattern_;
  Structure structure_;
  std::vector<Supernode> nodes_;  ///< in pivot order
  std::vector<int> order_;        ///< the same, level by level
  SupernodePlan plan_;
};

}  // namespace

SupernodePlan plan_supernodes(const Analysis& analysis, int scalar_products) {
  const double most = std::min<double>(scalar_products * analysis.factor_entries(), most_entries);
  return analysis.multiplications() < most ? plan_scalar_path(analysis) : Planner(analysis).take();
}

}  // namespace spikelet::detail::lu
