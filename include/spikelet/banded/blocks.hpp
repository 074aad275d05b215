// Block-tridiagonal matrices: `lower[k] x[k-1] + diag[k] x[k] + upper[k] x[k+1] = b[k]`. The last
// axis of b and x, and the last two of the matrix, lie within a block.
#pragma once

#include <spikelet/banded/object.hpp>
#include <spikelet/banded/options.hpp>
#include <spikelet/detail/banded/wrong_types.hpp>

namespace spikelet {

/// A view with the scalar type of `X`, and the axes of `X` and then one for a block's columns, or
/// of rank 3 if all systems share it.
template <class Blocks, class X, class Exec>
concept BlocksOf = InputView<Blocks, ScalarOf<X>, Exec, static_cast<int>(X::rank) + 1> ||
                   InputView<Blocks, ScalarOf<X>, Exec, 3>;

/// Solves block-tridiagonal systems along one axis of the views. It pivots across block rows, so a
/// singular diagonal block does no harm. It holds workspace and statuses, and no matrix.
template <ScalarType T, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class BlockTridiagonalSolver : public BandedObject<T, Exec> {
 public:
  /// Allocates for solutions with the extents of `x`, which is not read. Throws
  /// `std::invalid_argument` for a block size past its limit, or an axis that the grid lacks.
  template <InputView<T, Exec, 2, 4> X>
  BlockTridiagonalSolver(const Exec& exec, const X& x, BandedOptions options = {})
      : BandedObject<T, Exec>(
            detail::Region("spikelet::BlockTridiagonalSolver::BlockTridiagonalSolver"), exec, name,
            detail::banded::block_shape(name, x, options)) {}

  /// Queues the solve of `op(A) x = b`, and does not fence. `b` has the extents of `x`, and may be
  /// `x`. Wrong extents and overlaps throw `std::invalid_argument` before anything is written.
  /// Numerical failures go to `status()`.
  template <OutputView<T, Exec, 2, 4> X, BlocksOf<X, Exec> Lower, BlocksOf<X, Exec> Diag,
            BlocksOf<X, Exec> Upper, BandedRhs<X, Exec> B>
  void solve(const Exec& exec, const Lower& lower, const Diag& diag, const Upper& upper, const B& b,
             const X& x, Op op = Op::plain) {
    const detail::Region region("spikelet::BlockTridiagonalSolver::solve");
    this->driver().solve(exec, detail::banded::matrix_of(lower, diag, upper),
                         detail::banded::sides_of<1>(b, x), op);
  }

  // These name a wrong type: see detail/common/arguments/wrong_type.hpp.
  template <class X, class Cause = detail::FirstCause<detail::banded::CheckShape<T, Exec, X, 2>>>
  BlockTridiagonalSolver(const Exec&, const X&, BandedOptions = {}) = delete;
  template <class Lower, class Diag, class Upper, class B, class X,
            class Cause = detail::banded::WrongBlockSolve<T, Exec, Lower, Diag, Upper, B, X>>
  void solve(const Exec&, const Lower&, const Diag&, const Upper&, const B&, const X&,
             Op = {}) = delete;

 private:
  static constexpr const char* name = "BlockTridiagonalSolver";
};

template <ExecutionSpace Exec, class X>
  requires Kokkos::is_view_v<X>
BlockTridiagonalSolver(const Exec&, const X&, BandedOptions = {})
    -> BlockTridiagonalSolver<detail::banded::ScalarOrDouble<X>, Exec>;

/// The LU factors of one block-tridiagonal matrix, or of one for each system. The matrix is not
/// needed again.
template <ScalarType T, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class BlockTridiagonalFactors : public BandedObject<T, Exec> {
 public:
  /// Allocates for solutions with the extents of `x`, which is not read, and queues `factor`.
  /// Throws `std::invalid_argument` for a block size past its limit, an axis that the grid lacks,
  /// or wrong extents.
  template <InputView<T, Exec, 2, 4> X, BlocksOf<X, Exec> Lower, BlocksOf<X, Exec> Diag,
            BlocksOf<X, Exec> Upper>
  BlockTridiagonalFactors(const Exec& exec, const Lower& lower, const Diag& diag,
                          const Upper& upper, const X& x, BandedOptions options = {})
      : BandedObject<T, Exec>(
            detail::Region("spikelet::BlockTridiagonalFactors::BlockTridiagonalFactors"), exec,
            name, detail::banded::block_shape(name, x, options),
            detail::banded::matrix_of(lower, diag, upper)) {}

  /// Queues the factorization of new values with the same extents, or throws
  /// `std::invalid_argument`. Does not fence. Each system gets the status of its matrix.
  template <InputView<T, Exec, 3, 5> Lower, InputView<T, Exec, 3, 5> Diag,
            InputView<T, Exec, 3, 5> Upper>
  void factor(const Exec& exec, const Lower& lower, const Diag& diag, const Upper& upper) {
    const detail::Region region("spikelet::BlockTridiagonalFactors::factor");
    this->driver().factor(exec, detail::banded::matrix_of(lower, diag, upper));
  }

  /// Queues the solve of `op(A) x = b`, and does not fence. `b` has the extents of `x`, and may be
  /// `x`. Wrong extents and overlaps throw `std::invalid_argument` before anything is written.
  /// Numerical failures, those of the factorization too, go to `status()`.
  template <OutputView<T, Exec, 2, 4> X, BandedRhs<X, Exec> B>
  void solve(const Exec& exec, const B& b, const X& x, Op op = Op::plain) {
    const detail::Region region("spikelet::BlockTridiagonalFactors::solve");
    this->driver().substitute(exec, detail::banded::sides_of<1>(b, x), op);
  }

  // These name a wrong type: see detail/common/arguments/wrong_type.hpp.
  template <class Lower, class Diag, class Upper, class X,
            class Cause = detail::banded::WrongBlockFactors<T, Exec, Lower, Diag, Upper, X>>
  BlockTridiagonalFactors(const Exec&, const Lower&, const Diag&, const Upper&, const X&,
                          BandedOptions = {}) = delete;
  template <class Lower, class Diag, class Upper,
            class Cause = detail::banded::WrongNewBlocks<T, Exec, Lower, Diag, Upper>>
  void factor(const Exec&, const Lower&, const Diag&, const Upper&) = delete;
  template <class B, class X,
            class Cause = detail::FirstCause<detail::banded::CheckSides<T, Exec, B, X, 2>>>
  void solve(const Exec&, const B&, const X&, Op = {}) = delete;

 private:
  static constexpr const char* name = "BlockTridiagonalFactors";
};

template <ExecutionSpace Exec, class Lower, class Diag, class Upper, class X>
  requires Kokkos::is_view_v<X>
BlockTridiagonalFactors(const Exec&, const Lower&, const Diag&, const Upper&, const X&,
                        BandedOptions = {})
    -> BlockTridiagonalFactors<detail::banded::ScalarOrDouble<X>, Exec>;

/// Solves `op(A) x = b` in one call, which allocates and fences. `b` has the extents of `x`, and
/// may be `x`. Throws `std::invalid_argument` for a block size past its limit, wrong extents and
/// overlaps, and a `NumericalError` unless every system is ok.
template <ExecutionSpace Exec, BandedSolution<Exec, 2, 4> X, BlocksOf<X, Exec> Lower,
          BlocksOf<X, Exec> Diag, BlocksOf<X, Exec> Upper, BandedRhs<X, Exec> B>
void solve_block_tridiagonal(const Exec& exec, const Lower& lower, const Diag& diag,
                             const Upper& upper, const B& b, const X& x, BandedOptions options = {},
                             Op op = Op::plain) {
  namespace steps = detail::banded;
  constexpr const char* name = "solve_block_tridiagonal";
  const detail::Region region("spikelet::solve_block_tridiagonal");
  const steps::Driver<ScalarOf<X>, Exec> driver(exec, name, steps::block_shape(name, x, options));
  driver.solve(exec, steps::matrix_of(lower, diag, upper), steps::sides_of<1>(b, x), op);
  driver.throw_on_failure(exec);
}

// This names a wrong type.
template <class Exec, class Lower, class Diag, class Upper, class B, class X,
          class Cause = detail::banded::WrongBlockSolve<detail::FloatDoubleOrKokkosComplex, Exec,
                                                        Lower, Diag, Upper, B, X>>
void solve_block_tridiagonal(const Exec&, const Lower&, const Diag&, const Upper&, const B&,
                             const X&, BandedOptions = {}, Op = {}) = delete;

}  // namespace spikelet
