// Why a banded call does not compile: see detail/common/arguments/wrong_type.hpp.
#pragma once

#include <spikelet/detail/common/arguments/wrong_type.hpp>

#include <type_traits>

namespace spikelet::detail {

namespace argument {
struct bands;
struct diag;
struct lower;
struct upper;
}  // namespace argument

namespace banded {

/// A solver is deduced for any view, so that its constructor can name what is wrong with it.
template <class X>
using ScalarOrDouble = std::conditional_t<ScalarType<ScalarOf<X>>, ScalarOf<X>, double>;

// `Least` is the rank of the x of one system: 1 for bands, and 2 for blocks.

template <class T, class Exec, class X, int Least>
using CheckShape = CheckInput<argument::x, X, T, Exec, Least, Least + 2>;

template <class T, class Exec, class B, class X, int Least>
using CheckSides =
    FirstCauseOrNone<CheckOutput<argument::x, X, T, Exec, Least, Least + 2>,
                     CheckInput<argument::b, B, ValueOrNone<X>, Exec, rank_or_none<X>>>;

template <class Name, class Part, class X, class Exec, int Least>
using CheckPart = CheckInput<Name, Part, ValueOrNone<X>, Exec,
                             (rank_or_none<Part> == Least + 1 ? Least : rank_or_none<X>)+1>;

template <class Exec, class Bands, class X>
using CheckBands = CheckPart<argument::bands, Bands, X, Exec, 1>;

template <class Exec, class Lower, class Diag, class Upper, class X>
using CheckBlocks = FirstCauseOrNone<CheckPart<argument::lower, Lower, X, Exec, 2>,
                                     CheckPart<argument::diag, Diag, X, Exec, 2>,
                                     CheckPart<argument::upper, Upper, X, Exec, 2>>;

template <class T, class Exec, class Bands, class B, class X>
using WrongBandedSolve =
    FirstCause<CheckExec<Exec>, CheckSides<T, Exec, B, X, 1>, CheckBands<Exec, Bands, X>>;

template <class T, class Exec, class Lower, class Diag, class Upper, class B, class X>
using WrongBlockSolve = FirstCause<CheckExec<Exec>, CheckSides<T, Exec, B, X, 2>,
                                   CheckBlocks<Exec, Lower, Diag, Upper, X>>;

template <class T, class Exec, class Bands, class X>
using WrongBandedFactors = FirstCause<CheckShape<T, Exec, X, 1>, CheckBands<Exec, Bands, X>>;

template <class T, class Exec, class Lower, class Diag, class Upper, class X>
using WrongBlockFactors =
    FirstCause<CheckShape<T, Exec, X, 2>, CheckBlocks<Exec, Lower, Diag, Upper, X>>;

template <class T, class Exec, class Bands>
using WrongNewBands = FirstCause<CheckInput<argument::bands, Bands, T, Exec, 2, 4>>;

template <class T, class Exec, class Lower, class Diag, class Upper>
using WrongNewBlocks = FirstCause<CheckInput<argument::lower, Lower, T, Exec, 3, 5>,
                                  CheckInput<argument::diag, Diag, T, Exec, 3, 5>,
                                  CheckInput<argument::upper, Upper, T, Exec, 3, 5>>;

}  // namespace banded
}  // namespace spikelet::detail
