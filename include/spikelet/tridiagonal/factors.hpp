// Tridiagonal matrices that are given once and solved with often. See docs/tridiagonal.md.
#pragma once

#include <spikelet/core/status.hpp>
#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/tridiagonal/call/wrong_types.hpp>
#include <spikelet/detail/tridiagonal/driver.hpp>
#include <spikelet/tridiagonal/views.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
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
class TridiagonalFactors {
 public:
  /// The scalar of the diagonals.
  using value_type = T;
  /// Where the solves run.
  using execution_space = Exec;

  /// Allocates for solutions with the shape of `x`, which is not read, and queues a copy of the
  /// diagonals and their factoring. Throws `std::invalid_argument` for wrong extents or axes.
  template <TridiagonalSolutionFor<T, Exec> X, TridiagonalBand<X, Exec> Lower,
            TridiagonalBand<X, Exec> Diag, TridiagonalBand<X, Exec> Upper>
    requires TridiagonalMatrix<Lower, Diag, Upper> && std::same_as<ScalarOf<Diag>, T>
  TridiagonalFactors(const Exec& exec, const Lower& lower, const Diag& diag, const Upper& upper,
                     const X& x, TridiagonalOptions options = {})
      : x_(detail::tridiagonal::operand_of<T>(x)), driver_(set_up(exec, x_, options)) {
    factor(exec, lower, diag, upper);
  }

  /// Takes new values, in diagonals with the extents of the first ones. Does not allocate or fence.
  template <InputView<T, Exec, 1, 4> Lower, InputView<T, Exec, 1, 4> Diag,
            InputView<T, Exec, 1, 4> Upper>
  void factor(const Exec& exec, const Lower& lower, const Diag& diag, const Upper& upper) {
    using detail::tridiagonal::input_of;
    const detail::Region region("spikelet::TridiagonalFactors::factor");
    driver_.factor(exec, {input_of(lower), input_of(diag), input_of(upper), {}, x_, Op::plain});
  }

  /// Queues the solve of `op(A) x = b`, and does not fence. `x` may be `b`, and may have fewer
  /// systems than at set-up, along axes that the diagonals lack. Wrong extents and overlaps throw
  /// `std::invalid_argument` before anything is written. Numerical failures go to `status()`.
  template <TridiagonalSolutionFor<T, Exec> X, TridiagonalRhs<X, Exec> B>
  void solve(const Exec& exec, const B& b, const X& x, Op op = Op::plain,
             const PerSystem<T, Exec>& per_system = {}) {
    using detail::tridiagonal::operand_of;
    const detail::Region region("spikelet::TridiagonalFactors::solve");
    driver_.solve_factored(exec, {{},
                                  {},
                                  {},
                                  operand_of<const T>(b),
                                  operand_of<T>(x),
                                  op,
                                  per_system.shifts,
                                  per_system.lengths});
  }

  /// As in `TridiagonalSolver`. Does not fence.
  Kokkos::View<const Status*, typename Exec::memory_space> status() const {
    return driver_.statuses();
  }

  /// Queues setting every status to ok.
  void reset_status(const Exec& exec) { driver_.book()->reset(exec); }

  /// The index in the last solve's `x` of this system's first row.
  std::array<std::int64_t, 4> index_of(std::int64_t system) const {
    return driver_.book()->axes().index_of(system);
  }

  /// Fences, and throws a `NumericalError` unless every status is ok.
  void throw_on_failure(const Exec& exec) const {
    const detail::Region region("spikelet::TridiagonalFactors::throw_on_failure");
    driver_.book()->throw_on_failure(exec, name);
  }

  /// The rows that each solve must have, and the most systems.
  TridiagonalShape shape() const { return driver_.shape(); }

  /// All the memory that it holds.
  std::size_t bytes() const { return driver_.bytes() + driver_.book()->bytes(); }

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
  using Driver = detail::tridiagonal::Driver<T, Exec>;
  static constexpr std::string_view name = "TridiagonalFactors";

  static Driver set_up(const Exec& exec, const detail::tridiagonal::Operand<T>& x,
                       const TridiagonalOptions& options) {
    const detail::Region region("spikelet::TridiagonalFactors::TridiagonalFactors");
    return Driver(exec, name, detail::tridiagonal::shape_of(name, x, options.axis), options);
  }

  detail::tridiagonal::Operand<T> x_;  ///< only its extents are used
  Driver driver_;
};

template <ExecutionSpace Exec, class Lower, class Diag, class Upper, class X>
  requires Kokkos::is_view_v<Diag>
TridiagonalFactors(const Exec&, const Lower&, const Diag&, const Upper&, const X&,
                   TridiagonalOptions = {})
    -> TridiagonalFactors<detail::tridiagonal::ScalarOrDouble<Diag>, Exec>;

}  // namespace spikelet
