// Why a batched call does not compile: see detail/common/arguments/wrong_type.hpp.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/wrong_types.hpp>
#include <spikelet/eigen/concepts.hpp>
#include <spikelet/eigen/options.hpp>

#include <cstdint>
#include <type_traits>

namespace spikelet::detail {

namespace argument {
struct diagonal;
struct f;
struct metrics;
struct off_diagonal;
struct reflectors;
struct result;
struct sizes;
struct values;
struct vectors;
}  // namespace argument

namespace eigen {

/// The calls inside a kernel have the same names, and both kinds may be in scope.
template <class First>
concept NotInKernel =
    !std::is_array_v<First> && !Kokkos::is_team_handle_v<First> && (rank_or_none<First> != 2);

template <class S, class Exec>
using CheckStatus = CheckOutput<argument::status, S, Status, Exec, 1>;

template <class W, class T, class Exec>
using CheckEigenvalues = CheckOutput<argument::eigenvalues, W, RealOf<T>, Exec, 2>;

template <class V, class T, class Exec>
using CheckEigenvectors = CheckOutput<argument::eigenvectors, V, T, Exec, 3>;

/// A solver's outputs after the eigenvalues: eigenvectors, statuses, both or neither.
template <class T, class Exec, class... Outputs>
struct CheckOptional {
  using type = void;
};
template <class T, class Exec, class One>
struct CheckOptional<T, Exec, One> {
  using type =
      std::conditional_t<rank_or_none<One> == 1 || std::is_same_v<ValueOrNone<One>, Status>,
                         CheckStatus<One, Exec>, CheckEigenvectors<One, T, Exec>>;
};
template <class T, class Exec, class V, class S>
struct CheckOptional<T, Exec, V, S> {
  using type = FirstCauseOrNone<CheckEigenvectors<V, T, Exec>, CheckStatus<S, Exec>>;
};

template <class Exec, class E, class Sizes>
using WrongSetUp = FirstCause<CheckOwnExec<E, Exec>,
                              Unless<std::is_convertible_v<const Sizes&, std::int64_t>,
                                     CheckInput<argument::sizes, Sizes, Integer32Or64, Exec, 1>>>;

template <class T, class Exec, class E, class A, class W, class... Rest>
using WrongSolve =
    FirstCause<CheckOwnExec<E, Exec>, CheckInput<argument::matrices, A, T, Exec, 3>,
               CheckEigenvalues<W, T, Exec>, typename CheckOptional<T, Exec, Rest...>::type>;

template <class T, class Exec, class E, class A, class D, class Off, class H, class... S>
using WrongTred1 =
    FirstCause<CheckOwnExec<E, Exec>, CheckInput<argument::matrices, A, T, Exec, 3>,
               CheckOutput<argument::diagonal, D, RealOf<T>, Exec, 2>,
               CheckOutput<argument::off_diagonal, Off, RealOf<T>, Exec, 2>,
               CheckOutput<argument::reflectors, H, T, Exec, 3>, CheckStatus<S, Exec>...>;

template <class T, class Exec, class E, class D, class Off, class W, class... Rest>
using WrongQl =
    FirstCause<CheckOwnExec<E, Exec>, CheckInput<argument::diagonal, D, RealOf<T>, Exec, 2>,
               CheckInput<argument::off_diagonal, Off, RealOf<T>, Exec, 2>,
               CheckEigenvalues<W, T, Exec>, typename CheckOptional<T, Exec, Rest...>::type>;

template <class T, class Exec, class E, class H, class V>
using WrongBackTransform =
    FirstCause<CheckOwnExec<E, Exec>, CheckInput<argument::reflectors, H, T, Exec, 3>,
               CheckOutput<argument::vectors, V, T, Exec, 3>>;

template <class A, class Exec>
using CheckMatrices = CheckInput<argument::matrices, A, FloatDoubleOrKokkosComplex, Exec, 3>;

template <class Exec, class A, class W, class V, class... S>
using WrongEigen =
    FirstCause<CheckExec<Exec>, CheckMatrices<A, Exec>, CheckEigenvalues<W, ValueOrNone<A>, Exec>,
               CheckEigenvectors<V, ValueOrNone<A>, Exec>, CheckStatus<S, Exec>...>;

template <class Exec, class A, class W, class... S>
using WrongEigenvalues =
    FirstCause<CheckExec<Exec>, CheckMatrices<A, Exec>, CheckEigenvalues<W, ValueOrNone<A>, Exec>,
               CheckStatus<S, Exec>...>;

template <class B, class T, class Exec>
using CheckMetrics = CheckInput<argument::metrics, B, T, Exec, 3>;

template <class T, class Exec, class E, class B, class... S>
using WrongFactor =
    FirstCause<CheckOwnExec<E, Exec>, CheckMetrics<B, T, Exec>, CheckStatus<S, Exec>...>;

template <class T, class Exec, class E, class A, class B, class W, class... Rest>
using WrongFactorAndSolve =
    FirstCause<CheckOwnExec<E, Exec>, CheckInput<argument::matrices, A, T, Exec, 3>,
               CheckMetrics<B, T, Exec>, CheckEigenvalues<W, T, Exec>,
               typename CheckOptional<T, Exec, Rest...>::type>;

template <class Exec, class A, class B, class W, class V, class... S>
using WrongGeneralized =
    FirstCause<CheckExec<Exec>, CheckMatrices<A, Exec>, CheckMetrics<B, ValueOrNone<A>, Exec>,
               CheckEigenvalues<W, ValueOrNone<A>, Exec>,
               CheckEigenvectors<V, ValueOrNone<A>, Exec>, CheckStatus<S, Exec>...>;

template <class Exec, class A, class B, class W, class... S>
using WrongGeneralizedValues =
    FirstCause<CheckExec<Exec>, CheckMatrices<A, Exec>, CheckMetrics<B, ValueOrNone<A>, Exec>,
               CheckEigenvalues<W, ValueOrNone<A>, Exec>, CheckStatus<S, Exec>...>;

template <class Name>
struct NotARealFunction;

template <class F, class T>
using CheckFunction = Unless<RealFunction<F, RealOf<T>>, NotARealFunction<argument::f>>;

template <class Exec, class A, class F, class X, class... S>
using WrongFunction =
    FirstCause<CheckExec<Exec>, CheckMatrices<A, Exec>, CheckFunction<F, ValueOrNone<A>>,
               CheckOutput<argument::result, X, ValueOrNone<A>, Exec, 3>, CheckStatus<S, Exec>...>;

template <class T, class Exec, class E, class A, class F, class W, class X, class... S>
using WrongOwnFunction =
    FirstCause<CheckOwnExec<E, Exec>, CheckInput<argument::matrices, A, T, Exec, 3>,
               CheckFunction<F, T>, CheckOutput<argument::values, W, RealOf<T>, Exec, 2>,
               CheckOutput<argument::result, X, T, Exec, 3>, CheckStatus<S, Exec>...>;

}  // namespace eigen
}  // namespace spikelet::detail
