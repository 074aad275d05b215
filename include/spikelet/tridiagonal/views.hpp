// The views that a tridiagonal solve takes.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/detail/tridiagonal/call/arguments.hpp>

#include <concepts>

namespace spikelet {

/// A view of rank 1 to 4 that takes the solutions.
template <class X, class Exec>
concept TridiagonalSolution = OutputView<X, ScalarOf<X>, Exec, 1, 4> && ScalarType<ScalarOf<X>>;

/// A view with the rank and the scalar type of `X`.
template <class B, class X, class Exec>
concept TridiagonalRhs = InputView<B, ScalarOf<X>, Exec, static_cast<int>(X::rank)>;

/// A view with the scalar type of `X`, or its real type. It has the rank of `X`, one less if it
/// lacks `shared_axis`, or rank 1 if all systems share it.
template <class Diagonal, class X, class Exec>
concept TridiagonalBand =
    (InputView<Diagonal, ScalarOf<X>, Exec, 1, static_cast<int>(X::rank)> ||
     InputView<Diagonal, RealOf<ScalarOf<X>>, Exec, 1, static_cast<int>(X::rank)>) &&
    (static_cast<int>(Diagonal::rank) == 1 ||
     static_cast<int>(Diagonal::rank) + 1 >= static_cast<int>(X::rank));

/// Three diagonals of one scalar type.
template <class Lower, class Diag, class Upper>
concept TridiagonalMatrix =
    std::same_as<ScalarOf<Lower>, ScalarOf<Diag>> && std::same_as<ScalarOf<Upper>, ScalarOf<Diag>>;

/// Optional views with an entry for each system, given as `{.shifts = s, .lengths = n}`. Each has
/// the axes of `x` but `axis`; or also lacks `shared_axis`; or has rank 1, in the order of the
/// statuses. `T` is the scalar of the matrix. The views must live until the solve has run.
template <ScalarType T, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
struct PerSystem {
  /// Made from a view of `T`.
  struct Shifts : detail::tridiagonal::Operand<const T> {
    Shifts() = default;
    template <InputView<T, Exec, 1, 3> View>
    Shifts(const View& view)
        : detail::tridiagonal::Operand<const T>(detail::tridiagonal::input_of(view)) {}
  };

  /// Made from a view of 32- or 64-bit integers.
  struct Lengths : detail::tridiagonal::Operand<const char> {
    Lengths() = default;
    template <ViewIn<Exec, 1, 3> View>
      requires IndexType<ScalarOf<View>>
    Lengths(const View& view)
        : detail::tridiagonal::Operand<const char>(
              detail::tridiagonal::operand_of<const char>(view)) {}
  };

  /// Added to each entry of a system's diagonal.
  Shifts shifts{};
  /// A system is its first so many rows, 0 to m. The rest of its `x` is left alone, and the rest of
  /// its inputs may hold anything. Any other length gives `Status::invalid_argument`.
  Lengths lengths{};
};

}  // namespace spikelet
