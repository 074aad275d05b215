// Band matrices. `bands(..., d)` multiplies the unknown `d - widths.lower` rows from its own.
#pragma once

#include <spikelet/banded/object.hpp>
#include <spikelet/banded/options.hpp>
#include <spikelet/detail/banded/wrong_types.hpp>

namespace spikelet {

/// A view with the scalar type of `X`, and the axes of `X` and then one for the diagonals, or of
/// rank 2 if all systems share it.
template <class Bands, class X, class Exec>
concept BandsOf = InputView<Bands, ScalarOf<X>, Exec, static_cast<int>(X::rank) + 1> ||
                  InputView<Bands, ScalarOf<X>, Exec, 2>;

/// Solves band systems along one axis of the views, with row pivoting. It holds workspace and
/// statuses, and no matrix: each solve may have other values and layouts.
template <ScalarType T, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class BandedSolver : public BandedObject<T, Exec> {
 public:
  /// Allocates for solutions with the extents of `x`, which is not read. Throws
  /// `std::invalid_argument` for a bandwidth past `max_bandwidth`, or an axis that `x` lacks.
  template <InputView<T, Exec, 1, 3> X>
  BandedSolver(const Exec& exec, Bandwidths widths, const X& x, BandedOptions options = {})
      : BandedObject<T, Exec>(detail::Region("spikelet::BandedSolver::BandedSolver"), exec, name,
                              detail::banded::band_shape(name, widths, x, options)) {}

  /// Queues the solve of `op(A) x = b`, and does not fence. `b` has the extents of `x`, and may be
  /// `x`. Wrong extents and overlaps throw `std::invalid_argument` before anything is written.
  /// Numerical failures go to `status()`.
  template <OutputView<T, Exec, 1, 3> X, BandsOf<X, Exec> Bands, BandedRhs<X, Exec> B>
  void solve(const Exec& exec, const Bands& bands, const B& b, const X& x, Op op = Op::plain) {
    const detail::Region region("spikelet::BandedSolver::solve");
    this->driver().solve(exec, detail::banded::matrix_of(bands), detail::banded::sides_of<0>(b, x),
                         op);
  }

  // These name a wrong type: see detail/common/arguments/wrong_type.hpp.
  template <class X, class Cause = detail::FirstCause<detail::banded::CheckShape<T, Exec, X, 1>>>
  BandedSolver(const Exec&, Bandwidths, const X&, BandedOptions = {}) = delete;
  template <class Bands, class B, class X,
            class Cause = detail::banded::WrongBandedSolve<T, Exec, Bands, B, X>>
  void solve(const Exec&, const Bands&, const B&, const X&, Op = {}) = delete;

 private:
  static constexpr const char* name = "BandedSolver";
};

template <ExecutionSpace Exec, class X>
  requires Kokkos::is_view_v<X>
BandedSolver(const Exec&, Bandwidths, const X&, BandedOptions = {})
    -> BandedSolver<detail::banded::ScalarOrDouble<X>, Exec>;

/// The LU factors of one band matrix, or of one for each system. The matrix is not needed again.
template <ScalarType T, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class BandedFactors : public BandedObject<T, Exec> {
 public:
  /// Allocates for solutions with the extents of `x`, which is not read, and queues `factor`.
  /// Throws `std::invalid_argument` for a bandwidth past `max_bandwidth`, an axis that `x` lacks,
  /// or wrong extents.
  template <InputView<T, Exec, 1, 3> X, BandsOf<X, Exec> Bands>
  BandedFactors(const Exec& exec, Bandwidths widths, const Bands& bands, const X& x,
                BandedOptions options = {})
      : BandedObject<T, Exec>(detail::Region("spikelet::BandedFactors::BandedFactors"), exec, name,
                              detail::banded::band_shape(name, widths, x, options),
                              detail::banded::matrix_of(bands)) {}

  /// Queues the factorization of new values with the same extents, or throws
  /// `std::invalid_argument`. Does not fence. Each system gets the status of its matrix.
  template <InputView<T, Exec, 2, 4> Bands>
  void factor(const Exec& exec, const Bands& bands) {
    const detail::Region region("spikelet::BandedFactors::factor");
    this->driver().factor(exec, detail::banded::matrix_of(bands));
  }

  /// Queues the solve of `op(A) x = b`, and does not fence. `b` has the extents of `x`, and may be
  /// `x`. Wrong extents and overlaps throw `std::invalid_argument` before anything is written.
  /// Numerical failures, those of the factorization too, go to `status()`.
  template <OutputView<T, Exec, 1, 3> X, BandedRhs<X, Exec> B>
  void solve(const Exec& exec, const B& b, const X& x, Op op = Op::plain) {
    const detail::Region region("spikelet::BandedFactors::solve");
    this->driver().substitute(exec, detail::banded::sides_of<0>(b, x), op);
  }

  // These name a wrong type: see detail/common/arguments/wrong_type.hpp.
  template <class Bands, class X,
            class Cause = detail::banded::WrongBandedFactors<T, Exec, Bands, X>>
  BandedFactors(const Exec&, Bandwidths, const Bands&, const X&, BandedOptions = {}) = delete;
  template <class Bands, class Cause = detail::banded::WrongNewBands<T, Exec, Bands>>
  void factor(const Exec&, const Bands&) = delete;
  template <class B, class X,
            class Cause = detail::FirstCause<detail::banded::CheckSides<T, Exec, B, X, 1>>>
  void solve(const Exec&, const B&, const X&, Op = {}) = delete;

 private:
  static constexpr const char* name = "BandedFactors";
};

template <ExecutionSpace Exec, class Bands, class X>
  requires Kokkos::is_view_v<X>
BandedFactors(const Exec&, Bandwidths, const Bands&, const X&, BandedOptions = {})
    -> BandedFactors<detail::banded::ScalarOrDouble<X>, Exec>;

/// Solves `op(A) x = b` in one call, which allocates and fences. `b` has the extents of `x`, and
/// may be `x`. Throws `std::invalid_argument` for a bandwidth past `max_bandwidth`, wrong extents
/// and overlaps, and a `NumericalError` unless every system is ok.
template <ExecutionSpace Exec, BandedSolution<Exec, 1, 3> X, BandsOf<X, Exec> Bands,
          BandedRhs<X, Exec> B>
void solve_banded(const Exec& exec, Bandwidths widths, const Bands& bands, const B& b, const X& x,
                  BandedOptions options = {}, Op op = Op::plain) {
  namespace steps = detail::banded;
  constexpr const char* name = "solve_banded";
  const detail::Region region("spikelet::solve_banded");
  const steps::Driver<ScalarOf<X>, Exec> driver(exec, name,
                                                steps::band_shape(name, widths, x, options));
  driver.solve(exec, steps::matrix_of(bands), steps::sides_of<0>(b, x), op);
  driver.throw_on_failure(exec);
}

// This names a wrong type.
template <class Exec, class Bands, class B, class X,
          class Cause = detail::banded::WrongBandedSolve<detail::FloatDoubleOrKokkosComplex, Exec,
                                                         Bands, B, X>>
void solve_banded(const Exec&, Bandwidths, const Bands&, const B&, const X&, BandedOptions = {},
                  Op = {}) = delete;

}  // namespace spikelet
