// Tridiagonal matrices that are given once and solved with often. See docs/tridiagonal.md.
#pragma once

#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/tridiagonal/call/wrong_types.hpp>
#include <spikelet/tridiagonal/object.hpp>
#include <spikelet/tridiagonal/views.hpp>

#include <concepts>
#include <string_view>

namespace spikelet {

/// A view of `T`, or of complex numbers if `T` is real, that takes the solutions.
template <class X, class T, class Exec>
concept TridiagonalSolutionFor =
    TridiagonalSolution<X, Exec> &&
    (std::same_as<ScalarOf<X>, T> || std::same_as<RealOf<ScalarOf<X>>, T>);

/// Holds one matrix, or one for each line, with statuses and workspace. Diagonals of rank 1 are
/// factored here, for all three `Op`. Others are eliminated on the chip in each solve, which moves
/// fewer bytes than their factors would. A singular matrix shows in the statuses of its solves.
template <ScalarType T, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class TridiagonalFactors : public TridiagonalObject<T, Exec> {
 public:
  /// Allocates for solutions with the shape of `x`, which is not read, and queues a copy of the
  /// diagonals and their factoring. Throws `std::invalid_argument` for wrong extents or axes.
  template <TridiagonalSolutionFor<T, Exec> X, TridiagonalBand<X, Exec> Lower,
            TridiagonalBand<X, Exec> Diag, TridiagonalBand<X, Exec> Upper>
    requires TridiagonalMatrix<Lower, Diag, Upper> && std::same_as<ScalarOf<Diag>, T>
  TridiagonalFactors(const Exec& exec, const Lower& lower, const Diag& diag, const Upper& upper,
                     const X& x, TridiagonalOptions options = {})
      : TridiagonalObject<T, Exec>(
            detail::Region("spikelet::TridiagonalFactors::TridiagonalFactors"),
            "spikelet::TridiagonalFactors::throw_on_failure", exec, name,
            detail::tridiagonal::shape_of(name, detail::tridiagonal::input_of(x), options.axis),
            options),
        x_(detail::tridiagonal::operand_of<T>(x)) {
    factor(exec, lower, diag, upper);
  }

  /// Takes new values, in diagonals with the extents of the first ones. Does not allocate or fence.
  template <InputView<T, Exec, 1, 4> Lower, InputView<T, Exec, 1, 4> Diag,
            InputView<T, Exec, 1, 4> Upper>
  void factor(const Exec& exec, const Lower& lower, const Diag& diag, const Upper& upper) {
    using detail::tridiagonal::input_of;
    const detail::Region region("spikelet::TridiagonalFactors::factor");
    this->driver().factor(exec,
                          {input_of(lower), input_of(diag), input_of(upper), {}, x_, Op::plain});
  }

  /// Queues the solve of `op(A) x = b`, and does not fence. `x` may be `b`, and may have fewer
  /// systems than at set-up, along axes that the diagonals lack. Wrong extents and overlaps throw
  /// `std::invalid_argument` before anything is written. Numerical failures go to `status()`.
  template <TridiagonalSolutionFor<T, Exec> X, TridiagonalRhs<X, Exec> B>
  void solve(const Exec& exec, const B& b, const X& x, Op op = Op::plain,
             const PerSystem<T, Exec>& per_system = {}) {
    using detail::tridiagonal::operand_of;
    const detail::Region region("spikelet::TridiagonalFactors::solve");
    this->driver().solve_factored(exec, {{},
                                         {},
                                         {},
                                         operand_of<const T>(b),
                                         operand_of<T>(x),
                                         op,
                                         per_system.shifts,
                                         per_system.lengths});
  }

  // These name a wrong type: see detail/common/arguments/wrong_type.hpp.
  template <class Lower, class Diag, class Upper, class X,
            class Cause = detail::tridiagonal::WrongFactoring<T, Exec, Lower, Diag, Upper, X>>
  TridiagonalFactors(const Exec&, const Lower&, const Diag&, const Upper&, const X&,
                     TridiagonalOptions = {}) = delete;
  template <class Lower, class Diag, class Upper,
            class Cause = detail::tridiagonal::WrongBands<T, Exec, Lower, Diag, Upper>>
  void factor(const Exec&, const Lower&, const Diag&, const Upper&) = delete;
  template <class B, class X, class Cause = detail::tridiagonal::WrongSides<T, Exec, B, X>>
  void solve(const Exec&, const B&, const X&, Op = {}, const PerSystem<T, Exec>& = {}) = delete;

 private:
  static constexpr std::string_view name = "TridiagonalFactors";

  detail::tridiagonal::Operand<T> x_;  ///< only its extents are used
};

template <ExecutionSpace Exec, class Lower, class Diag, class Upper, class X>
  requires Kokkos::is_view_v<Diag>
TridiagonalFactors(const Exec&, const Lower&, const Diag&, const Upper&, const X&,
                   TridiagonalOptions = {})
    -> TridiagonalFactors<detail::tridiagonal::ScalarOrDouble<Diag>, Exec>;

}  // namespace spikelet
