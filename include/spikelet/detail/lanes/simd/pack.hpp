// One problem a SIMD lane. Code written for `Pack` with the functions below also takes a plain
// scalar, which is a pack of one, so the same source is one problem a thread on a device.
#pragma once

#include <spikelet/detail/common/arithmetic.hpp>
#include <spikelet/detail/lanes/arch/backend.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail {

template <class V>
struct PackTraits {
  using Element = V;
  using Mask = bool;
  static constexpr int size = 1;
};

template <class V>
inline constexpr int pack_size = PackTraits<V>::size;
template <class V>
using ElementOf = typename PackTraits<V>::Element;
template <class V>
using MaskOf = typename PackTraits<V>::Mask;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T select(bool condition, const T& yes, const T& no) {
  return condition ? yes : no;
}
KOKKOS_FORCEINLINE_FUNCTION bool any_of(bool condition) { return condition; }

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T element(const T& value, int /*slot*/) {
  return value;
}
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void set_element(T& value, int /*slot*/, const T& item) {
  value = item;
}

/// The pack that holds `item(slot)` in each slot.
template <class V, class Item>
KOKKOS_FORCEINLINE_FUNCTION V make_pack(const Item& item) {
  V result{};
  for (int slot = 0; slot < pack_size<V>; ++slot) {
    set_element(result, slot, static_cast<ElementOf<V>>(item(slot)));
  }
  return result;
}

/// Reads `pack_size<V>` neighbours, which need no more than their own alignment.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V load_pack(const ElementOf<V>* address) {
  if constexpr (pack_size<V> == 1) {
    return *address;
  } else {
    V result;
    __builtin_memcpy(static_cast<void*>(&result), address, sizeof(V));
    return result;
  }
}

template <class V>
KOKKOS_FORCEINLINE_FUNCTION void store_pack(ElementOf<V>* address, const V& value) {
  if constexpr (pack_size<V> == 1) {
    *address = value;
  } else {
    __builtin_memcpy(address, &value, sizeof(V));
  }
}

/// The widest pack of `T` that `Exec` has, up to `MostBytes`; `T` itself on a device and for
/// complex types.
template <class Exec, class T, int MostBytes>
struct NativePack {
  using type = T;
};
template <class Exec, class T, int MostBytes = 64>
using PackOf = typename NativePack<Exec, T, MostBytes>::type;

#if SPIKELET_SIMD_BYTES > 0

inline constexpr int simd_bytes = SPIKELET_SIMD_BYTES;

// A member alias with this attribute would be the same as `T` to g++'s overload rules.
template <class T, int Bytes>
struct SimdVector {
  using type [[gnu::vector_size(Bytes)]] = T;
};

template <std::floating_point T, int Bytes>
struct PackMask {
  using Word = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;
  using Vector = typename SimdVector<Word, Bytes>::type;
  Vector bits;

  PackMask() = default;
  PackMask(Vector vector) : bits(vector) {}
  PackMask(bool all) : bits(Vector{} - Word{all}) {}

  friend PackMask operator&&(PackMask a, PackMask b) { return a.bits & b.bits; }
  friend PackMask operator||(PackMask a, PackMask b) { return a.bits | b.bits; }
  friend PackMask operator!(PackMask a) { return ~a.bits; }
};

template <std::floating_point T, int Bytes = simd_bytes>
struct Pack {
  using Vector = typename SimdVector<T, Bytes>::type;
  using Mask = PackMask<T, Bytes>;
  Vector items;

  Pack() = default;
  Pack(Vector vector) : items(vector) {}
  Pack(T all) : items(all - Vector{}) {}

  friend Pack operator+(Pack a, Pack b) { return a.items + b.items; }
  friend Pack operator-(Pack a, Pack b) { return a.items - b.items; }
  friend Pack operator*(Pack a, Pack b) { return a.items * b.items; }
  friend Pack operator/(Pack a, Pack b) { return a.items / b.items; }
  friend Pack operator-(Pack a) { return -a.items; }
  Pack& operator+=(Pack other) { return *this = *this + other; }
  Pack& operator-=(Pack other) { return *this = *this - other; }
  Pack& operator*=(Pack other) { return *this = *this * other; }
  Pack& operator/=(Pack other) { return *this = *this / other; }

