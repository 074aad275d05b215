// The peer of this build: it times y = op(A) x, and leaves the result in y.
#pragma once

#include <harness/host_data.hpp>
#include <harness/host_loop.hpp>
#include <harness/report.hpp>
#include <spmv/cusparse_peer.hpp>
#include <spmv/rocsparse_peer.hpp>
#include <spmv/workloads.hpp>

#ifdef SPIKELET_HAS_KOKKOS_KERNELS
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#endif

#include <algorithm>
#include <cstdint>
#include <numeric>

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
PeerTime time_peer(const Report& report, const DeviceCsr<T>& matrix, const DeviceVector<T>& x,
                   const DeviceVector<T>& y, const Product& product = {}) {
  if (!report.wants_peer() || matrix.view.entries == 0) return {};
#if defined(KOKKOS_ENABLE_CUDA)
  return {product.vectors == 1 ? "cusparseSpMV" : "cusparseSpMM",
          time_cusparse(report, matrix, x, y, product)};
#elif defined(KOKKOS_ENABLE_HIP)
  return {product.vectors == 1 ? "rocsparse_spmv" : "rocsparse_spmm",
          time_rocsparse(report, matrix, x, y, product)};
#elif defined(SPIKELET_HAS_KOKKOS_KERNELS)
  return {"KokkosSparse::spmv", time_kokkos_kernels(report, matrix, x, y, product)};
#else
  const RowLoop<T> loop{matrix.view, x.data(), y.data()};
  return {"OpenMP row loop", report.median_ms([&] { loop.run(product); })};
#endif
}

/// As a user writes it, for any block size.
template <class T>
void multiply_blocks(const DeviceCsr<T>& matrix, const T* x, T* y, std::int64_t size) {
  on_host_threads(matrix.view.rows, [&](int /*thread*/, std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) {
      T* sums = y + (row * size);
      std::fill_n(sums, size, T(0));
      for (int block = matrix.view.row_offsets[row]; block < matrix.view.row_offsets[row + 1];
           ++block) {
        const T* values = matrix.values.data() + (block * size * size);
        const T* factors = x + (matrix.view.column_indices[block] * size);
        for (int i = 0; i < size; ++i) {
          sums[i] = std::inner_product(factors, factors + size, values + (i * size), sums[i]);
        }
      }
    }
  });
}

/// For one real vector.
template <class T>
PeerTime time_block_peer(const Report& report, const DeviceCsr<T>& matrix, const DeviceVector<T>& x,
                         const DeviceVector<T>& y, int size) {
  if (!report.wants_peer()) return {};
#if defined(KOKKOS_ENABLE_CUDA)
  return {"cusparseSpMV or bsrmv", time_cusparse_blocks(report, matrix, x, y, size)};
#elif defined(KOKKOS_ENABLE_HIP)
  return {"rocsparse_spmv", time_rocsparse(report, matrix, x, y, Product{.block_size = size})};
#else
  return {"OpenMP block loop",
          report.median_ms([&] { multiply_blocks(matrix, x.data(), y.data(), size); })};
#endif
}

}  // namespace spikelet::perf::spmv_job
