#include <block_jacobi/peers.hpp>

#include <harness/host_loop.hpp>
#include <harness/lapack.hpp>
#include <spikelet/dense/inverse.hpp>

#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <type_traits>

namespace spikelet::perf::jacobi {
namespace {

using detail::inverse::max_size;

auto lapack_for(float) {
  return std::tuple(LAPACKE_sgetrf_work, LAPACKE_sgetri_work, "sgetrf + sgetri");
}
auto lapack_for(double) {
  return std::tuple(LAPACKE_dgetrf_work, LAPACKE_dgetri_work, "dgetrf + dgetri");
}
auto lapack_for(std::complex<float>) {
  return std::tuple(LAPACKE_cgetrf_work, LAPACKE_cgetri_work, "cgetrf + cgetri");
}
auto lapack_for(std::complex<double>) {
  return std::tuple(LAPACKE_zgetrf_work, LAPACKE_zgetri_work, "zgetrf + zgetri");
}

}  // namespace

template <class Standard>
PeerTime time_lapack(const Report& report, const std::vector<std::int64_t>& offsets,
                     std::vector<Standard>& matrices) {
  const auto lapack = lapack_for(Standard{});
  const auto count = static_cast<std::int64_t>(offsets.size()) - 1;
  std::vector<std::int64_t> starts(count + 1);
  for (std::int64_t k = 0; k < count; ++k) {
    starts[k + 1] = starts[k] + ((offsets[k + 1] - offsets[k]) * (offsets[k + 1] - offsets[k]));
  }
  const auto invert_share = [&](int, std::int64_t begin, std::int64_t end) {
    std::array<lapack_int, max_size> pivots{};
    std::array<Standard, max_size * max_size> work;
    for (std::int64_t k = begin; k < end; ++k) {
      const auto n = static_cast<lapack_int>(offsets[k + 1] - offsets[k]);
      Standard* matrix = &matrices[starts[k]];
      std::get<0>(lapack)(LAPACK_COL_MAJOR, n, n, matrix, n, pivots.data());
      std::get<1>(lapack)(LAPACK_COL_MAJOR, n, matrix, n, pivots.data(), work.data(), work.size());
    }
  };
  const std::vector<Standard> original = matrices;
  return {std::get<2>(lapack), report.median_ms([&] { on_host_threads(count, invert_share); },
                                                [&] { matrices = original; })};
}

template PeerTime time_lapack(const Report&, const std::vector<std::int64_t>&, std::vector<float>&);
template PeerTime time_lapack(const Report&, const std::vector<std::int64_t>&,
                              std::vector<double>&);
template PeerTime time_lapack(const Report&, const std::vector<std::int64_t>&,
                              std::vector<std::complex<float>>&);
template PeerTime time_lapack(const Report&, const std::vector<std::int64_t>&,
                              std::vector<std::complex<double>>&);

template <class T>
PeerTime time_inverse_peer(Report& report, const Workload<T>& workload) {
  if (!report.wants_peer()) return {};
  const DenseBatch<T> inverses(workload, false);
  PeerTime peer;
  if constexpr (!on_gpu) {
    auto matrices = to_host(inverses.storage);
    std::vector<std::int64_t> offsets(workload.blocks + 1);
    for (std::int64_t k = 0; k <= workload.blocks; ++k) offsets[k] = k * workload.size;
    peer = time_lapack(report, offsets, matrices);
    std::copy(matrices.begin(), matrices.end(), inverses.storage.data());
  } else if constexpr (std::is_same_v<T, double>) {
    peer = time_vendor(report, DenseBatch<T>(workload, false), inverses);
  }
  if (peer.ms > 0 && !(inverse_residual(workload, inverses) <= workload.residual_bound())) {
    report.fail(std::string(peer.name) + " gave wrong inverses");
  }
  return peer;
}

template PeerTime time_inverse_peer(Report&, const Workload<float>&);
template PeerTime time_inverse_peer(Report&, const Workload<double>&);

}  // namespace spikelet::perf::jacobi
