// The generalized problem A x = l B x, for a batch of real symmetric or complex Hermitian matrices
// A and positive definite metrics B, such as overlap or mass matrices.
//
// Shapes, options and overlaps are those of the standard problem, and the options' triangle is read
// of both. The eigenvectors are B-orthonormal. A metric that is indefinite, or singular to working
// precision, gives `not_positive_definite`.
#pragma once

#include <spikelet/core/status.hpp>
#include <spikelet/detail/eigen/driver.hpp>
#include <spikelet/detail/eigen/wrong_types.hpp>
#include <spikelet/eigen/concepts.hpp>
#include <spikelet/eigen/object.hpp>
#include <spikelet/eigen/options.hpp>

#include <cstdint>

namespace spikelet {

/// Holds the workspace for batches of one shape, and keeps the metrics' factors from one solve to
/// the next. Its calls only queue work. Wrong extents and overlaps throw `std::invalid_argument`
/// before anything is written. Its copies share the factors, and calls on them must not overlap in
/// time.
template <ScalarType T, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class GeneralizedEigenSolver : public EigenObject<T, Exec, detail::eigen::Problem::generalized> {
  using Real = RealOf<T>;
  using Base = EigenObject<T, Exec, detail::eigen::Problem::generalized>;

 public:
  /// For `batch` problems of n x n. Allocates. Throws unless `batch` >= 0 and n is in 0 to 2^24.
  GeneralizedEigenSolver(const Exec& exec, std::int64_t batch, std::int64_t n,
                         EigenOptions options = {})
      : Base(exec, batch, n, options) {}

  /// For views of n x n in which problem b is the leading `sizes(b)` rows and columns. Nothing
  /// outside them is read or written. Copies `sizes`, fences, and throws if one is not in 0 to n.
  template <ViewIn<Exec, 1> Sizes>
    requires IndexType<ScalarOf<Sizes>>
  GeneralizedEigenSolver(const Exec& exec, const Sizes& sizes, std::int64_t n,
                         EigenOptions options = {})
      : Base(exec, detail::as_input<1>(sizes), n, options) {}

  /// Queues the factoring of `metrics` (batch, n, n), which `solve` then uses in place of them.
  /// `status` has an entry for each. A metric that failed gives its status again in each `solve`,
  /// and before the first factoring that is `not_factored`.
  template <InputView<T, Exec, 3> B, OutputView<Status, Exec, 1> S>
  void factor(const Exec& exec, const B& metrics, const S& status) {
    const detail::Region region("spikelet::GeneralizedEigenSolver::factor");
    this->driver().factor(exec, detail::as_input<3>(metrics), detail::as_output<1>(status));
  }

  /// Queues the same factoring, and reports through `status()`.
  template <InputView<T, Exec, 3> B>
  void factor(const Exec& exec, const B& metrics) {
    factor(exec, metrics, this->driver().statuses());
  }

  /// `factor` and `solve` in one kernel. `eigenvectors` may be `matrices` or `metrics`.
  template <InputView<T, Exec, 3> A, InputView<T, Exec, 3> B, OutputView<Real, Exec, 2> W,
            OutputView<T, Exec, 3> V, OutputView<Status, Exec, 1> S>
  void factor_and_solve(const Exec& exec, const A& matrices, const B& metrics, const W& eigenvalues,
                        const V& eigenvectors, const S& status) {
    const detail::Region region("spikelet::GeneralizedEigenSolver::factor_and_solve");
    const auto given = detail::as_input<3>(metrics);
    const auto vectors = detail::as_output<3>(eigenvectors);
    this->driver().solve(exec, detail::as_input<3>(matrices), detail::as_output<2>(eigenvalues),
                         &vectors, detail::as_output<1>(status), &given);
  }

  /// `factor` and `solve` in one kernel, for `eigenvalues` (batch, n) alone.
  template <InputView<T, Exec, 3> A, InputView<T, Exec, 3> B, OutputView<Real, Exec, 2> W,
            OutputView<Status, Exec, 1> S>
  void factor_and_solve(const Exec& exec, const A& matrices, const B& metrics, const W& eigenvalues,
                        const S& status) {
    const detail::Region region("spikelet::GeneralizedEigenSolver::factor_and_solve");
    const auto given = detail::as_input<3>(metrics);
    this->driver().solve(exec, detail::as_input<3>(matrices), detail::as_output<2>(eigenvalues),
                         nullptr, detail::as_output<1>(status), &given);
  }

  /// `factor` and `solve` in one kernel, for eigenpairs. Reports through `status()`.
  template <InputView<T, Exec, 3> A, InputView<T, Exec, 3> B, OutputView<Real, Exec, 2> W,
            OutputView<T, Exec, 3> V>
  void factor_and_solve(const Exec& exec, const A& matrices, const B& metrics, const W& eigenvalues,
                        const V& eigenvectors) {
    factor_and_solve(exec, matrices, metrics, eigenvalues, eigenvectors, this->driver().statuses());
  }

  /// `factor` and `solve` in one kernel, for eigenvalues. Reports through `status()`.
  template <InputView<T, Exec, 3> A, InputView<T, Exec, 3> B, OutputView<Real, Exec, 2> W>
  void factor_and_solve(const Exec& exec, const A& matrices, const B& metrics,
                        const W& eigenvalues) {
    factor_and_solve(exec, matrices, metrics, eigenvalues, this->driver().statuses());
  }

  // These name a wrong type: see detail/common/arguments/wrong_type.hpp.
  template <class E, class Sizes, class Cause = detail::eigen::WrongSetUp<Exec, E, Sizes>>
  GeneralizedEigenSolver(const E&, const Sizes&, std::int64_t, EigenOptions = {}) = delete;
  template <class E, class B, class... S,
            class Cause = detail::eigen::WrongFactor<T, Exec, E, B, S...>>
  void factor(const E&, const B&, const S&...) = delete;
  template <class E, class A, class B, class W, class... Rest,
            class Cause = detail::eigen::WrongFactorAndSolve<T, Exec, E, A, B, W, Rest...>>
  void factor_and_solve(const E&, const A&, const B&, const W&, const Rest&...) = delete;
};

/// Finds `eigenvalues` (batch, n) and `eigenvectors` (batch, n, n), which may be `matrices` or
/// `metrics`, with a `status` for each problem. Up to n = 32 it only queues work; past that it may
/// allocate a workspace and fence. Wrong extents and overlaps throw `std::invalid_argument`.
template <ExecutionSpace Exec, MatrixBatchIn<Exec> A, InputView<ScalarOf<A>, Exec, 3> B,
          OutputView<RealOf<ScalarOf<A>>, Exec, 2> W, OutputView<ScalarOf<A>, Exec, 3> V,
          OutputView<Status, Exec, 1> S>
void generalized_eigen(const Exec& exec, const A& matrices, const B& metrics, const W& eigenvalues,
                       const V& eigenvectors, const S& status, EigenOptions options = {}) {
  const detail::Region region("spikelet::generalized_eigen");
  const auto given = detail::as_input<3>(metrics);
  const auto vectors = detail::as_output<3>(eigenvectors);
  const auto statuses = detail::as_output<1>(status);
  detail::eigen::Driver<ScalarOf<A>, Exec>::solve_once(
      "generalized_eigen", exec, detail::as_input<3>(matrices), &given,
      detail::as_output<2>(eigenvalues), &vectors, &statuses, options);
}

/// Finds `eigenvalues` (batch, n) alone, with a `status` for each problem. Allocates, fences and
/// throws as `generalized_eigen` does.
template <ExecutionSpace Exec, MatrixBatchIn<Exec> A, InputView<ScalarOf<A>, Exec, 3> B,
          OutputView<RealOf<ScalarOf<A>>, Exec, 2> W, OutputView<Status, Exec, 1> S>
void generalized_eigenvalues(const Exec& exec, const A& matrices, const B& metrics,
                             const W& eigenvalues, const S& status, EigenOptions options = {}) {
  const detail::Region region("spikelet::generalized_eigenvalues");
  const auto given = detail::as_input<3>(metrics);
  const auto statuses = detail::as_output<1>(status);
  detail::eigen::Driver<ScalarOf<A>, Exec>::solve_once(
      "generalized_eigenvalues", exec, detail::as_input<3>(matrices), &given,
      detail::as_output<2>(eigenvalues), nullptr, &statuses, options);
}

/// Finds `eigenvalues` (batch, n) and `eigenvectors` (batch, n, n), which may be `matrices` or
/// `metrics`. Allocates, fences, and throws a `NumericalError` if a problem has failed.
template <ExecutionSpace Exec, MatrixBatchIn<Exec> A, InputView<ScalarOf<A>, Exec, 3> B,
          OutputView<RealOf<ScalarOf<A>>, Exec, 2> W, OutputView<ScalarOf<A>, Exec, 3> V>
void generalized_eigen(const Exec& exec, const A& matrices, const B& metrics, const W& eigenvalues,
                       const V& eigenvectors, EigenOptions options = {}) {
  const detail::Region region("spikelet::generalized_eigen");
  const auto given = detail::as_input<3>(metrics);
  const auto vectors = detail::as_output<3>(eigenvectors);
  detail::eigen::Driver<ScalarOf<A>, Exec>::solve_once(
      "generalized_eigen", exec, detail::as_input<3>(matrices), &given,
      detail::as_output<2>(eigenvalues), &vectors, nullptr, options);
}

/// Finds `eigenvalues` (batch, n) alone. Allocates, fences, and throws a `NumericalError` if a
/// problem has failed.
template <ExecutionSpace Exec, MatrixBatchIn<Exec> A, InputView<ScalarOf<A>, Exec, 3> B,
          OutputView<RealOf<ScalarOf<A>>, Exec, 2> W>
void generalized_eigenvalues(const Exec& exec, const A& matrices, const B& metrics,
                             const W& eigenvalues, EigenOptions options = {}) {
  const detail::Region region("spikelet::generalized_eigenvalues");
  const auto given = detail::as_input<3>(metrics);
  detail::eigen::Driver<ScalarOf<A>, Exec>::solve_once(
      "generalized_eigenvalues", exec, detail::as_input<3>(matrices), &given,
      detail::as_output<2>(eigenvalues), nullptr, nullptr, options);
}

// These name a wrong type: see detail/common/arguments/wrong_type.hpp.
template <detail::eigen::NotInKernel Exec, class A, class B, class W, class V,
          detail::OtherThan<EigenOptions> S,
          class Cause = detail::eigen::WrongGeneralized<Exec, A, B, W, V, S>>
void generalized_eigen(const Exec&, const A&, const B&, const W&, const V&, const S&,
                       EigenOptions = {}) = delete;
template <detail::eigen::NotInKernel Exec, class A, class B, class W,
          detail::OtherThan<EigenOptions> S,
          class Cause = detail::eigen::WrongGeneralizedValues<Exec, A, B, W, S>>
void generalized_eigenvalues(const Exec&, const A&, const B&, const W&, const S&,
                             EigenOptions = {}) = delete;
template <detail::eigen::NotInKernel Exec, class A, class B, class W, class V,
          class Cause = detail::eigen::WrongGeneralized<Exec, A, B, W, V>>
void generalized_eigen(const Exec&, const A&, const B&, const W&, const V&,
                       EigenOptions = {}) = delete;
template <detail::eigen::NotInKernel Exec, class A, class B, class W,
          class Cause = detail::eigen::WrongGeneralizedValues<Exec, A, B, W>>
void generalized_eigenvalues(const Exec&, const A&, const B&, const W&, EigenOptions = {}) = delete;

}  // namespace spikelet
