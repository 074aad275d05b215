// Why a tridiagonal call does not compile: see detail/common/arguments/wrong_type.hpp.
#pragma once

#include <spikelet/detail/common/arguments/wrong_type.hpp>

#include <type_traits>

namespace spikelet::detail {

namespace argument {
struct lower;
struct diag;
struct upper;
}  // namespace argument

namespace tridiagonal {

/// A solver is deduced for any view, so that its constructor can name what is wrong with it.
template <class X>
using ScalarOrDouble = std::conditional_t<ScalarType<ValueOf<X>>, ValueOf<X>, double>;

template <class T, class Exec, class X>
using WrongShapeSource = FirstCause<CheckInput<argument::x, X, T, Exec, 1, 3>>;

template <class Name, class Band, class X, class Exec>
using CheckBand =
    CheckInput<Name, Band, ValueOrNone<X>, Exec, (rank_or_none<Band> == 1 ? 1 : rank_or_none<X>)>;

template <class T, class Exec, class Lower, class Diag, class Upper, class B, class X,
          int MostRank = 3>
using CheckSolve = FirstCauseOrNone<
    CheckOutput<argument::x, X, T, Exec, 1, MostRank>, CheckBand<argument::lower, Lower, X, Exec>,
    CheckBand<argument::diag, Diag, X, Exec>, CheckBand<argument::upper, Upper, X, Exec>,
    CheckInput<argument::b, B, ValueOrNone<X>, Exec, rank_or_none<X>>>;

template <class T, class Exec, class Lower, class Diag, class Upper, class B, class X>
using WrongSolve = FirstCause<CheckExec<Exec>, CheckSolve<T, Exec, Lower, Diag, Upper, B, X>>;

/// `TeamCause` is `void` for a call with no team.
template <class Lower, class Diag, class Upper, class B, class X, class Work,
          class TeamCause = void>
using WrongInKernel =
    FirstCause<TeamCause,
               CheckSolve<FloatDoubleOrKokkosComplex, InKernel, Lower, Diag, Upper, B, X, 1>,
               CheckOutput<argument::work, Work, ValueOrNone<X>, InKernel, 1>>;

template <class TeamHandle, class Lower, class Diag, class Upper, class B, class X, class Work>
using WrongInTeam = WrongInKernel<Lower, Diag, Upper, B, X, Work, CheckTeam<TeamHandle>>;

}  // namespace tridiagonal
}  // namespace spikelet::detail
