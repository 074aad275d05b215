// The routines that the inverse is timed against.
#pragma once

#include <block_jacobi/workloads.hpp>
#include <harness/report.hpp>

#include <complex>
#include <cstdint>
#include <vector>

namespace spikelet::perf::jacobi {

struct PeerTime {
  const char* name = "";
  double ms = 0;
};

/// getrf and getri on column-major matrices that lie one after another; matrix k has
/// `offsets[k + 1] - offsets[k]` rows. Leaves the inverses in `matrices`. For the four standard
/// types.
template <class Standard>
PeerTime time_lapack(const Report& report, const std::vector<std::int64_t>& offsets,
                     std::vector<Standard>& matrices);

/// This back end's peer, with its answer checked. A HIP build has none, and a CUDA build only in
/// double.
template <class T>
PeerTime time_inverse_peer(Report& report, const Workload<T>& workload);

#ifdef KOKKOS_ENABLE_CUDA
PeerTime time_cublas(const Report& report, const DenseBatch<double>& matrices,
                     const DenseBatch<double>& inverses);
#endif

}  // namespace spikelet::perf::jacobi
