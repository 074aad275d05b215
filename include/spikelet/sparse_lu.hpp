// Batched sparse LU: analyse once on the host, then factor and solve many times on the device.
// See docs/sparse-lu.md. Compiled code: link `Spikelet::spikelet`.
//
// A batch takes one of two forms, and the rank of `values` says which:
//   one pattern   values(system, entry)   b and x (system, row) or (system, row, right-hand side)
//   stacked       values(entry)           b and x (row) or (row, right-hand side)
// In the stacked form each system has its own pattern, and its entries and rows follow those of
// the system before. One pattern with values of rank 1 is a stack of one.
#pragma once

#include <spikelet/detail/sparse_lu/driver.hpp>
#include <spikelet/sparse_lu/arguments.hpp>
#include <spikelet/sparse_lu/factors.hpp>
#include <spikelet/sparse_lu/in_kernel.hpp>
#include <spikelet/sparse_lu/marshall.hpp>
#include <spikelet/sparse_lu/options.hpp>
#include <spikelet/sparse_lu/subset.hpp>

#include <cstdint>

namespace spikelet {

/// A direct solver for a batch of square sparse systems. Move-only. Its calls share one workspace,
/// so they must not run at the same time. It keeps no pointer to the caller's arrays. A wrong
/// extent, option or overlap throws `std::invalid_argument` before anything is written.
template <ScalarType T, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class BatchedSparseLU {
  using Driver = detail::lu::Driver<T, Exec>;

 public:
  using value_type = T;          ///< of the matrices and the vectors
  using execution_space = Exec;  ///< where the kernels run

  /// A device view with an item for each system. Later calls overwrite what it shows.
  template <class Item>
  using PerSystem = Kokkos::View<const Item*, typename Exec::memory_space>;

  /// The systems that a call works on: `masked(view)`, `listed(view)`, or by default all. The
  /// others keep their factors, their results and their x.
  using Systems = Subset<typename Exec::memory_space>;

  /// Analyses the batch and allocates all that later calls need. Fences. `patterns` is a
  /// `CsrPattern`, a `CsrView` or a `KokkosSparse::CrsMatrix`, and is copied; `values` is (system,
  /// entry). Or the batch is stacked: `values` is (entry), and `patterns` may be a `std::vector`.
  /// Throws `StructurallySingular`, and `std::length_error` where memory runs out.
  template <class Patterns, InputView<T, Exec, 1, 2> Values>
    requires LuPatternsFor<Patterns, Values, Exec>
  BatchedSparseLU(const Exec& exec, const Patterns& patterns, const Values& values,
                  const SparseLuOptions& options = {})
      : driver_(set_up(exec, patterns, detail::lu::values_ref(values), options)) {}

  /// Chooses the pivots again, for values that have drifted. Allocates, fences and throws as the
  /// constructor does; `factor` must follow. `options` takes the place of all the earlier ones;
  /// `reanalyse` keeps them.
  template <InputView<T, Exec, 1, 2> Values>
  void analyse(const Exec& exec, const Values& values, const SparseLuOptions& options = {}) {
    const detail::Region region("spikelet::BatchedSparseLU::analyse");
    driver_.analyse(exec, detail::lu::values_ref(values), options);
  }

  /// `analyse` with the options in use, but for the system whose values choose the pivots. Where
  /// patterns differ each system chooses its own, and `representative` must be 0.
  template <InputView<T, Exec, 1, 2> Values>
  void reanalyse(const Exec& exec, const Values& values, std::int64_t representative = 0) {
    const detail::Region region("spikelet::BatchedSparseLU::reanalyse");
    driver_.reanalyse(exec, detail::lu::values_ref(values), representative);
  }

  /// Factors each system, and sets `status()`. `values` has the shape that the constructor got.
  /// Does not allocate or fence.
  template <InputView<T, Exec, 1, 2> Values>
  void factor(const Exec& exec, const Values& values, const Systems& subset = {}) {
    const detail::Region region("spikelet::BatchedSparseLU::factor");
    driver_.factor(exec, detail::lu::values_ref(values), subset.ref);
  }

  /// Solves op(A) x = b with the last factors, and refines x against `values`. b and x are (system,
  /// row), or (row) if stacked, with one more axis for several right-hand sides. x may be the same
  /// view as b, but overlaps nothing else. Does not allocate or fence. Throws before the first
  /// `factor`; later, a system with no factors is `not_factored`, and keeps its x.
  template <InputView<T, Exec, 1, 2> Values, LuInputFor<Values, Exec> B, LuOutputFor<B, Exec> X>
  void solve(const Exec& exec, const Values& values, const B& b, const X& x, Op op = Op::plain,
             const Systems& subset = {}) {
    const detail::Region region("spikelet::BatchedSparseLU::solve");
    driver_.solve(exec, detail::lu::problem_ref(values, b, x, op), subset.ref);
  }

  /// `solve` without the matrix: no refinement, and no measure of the error. Ok means that no pivot
  /// was small and that x is finite. Does not allocate or fence.
  template <InputView<T, Exec, 1, 3> B, LuOutputFor<B, Exec> X>
  void substitute(const Exec& exec, const B& b, const X& x, Op op = Op::plain,
                  const Systems& subset = {}) {
    const detail::Region region("spikelet::BatchedSparseLU::substitute");
    driver_.solve(exec, detail::lu::problem_ref(b, x, op), subset.ref);
  }

  /// `factor` and `solve` in one call, which leaves these systems with no factors. On a GPU, small
  /// systems' factors then never leave the chip. Does not allocate or fence.
  template <InputView<T, Exec, 1, 2> Values, LuInputFor<Values, Exec> B, LuOutputFor<B, Exec> X>
  void factor_and_solve(const Exec& exec, const Values& values, const B& b, const X& x,
                        Op op = Op::plain, const Systems& subset = {}) {
    const detail::Region region("spikelet::BatchedSparseLU::factor_and_solve");
    driver_.factor_and_solve(exec, detail::lu::problem_ref(values, b, x, op), subset.ref);
  }

  /// Follows `solve`, with the same arguments: analyses each flagged system by itself, with
  /// pivoting, and solves it again. Allocates and fences; x must not be b. Later calls use
  /// these factors, until that system is factored again. The batch's own analysis stays as it is.
  template <InputView<T, Exec, 1, 2> Values, LuInputFor<Values, Exec> B, LuOutputFor<B, Exec> X>
  void rescue(const Exec& exec, const Values& values, const B& b, const X& x, Op op = Op::plain,
              const Systems& subset = {}) {
    const detail::Region region("spikelet::BatchedSparseLU::rescue");
    driver_.rescue(exec, detail::lu::problem_ref(values, b, x, op), subset.ref);
  }

  /// Estimates 1 / (|A| |A^-1|) in the 1-norm for each system, as LAPACK's `gecon` does, at the
  /// cost of six solves. `values` are those last factored. Gives 0 where the factors cannot invert
  /// A, and NaN where there are none or A is not finite. Does not allocate, fence or change
  /// `status()`.
  template <InputView<T, Exec, 1, 2> Values, OutputView<RealOf<T>, Exec, 1> Condition>
  void reciprocal_condition(const Exec& exec, const Values& values, const Condition& condition) {
    const detail::Region region("spikelet::BatchedSparseLU::reciprocal_condition");
    driver_.reciprocal_condition(exec, detail::lu::values_ref(values),
                                 detail::as_output<1>(condition));
  }

  /// The largest magnitude in each system's U, where each row of A is scaled to a largest entry
  /// from 1 to 2. NaN where there are no factors or A is not finite. Does not allocate or fence.
  template <OutputView<RealOf<T>, Exec, 1> Growth>
  void pivot_growth(const Exec& exec, const Growth& growth) {
    const detail::Region region("spikelet::BatchedSparseLU::pivot_growth");
    driver_.pivot_growth(exec, detail::as_output<1>(growth));
  }

  /// det A = sign * exp(log_size) for each system, with a `sign` of modulus 1. A matrix that the
  /// factorization proved singular gets -Inf and 0. Both are NaN where pivots were otherwise
  /// replaced, where there are no factors, or where A is not finite. Does not allocate or fence.
  template <OutputView<RealOf<T>, Exec, 1> LogSize, OutputView<T, Exec, 1> Sign>
  void log_determinant(const Exec& exec, const LogSize& log_size, const Sign& sign) {
    const detail::Region region("spikelet::BatchedSparseLU::log_determinant");
    driver_.log_determinant(exec, detail::as_output<1>(log_size), detail::as_output<1>(sign));
  }

  /// Copies one system's L, U, permutations and row scales to the host. Allocates and fences.
  /// Throws `std::invalid_argument` if it has no factors.
  SparseLuFactors<T> factors(const Exec& exec, std::int64_t system) {
    const detail::Region region("spikelet::BatchedSparseLU::factors");
    return driver_.factors(exec, system);
  }

  /// A handle for the caller's kernels, with the present analysis and options. It may outlive this
  /// object. Allocates and fences. Throws `std::invalid_argument` unless the batch has one pattern.
  InKernelSparseLU<T, Exec> in_kernel(const Exec& exec) const {
    const detail::Region region("spikelet::BatchedSparseLU::in_kernel");
    return InKernelSparseLU<T, Exec>(driver_.in_kernel(exec));
  }

  /// A device view of one status: `invalid_argument` once a list has held an index outside the
  /// batch, until `throw_on_failure` or a `rescue` of a subset has thrown for it. It lives as long
  /// as this object.
  detail::Borrowed<const Status, typename Exec::memory_space> subset_status() const {
    return detail::Borrowed<const Status, typename Exec::memory_space>(driver_.subset_status(), 1);
  }

  /// After `solve`, ok means a backward error of at most 32 epsilon for every right-hand side,
  /// and, under `check_condition`, a solution that is not the noise of a singular matrix.
  PerSystem<Status> status() const { return driver_.status(); }

  /// Fences, and throws a `NumericalError` that names the first system whose status is not ok.
  /// Before that, throws `std::invalid_argument` for an index that a list held outside the batch.
  void throw_on_failure(const Exec& exec) const {
    const detail::Region region("spikelet::BatchedSparseLU::throw_on_failure");
    driver_.throw_on_failure(exec, "BatchedSparseLU");
  }

  /// The largest |b - A x|[i] / (sum |A[i, :]| max |x| + |b[i]|) over the rows i. It bounds the
  /// normwise backward error, however the rows are scaled.
  PerSystem<RealOf<T>> backward_error() const { return driver_.backward_error(); }

  /// How many of each system's pivots were too small, and were replaced.
  PerSystem<int> replaced_pivots() const { return driver_.replaced_pivots(); }

  /// The options of the last analysis, as they were given.
  const SparseLuOptions& options() const { return driver_.options(); }

  /// The engine in use; never `automatic`.
  LuEngine engine() const { return driver_.engine(); }

  /// All the device memory that this object holds, the factors included.
  std::int64_t bytes() const { return driver_.memory_use().total; }

  /// The same as `bytes()`.
  std::int64_t workspace_bytes() const { return bytes(); }

  /// The device memory of the factors.
  std::int64_t factor_bytes() const { return driver_.memory_use().factors; }

  // These name a wrong type: see detail/common/arguments/wrong_type.hpp.
  template <class Given, class Patterns, class Values,
            class Cause = detail::lu::WrongBatch<T, Exec, Given, Patterns, Values>>
  BatchedSparseLU(const Given&, const Patterns&, const Values&,
                  const SparseLuOptions& = {}) = delete;
  template <class Given, class Values,
            class Cause = detail::lu::WrongValues<T, Exec, Given, Values>>
  void analyse(const Given&, const Values&, const SparseLuOptions& = {}) = delete;
  template <class Given, class Values,
            class Cause = detail::lu::WrongValues<T, Exec, Given, Values>>
  void reanalyse(const Given&, const Values&, std::int64_t = 0) = delete;
  template <class Given, class Values,
            class Cause = detail::lu::WrongValues<T, Exec, Given, Values>>
  void factor(const Given&, const Values&, const Systems& = {}) = delete;
  template <class Given, class Values, class B, class X,
            class Cause = detail::lu::WrongProblem<T, Exec, Given, Values, B, X>>
  void solve(const Given&, const Values&, const B&, const X&, Op = {},
             const Systems& = {}) = delete;
  template <class Given, class Values, class B, class X,
            class Cause = detail::lu::WrongProblem<T, Exec, Given, Values, B, X>>
  void rescue(const Given&, const Values&, const B&, const X&, Op = {},
              const Systems& = {}) = delete;
  template <class Given, class Values, class B, class X,
            class Cause = detail::lu::WrongProblem<T, Exec, Given, Values, B, X>>
  void factor_and_solve(const Given&, const Values&, const B&, const X&, Op = {},
                        const Systems& = {}) = delete;
  template <class Given, class B, class X,
            class Cause = detail::lu::WrongSubstitution<T, Exec, Given, B, X>>
  void substitute(const Given&, const B&, const X&, Op = {}, const Systems& = {}) = delete;
  template <class Given, class Values, class Condition,
            class Cause = detail::lu::WrongCondition<T, Exec, Given, Values, Condition>>
  void reciprocal_condition(const Given&, const Values&, const Condition&) = delete;
  template <class Given, class Growth,
            class Cause = detail::lu::WrongGrowth<T, Exec, Given, Growth>>
  void pivot_growth(const Given&, const Growth&) = delete;
  template <class Given, class LogSize, class Sign,
            class Cause = detail::lu::WrongDeterminant<T, Exec, Given, LogSize, Sign>>
  void log_determinant(const Given&, const LogSize&, const Sign&) = delete;

 private:
  template <class Patterns>
  static Driver set_up(const Exec& exec, const Patterns& patterns,
                       const detail::lu::ValuesRef<T>& values, const SparseLuOptions& options) {
    const detail::Region region("spikelet::BatchedSparseLU::BatchedSparseLU");
    Driver driver(exec, detail::lu::pattern_refs(patterns), values);
    driver.analyse(exec, values, options);
    return driver;
  }

  Driver driver_;
};

template <class Exec, class Patterns, class Values>
BatchedSparseLU(Exec, Patterns, Values, SparseLuOptions = {})
    -> BatchedSparseLU<detail::lu::DeducedScalar<Values>, detail::lu::DeducedSpace<Exec>>;

/// Analyses, factors, solves and rescues, with the shapes and errors of `BatchedSparseLU`.
/// Allocates and fences. If a system still fails, throws `NumericalError` once the others are
/// solved. x may be the same view as b, but overlaps nothing else.
template <ExecutionSpace Exec, class Patterns, ViewIn<Exec, 1, 2> Values,
          LuInputFor<Values, Exec> B, LuOutputFor<B, Exec> X>
  requires LuPatternsFor<Patterns, Values, Exec>
void solve_sparse(const Exec& exec, const Patterns& patterns, const Values& values, const B& b,
                  const X& x, const SparseLuOptions& options = {}, Op op = Op::plain) {
  const detail::Region region("spikelet::solve_sparse");
  const auto problem = detail::lu::problem_ref(values, b, x, op);
  detail::lu::Driver<ScalarOf<Values>, Exec>(exec, detail::lu::pattern_refs(patterns),
                                             problem.values)
      .solve_once(exec, problem, options);
}

// This names a wrong type.
template <class Exec, class Patterns, class Values, class B, class X,
          class Cause = detail::lu::WrongOneCall<Exec, Patterns, Values, B, X>>
void solve_sparse(const Exec&, const Patterns&, const Values&, const B&, const X&,
                  const SparseLuOptions& = {}, Op = {}) = delete;

}  // namespace spikelet
