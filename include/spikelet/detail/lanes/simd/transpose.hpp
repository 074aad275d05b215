// Turns a square of packs over, in registers.
#pragma once

#include <spikelet/detail/lanes/simd/pack.hpp>

#include <utility>

namespace spikelet::detail {

/// Slot j of `from[i]` becomes slot i of `to[j]`, in `pack_size<V>` packs of two slots or more.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION void transpose(const V* from, V* to);

/// Exchanges the odd slots of `top` with the even slots of `bottom`.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION void exchange_odd_slots(V& top, V& bottom);

/// These slots of two packs, numbered through both.
template <int... slot, class V>
KOKKOS_FORCEINLINE_FUNCTION V shuffled(const V& first, const V& second);

/// Deals the slots of two packs out in turn to `to[0]` and `to[1]`.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION void unzip(const V& first, const V& second, V* to) {
  if constexpr (pack_size<V> == 1) {
    to[0] = first;
    to[1] = second;
  } else {
    [&]<int... slot>(std::integer_sequence<int, slot...>) {
      to[0] = shuffled<(2 * slot)...>(first, second);
      to[1] = shuffled<((2 * slot) + 1)...>(first, second);
    }(std::make_integer_sequence<int, pack_size<V>>());
  }
}

/// The reverse.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION void zip(const V& even, const V& odd, V* to) {
  constexpr int size = pack_size<V>;
  if constexpr (size == 1) {
    unzip(even, odd, to);
  } else {
    [&]<int... slot>(std::integer_sequence<int, slot...>) {
      to[0] = shuffled<((slot / 2) + (slot % 2 * size))...>(even, odd);
      to[1] = shuffled<(((size + slot) / 2) + (slot % 2 * size))...>(even, odd);
    }(std::make_integer_sequence<int, size>());
  }
}

#if SPIKELET_SIMD_BYTES > 0

template <int... slot, class V>
KOKKOS_FORCEINLINE_FUNCTION V shuffled(const V& first, const V& second) {
  return __builtin_shufflevector(first.items, second.items, slot...);
}

template <int edge, class V, int... slot>
KOKKOS_FORCEINLINE_FUNCTION void exchange_slots(V& top, V& bottom,
                                                std::integer_sequence<int, slot...> /*slots*/) {
  constexpr int size = pack_size<V>;
  const V upper = top;
  top = shuffled<((slot & edge) != 0 ? size + slot - edge : slot)...>(upper, bottom);
  bottom = shuffled<((slot & edge) != 0 ? size + slot : slot + edge)...>(upper, bottom);
}

template <class V>
KOKKOS_FORCEINLINE_FUNCTION void exchange_odd_slots(V& top, V& bottom) {
  exchange_slots<1>(top, bottom, std::make_integer_sequence<int, pack_size<V>>());
}

/// Exchanges the off-diagonal blocks of each 2 x 2 group of blocks with this edge.
template <int edge, class V, int... slot>
KOKKOS_FORCEINLINE_FUNCTION void exchange_blocks(V* packs,
                                                 std::integer_sequence<int, slot...> slots) {
  constexpr int size = pack_size<V>;
  SPIKELET_UNROLL_ALWAYS
  for (int i = 0; i < size; ++i) {
    if ((i & edge) == 0) exchange_slots<edge>(packs[i], packs[i + edge], slots);
  }
  if constexpr (edge > 1) exchange_blocks<edge / 2>(packs, slots);
}

template <class V>
KOKKOS_FORCEINLINE_FUNCTION void transpose(const V* from, V* to) {
  constexpr int size = pack_size<V>;
  V square[size];
  SPIKELET_UNROLL_ALWAYS
  for (int i = 0; i < size; ++i) square[i] = from[i];
  exchange_blocks<size / 2>(square, std::make_integer_sequence<int, size>());
  SPIKELET_UNROLL_ALWAYS
  for (int i = 0; i < size; ++i) to[i] = square[i];
}

#endif

}  // namespace spikelet::detail
