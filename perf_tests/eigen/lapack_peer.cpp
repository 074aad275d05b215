#include <eigen/peer.hpp>

#ifndef KOKKOS_ENABLE_CUDA
#include <harness/host_loop.hpp>
#include <harness/lapack.hpp>

namespace spikelet::perf::eigen {

std::vector<PeerRun> run_peers(const HostBatch<double>& batch, const Report& report) {
  if (on_gpu) return {};
  const auto n = static_cast<lapack_int>(batch.n);
  Eigenpairs<double> pairs{std::vector<double>(batch.count() * n), batch.entries, {}};
  const auto dsyev = [&](std::int64_t b, double* work, lapack_int work_size) {
    LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'V', 'L', n, &pairs.vectors[b * n * n], n,
                       &pairs.values[b * n], work, work_size);
  };
  double best_size = 0;
  dsyev(0, &best_size, -1);
  const auto work_size = static_cast<lapack_int>(best_size);
  std::vector work(host_threads(), std::vector<double>(work_size));
  const double ms = report.median_ms(
      [&] {
        on_host_threads(batch.count(), [&](int thread, std::int64_t begin, std::int64_t end) {
          for (std::int64_t b = begin; b < end; ++b) dsyev(b, work[thread].data(), work_size);
        });
      },
      [&] { pairs.vectors = batch.entries; });
  return {{"dsyev", ms, pairs}};
}

}  // namespace spikelet::perf::eigen
#endif
