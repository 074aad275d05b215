// The largest of some entries, at two cheap instructions each.
#pragma once

#include <spikelet/detail/common/arithmetic.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

namespace spikelet::detail::inverse {

/// For a pack, whose group is one lane.
template <class V, bool IsPack = (pack_size<V> > 1)>
struct Peak {
  using Bits = typename MaskOf<V>::Vector;
  Bits bits{};

  KOKKOS_FORCEINLINE_FUNCTION void include(const V& entry) {
    const auto size = Kokkos::bit_cast<Bits>(magnitude(entry));
    bits = size > bits ? size : bits;
  }
  KOKKOS_FORCEINLINE_FUNCTION V value() const { return Kokkos::bit_cast<V>(bits); }
  KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> finite() const { return is_finite(value()); }

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION static Peak of_group(const Group& /*lanes*/,
                                                   const PerLane<Group, Peak>& peaks) {
    return peaks[0];
  }
};

/// For a scalar. Of a complex one, the larger part counts.
template <class T>
struct Peak<T, false> {
  using Real = RealOf<T>;
  unsigned bits = 0;

  KOKKOS_FORCEINLINE_FUNCTION void include(const T& entry) {
    bits = Kokkos::max(bits, leading_bits(real_part(entry)));
    if constexpr (is_complex<T>) bits = Kokkos::max(bits, leading_bits(entry.imag()));
  }
  KOKKOS_FORCEINLINE_FUNCTION Real value() const {
    return Kokkos::bit_cast<Real>(BitsOf<Real>{bits} << ((8 * sizeof(Real)) - 32));
  }
  KOKKOS_FORCEINLINE_FUNCTION bool finite() const {
    return bits <= leading_bits(Real{largest_finite<Real>});
  }

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION static Peak of_group(const Group& lanes,
                                                   const PerLane<Group, Peak>& peaks) {
    return {lanes.max(lanes.map([&](int lane) { return peaks[lane].bits; }))};
  }
};

}  // namespace spikelet::detail::inverse
