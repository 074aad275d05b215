#include <eigen/peer.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <harness/vendor.hpp>

#include <memory>

namespace spikelet::perf::eigen {
namespace {

constexpr auto with_vectors = CUSOLVER_EIG_MODE_VECTOR;
constexpr auto lower_half = CUBLAS_FILL_MODE_LOWER;

/// cuSOLVER overwrites the matrices with the vectors.
struct CusolverBatch {
  CusolverDense handle;
  int n;
  int count;
  DeviceVector<double> original;
  DeviceVector<double> a;
  DeviceVector<double> w;
  DeviceVector<int> info;

  explicit CusolverBatch(const HostBatch<double>& batch)
      : n(static_cast<int>(batch.n)),
        count(static_cast<int>(batch.count())),
        original(to_device(batch.entries)),
        a(to_device(batch.entries)),
        w("spikelet::perf::peer_values", batch.count() * batch.n),
        info("spikelet::perf::peer_info", batch.count()) {}

  PeerRun time(const char* name, const Report& report, const Action& solve) const {
    const double ms = report.median_ms(solve, [&] { Kokkos::deep_copy(a, original); });
    return {name, ms, {to_host(w), to_host(a), {}}};
  }
};

PeerRun run_jacobi(const CusolverBatch& b, const Report& report) {
  syevjInfo_t settings = nullptr;
  check_vendor(cusolverDnCreateSyevjInfo(&settings), "cusolverDnCreateSyevjInfo");
  const std::shared_ptr<syevjInfo> owner(settings, cusolverDnDestroySyevjInfo);
  int size = 0;
  check_vendor(
      cusolverDnDsyevjBatched_bufferSize(b.handle, with_vectors, lower_half, b.n, b.a.data(), b.n,
                                         b.w.data(), &size, settings, b.count),
      "syevjBatched_bufferSize");
  const DeviceVector<double> work("spikelet::perf::peer_work", size);
  return b.time("syevjBatched", report, [&] {
    check_vendor(
        cusolverDnDsyevjBatched(b.handle, with_vectors, lower_half, b.n, b.a.data(), b.n,
                                b.w.data(), work.data(), size, b.info.data(), settings, b.count),
        "syevjBatched");
  });
}

// XsyevBatched came with CUDA 12.6.2.
#if CUSOLVER_VERSION >= 11701
PeerRun run_tridiagonal(const CusolverBatch& b, const Report& report) {
  cusolverDnParams_t settings = nullptr;
  check_vendor(cusolverDnCreateParams(&settings), "cusolverDnCreateParams");
  const std::shared_ptr<cusolverDnParams> owner(settings, cusolverDnDestroyParams);
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  check_vendor(cusolverDnXsyevBatched_bufferSize(
                   b.handle, settings, with_vectors, lower_half, b.n, CUDA_R_64F, b.a.data(), b.n,
                   CUDA_R_64F, b.w.data(), CUDA_R_64F, &device_bytes, &host_bytes, b.count),
               "XsyevBatched_bufferSize");
  const DeviceVector<char> device_work("spikelet::perf::peer_work", device_bytes);
  std::vector<char> host_work(host_bytes);
  return b.time("XsyevBatched", report, [&] {
    check_vendor(cusolverDnXsyevBatched(b.handle, settings, with_vectors, lower_half, b.n,
                                        CUDA_R_64F, b.a.data(), b.n, CUDA_R_64F, b.w.data(),
                                        CUDA_R_64F, device_work.data(), device_bytes,
                                        host_work.data(), host_bytes, b.info.data(), b.count),
                 "XsyevBatched");
  });
}
#endif

}  // namespace

std::vector<PeerRun> run_peers(const HostBatch<double>& batch, const Report& report) {
  const CusolverBatch on_device(batch);
  std::vector<PeerRun> runs;
  if (batch.n <= 32) runs.push_back(run_jacobi(on_device, report));
#if CUSOLVER_VERSION >= 11701
  runs.push_back(run_tridiagonal(on_device, report));
#endif
  return runs;
}

}  // namespace spikelet::perf::eigen
#endif
