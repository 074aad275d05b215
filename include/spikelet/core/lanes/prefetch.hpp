// A hint that global memory will be read soon.
#pragma once

#include <spikelet/core/lanes/backend.hpp>

namespace spikelet::detail {

KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] const void* address) {
#if defined(__CUDA_ARCH__)
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#elif !defined(__HIP_DEVICE_COMPILE__)
  __builtin_prefetch(address);
#endif
}

}  // namespace spikelet::detail
