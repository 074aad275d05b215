// spikelet_perf sweep
#pragma once

#include <harness/report.hpp>
#include <harness/request.hpp>

#include <vector>

namespace spikelet::perf {

/// Adds a row for each draw of the chosen families, and sums up each family.
std::vector<Summary> run_sweep(const Request& request, Report& report);

}  // namespace spikelet::perf
