// Tridiagonal systems whose rows span MPI ranks. See docs/interop.md.
#pragma once

#include <spikelet/detail/mpi/factors_driver.hpp>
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

/// The base of the two classes below.
template <ScalarType T, ExecutionSpace Exec, class Driver>
class MpiTridiagonalObject {
 public:
  /// The scalar of all five views.
  using value_type = T;
  /// Where each rank's kernels run.
  using execution_space = Exec;

  /// One for each system of the last solve, the same on all ranks.
  Kokkos::View<const Status*, typename Exec::memory_space> status() const {
    return driver_.book().statuses();
  }

  /// Fences, and throws a `NumericalError` unless every system of the last solve is ok. It sends no
  /// message.
  void throw_on_failure(const Exec& exec) const {
    const detail::Region region(check_region_);
    driver_.book().throw_on_failure(exec, Driver::name);
  }

  /// All the memory that this rank's object holds, on the device and on the host.
  std::size_t bytes() const { return driver_.bytes(); }

 protected:
  /// The region lasts while the driver is made. `check_region` is that of `throw_on_failure`.
  template <class... Arguments>
  MpiTridiagonalObject(const detail::Region& /*region*/, const char* check_region,
                       const Arguments&... arguments)
      : check_region_(check_region), driver_(arguments...) {}

  Driver& driver() { return driver_; }

 private:
  const char* check_region_;
  Driver driver_;
};

/// Each rank holds a run of the rows of every system, in the order of the ranks; a run may be
/// empty. `lower[0]` and `upper[m-1]` of a run couple it to its neighbours. The constructor and
/// `solve` are collective, and fence. What one rank throws, all throw.
template <ScalarType T, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class MpiTridiagonalSolver
    : public MpiTridiagonalObject<T, Exec, detail::tridiagonal::MpiDriver<T, Exec>> {
  using Base = MpiTridiagonalObject<T, Exec, detail::tridiagonal::MpiDriver<T, Exec>>;

 public:
  /// Allocates for solutions with the shape of this rank's `x`, which is not read. The communicator
  /// must outlive the solver. Throws `std::invalid_argument` for a wrong axis, or if the ranks
  /// differ in their count of systems, `pivoting`, `periodic` or `check_condition`.
  template <InputView<T, Exec, 1, 3> X>
  MpiTridiagonalSolver(const Exec& exec, MPI_Comm communicator, const X& x,
                       TridiagonalOptions options = {}, MpiBuffers buffers = MpiBuffers::host)
      : Base(detail::Region("spikelet::MpiTridiagonalSolver::MpiTridiagonalSolver"),
             "spikelet::MpiTridiagonalSolver::throw_on_failure", exec, communicator,
             detail::tridiagonal::input_of(x), options, buffers == MpiBuffers::device) {}

  /// Solves `A x = b` with this rank's rows of each view, shaped as for `TridiagonalSolver`. `x`
  /// may be `b`. Wrong extents and overlaps throw `std::invalid_argument` before `x` is written.
  template <OutputView<T, Exec, 1, 3> X, TridiagonalBand<X, Exec> Lower,
            TridiagonalBand<X, Exec> Diag, TridiagonalBand<X, Exec> Upper,
            TridiagonalRhs<X, Exec> B>
    requires TridiagonalMatrix<Lower, Diag, Upper> && std::same_as<ScalarOf<Diag>, T>
  void solve(const Exec& exec, const Lower& lower, const Diag& diag, const Upper& upper, const B& b,
             const X& x) {
    const detail::Region region("spikelet::MpiTridiagonalSolver::solve");
    this->driver().solve(exec,
                         detail::tridiagonal::arguments_of(lower, diag, upper, b, x, Op::plain));
  }

  /// Another name for `throw_on_failure`.
  void check(const Exec& exec) const { this->throw_on_failure(exec); }

  // These name a wrong type: see detail/common/arguments/wrong_type.hpp.
  template <class X, class Cause = detail::tridiagonal::WrongShapeSource<T, Exec, X, 3>>
  MpiTridiagonalSolver(const Exec&, MPI_Comm, const X&, TridiagonalOptions = {},
                       MpiBuffers = {}) = delete;
  template <class Lower, class Diag, class Upper, class B, class X,
            class Cause = detail::FirstCause<
                detail::tridiagonal::CheckSolve<T, Exec, Lower, Diag, Upper, B, X, 3>>>
  void solve(const Exec&, const Lower&, const Diag&, const Upper&, const B&, const X&) = delete;
};

template <ExecutionSpace Exec, class X>
  requires Kokkos::is_view_v<X>
MpiTridiagonalSolver(const Exec&, MPI_Comm, const X&, TridiagonalOptions = {}, MpiBuffers = {})
    -> MpiTridiagonalSolver<detail::tridiagonal::ScalarOrDouble<X>, Exec>;

