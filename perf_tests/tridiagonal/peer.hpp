// What the peers have in common.
#pragma once

#include <harness/form_for.hpp>

#include <string>
#include <vector>

namespace spikelet::perf::tridiagonal {

template <class T>
struct PeerRun {
  std::string name{};
  double ms = 0;
  std::vector<T> x{};
  bool pivots = true;
};

}  // namespace spikelet::perf::tridiagonal
