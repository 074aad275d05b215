// Why a call inside a kernel does not compile: see detail/common/arguments/wrong_type.hpp.
#pragma once

#include <spikelet/dense/triangle.hpp>
#include <spikelet/detail/common/arguments/wrong_type.hpp>

#include <cstddef>
#include <type_traits>

namespace spikelet::detail {

namespace argument {
struct eigenvalues;
struct eigenvectors;
struct factor;
struct factors;
struct metric;
}  // namespace argument

namespace eigen {

/// The batched calls have the same names, and both kinds may be in scope.
template <class First>
concept NotBatched = !ExecutionSpace<First>;

template <class Name>
struct NeedsWorkUnlessAnArray;
template <class Name, class Given, class Needed>
struct WrongArray;

template <class Work, class T>
using CheckWork = std::conditional_t<std::is_pointer_v<Work>,
                                     CheckValue<argument::work, std::remove_pointer_t<Work>, T>,
                                     CheckOutput<argument::work, Work, T, InKernel, 1>>;

template <class A, class W, class V, class Work, class... Team>
using WrongEigenViews =
    FirstCause<CheckTeam<Team>...,
               CheckInput<argument::matrix, A, FloatDoubleOrKokkosComplex, InKernel, 2>,
               CheckOutput<argument::eigenvalues, W, RealOf<ValueOrNone<A>>, InKernel, 1>,
               CheckOutput<argument::eigenvectors, V, ValueOrNone<A>, InKernel, 2>,
               CheckWork<Work, ValueOrNone<A>>>;

template <class A, class W, class Work, class... Team>
using WrongEigenvalueViews =
    FirstCause<CheckTeam<Team>...,
               CheckOutput<argument::matrix, A, FloatDoubleOrKokkosComplex, InKernel, 2>,
               CheckOutput<argument::eigenvalues, W, RealOf<ValueOrNone<A>>, InKernel, 1>,
               CheckWork<Work, ValueOrNone<A>>>;

template <class Work, class A>
using CheckWorkView = CheckOutput<argument::work, Work, ValueOrNone<A>, InKernel, 1>;

template <class A, class B, class W, class V, class Work, class... Team>
using WrongGeneralizedViews = FirstCause<
    CheckTeam<Team>..., CheckInput<argument::matrix, A, FloatDoubleOrKokkosComplex, InKernel, 2>,
    CheckOutput<argument::metric, B, ValueOrNone<A>, InKernel, 2>,
    CheckOutput<argument::eigenvalues, W, RealOf<ValueOrNone<A>>, InKernel, 1>,
    CheckOutput<argument::eigenvectors, V, ValueOrNone<A>, InKernel, 2>, CheckWorkView<Work, A>>;

template <class A, class B, class W, class Work, class... Team>
using WrongGeneralizedValueViews =
    FirstCause<CheckTeam<Team>...,
               CheckOutput<argument::matrix, A, FloatDoubleOrKokkosComplex, InKernel, 2>,
               CheckOutput<argument::metric, B, ValueOrNone<A>, InKernel, 2>,
               CheckOutput<argument::eigenvalues, W, RealOf<ValueOrNone<A>>, InKernel, 1>,
               CheckWorkView<Work, A>>;

template <class A, class L, class Work, class... Team>
using WrongCholesky = FirstCause<
    CheckTeam<Team>..., CheckInput<argument::matrix, A, FloatDoubleOrKokkosComplex, InKernel, 2>,
    CheckOutput<argument::factor, L, ValueOrNone<A>, InKernel, 2>, CheckWorkView<Work, A>>;

template <class Exec, class A, class L, class... S>
using WrongBatchedCholesky =
    FirstCause<CheckExec<Exec>,
               CheckInput<argument::matrices, A, FloatDoubleOrKokkosComplex, Exec, 3>,
               CheckOutput<argument::factors, L, ValueOrNone<A>, Exec, 3>,
               CheckOutput<argument::status, S, Status, Exec, 1>...>;

template <class Name, class Given, class Needed>
using CheckArray =
    Unless<std::is_same_v<Given, Needed>, WrongArray<Name, Given, NeedsType<Needed>>>;

template <class A, class W, class V>
struct CheckArrays {
  using type = NeedsWorkUnlessAnArray<argument::matrix>;
};
template <class T, std::size_t N, std::size_t Columns, class W, class V>
struct CheckArrays<T[N][Columns], W, V> {
  using type = FirstCauseOrNone<CheckValue<argument::matrix, T, FloatDoubleOrKokkosComplex>,
                                CheckArray<argument::matrix, T[N][Columns], T[N][N]>,
                                CheckArray<argument::eigenvalues, W, RealOf<T>[N]>,
                                CheckArray<argument::eigenvectors, V, T[N][N]>>;
};

template <class A, class W, class V>
using WrongEigenArrays = FirstCause<
    typename CheckArrays<A, std::remove_reference_t<W>, std::remove_reference_t<V>>::type>;

}  // namespace eigen
}  // namespace spikelet::detail
