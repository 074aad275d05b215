// cuSOLVER's batched sparse QR. cusolverRfBatch is no peer: in CUDA 13.0, its analysis ends in a
// segmentation fault inside the library.
#include "peers.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "vendor_input.hpp"

#include <cusolverSp.h>

namespace spikelet::perf::lu {

PeerRun run_batched_qr(const Report& report, const Systems<double>& systems) {
  const VendorInput<double> in(systems);
  const VendorHandle<cusolverSpHandle_t, cusolverSpCreate, cusolverSpSetStream, cusolverSpDestroy>
      handle;
  const Owned<cusparseMatDescr_t, cusparseCreateMatDescr, cusparseDestroyMatDescr> kind;
  const Owned<csrqrInfo_t, cusolverSpCreateCsrqrInfo, cusolverSpDestroyCsrqrInfo> info;
  check_vendor(cusolverSpXcsrqrAnalysisBatched(handle, in.rows, in.rows, in.entries, kind,
                                               in.offsets.data(), in.indices.data(), info),
               "csrqrAnalysisBatched");
  std::size_t internal_bytes = 0;
  std::size_t work_bytes = 0;
  check_vendor(cusolverSpDcsrqrBufferInfoBatched(
                   handle, in.rows, in.rows, in.entries, kind, in.values.data(), in.offsets.data(),
                   in.indices.data(), in.count, info, &internal_bytes, &work_bytes),
               "csrqrBufferInfoBatched");
  const DeviceVector<char> work("spikelet::perf::qr_work", work_bytes);
  const double ms = report.median_ms([&] {
    check_vendor(cusolverSpDcsrqrsvBatched(handle, in.rows, in.rows, in.entries, kind,
                                           in.values.data(), in.offsets.data(), in.indices.data(),
                                           in.b.data(), in.x.data(), in.count, info, work.data()),
                 "csrqrsvBatched");
  });
  return {"csrqrsvBatched", ms, to_host(in.x)};
}

}  // namespace spikelet::perf::lu
#endif
