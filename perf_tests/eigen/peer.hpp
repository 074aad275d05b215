// The library that Spikelet's eigensolver is timed against.
#pragma once

#include <eigen/host_batch.hpp>
#include <harness/report.hpp>

#include <string>
#include <vector>

namespace spikelet::perf::eigen {

struct PeerRun {
  std::string name;
  double ms;
  Eigenpairs<double> pairs;
};

/// Each routine that suits the back end and this uniform batch: none in a HIP build.
std::vector<PeerRun> run_peers(const HostBatch<double>& batch, const Report& report);

}  // namespace spikelet::perf::eigen
