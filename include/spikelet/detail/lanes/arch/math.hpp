// Division and roots without the branches that a device spends on special values.
#pragma once

#include <spikelet/detail/lanes/arch/backend.hpp>

namespace spikelet::detail {

/// 1 / x within an ulp, where both are normal numbers. A zero or subnormal x may give NaN in
/// place of Inf; an infinite x may give NaN, and a subnormal result may be flushed to zero.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T fast_reciprocal(const T& x) {
  return T(1) / x;
}

KOKKOS_FORCEINLINE_FUNCTION double fast_reciprocal(double x) {
#if defined(__CUDA_ARCH__)
  double guess;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  const double error = fma(-x, guess, 1.0);
  return fma(guess, fma(error, error, error), guess);
#else
  return 1.0 / x;
#endif
}

/// `fast_reciprocal`, with no branch in `float` either.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T branchless_reciprocal(const T& x) {
  return fast_reciprocal(x);
}

#if defined(__CUDA_ARCH__)
KOKKOS_FORCEINLINE_FUNCTION float branchless_reciprocal(float x) {
  float guess;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
  return fmaf(guess, fmaf(-x, guess, 1.0F), guess);
}
#endif

/// 1 / sqrt(x) within two ulps, for a normal, positive x.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T fast_rsqrt(const T& x) {
  using Kokkos::sqrt;
  return T(1) / sqrt(x);
}

#if defined(__CUDA_ARCH__)
KOKKOS_FORCEINLINE_FUNCTION double fast_rsqrt(double x) {
  double guess;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  const double error = fma(-x * guess, guess, 1.0);
  return fma(guess * error, fma(error, 0.375, 0.5), guess);
}
#endif

}  // namespace spikelet::detail
