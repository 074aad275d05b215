// The elimination's arithmetic. A compiler may fuse a complex product in several ways, and an
// inverse must have the same bits whether the quick or the guarded routine has made it.
#pragma once

#include <spikelet/detail/common/arithmetic.hpp>
#include <spikelet/detail/lanes/arch/fused.hpp>

namespace spikelet::detail::inverse {

template <class V>
KOKKOS_FORCEINLINE_FUNCTION V product(const V& a, const V& b) {
  if constexpr (is_complex<V>) {
    return V(multiply_add(a.real(), b.real(), -a.imag() * b.imag()),
             multiply_add(a.real(), b.imag(), a.imag() * b.real()));
  } else {
    return a * b;
  }
}

template <class V>
KOKKOS_FORCEINLINE_FUNCTION V add_product(const V& sum, const V& a, const V& b) {
  if constexpr (is_complex<V>) {
    return V(multiply_add(a.real(), b.real(), multiply_add(-a.imag(), b.imag(), sum.real())),
             multiply_add(a.real(), b.imag(), multiply_add(a.imag(), b.real(), sum.imag())));
  } else {
    return sum + (a * b);
  }
}

/// A complex pivot is scaled first, so that its squared modulus cannot overflow.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V pivot_reciprocal(const V& pivot) {
  if constexpr (is_complex<V>) {
    const auto scale = 1 / Kokkos::fmax(magnitude(pivot.real()), magnitude(pivot.imag()));
    const V scaled = conjugate(pivot) * scale;
    return scaled * (scale / product(scaled, conjugate(scaled)).real());
  } else {
    return reciprocal(pivot);
  }
}

}  // namespace spikelet::detail::inverse
