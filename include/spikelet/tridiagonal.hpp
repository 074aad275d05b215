// Tridiagonal systems: one long one, many right-hand sides, batches, or the lines of a 3-D grid.
// See docs/tridiagonal.md.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/core/status.hpp>
#include <spikelet/detail/common/checks.hpp>
#include <spikelet/detail/tridiagonal/driver.hpp>
#include <spikelet/detail/tridiagonal/in_kernel.hpp>
#include <spikelet/tridiagonal/options.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace spikelet {

/// A view of rank 1 to 3 that takes the solutions.
template <class X, class Exec>
concept TridiagonalSolution = OutputView<X, ValueOf<X>, Exec, 1, 3> && ScalarType<ValueOf<X>>;

/// A view with the rank and the scalar type of `X`.
template <class B, class X, class Exec>
concept TridiagonalRhs = InputView<B, ValueOf<X>, Exec, static_cast<int>(X::rank)>;

/// Such a view, or one of rank 1 that all systems share.
template <class Diagonal, class X, class Exec>
concept TridiagonalBand =
    TridiagonalRhs<Diagonal, X, Exec> || InputView<Diagonal, ValueOf<X>, Exec, 1>;

/// A view of rank 1 with the scalar type of `X`, in any memory that the calling kernel can reach.
template <class View, class X>
concept TridiagonalLine = Kokkos::is_view_v<View> && (static_cast<int>(View::rank) == 1) &&
                          std::same_as<ValueOf<View>, ValueOf<X>> && ScalarType<ValueOf<X>>;

/// Such a view, not const.
template <class View, class X = View>
concept WritableTridiagonalLine =
    TridiagonalLine<View, X> && std::same_as<typename View::value_type, ValueOf<X>>;

/// Solves `lower[i] x[i-1] + diag[i] x[i] + upper[i] x[i+1] = b[i]` along one axis of the views.
/// It holds workspace and statuses, and no matrix: each solve may have other values and layouts.
template <ScalarType T, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class TridiagonalSolver {
 public:
  TridiagonalSolver(const Exec& exec, TridiagonalShape shape, TridiagonalOptions options = {})
      : shape_(checked(shape, options)), options_(options), driver_(exec, shape) {}

  /// For solutions with the shape of `x`, which is not read.
  template <InputView<T, Exec, 1, 3> X>
  TridiagonalSolver(const Exec& exec, const X& x, TridiagonalOptions options = {})
      : TridiagonalSolver(exec, detail::tridiagonal::shape_of(name, x, options.axis), options) {}

  /// Queues the solve of `op(A) x = b`. `x` may be `b`. Read `status()` or call `check` afterwards.
  template <OutputView<T, Exec, 1, 3> X, TridiagonalBand<X, Exec> Lower,
            TridiagonalBand<X, Exec> Diag, TridiagonalBand<X, Exec> Upper,
            TridiagonalRhs<X, Exec> B>
  void solve(const Exec& exec, const Lower& lower, const Diag& diag, const Upper& upper, const B& b,
             const X& x, Op op = Op::plain) {
    const TridiagonalShape given = detail::tridiagonal::shape_of(name, x, options_.axis);
    detail::require_extent(name, "x", "rows", given.rows, shape_.rows);
    detail::require_extent(name, "x", "systems", given.systems, shape_.systems);
    driver_.solve(exec,
                  detail::tridiagonal::make_problem(name, lower, diag, upper, b, x, options_, op));
  }

  /// One for each system of the last solve. Of two axes that count systems, the later runs fastest.
  Kokkos::View<const Status*, typename Exec::memory_space> status() const {
    return driver_.statuses();
  }

  /// Fences, and throws a `NumericalError` unless every system of the last solve is ok.
  void check(const Exec& exec) const { throw_on_failure(exec, status(), name); }

  TridiagonalShape shape() const { return shape_; }

  /// All the memory that the solver holds, statuses included.
  std::size_t workspace_bytes() const { return driver_.bytes(); }

 private:
  static constexpr std::string_view name = "TridiagonalSolver";

  static TridiagonalShape checked(TridiagonalShape shape, const TridiagonalOptions& options) {
    constexpr std::int64_t most_values = std::int64_t{1} << 48;
    detail::require_range(name, "axis", options.axis, 0, 2);
    detail::require_range(name, "rows", shape.rows, 0, most_values);
    detail::require_range(name, "systems", shape.systems, 0,
                          most_values / (shape.rows > 0 ? shape.rows : 1));
    return shape;
  }

  TridiagonalShape shape_;
  TridiagonalOptions options_;
  detail::tridiagonal::Driver<Exec, T> driver_;
};

