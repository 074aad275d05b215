// A sixth-order compact first derivative along the middle axis of a periodic field. The matrix is
// factored once for each grid. Checks the order of convergence.
#include <spikelet/tridiagonal.hpp>

#include <cmath>
#include <iostream>
#include <numbers>

using Exec = Kokkos::DefaultExecutionSpace;

constexpr int across = 12, lines = across * across;

KOKKOS_INLINE_FUNCTION double wave(double y, int line) {
  return Kokkos::exp(Kokkos::sin(y + line));
}

// (f'[j-1] + 3 f'[j] + f'[j+1]) / 3 = 7/9 (f[j+1] - f[j-1]) / h + 1/36 (f[j+2] - f[j-2]) / h
double derivative_error(int n) {
  const Exec exec;
  const double h = 2 * std::numbers::pi / n;
  const Kokkos::View<double*> beside("beside", n), diag("diag", n);
  const Kokkos::View<double***> slope("slope", across, n, across);
  Kokkos::deep_copy(beside, 1.0 / 3);
  Kokkos::deep_copy(diag, 1.0);
  spikelet::TridiagonalFactors factors(exec, beside, diag, beside, slope,
                                       {.periodic = true, .axis = 1});

  Kokkos::parallel_for(
      n * lines, KOKKOS_LAMBDA(int point) {
        const int j = point / lines, line = point % lines;
        const auto difference = [&](int step) {
          return wave((j + step) * h, line) - wave((j - step) * h, line);
        };
        slope(line / across, j, line % across) =
            ((7 * difference(1) / 9) + (difference(2) / 36)) / h;
      });
  factors.solve(exec, slope, slope);
  factors.throw_on_failure(exec);

  double error = 0;
  Kokkos::parallel_reduce(
      n * lines,
      KOKKOS_LAMBDA(int point, double& largest) {
        const int j = point / lines, line = point % lines;
        const double exact = Kokkos::cos((j * h) + line) * wave(j * h, line);
        largest =
            Kokkos::fmax(largest, Kokkos::abs(slope(line / across, j, line % across) - exact));
      },
      Kokkos::Max<double>(error));
  return error;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  bool is_sixth_order = true;
  double coarse = derivative_error(25);
  for (const int n : {50, 100, 200}) {
    const double fine = derivative_error(n);
    const double order = std::log2(coarse / fine);
    std::cout << n << " points: error " << fine << ", order " << order << '\n';
    is_sixth_order = is_sixth_order && std::abs(order - 6) < 0.2;
    coarse = fine;
  }
  return is_sixth_order ? 0 : 1;
}
