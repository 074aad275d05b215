// Eigenvalues and eigenvectors of a batch of real symmetric or complex Hermitian matrices.
//
// Views have any layout. Matrices are (batch, row, column) and eigenvalues (batch, k), ascending;
// column k of a matrix of eigenvectors belongs to eigenvalue k. An output may be the same view as
// the input of its shape. A matrix whose status is not ok gets NaN, and spoils no other.
// For one matrix inside a kernel, see dense/symmetric_eigen.hpp.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/core/status.hpp>
#include <spikelet/dense/symmetric_eigen.hpp>
#include <spikelet/detail/eigen/driver.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet {

struct EigenOptions {
  /// The half of each matrix that is read. The other half, and the imaginary parts of the diagonal,
  /// may hold anything.
  Triangle triangle = Triangle::lower;
};

/// A rank-3 view of `float`, `double` or a `Kokkos::complex` of either.
template <class View, class Exec>
concept MatrixBatchIn = ViewIn<View, Exec, 3> && ScalarType<ValueOf<View>>;

/// Holds the workspace for batches of one shape, so that its calls only queue work. Calls on one
/// solver, or on its copies, must not overlap in time.
template <ScalarType T, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class SymmetricEigenSolver {
  using Real = RealOf<T>;

 public:
  /// For `batch` matrices of n x n.
  SymmetricEigenSolver(const Exec& exec, std::int64_t batch, std::int64_t n,
                       EigenOptions options = {})
      : engine_(name, exec, batch, n), upper_(options.triangle == Triangle::upper) {}

  /// For views of n x n in which matrix b is the leading `sizes(b)` rows and columns. Nothing
  /// outside them is read or written. Copies `sizes`, and fences.
  template <ViewIn<Exec, 1> Sizes>
    requires IndexType<ValueOf<Sizes>>
  SymmetricEigenSolver(const Exec& exec, const Sizes& sizes, std::int64_t n,
                       EigenOptions options = {})
      : engine_(name, exec, detail::eigen::download_sizes(exec, detail::as_input<1>(sizes)), n),
        upper_(options.triangle == Triangle::upper) {}

  template <InputView<T, Exec, 3> A, OutputView<Real, Exec, 2> W, OutputView<T, Exec, 3> V,
            OutputView<Status, Exec, 1> S>
  void solve(const Exec& exec, const A& matrices, const W& eigenvalues, const V& eigenvectors,
             const S& status) const {
    const auto vectors = detail::as_output<3>(eigenvectors);
    engine_.solve(exec, detail::as_input<3>(matrices), upper_, detail::as_output<2>(eigenvalues),
                  &vectors, detail::as_output<1>(status));
  }

  /// Eigenvalues only.
  template <InputView<T, Exec, 3> A, OutputView<Real, Exec, 2> W, OutputView<Status, Exec, 1> S>
  void solve(const Exec& exec, const A& matrices, const W& eigenvalues, const S& status) const {
    engine_.solve(exec, detail::as_input<3>(matrices), upper_, detail::as_output<2>(eigenvalues),
                  nullptr, detail::as_output<1>(status));
  }

  /// Q^H A Q = the real tridiagonal matrix with `diagonal` (batch, n) and `off_diagonal`
  /// (batch, n - 1). Q = H(n-1) ... H(1) with H(i) = I - tau v v^H; column i of `reflectors` holds
  /// v above the diagonal, tau on it, and zeros below.
  template <InputView<T, Exec, 3> A, OutputView<Real, Exec, 2> D, OutputView<Real, Exec, 2> E,
            OutputView<T, Exec, 3> H, OutputView<Status, Exec, 1> S>
  void tred1(const Exec& exec, const A& matrices, const D& diagonal, const E& off_diagonal,
             const H& reflectors, const S& status) const {
    engine_.tred1(exec, detail::as_input<3>(matrices), upper_, detail::as_output<2>(diagonal),
                  detail::as_output<2>(off_diagonal), detail::as_output<3>(reflectors),
                  detail::as_output<1>(status));
  }

  /// The eigenpairs of real tridiagonal matrices. The vectors are real, but have type `T`, ready
  /// for `back_transform`.
  template <InputView<Real, Exec, 2> D, InputView<Real, Exec, 2> E, OutputView<Real, Exec, 2> W,
            OutputView<T, Exec, 3> V, OutputView<Status, Exec, 1> S>
  void tridiagonal_ql(const Exec& exec, const D& diagonal, const E& off_diagonal,
                      const W& eigenvalues, const V& eigenvectors, const S& status) const {
    const auto vectors = detail::as_output<3>(eigenvectors);
    engine_.tridiagonal_ql(exec, detail::as_input<2>(diagonal), detail::as_input<2>(off_diagonal),
                           detail::as_output<2>(eigenvalues), &vectors,
                           detail::as_output<1>(status));
  }

  /// Eigenvalues only.
  template <InputView<Real, Exec, 2> D, InputView<Real, Exec, 2> E, OutputView<Real, Exec, 2> W,
            OutputView<Status, Exec, 1> S>
  void tridiagonal_ql(const Exec& exec, const D& diagonal, const E& off_diagonal,
                      const W& eigenvalues, const S& status) const {
    engine_.tridiagonal_ql(exec, detail::as_input<2>(diagonal), detail::as_input<2>(off_diagonal),
                           detail::as_output<2>(eigenvalues), nullptr,
                           detail::as_output<1>(status));
  }

  /// Multiplies `vectors`, (batch, n, any number of columns), by tred1's Q.
  template <InputView<T, Exec, 3> H, OutputView<T, Exec, 3> V>
  void back_transform(const Exec& exec, const H& reflectors, const V& vectors) const {
    engine_.back_transform(exec, detail::as_input<3>(reflectors), detail::as_output<3>(vectors));
  }

  /// Zero where no matrix is larger than 32.
  std::size_t workspace_bytes() const { return engine_.workspace_bytes(); }

 private:
  static constexpr const char* name = "SymmetricEigenSolver";

  detail::eigen::Engine<T, Exec> engine_;
  bool upper_;
};

