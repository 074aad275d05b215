// Robertson's stiff reactions in many cells, all inside one kernel. Each thread takes a cell, and
// chooses that cell's steps from the error estimate of a second-order Rosenbrock method.
#include <spikelet/sparse_lu.hpp>

#include <cmath>
#include <iostream>

constexpr int cells = 500, species = 3, entries = 8;
constexpr double end_time = 40, tolerance = 1e-4;
constexpr double k2 = 3e7, k3 = 1e4;            // 2 B -> B + C, and B + C -> A + C
constexpr double damping = 1.7071067811865475;  // 1 + 1 / sqrt 2 makes the method L-stable

using Local = Kokkos::View<double*, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

struct Cell {
  double k1;  // A -> B
  double y[species] = {1, 0, 0};

  // out = f(y + h slope) - 2 slope
  KOKKOS_FUNCTION void rates(double h, const double* slope, double* out) const {
    const double a = y[0] + (h * slope[0]), b = y[1] + (h * slope[1]), c = y[2] + (h * slope[2]);
    const double to_b = (k1 * a) - (k3 * b * c), to_c = k2 * b * b;
    const double all[species] = {-to_b, to_b - to_c, to_c};
    for (int s = 0; s < species; ++s) out[s] = all[s] - (2 * slope[s]);
  }

  // I - damping h J, in the order of the pattern below.
  KOKKOS_FUNCTION void matrix(double h, double* values) const {
    const double b = y[1], c = y[2];
    const double jacobian[entries] = {-k1,     k3 * c,     k3 * b, k1, (-k3 * c) - (2 * k2 * b),
                                      -k3 * b, 2 * k2 * b, 0};
    for (int k = 0; k < entries; ++k)
      values[k] = (k == 0 || k == 4 || k == 7 ? 1 : 0) - (damping * h * jacobian[k]);
  }
};

template <class T, int Count>
Kokkos::View<T*> to_device(const T (&items)[Count]) {
  const Kokkos::View<T*> view("items", Count);
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(items, Count));
  return view;
}

// Gives each cell's species, and then its number of steps.
Kokkos::View<double**> integrate() {
  const Kokkos::DefaultExecutionSpace exec;
  const spikelet::CsrPattern pattern(species, to_device({0, 3, 6, 8}),
                                     to_device({0, 1, 2, 0, 1, 2, 1, 2}));
  // One typical matrix chooses the pivots.
  double typical[entries];
  Cell{0.04}.matrix(1e-3, typical);
  const auto lu = spikelet::BatchedSparseLU(exec, pattern, to_device(typical)).in_kernel(exec);

  const Kokkos::View<double**> work("work", cells, lu.work_size());
  const Kokkos::View<double**> results("results", cells, species + 1);
  Kokkos::parallel_for(
      cells, KOKKOS_LAMBDA(int number) {
        Cell cell{0.04 * (1 + (0.02 * number))};
        const auto factors = Kokkos::subview(work, number, Kokkos::ALL);
        double values[entries], first[species], second[species];
        const double none[species] = {};
        const Local matrix(values, entries);
        const auto solve = [&](double* slope) {
          const Local x(slope, species);
          return lu.solve(matrix, x, x, factors) == spikelet::Status::ok;
        };
        int steps = 0;
        for (double time = 0, h = 1e-6; time < end_time && steps < 100000; ++steps) {
          h = Kokkos::min(h, end_time - time);
          cell.matrix(h, values);
          lu.factor(matrix, factors);
          cell.rates(0, none, first);
          bool solved = solve(first);
          cell.rates(h, first, second);
          solved = solve(second) && solved;
          // The difference from the first-order step, over what is allowed.
          double error = solved ? 0 : 100;
          for (int s = 0; solved && s < species; ++s) {
            const double allowed = tolerance * (1e-3 + Kokkos::abs(cell.y[s]));
            error = Kokkos::max(error, Kokkos::abs(0.5 * h * (first[s] + second[s])) / allowed);
          }
          if (error <= 1) {
            for (int s = 0; s < species; ++s)
              cell.y[s] += h * ((1.5 * first[s]) + (0.5 * second[s]));
            time += h;
          }
          h *= Kokkos::min(2.0, 0.9 / Kokkos::sqrt(error + 1e-9));
        }
        for (int s = 0; s < species; ++s) results(number, s) = cell.y[s];
        results(number, species) = steps;
      });
  return results;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const auto y = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), integrate());

  // Cell 0 is the classic problem, whose A is 0.715827 at t = 40. Mass is conserved up to rounding.
  const double error = std::abs(y(0, 0) - 0.715827);
  bool right = error < tolerance;
  for (int cell = 0; cell < cells; ++cell) {
    right &= std::abs(y(cell, 0) + y(cell, 1) + y(cell, 2) - 1) < 1e-10;
    right &= cell == 0 || y(cell, 0) < y(cell - 1, 0);
  }
  std::cout << "A at t = 40: " << y(0, 0) << " in the first cell (error " << error << ", "
            << y(0, species) << " steps), " << y(cells - 1, 0) << " in the last ("
            << y(cells - 1, species) << " steps)\n";
  return right ? 0 : 1;
}
