// Stiff chemistry in 2000 cells at once: CVODE takes the steps, and Spikelet solves for them.
#include "robertson.hpp"

#include <sundials/sundials_context.hpp>

#include <iostream>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const sundials::Context context;
  robertson::Matrix matrix(robertson::Exec(), robertson::pattern(), 2000, context);
  const spikelet::SundialsSolver solver(matrix);

  const double error = robertson::integrate(matrix, matrix, solver, robertson::jacobian);
  std::cout << "y1(40) differs from 0.7158271 by at most " << error << '\n';
  return error <= robertson::tolerance ? 0 : 1;
}
