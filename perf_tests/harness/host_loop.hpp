// The loop in which a CPU peer works through a batch, on the same threads as Spikelet.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <functional>

namespace spikelet::perf {

inline int host_threads() { return Kokkos::DefaultHostExecutionSpace().concurrency(); }

/// Calls `body(thread, begin, end)` with one even share of 0 .. count - 1 for each host thread.
inline void on_host_threads(std::int64_t count,
                            const std::function<void(int, std::int64_t, std::int64_t)>& body) {
  const int threads = host_threads();
#ifdef _OPENMP
#pragma omp parallel for schedule(static) num_threads(threads)
#endif
  for (int thread = 0; thread < threads; ++thread) {
    body(thread, count * thread / threads, count * (thread + 1) / threads);
  }
}

}  // namespace spikelet::perf
