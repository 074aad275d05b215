// The bands of a tight-binding chain whose neighbouring orbitals overlap: H(k) c = e S(k) c at many
// k-points. The on-site energy alternates, which opens a gap, and a cell holds many atoms. The
// overlap does not change as the gap grows, so it is factored once.
#include <spikelet/eigen.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numbers>
#include <vector>

using Complex = Kokkos::complex<double>;
using Matrices = Kokkos::View<Complex***>;

constexpr int points = 500, atoms = 20, filled = atoms / 2;
constexpr double hopping = -2.7, overlap = 0.13;

// The phase from one cell to the next.
KOKKOS_INLINE_FUNCTION double phase_at(int point) { return 6.283185307179586 * point / points; }

// The lower triangle of a ring: `even` and `odd` on the diagonal, and `bond` between neighbours.
void fill_chain(const Matrices& matrices, double even, double odd, double bond) {
  Kokkos::parallel_for(
      points, KOKKOS_LAMBDA(int point) {
        for (int i = 0; i < atoms; ++i) {
          matrices(point, i, i) = i % 2 == 0 ? even : odd;
          if (i > 0) matrices(point, i, i - 1) = bond;
        }
        matrices(point, atoms - 1, 0) = Kokkos::polar(1.0, phase_at(point)) * bond;
      });
}

// The lower band of the two-atom chain, folded into the larger cell.
std::vector<double> exact_bands(int point, double splitting) {
  std::vector<double> energies;
  for (int fold = 0; fold < filled; ++fold) {
    const double f = 2 * std::cos((phase_at(point) + (2 * std::numbers::pi * fold)) / atoms);
    const double s = overlap * f, t = hopping * f;
    const double root = std::sqrt((t * t) + ((1 - (s * s)) * splitting * splitting));
    energies.push_back(((-s * t) - root) / (1 - (s * s)));
  }
  std::sort(energies.begin(), energies.end());
  return energies;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  const Matrices h("H", points, atoms, atoms), s("S", points, atoms, atoms);
  const Matrices states("states", points, atoms, filled);
  const Kokkos::View<double**> bands("bands", points, filled);

  spikelet::GeneralizedEigenSolver<Complex> solver(exec, points, atoms, {.count = filled});
  fill_chain(s, 1, 1, overlap);
  solver.factor(exec, s);

  double worst = 0;
  for (const double splitting : {0.0, 0.5, 2.0}) {
    fill_chain(h, splitting, -splitting, hopping);
    solver.solve(exec, h, bands, states);
    solver.throw_on_failure(exec);

    const auto found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), bands);
    double energy = 0;
    for (int point = 0; point < points; ++point) {
      const std::vector<double> exact = exact_bands(point, splitting);
      for (int band = 0; band < filled; ++band) {
        energy += found(point, band) / (points * filled);
        worst = std::max(worst, std::abs(found(point, band) - exact[band]));
      }
    }
    std::cout << "splitting " << splitting << " eV: " << energy << " eV for each electron\n";
  }
  std::cout << "the filled bands are at most " << worst << " eV off\n";
  return worst < 1e-12 ? 0 : 1;
}
