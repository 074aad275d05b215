// The host's threads, which the default space may share with a caller that uses OpenMP itself.
#pragma once

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace spikelet::detail {

#ifdef KOKKOS_ENABLE_OPENMP

/// Kokkos aborts at a launch on OpenMP, and at its own end, inside the caller's parallel region.
inline bool is_in_parallel_region() { return omp_get_level() > 0; }

inline constexpr bool launches_on_callers_threads =
    std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::OpenMP>;

template <class Body>
void on_each_launching_thread(const Body& body) {
#pragma omp parallel if (launches_on_callers_threads)
  body();
}

#else

inline bool is_in_parallel_region() { return false; }

inline constexpr bool launches_on_callers_threads = false;

template <class Body>
void on_each_launching_thread(const Body& body) {
  body();
}

#endif

}  // namespace spikelet::detail
