// Travel times from one corner of a road grid, by the (min, plus) product. Row i lists the roads
// into town i, so one product relaxes every road once. Dijkstra's algorithm checks the answer.
// Then the routes with the fewest roads, by a breadth-first search that notes each town's parent.
#include <spikelet/spmv.hpp>

#include <algorithm>
#include <iostream>
#include <queue>
#include <random>
#include <utility>
#include <vector>

using Exec = Kokkos::DefaultExecutionSpace;
using Minutes = Kokkos::View<int*>;
using Semiring = spikelet::MinPlus<int>;

constexpr int side = 100;
constexpr int towns = side * side;

struct Roads {
  std::vector<int> offsets{0};
  std::vector<int> from;
  std::vector<int> minutes;
};

// One road in five is closed, which leaves a few towns out of reach.
Roads build_roads() {
  std::mt19937 random(2);
  Roads roads;
  for (int town = 0; town < towns; ++town) {
    for (const auto& [dx, dy] : {std::pair{-1, 0}, {1, 0}, {0, -1}, {0, 1}}) {
      const int x = (town % side) + dx;
      const int y = (town / side) + dy;
      if (x < 0 || x >= side || y < 0 || y >= side || random() % 5 == 0) continue;
      roads.from.push_back(x + (side * y));
      roads.minutes.push_back(static_cast<int>(1 + (random() % 30)));
    }
    roads.offsets.push_back(static_cast<int>(roads.from.size()));
  }
  return roads;
}

Minutes to_device(const std::vector<int>& items) {
  const Minutes view("roads", items.size());
  Kokkos::deep_copy(view, Kokkos::View<const int*, Kokkos::HostSpace>(items.data(), items.size()));
  return view;
}

Minutes by_products(const Roads& roads) {
  const Exec exec;
  const Minutes offsets = to_device(roads.offsets);
  const Minutes from = to_device(roads.from);
  const Minutes minutes = to_device(roads.minutes);
  const spikelet::CsrView A(towns, offsets, from, minutes);
  const spikelet::SpmvPlan plan(exec, A);

  Minutes best("best", towns), next("next", towns);
  Kokkos::parallel_for(
      towns, KOKKOS_LAMBDA(int i) { best(i) = i == 0 ? 0 : Semiring::identity(); });
  for (int improved = 1; improved > 0; std::swap(best, next)) {
    plan.generalized(exec, A, best, best, next, Semiring{});
    Kokkos::parallel_reduce(
        towns, KOKKOS_LAMBDA(int i, int& count) { count += next(i) < best(i) ? 1 : 0; }, improved);
  }
  return best;
}

// Each product gives a parent to the towns one road from the frontier. The mask skips the towns
// that have one, and a row stops at the first that it finds.
Kokkos::View<int*> find_parents(const Roads& roads) {
  const Exec exec;
  const spikelet::CsrPattern graph(towns, to_device(roads.offsets), to_device(roads.from));
  const Kokkos::View<int*> parents("parents", towns);
  const Kokkos::View<bool*> frontier("frontier", towns), visited("visited", towns);
  Kokkos::parallel_for(towns, KOKKOS_LAMBDA(int i) { parents(i) = i == 0 ? 0 : -1; });
  for (int found = 1; found > 0;) {
    Kokkos::parallel_reduce(
        towns,
        KOKKOS_LAMBDA(int i, int& count) {
          frontier(i) = parents(i) >= 0 && !visited(i);
          visited(i) = parents(i) >= 0;
          count += frontier(i) ? 1 : 0;
        },
        found);
    spikelet::generalized_spmv(exec, graph, frontier, parents, parents, spikelet::AnyParent<int>{},
                               spikelet::except_rows(visited));
  }
  return parents;
}

std::vector<int> by_dijkstra(const Roads& roads) {
  std::vector<std::vector<std::pair<int, int>>> leaving(towns);
  for (int town = 0; town < towns; ++town) {
    for (int k = roads.offsets[town]; k < roads.offsets[town + 1]; ++k) {
      leaving[roads.from[k]].emplace_back(town, roads.minutes[k]);
    }
  }
  std::vector<int> best(towns, Semiring::identity());
  std::priority_queue<std::pair<int, int>, std::vector<std::pair<int, int>>, std::greater<>> open;
  for (open.emplace(0, 0); !open.empty();) {
    const auto [time, town] = open.top();
    open.pop();
    if (time >= best[town]) continue;
    best[town] = time;
    for (const auto& [to, minutes] : leaving[town]) open.emplace(time + minutes, to);
  }
  return best;
}

// A parent has a road to its town, and is one road nearer the corner.
int count_wrong_parents(Roads roads) {
  const auto parents =
      Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), find_parents(roads));
  roads.minutes.assign(roads.minutes.size(), 1);
  const std::vector<int> depth = by_dijkstra(roads);
  int wrong = 0;
  for (int town = 1; town < towns; ++town) {
    const int parent = parents(town);
    const auto end = roads.from.begin() + roads.offsets[town + 1];
    const bool has_road = std::find(roads.from.begin() + roads.offsets[town], end, parent) != end;
    const bool is_right = depth[town] == Semiring::identity()
                              ? parent == -1
                              : has_road && depth[parent] == depth[town] - 1;
    wrong += is_right ? 0 : 1;
  }
  return wrong;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Roads roads = build_roads();
  const auto found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), by_products(roads));
  const std::vector<int> expected = by_dijkstra(roads);
  int reached = 0, wrong = 0;
  for (int town = 0; town < towns; ++town) {
    reached += found(town) < Semiring::identity() ? 1 : 0;
    wrong += found(town) != expected[town] ? 1 : 0;
  }
  std::cout << reached << " of " << towns << " towns reached; " << wrong
            << " differ from Dijkstra\n";
  const int wrong_parents = count_wrong_parents(roads);
  std::cout << wrong_parents << " breadth-first parents are wrong\n";
  return wrong == 0 && wrong_parents == 0 && reached > towns / 2 ? 0 : 1;
}
