#include <spikelet/eigen.hpp>

void wrong_batched_calls() {
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<double***> a;
  const Kokkos::View<double**> w;
  const Kokkos::View<spikelet::Status*> status;
  // error: NotAnExecutionSpace<exec>
  spikelet::symmetric_eigen(a, w, a, status);
  // error: WrongRank<matrices, Has<2>, Needs<3>>
  spikelet::symmetric_eigen(exec, w, w, a, status);
  // error: IsConstButWritten<eigenvectors>
  spikelet::symmetric_eigen(exec, a, w, Kokkos::View<const double***>(), spikelet::EigenOptions{});
  // error: WrongValueType<matrices, Holds<int>, NeedsType<FloatDoubleOrKokkosComplex>>
  spikelet::symmetric_eigenvalues(exec, Kokkos::View<int***>(), w);
  // error: WrongValueType<status, Holds<int>, NeedsType<Status>>
  spikelet::symmetric_eigenvalues(exec, a, w, Kokkos::View<int*>());

  // error: WrongValueType<sizes, Holds<short.*>, NeedsType<Integer32Or64>>
  const spikelet::SymmetricEigenSolver<double> solver(exec, Kokkos::View<short*>(), 3);
  // error: WrongExecutionSpace<exec, int,
  solver.solve(0, a, w);
  // error: WrongValueType<eigenvalues, Holds<float>, NeedsType<double>>
  solver.solve(exec, a, Kokkos::View<float**>(), a, status);
  // error: WrongRank<eigenvectors, Has<2>, Needs<3>>
  solver.solve(exec, a, w, w);
  // error: NotAView<off_diagonal, double\*>
  solver.tred1(exec, a, w, w.data(), a);
  // error: WrongValueType<status, Holds<int>, NeedsType<Status>>
  solver.tridiagonal_ql(exec, w, w, w, Kokkos::View<int*>());
  // error: WrongRank<vectors, Has<2>, Needs<3>>
  solver.back_transform(exec, a, w);

  // error: NotARealFunction<f>
  spikelet::matrix_function(exec, a, 0.5, a);
  // error: WrongRank<result, Has<2>, Needs<3>>
  solver.matrix_function(exec, a, spikelet::Logarithm(), w, w);
  // error: WrongValueType<metrics, Holds<float>, NeedsType<double>>
  spikelet::generalized_eigen(exec, a, Kokkos::View<float***>(), w, a, status);
  // error: WrongRank<metrics, Has<2>, Needs<3>>
  spikelet::generalized_eigenvalues(exec, a, w, w);
  spikelet::GeneralizedEigenSolver<double> generalized(exec, 1, 3);
  // error: WrongRank<metrics, Has<2>, Needs<3>>
  generalized.factor(exec, w);
  // error: WrongRank<eigenvalues, Has<3>, Needs<2>>
  generalized.solve(exec, a, a, w);
  // error: WrongRank<metrics, Has<2>, Needs<3>>
  generalized.factor_and_solve(exec, a, w, a);
  // error: IsConstButWritten<factors>
  spikelet::dense::batched_cholesky(exec, a, Kokkos::View<const double***>(), status);
}

void wrong_calls_in_a_kernel(const Kokkos::TeamPolicy<>::member_type& team) {
  const Kokkos::View<double**> a;
  const Kokkos::View<double*> w;
  double array[3][3];
  double too_few[2];
  // error: WrongArray<eigenvalues, double\[2\], NeedsType<double\[3\]>>
  spikelet::dense::symmetric_eigen(array, too_few, array);
  // error: NeedsWorkUnlessAnArray<matrix>
  spikelet::dense::symmetric_eigen(a, w, a, spikelet::Triangle::upper);
  // error: WrongValueType<work, Holds<float>, NeedsType<double>>
  spikelet::dense::symmetric_eigen(a, w, a, static_cast<float*>(nullptr));
  // error: WrongRank<work, Has<2>, Needs<1>>
  spikelet::dense::symmetric_eigen(team, a, w, a, a);
  // error: IsConstButWritten<matrix>
  spikelet::dense::symmetric_eigenvalues(Kokkos::View<const double**>(), w, w);
  // error: NotATeamHandle<team>
  spikelet::dense::symmetric_eigenvalues(0, a, w, w);
  // error: IsConstButWritten<metric>
  spikelet::dense::generalized_eigen(a, Kokkos::View<const double**>(), w, a, w);
  // error: WrongRank<work, Has<2>, Needs<1>>
  spikelet::dense::generalized_eigenvalues(team, a, a, w, a);
  // error: WrongRank<factor, Has<1>, Needs<2>>
  spikelet::dense::cholesky(a, w, w);
}
