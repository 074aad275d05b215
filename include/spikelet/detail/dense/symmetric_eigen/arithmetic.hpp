// Arithmetic that reads the same for a real number, a complex number and a pack.
#pragma once

#include <spikelet/detail/common/arithmetic.hpp>
#include <spikelet/detail/common/special_values.hpp>
#include <spikelet/detail/lanes/arch/fused.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

namespace spikelet::detail::eigen {

/// `float` or `double`.
template <class V>
using FloatOf = ElementOf<RealOf<V>>;

/// A positive number far under epsilon whose square is still normal.
template <class V>
inline constexpr FloatOf<V> tiny =
    static_cast<FloatOf<V>>(sizeof(FloatOf<V>) == 8 ? 0x1p-500 : 0x1p-60);

/// A constant in every slot of a pack.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V constant(FloatOf<V> value) {
  return V(value);
}

/// An index as a number, so that a pack can hold one for each slot.
template <class R>
KOKKOS_FORCEINLINE_FUNCTION R index_value(int index) {
  return constant<R>(static_cast<FloatOf<R>>(index));
}

template <class R>
KOKKOS_FORCEINLINE_FUNCTION int index_at(const R* indices, int i, int slot) {
  return static_cast<int>(element(indices[i], slot));
}

/// NaN in every part and slot.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V failed_value() {
  if constexpr (is_complex<V>) {
    return V(failed_value<RealOf<V>>(), failed_value<RealOf<V>>());
  } else {
    return constant<V>(make_nan<FloatOf<V>>());
  }
}

/// sum + a b. Left to fuse as it likes, a compiler rounds a loop and its remainder differently,
/// and a matrix's bits would then depend on how far its neighbours stretch the loop.
template <class A, class V>
KOKKOS_FORCEINLINE_FUNCTION V add_product(const V& sum, const A& a, const V& b) {
  if constexpr (is_complex<A>) {
    return add_product(add_product(sum, a.real(), b), a.imag(), V(-b.imag(), b.real()));
  } else if constexpr (is_complex<V>) {
    return V(multiply_add(a, b.real(), sum.real()), multiply_add(a, b.imag(), sum.imag()));
  } else {
    return multiply_add(a, b, sum);
  }
}

/// sum + Re(conj(a) b).
template <class V>
KOKKOS_FORCEINLINE_FUNCTION RealOf<V> add_real_dot(RealOf<V> sum, const V& a, const V& b) {
  if constexpr (is_complex<V>) sum = multiply_add(a.imag(), b.imag(), sum);
  return multiply_add(real_part(a), real_part(b), sum);
}

/// The larger of |re| and |im|.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION RealOf<V> entry_size(const V& x) {
  if constexpr (is_complex<V>) {
    return larger(magnitude(x.real()), magnitude(x.imag()));
  } else {
    return magnitude(x);
  }
}

}  // namespace spikelet::detail::eigen
