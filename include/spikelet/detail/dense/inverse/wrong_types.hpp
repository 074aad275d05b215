// Why a call of the inverse has the wrong types. See detail/common/arguments/wrong_type.hpp.
#pragma once

#include <spikelet/detail/common/arguments/wrong_type.hpp>

#include <concepts>
#include <type_traits>

namespace spikelet::detail {

namespace argument {
struct inverse;
struct inverses;
}  // namespace argument

namespace inverse {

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
    CheckTeam<TeamHandle>...>;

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
