// Tridiagonal systems: one long one, many right-hand sides, batches, or the lines of a 3-D grid.
// See docs/tridiagonal.md.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/core/status.hpp>
#include <spikelet/dense/tridiagonal.hpp>
#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/tridiagonal/call/wrong_types.hpp>
#include <spikelet/detail/tridiagonal/driver.hpp>
#include <spikelet/tridiagonal/factors.hpp>
#include <spikelet/tridiagonal/object.hpp>
#include <spikelet/tridiagonal/options.hpp>
#include <spikelet/tridiagonal/views.hpp>

#include <concepts>
#include <cstddef>
#include <optional>
#include <string_view>

namespace spikelet {

/// Solves `lower[i] x[i-1] + diag[i] x[i] + upper[i] x[i+1] = b[i]` along one axis of the views.
/// It holds workspace and statuses, and no matrix: each solve may have other values and layouts.
template <ScalarType T, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class TridiagonalSolver : public TridiagonalObject<T, Exec> {
 public:
  /// Allocates for this shape. Throws `std::invalid_argument` for a negative size, more than 2^48
  /// unknowns, or an axis outside 0 to 3.
  TridiagonalSolver(const Exec& exec, TridiagonalShape shape, TridiagonalOptions options = {})
      : TridiagonalObject<T, Exec>(detail::Region("spikelet::TridiagonalSolver::TridiagonalSolver"),
                                   "spikelet::TridiagonalSolver::throw_on_failure", exec, name,
                                   shape, options) {
    if constexpr (detail::is_complex<T>) {
      real_driver_.emplace(exec, name, shape, options, detail::tridiagonal::Part::whole,
                           this->driver().book());
    }
  }

  /// Allocates for solutions with the shape of `x`, which is not read. Throws
  /// `std::invalid_argument` unless `x` has the axis `options.axis`.
  template <InputView<T, Exec, 1, 4> X>
  TridiagonalSolver(const Exec& exec, const X& x, TridiagonalOptions options = {})
      : TridiagonalSolver(
            exec,
            detail::tridiagonal::shape_of(name, detail::tridiagonal::input_of(x), options.axis),
            options) {}

  /// Queues the solve of `op(A) x = b`, and does not fence. `b` has the extents of `x`; a diagonal
  /// has those too, or lacks `shared_axis`, or has rank 1. The diagonals may be real where `x` is
  /// complex. `x` may be `b`, and may have fewer systems than at set-up. Wrong extents and overlaps
  /// throw `std::invalid_argument` before anything is written. Numerical failures go to `status()`.
  template <OutputView<T, Exec, 1, 4> X, TridiagonalBand<X, Exec> Lower,
            TridiagonalBand<X, Exec> Diag, TridiagonalBand<X, Exec> Upper,
            TridiagonalRhs<X, Exec> B>
    requires TridiagonalMatrix<Lower, Diag, Upper>
  void solve(const Exec& exec, const Lower& lower, const Diag& diag, const Upper& upper, const B& b,
             const X& x, Op op = Op::plain,
             const PerSystem<ScalarOf<Diag>, Exec>& per_system = {}) {
    const detail::Region region("spikelet::TridiagonalSolver::solve");
    const auto arguments = detail::tridiagonal::arguments_of(lower, diag, upper, b, x, op,
                                                             per_system.shifts, per_system.lengths);
    if constexpr (std::same_as<ScalarOf<Diag>, T>) {
      this->driver().solve(exec, arguments);
    } else {
      real_driver_->solve(exec, arguments);  // NOLINT(bugprone-unchecked-optional-access)
    }
  }

  /// All the memory that the solver holds, statuses included.
  std::size_t bytes() const {
    return TridiagonalObject<T, Exec>::bytes() + (real_driver_ ? real_driver_->bytes() : 0);
  }

  /// Another name for `throw_on_failure`.
  void check(const Exec& exec) const { this->throw_on_failure(exec); }

  /// Another name for `bytes`.
  std::size_t workspace_bytes() const { return bytes(); }

  // These name a wrong type: see detail/common/arguments/wrong_type.hpp.
  template <class X, class Cause = detail::tridiagonal::WrongShapeSource<T, Exec, X>>
    requires(!std::convertible_to<X, TridiagonalShape>)
  TridiagonalSolver(const Exec&, const X&, TridiagonalOptions = {}) = delete;
  template <class Lower, class Diag, class Upper, class B, class X,
            class Cause = detail::tridiagonal::WrongSolve<T, Exec, Lower, Diag, Upper, B, X>>
  void solve(const Exec&, const Lower&, const Diag&, const Upper&, const B&, const X&, Op = {},
             const detail::tridiagonal::AnyPerSystem& = {}) = delete;

 private:
  static constexpr std::string_view name = "TridiagonalSolver";

  std::optional<detail::tridiagonal::Driver<RealOf<T>, Exec>> real_driver_;  ///< if `T` is complex
};

template <ExecutionSpace Exec, class X>
  requires Kokkos::is_view_v<X>
TridiagonalSolver(const Exec&, const X&, TridiagonalOptions = {})
    -> TridiagonalSolver<detail::tridiagonal::ScalarOrDouble<X>, Exec>;

/// Solves `op(A) x = b` in one call, which allocates and fences. The views are those of
/// `TridiagonalSolver::solve`. Throws `std::invalid_argument` for wrong
/// extents and overlaps, and a `NumericalError` unless every system is ok.
template <ExecutionSpace Exec, TridiagonalSolution<Exec> X, TridiagonalBand<X, Exec> Lower,
          TridiagonalBand<X, Exec> Diag, TridiagonalBand<X, Exec> Upper, TridiagonalRhs<X, Exec> B>
  requires TridiagonalMatrix<Lower, Diag, Upper>
void solve_tridiagonal(const Exec& exec, const Lower& lower, const Diag& diag, const Upper& upper,
                       const B& b, const X& x, TridiagonalOptions options = {}, Op op = Op::plain,
                       const PerSystem<ScalarOf<Diag>, Exec>& per_system = {}) {
  namespace steps = detail::tridiagonal;
  constexpr std::string_view name = "solve_tridiagonal";
  const detail::Region region("spikelet::solve_tridiagonal");
  const auto arguments =
      steps::arguments_of(lower, diag, upper, b, x, op, per_system.shifts, per_system.lengths);
  const steps::Driver<ScalarOf<Diag>, Exec> driver(
      exec, name, steps::shape_of(name, arguments.x, options.axis), options);
  driver.solve(exec, arguments);
  driver.book()->throw_on_failure(exec, name);
}

/// Another name for `dense::solve_tridiagonal` in one thread.
template <WritableTridiagonalLine X, TridiagonalLine<X> Lower, TridiagonalLine<X> Diag,
          TridiagonalLine<X> Upper, TridiagonalLine<X> B, WritableTridiagonalLine<X> Work>
[[nodiscard]] KOKKOS_INLINE_FUNCTION Status solve_tridiagonal_in_thread(
    const Lower& lower, const Diag& diag, const Upper& upper, const B& b, const X& x,
    const Work& work, TridiagonalOptions options = {}, Op op = Op::plain) {
  return dense::solve_tridiagonal(lower, diag, upper, b, x, work, options, op);
}

/// Another name for `dense::solve_tridiagonal` with a team.
template <class TeamHandle, WritableTridiagonalLine X, TridiagonalLine<X> Lower,
          TridiagonalLine<X> Diag, TridiagonalLine<X> Upper, TridiagonalLine<X> B,
          WritableTridiagonalLine<X> Work>
  requires Kokkos::is_team_handle_v<TeamHandle>
[[nodiscard]] KOKKOS_INLINE_FUNCTION Status solve_tridiagonal_in_team(
    const TeamHandle& team, const Lower& lower, const Diag& diag, const Upper& upper, const B& b,
    const X& x, const Work& work, TridiagonalOptions options = {}, Op op = Op::plain) {
  return dense::solve_tridiagonal(team, lower, diag, upper, b, x, work, options, op);
}

// These name a wrong type. The first one's constraint leaves out `dense::solve_tridiagonal`.
template <class Exec, class Lower, class Diag, class Upper, class B, class X,
          class Cause = detail::tridiagonal::WrongSolve<detail::FloatDoubleOrKokkosComplex, Exec,
                                                        Lower, Diag, Upper, B, X>>
  requires(!Kokkos::is_view_v<Exec>)
void solve_tridiagonal(const Exec&, const Lower&, const Diag&, const Upper&, const B&, const X&,
                       TridiagonalOptions = {}, Op = {},
                       const detail::tridiagonal::AnyPerSystem& = {}) = delete;
template <class Lower, class Diag, class Upper, class B, class X, class Work,
          class Cause = detail::tridiagonal::WrongInKernel<Lower, Diag, Upper, B, X, Work>>
void solve_tridiagonal_in_thread(const Lower&, const Diag&, const Upper&, const B&, const X&,
                                 const Work&, TridiagonalOptions = {}, Op = {}) = delete;
template <
    class TeamHandle, class Lower, class Diag, class Upper, class B, class X, class Work,
    class Cause = detail::tridiagonal::WrongInTeam<TeamHandle, Lower, Diag, Upper, B, X, Work>>
void solve_tridiagonal_in_team(const TeamHandle&, const Lower&, const Diag&, const Upper&, const B&,
                               const X&, const Work&, TridiagonalOptions = {}, Op = {}) = delete;

}  // namespace spikelet