/// In one call. Up to n = 32 it only queues work; past that it allocates a workspace, and waits.
template <ExecutionSpace Exec, MatrixBatchIn<Exec> A, OutputView<RealOf<ValueOf<A>>, Exec, 2> W,
          OutputView<ValueOf<A>, Exec, 3> V, OutputView<Status, Exec, 1> S>
void symmetric_eigen(const Exec& exec, const A& matrices, const W& eigenvalues,
                     const V& eigenvectors, const S& status, EigenOptions options = {}) {
  const auto vectors = detail::as_output<3>(eigenvectors);
  detail::eigen::solve_once("symmetric_eigen", exec, detail::as_input<3>(matrices),
                            options.triangle == Triangle::upper, detail::as_output<2>(eigenvalues),
                            &vectors, detail::as_output<1>(status));
}

/// The same, for eigenvalues only.
template <ExecutionSpace Exec, MatrixBatchIn<Exec> A, OutputView<RealOf<ValueOf<A>>, Exec, 2> W,
          OutputView<Status, Exec, 1> S>
void symmetric_eigenvalues(const Exec& exec, const A& matrices, const W& eigenvalues,
                           const S& status, EigenOptions options = {}) {
  detail::eigen::solve_once<ValueOf<A>>(
      "symmetric_eigenvalues", exec, detail::as_input<3>(matrices),
      options.triangle == Triangle::upper, detail::as_output<2>(eigenvalues), nullptr,
      detail::as_output<1>(status));
}

/// Without `status`, it waits, and throws `NumericalError` if a matrix has failed.
template <ExecutionSpace Exec, MatrixBatchIn<Exec> A, OutputView<RealOf<ValueOf<A>>, Exec, 2> W,
          OutputView<ValueOf<A>, Exec, 3> V>
void symmetric_eigen(const Exec& exec, const A& matrices, const W& eigenvalues,
                     const V& eigenvectors, EigenOptions options = {}) {
  const auto status = detail::allocate<Status>(exec, "spikelet::eigen::status", matrices.extent(0));
  symmetric_eigen(exec, matrices, eigenvalues, eigenvectors, status, options);
  throw_on_failure(exec, status, "symmetric_eigen", "matrix");
}

template <ExecutionSpace Exec, MatrixBatchIn<Exec> A, OutputView<RealOf<ValueOf<A>>, Exec, 2> W>
void symmetric_eigenvalues(const Exec& exec, const A& matrices, const W& eigenvalues,
                           EigenOptions options = {}) {
  const auto status = detail::allocate<Status>(exec, "spikelet::eigen::status", matrices.extent(0));
  symmetric_eigenvalues(exec, matrices, eigenvalues, status, options);
  throw_on_failure(exec, status, "symmetric_eigenvalues", "matrix");
}

}  // namespace spikelet
