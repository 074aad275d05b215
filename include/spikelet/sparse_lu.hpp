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
#include <spikelet/sparse_lu/marshall.hpp>
#include <spikelet/sparse_lu/options.hpp>

#include <cstdint>

namespace spikelet {

/// Move-only. Its calls share one workspace, so they must not run at the same time. It keeps no
/// pointer to the caller's arrays.
template <ScalarType T, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class BatchedSparseLU {
 public:
  template <class Item>
  using PerSystem = Kokkos::View<const Item*, typename Exec::memory_space>;

  /// Analyses the batch and allocates all that later calls need. Fences. `patterns` is a
  /// `CsrPattern`, a `CsrView` or a `KokkosSparse::CrsMatrix`, or a `std::vector` of them; it is
  /// copied. Throws `StructurallySingular`, and `std::length_error` where memory runs out.
  template <class Patterns, InputView<T, Exec, 1, 2> Values>
    requires LuPatternsFor<Patterns, Values, Exec>
  BatchedSparseLU(const Exec& exec, const Patterns& patterns, const Values& values,
                  const SparseLuOptions& options = {})
      : solver_(exec, detail::lu::describe_batch(exec, patterns, values)) {
    analyse(exec, values, options);
  }

  /// Chooses the pivots again, for values that have drifted. Fences; `factor` must follow.
  /// `options` takes the place of all the earlier ones; `reanalyse` keeps them.
  template <InputView<T, Exec, 1, 2> Values>
  void analyse(const Exec& exec, const Values& values, const SparseLuOptions& options = {}) {
    solver_.analyse(exec, solver_.batch().values("BatchedSparseLU::analyse", values), options);
  }

  /// `analyse` with the options in use, but for the system whose values choose the pivots. Where
  /// patterns differ each system chooses its own, and `representative` must be 0.
  template <InputView<T, Exec, 1, 2> Values>
  void reanalyse(const Exec& exec, const Values& values, std::int64_t representative = 0) {
    SparseLuOptions kept = options();
    kept.representative = representative;
    analyse(exec, values, kept);
  }

  template <InputView<T, Exec, 1, 2> Values>
  void factor(const Exec& exec, const Values& values) {
    solver_.factor(exec, solver_.batch().values("BatchedSparseLU::factor", values));
  }

  /// Solves op(A) x = b with the last factors, and refines x against `values`. x may be b.
  template <InputView<T, Exec, 1, 2> Values, LuInputFor<Values, Exec> B, LuOutputFor<B, Exec> X>
  void solve(const Exec& exec, const Values& values, const B& b, const X& x, Op op = Op::plain) {
    solver_.solve(exec, solver_.batch().problem("BatchedSparseLU::solve", values, b, x, op));
  }

  /// Follows `solve`, with the same arguments: analyses each flagged system by itself, with
  /// pivoting, and solves it again. Allocates and fences; x must not be b. The batch's own
  /// analysis and factors stay as they are.
  template <InputView<T, Exec, 1, 2> Values, LuInputFor<Values, Exec> B, LuOutputFor<B, Exec> X>
  void rescue(const Exec& exec, const Values& values, const B& b, const X& x, Op op = Op::plain) {
    solver_.rescue(exec, solver_.batch().problem("BatchedSparseLU::rescue", values, b, x, op));
  }

  /// After `solve`, ok means a backward error of at most 32 epsilon for every right-hand side,
  /// and, under `check_condition`, a solution that is not the noise of a singular matrix.
  PerSystem<Status> status() const { return solver_.status(); }

  /// The largest |b - A x|[i] / (sum |A[i, :]| max |x| + |b[i]|) over the rows i. It bounds the
  /// normwise backward error, however the rows are scaled.
  PerSystem<RealOf<T>> backward_error() const { return solver_.backward_error(); }

  PerSystem<int> replaced_pivots() const { return solver_.replaced_pivots(); }

  /// The options of the last analysis, as they were given.
  const SparseLuOptions& options() const { return solver_.options(); }

  /// The engine in use; never `automatic`.
  LuEngine engine() const { return solver_.engine(); }

  /// The device memory of the factors.
  std::int64_t factor_bytes() const { return solver_.footprint().factors; }

  /// All the device memory that this object holds, the factors included.
  std::int64_t workspace_bytes() const { return solver_.footprint().total; }

 private:
  detail::lu::Solver<T, Exec> solver_;
};

template <class Exec, class Patterns, class Values>
BatchedSparseLU(Exec, Patterns, Values, SparseLuOptions = {})
    -> BatchedSparseLU<ValueOf<Values>, Exec>;

/// Analyses, factors, solves and rescues. Fences. If a system still fails, throws
/// `NumericalError` once the others are solved. x may be b.
template <ExecutionSpace Exec, class Patterns, ViewIn<Exec, 1, 2> Values,
          LuInputFor<Values, Exec> B, LuOutputFor<B, Exec> X>
  requires LuPatternsFor<Patterns, Values, Exec>
void solve_sparse(const Exec& exec, const Patterns& patterns, const Values& values, const B& b,
                  const X& x, const SparseLuOptions& options = {}, Op op = Op::plain) {
  detail::lu::Solver<ValueOf<Values>, Exec> solver(
      exec, detail::lu::describe_batch(exec, patterns, values));
  solver.solve_once(exec, solver.batch().problem("solve_sparse", values, b, x, op), options);
  throw_on_failure(exec, solver.status(), "solve_sparse");
}

}  // namespace spikelet
