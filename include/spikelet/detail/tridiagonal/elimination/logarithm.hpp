// The bits of a number, read as an integer, are its logarithm to within a tenth of an octave. Sizes
// are compared in that form: it needs no division, cannot overflow, and survives -ffast-math.
#pragma once

#include <spikelet/detail/common/arithmetic.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

template <class Real, bool = (pack_size<Real> > 1)>
struct LogTraits {
  using Word = std::int32_t;
  using Value = Word;
  using Stored = std::int16_t;
  using Small = std::int8_t;
};

template <class Real>
struct LogTraits<Real, true> {
  using Word = typename MaskOf<Real>::Word;
  using Value = typename MaskOf<Real>::Vector;
  using Stored = Value;
  using Small = Value;
};

/// Of a real scalar or pack. Zero counts as just under the smallest normal number.
template <class Real>
struct Log {
  using Word = typename LogTraits<Real>::Word;
  using Value = typename LogTraits<Real>::Value;
  /// For memory: a scalar keeps its top 16 bits.
  using Stored = typename LogTraits<Real>::Stored;
  using Element = ElementOf<Real>;

  static constexpr int word_bits = 8 * sizeof(Word);
  static constexpr int unread_bits = (8 * sizeof(Element)) - word_bits;
  static constexpr Word octave = Word{1} << (mantissa_bits<Element> - unread_bits);
  static constexpr Word of_one = exponent_bias<Element> * octave;
  static constexpr Word of_largest = (2 * of_one) + (octave - 1);
  static constexpr Word unsigned_part = of_largest + octave;
  static constexpr Word short_unit = Word{1} << (word_bits - 16);

  KOKKOS_FORCEINLINE_FUNCTION static Value of(const Real& x) {
    if constexpr (pack_size<Real> > 1) {
      return opaque_bits(__builtin_bit_cast(Value, x.items)) & unsigned_part;
    } else {
      return static_cast<Value>(leading_bits(x));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Value constant(Word value) { return Value{} + value; }
  KOKKOS_FORCEINLINE_FUNCTION static Value max(Value a, Value b) { return a < b ? b : a; }
  KOKKOS_FORCEINLINE_FUNCTION static Value min(Value a, Value b) { return a < b ? a : b; }

  KOKKOS_FORCEINLINE_FUNCTION static MaskOf<Real> less(Value a, Value b) {
    if constexpr (pack_size<Real> > 1) {
      return __builtin_bit_cast(Value, a < b);
    } else {
      return a < b;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Value where(const MaskOf<Real>& condition, Value yes,
                                                 Value no) {
    if constexpr (pack_size<Real> > 1) {
      return condition.bits < 0 ? yes : no;
    } else {
      return condition ? yes : no;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static MaskOf<Real> exceeds(Value a, int octaves) {
    return less(constant(octaves * octave), a);
  }
  KOKKOS_FORCEINLINE_FUNCTION static MaskOf<Real> vanishes(Value a) {
    return less(a, constant(octave));
  }
  KOKKOS_FORCEINLINE_FUNCTION static MaskOf<Real> is_not_finite(Value a) {
    return less(constant(of_largest), a);
  }

  KOKKOS_FORCEINLINE_FUNCTION static Stored store(Value value) {
    if constexpr (pack_size<Real> > 1) {
      return value;
    } else {
      return static_cast<Stored>(value >> 16);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Value load(Stored stored) {
    if constexpr (pack_size<Real> > 1) {
      return stored;
    } else {
      return stored * short_unit;
    }
  }

  /// One slot, as a scalar holds it.
  KOKKOS_FORCEINLINE_FUNCTION static std::int32_t of_slot(const Value& value,
                                                          [[maybe_unused]] int slot) {
    if constexpr (pack_size<Real> > 1) {
      return static_cast<std::int32_t>(value[slot] >> (word_bits - 32));
    } else {
      return value;
    }
  }

  /// One slot, as a scalar stores it.
  KOKKOS_FORCEINLINE_FUNCTION static std::int16_t get(const Stored& stored,
                                                      [[maybe_unused]] int slot) {
    if constexpr (pack_size<Real> > 1) {
      return static_cast<std::int16_t>(stored[slot] >> (word_bits - 16));
    } else {
      return stored;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void set(Stored& stored, [[maybe_unused]] int slot,
                                              std::int16_t item) {
    if constexpr (pack_size<Real> > 1) {
      stored[slot] = item * short_unit;
    } else {
      stored = item;
    }
  }
};

/// A real number of the size of x, for `Log::of`, which drops the sign itself.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION RealOf<V> signed_size(const V& x) {
  if constexpr (is_complex<V>) {
    return magnitude(x);
  } else {
    return x;
  }
}

}  // namespace spikelet::detail::tridiagonal
