// What the standard and the generalized eigensolver have in common.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/core/status.hpp>
#include <spikelet/detail/eigen/driver.hpp>
#include <spikelet/detail/eigen/wrong_types.hpp>
#include <spikelet/eigen/options.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet {

/// The base of `SymmetricEigenSolver` and `GeneralizedEigenSolver`. Copies share their memory.
template <ScalarType T, ExecutionSpace Exec, detail::eigen::Problem problem>
class EigenObject {
  using Real = RealOf<T>;
  using Driver = detail::eigen::Driver<T, Exec>;

 public:
  /// Where the calls run.
  using execution_space = Exec;
  /// The type of the matrices' entries.
  using value_type = T;

  /// Queues the search for `eigenvalues` (batch, n) and `eigenvectors` (batch, n, n), which may be
  /// `matrices`. `status` has an entry for each matrix. A generalized solver uses its kept factors.
  template <InputView<T, Exec, 3> A, OutputView<Real, Exec, 2> W, OutputView<T, Exec, 3> V,
            OutputView<Status, Exec, 1> S>
  void solve(const Exec& exec, const A& matrices, const W& eigenvalues, const V& eigenvectors,
             const S& status) const {
    const detail::Region region(solve_region);
    const auto vectors = detail::as_output<3>(eigenvectors);
    driver_.solve(exec, detail::as_input<3>(matrices), detail::as_output<2>(eigenvalues), &vectors,
                  detail::as_output<1>(status));
  }

  /// Queues the search for `eigenvalues` (batch, n) alone. `status` has an entry for each matrix.
  template <InputView<T, Exec, 3> A, OutputView<Real, Exec, 2> W, OutputView<Status, Exec, 1> S>
  void solve(const Exec& exec, const A& matrices, const W& eigenvalues, const S& status) const {
    const detail::Region region(solve_region);
    driver_.solve(exec, detail::as_input<3>(matrices), detail::as_output<2>(eigenvalues), nullptr,
                  detail::as_output<1>(status));
  }

  /// Queues the search for `eigenvalues` (batch, n) and `eigenvectors` (batch, n, n), which may be
  /// `matrices`. Reports through `status()`.
  template <InputView<T, Exec, 3> A, OutputView<Real, Exec, 2> W, OutputView<T, Exec, 3> V>
  void solve(const Exec& exec, const A& matrices, const W& eigenvalues,
             const V& eigenvectors) const {
    solve(exec, matrices, eigenvalues, eigenvectors, driver_.statuses());
  }

  /// Queues the search for `eigenvalues` (batch, n) alone. Reports through `status()`.
  template <InputView<T, Exec, 3> A, OutputView<Real, Exec, 2> W>
  void solve(const Exec& exec, const A& matrices, const W& eigenvalues) const {
    solve(exec, matrices, eigenvalues, driver_.statuses());
  }

  /// Each matrix's status from the last call that had no `status` argument; ok before the first.
  /// Does not fence.
  Kokkos::View<const Status*, typename Exec::memory_space> status() const {
    return driver_.statuses();
  }

  /// Fences, and throws a `NumericalError` unless all of `status()` is ok.
  void throw_on_failure(const Exec& exec) const {
    const detail::Region region(is_standard ? "spikelet::SymmetricEigenSolver::throw_on_failure"
                                            : "spikelet::GeneralizedEigenSolver::throw_on_failure");
    driver_.throw_on_failure(exec);
  }

  /// All the memory that it holds: the workspace, the statuses, and any sizes and kept factors.
  std::size_t bytes() const { return driver_.bytes(); }

  /// The workspace alone. Zero where no matrix is larger than 32.
  std::size_t workspace_bytes() const { return driver_.workspace_bytes(); }

  // This names a wrong type: see detail/common/arguments/wrong_type.hpp.
  template <class E, class A, class W, class... Rest,
            class Cause = detail::eigen::WrongSolve<T, Exec, E, A, W, Rest...>>
  void solve(const E&, const A&, const W&, const Rest&...) const = delete;

 protected:
  template <class CountOrSizes>
  EigenObject(const Exec& exec, CountOrSizes sizes, std::int64_t n, EigenOptions options)
      : driver_(set_up(exec, sizes, n, options)) {}

  const Driver& driver() const { return driver_; }

 private:
  static constexpr bool is_standard = problem == detail::eigen::Problem::standard;
  static constexpr const char* solve_region = is_standard
                                                  ? "spikelet::SymmetricEigenSolver::solve"
                                                  : "spikelet::GeneralizedEigenSolver::solve";

  template <class CountOrSizes>
  static Driver set_up(const Exec& exec, CountOrSizes sizes, std::int64_t n, EigenOptions options) {
    const detail::Region region(is_standard
                                    ? "spikelet::SymmetricEigenSolver::SymmetricEigenSolver"
                                    : "spikelet::GeneralizedEigenSolver::GeneralizedEigenSolver");
    Driver driver(is_standard ? "SymmetricEigenSolver" : "GeneralizedEigenSolver", exec, sizes, n,
                  options, problem);
    if (!is_standard) driver.hold_factors(exec);
    driver.hold_statuses(exec);
    return driver;
  }

  Driver driver_;
};

}  // namespace spikelet
