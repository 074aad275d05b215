// Times two calls in turn, so that a busy machine slows both alike.
#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <array>
#include <vector>

namespace spikelet::perf {

/// The median seconds of each, after a warm-up.
template <class First, class Second>
std::array<double, 2> alternate(int rounds, const First& first, const Second& second) {
  std::array<std::vector<double>, 2> times;
  const auto time = [&](int which, const auto& call) {
    const Kokkos::Timer timer;
    call();
    Kokkos::fence();
    times.at(which).push_back(timer.seconds());
  };
  first();
  second();
  for (int round = 0; round < rounds; ++round) {
    time(0, first);
    time(1, second);
  }
  for (auto& each : times) std::ranges::sort(each);
  return {times[0][rounds / 2], times[1][rounds / 2]};
}

}  // namespace spikelet::perf
