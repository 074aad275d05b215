// The caller's types: the form that the driver takes them in, and the names of what is wrong with
// them.
#pragma once

#include <spikelet/detail/common/arguments/csr_ref.hpp>
#include <spikelet/detail/common/arguments/wrong_type.hpp>
#include <spikelet/detail/sparse_lu/batch.hpp>

#include <type_traits>
#include <utility>
#include <vector>

namespace spikelet::detail::argument {
struct condition;
struct growth;
struct log_size;
struct patterns;
struct sign;
struct values;
}  // namespace spikelet::detail::argument

namespace spikelet::detail::lu {

template <class Index, class Offset, class Space>
CsrPattern<Index, Offset, Space> pattern_of(const CsrPattern<Index, Offset, Space>& pattern) {
  return pattern;
}

template <CrsMatrixLike Matrix>
auto pattern_of(const Matrix& matrix) {
  return CsrView(matrix).pattern();
}

template <class Given>
using PatternOf = std::remove_cvref_t<decltype(lu::pattern_of(std::declval<const Given&>()))>;

template <class Given>
concept HasPattern = requires { typename PatternOf<Given>; };

template <class Given, class Exec>
concept PatternIn =
    HasPattern<Given> &&
    static_cast<bool>(
        Kokkos::SpaceAccessibility<Exec, typename PatternOf<Given>::memory_space>::accessible);

template <class Patterns>
auto pattern_refs(const Patterns& patterns) {
  if constexpr (HasPattern<Patterns>) {
    const auto only = ref_of(lu::pattern_of(patterns));
    return std::vector<std::remove_const_t<decltype(only)>>(1, only);
  } else {
    std::vector<decltype(ref_of(lu::pattern_of(patterns[0])))> refs(patterns.size());
    for (std::size_t i = 0; i < refs.size(); ++i) refs[i] = ref_of(lu::pattern_of(patterns[i]));
    return refs;
  }
}

template <class Values>
ValuesRef<ScalarOf<Values>> values_ref(const Values& values) {
  return {as_input<3>(values), static_cast<int>(Values::rank)};
}

template <class Values, class B, class X>
ProblemRef<ScalarOf<Values>> problem_ref(const Values& values, const B& b, const X& x, Op op) {
  return {lu::values_ref(values), as_input<3>(b), as_output<3>(x), op, static_cast<int>(B::rank)};
}

template <class B, class X>
ProblemRef<ScalarOf<B>> problem_ref(const B& b, const X& x, Op op) {
  return {{}, as_input<3>(b), as_output<3>(x), op, static_cast<int>(B::rank), false};
}

template <class View, class T>
concept VectorOf = Kokkos::is_view_v<View> && (static_cast<int>(View::rank) == 1) &&
                   std::same_as<ValueOf<View>, T>;
template <class View, class T>
concept WritableVectorOf = VectorOf<View, T> && std::same_as<typename View::value_type, T>;
template <class Given>
concept TeamHandle = Kokkos::is_team_handle_v<Given>;

template <class Name, class Given>
struct NotACsrPatternOrVectorOfThem;

template <class Patterns, class Values, class Exec>
struct CheckPatterns {
  using type = NotACsrPatternOrVectorOfThem<argument::patterns, Patterns>;
};
template <HasPattern Given, class Values, class Exec>
struct CheckPatterns<Given, Values, Exec> {
  using type = CheckMemory<argument::patterns, typename PatternOf<Given>::memory_space, Exec>;
};
template <HasPattern Given, class Values, class Exec>
struct CheckPatterns<std::vector<Given>, Values, Exec> {
  using type = FirstCauseOrNone<CheckInput<argument::values, Values, AnyType, Exec, 1>,
                                typename CheckPatterns<Given, Values, Exec>::type>;
};

/// `Given` is the type of a call's `exec`, and `Exec` the solver's.
template <class T, class Exec, class Given, class Values>
using CheckValues =
    FirstCauseOrNone<Unless<std::is_convertible_v<const Given&, Exec>,
                            WrongValueType<argument::exec, Holds<Given>, NeedsType<Exec>>>,
                     CheckInput<argument::values, Values, FloatDoubleOrKokkosComplex, Exec, 1, 2>,
                     CheckInput<argument::values, Values, T, Exec, 1, 2>>;

template <class Exec, class Values, class B, class X>
using CheckVectors =
    FirstCauseOrNone<CheckInput<argument::b, B, ValueOrNone<Values>, Exec, rank_or_none<Values>,
                                rank_or_none<Values> + 1>,
                     CheckOutput<argument::x, X, ValueOrNone<Values>, Exec, rank_or_none<B>>>;

template <class T, class Exec, class Given, class Values>
using WrongValues = FirstCause<CheckValues<T, Exec, Given, Values>>;

template <class T, class Exec, class Given, class Patterns, class Values>
using WrongBatch = FirstCause<CheckValues<T, Exec, Given, Values>,
                              typename CheckPatterns<Patterns, Values, Exec>::type>;

template <class T, class Exec, class Given, class Values, class B, class X>
using WrongProblem =
    FirstCause<CheckValues<T, Exec, Given, Values>, CheckVectors<Exec, Values, B, X>>;

template <class T, class Exec, class Given, class B, class X>
using WrongSubstitution =
    FirstCause<CheckOwnExec<Given, Exec>, CheckInput<argument::b, B, T, Exec, 1, 3>,
               CheckOutput<argument::x, X, T, Exec, rank_or_none<B>>>;

template <class T, class Exec, class Given, class Values, class Condition>
using WrongCondition = FirstCause<CheckValues<T, Exec, Given, Values>,
                                  CheckOutput<argument::condition, Condition, RealOf<T>, Exec, 1>>;

template <class T, class Exec, class Given, class Growth>
using WrongGrowth = FirstCause<CheckOwnExec<Given, Exec>,
                               CheckOutput<argument::growth, Growth, RealOf<T>, Exec, 1>>;

template <class T, class Exec, class Given, class LogSize, class Sign>
using WrongDeterminant = FirstCause<CheckOwnExec<Given, Exec>,
                                    CheckOutput<argument::log_size, LogSize, RealOf<T>, Exec, 1>,
                                    CheckOutput<argument::sign, Sign, T, Exec, 1>>;

template <class T, class Values, class Work, class... Team>
using WrongFactorInKernel =
    FirstCause<CheckTeam<Team>..., CheckInput<argument::values, Values, T, InKernel, 1>,
               CheckOutput<argument::work, Work, T, InKernel, 1>>;

template <class T, class Values, class B, class X, class Work, class... Team>
using WrongSolveInKernel =
    FirstCause<CheckTeam<Team>..., CheckInput<argument::values, Values, T, InKernel, 1>,
               CheckInput<argument::b, B, T, InKernel, 1>,
               CheckOutput<argument::x, X, T, InKernel, 1>,
               CheckOutput<argument::work, Work, T, InKernel, 1>>;

template <class Exec, class Patterns, class Values, class B, class X>
using WrongOneCall = FirstCause<CheckExec<Exec>, CheckValues<AnyType, Exec, Exec, Values>,
                                typename CheckPatterns<Patterns, Values, Exec>::type,
                                CheckVectors<Exec, Values, B, X>>;

/// A deduction from wrong arguments names a valid class, whose constructor then names the fault.
template <class Values>
using DeducedScalar =
    std::conditional_t<ScalarType<ValueOrNone<Values>>, ValueOrNone<Values>, double>;
template <class Exec>
using DeducedSpace = std::conditional_t<ExecutionSpace<Exec>, Exec, Kokkos::DefaultExecutionSpace>;

}  // namespace spikelet::detail::lu
