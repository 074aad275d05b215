// Keeps a compiler from taking an address apart.
#pragma once

#include <spikelet/core/lanes/backend.hpp>

namespace spikelet::detail {

/// The same address in global memory, worked out once. Otherwise a compiler may keep the base and
/// the offset, and add them again for each load.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* opaque(T* address) {
#if defined(__CUDA_ARCH__)
  asm volatile("" : "+l"(address));
#elif !defined(__HIP_DEVICE_COMPILE__)
  asm("" : "+r"(address));
#endif
  return address;
}

}  // namespace spikelet::detail