template <ExecutionSpace Exec, ViewIn<Exec, 1, 3> X>
TridiagonalSolver(const Exec&, const X&, TridiagonalOptions = {})
    -> TridiagonalSolver<ValueOf<X>, Exec>;

/// One call: allocates, solves, fences, and throws a `NumericalError` unless every system is ok.
template <ExecutionSpace Exec, TridiagonalSolution<Exec> X, TridiagonalBand<X, Exec> Lower,
          TridiagonalBand<X, Exec> Diag, TridiagonalBand<X, Exec> Upper, TridiagonalRhs<X, Exec> B>
void solve_tridiagonal(const Exec& exec, const Lower& lower, const Diag& diag, const Upper& upper,
                       const B& b, const X& x, TridiagonalOptions options = {}, Op op = Op::plain) {
  namespace steps = detail::tridiagonal;
  constexpr std::string_view name = "solve_tridiagonal";
  const TridiagonalShape shape = steps::shape_of(name, x, options.axis);
  const auto problem = steps::make_problem(name, lower, diag, upper, b, x, options, op);
  const steps::Driver<Exec, ValueOf<X>> driver(exec, shape);
  driver.solve(exec, problem);
  throw_on_failure(exec, driver.statuses(), name);
}

/// The entries that `work` needs for a solve inside a kernel: about 1.5 a row.
KOKKOS_INLINE_FUNCTION constexpr std::int64_t tridiagonal_work_size(std::int64_t rows) {
  return detail::tridiagonal::work_words(rows);
}

/// Solves one system in the calling thread of a kernel. `work` is contiguous, and the thread's own.
template <WritableTridiagonalLine X, TridiagonalLine<X> Lower, TridiagonalLine<X> Diag,
          TridiagonalLine<X> Upper, TridiagonalLine<X> B, WritableTridiagonalLine<X> Work>
[[nodiscard]] KOKKOS_INLINE_FUNCTION Status solve_tridiagonal_in_thread(
    const Lower& lower, const Diag& diag, const Upper& upper, const B& b, const X& x,
    const Work& work, TridiagonalOptions options = {}, Op op = Op::plain) {
  namespace steps = detail::tridiagonal;
  return steps::solve_in_thread(
      steps::problem_in_kernel(lower, diag, upper, b, x, work, options, op), work.data());
}

/// Solves one system with a whole team. Every thread and vector lane calls it with the same
/// arguments, and gets the status. It starts and ends with a team barrier.
template <class Member, WritableTridiagonalLine X, TridiagonalLine<X> Lower,
          TridiagonalLine<X> Diag, TridiagonalLine<X> Upper, TridiagonalLine<X> B,
          WritableTridiagonalLine<X> Work>
  requires Kokkos::is_team_handle_v<Member>
[[nodiscard]] KOKKOS_INLINE_FUNCTION Status solve_tridiagonal_in_team(
    const Member& team, const Lower& lower, const Diag& diag, const Upper& upper, const B& b,
    const X& x, const Work& work, TridiagonalOptions options = {}, Op op = Op::plain) {
  namespace steps = detail::tridiagonal;
  return steps::solve_in_team(
      team, steps::problem_in_kernel(lower, diag, upper, b, x, work, options, op), work.data());
}

}  // namespace spikelet
