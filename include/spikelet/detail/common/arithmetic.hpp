// Arithmetic that reads the same for all four scalar types.
#pragma once

#include <spikelet/core/scalar.hpp>
#include <spikelet/detail/lanes/arch/opaque.hpp>

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace spikelet::detail {

template <class T>
inline constexpr bool is_complex = ScalarTraits<std::remove_const_t<T>>::is_complex;

/// The distance from 1 to the next number: 2^-52 in double.
template <class T>
inline constexpr RealOf<T> epsilon = std::numeric_limits<RealOf<T>>::epsilon();
template <class T>
inline constexpr RealOf<T> smallest_normal = std::numeric_limits<RealOf<T>>::min();
template <class T>
inline constexpr RealOf<T> largest_finite = std::numeric_limits<RealOf<T>>::max();

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t>;

template <class Real>
inline constexpr int mantissa_bits = std::numeric_limits<Real>::digits - 1;
template <class Real>
inline constexpr int exponent_bias = std::numeric_limits<Real>::max_exponent - 1;
template <class Real>
inline constexpr auto exponent_field =
    BitsOf<Real>{(2 * exponent_bias<Real>)+1} << mantissa_bits<Real>;
template <class Real>
inline constexpr auto nan_bits = exponent_field<Real> | (exponent_field<Real> >> 1U);

// From bits, since Clang warns of the standard ones under -ffast-math.
template <class T>
inline constexpr RealOf<T> infinity = std::bit_cast<RealOf<T>>(exponent_field<RealOf<T>>);
template <class T>
inline constexpr RealOf<T> not_a_number = std::bit_cast<RealOf<T>>(nan_bits<RealOf<T>>);

template <class T>
KOKKOS_FORCEINLINE_FUNCTION RealOf<T> real_part(const T& x) {
  if constexpr (is_complex<T>) {
    return x.real();
  } else {
    return x;
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION RealOf<T> imaginary_part([[maybe_unused]] const T& x) {
  if constexpr (is_complex<T>) {
    return x.imag();
  } else {
    return RealOf<T>(0);
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T conjugate(const T& x) {
  if constexpr (is_complex<AsScalar<T>>) {
    return T(x.real(), -x.imag());
  } else {
    return x;
  }
}

/// |re| + |im|: LAPACK's cheap size for choosing pivots, at most sqrt 2 over the modulus.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION RealOf<T> magnitude(const T& x) {
  using Kokkos::abs;
  if constexpr (is_complex<T>) {
    return abs(x.real()) + abs(x.imag());
  } else {
    return abs(x);
  }
}

/// 1 / x. A complex x is scaled first, so that its squared modulus cannot overflow.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T reciprocal(const T& x) {
  if constexpr (is_complex<T>) {
    const RealOf<T> scale = 1 / Kokkos::fmax(magnitude(x.real()), magnitude(x.imag()));
    const RealOf<T> re = x.real() * scale;
    const RealOf<T> im = x.imag() * scale;
    const RealOf<T> factor = scale / ((re * re) + (im * im));
    return T(re * factor, -im * factor);
  } else {
    return T(1) / x;
  }
}

/// Tests the bits, so that it holds under -ffast-math. A pack has its own, which gives a mask.
template <std::floating_point Real>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(Real x) {
  return (opaque_bits(Kokkos::bit_cast<BitsOf<Real>>(x)) & exponent_field<Real>) !=
         exponent_field<Real>;
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(const Kokkos::complex<Real>& x) {
  return is_finite(x.real()) && is_finite(x.imag());
}

/// The 32 leading bits of |x|. They rise with it, and on through infinity to NaN.
template <std::floating_point Real>
KOKKOS_FORCEINLINE_FUNCTION unsigned leading_bits(Real x) {
  const auto bits = opaque_bits(Kokkos::bit_cast<BitsOf<Real>>(x));
  return static_cast<unsigned>(bits >> ((8 * sizeof(Real)) - 32)) & 0x7fffffffU;
}

/// floor(log2 |x|), clamped so that both 2^e and 2^-e are normal numbers.
template <std::floating_point Real>
KOKKOS_FORCEINLINE_FUNCTION int scale_exponent(Real x) {
  constexpr int bias = exponent_bias<Real>;
  const auto field = static_cast<int>(Kokkos::bit_cast<BitsOf<Real>>(x) >> mantissa_bits<Real>);
  const int exponent = (field & ((2 * bias) + 1)) - bias;
  return Kokkos::clamp(exponent, 1 - bias, bias - 1);
}

/// 2^exponent, for an exponent in the normal range.
template <std::floating_point Real>
KOKKOS_FORCEINLINE_FUNCTION Real power_of_two(int exponent) {
  return Kokkos::bit_cast<Real>(static_cast<BitsOf<Real>>(exponent + exponent_bias<Real>)
                                << mantissa_bits<Real>);
}

}  // namespace spikelet::detail
