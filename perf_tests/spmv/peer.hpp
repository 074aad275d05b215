// The peer of this build: it times y = op(A) x, and leaves the result in y.
#pragma once

#include <harness/host_data.hpp>
#include <harness/host_loop.hpp>
#include <harness/report.hpp>
#include <spmv/cusparse_peer.hpp>
#include <spmv/workloads.hpp>

#ifdef SPIKELET_HAS_KOKKOS_KERNELS
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#endif

#include <algorithm>
#include <cstdint>

namespace spikelet::perf::spmv_job {

struct PeerTime {
  const char* name = "";
  double ms = 0;
};

#ifdef SPIKELET_HAS_KOKKOS_KERNELS
template <class T>
double time_kokkos_kernels(const Report& report, const DeviceCsr<T>& matrix,
                           const DeviceVector<T>& x, const DeviceVector<T>& y,
                           const Product& product) {
  const KokkosSparse::CrsMatrix<T, int, Exec::device_type, void, int> peer(
      "spikelet::perf::peer", matrix.view.rows, matrix.view.columns, matrix.view.entries,
      matrix.values, matrix.offsets, matrix.indices);
  const auto time_with = [&](const auto& input, const auto& output) {
    const char* mode = product.transposed ? "T" : "N";
    return report.median_ms([&] { KokkosSparse::spmv(mode, T(1), peer, input, T(0), output); });
  };
  const auto time_in = [&](auto layout) {
    using Vectors = Kokkos::View<T**, decltype(layout), Memory>;
    const std::size_t count = product.vectors;
    return time_with(Vectors(x.data(), x.size() / count, count),
                     Vectors(y.data(), y.size() / count, count));
  };
  if constexpr (!detail::is_complex<T>) {
    if (product.vectors > 1) {
      return product.interleaved ? time_in(Kokkos::LayoutRight()) : time_in(Kokkos::LayoutLeft());
    }
  }
  return time_with(x, y);
}
#endif

/// As a user writes it: each thread takes a share of the rows.
template <class T>
struct RowLoop {
  CsrView<T, int, int, Memory> matrix;
  const T* x;
  T* y;

  void multiply(std::int64_t begin, std::int64_t end, int vector) const {
    const T* factors = x + (vector * matrix.columns);
    T* sums = y + (vector * matrix.rows);
    for (std::int64_t row = begin; row < end; ++row) {
      T sum(0);
      for (int entry = matrix.row_offsets[row]; entry < matrix.row_offsets[row + 1]; ++entry) {
        sum += matrix.values[entry] * factors[matrix.column_indices[entry]];
      }
      sums[row] = sum;
    }
  }

  void multiply_interleaved(std::int64_t begin, std::int64_t end, std::int64_t vectors) const {
    for (std::int64_t row = begin; row < end; ++row) {
      T* sums = y + (row * vectors);
      std::fill_n(sums, vectors, T(0));
      for (int entry = matrix.row_offsets[row]; entry < matrix.row_offsets[row + 1]; ++entry) {
        const T value = matrix.values[entry];
        const T* factors = x + (matrix.column_indices[entry] * vectors);
        for (std::int64_t v = 0; v < vectors; ++v) sums[v] += value * factors[v];
      }
    }
  }

  /// Adds to y, with atomics where there are other threads.
  void scatter(std::int64_t begin, std::int64_t end) const {
    const bool is_alone = host_threads() == 1;
    for (std::int64_t row = begin; row < end; ++row) {
      for (int entry = matrix.row_offsets[row]; entry < matrix.row_offsets[row + 1]; ++entry) {
        T& sum = y[matrix.column_indices[entry]];
        const T term = matrix.values[entry] * x[row];
        is_alone ? void(sum += term) : Kokkos::atomic_add(&sum, term);
      }
    }
  }

  void run(const Product& product) const {
    if (product.transposed) std::fill_n(y, matrix.columns, T(0));
    on_host_threads(matrix.rows, [&](int /*thread*/, std::int64_t begin, std::int64_t end) {
      if (product.transposed) {
        scatter(begin, end);
      } else if (product.interleaved) {
        multiply_interleaved(begin, end, product.vectors);
      } else {
        for (int vector = 0; vector < product.vectors; ++vector) multiply(begin, end, vector);
      }
    });
  }
};

/// A matrix without entries has no peer. Many vectors are real, and their product is not
/// transposed.
template <class T>
PeerTime time_peer(const Report& report, const DeviceCsr<T>& matrix,
                   [[maybe_unused]] const DeviceVector<T>& x,
                   [[maybe_unused]] const DeviceVector<T>& y,
                   [[maybe_unused]] const Product& product = {}) {
  if (!report.wants_peer() || matrix.view.entries == 0) return {};
#if defined(KOKKOS_ENABLE_CUDA)
  return {product.vectors == 1 ? "cusparseSpMV" : "cusparseSpMM",
          time_cusparse(report, matrix, x, y, product)};
#elif defined(KOKKOS_ENABLE_HIP)
  return {};
#elif defined(SPIKELET_HAS_KOKKOS_KERNELS)
  return {"KokkosSparse::spmv", time_kokkos_kernels(report, matrix, x, y, product)};
#else
  const RowLoop<T> loop{matrix.view, x.data(), y.data()};
  return {"OpenMP row loop", report.median_ms([&] { loop.run(product); })};
#endif
}

}  // namespace spikelet::perf::spmv_job
