#include <spikelet/detail/sparse_lu/one_pattern/plan.hpp>

#include "lists.hpp"
#include "scheduler.hpp"
#include "tiling.hpp"

#include <algorithm>
#include <utility>

namespace spikelet::detail::lu {
namespace {

// Tiles lie panel by panel: the diagonal one, those below it, those to its right.
struct TileNumbers {
  const Structure& structure;

  int diagonal(int panel) const {
    return panel + structure.below.offsets[panel] + structure.right.offsets[panel];
  }
  int first_below(int panel) const { return diagonal(panel) + 1; }
  int first_right(int panel) const {
    return first_below(panel) + static_cast<int>(structure.below[panel].size());
  }
};

// Each list holds {tile, the panel at its other end}.
using Edges = Lists<Product>;

template <class FirstTile>
Edges number_edges(const Lists<>& side, const FirstTile& first_tile) {
  Edges edges;
  edges.items.reserve(side.items.size());
  edges.offsets.reserve(side.offsets.size());
  for (int panel = 0; panel < side.size(); ++panel) {
    int tile = first_tile(panel);
    for (const int other : side[panel]) edges.items.push_back({tile++, other});
    edges.end_list();
  }
  return edges;
}

// The same tiles, listed by their other end, each list in `order`.
Edges turn(const Edges& edges, const std::vector<int>& order) {
  return group<Product>(edges.size(), [&](const auto& add) {
    for (const int panel : order) {
      for (const Product& edge : edges[panel]) add(edge.right, Product{edge.left, panel});
    }
  });
}

struct TileGraph {
  TileNumbers tiles;
  std::vector<int> levels;
  int level_count;
  int run;
};

// A level takes two phases: its diagonal tiles, then the tiles beside them.
Schedule schedule_factor(const TileGraph& graph, const Edges& lower_rows, const Edges& upper_rows) {
  const int panels = lower_rows.size();
  std::int64_t product_count = 0;
  for (const Product& lower : lower_rows.items)
    product_count += std::ssize(upper_rows[lower.right]);
  Scheduler scheduler(graph.run, graph.tiles.diagonal(panels));
  scheduler.products.resize(narrow(product_count, "tile products in the one-pattern engine"));
  std::vector<int> tile_levels;
  tile_levels.reserve(graph.tiles.diagonal(panels));
  for (int panel = 0; panel < panels; ++panel) {
    tile_levels.resize(graph.tiles.diagonal(panel + 1), graph.levels[panel]);
  }
  const auto ready = [&](int i) { return (2 * tile_levels[scheduler.products[i].left]) + 2; };

  std::vector<int> cursors(panels, 0);
  int used = 0;
  for (int row = 0; row < panels; ++row) {
    const auto each_target = [&](const auto& visit) {
      for (const Product& edge : lower_rows[row]) visit(edge.left, edge.right);
      visit(graph.tiles.diagonal(row), row);
      for (const Product& edge : upper_rows[row]) visit(edge.left, edge.right);
    };
    for (const Product& lower : lower_rows[row]) {
      for (const Product& upper : upper_rows[lower.right]) ++cursors[upper.right];
    }
    int begin = used;
    each_target([&](int, int column) { used += std::exchange(cursors[column], used); });
    for (const Product& lower : lower_rows[row]) {
      for (const Product& upper : upper_rows[lower.right]) {
        scheduler.products[cursors[upper.right]++] = {lower.left, upper.left};
      }
    }
    each_target([&](int tile, int column) {
      const int end = std::exchange(cursors[column], 0);
      const int panel = std::min(row, column);
      if (row == column) {
        scheduler.add(tile, begin, end, Finish::diagonal, row, 2 * graph.levels[row], ready);
      } else {
        scheduler.add(tile, begin, end, column < row ? Finish::lower : Finish::upper,
                      graph.tiles.diagonal(panel), (2 * graph.levels[panel]) + 1, ready);
      }
      begin = end;
    });
  }
  return std::move(scheduler).finish(2 * graph.level_count);
}

Schedule schedule_solve(const TileGraph& graph, const Edges& forward, const Edges& backward) {
  Scheduler scheduler(graph.run, 2 * forward.size());
  scheduler.products.reserve(forward.items.size() + backward.items.size());
  for (const Finish finish : {Finish::lower, Finish::upper}) {
    const Edges& edges = finish == Finish::lower ? forward : backward;
    const int base = static_cast<int>(scheduler.products.size());
    scheduler.products.insert(scheduler.products.end(), edges.items.begin(), edges.items.end());
    const auto due = [&](int panel) {
      const int level = graph.levels[panel];
      return finish == Finish::lower ? level : (2 * graph.level_count) - 1 - level;
    };
    for (int panel = 0; panel < edges.size(); ++panel) {
      scheduler.add(panel, base + edges.offsets[panel], base + edges.offsets[panel + 1], finish,
                    graph.tiles.diagonal(panel), due(panel),
                    [&](int i) { return due(scheduler.products[i].right) + 1; });
    }
  }
  return std::move(scheduler).finish(2 * graph.level_count);
}

// Tiles are row-major.
void place_entries(const Pattern& pattern, const TileNumbers& tiles, const Edges& lower_rows,
                   const Edges& upper_rows, TilePlan& plan) {
  const int size = plan.tile_size;
  const int shift = size / 2;
  Placement& placement = plan.placement;
  placement.destinations.resize(pattern.entries());
  const std::vector<int> rows = inverse(placement.row_positions);
  std::vector<int> tile_in_column(lower_rows.size());
  for (int position = 0; position < pattern.size(); ++position) {
    if ((position & (size - 1)) == 0) {
      const int panel = position >> shift;
      tile_in_column[panel] = tiles.diagonal(panel);
      for (const Product& edge : lower_rows[panel]) tile_in_column[edge.right] = edge.left;
      for (const Product& edge : upper_rows[panel]) tile_in_column[edge.right] = edge.left;
    }
    const int row_start = (position & (size - 1)) * size;
    int entry = pattern.rows.offsets[rows[position]];
    for (const int column : pattern.rows[rows[position]]) {
      const int place = placement.column_positions[column];
      placement.destinations[entry++] =
          (tile_in_column[place >> shift] * size * size) + row_start + (place & (size - 1));
    }
  }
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

TilePlan plan_tiles(const Analysis& analysis, int run) {
  TilePlan plan;
  const Structure structure = cut_into_tiles(analysis, plan);
  const TileNumbers tiles{structure};
  const int panels = structure.panels();
  const TileGraph graph{tiles, run > 0 ? structure.levels() : identity(panels), panels, run};
  const std::vector<int> rising = group_by(graph.levels, panels).items;
  const std::vector<int> falling(rising.rbegin(), rising.rend());

  const Edges lower_rows =
      turn(number_edges(structure.below, [&](int k) { return tiles.first_below(k); }), rising);
  const Edges upper_columns =
      turn(number_edges(structure.right, [&](int k) { return tiles.first_right(k); }), rising);
  const Edges upper_rows = turn(upper_columns, falling);
  plan.factor = schedule_factor(graph, lower_rows, upper_rows);
  plan.solve = schedule_solve(graph, lower_rows, upper_rows);
  plan.transposed_solve = schedule_solve(graph, upper_columns, turn(lower_rows, falling));
  place_entries(*analysis.pattern, tiles, lower_rows, upper_rows, plan);
  plan.fill = find_fill(plan.placement);
  return plan;
}

}  // namespace spikelet::detail::lu
