// a b + c, rounded the same way wherever it stands: fused if the hardware can, else never.
#pragma once

#include <spikelet/detail/lanes/simd/pack.hpp>

#include <concepts>

namespace spikelet::detail {

template <std::floating_point T>
KOKKOS_FORCEINLINE_FUNCTION T multiply_add(T a, T b, T c) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__FP_FAST_FMA) || \
    defined(__FMA__) || defined(__ARM_FEATURE_FMA)
  return Kokkos::fma(a, b, c);
#else
  return (a * b) + c;
#endif
}

#if SPIKELET_SIMD_BYTES > 0
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Pack<T> multiply_add(Pack<T> a, Pack<T> b, Pack<T> c) {
#if defined(__FMA__) && __has_builtin(__builtin_elementwise_fma)
  return __builtin_elementwise_fma(a.items, b.items, c.items);
#elif defined(__FMA__) && defined(__AVX512F__)
  constexpr int current_rounding = 4;
  if constexpr (sizeof(T) == 8) {
    return __builtin_ia32_vfmaddpd512_mask(a.items, b.items, c.items, 0xff, current_rounding);
  } else {
    return __builtin_ia32_vfmaddps512_mask(a.items, b.items, c.items, 0xffff, current_rounding);
  }
#elif defined(__FMA__)
  if constexpr (sizeof(T) == 8) {
    return __builtin_ia32_vfmaddpd256(a.items, b.items, c.items);
  } else {
    return __builtin_ia32_vfmaddps256(a.items, b.items, c.items);
  }
#else
  return (a * b) + c;
#endif
}
#endif

}  // namespace spikelet::detail
