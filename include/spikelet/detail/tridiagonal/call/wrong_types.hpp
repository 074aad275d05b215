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

/// Stands for a `PerSystem` in a twin.
struct AnyPerSystem {
  struct Ignored {
    Ignored() = default;
    template <class View>
    Ignored(const View& /*view*/) {}
  };
  Ignored shifts{};
  Ignored lengths{};
};

/// A solver is deduced for any view, so that its constructor can name what is wrong with it.
template <class X>
using ScalarOrDouble = std::conditional_t<ScalarType<ScalarOf<X>>, ScalarOf<X>, double>;

template <class T, class Exec, class X, int MostRank = 4>
using WrongShapeSource = FirstCause<CheckInput<argument::x, X, T, Exec, 1, MostRank>>;

/// The real type of `X` if `Diag` has that, and else the scalar of `X`.
template <class Diag, class X>
using MatrixScalar = std::conditional_t<std::is_same_v<ValueOrNone<Diag>, RealOf<ValueOrNone<X>>>,
                                        ValueOrNone<Diag>, ValueOrNone<X>>;

/// `T`, or the complex type of `X` if that has parts of `T`.
template <class T, class X>
using SideScalar = std::conditional_t<std::is_same_v<RealOf<ValueOrNone<X>>, T>, ValueOrNone<X>, T>;

template <class Name, class Band, class T, class X, class Exec>
using CheckBand =
    CheckInput<Name, Band, T, Exec,
               (rank_or_none<Band> == 1 || rank_or_none<X> < 2 ? 1 : rank_or_none<X> - 1),
               (rank_or_none<Band> == 1 ? 1 : rank_or_none<X>)>;

template <class T, class Exec, class Lower, class Diag, class Upper, class X>
using CheckBands = FirstCauseOrNone<CheckBand<argument::lower, Lower, T, X, Exec>,
                                    CheckBand<argument::diag, Diag, T, X, Exec>,
                                    CheckBand<argument::upper, Upper, T, X, Exec>>;

template <class B, class X, class Exec>
using CheckRhs = CheckInput<argument::b, B, ValueOrNone<X>, Exec, rank_or_none<X>>;

/// `Matrix` is the scalar that the diagonals need.
template <class T, class Exec, class Lower, class Diag, class Upper, class B, class X, int MostRank,
          class Matrix = ValueOrNone<X>>
using CheckSolve =
    FirstCauseOrNone<CheckOutput<argument::x, X, T, Exec, 1, MostRank>,
                     CheckBands<Matrix, Exec, Lower, Diag, Upper, X>, CheckRhs<B, X, Exec>>;

template <class T, class Exec, class Lower, class Diag, class Upper, class B, class X>
using WrongSolve =
    FirstCause<CheckExec<Exec>,
               CheckSolve<T, Exec, Lower, Diag, Upper, B, X, 4, MatrixScalar<Diag, X>>>;

template <class T, class Exec, class Lower, class Diag, class Upper, class X>
using WrongFactoring = FirstCause<CheckOutput<argument::x, X, SideScalar<T, X>, Exec, 1, 4>,
                                  CheckBands<T, Exec, Lower, Diag, Upper, X>>;

template <class T, class Exec, class Lower, class Diag, class Upper, int MostRank = 4>
using WrongBands = FirstCause<CheckInput<argument::lower, Lower, T, Exec, 1, MostRank>,
                              CheckInput<argument::diag, Diag, T, Exec, 1, MostRank>,
                              CheckInput<argument::upper, Upper, T, Exec, 1, MostRank>>;

template <class T, class Exec, class B, class X>
using WrongSides =
    FirstCause<CheckOutput<argument::x, X, SideScalar<T, X>, Exec, 1, 4>, CheckRhs<B, X, Exec>>;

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
