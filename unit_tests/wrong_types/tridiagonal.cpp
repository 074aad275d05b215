#include <spikelet/tridiagonal.hpp>

void wrong_calls(const Kokkos::TeamPolicy<>::member_type& team) {
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<double*> a;
  const Kokkos::View<const double*> constant;
  const Kokkos::View<float*> single;
  const Kokkos::View<double**> sheet;
  const Kokkos::View<double****> tracers;
  spikelet::TridiagonalSolver solver(exec, a);
  // error: WrongValueType<diag, Holds<float>, NeedsType<double>>
  spikelet::solve_tridiagonal(exec, a, single, a, a, a);
  // error: IsConstButWritten<x>
  spikelet::solve_tridiagonal(exec, a, a, a, a, constant, {.periodic = true});
  const Kokkos::View<std::complex<double>*> standard;
  // error: IsStdComplexButAKernelNeedsKokkosComplex<x>
  spikelet::solve_tridiagonal_in_thread(standard, standard, standard, standard, standard, standard);
  // error: NotAnExecutionSpace<exec>
  spikelet::solve_tridiagonal(0, a, a, a, a, a);
  // error: WrongRank<upper, Has<2>, Needs<3, 4>>
  solver.solve(exec, a, a, sheet, tracers, tracers);
  // error: WrongRank<b, Has<1>, Needs<2>>
  solver.solve(exec, a, a, a, a, sheet);
  // error: WrongRank<x, Has<5>, Needs<1, 4>>
  spikelet::TridiagonalSolver(exec, Kokkos::View<double*****>());
  // error: WrongValueType<x, Holds<float>, NeedsType<double>>
  spikelet::TridiagonalSolver<double>(exec, single);
  // error: WrongValueType<upper, Holds<float>, NeedsType<double>>
  spikelet::TridiagonalFactors(exec, a, a, single, sheet);
  spikelet::TridiagonalFactors factors(exec, a, a, a, sheet);
  // error: WrongValueType<lower, Holds<float>, NeedsType<double>>
  factors.factor(exec, single, a, a);
  // error: WrongRank<b, Has<1>, Needs<2>>
  factors.solve(exec, a, sheet);
  // error: WrongValueType<work, Holds<float>, NeedsType<double>>
  spikelet::dense::solve_tridiagonal(a, a, a, a, a, single);
  // error: WrongRank<lower, Has<2>, Needs<1>>
  spikelet::dense::solve_tridiagonal(team, sheet, a, a, a, a, a);
  // error: WrongRank<x, Has<2>, Needs<1>>
  spikelet::solve_tridiagonal_in_thread(a, a, a, a, sheet, a);
  // error: NotATeamHandle<team>
  spikelet::solve_tridiagonal_in_team(exec, a, a, a, a, a, a);
}
