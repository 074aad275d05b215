#include <spikelet/banded.hpp>

void wrong_calls() {
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<double*> line;
  const Kokkos::View<const double*> constant;
  const Kokkos::View<float**> single;
  const Kokkos::View<double**> sheet;
  const Kokkos::View<double***> cube;
  spikelet::BandedSolver solver(exec, {2, 2}, line);
  spikelet::BandedFactors factors(exec, {2, 2}, sheet, line);
  spikelet::BlockTridiagonalSolver block_solver(exec, sheet);
  spikelet::BlockTridiagonalFactors block_factors(exec, cube, cube, cube, sheet);
  // error: WrongValueType<bands, Holds<float>, NeedsType<double>>
  spikelet::solve_banded(exec, {2, 2}, single, line, line);
  // error: IsConstButWritten<x>
  spikelet::solve_banded(exec, {2, 2}, sheet, line, constant, {.periodic = true});
  // error: NotAnExecutionSpace<exec>
  spikelet::solve_banded(0, {2, 2}, sheet, line, line);
  // error: WrongRank<bands, Has<3>, Needs<2>>
  solver.solve(exec, cube, line, line);
  // error: WrongRank<x, Has<4>, Needs<1, 3>>
  spikelet::BandedSolver(exec, {2, 2}, Kokkos::View<double****>());
  // error: WrongRank<bands, Has<1>, Needs<2>>
  spikelet::BandedFactors(exec, {2, 2}, line, line);
  // error: WrongRank<bands, Has<1>, Needs<2, 4>>
  factors.factor(exec, line);
  // error: WrongRank<b, Has<1>, Needs<2>>
  factors.solve(exec, line, sheet);
  // error: WrongRank<x, Has<1>, Needs<2, 4>>
  spikelet::solve_block_tridiagonal(exec, cube, cube, cube, line, line);
  // error: WrongValueType<x, Holds<float>, NeedsType<double>>
  spikelet::BlockTridiagonalSolver<double>(exec, single);
  // error: WrongRank<upper, Has<2>, Needs<3>>
  block_solver.solve(exec, cube, cube, sheet, sheet, sheet);
  // error: WrongRank<lower, Has<2>, Needs<3>>
  spikelet::BlockTridiagonalFactors(exec, sheet, cube, cube, sheet);
  // error: WrongRank<diag, Has<2>, Needs<3, 5>>
  block_factors.factor(exec, cube, sheet, cube);
  // error: WrongValueType<b, Holds<float>, NeedsType<double>>
  block_factors.solve(exec, single, sheet);
}
