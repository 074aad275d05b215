// Keeps a compiler from reasoning about a value.
#pragma once

#include <spikelet/detail/lanes/arch/backend.hpp>

#include <type_traits>

#if __FINITE_MATH_ONLY__ || defined(__INTEL_LLVM_COMPILER)
#define SPIKELET_FINITE_MATH true
#else
#define SPIKELET_FINITE_MATH false
#endif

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

/// The same bits of a number or a SIMD vector. A compiler that may assume that there is no NaN or
/// Inf would otherwise see through a test of them, and fold it.
template <class Bits>
KOKKOS_FORCEINLINE_FUNCTION Bits opaque_bits(Bits bits) {
#if SPIKELET_FINITE_MATH && !defined(__CUDA_ARCH__)
#if defined(__HIP_DEVICE_COMPILE__)
  asm("" : "+v"(bits));
#else
  if constexpr (std::is_integral_v<Bits>) {  // NOLINT(bugprone-branch-clone): constraints differ
    asm("" : "+r"(bits));
  } else {
    asm("" : "+m"(bits));
  }
#endif
#endif
  return bits;
}

}  // namespace spikelet::detail
