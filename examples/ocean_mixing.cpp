// Implicit vertical mixing of tracers over a sea floor with an island. Each column has a depth and
// a matrix of its own, which its tracers share. Checks that each column keeps its content and ends
// well mixed, and that the rock is untouched.
#include <spikelet/tridiagonal.hpp>

#include <iostream>

using Exec = Kokkos::DefaultExecutionSpace;

constexpr int nx = 20, ny = 15, levels = 40, tracers = 3, steps = 60;
constexpr double rock = -999;

KOKKOS_INLINE_FUNCTION double initial(int i, int k, int tracer) {
  return 2 + Kokkos::cos((0.1 * (tracer + 1) * k) + i);
}

// Between levels k - 1 and k, times the time step over the square of their distance.
KOKKOS_INLINE_FUNCTION double mixing(int j, int k, int depth) {
  return k == 0 || k >= depth ? 0 : 200 + (300 * Kokkos::exp(-0.1 * k)) + j;
}

double simulate() {
  const Exec exec;
  const Kokkos::View<int**> depth("depth", nx, ny);
  const Kokkos::View<double***> lower("lower", nx, ny, levels), diag("diag", nx, ny, levels),
      upper("upper", nx, ny, levels);
  const Kokkos::View<double****> c("c", nx, ny, levels, tracers);
  Kokkos::parallel_for(
      nx * ny, KOKKOS_LAMBDA(int column) {
        const int i = column / ny, j = column % ny;
        const int wet = Kokkos::clamp(((i - 8) * (i - 8)) + ((j - 7) * (j - 7)) - 6, 0, +levels);
        depth(i, j) = wet;
        for (int k = 0; k < levels; ++k) {
          lower(i, j, k) = -mixing(j, k, wet);
          upper(i, j, k) = -mixing(j, k + 1, wet);
          diag(i, j, k) = 1 - lower(i, j, k) - upper(i, j, k);
          for (int t = 0; t < tracers; ++t) c(i, j, k, t) = k < wet ? initial(i, k, t) : +rock;
        }
      });

  // One fence checks all the steps.
  spikelet::TridiagonalSolver solver(exec, c, {.axis = 2, .accumulate_status = true});
  for (int step = 0; step < steps; ++step) {
    solver.solve(exec, lower, diag, upper, c, c, spikelet::Op::plain, {.lengths = depth});
  }
  solver.throw_on_failure(exec);

  double error = 0;
  Kokkos::parallel_reduce(
      nx * ny * tracers,
      KOKKOS_LAMBDA(int item, double& largest) {
        const int i = item / tracers / ny, j = item / tracers % ny, t = item % tracers;
        double mean = 0;
        for (int k = 0; k < depth(i, j); ++k) mean += initial(i, k, t) / depth(i, j);
        for (int k = 0; k < levels; ++k) {
          largest =
              Kokkos::fmax(largest, Kokkos::abs(c(i, j, k, t) - (k < depth(i, j) ? mean : +rock)));
        }
      },
      Kokkos::Max<double>(error));
  return error;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  const double error = simulate();
  std::cout << "largest distance from the column's first mean: " << error << '\n';
  // Each step at least halves what is unmixed. The condition number is about 2000, and c under 3.
  return error < steps * 32 * 2000 * 3 * Kokkos::Experimental::epsilon_v<double> ? 0 : 1;
}
