// cuSPARSE's and rocSPARSE's tridiagonal solvers, the peers of a GPU build.
#pragma once

#include <harness/report.hpp>
#include <harness/vendor.hpp>
#include <tridiagonal/peer.hpp>
#include <tridiagonal/systems.hpp>

#ifdef SPIKELET_HAS_VENDOR
#include <cstddef>
#include <cstdint>
#include <string>

namespace spikelet::perf::tridiagonal {

/// The pivoting batch routine has one thread a system, so longer systems go to the strided one.
inline constexpr std::int64_t longest_interleaved = 4096;

#ifdef KOKKOS_ENABLE_CUDA
template <class T>
using VendorScalar = decltype(form_for<T>(float{}, double{}, cuComplex{}, cuDoubleComplex{}));
#else
template <class T>
using VendorScalar =
    decltype(form_for<T>(float{}, double{}, rocsparse_float_complex{}, rocsparse_double_complex{}));

/// `rocsparse_gtsv` has no kernel for more rows.
inline constexpr int longest_rocsparse_gtsv = 1 << 25;
#endif

/// Needs three rows or more, and zero corners.
template <class T>
PeerRun<T> run_vendor(const Systems<T>& systems, const Report& report) {
  using Scalar = VendorScalar<T>;
  const auto rows = static_cast<int>(systems.rows);
  const auto count = static_cast<int>(systems.count);
  const bool interleaved = systems.matrices > 1 && rows <= longest_interleaved;
  const VendorSparse handle;
  const DeviceSystems<T> device(systems, interleaved);
  const auto input = [](const DeviceArray<T>& array) {
    return detail::allocate<T>(Exec(), "spikelet::perf::peer_input", array.storage.size());
  };
  const DeviceVector<T> inputs[] = {input(device.lower), input(device.diag), input(device.upper)};
  auto* lower = reinterpret_cast<Scalar*>(inputs[0].data());
  auto* diag = reinterpret_cast<Scalar*>(inputs[1].data());
  auto* upper = reinterpret_cast<Scalar*>(inputs[2].data());
  auto* x = reinterpret_cast<Scalar*>(device.x.storage.data());

  const auto time = [&](const char* name, auto size_buffer, auto solve, auto... arguments) {
    std::size_t bytes = 0;
    check_vendor(size_buffer(handle, arguments..., &bytes), name);
    const auto buffer = detail::allocate<char>(Exec(), "spikelet::perf::peer_buffer", bytes);
    const double ms =
        report.median_ms([&] { check_vendor(solve(handle, arguments..., buffer.data()), name); },
                         [&] {
                           Kokkos::deep_copy(inputs[0], device.lower.storage);
                           Kokkos::deep_copy(inputs[1], device.diag.storage);
                           Kokkos::deep_copy(inputs[2], device.upper.storage);
                           Kokkos::deep_copy(device.x.storage, device.b.storage);
                         });
    return PeerRun<T>{name, ms, device.x.download(), systems.matrices == 1 || interleaved};
  };

#ifdef KOKKOS_ENABLE_CUDA
  if (systems.matrices == 1) {
    return time("gtsv2",
                form_for<T>(cusparseSgtsv2_bufferSizeExt, cusparseDgtsv2_bufferSizeExt,
                            cusparseCgtsv2_bufferSizeExt, cusparseZgtsv2_bufferSizeExt),
                form_for<T>(cusparseSgtsv2, cusparseDgtsv2, cusparseCgtsv2, cusparseZgtsv2), rows,
                count, lower, diag, upper, x, rows);
  }
  if (interleaved) {
    constexpr int pivoted_lu = 1;
    return time("gtsvInterleavedBatch",
                form_for<T>(cusparseSgtsvInterleavedBatch_bufferSizeExt,
                            cusparseDgtsvInterleavedBatch_bufferSizeExt,
                            cusparseCgtsvInterleavedBatch_bufferSizeExt,
                            cusparseZgtsvInterleavedBatch_bufferSizeExt),
                form_for<T>(cusparseSgtsvInterleavedBatch, cusparseDgtsvInterleavedBatch,
                            cusparseCgtsvInterleavedBatch, cusparseZgtsvInterleavedBatch),
                pivoted_lu, rows, lower, diag, upper, x, count);
  }
  return time("gtsv2StridedBatch",
              form_for<T>(cusparseSgtsv2StridedBatch_bufferSizeExt,
                          cusparseDgtsv2StridedBatch_bufferSizeExt,
                          cusparseCgtsv2StridedBatch_bufferSizeExt,
                          cusparseZgtsv2StridedBatch_bufferSizeExt),
              form_for<T>(cusparseSgtsv2StridedBatch, cusparseDgtsv2StridedBatch,
                          cusparseCgtsv2StridedBatch, cusparseZgtsv2StridedBatch),
              rows, lower, diag, upper, x, count, rows);
#else
  if (systems.matrices == 1) {
    if (rows > longest_rocsparse_gtsv) return {};
    return time("gtsv", SPIKELET_ROC_FORM(T, rocsparse, gtsv_buffer_size),
                SPIKELET_ROC_FORM(T, rocsparse, gtsv), rows, count, lower, diag, upper, x, rows);
  }
  if (interleaved) {
    return time("gtsv_interleaved_batch",
                SPIKELET_ROC_FORM(T, rocsparse, gtsv_interleaved_batch_buffer_size),
                SPIKELET_ROC_FORM(T, rocsparse, gtsv_interleaved_batch),
                rocsparse_gtsv_interleaved_alg_lu, rows, lower, diag, upper, x, count, count);
  }
  return time("gtsv_no_pivot_strided_batch",
              SPIKELET_ROC_FORM(T, rocsparse, gtsv_no_pivot_strided_batch_buffer_size),
              SPIKELET_ROC_FORM(T, rocsparse, gtsv_no_pivot_strided_batch), rows, lower, diag,
              upper, x, count, rows);
#endif
}

}  // namespace spikelet::perf::tridiagonal
#endif
