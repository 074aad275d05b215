#include <spikelet/sparse_lu/supernode_plan.hpp>

#include "lists.hpp"
#include "steps.hpp"
#include "structure.hpp"

#include <algorithm>
#include <utility>

namespace spikelet::detail::lu {
namespace {

// A subtree this small is one supernode, whatever zeros that stores.
constexpr int relaxed_subtree = 6;

// A supernode takes in its parent while its L panel's zeros are this few, or this share of it.
constexpr std::int64_t free_zeros = 24;
constexpr std::int64_t entries_per_zero = 6;

// A level is split where its Schur products would pass this share of the factors.
constexpr int factor_entries_per_buffer_entry = 10;
// Splitting for less than this would only add launches.
constexpr int least_buffer_entries = 1024;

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

class Planner {
 public:
  explicit Planner(const Analysis& analysis) : pattern_(*analysis.pattern) {
    Placement& placement = plan_.placement;
    placement.row_positions = inverse(analysis.pivot_rows);
    placement.column_positions = inverse(analysis.pivot_columns);
    structure_ = find_structure(pattern_, placement.row_positions, placement.column_positions,
                                find_supernodes(analysis));
    lay_out_panels();
    form_levels();
    place_entries(analysis);
    for (int level = 0; level < plan_.levels.size(); ++level) plan_gathers(level);
    plan_.lower = index_side(std::move(structure_.below.items));
    plan_.upper = index_side(std::move(structure_.right.items));
  }

  SupernodePlan take() && { return std::move(plan_); }

 private:
  PanelSide describe_side(const Lists<>& side, int panel) {
    const auto positions = side[panel];
    PanelSide result{static_cast<int>(positions.size()), side.offsets[panel],
                     narrow(std::ssize(plan_.block_starts), "blocks"), 0};
    for (int i = 0; i < result.count; ++i) {
      if (i > 0 && structure_.owners[positions[i]] == structure_.owners[positions[i - 1]]) continue;
      plan_.block_starts.push_back(i);
      ++result.blocks;
    }
    return result;
  }

  void lay_out_panels() {
    int& entries = plan_.placement.factor_entries;
    for (int panel = 0; panel < structure_.panels(); ++panel) {
      const int end = structure_.starts[panel + 1];
      const Supernode node{.first = structure_.starts[panel],
                           .size = end - structure_.starts[panel],
                           .height = end - structure_.tops[panel],
                           .offset = entries,
                           .buffer = 0,
                           .lower = describe_side(structure_.below, panel),
                           .upper = describe_side(structure_.right, panel)};
      entries = narrow(entries + (std::int64_t{node.size} * (node.size + node.lower.count)) +
                           (std::int64_t{node.height} * node.upper.count),
                       "factor entries");
      nodes_.push_back(node);
    }
  }

  void form_levels() {
    const Lists<> by_level = group_by(structure_.levels(), structure_.panels());
    numbers_ = inverse(by_level.items);
    const std::int64_t budget = std::max(
        least_buffer_entries, plan_.placement.factor_entries / factor_entries_per_buffer_entry);
    for (int level = 0; level < by_level.size() && !by_level[level].empty(); ++level) {
      std::int64_t used = 0;
      for (const int panel : by_level[level]) {
        Supernode node = nodes_[panel];
        const std::int64_t product = std::int64_t{node.lower.count} * node.upper.count;
        if (used > 0 && used + product > budget) {
          plan_.levels.end_list();
          used = 0;
        }
        node.buffer = static_cast<int>(used);
        used += product;
        plan_.buffer_entries = std::max(plan_.buffer_entries, static_cast<int>(used));
        plan_.levels.items.push_back(node);
      }
      plan_.levels.end_list();
    }
  }

  void place_entries(const Analysis& analysis) {
    Placement& placement = plan_.placement;
    placement.destinations.resize(pattern_.entries());
    std::vector<int> places(pattern_.size());
    for (int panel = 0; panel < structure_.panels(); ++panel) {
      const Supernode& node = nodes_[panel];
      const int end = node.first + node.size;
      const int rows = node.size + node.lower.count;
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

  // A block of columns updates its ancestor's L panel, diagonal block included; a block of rows
  // updates its ancestor's U panel.
  void map_blocks(int source, int panel, bool into_upper) {
    const auto own = (into_upper ? structure_.below : structure_.right)[panel];
    const auto other = (into_upper ? structure_.right : structure_.below)[panel];
    auto tail = other.begin();
    auto next = own.begin();
    for (int block = 0; next != own.end(); ++block) {
      const int target = structure_.owners[*next];
      const Supernode& node = nodes_[target];
      const int end = node.first + node.size;
      tail = std::lower_bound(tail, other.end(), into_upper ? end : node.first);
      if (tail == other.end()) return;
      pending_.push_back({std::pair(numbers_[target], into_upper),
                          {source, block, static_cast<int>(tail - other.begin()),
                           narrow(std::ssize(plan_.maps), "map entries")}});
      for (; next != own.end() && *next < end; ++next) {
        plan_.maps.push_back(*next - (into_upper ? end - node.height : node.first));
      }
      auto position = tail;
      for (; position != other.end() && *position < end; ++position) {
        plan_.maps.push_back(*position - node.first);
      }
      const auto places = (into_upper ? structure_.right : structure_.below)[target];
      for (auto place = places.begin(); position != other.end(); ++position, ++place) {
        if (*place != *position) place = std::lower_bound(place, places.end(), *position);
        plan_.maps.push_back(static_cast<int>(place - places.begin()) +
                             (into_upper ? 0 : node.size));
      }
    }
  }

  void plan_gathers(int level) {
    pending_.clear();
    int source = 0;
    for (const Supernode& node : plan_.levels[level]) {
      map_blocks(source, structure_.owners[node.first], false);
      map_blocks(source++, structure_.owners[node.first], true);
    }
    std::sort(pending_.begin(), pending_.end(), [](const Pending& a, const Pending& b) {
      return std::pair(a.panel, a.part.source) < std::pair(b.panel, b.part.source);
    });
    for (std::size_t i = 0; i < pending_.size(); ++i) {
      const auto [target, into_upper] = pending_[i].panel;
      const int place = static_cast<int>(plan_.incoming.size());
      if (i == 0 || pending_[i].panel != pending_[i - 1].panel) {
        plan_.gathers.items.push_back({target, into_upper ? 1 : 0, place, place});
      }
      plan_.incoming.push_back(pending_[i].part);
      ++plan_.gathers.items.back().end_incoming;
    }
    plan_.gathers.end_list();
  }

  SideIndex index_side(std::vector<int> positions) {
    plan_.buffer_entries = std::max(plan_.buffer_entries, static_cast<int>(positions.size()));
    Lists<> occurrences = group_by(positions, pattern_.size());
    return {std::move(positions), std::move(occurrences)};
  }

  struct Pending {
    std::pair<int, bool> panel;
    Incoming part;
  };

  const Pattern& pattern_;
  Structure structure_;
  std::vector<Supernode> nodes_;  ///< in pivot order
  std::vector<int> numbers_;      ///< their places in level order
  std::vector<Pending> pending_;
  SupernodePlan plan_;
};

}  // namespace

SupernodePlan plan_supernodes(const Analysis& analysis) { return Planner(analysis).take(); }

}  // namespace spikelet::detail::lu
