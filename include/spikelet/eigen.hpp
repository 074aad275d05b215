// Eigenvalues and eigenvectors of a batch of real symmetric or complex Hermitian matrices.
//
// Views have any layout. Matrices are (batch, row, column) and eigenvalues (batch, k), ascending;
// column k of a matrix of eigenvectors belongs to eigenvalue k. With a range in the options, their
// last extent is its count rather than n. A matrix whose status is not ok gets NaN, and spoils no
// other. For one matrix inside a kernel, see dense/symmetric_eigen.hpp.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/core/status.hpp>
#include <spikelet/dense/cholesky.hpp>
#include <spikelet/dense/generalized_eigen.hpp>
#include <spikelet/dense/symmetric_eigen.hpp>
#include <spikelet/detail/eigen/driver.hpp>
#include <spikelet/detail/eigen/wrong_types.hpp>
#include <spikelet/eigen/concepts.hpp>
#include <spikelet/eigen/functions.hpp>
#include <spikelet/eigen/generalized.hpp>
#include <spikelet/eigen/object.hpp>
#include <spikelet/eigen/options.hpp>

#include <cstdint>

namespace spikelet {

/// Holds the workspace for batches of one shape, so that its calls only queue work. Wrong extents
/// and overlaps throw `std::invalid_argument` before anything is written. Calls on one solver, or
/// on its copies, must not overlap in time.
template <ScalarType T, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class SymmetricEigenSolver : public EigenObject<T, Exec, detail::eigen::Problem::standard> {
  using Real = RealOf<T>;
  using Base = EigenObject<T, Exec, detail::eigen::Problem::standard>;

 public:
  /// For `batch` matrices of n x n. Allocates. Throws unless `batch` >= 0 and n is in 0 to 2^24.
  SymmetricEigenSolver(const Exec& exec, std::int64_t batch, std::int64_t n,
                       EigenOptions options = {})
      : Base(exec, batch, n, options) {}

  /// For views of n x n in which matrix b is the leading `sizes(b)` rows and columns. Nothing
  /// outside them is read or written. Copies `sizes`, fences, and throws if one is not in 0 to n.
  template <ViewIn<Exec, 1> Sizes>
    requires IndexType<ScalarOf<Sizes>>
  SymmetricEigenSolver(const Exec& exec, const Sizes& sizes, std::int64_t n,
                       EigenOptions options = {})
      : Base(exec, detail::as_input<1>(sizes), n, options) {}

  /// Queues `result` (batch, n, n) = f(`matrices`), which may be one view; see `matrix_function`.
  /// `values` (batch, n) gets f of the ascending eigenvalues. Throws if the options give a range.
  template <InputView<T, Exec, 3> A, RealFunction<Real> F, OutputView<Real, Exec, 2> W,
            OutputView<T, Exec, 3> X, OutputView<Status, Exec, 1> S>
  void matrix_function(const Exec& exec, const A& matrices, const F& f, const W& values,
                       const X& result, const S& status) const {
    const detail::Region region("spikelet::SymmetricEigenSolver::matrix_function");
    this->driver().matrix_function(exec, detail::as_input<3>(matrices), f,
                                   detail::as_output<2>(values), detail::as_output<3>(result),
                                   detail::as_output<1>(status));
  }

  /// Queues the same matrix function, and reports through `status()`.
  template <InputView<T, Exec, 3> A, RealFunction<Real> F, OutputView<Real, Exec, 2> W,
            OutputView<T, Exec, 3> X>
  void matrix_function(const Exec& exec, const A& matrices, const F& f, const W& values,
                       const X& result) const {
    matrix_function(exec, matrices, f, values, result, this->driver().statuses());
  }

  /// Queues Q^H A Q = the real tridiagonal matrix with `diagonal` (batch, n) and `off_diagonal`
  /// (batch, n - 1). Q = H(n-1) ... H(1) with H(i) = I - tau v v^H; column i of `reflectors` holds
  /// v above the diagonal, tau on it, and zeros below. `reflectors` may be `matrices`.
  template <InputView<T, Exec, 3> A, OutputView<Real, Exec, 2> D, OutputView<Real, Exec, 2> E,
            OutputView<T, Exec, 3> H, OutputView<Status, Exec, 1> S>
  void tred1(const Exec& exec, const A& matrices, const D& diagonal, const E& off_diagonal,
             const H& reflectors, const S& status) const {
    const detail::Region region("spikelet::SymmetricEigenSolver::tred1");
    this->driver().tred1(exec, detail::as_input<3>(matrices), detail::as_output<2>(diagonal),
                         detail::as_output<2>(off_diagonal), detail::as_output<3>(reflectors),
                         detail::as_output<1>(status));
  }

  /// Queues the same reduction to tridiagonal form, and reports through `status()`.
  template <InputView<T, Exec, 3> A, OutputView<Real, Exec, 2> D, OutputView<Real, Exec, 2> E,
            OutputView<T, Exec, 3> H>
  void tred1(const Exec& exec, const A& matrices, const D& diagonal, const E& off_diagonal,
             const H& reflectors) const {
    tred1(exec, matrices, diagonal, off_diagonal, reflectors, this->driver().statuses());
  }

  /// Queues the search for the eigenpairs of real tridiagonal matrices, shaped as `tred1` gives
  /// them. `eigenvalues` may be `diagonal`. The vectors are real, but have type `T`, ready for
  /// `back_transform`.
  template <InputView<Real, Exec, 2> D, InputView<Real, Exec, 2> E, OutputView<Real, Exec, 2> W,
            OutputView<T, Exec, 3> V, OutputView<Status, Exec, 1> S>
  void tridiagonal_ql(const Exec& exec, const D& diagonal, const E& off_diagonal,
                      const W& eigenvalues, const V& eigenvectors, const S& status) const {
    const detail::Region region("spikelet::SymmetricEigenSolver::tridiagonal_ql");
    const auto vectors = detail::as_output<3>(eigenvectors);
    this->driver().tridiagonal_ql(
        exec, detail::as_input<2>(diagonal), detail::as_input<2>(off_diagonal),
        detail::as_output<2>(eigenvalues), &vectors, detail::as_output<1>(status));
  }

  /// Queues the search for tridiagonal matrices' `eigenvalues` alone, which may be `diagonal`.
  template <InputView<Real, Exec, 2> D, InputView<Real, Exec, 2> E, OutputView<Real, Exec, 2> W,
            OutputView<Status, Exec, 1> S>
  void tridiagonal_ql(const Exec& exec, const D& diagonal, const E& off_diagonal,
                      const W& eigenvalues, const S& status) const {
    const detail::Region region("spikelet::SymmetricEigenSolver::tridiagonal_ql");
    this->driver().tridiagonal_ql(
        exec, detail::as_input<2>(diagonal), detail::as_input<2>(off_diagonal),
        detail::as_output<2>(eigenvalues), nullptr, detail::as_output<1>(status));
  }

  /// Queues the search for tridiagonal matrices' eigenpairs, and reports through `status()`.
  template <InputView<Real, Exec, 2> D, InputView<Real, Exec, 2> E, OutputView<Real, Exec, 2> W,
            OutputView<T, Exec, 3> V>
  void tridiagonal_ql(const Exec& exec, const D& diagonal, const E& off_diagonal,
                      const W& eigenvalues, const V& eigenvectors) const {
    tridiagonal_ql(exec, diagonal, off_diagonal, eigenvalues, eigenvectors,
                   this->driver().statuses());
  }

  /// Queues the search for tridiagonal matrices' eigenvalues, and reports through `status()`.
  template <InputView<Real, Exec, 2> D, InputView<Real, Exec, 2> E, OutputView<Real, Exec, 2> W>
  void tridiagonal_ql(const Exec& exec, const D& diagonal, const E& off_diagonal,
                      const W& eigenvalues) const {
    tridiagonal_ql(exec, diagonal, off_diagonal, eigenvalues, this->driver().statuses());
  }

  /// Queues `vectors` = Q `vectors`, with `tred1`'s Q. `vectors` is (batch, n, any number of
  /// columns), and must not overlap `reflectors`.
  template <InputView<T, Exec, 3> H, OutputView<T, Exec, 3> V>
  void back_transform(const Exec& exec, const H& reflectors, const V& vectors) const {
    const detail::Region region("spikelet::SymmetricEigenSolver::back_transform");
    this->driver().back_transform(exec, detail::as_input<3>(reflectors),
                                  detail::as_output<3>(vectors));
  }

  // These name a wrong type: see detail/common/arguments/wrong_type.hpp.
  template <class E, class Sizes, class Cause = detail::eigen::WrongSetUp<Exec, E, Sizes>>
  SymmetricEigenSolver(const E&, const Sizes&, std::int64_t, EigenOptions = {}) = delete;
  template <class E, class A, class F, class W, class X, class... S,
            class Cause = detail::eigen::WrongOwnFunction<T, Exec, E, A, F, W, X, S...>>
  void matrix_function(const E&, const A&, const F&, const W&, const X&,
                       const S&...) const = delete;
  template <class E, class A, class D, class Off, class H, class... S,
            class Cause = detail::eigen::WrongTred1<T, Exec, E, A, D, Off, H, S...>>
  void tred1(const E&, const A&, const D&, const Off&, const H&, const S&...) const = delete;
  template <class E, class D, class Off, class W, class... Rest,
            class Cause = detail::eigen::WrongQl<T, Exec, E, D, Off, W, Rest...>>
  void tridiagonal_ql(const E&, const D&, const Off&, const W&, const Rest&...) const = delete;
  template <class E, class H, class V,
            class Cause = detail::eigen::WrongBackTransform<T, Exec, E, H, V>>
  void back_transform(const E&, const H&, const V&) const = delete;
};

/// Finds `eigenvalues` (batch, n) and `eigenvectors` (batch, n, n), which may be `matrices`, with a
/// `status` for each matrix. Up to n = 32 it only queues work; past that it may allocate a
/// workspace and fence. Wrong extents and overlaps throw `std::invalid_argument`.
template <ExecutionSpace Exec, MatrixBatchIn<Exec> A, OutputView<RealOf<ScalarOf<A>>, Exec, 2> W,
          OutputView<ScalarOf<A>, Exec, 3> V, OutputView<Status, Exec, 1> S>
void symmetric_eigen(const Exec& exec, const A& matrices, const W& eigenvalues,
                     const V& eigenvectors, const S& status, EigenOptions options = {}) {
  const detail::Region region("spikelet::symmetric_eigen");
  const auto vectors = detail::as_output<3>(eigenvectors);
  const auto statuses = detail::as_output<1>(status);
  detail::eigen::Driver<ScalarOf<A>, Exec>::solve_once(
      "symmetric_eigen", exec, detail::as_input<3>(matrices), nullptr,
      detail::as_output<2>(eigenvalues), &vectors, &statuses, options);
}

/// Finds `eigenvalues` (batch, n) alone, with a `status` for each matrix. Allocates, fences and
/// throws as `symmetric_eigen` does.
template <ExecutionSpace Exec, MatrixBatchIn<Exec> A, OutputView<RealOf<ScalarOf<A>>, Exec, 2> W,
          OutputView<Status, Exec, 1> S>
void symmetric_eigenvalues(const Exec& exec, const A& matrices, const W& eigenvalues,
                           const S& status, EigenOptions options = {}) {
  const detail::Region region("spikelet::symmetric_eigenvalues");
  const auto statuses = detail::as_output<1>(status);
  detail::eigen::Driver<ScalarOf<A>, Exec>::solve_once(
      "symmetric_eigenvalues", exec, detail::as_input<3>(matrices), nullptr,
      detail::as_output<2>(eigenvalues), nullptr, &statuses, options);
}

/// Finds `eigenvalues` (batch, n) and `eigenvectors` (batch, n, n), which may be `matrices`.
/// Allocates, fences, and throws a `NumericalError` if a matrix has failed.
template <ExecutionSpace Exec, MatrixBatchIn<Exec> A, OutputView<RealOf<ScalarOf<A>>, Exec, 2> W,
          OutputView<ScalarOf<A>, Exec, 3> V>
void symmetric_eigen(const Exec& exec, const A& matrices, const W& eigenvalues,
                     const V& eigenvectors, EigenOptions options = {}) {
  const detail::Region region("spikelet::symmetric_eigen");
  const auto vectors = detail::as_output<3>(eigenvectors);
  detail::eigen::Driver<ScalarOf<A>, Exec>::solve_once(
      "symmetric_eigen", exec, detail::as_input<3>(matrices), nullptr,
      detail::as_output<2>(eigenvalues), &vectors, nullptr, options);
}

/// Finds `eigenvalues` (batch, n) alone. Allocates, fences, and throws a `NumericalError` if a
/// matrix has failed.
template <ExecutionSpace Exec, MatrixBatchIn<Exec> A, OutputView<RealOf<ScalarOf<A>>, Exec, 2> W>
void symmetric_eigenvalues(const Exec& exec, const A& matrices, const W& eigenvalues,
                           EigenOptions options = {}) {
  const detail::Region region("spikelet::symmetric_eigenvalues");
  detail::eigen::Driver<ScalarOf<A>, Exec>::solve_once(
      "symmetric_eigenvalues", exec, detail::as_input<3>(matrices), nullptr,
      detail::as_output<2>(eigenvalues), nullptr, nullptr, options);
}

// These name a wrong type: see detail/common/arguments/wrong_type.hpp.
template <detail::eigen::NotInKernel Exec, class A, class W, class V,
          detail::OtherThan<EigenOptions> S,
          class Cause = detail::eigen::WrongEigen<Exec, A, W, V, S>>
void symmetric_eigen(const Exec&, const A&, const W&, const V&, const S&,
                     EigenOptions = {}) = delete;
template <detail::eigen::NotInKernel Exec, class A, class W, class V,
          class Cause = detail::eigen::WrongEigen<Exec, A, W, V>>
void symmetric_eigen(const Exec&, const A&, const W&, const V&, EigenOptions = {}) = delete;
template <detail::eigen::NotInKernel Exec, class A, class W, detail::OtherThan<EigenOptions> S,
          class Cause = detail::eigen::WrongEigenvalues<Exec, A, W, S>>
void symmetric_eigenvalues(const Exec&, const A&, const W&, const S&, EigenOptions = {}) = delete;
template <detail::eigen::NotInKernel Exec, class A, class W,
          class Cause = detail::eigen::WrongEigenvalues<Exec, A, W>>
void symmetric_eigenvalues(const Exec&, const A&, const W&, EigenOptions = {}) = delete;

}  // namespace spikelet
