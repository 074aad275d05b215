// The block inverse and block-Jacobi rows of the suite.
#pragma once

#include <harness/report.hpp>

namespace spikelet::perf::jacobi {

void suite(Report& report);

}  // namespace spikelet::perf::jacobi
