#include <spikelet/block_jacobi.hpp>

using Exec = Kokkos::DefaultExecutionSpace;
template <class Data>
using View = Kokkos::View<Data>;
template <class T>
using Csr = spikelet::CsrView<T, int, int, Exec::memory_space>;

template <class B>
concept Applies =
    requires(const spikelet::BlockJacobi<double>& m, B b) { m.apply(Exec(), b, View<double*>()); };
static_assert(Applies<View<const double*>> && !Applies<View<float*>>);

void wrong_preconditioners(spikelet::BlockJacobi<double>& m) {
  const Exec exec;
  // error: NotACsrViewOrCrsMatrix<matrix,
  spikelet::BlockJacobi dense(exec, View<double**>(), {.block_size = 2});
  // error: WrongValueType<matrix, Holds<int>, NeedsType<FloatDoubleOrKokkosComplex>>
  spikelet::BlockJacobi integers(exec, Csr<int>(), spikelet::BlockJacobiOptions{});
  // error: WrongExecutionSpace<exec, int,
  spikelet::BlockJacobi no_space(0, Csr<double>());
  // error: WrongValueType<block_offsets, Holds<double>, NeedsType<Integer32Or64>>
  spikelet::BlockJacobi given(exec, Csr<float>(), View<double*>());
  // error: WrongValueType<matrix, Holds<float>, NeedsType<double>>
  m.update(exec, Csr<float>());
  // error: WrongValueType<matrix, Holds<float>, NeedsType<double>>
  m.rebuild(exec, spikelet::BsrView<float, int, int, Exec::memory_space>());
  // error: NotACsrViewOrCrsMatrix<matrix, int>
  m.rebuild(exec, 0);
  // error: WrongRank<b, Has<3>, Needs<1, 2>>
  m.apply(exec, View<double***>(), View<double*>());
  // error: IsConstButWritten<x>
  m.apply(exec, 1, View<double*>(), 0, View<const double*>(), spikelet::Op::transposed);
  // error: WrongValueType<offset_type, Holds<float>, NeedsType<Integer32Or64>>
  m.to_csr<int, float>(exec);
}

void wrong_inverses(const Kokkos::TeamPolicy<Exec>::member_type& team) {
  const Exec exec;
  const View<double***> batch;
  const View<double**> matrix;
  // error: WrongRank<matrices, Has<2>, Needs<3>>
  spikelet::batched_inverse(exec, matrix, batch, spikelet::InverseOptions{});
  // error: WrongValueType<status, Holds<int>, NeedsType<Status>>
  spikelet::batched_inverse(exec, batch, batch, View<int*>());
  // error: WrongMaxSize<Has<17>, Needs<1, 16>>
  spikelet::dense::inverse<17>(matrix, matrix);
  // error: WrongValueType<inverse, Holds<float>, NeedsType<double>>
  spikelet::dense::inverse<4>(team, matrix, View<float**>());
  // error: IsConstButWritten<matrix>
  spikelet::invert_in_place<4>(View<const double**>());
  // error: NotATeamHandle<team>
  spikelet::invert_in_place<4>(0, matrix);
}