/// Holds the LU factors of one matrix, or of one for each system, whose rows lie on the ranks as
/// for `MpiTridiagonalSolver`. A solve eliminates and sends only right-hand sides. The constructor,
/// `factor` and `solve` are collective, and fence. What one rank throws, all throw. A singular
/// matrix shows in the statuses of its solves.
template <ScalarType T, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class MpiTridiagonalFactors
    : public MpiTridiagonalObject<T, Exec, detail::tridiagonal::MpiFactorsDriver<T, Exec>> {
  using Base = MpiTridiagonalObject<T, Exec, detail::tridiagonal::MpiFactorsDriver<T, Exec>>;

 public:
  /// Allocates for solutions with the extents of this rank's `x`, which is not read, and copies and
  /// factors the diagonals. The communicator must outlive the factors. Throws
  /// `std::invalid_argument` as the solver does, for wrong extents, for a `pivoting` other than
  /// `partial`, `check_residual` or `reproducible`, or if only some ranks' diagonals have rank 1.
  template <OutputView<T, Exec, 1, 3> X, TridiagonalBand<X, Exec> Lower,
            TridiagonalBand<X, Exec> Diag, TridiagonalBand<X, Exec> Upper>
    requires TridiagonalMatrix<Lower, Diag, Upper> && std::same_as<ScalarOf<Diag>, T>
  MpiTridiagonalFactors(const Exec& exec, MPI_Comm communicator, const Lower& lower,
                        const Diag& diag, const Upper& upper, const X& x,
                        TridiagonalOptions options = {}, MpiBuffers buffers = MpiBuffers::host)
      : Base(detail::Region("spikelet::MpiTridiagonalFactors::MpiTridiagonalFactors"),
             "spikelet::MpiTridiagonalFactors::throw_on_failure", exec, communicator,
             detail::tridiagonal::arguments_of(lower, diag, upper, x, x, Op::plain), options,
             buffers == MpiBuffers::device) {
    factor(exec, lower, diag, upper);
  }

  /// Takes new values, in diagonals of rank 1 if the first ones were. Wrong extents throw
  /// `std::invalid_argument`, and leave the factors as they were.
  template <InputView<T, Exec, 1, 3> Lower, InputView<T, Exec, 1, 3> Diag,
            InputView<T, Exec, 1, 3> Upper>
  void factor(const Exec& exec, const Lower& lower, const Diag& diag, const Upper& upper) {
    using detail::tridiagonal::input_of;
    const detail::Region region("spikelet::MpiTridiagonalFactors::factor");
    this->driver().factor(exec,
                          {input_of(lower), input_of(diag), input_of(upper), {}, {}, Op::plain});
  }

  /// Solves `op(A) x = b`, in any layout. `x` may be `b`. An `op` other than the last solve's
  /// factors again first. Wrong extents, overlaps, and ranks that differ in `op` throw
  /// `std::invalid_argument` before `x` is written.
  template <OutputView<T, Exec, 1, 3> X, TridiagonalRhs<X, Exec> B>
  void solve(const Exec& exec, const B& b, const X& x, Op op = Op::plain) {
    using detail::tridiagonal::operand_of;
    const detail::Region region("spikelet::MpiTridiagonalFactors::solve");
    this->driver().solve(exec, {{}, {}, {}, operand_of<const T>(b), operand_of<T>(x), op});
  }

  // These name a wrong type: see detail/common/arguments/wrong_type.hpp.
  template <class Lower, class Diag, class Upper, class X,
            class Cause = detail::FirstCause<
                detail::tridiagonal::CheckSolve<T, Exec, Lower, Diag, Upper, X, X, 3>>>
  MpiTridiagonalFactors(const Exec&, MPI_Comm, const Lower&, const Diag&, const Upper&, const X&,
                        TridiagonalOptions = {}, MpiBuffers = {}) = delete;
  template <class Lower, class Diag, class Upper,
            class Cause = detail::tridiagonal::WrongBands<T, Exec, Lower, Diag, Upper, 3>>
  void factor(const Exec&, const Lower&, const Diag&, const Upper&) = delete;
  template <
      class B, class X,
      class Cause = detail::FirstCause<detail::CheckOutput<detail::argument::x, X, T, Exec, 1, 3>,
                                       detail::tridiagonal::CheckRhs<B, X, Exec>>>
  void solve(const Exec&, const B&, const X&, Op = {}) = delete;
};

template <ExecutionSpace Exec, class Lower, class Diag, class Upper, class X>
  requires Kokkos::is_view_v<Diag>
MpiTridiagonalFactors(const Exec&, MPI_Comm, const Lower&, const Diag&, const Upper&, const X&,
                      TridiagonalOptions = {}, MpiBuffers = {})
    -> MpiTridiagonalFactors<detail::tridiagonal::ScalarOrDouble<Diag>, Exec>;

}  // namespace spikelet
