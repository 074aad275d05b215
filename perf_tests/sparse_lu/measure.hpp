// What the subcommand and the suite share.
#pragma once

#include "systems.hpp"

#include <harness/report.hpp>

namespace spikelet::perf::lu {

void run_suite(Report& report);

/// The bytes of each input and output, once.
template <class T>
double traffic(const Systems<T>& systems) {
  double bytes = sizeof(T) * static_cast<double>(systems.values.size() + (2 * systems.b.size()));
  for (const HostCsr<T>& pattern : systems.patterns) {
    bytes += sizeof(int) * static_cast<double>(pattern.offsets.size() + pattern.indices.size());
  }
  return bytes;
}

/// The library's bound, and the rounding of the residual that it is checked by.
template <class T>
inline constexpr double checked_bound = 40 * detail::epsilon<T>;

}  // namespace spikelet::perf::lu
