// The block inverse and block-Jacobi rows of the suite, and families of the sweep.
#pragma once

#include <harness/family.hpp>
#include <harness/report.hpp>

#include <vector>

namespace spikelet::perf::jacobi {

void suite(Report& report);
std::vector<Family> families();

}  // namespace spikelet::perf::jacobi
