// The peer of this build: it times y = A x, and leaves the result in y.
#pragma once

#include <harness/host_data.hpp>
#include <harness/host_loop.hpp>
#include <harness/report.hpp>
#include <spmv/cusparse_peer.hpp>

#ifdef SPIKELET_HAS_KOKKOS_KERNELS
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#endif

#include <cstdint>

namespace spikelet::perf::spmv_job {

struct PeerTime {
  const char* name = "";
  double ms = 0;
};

/// A matrix without entries has no peer.
template <class T>
PeerTime time_peer([[maybe_unused]] const Report& report, const DeviceCsr<T>& matrix,
                   [[maybe_unused]] const DeviceVector<T>& x,
                   [[maybe_unused]] const DeviceVector<T>& y) {
  if (matrix.view.entries == 0) return {};
#if defined(KOKKOS_ENABLE_CUDA)
  return {"cusparseSpMV", time_cusparse(report, matrix, x, y)};
#elif defined(KOKKOS_ENABLE_HIP)
  return {};
#elif defined(SPIKELET_HAS_KOKKOS_KERNELS)
  const KokkosSparse::CrsMatrix<T, int, Exec::device_type, void, int> peer(
      "spikelet::perf::peer", matrix.view.rows, matrix.view.columns, matrix.view.entries,
      matrix.values, matrix.offsets, matrix.indices);
  return {"KokkosSparse::spmv",
          report.median_ms([&] { KokkosSparse::spmv("N", T(1), peer, x, T(0), y); })};
#else
  const auto rows = [&](int /*thread*/, std::int64_t begin, std::int64_t end) {
    const auto view = matrix.view;
    const T* factors = x.data();
    T* sums = y.data();
    for (std::int64_t row = begin; row < end; ++row) {
      T sum(0);
      for (int entry = view.row_offsets[row]; entry < view.row_offsets[row + 1]; ++entry) {
        sum += view.values[entry] * factors[view.column_indices[entry]];
      }
      sums[row] = sum;
    }
  };
  return {"OpenMP row loop", report.median_ms([&] { on_host_threads(matrix.view.rows, rows); })};
#endif
}

}  // namespace spikelet::perf::spmv_job
