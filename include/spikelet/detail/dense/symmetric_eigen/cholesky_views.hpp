// Cholesky's factor of one matrix in the caller's memory.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/detail/dense/symmetric_eigen/steps/cholesky.hpp>

#include <cstdint>

namespace spikelet::detail::eigen {

template <class T, class View>
KOKKOS_FORCEINLINE_FUNCTION MatrixRef<T> matrix_in(const View& view) {
  return {view.data(), static_cast<std::int64_t>(view.stride(0)),
          static_cast<std::int64_t>(view.stride(1))};
}

/// Aborts with `refusal` unless `work` has `needed` values side by side.
template <class View>
KOKKOS_FORCEINLINE_FUNCTION ValueOf<View>* contiguous_work(const View& work, int needed,
                                                           const char* refusal) {
  if (work.extent_int(0) < needed || (work.extent(0) > 1 && work.stride(0) != 1)) {
    Kokkos::abort(refusal);
  }
  return work.data();
}

/// An upper triangle is the lower one of the conjugate, whose factor is the transpose of U.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION MatrixRef<T> lower_of(const MatrixRef<T>& matrix, bool upper) {
  return upper ? matrix.transposed() : matrix;
}

/// Factors the lower triangle of `input` in `working`, and writes `output`: L with zeros above it,
/// or NaN. The three may be one matrix.
template <int Ahead, Workers W, class T, class Working>
KOKKOS_FORCEINLINE_FUNCTION Status copy_and_factor(const W& workers, int n,
                                                   const MatrixRef<const T>& input,
                                                   const Working& working,
                                                   const MatrixRef<T>& output, T* memory) {
  workers.for_each(n, [&](int row) {
    stream<Ahead>(
        row + 1, [&](int k) { return input(row, k); },
        [&](int k, const T& x) { working(row, k) = k == row ? T(real_part(x)) : x; });
  });
  workers.barrier();
  const Status status = cholesky<Ahead>(workers, working, n, memory).status(0);
  workers.for_each(n, [&](int row) {
    stream<Ahead>(
        n, [&](int k) { return k <= row ? working(row, k) : T(0); },
        [&](int k, const T& x) { output(row, k) = status == Status::ok ? x : failed_value<T>(); });
  });
  workers.barrier();
  return status;
}

template <Workers W, class A, class L, class T>
KOKKOS_INLINE_FUNCTION Status cholesky_of_views(const W& workers, const A& matrix, const L& factor,
                                                T* memory, bool upper) {
  const auto n = matrix.extent(0);
  if (matrix.extent(1) != n || factor.extent(0) != n || factor.extent(1) != n) {
    Kokkos::abort("spikelet::dense: matrices must be n x n");
  }
  const MatrixRef<T> output = lower_of(matrix_in<T>(factor), upper);
  workers.barrier();
  return copy_and_factor<1>(workers, static_cast<int>(n),
                            lower_of(matrix_in<const T>(matrix), upper), output, output, memory);
}

template <class View>
KOKKOS_FORCEINLINE_FUNCTION ValueOf<View>* cholesky_memory(const View& work, int n) {
  return contiguous_work(work, cholesky_vectors * n,
                         "spikelet::dense: work must have cholesky_work_size contiguous values");
}

}  // namespace spikelet::detail::eigen
