// Tridiagonal systems whose rows span MPI ranks. See docs/interop.md.
#pragma once

#include <spikelet/detail/mpi/tridiagonal_driver.hpp>
#include <spikelet/tridiagonal.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace spikelet {

/// The memory that MPI is handed on a GPU.
enum class MpiBuffers : std::uint8_t {
  host,    ///< copies, which any MPI takes
  device,  ///< the GPU's own, for an MPI that knows of it
};

/// Each rank holds a run of the rows of every system, in the order of the ranks; a run may be
/// empty. `lower[0]` and `upper[m-1]` of a run couple it to its neighbours. The constructor and
/// `solve` are collective, and fence. What one rank throws, all throw.
template <ScalarType T, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class MpiTridiagonalSolver {
 public:
  /// The scalar of all five views.
  using value_type = T;
  /// Where each rank's kernels run.
  using execution_space = Exec;

  /// Allocates for solutions with the shape of this rank's `x`, which is not read. The communicator
  /// must outlive the solver. Throws `std::invalid_argument` for a wrong axis, or if the ranks
  /// differ in their count of systems, `pivoting`, `periodic` or `check_condition`.
  template <InputView<T, Exec, 1, 3> X>
  MpiTridiagonalSolver(const Exec& exec, MPI_Comm communicator, const X& x,
                       TridiagonalOptions options = {}, MpiBuffers buffers = MpiBuffers::host)
      : driver_(set_up(exec, communicator, detail::tridiagonal::input_of(x), options, buffers)) {}

  /// Solves `A x = b` with this rank's rows of each view, shaped as for `TridiagonalSolver`. `x`
  /// may be `b`. Wrong extents and overlaps throw `std::invalid_argument` before `x` is written.
  template <OutputView<T, Exec, 1, 3> X, TridiagonalBand<X, Exec> Lower,
            TridiagonalBand<X, Exec> Diag, TridiagonalBand<X, Exec> Upper,
            TridiagonalRhs<X, Exec> B>
    requires TridiagonalMatrix<Lower, Diag, Upper> && std::same_as<ScalarOf<Diag>, T>
  void solve(const Exec& exec, const Lower& lower, const Diag& diag, const Upper& upper, const B& b,
             const X& x) {
    const detail::Region region("spikelet::MpiTridiagonalSolver::solve");
    driver_.solve(exec, detail::tridiagonal::arguments_of(lower, diag, upper, b, x, Op::plain));
  }

  /// One for each system of the last solve, the same on all ranks.
  Kokkos::View<const Status*, typename Exec::memory_space> status() const {
    return driver_.book().statuses();
  }

  /// Fences, and throws a `NumericalError` unless every system of the last solve is ok. It sends no
  /// message.
  void throw_on_failure(const Exec& exec) const {
    const detail::Region region("spikelet::MpiTridiagonalSolver::throw_on_failure");
    driver_.book().throw_on_failure(exec, Driver::name);
  }

  /// All the memory that this rank's solver holds, on the device and on the host.
  std::size_t bytes() const { return driver_.bytes(); }

  /// Another name for `throw_on_failure`.
  void check(const Exec& exec) const { throw_on_failure(exec); }

  // These name a wrong type: see detail/common/arguments/wrong_type.hpp.
  template <class X, class Cause = detail::tridiagonal::WrongShapeSource<T, Exec, X, 3>>
  MpiTridiagonalSolver(const Exec&, MPI_Comm, const X&, TridiagonalOptions = {},
                       MpiBuffers = {}) = delete;
  template <class Lower, class Diag, class Upper, class B, class X,
            class Cause = detail::FirstCause<
                detail::tridiagonal::CheckSolve<T, Exec, Lower, Diag, Upper, B, X, 3>>>
  void solve(const Exec&, const Lower&, const Diag&, const Upper&, const B&, const X&) = delete;

 private:
  using Driver = detail::tridiagonal::MpiDriver<T, Exec>;

  static Driver set_up(const Exec& exec, MPI_Comm communicator,
                       const detail::tridiagonal::Operand<const T>& x,
                       const TridiagonalOptions& options, MpiBuffers buffers) {
    const detail::Region region("spikelet::MpiTridiagonalSolver::MpiTridiagonalSolver");
    return Driver(exec, communicator, x, options, buffers == MpiBuffers::device);
  }

  Driver driver_;
};

template <ExecutionSpace Exec, class X>
  requires Kokkos::is_view_v<X>
MpiTridiagonalSolver(const Exec&, MPI_Comm, const X&, TridiagonalOptions = {}, MpiBuffers = {})
    -> MpiTridiagonalSolver<detail::tridiagonal::ScalarOrDouble<X>, Exec>;

}  // namespace spikelet
