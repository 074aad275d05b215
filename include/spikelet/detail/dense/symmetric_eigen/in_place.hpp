// The whole solver on one matrix, in the caller's own memory.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/detail/dense/symmetric_eigen/cholesky_views.hpp>
#include <spikelet/detail/dense/symmetric_eigen/steps/load.hpp>
#include <spikelet/detail/dense/symmetric_eigen/steps/metric.hpp>
#include <spikelet/detail/dense/symmetric_eigen/steps/ql.hpp>
#include <spikelet/detail/dense/symmetric_eigen/steps/sort.hpp>
#include <spikelet/detail/dense/symmetric_eigen/steps/tred1.hpp>

#include <cstdint>

namespace spikelet::detail::eigen {

template <class T>
using InPlaceWork = Work<MatrixRef<T>, Blocking<1, 1, 1>>;

template <class T>
struct InPlaceProblem {
  int n;
  bool upper;
  bool vectors;
  MatrixRef<const T> input;
  MatrixRef<T> matrix;  ///< may be the input
  RealOf<T>* values;
  std::int64_t value_step;
};

template <class A, class Values, class V>
KOKKOS_FORCEINLINE_FUNCTION InPlaceProblem<ValueOf<A>> in_place_problem(const A& a, const Values& w,
                                                                        const V& v, bool upper,
                                                                        bool vectors) {
  const auto n = a.extent(0);
  if (a.extent(1) != n || w.extent(0) != n || v.extent(0) != n || v.extent(1) != n) {
    Kokkos::abort("spikelet::dense: matrices must be n x n, and eigenvalues must have n entries");
  }
  return {static_cast<int>(n),
          upper,
          vectors,
          matrix_in<const ValueOf<A>>(a),
          matrix_in<ValueOf<A>>(v),
          w.data(),
          static_cast<std::int64_t>(w.stride(0))};
}

/// One value more than the work needs, so that it can be aligned.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr int in_place_work_size(int n) {
  return InPlaceWork<T>::size(n) + 1;
}

template <class View>
KOKKOS_FORCEINLINE_FUNCTION ValueOf<View>* work_memory(const View& work, int n) {
  return contiguous_work(
      work, in_place_work_size<ValueOf<View>>(n),
      "spikelet::dense: work must have symmetric_eigen_work_size contiguous values");
}

/// `memory` holds `in_place_work_size` values.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION InPlaceWork<T> work_for(const InPlaceProblem<T>& problem, T* memory) {
  return {problem.matrix, problem.n, memory + (is_aligned(memory, 2 * sizeof(RealOf<T>)) ? 0 : 1)};
}

template <Workers W, class T>
KOKKOS_INLINE_FUNCTION Status solve_in_place(const W& workers, const InPlaceProblem<T>& problem,
                                             T* memory) {
  using R = RealOf<T>;
  const int n = problem.n;
  const InPlaceWork<T> work = work_for(problem, memory);
  workers.barrier();
  const auto scaling = load_matrix(workers, work, index_value<R>(n), problem.upper, RowOrder::free,
                                   [&](int row, int column) { return problem.input(row, column); });
  tred1(workers, work);
  if (problem.vectors) {
    form_q(workers, work);
    restore_row_order(workers, work, scaling);
  }
  ql(workers, work, problem.vectors, sweeps_per_eigenvalue * n);
  const Status status = scaling.undo(workers, work).status(0);
  find_order(workers, work, index_value<R>(n));

  const bool ok = status == Status::ok;
  if (problem.vectors && ok) sort_columns(workers, work);
  workers.for_each(n, [&](int i) {
    problem.values[i * problem.value_step] = ok ? work.d[ranked(work, i, 0)] : failed_value<R>();
    for (int j = 0; !ok && j < n; ++j) work.a(i, j) = failed_value<T>();
  });
  workers.barrier();
  return status;
}

/// The same for A x = l B x. `metric` is B, and becomes its factor.
template <Workers W, class T, class B>
KOKKOS_INLINE_FUNCTION Status solve_generalized_in_place(const W& workers,
                                                         InPlaceProblem<T> problem, const B& metric,
                                                         T* memory) {
  const int n = problem.n;
  if (metric.extent_int(0) != n) Kokkos::abort("spikelet::dense: matrices must be n x n");
  const Status factored = cholesky_of_views(workers, metric, metric, memory, problem.upper);
  const SquareFactor<T> factor{lower_of(matrix_in<T>(metric), problem.upper), problem.upper};
  const InPlaceWork<T> work = work_for(problem, memory);
  load_unscaled<1>(workers, work.a, n, problem.upper,
                   [&](int row, int column) { return problem.input(row, column); });
  // A factor that has failed is NaN, which fills the results.
  to_standard_form(workers, work, factor);
  problem.input = MatrixRef<const T>{work.a.data, work.a.row_stride, work.a.column_stride};
  problem.upper = false;
  const Status solved = solve_in_place(workers, problem, memory);
  if (problem.vectors) from_standard_form(workers, work, factor);
  return factored == Status::ok ? solved : factored;
}

}  // namespace spikelet::detail::eigen
