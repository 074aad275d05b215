// Poisson's equation in a channel: periodic in x, with Neumann walls in z. A Fourier transform in x
// leaves one real matrix with a shift for each mode. Mode 0 is singular, so one of its rows is
// pinned. Checks against a known solution of the discrete equations.
#include <spikelet/tridiagonal.hpp>

#include <iostream>
#include <numbers>

using Exec = Kokkos::DefaultExecutionSpace;
using Complex = Kokkos::complex<double>;
using Field = Kokkos::View<Complex**>;

constexpr int nx = 48, nz = 70;
constexpr double turn = 2 * std::numbers::pi / nx;

// The cell past a wall mirrors the one inside.
KOKKOS_INLINE_FUNCTION double exact(int i, int k) {
  const double z = static_cast<double>(Kokkos::clamp(k, 0, nz - 1)) / nz;
  return z * Kokkos::exp(z + Kokkos::sin(turn * i));
}

// A real code calls an FFT here.
void transform(const Field& from, const Field& to, int sign, double scale) {
  Kokkos::parallel_for(
      nx * nz, KOKKOS_LAMBDA(int point) {
        const int mode = point / nz, k = point % nz;
        Complex sum = 0;
        for (int i = 0; i < nx; ++i)
          sum += from(i, k) * Kokkos::polar(scale, sign * turn * (i * mode % nx));
        to(mode, k) = sum;
      });
}

double solve() {
  const Field p("p", nx, nz), modes("modes", nx, nz);
  const Kokkos::View<double*> beside("beside", nz), diag("diag", nz), shifts("shifts", nx);
  Kokkos::parallel_for(
      nx * nz, KOKKOS_LAMBDA(int point) {
        const int i = point / nz, k = point % nz;
        p(i, k) = exact(i - 1, k) + exact(i + 1, k) + exact(i, k - 1) + exact(i, k + 1) -
                  (4 * exact(i, k));
        if (i == 0) diag(k) = k == 0 || k == nz - 1 ? -1 : -2;
        if (k == 0) shifts(i) = (2 * Kokkos::cos(turn * i)) - 2;
      });
  Kokkos::deep_copy(beside, 1.0);

  transform(p, modes, -1, 1.0 / nx);
  spikelet::solve_tridiagonal(Exec(), beside, diag, beside, modes, modes,
                              {.axis = 1, .pinned_row = 0}, spikelet::Op::plain,
                              {.shifts = shifts});
  transform(modes, p, 1, 1);

  // The pin makes the mean at k = 0 zero, as it is in `exact`.
  double error = 0;
  Kokkos::parallel_reduce(
      nx * nz,
      KOKKOS_LAMBDA(int point, double& largest) {
        largest = Kokkos::fmax(
            largest, Kokkos::abs(p(point / nz, point % nz) - exact(point / nz, point % nz)));
      },
      Kokkos::Max<double>(error));
  return error;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  const double error = solve();
  std::cout << "largest error: " << error << '\n';
  // The condition number is about nz^2, and p is under 8.
  return error < 32 * 8 * nz * nz * Kokkos::Experimental::epsilon_v<double> ? 0 : 1;
}
