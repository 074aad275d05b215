#include <spikelet/spmv.hpp>

void wrong_calls() {
  using spikelet::Op;
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<int*> indices;
  const Kokkos::View<double*> v;
  const Kokkos::View<const double*> fixed;
  const Kokkos::View<double***> cube;
  const Kokkos::View<Kokkos::complex<double>*> complex;
  const spikelet::CsrView A(0, indices, indices, v);
  const spikelet::CsrView wide(0, Kokkos::View<long*>(), indices, v);
  const spikelet::SpmvPlan plan(exec, A);
  const spikelet::MinPlus<double> paths;

  // error: WrongRank<x, Has<3>, Needs<1, 2>>
  spikelet::spmv(exec, 1, A, cube, 0, v);
  // error: IsConstButWritten<y>
  spikelet::spmv(exec, 1, A, v, 0, fixed, Op::transposed);
  // error: WrongValueType<x, Holds<int>, NeedsType<FloatDoubleOrKokkosComplex>>
  spikelet::spmv(exec, Op::transposed, 1, A, indices, 0, v);
  // error: IsRealButMatrixOrXIsComplex<y>
  spikelet::spmv(exec, 1, A, complex, 0, v);
  // error: DoesNotConvert<alpha,
  spikelet::spmv(exec, Kokkos::complex<double>(0, 1), A, v, 0, v);
  // error: NotAnExecutionSpace<exec>
  spikelet::spmv("N", 1, A, v, 0, v);
  // error: LacksCombineOrReduce<semiring>
  spikelet::generalized_spmv(exec, A, v, v, v, paths.combine);
  // error: GivesNoResult<reduce,
  spikelet::ordered_spmv(exec, A, v, v, v, paths.combine, 0);

  // error: NotACsrViewOrCrsMatrix<matrix,
  const spikelet::SpmvPlan of_a_vector(exec, v);
  // error: DoesNotConvert<exec,
  const spikelet::SpmvPlan on_a_vector(v, A);
  // error: DiffersFromPlan<matrix,
  plan.apply(exec, 1, wide, v, 0, v);
  // error: IsConstButWritten<z>
  plan.generalized(exec, A, v, v, fixed, paths, Op::transposed);
  // error: GivesNoResult<combine,
  plan.generalized(exec, Op::transposed, A, v, v, v, 0, paths.reduce);

  const spikelet::BsrView blocks(0, indices, indices, v, 2);
  // error: WrongRank<mask, Has<3>, Needs<1>>
  spikelet::generalized_spmv(exec, A, v, v, v, paths, spikelet::only_rows(cube));
  // error: IsConstButWritten<z>
  plan.generalized(exec, A.pattern(), v, v, fixed, paths, spikelet::only_rows(v), Op::transposed);
  // error: TakesNoBlocks<mask>
  spikelet::generalized_spmv(exec, blocks, v, v, v, paths, spikelet::AllRows{});
  // error: GivesNoResult<combine,
  spikelet::generalized_spmv(exec, blocks, v, indices, indices, spikelet::AnyParent<int>{});
  spikelet::CsrTranspose transpose(exec, A);
  // error: DiffersFromPlan<matrix,
  transpose.update(exec, wide);
}
