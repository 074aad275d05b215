// Compile errors that name the wrong argument. Each public call has a deleted twin, whose template
// parameter `Cause` exists only where an argument fails its concept. The compiler's one error then
// ends in, say, `Cause = WrongRank<argument::x, Has<3>, Needs<1, 2>>`, and the call stays invalid
// to a `requires`, as it would not with a `static_assert`.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/core/failures.hpp>

#include <type_traits>

namespace spikelet::detail {

/// The names of arguments. A job adds those that only it has.
namespace argument {
struct b;
struct exec;
struct matrices;
struct matrix;
struct status;
struct team;
struct work;
struct x;
}  // namespace argument

template <class Name>
struct NotAnExecutionSpace;
template <class Name, class Given, class Needed>
struct WrongExecutionSpace;
template <class Name>
struct NotATeamHandle;
template <class Name, class Given>
struct NotAView;
template <int Rank>
struct Has;
template <int... LeastAndMostRank>
struct Needs;
template <class Name, class Given, class Needed>
struct WrongRank;
template <class T>
struct Holds;
template <class T>
struct NeedsType;
template <class Name, class Given, class Needed>
struct WrongValueType;
template <class Name>
struct IsStdComplexButAKernelNeedsKokkosComplex;
template <class Name>
struct IsConstButWritten;
template <class Name, class Memory, class Exec>
struct MemoryOutOfReach;

/// In place of a value type. Their names end up in the error.
struct AnyType;
struct FloatDoubleOrKokkosComplex;
struct Integer32Or64;

/// In place of an execution space, for calls inside a kernel.
struct InKernel {};

/// `Cause` unless `holds`. In all of these, `void` means that nothing is wrong.
template <bool holds, class Cause>
using Unless = std::conditional_t<holds, void, Cause>;

template <class... Causes>
struct FirstCauseOf {};
template <class Cause, class... Rest>
struct FirstCauseOf<Cause, Rest...> {
  using type = Cause;
};
template <class... Rest>
struct FirstCauseOf<void, Rest...> : FirstCauseOf<Rest...> {};

/// Names no type if nothing is wrong.
template <class... Causes>
using FirstCause = typename FirstCauseOf<Causes...>::type;

/// What the other arguments take from a view; harmless where that view is the wrong one.
template <class View>
struct TraitsOrNone {
  using Value = void;
  static constexpr int rank = 0;
};
template <class View>
  requires Kokkos::is_view_v<View>
struct TraitsOrNone<View> {
  using Value = ValueOf<View>;
  static constexpr int rank = static_cast<int>(View::rank);
};
template <class View>
using StoredOrNone = typename TraitsOrNone<View>::Value;
template <class View>
using ValueOrNone = AsScalar<StoredOrNone<View>>;
template <class View>
inline constexpr int rank_or_none = TraitsOrNone<View>::rank;

template <class Name, class Given, class T>
using CheckValue =
    Unless<std::is_same_v<AsScalar<Given>, AsScalar<T>> || std::is_same_v<T, AnyType> ||
               (std::is_same_v<T, FloatDoubleOrKokkosComplex> && ScalarType<AsScalar<Given>>) ||
               (std::is_same_v<T, Integer32Or64> && IndexType<Given>),
           WrongValueType<Name, Holds<Given>, NeedsType<T>>>;

template <class Exec, class Memory>
concept CannotReach = ExecutionSpace<Exec> &&
                      !static_cast<bool>(Kokkos::SpaceAccessibility<Exec, Memory>::accessible);

template <class Name, class Memory, class Exec>
using CheckMemory = Unless<!CannotReach<Exec, Memory>, MemoryOutOfReach<Name, Memory, Exec>>;

template <class... Causes>
using FirstCauseOrNone = std::remove_pointer_t<FirstCause<Causes..., void*>>;

template <class Name, class View, class T, class Exec, int Least, int Most, bool written>
struct CheckView {
  using type = NotAView<Name, View>;
};
template <class Name, class View, class T, class Exec, int Least, int Most, bool written>
  requires Kokkos::is_view_v<View>
struct CheckView<Name, View, T, Exec, Least, Most, written> {
  static constexpr int rank = rank_or_none<View>;
  using Ranks = std::conditional_t<Least == Most, Needs<Least>, Needs<Least, Most>>;
  using type = FirstCauseOrNone<
      Unless<(Least <= rank && rank <= Most), WrongRank<Name, Has<rank>, Ranks>>,
      CheckValue<Name, ValueOf<View>, T>,
      Unless<!std::is_same_v<Exec, InKernel> || std::is_same_v<ValueOf<View>, ScalarOf<View>>,
             IsStdComplexButAKernelNeedsKokkosComplex<Name>>,
      Unless<!written || !std::is_const_v<typename View::value_type>, IsConstButWritten<Name>>,
      CheckMemory<Name, typename View::memory_space, Exec>>;
};

template <class Exec>
using CheckExec = Unless<ExecutionSpace<Exec>, NotAnExecutionSpace<argument::exec>>;

/// For a member of a class that was made for `Exec`.
template <class Given, class Exec>
using CheckOwnExec = Unless<std::is_convertible_v<const Given&, Exec>,
                            WrongExecutionSpace<argument::exec, Given, NeedsType<Exec>>>;

template <class TeamHandle>
using CheckTeam = Unless<Kokkos::is_team_handle_v<TeamHandle>, NotATeamHandle<argument::team>>;

/// Keeps a twin from a valid call that has its options where the twin has another argument.
template <class Given, class Options>
concept OtherThan = !std::is_convertible_v<const Given&, Options>;

/// Why `InputView<View, T, Exec, Least, Most>` fails.
template <class Name, class View, class T, class Exec, int Least, int Most = Least>
using CheckInput = typename CheckView<Name, View, T, Exec, Least, Most, false>::type;

/// Why `OutputView<View, T, Exec, Least, Most>` fails.
template <class Name, class View, class T, class Exec, int Least, int Most = Least>
using CheckOutput = typename CheckView<Name, View, T, Exec, Least, Most, true>::type;

template <class Exec, class Statuses>
using WrongStatuses =
    FirstCause<CheckExec<Exec>, CheckInput<argument::status, Statuses, Status, Exec, 1>>;

}  // namespace spikelet::detail
