// Bounds checks on every workspace in host memory, with no help from the code that owns it.
#pragma once

#include <functional>

namespace spikelet::test {

/// While `calls` run, each Kokkos allocation on the host starts as NaN and ends at a page that
/// faults. Gives how many were freed with a write in the few bytes before that page.
int count_overruns(const std::function<void()>& calls);

}  // namespace spikelet::test
