// The family `search`: steps of a breadth-first search, beside the loop that a user would write.
#include <spmv/job.hpp>
#include <spmv/workloads.hpp>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace spikelet::perf::spmv_job {
namespace {

struct StepByHand {
  const int* offsets;
  const int* columns;
  const char* frontier;
  const char* visited;
  char* next;

  KOKKOS_FUNCTION void operator()(int row) const {
    char reached = 0;
    if (visited[row] == 0) {
      for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
        if (frontier[columns[entry]] == 0) continue;
        reached = 1;
        break;
      }
    }
    next[row] = reached;
  }
};

struct Visit {
  const char* frontier;
  const char* before;
  char* after;

  KOKKOS_FUNCTION void operator()(std::int64_t row, double& any) const {
    after[row] = static_cast<char>(before[row] | frontier[row]);
    if (frontier[row] != 0) any = 1;
  }
};

struct Level {
  DeviceVector<char> frontier;
  DeviceVector<char> visited;
  DeviceVector<char> next;
};

void step_by_hand(const DeviceCsr<float>& graph, const Level& level) {
  Kokkos::parallel_for("spikelet::perf::step", Kokkos::RangePolicy<Exec>(0, graph.view.rows),
                       StepByHand{graph.offsets.data(), graph.indices.data(), level.frontier.data(),
                                  level.visited.data(), level.next.data()});
}

/// Every `spacing`-th level of the search from the first row's first neighbour.
std::vector<Level> search_by_hand(const DeviceCsr<float>& graph, std::int64_t spacing) {
  const std::int64_t rows = graph.view.rows;
  const auto flags = [&] { return DeviceVector<char>("spikelet::perf::flags", rows); };
  std::vector<char> start(rows);
  start[detail::download(Exec(), graph.indices.data(), 1)[0]] = 1;
  std::vector<Level> levels;
  Level last{{}, flags(), to_device(start)};
  for (std::int64_t depth = 0;; ++depth) {
    const Level level{last.next, flags(), flags()};
    const Visit visit{level.frontier.data(), last.visited.data(), level.visited.data()};
    if (largest_over(rows, visit) <= 0) return levels;
    step_by_hand(graph, level);
    if (depth % spacing == 0) levels.push_back(level);
    last = level;
  }
}

}  // namespace

Row draw_search(Draw& draw, Report& report) {
  Row row;
  const Pattern pattern = draw_pattern(
      draw, draw.random.coin(), [&](double length) { return draw.batch(4 * (length + 2)); },
      row.workload);
  const DeviceCsr<float> graph = generate<float>(pattern);
  const std::vector<Level> levels =
      search_by_hand(graph, pattern.is_stencil() ? 1 + (pattern.size / 4) : 1);
  row.workload += ", " + std::to_string(levels.size()) + " levels";

  const DeviceVector<char> none("spikelet::perf::none", graph.view.rows);
  const DeviceVector<char> next("spikelet::perf::next", graph.view.rows);
  const auto step = [&](const Level& level) {
    generalized_spmv(Exec(), graph.view.pattern(), level.frontier, none, next, OrAnd<char>{},
                     except_rows(level.visited));
  };
  for (const Level& level : levels) {
    step(level);
    if (to_host(next) != to_host(level.next)) report.fail(row.workload + ": a level is wrong");
  }
  row.ms = report.median_ms([&] { std::for_each(levels.begin(), levels.end(), step); });
  row.floor_ms = report.floor_ms(3.0 * static_cast<double>(next.size() * levels.size()));
  if (report.wants_peer()) {
    row.peer = "a masked row loop";
    row.peer_ms = report.median_ms([&] {
      for (const Level& level : levels) step_by_hand(graph, {level.frontier, level.visited, next});
    });
  }
  return row;
}

}  // namespace spikelet::perf::spmv_job
