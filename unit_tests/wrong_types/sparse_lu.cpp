#include <spikelet/dense/lu.hpp>
#include <spikelet/sparse_lu.hpp>

#include <vector>

using Exec = Kokkos::DefaultExecutionSpace;
using Pattern = spikelet::CsrPattern<int, int, Exec::memory_space>;

void wrong_calls(const Pattern& pattern, spikelet::BatchedSparseLU<double>& lu) {
  const Exec exec;
  const Kokkos::View<double**> good;
  // error: WrongValueType<values, Holds<int>, NeedsType<FloatDoubleOrKokkosComplex>>
  spikelet::BatchedSparseLU integers(exec, pattern, Kokkos::View<int**>());
  // error: NotACsrPatternOrVectorOfThem<patterns,
  spikelet::BatchedSparseLU no_pattern(exec, good, good);
  // error: WrongRank<values, Has<2>, Needs<1>>
  spikelet::BatchedSparseLU stack(exec, std::vector<Pattern>(), good);
  // error: WrongRank<values, Has<3>, Needs<1, 2>>
  lu.analyse(exec, Kokkos::View<double***>());
  // error: NotAView<values,
  lu.reanalyse(exec, good.data(), 1);
  // error: WrongValueType<values, Holds<float>, NeedsType<double>>
  lu.factor(exec, Kokkos::View<float**>());
  // error: WrongValueType<exec,
  lu.factor(good, good);
  // error: WrongRank<b, Has<1>, Needs<2, 3>>
  lu.solve(exec, good, Kokkos::View<double*>(), good);
  // error: IsConstButWritten<x>
  lu.rescue(exec, good, good, Kokkos::View<const double**>());
  // error: WrongRank<x, Has<3>, Needs<2>>
  spikelet::solve_sparse(exec, pattern, good, good, Kokkos::View<double***>());
  // error: NotAnExecutionSpace<exec>
  spikelet::solve_sparse(0, pattern, good, good, good);
  const Kokkos::View<double*> vector;
  const Kokkos::View<float*> singles;
  // error: WrongRank<x, Has<1>, Needs<2>>
  lu.factor_and_solve(exec, good, good, vector);
  // error: WrongValueType<b, Holds<float>, NeedsType<double>>
  lu.substitute(exec, singles, vector);
  // error: WrongRank<condition, Has<2>, Needs<1>>
  lu.reciprocal_condition(exec, good, good);
  // error: WrongValueType<growth, Holds<float>, NeedsType<double>>
  lu.pivot_growth(exec, singles);
  // error: WrongValueType<sign, Holds<float>, NeedsType<double>>
  lu.log_determinant(exec, vector, singles);
  // error: WrongValueType<mask, Holds<double>, NeedsType<bool>>
  spikelet::masked(vector);
  // error: WrongValueType<list, Holds<bool>, NeedsType<Integer32Or64>>
  spikelet::listed(Kokkos::View<bool*>());
  // error: WrongRank<values, Has<2>, Needs<1>>
  lu.in_kernel(exec).factor(good, vector);
  // error: WrongValueType<work, Holds<float>, NeedsType<double>>
  lu.in_kernel(exec).solve(vector, vector, vector, singles);
  // error: WrongValueType<pivots, Holds<double>, NeedsType<int>>
  spikelet::dense::lu_factor(good, vector, vector);
  // error: WrongValueType<x, Holds<float>, NeedsType<double>>
  spikelet::dense::lu_solve(good, Kokkos::View<int*>(), singles);
}
