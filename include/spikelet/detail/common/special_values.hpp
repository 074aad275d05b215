// NaN, infinity and zero in a program that may be built with -ffast-math.
#pragma once

#include <spikelet/detail/common/arithmetic.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail {

// Under -ffast-math, a compiler may drop a NaN or an infinity that it can see.
template <std::floating_point Real>
KOKKOS_FORCEINLINE_FUNCTION Real make_infinity() {
  return Kokkos::bit_cast<Real>(opaque_bits(exponent_field<Real>));
}

template <std::floating_point Real>
KOKKOS_FORCEINLINE_FUNCTION Real make_nan() {
  return Kokkos::bit_cast<Real>(opaque_bits(nan_bits<Real>));
}

/// The bits of |x| as a double, which keeps a NaN of any width.
template <std::floating_point Real>
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t magnitude_bits(Real x) {
  return opaque_bits(Kokkos::bit_cast<std::uint64_t>(static_cast<double>(x))) << 1U >> 1U;
}

/// False for any type that is not floating-point.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_nan([[maybe_unused]] const T& x) {
  if constexpr (!std::is_floating_point_v<T>) {
    return false;
  } else if constexpr (SPIKELET_FINITE_MATH) {
    return magnitude_bits(x) > exponent_field<double>;
  } else {
    return Kokkos::isnan(x);
  }
}

/// Under -ffast-math, a NaN may compare equal to zero.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_zero(const T& x) {
  if constexpr (is_complex<T>) {
    return is_zero(x.real()) && is_zero(x.imag());
  } else if constexpr (SPIKELET_FINITE_MATH && std::is_floating_point_v<T>) {
    return magnitude_bits(x) == 0;
  } else {
    return !(x != T(0));
  }
}

}  // namespace spikelet::detail
