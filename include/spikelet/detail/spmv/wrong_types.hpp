// Why the arguments of a product have the wrong types. One twin serves all overloads of a name.
#pragma once

#include <spikelet/detail/common/arguments/csr_ref.hpp>
#include <spikelet/detail/common/arguments/wrong_type.hpp>
#include <spikelet/detail/common/arithmetic.hpp>
#include <spikelet/detail/spmv/views.hpp>
#include <spikelet/spmv/masks.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail {

namespace argument {
struct alpha;
struct beta;
struct combine;
struct mask;
struct reduce;
struct semiring;
struct y;
struct z;
}  // namespace argument

namespace spmv_kernels {

template <class Name, class Given, class Needed>
struct DoesNotConvert;
template <class Name>
struct IsRealButMatrixOrXIsComplex;
template <class Name, class Given>
struct NotSemiregular;
template <class... Operands>
struct CalledOn;
template <class Name, class Call, class Needed>
struct GivesNoResult;
template <class Name>
struct LacksCombineOrReduce;
template <class Index, class Offset>
struct IndexAndOffset;
template <class Name, class Given, class Needed>
struct DiffersFromPlan;

template <class Name>
struct TakesNoBlocks;

template <class Matrix>
concept IsMatrix = requires { typename ViewOf<Matrix>; };

/// What the other arguments take from the matrix; harmless where it is none.
template <class Matrix>
struct MatrixOrNone {
  using Value = void;
  using Indices = void;
  template <class T, class Exec>
  using Check = NotACsrViewOrCrsMatrix<argument::matrix, Matrix>;
};
template <IsMatrix Matrix>
struct MatrixOrNone<Matrix> {
  using View = ViewOf<Matrix>;
  using Value = ValueIn<Matrix>;
  using Indices = IndexAndOffset<typename View::index_type, typename View::offset_type>;
  template <class T, class Exec>
  using Check = FirstCauseOrNone<
      CheckValue<argument::matrix, Value, std::conditional_t<IsPattern<Matrix>, AnyType, T>>,
      CheckMemory<argument::matrix, typename View::memory_space, Exec>>;
};

template <class Given, class Needed>
concept Converts = std::is_convertible_v<Given&, Needed>;
template <class Given, class Needed>
concept Casts = requires(const Given& given) { static_cast<Needed>(given); };
template <class Operation, class A, class B, class Z>
concept Gives = requires(const Operation& operation, const A& a, const B& b) {
  static_cast<Z>(operation(a, b));
};
template <class Combine, class Matrix, class X, class Z>
concept Combines = Gives<Combine, ValueIn<Matrix>, X, Z> ||
                   (!IsBsr<Matrix> &&
                    requires(const Combine& combine, const ValueIn<Matrix>& a, const X& x,
                             std::int64_t index) { static_cast<Z>(combine(a, x, index, index)); });

template <class Name, class Given, class Needed>
using CheckConverts =
    Unless<Converts<Given, Needed>, DoesNotConvert<Name, Given, NeedsType<Needed>>>;
template <class Name, class T>
using CheckSemiregular = Unless<std::semiregular<T>, NotSemiregular<Name, Holds<T>>>;

/// Checks `exec` and a matrix of `T`, for a plan of these `Indices` on `PlanExec`, or for none.
template <class PlanExec, class Indices, class Given, class Matrix, class T>
struct CheckMatrix {
  using Exec = PlanExec;
  using Own = typename MatrixOrNone<Matrix>::Indices;
  using type = FirstCauseOrNone<
      Unless<IsMatrix<Matrix>, NotACsrViewOrCrsMatrix<argument::matrix, Matrix>>,
      CheckConverts<argument::exec, Given, Exec>,
      typename MatrixOrNone<Matrix>::template Check<T, Exec>,
      Unless<std::is_same_v<Own, Indices>, DiffersFromPlan<argument::matrix, Own, Indices>>>;
};
template <class Given, class Matrix, class T>
struct CheckMatrix<void, void, Given, Matrix, T> {
  using Exec = Given;
  using type =
      FirstCauseOrNone<CheckExec<Exec>, typename MatrixOrNone<Matrix>::template Check<T, Exec>>;
};

/// The first two parameters are those of `CheckMatrix`; the others are the call's, without `op`.
template <class... Arguments>
struct CheckScaled {
  using type = void;
};
template <class PlanExec, class Indices, class Given, class Alpha, class Matrix, class X,
          class Beta, class Y>
struct CheckScaled<PlanExec, Indices, Given, Alpha, Matrix, X, Beta, Y> {
  using Scalar = FloatDoubleOrKokkosComplex;
  using Head = CheckMatrix<PlanExec, Indices, Given, Matrix, Scalar>;
  using T = ValueOrNone<Y>;
  using type = FirstCauseOrNone<
      typename Head::type, CheckInput<argument::x, X, Scalar, typename Head::Exec, 1, 2>,
      CheckOutput<argument::y, Y, Scalar, typename Head::Exec, 1, 2>,
      Unless<is_complex<T> || !(is_complex<AsScalar<typename MatrixOrNone<Matrix>::Value>> ||
                                is_complex<ValueOrNone<X>>),
             IsRealButMatrixOrXIsComplex<argument::y>>,
      CheckConverts<argument::alpha, Alpha, T>, CheckConverts<argument::beta, Beta, T>>;
};

/// Likewise.
template <class... Arguments>
struct CheckGeneralized {
  using type = void;
};
template <class PlanExec, class Indices, class Given, class Matrix, class X, class Y, class Z,
          class Combine, class Reduce>
struct CheckGeneralized<PlanExec, Indices, Given, Matrix, X, Y, Z, Combine, Reduce> {
  using Head = CheckMatrix<PlanExec, Indices, Given, Matrix, AnyType>;
  using Value = typename MatrixOrNone<Matrix>::Value;
  using T = StoredOrNone<Z>;
  using type = FirstCauseOrNone<
      typename Head::type, CheckInput<argument::x, X, AnyType, typename Head::Exec, 1, 2>,
      CheckInput<argument::y, Y, AnyType, typename Head::Exec, 1, 2>,
      CheckOutput<argument::z, Z, AnyType, typename Head::Exec, 1, 2>,
      CheckSemiregular<argument::matrix, Value>, CheckSemiregular<argument::x, StoredOrNone<X>>,
      CheckSemiregular<argument::z, T>,
      Unless<Casts<StoredOrNone<Y>, T>,
             DoesNotConvert<argument::y, Holds<StoredOrNone<Y>>, NeedsType<T>>>,
      Unless<Combines<Combine, Matrix, StoredOrNone<X>, T>,
             GivesNoResult<argument::combine, CalledOn<Value, StoredOrNone<X>>, NeedsType<T>>>,
      Unless<Gives<Reduce, T, T, T>,
             GivesNoResult<argument::reduce, CalledOn<T, T>, NeedsType<T>>>>;
};

template <class Semiring, class... Before>
struct CheckSemiring {
  using type = LacksCombineOrReduce<argument::semiring>;
};
template <class Semiring, class... Before>
  requires requires { typename CalledOn<decltype(Semiring::combine), decltype(Semiring::reduce)>; }
struct CheckSemiring<Semiring, Before...>
    : CheckGeneralized<Before..., decltype(Semiring::combine), decltype(Semiring::reduce)> {};

template <class PlanExec, class Indices, class Given, class Matrix, class X, class Y, class Z,
          class Semiring>
struct CheckGeneralized<PlanExec, Indices, Given, Matrix, X, Y, Z, Semiring>
    : CheckSemiring<Semiring, PlanExec, Indices, Given, Matrix, X, Y, Z> {};

/// `Check` with the `Rest` of its parameters added, but for `op`, which may come second or last.
template <class Check, class... Rest>
struct WithoutOp : Check {};
template <template <class...> class Check, class... Kept, class Next, class... Rest>
struct WithoutOp<Check<Kept...>, Next, Rest...>
    : WithoutOp<std::conditional_t<Converts<Next, Op>, Check<Kept...>, Check<Kept..., Next>>,
                Rest...> {};

/// The same for a mask, which follows the operations.
template <class PlanExec, class Indices, class Given, class Matrix, class... Kept, class Flags,
          class... Rest>
struct WithoutOp<CheckGeneralized<PlanExec, Indices, Given, Matrix, Kept...>, RowMask<Flags>,
                 Rest...> {
  using type = FirstCauseOrNone<
      typename WithoutOp<CheckGeneralized<PlanExec, Indices, Given, Matrix, Kept...>,
                         AllRows>::type,
      CheckInput<argument::mask, Flags, AnyType, Given, 1>>;
};
template <class PlanExec, class Indices, class Given, class Matrix, class... Kept, class... Rest>
struct WithoutOp<CheckGeneralized<PlanExec, Indices, Given, Matrix, Kept...>, AllRows, Rest...> {
  using type =
      FirstCauseOrNone<typename CheckGeneralized<PlanExec, Indices, Given, Matrix, Kept...>::type,
                       Unless<!IsBsr<Matrix>, TakesNoBlocks<argument::mask>>>;
};

template <class PlanExec, class Indices, class... Arguments>
using WrongScaled =
    FirstCause<typename WithoutOp<CheckScaled<PlanExec, Indices>, Arguments...>::type>;

template <class PlanExec, class Indices, class... Arguments>
using WrongGeneralized =
    FirstCause<typename WithoutOp<CheckGeneralized<PlanExec, Indices>, Arguments...>::type>;

template <class PlanExec, class Indices, class Given, class Matrix>
using WrongPlan = FirstCause<typename CheckMatrix<PlanExec, Indices, Given, Matrix, AnyType>::type>;

template <class T, class Exec, class Indices, class Given, class Matrix>
using WrongTranspose = FirstCause<CheckCsr<argument::matrix, Matrix, T, Exec>,
                                  typename CheckMatrix<Exec, Indices, Given, Matrix, T>::type>;

/// No plan's type follows from these, and the default space's constructor refuses them.
template <class Exec, class Matrix>
concept NamesNoPlan =
    !IsMatrix<Matrix> || !(ExecutionSpace<Exec> || Converts<Exec, Kokkos::DefaultExecutionSpace>);

}  // namespace spmv_kernels
}  // namespace spikelet::detail
