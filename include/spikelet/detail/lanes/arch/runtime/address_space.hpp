// Tells a compiler that a caller's pointer is to scratch memory, which has cheaper instructions.
#pragma once

#include <spikelet/detail/lanes/arch/backend.hpp>

namespace spikelet::detail {

/// True also where the back end makes no difference.
KOKKOS_FORCEINLINE_FUNCTION bool passes_for_scratch([[maybe_unused]] const void* address) {
#if defined(__CUDA_ARCH__)
  return __isShared(address) != 0;
#else
  return true;
#endif
}

/// The same address, which `passes_for_scratch`.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* as_scratch(T* address) {
#if defined(__CUDA_ARCH__)
  return static_cast<T*>(__cvta_shared_to_generic(__cvta_generic_to_shared(address)));
#else
  return address;
#endif
}

}  // namespace spikelet::detail
