// Every single-line outage of a small power grid, as one batch of DC power flows. An outage that
// cuts the grid in two makes the matrix singular, which its condition estimate shows.
#include <spikelet/sparse_lu.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <iterator>
#include <map>
#include <vector>

struct Line {
  int from, to;
  double susceptance;
};

// Two rings joined by one line, and a spur of two. Bus 0 feeds a load of 1 at each of the others.
constexpr int buses = 11;
constexpr Line lines[] = {{0, 1, 16}, {1, 2, 5}, {2, 3, 7},  {3, 4, 23}, {4, 0, 4},
                          {1, 3, 6},  {3, 5, 9}, {5, 6, 11}, {6, 7, 3},  {7, 8, 5},
                          {8, 5, 13}, {7, 9, 2}, {9, 10, 8}};
constexpr int outages = std::size(lines);

/// By row and column. The lost line stays in the pattern, as zeros.
std::map<std::pair<int, int>, double> matrix_without(int lost) {
  std::map<std::pair<int, int>, double> entries{{{0, 0}, 1}};
  for (int i = 0; i < outages; ++i) {
    const auto [from, to, susceptance] = lines[i];
    const double value = i == lost ? 0 : susceptance;
    entries[{from, from}] += value;
    entries[{to, to}] += value;
    entries[{from, to}] = entries[{to, from}] = -value;
  }
  return entries;
}

bool is_connected_without(int lost) {
  std::vector<bool> reached(buses);
  reached[0] = true;
  for (int round = 0; round < buses; ++round) {
    for (int i = 0; i < outages; ++i) {
      const Line& line = lines[i];
      if (i != lost && (reached[line.from] || reached[line.to]))
        reached[line.from] = reached[line.to] = true;
    }
  }
  return std::ranges::count(reached, true) == buses;
}

template <class T>
Kokkos::View<T*> to_device(const std::vector<T>& items) {
  const Kokkos::View<T*> view("items", items.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(items.data(), items.size()));
  return view;
}

template <class View>
auto to_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  std::vector<int> offsets(buses + 1), columns;
  std::vector<double> all_values;
  for (const auto& [position, value] : matrix_without(0)) {
    columns.push_back(position.second);
    offsets[position.first + 1] = static_cast<int>(columns.size());
  }
  for (int lost = 0; lost < outages; ++lost) {
    for (const auto& [position, value] : matrix_without(lost)) all_values.push_back(value);
  }
  const auto stored = to_device(all_values);
  const Kokkos::View<double**, Kokkos::LayoutRight> values(stored.data(), outages, columns.size());
  const Kokkos::View<double**> injections("injections", outages, buses),
      angles("angles", outages, buses);
  Kokkos::deep_copy(injections, -1.0);
  Kokkos::deep_copy(Kokkos::subview(injections, Kokkos::ALL, 0), buses - 1.0);

  spikelet::BatchedSparseLU lu(
      exec, spikelet::CsrPattern(buses, to_device(offsets), to_device(columns)), values);
  lu.factor(exec, values);
  lu.solve(exec, values, injections, angles);
  lu.rescue(exec, values, injections, angles);
  const Kokkos::View<double*> conditions("conditions", outages);
  lu.reciprocal_condition(exec, values, conditions);

  const auto condition = to_host(conditions);
  const auto status = to_host(lu.status());
  const auto angle = to_host(angles);
  bool right = true;
  for (int lost = 0; lost < outages; ++lost) {
    const bool cuts = condition(lost) < 1e-12;
    right &= cuts != is_connected_without(lost) && cuts == (status(lost) != spikelet::Status::ok);
    std::cout << "without line " << lines[lost].from << "-" << lines[lost].to << ": ";
    if (cuts) {
      std::cout << "the grid is cut in two\n";
      continue;
    }
    double heaviest = 0, into_last_bus = 0;
    for (int i = 0; i < outages; ++i) {
      const auto [from, to, susceptance] = lines[i];
      const double flow = i == lost ? 0 : susceptance * (angle(lost, from) - angle(lost, to));
      heaviest = std::max(heaviest, std::abs(flow));
      if (to == buses - 1) into_last_bus += flow;
    }
    right &= std::abs(into_last_bus - 1) < 1e-10;
    std::cout << "the heaviest flow is " << heaviest << '\n';
  }
  return right ? 0 : 1;
}
