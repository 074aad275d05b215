// Robertson's stiff reactions in many cells, each with its own first rate, by a second-order
// Rosenbrock method. The pattern is analysed once; each step factors once and solves twice.
#include <spikelet/sparse_lu.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>

using Exec = Kokkos::DefaultExecutionSpace;
using PerCell = Kokkos::View<double**>;

constexpr int cells = 1000, species = 3, entries = 8, steps = 300;
constexpr double end_time = 40;
constexpr double k2 = 3e7, k3 = 1e4;            // 2 B -> B + C, and B + C -> A + C
constexpr double damping = 1.7071067811865475;  // 1 + 1 / sqrt 2 makes the method L-stable

// A -> B
KOKKOS_INLINE_FUNCTION double k1(int cell) { return 0.04 * (1 + (0.01 * cell)); }

// I - damping h J, in the order of the pattern below.
void fill_matrices(const PerCell& y, double h, const PerCell& values) {
  Kokkos::parallel_for(
      cells, KOKKOS_LAMBDA(int cell) {
        const double b = y(cell, 1), c = y(cell, 2);
        const double jacobian[entries] = {
            -k1(cell), k3 * c, k3 * b, k1(cell), (-k3 * c) - (2 * k2 * b), -k3 * b, 2 * k2 * b, 0};
        for (int k = 0; k < entries; ++k) values(cell, k) = -damping * h * jacobian[k];
        values(cell, 0) += 1;
        values(cell, 4) += 1;
        values(cell, 7) += 1;
      });
}

// out = f(y + h slope) - weight slope
void fill_rates(const PerCell& y, double h, const PerCell& slope, double weight,
                const PerCell& out) {
  Kokkos::parallel_for(
      cells, KOKKOS_LAMBDA(int cell) {
        double at[species];
        for (int s = 0; s < species; ++s) at[s] = y(cell, s) + (h * slope(cell, s));
        const double to_b = (k1(cell) * at[0]) - (k3 * at[1] * at[2]);
        const double to_c = k2 * at[1] * at[1];
        const double rates[species] = {-to_b, to_b - to_c, to_c};
        for (int s = 0; s < species; ++s) out(cell, s) = rates[s] - (weight * slope(cell, s));
      });
}

template <int Count>
Kokkos::View<int*> to_device(const int (&items)[Count]) {
  const Kokkos::View<int*> view("pattern", Count);
  Kokkos::deep_copy(view, Kokkos::View<const int*, Kokkos::HostSpace>(items, Count));
  return view;
}

PerCell integrate() {
  const Exec exec;
  const auto offsets = to_device({0, 3, 6, 8});
  const auto columns = to_device({0, 1, 2, 0, 1, 2, 1, 2});
  const PerCell values("values", cells, entries), y("y", cells, species);
  const PerCell rates("rates", cells, species), first("first", cells, species),
      second("second", cells, species);
  Kokkos::parallel_for(cells, KOKKOS_LAMBDA(int cell) { y(cell, 0) = 1; });

  fill_matrices(y, 0, values);
  spikelet::BatchedSparseLU lu(exec, spikelet::CsrPattern(species, offsets, columns), values);
  const auto solve = [&](const PerCell& slope) {
    lu.solve(exec, values, rates, slope);
    lu.throw_on_failure(exec);
  };

  double time = 0;
  for (int step = 1; step <= steps; ++step) {
    // Steps grow geometrically, from the fast transient to the slow decay.
    const double h = (end_time * std::pow(1e-7, 1 - (double(step) / steps))) - time;
    time += h;
    fill_matrices(y, h, values);
    lu.factor(exec, values);
    fill_rates(y, 0, first, 0, rates);
    solve(first);
    fill_rates(y, h, first, 2, rates);
    solve(second);
    Kokkos::parallel_for(
        cells, KOKKOS_LAMBDA(int cell) {
          for (int s = 0; s < species; ++s) {
            y(cell, s) += h * ((1.5 * first(cell, s)) + (0.5 * second(cell, s)));
          }
        });
  }
  return y;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const auto y = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), integrate());

  // Cell 0 is the classic problem, whose A is 0.715827 at t = 40. The method's error is of the
  // order of the square of the steps' growth, and it conserves mass up to rounding.
  const double error = std::abs(y(0, 0) - 0.715827);
  const double growth = std::log(1e7) / steps;
  bool right = error < growth * growth;
  for (int cell = 0; cell < cells; ++cell) {
    right &= std::abs(y(cell, 0) + y(cell, 1) + y(cell, 2) - 1) < 1e-10;
    right &= cell == 0 || y(cell, 0) < y(cell - 1, 0);
  }
  std::cout << "A at t = 40: " << y(0, 0) << " in the first cell (error " << error << "), "
            << y(cells - 1, 0) << " in the last\n";
  return right ? 0 : 1;
}
