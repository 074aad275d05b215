// The library that Spikelet's eigensolver is timed against.
#pragma once

#include <eigen/host_batch.hpp>
#include <harness/report.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace spikelet::perf::eigen {

/// The suite's CPU targets are set against `syev`, and the sweep's against `syevd`.
enum class HostPeer : std::uint8_t { syev, syevd };

/// Column-major matrices of one size, at least one, from the start of `entries`.
template <class T>
struct PeerInput {
  DeviceVector<T> entries;
  std::int64_t count;
  std::int64_t n;
  HostPeer on_host;

  std::int64_t size() const { return count * n * n; }

  std::vector<T> last_matrix(const T* matrices) const {
    return detail::download(Exec(), matrices + size() - (n * n), n * n);
  }
  Eigenpairs<T> last_pairs(const RealOf<T>* values, const T* vectors) const {
    return {detail::download(Exec(), values + ((count - 1) * n), n), last_matrix(vectors), {}};
  }
};

template <class T>
struct PeerRun {
  std::string name;
  double ms;
  Eigenpairs<T> last_pairs;
};

/// Each routine that suits the back end and this input: one at least.
template <class T>
std::vector<PeerRun<T>> run_peers(const PeerInput<T>& input, const Report& report);

}  // namespace spikelet::perf::eigen
