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

/// This back end's peer, with its answer checked. A GPU build has one only in double.
template <class T>
PeerTime time_inverse_peer(Report& report, const Workload<T>& workload);

/// In a GPU build.
PeerTime time_vendor(const Report& report, const DenseBatch<double>& matrices,
                     const DenseBatch<double>& inverses);

}  // namespace spikelet::perf::jacobi
