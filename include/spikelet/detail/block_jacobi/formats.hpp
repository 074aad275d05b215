// The storage formats of an inverse's entries.
#pragma once

#include <spikelet/block_jacobi/options.hpp>
#include <spikelet/detail/common/arithmetic.hpp>

#include <cstdint>

namespace spikelet::detail::jacobi {

// A narrow format holds a block divided by a power of two near its norm, so entries are under 4.

/// A sign, 5 bits of exponent and 10 of mantissa, from 2^-28 to 8. Smaller numbers become zero.
struct Bits16 {
  using Part = std::int16_t;
  static constexpr std::uint32_t rebias = 98;

  KOKKOS_FORCEINLINE_FUNCTION static Part narrow(float value) {
    const auto bits = Kokkos::bit_cast<std::uint32_t>(value);
    const std::uint32_t rounded = ((bits & 0x7fffffffU) + 0x1000U) >> 13U;
    const std::uint32_t size = rounded < (rebias + 1) << 10U ? 0 : rounded - (rebias << 10U);
    return static_cast<Part>(size | ((bits >> 16U) & 0x8000U));
  }
  KOKKOS_FORCEINLINE_FUNCTION static float widen(Part part) {
    const auto bits = (static_cast<std::uint32_t>(std::int32_t{part}) << 13U) & 0x8fffe000U;
    return Kokkos::bit_cast<float>(bits) * power_of_two<float>(rebias);
  }
};

template <class Real>
struct Ieee {
  using Part = Real;
  KOKKOS_FORCEINLINE_FUNCTION static Part narrow(Real value) { return value; }
  KOKKOS_FORCEINLINE_FUNCTION static Real widen(Part part) { return part; }
};

template <class T, class Format>
struct Codec {
  using Part = typename Format::Part;
  using Widened = decltype(Format::widen(Part{}));
  struct alignas(2 * sizeof(Part)) Parts {
    Part real, imaginary;
  };
  using Stored = std::conditional_t<is_complex<T>, Parts, Part>;

  KOKKOS_FORCEINLINE_FUNCTION static Stored encode(const T& value) {
    if constexpr (is_complex<T>) {
      return {Format::narrow(static_cast<Widened>(value.real())),
              Format::narrow(static_cast<Widened>(value.imag()))};
    } else {
      return Format::narrow(static_cast<Widened>(value));
    }
  }
  KOKKOS_FORCEINLINE_FUNCTION static T decode(const Stored& stored) {
    if constexpr (is_complex<T>) {
      return T(Format::widen(stored.real), Format::widen(stored.imaginary));
    } else {
      return Format::widen(stored);
    }
  }
};

template <class T>
inline constexpr bool is_double = sizeof(RealOf<T>) == sizeof(double);

/// Calls `body` with the format's `Codec`.
template <class T, class Body>
KOKKOS_FORCEINLINE_FUNCTION void with_codec(BlockFormat format, const Body& body) {
  if (format == BlockFormat::full) {
    body(Codec<T, Ieee<RealOf<T>>>{});
  } else if (format == BlockFormat::bits16) {
    body(Codec<T, Bits16>{});
  } else if constexpr (is_double<T>) {
    body(Codec<T, Ieee<float>>{});
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION int entry_bytes(BlockFormat format) {
  if (format == BlockFormat::full) return sizeof(T);
  return (format == BlockFormat::bits16 ? 2 : 4) * (is_complex<T> ? 2 : 1);
}

/// Whether a block with this condition number may be kept in `format`. A `limit` of at most 1
/// keeps the rounded inverse regular.
KOKKOS_FORCEINLINE_FUNCTION bool fits(BlockFormat format, double condition, double limit) {
  const double roundoff = format == BlockFormat::bits16 ? 0x1p-11 : 0x1p-24;
  return format == BlockFormat::full || condition * roundoff < limit;
}

/// The name under which `format` is reported.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION BlockFormat canonical(BlockFormat format) {
  return format == BlockFormat::bits32 && !is_double<T> ? BlockFormat::full : format;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION BlockFormat narrowest_format(double condition, double limit) {
  if (fits(BlockFormat::bits16, condition, limit)) return BlockFormat::bits16;
  return fits(BlockFormat::bits32, condition, limit) ? canonical<T>(BlockFormat::bits32)
                                                     : BlockFormat::full;
}

}  // namespace spikelet::detail::jacobi
