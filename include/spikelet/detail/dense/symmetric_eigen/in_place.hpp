// The whole solver on one matrix, in the caller's own memory.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/detail/dense/symmetric_eigen/steps/form_q.hpp>
#include <spikelet/detail/dense/symmetric_eigen/steps/load.hpp>
#include <spikelet/detail/dense/symmetric_eigen/steps/ql.hpp>
#include <spikelet/detail/dense/symmetric_eigen/steps/sort.hpp>
#include <spikelet/detail/dense/symmetric_eigen/steps/tred1.hpp>

#include <cstddef>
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

template <class View>
KOKKOS_FORCEINLINE_FUNCTION std::int64_t step_of(const View& view, int axis) {
  return static_cast<std::int64_t>(view.stride(axis));
}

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
          {a.data(), step_of(a, 0), step_of(a, 1)},
          {v.data(), step_of(v, 0), step_of(v, 1)},
          w.data(),
          step_of(w, 0)};
}

/// One value more than the work needs, so that it can be aligned.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr int in_place_work_size(int n) {
  return InPlaceWork<T>::size(n) + 1;
}

template <class View>
KOKKOS_FORCEINLINE_FUNCTION ValueOf<View>* work_memory(const View& work, int n) {
  const auto needed = static_cast<std::size_t>(in_place_work_size<ValueOf<View>>(n));
  if (work.extent(0) < needed || (work.extent(0) > 1 && step_of(work, 0) != 1)) {
    Kokkos::abort("spikelet::dense: work must have symmetric_eigen_work_size contiguous values");
  }
  return work.data();
}

/// `memory` holds `in_place_work_size` values.
template <Workers W, class T>
KOKKOS_INLINE_FUNCTION Status solve_in_place(const W& workers, const InPlaceProblem<T>& problem,
                                             T* memory) {
  using R = RealOf<T>;
  const int n = problem.n;
  const InPlaceWork<T> work(problem.matrix, n,
                            memory + (is_aligned(memory, 2 * sizeof(R)) ? 0 : 1));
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

}  // namespace spikelet::detail::eigen
