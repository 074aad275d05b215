// Why a call of the inverse has the wrong types. See detail/common/wrong_type.hpp.
#pragma once

#include <spikelet/detail/common/wrong_type.hpp>

#include <concepts>
#include <type_traits>

namespace spikelet::detail {

namespace argument {
struct inverse;
struct inverses;
struct matrices;
struct team;
}  // namespace argument

/// Keeps a twin from a valid call that has its options where the twin has another argument.
template <class Given, class Options>
concept OtherThan = !std::is_convertible_v<const Given&, Options>;

namespace inverse {

template <class Name>
struct NotATeamHandle;
template <class Given, class Needed>
struct WrongMaxSize;

/// A rank-2 View of `T` or `const T`.
template <class View, class T>
concept MatrixOf = Kokkos::is_view_v<View> && (static_cast<int>(View::rank) == 2) &&
                   std::same_as<ValueOf<View>, T>;

template <class Exec, class Matrices, class Inverses, class... Statuses>
using WrongBatch =
    FirstCause<CheckExec<Exec>,
               CheckInput<argument::matrices, Matrices, FloatDoubleOrKokkosComplex, Exec, 3>,
               CheckOutput<argument::inverses, Inverses, ValueOrNone<Matrices>, Exec, 3>,
               CheckOutput<argument::status, Statuses, Status, Exec, 1>...>;

template <int MaxSize, int Most, class... TeamHandle>
using CheckCaller = FirstCauseOrNone<
    Unless<(1 <= MaxSize && MaxSize <= Most), WrongMaxSize<Has<MaxSize>, Needs<1, Most>>>,
    Unless<Kokkos::is_team_handle_v<TeamHandle>, NotATeamHandle<argument::team>>...>;

template <int MaxSize, int Most, class Matrix, class... TeamHandle>
using WrongInPlace =
    FirstCause<CheckCaller<MaxSize, Most, TeamHandle...>,
               CheckOutput<argument::matrix, Matrix, FloatDoubleOrKokkosComplex, InKernel, 2>>;

template <int MaxSize, int Most, class Matrix, class Inverse, class... TeamHandle>
using WrongInverse =
    FirstCause<CheckCaller<MaxSize, Most, TeamHandle...>,
               CheckInput<argument::matrix, Matrix, FloatDoubleOrKokkosComplex, InKernel, 2>,
               CheckOutput<argument::inverse, Inverse, ValueOrNone<Matrix>, InKernel, 2>>;

}  // namespace inverse
}  // namespace spikelet::detail
