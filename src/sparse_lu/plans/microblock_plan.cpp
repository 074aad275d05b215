#include <spikelet/detail/sparse_lu/one_pattern/plan.hpp>

#include "../lists.hpp"
#include "microblocks.hpp"
#include "task_list_builder.hpp"

#include <algorithm>
#include <utility>

namespace spikelet::detail::lu {
namespace {

// Microblocks lie panel by panel: the diagonal one, those below it, those to its right.
struct MicroblockNumbers {
  const Structure& structure;

  int diagonal(int panel) const {
    return panel + structure.below.offsets[panel] + structure.right.offsets[panel];
  }
  int first_below(int panel) const { return diagonal(panel) + 1; }
  int first_right(int panel) const {
    return first_below(panel) + static_cast<int>(structure.below[panel].size());
  }
};

// Each list holds {microblock, the panel at its other end}.
using Edges = Lists<Product>;

template <class FirstMicroblock>
Edges number_edges(const Lists<>& side, const FirstMicroblock& first_microblock) {
  Edges edges;
  edges.items.reserve(side.items.size());
  edges.offsets.reserve(side.offsets.size());
  for (int panel = 0; panel < side.size(); ++panel) {
    int microblock = first_microblock(panel);
    for (const int other : side[panel]) edges.items.push_back({microblock++, other});
    edges.end_list();
  }
  return edges;
}

// The same microblocks, listed by their other end, each list in `order`.
Edges turn(const Edges& edges, const std::vector<int>& order) {
  return group<Product>(edges.size(), [&](const auto& add) {
    for (const int panel : order) {
      for (const Product& edge : edges[panel]) add(edge.right, Product{edge.left, panel});
    }
  });
}

struct MicroblockGraph {
  MicroblockNumbers microblocks;
  std::vector<int> levels;
  int level_count;
  int run;
};

// A level takes two phases: its diagonal microblocks, then the microblocks beside them.
TaskList list_factor_tasks(const MicroblockGraph& graph, const Edges& lower_rows,
                           const Edges& upper_rows) {
  const int panels = lower_rows.size();
  TaskListBuilder builder(graph.run, graph.microblocks.diagonal(panels));
  builder.products.resize(graph.microblocks.structure.products);
  std::vector<int> microblock_levels;
  microblock_levels.reserve(graph.microblocks.diagonal(panels));
  for (int panel = 0; panel < panels; ++panel) {
    microblock_levels.resize(graph.microblocks.diagonal(panel + 1), graph.levels[panel]);
  }
  const auto ready = [&](int i) { return (2 * microblock_levels[builder.products[i].left]) + 2; };

  std::vector<int> cursors(panels, 0);
  int used = 0;
  for (int row = 0; row < panels; ++row) {
    const auto each_target = [&](const auto& visit) {
      for (const Product& edge : lower_rows[row]) visit(edge.left, edge.right);
      visit(graph.microblocks.diagonal(row), row);
      for (const Product& edge : upper_rows[row]) visit(edge.left, edge.right);
    };
    for (const Product& lower : lower_rows[row]) {
      for (const Product& upper : upper_rows[lower.right]) ++cursors[upper.right];
    }
    int begin = used;
    each_target([&](int, int column) { used += std::exchange(cursors[column], used); });
    for (const Product& lower : lower_rows[row]) {
      for (const Product& upper : upper_rows[lower.right]) {
        builder.products[cursors[upper.right]++] = {lower.left, upper.left};
      }
    }
    each_target([&](int microblock, int column) {
      const int end = std::exchange(cursors[column], 0);
      const int panel = std::min(row, column);
      if (row == column) {
        builder.add(microblock, begin, end, Finish::diagonal, row, 2 * graph.levels[row], ready);
      } else {
        builder.add(microblock, begin, end, column < row ? Finish::lower : Finish::upper,
                    graph.microblocks.diagonal(panel), (2 * graph.levels[panel]) + 1, ready);
      }
      begin = end;
    });
  }
  return std::move(builder).finish(2 * graph.level_count);
}

TaskList list_solve_tasks(const MicroblockGraph& graph, const Edges& forward,
                          const Edges& backward) {
  TaskListBuilder builder(graph.run, 2 * forward.size());
  builder.products.reserve(forward.items.size() + backward.items.size());
  for (const Finish finish : {Finish::lower, Finish::upper}) {
    const Edges& edges = finish == Finish::lower ? forward : backward;
    const int base = static_cast<int>(builder.products.size());
    builder.products.insert(builder.products.end(), edges.items.begin(), edges.items.end());
    const auto due = [&](int panel) {
      const int level = graph.levels[panel];
      return finish == Finish::lower ? level : (2 * graph.level_count) - 1 - level;
    };
    for (int panel = 0; panel < edges.size(); ++panel) {
      builder.add(panel, base + edges.offsets[panel], base + edges.offsets[panel + 1], finish,
                  graph.microblocks.diagonal(panel), due(panel),
                  [&](int i) { return due(builder.products[i].right) + 1; });
    }
  }
  return std::move(builder).finish(2 * graph.level_count);
}

// Microblocks are row-major.
void place_entries(const Pattern& pattern, const MicroblockNumbers& microblocks,
                   const Edges& lower_rows, const Edges& upper_rows, MicroblockPlan& plan) {
  const int size = plan.microblock_size;
  const int shift = size / 2;
  Placement& placement = plan.placement;
  placement.destinations.resize(pattern.entries());
  const std::vector<int> rows = inverse(placement.row_positions);
  std::vector<int> microblock_in_column(lower_rows.size());
  for (int position = 0; position < pattern.size(); ++position) {
    if ((position & (size - 1)) == 0) {
      const int panel = position >> shift;
      microblock_in_column[panel] = microblocks.diagonal(panel);
      for (const Product& edge : lower_rows[panel]) microblock_in_column[edge.right] = edge.left;
      for (const Product& edge : upper_rows[panel]) microblock_in_column[edge.right] = edge.left;
    }
    const int row_start = (position & (size - 1)) * size;
    int entry = pattern.rows.offsets[rows[position]];
    for (const int column : pattern.rows[rows[position]]) {
      const int place = placement.column_positions[column];
      placement.destinations[entry++] =
          (microblock_in_column[place >> shift] * size * size) + row_start + (place & (size - 1));
    }
  }
}

std::vector<Product> find_corners(const Structure& structure, int size) {
  std::vector<Product> corners;
  for (int panel = 0; panel < structure.panels(); ++panel) {
    corners.push_back({panel * size, panel * size});
    for (const int row : structure.below[panel]) corners.push_back({row * size, panel * size});
    for (const int column : structure.right[panel])
      corners.push_back({panel * size, column * size});
  }
  return corners;
}

std::vector<int> find_fill(const Placement& placement) {
  std::vector<char> loaded(placement.factor_entries, 0);
  for (const int destination : placement.destinations) loaded[destination] = 1;
  std::vector<int> fill(loaded.size() - placement.destinations.size() + 1);
  int count = 0;
  for (int i = 0; i < placement.factor_entries; ++i) {
    fill[count] = i;
    count += 1 - loaded[i];
  }
  fill.pop_back();
  return fill;
}

}  // namespace

MicroblockPlan plan_microblocks(const Analysis& analysis, int run) {
  MicroblockPlan plan;
  const Structure structure = cut_into_microblocks(analysis, plan);
  const MicroblockNumbers microblocks{structure};
  const int panels = structure.panels();
  const MicroblockGraph graph{microblocks, run > 0 ? structure.levels() : identity(panels), panels,
                              run};
  const std::vector<int> rising = group_by(graph.levels, panels).items;
  const std::vector<int> falling(rising.rbegin(), rising.rend());

  const Edges lower_rows = turn(
      number_edges(structure.below, [&](int k) { return microblocks.first_below(k); }), rising);
  const Edges upper_columns = turn(
      number_edges(structure.right, [&](int k) { return microblocks.first_right(k); }), rising);
  const Edges upper_rows = turn(upper_columns, falling);
  plan.factor = list_factor_tasks(graph, lower_rows, upper_rows);
  plan.solve = list_solve_tasks(graph, lower_rows, upper_rows);
  plan.transposed_solve = list_solve_tasks(graph, upper_columns, turn(lower_rows, falling));
  place_entries(*analysis.pattern, microblocks, lower_rows, upper_rows, plan);
  plan.fill = find_fill(plan.placement);
  plan.corners = find_corners(structure, plan.microblock_size);
  return plan;
}

}  // namespace spikelet::detail::lu
