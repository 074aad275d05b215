// What the subcommand, the suite and the sweep share.
#pragma once

#include "systems.hpp"

#include <harness/family.hpp>
#include <harness/report.hpp>

#include <array>

namespace spikelet::perf::lu {

void run_suite(Report& report);
std::vector<Family> families();

inline constexpr int batch_divisor = on_gpu ? 1 : 16;
inline constexpr std::array mechanisms{"lidryer", "drm19", "gri30", "isooctane"};

/// The bytes of each input and output, once.
template <class T>
double traffic(const Systems<T>& systems) {
  double bytes = sizeof(T) * static_cast<double>(systems.values.size() + (2 * systems.b.size()));
  for (const HostCsr<T>& pattern : systems.patterns) {
    bytes += sizeof(int) * static_cast<double>(pattern.offsets.size() + pattern.indices.size());
  }
  return bytes;
}

}  // namespace spikelet::perf::lu
