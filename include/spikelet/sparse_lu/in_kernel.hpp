// The sparse LU of one system inside the caller's kernel, on a pattern that has been analysed.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/detail/sparse_lu/in_kernel/solver.hpp>
#include <spikelet/detail/sparse_lu/wrong_types.hpp>

#include <cstdint>

namespace spikelet {

/// What `BatchedSparseLU::in_kernel` gives: a handle that a lambda captures by value. It owns its
/// copy of the analysis, holds no numbers, and serves any number of systems at once.
///
/// All arguments are rank-1 Views of any stride. `work` has at least `work_size()` items, in global
/// or scratch memory, and carries one system's factors from `factor` to the solves of the same
/// thread, or of a team of the same shape. With a `team`, all its threads call with the same
/// arguments and all get the status; the call starts and ends with a barrier. A wrong extent gives
/// `Status::invalid_argument`, and nothing is written.
template <ScalarType T, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class InKernelSparseLU {
  using Solver = detail::lu::InKernelSolver<T, Exec>;
  using Alone = detail::lu::OneThread;

 public:
  using value_type = T;          ///< of the matrices and the vectors
  using execution_space = Exec;  ///< of the kernels that may call it

  /// For the library: call `BatchedSparseLU::in_kernel`.
  explicit InKernelSparseLU(const Solver& solver) : solver_(solver) {}

  /// The extent of b and x.
  KOKKOS_FUNCTION int rows() const { return solver_.rows(); }
  /// The extent of `values`.
  KOKKOS_FUNCTION int entries() const { return solver_.entries(); }
  /// The least extent of `work`.
  KOKKOS_FUNCTION std::int64_t work_size() const { return solver_.work_size(); }
  /// The device memory that the handle and its copies share.
  std::int64_t bytes() const { return solver_.bytes(); }

  /// The calling thread factors `values` into `work`.
  template <detail::lu::VectorOf<T> Values, detail::lu::WritableVectorOf<T> Work>
  KOKKOS_FUNCTION Status factor(const Values& values, const Work& work) const {
    return solver_.factor(Alone{}, detail::as_input<1>(values), detail::as_output<1>(work));
  }

  /// The whole team factors `values` into `work`.
  template <detail::lu::TeamHandle Team, detail::lu::VectorOf<T> Values,
            detail::lu::WritableVectorOf<T> Work>
  KOKKOS_FUNCTION Status factor(const Team& team, const Values& values, const Work& work) const {
    return solver_.factor(team, detail::as_input<1>(values), detail::as_output<1>(work));
  }

  /// The calling thread solves op(A) x = b, and refines x against `values`, with the statuses of
  /// `BatchedSparseLU::solve`. x may be b. A `work` with no factors gives `not_factored`.
  template <detail::lu::VectorOf<T> Values, detail::lu::VectorOf<T> B,
            detail::lu::WritableVectorOf<T> X, detail::lu::WritableVectorOf<T> Work>
  KOKKOS_FUNCTION Status solve(const Values& values, const B& b, const X& x, const Work& work,
                               Op op = Op::plain) const {
    const auto matrix = detail::as_input<1>(values);
    return run(Alone{}, &matrix, b, x, work, op);
  }

  /// The same by the whole team.
  template <detail::lu::TeamHandle Team, detail::lu::VectorOf<T> Values, detail::lu::VectorOf<T> B,
            detail::lu::WritableVectorOf<T> X, detail::lu::WritableVectorOf<T> Work>
  KOKKOS_FUNCTION Status solve(const Team& team, const Values& values, const B& b, const X& x,
                               const Work& work, Op op = Op::plain) const {
    const auto matrix = detail::as_input<1>(values);
    return run(team, &matrix, b, x, work, op);
  }

  /// The calling thread solves with the factors alone, as `BatchedSparseLU::substitute` does.
  template <detail::lu::VectorOf<T> B, detail::lu::WritableVectorOf<T> X,
            detail::lu::WritableVectorOf<T> Work>
  KOKKOS_FUNCTION Status substitute(const B& b, const X& x, const Work& work,
                                    Op op = Op::plain) const {
    return run(Alone{}, nullptr, b, x, work, op);
  }

  /// The same by the whole team.
  template <detail::lu::TeamHandle Team, detail::lu::VectorOf<T> B,
            detail::lu::WritableVectorOf<T> X, detail::lu::WritableVectorOf<T> Work>
  KOKKOS_FUNCTION Status substitute(const Team& team, const B& b, const X& x, const Work& work,
                                    Op op = Op::plain) const {
    return run(team, nullptr, b, x, work, op);
  }

  // These name a wrong type: see detail/common/arguments/wrong_type.hpp.
  template <class Values, class Work,
            class Cause = detail::lu::WrongFactorInKernel<T, Values, Work>>
  Status factor(const Values&, const Work&) const = delete;
  template <class Team, class Values, class Work,
            class Cause = detail::lu::WrongFactorInKernel<T, Values, Work, Team>>
  Status factor(const Team&, const Values&, const Work&) const = delete;
  template <class Values, class B, class X, class Work,
            class Cause = detail::lu::WrongSolveInKernel<T, Values, B, X, Work>>
  Status solve(const Values&, const B&, const X&, const Work&, Op = {}) const = delete;
  template <class Team, class Values, class B, class X, detail::OtherThan<Op> Work,
            class Cause = detail::lu::WrongSolveInKernel<T, Values, B, X, Work, Team>>
  Status solve(const Team&, const Values&, const B&, const X&, const Work&, Op = {}) const = delete;
  template <class B, class X, class Work,
            class Cause = detail::lu::WrongSolveInKernel<T, Kokkos::View<T*>, B, X, Work>>
  Status substitute(const B&, const X&, const Work&, Op = {}) const = delete;
  template <class Team, class B, class X, detail::OtherThan<Op> Work,
            class Cause = detail::lu::WrongSolveInKernel<T, Kokkos::View<T*>, B, X, Work, Team>>
  Status substitute(const Team&, const B&, const X&, const Work&, Op = {}) const = delete;

 private:
  template <class Handle, class B, class X, class Work>
  KOKKOS_FORCEINLINE_FUNCTION Status run(const Handle& handle,
                                         const detail::Strided<const T, 1>* values, const B& b,
                                         const X& x, const Work& work, Op op) const {
    return solver_.solve(handle, values, detail::as_input<1>(b), detail::as_output<1>(x),
                         detail::as_output<1>(work), op);
  }

  Solver solver_;
};

}  // namespace spikelet
