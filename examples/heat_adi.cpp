// The heat equation in the unit cube, cold at the walls, by alternating directions: a
// Crank-Nicolson step along each axis in turn. With MPI the ranks share out axis 0.
// Checks against the exact solution, and writes a picture of the middle slice.
#include <spikelet/tridiagonal.hpp>
#ifdef SPIKELET_HAS_MPI
#include <spikelet/interop/mpi_tridiagonal.hpp>
#endif

#include <fstream>
#include <iostream>
#include <numbers>

using Exec = Kokkos::DefaultExecutionSpace;
using Field = Kokkos::View<double***>;
using Cube = Kokkos::MDRangePolicy<Kokkos::Rank<3>>;

constexpr int n = 47, steps = 20;
constexpr double pi = std::numbers::pi, h = 1.0 / (n + 1), end_time = 0.01;

// Two modes, which decay at different rates.
KOKKOS_INLINE_FUNCTION double exact(int i, int j, int k, double time) {
  const auto wave = [](int mode, int point) { return Kokkos::sin(mode * pi * (point + 1) * h); };
  return (Kokkos::exp(-3 * pi * pi * time) * wave(1, i) * wave(1, j) * wave(1, k)) +
         (Kokkos::exp(-14 * pi * pi * time) * wave(1, i) * wave(2, j) * wave(3, k));
}

void write_slice(const Field& u, int i, const char* file) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), u);
  std::ofstream picture(file);
  picture.exceptions(std::ios::failbit);
  picture << "P2\n" << n << ' ' << n << "\n255\n";
  for (int point = 0; point < n * n; ++point) {
    picture << Kokkos::clamp(int(40 + (215 * host(i, point / n, point % n))), 0, 255) << '\n';
  }
}

// Takes the planes from `first` to `first + planes - 1`, and returns their largest error.
double simulate(int first, int planes, const char* picture) {
  const Exec exec;
  const Cube cube({0, 0, 0}, {planes, n, n});
  const Field u("u", planes, n, n), half("half", planes, n, n);
  Kokkos::parallel_for(
      cube, KOKKOS_LAMBDA(int i, int j, int k) { u(i, j, k) = exact(first + i, j, k, 0); });

  // Diagonals of rank 1 serve every line of the cube.
  const double a = end_time / steps / (2 * h * h);
  const Kokkos::View<double*> beside("beside", n), diag("diag", n);
  Kokkos::deep_copy(beside, -a);
  Kokkos::deep_copy(diag, 1 + (2 * a));

#ifdef SPIKELET_HAS_MPI
  spikelet::MpiTridiagonalSolver along_0(exec, MPI_COMM_WORLD, u, {.axis = 0});
#else
  spikelet::TridiagonalSolver along_0(exec, u, {.axis = 0});
#endif
  spikelet::TridiagonalSolver along_1(exec, u, {.axis = 1}), along_2(exec, u, {.axis = 2});

  // (1 - a D)^-1 (1 + a D) u = 2 (1 - a D)^-1 u - u, so the ranks need no halo.
  const auto sweep = [&](auto& solver, int rows) {
    const auto band = [&](auto view) { return Kokkos::subview(view, std::pair(0, rows)); };
    solver.solve(exec, band(beside), band(diag), band(beside), u, half);
    solver.throw_on_failure(exec);
  };
  const auto reflect = KOKKOS_LAMBDA(int i, int j, int k) {
    u(i, j, k) = (2 * half(i, j, k)) - u(i, j, k);
  };
  for (int step = 0; step < steps; ++step) {
    sweep(along_0, planes);
    Kokkos::parallel_for(cube, reflect);
    sweep(along_1, n);
    Kokkos::parallel_for(cube, reflect);
    sweep(along_2, n);
    Kokkos::parallel_for(cube, reflect);
  }

  if (first <= n / 2 && n / 2 < first + planes) write_slice(u, (n / 2) - first, picture);
  double error = 0;
  Kokkos::parallel_reduce(
      cube,
      KOKKOS_LAMBDA(int i, int j, int k, double& most) {
        most = Kokkos::max(most, Kokkos::abs(u(i, j, k) - exact(first + i, j, k, end_time)));
      },
      Kokkos::Max<double>(error));
  return error;
}

int main(int argc, char** argv) {
  int rank = 0, ranks = 1;
#ifdef SPIKELET_HAS_MPI
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
#endif
  Kokkos::initialize(argc, argv);
  const int first = n * rank / ranks;
  double error = simulate(first, (n * (rank + 1) / ranks) - first, argc > 1 ? argv[1] : "heat.pgm");
  Kokkos::finalize();
#ifdef SPIKELET_HAS_MPI
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  MPI_Finalize();
#endif
  // The second difference is off by this fraction for the finest wave.
  const double bound = (3 * pi * h) * (3 * pi * h) / 12;
  if (rank == 0) std::cout << "largest error " << error << ", bound " << bound << '\n';
  return error < bound ? 0 : 1;
}
