// The whole solver on one matrix, in the caller's own memory.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/form_q.hpp>
#include <spikelet/detail/dense/symmetric_eigen/load.hpp>
#include <spikelet/detail/dense/symmetric_eigen/ql.hpp>
#include <spikelet/detail/dense/symmetric_eigen/sort.hpp>
#include <spikelet/detail/dense/symmetric_eigen/tred1.hpp>

#include <cstdint>

namespace spikelet::detail::eigen {

template <class T>
using InPlaceWork = Work<StridedMatrix<T>, Blocking<1, 1, 1>>;

template <class T>
struct InPlaceProblem {
  int n;
  bool upper;
  bool vectors;
  StridedMatrix<const T> input;
  StridedMatrix<T> matrix;  ///< may be the input
  RealOf<T>* values;
  std::int64_t value_step;
};

template <class View>
KOKKOS_FORCEINLINE_FUNCTION std::int64_t step_of(const View& view, int axis) {
  return static_cast<std::int64_t>(view.stride(axis));
}

template <class A, class W, class V>
KOKKOS_FORCEINLINE_FUNCTION InPlaceProblem<ValueOf<A>> in_place_problem(const A& a, const W& w,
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

/// `memory` holds one value more than the work needs, so that it can be aligned.
template <class Crew, class T>
KOKKOS_INLINE_FUNCTION Status solve_in_place(const Crew& crew, const InPlaceProblem<T>& problem,
                                             T* memory) {
  using R = RealOf<T>;
  const int n = problem.n;
  const InPlaceWork<T> work(problem.matrix, n,
                            memory + (is_aligned(memory, 2 * sizeof(R)) ? 0 : 1));
  crew.barrier();
  const auto scaling = load_matrix(crew, work, index_value<R>(n), problem.upper, RowOrder::free,
                                   [&](int row, int column) { return problem.input(row, column); });
  tred1(crew, work);
  if (problem.vectors) {
    form_q(crew, work);
    restore_row_order(crew, work, scaling);
  }
  ql(crew, work, problem.vectors, sweeps_per_eigenvalue * n);
  const Status status = scaling.undo(crew, work).status(0);
  find_order(crew, work, index_value<R>(n));

  const bool ok = status == Status::ok;
  if (problem.vectors && ok) sort_columns(crew, work);
  crew.for_each(n, [&](int i) {
    problem.values[i * problem.value_step] = ok ? work.d[ranked(work, i, 0)] : failed_value<R>();
    for (int j = 0; !ok && j < n; ++j) work.a(i, j) = failed_value<T>();
  });
  crew.barrier();
  return status;
}

}  // namespace spikelet::detail::eigen