  friend Mask operator<(Pack a, Pack b) { return compared(a.items < b.items); }
  friend Mask operator<=(Pack a, Pack b) { return compared(a.items <= b.items); }
  friend Mask operator>(Pack a, Pack b) { return b < a; }
  friend Mask operator>=(Pack a, Pack b) { return b <= a; }
  friend Mask operator==(Pack a, Pack b) { return compared(a.items == b.items); }
  friend Mask operator!=(Pack a, Pack b) { return !(a == b); }

  friend Pack abs(Pack a) { return from_bits(bits_of(a) & ~bits_of(Pack(-T{0}))); }
  friend Pack copysign(Pack size, Pack sign) {
    return from_bits(bits_of(abs(size)) | (bits_of(sign) & bits_of(Pack(-T{0}))));
  }

  // A loop over std::sqrt stays scalar, because it may set errno.
  friend Pack sqrt(Pack a) {
#if defined(__AVX__)
    if constexpr (sizeof(T) == 8) {  // NOLINT(bugprone-branch-clone): the instructions differ
      asm("vsqrtpd %0, %0" : "+v"(a.items));
    } else {
      asm("vsqrtps %0, %0" : "+v"(a.items));
    }
    return a;
#else
    return make_pack<Pack>([&](int slot) { return std::sqrt(a.items[slot]); });
#endif
  }

 private:
  using Bits = typename Mask::Vector;
  template <class Comparison>
  static Mask compared(Comparison result) {
    return __builtin_bit_cast(Bits, result);
  }
  static Bits bits_of(Pack a) { return __builtin_bit_cast(Bits, a.items); }
  static Pack from_bits(Bits bits) { return __builtin_bit_cast(Vector, bits); }
};

template <class T, int Bytes>
struct PackTraits<Pack<T, Bytes>> {
  using Element = T;
  using Mask = PackMask<T, Bytes>;
  static constexpr int size = Bytes / sizeof(T);
};

template <class Exec, std::floating_point T, int MostBytes>
struct NativePack<Exec, T, MostBytes> {
  using type = Pack<T, (simd_bytes < MostBytes ? simd_bytes : MostBytes)>;
};

template <class T, int Bytes>
Pack<T, Bytes> select(PackMask<T, Bytes> condition, const Pack<T, Bytes>& yes,
                      const Pack<T, Bytes>& no) {
  return condition.bits < 0 ? yes.items : no.items;
}

template <class T, int Bytes>
PackMask<T, Bytes> is_finite(const Pack<T, Bytes>& pack) {
  using Mask = PackMask<T, Bytes>;
  constexpr auto exponent = static_cast<typename Mask::Word>(exponent_field<T>);
  const auto bits = opaque_bits(__builtin_bit_cast(typename Mask::Vector, pack.items));
  return __builtin_bit_cast(typename Mask::Vector, (bits & exponent) != exponent);
}

template <class T, int Bytes>
bool any_of(PackMask<T, Bytes> condition) {
  typename PackMask<T, Bytes>::Word merged = 0;
  for (int slot = 0; slot < pack_size<Pack<T, Bytes>>; ++slot) merged |= condition.bits[slot];
  return merged != 0;
}

template <class T, int Bytes>
T element(const Pack<T, Bytes>& pack, int slot) {
  return pack.items[slot];
}
template <class T, int Bytes>
bool element(const PackMask<T, Bytes>& mask, int slot) {
  return mask.bits[slot] != 0;
}
template <class T, int Bytes>
void set_element(Pack<T, Bytes>& pack, int slot, const T& item) {
  pack.items[slot] = item;
}

#endif

template <class V>
KOKKOS_FORCEINLINE_FUNCTION V larger(const V& a, const V& b) {
  return select(a < b, b, a);
}
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V smaller(const V& a, const V& b) {
  return select(a < b, a, b);
}

}  // namespace spikelet::detail
