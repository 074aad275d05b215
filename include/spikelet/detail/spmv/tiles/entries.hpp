// The three ways in which a kernel reads a matrix's entries.
#pragma once

#include <spikelet/detail/common/arithmetic.hpp>
#include <spikelet/detail/lanes/arch/cache_hints.hpp>
#include <spikelet/detail/lanes/arch/opaque.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace spikelet::detail::spmv_kernels {

template <Reuse reuse, class T>
KOKKOS_FORCEINLINE_FUNCTION T read(const T* address) {
  if constexpr (reuse == Reuse::once) {
    return load_passing(address);
  } else {
    return load<reuse>(address);
  }
}

/// The value type of a matrix that is only a pattern. Its `values` are null, and each counts as 1.
struct NoValue {};

template <class Value>
inline constexpr bool is_stored = !std::is_same_v<Value, NoValue>;

/// What a kernel gets for a `Value`.
template <class Value>
using ReadAs = std::conditional_t<is_stored<Value>, Value, int>;

template <Reuse reuse, class Value>
KOKKOS_FORCEINLINE_FUNCTION ReadAs<Value> read_value([[maybe_unused]] const Value* values,
                                                     [[maybe_unused]] std::int64_t entry) {
  if constexpr (is_stored<Value>) {
    return read<reuse>(values + entry);
  } else {
    return 1;
  }
}

template <class Entries>
using ColumnOf = decltype(std::declval<Entries>().template column<Reuse::once>(0));
template <class Entries>
using FoundOf = decltype(std::declval<Entries>().look_up(0));
template <class Entries>
using EntryOf = decltype(std::declval<Entries>().template value<Reuse::once>(0));

template <class Value, class Index>
struct PlainEntries {
  const Index* columns;
  const Value* values;

  template <Reuse reuse>
  KOKKOS_FORCEINLINE_FUNCTION Index column(std::int64_t entry) const {
    return read<reuse>(columns + entry);
  }
  template <Reuse reuse>
  KOKKOS_FORCEINLINE_FUNCTION ReadAs<Value> value(std::int64_t entry) const {
    return read_value<reuse>(values, entry);
  }
  /// `value` in two steps, so that a thread can take the first for many entries at once.
  KOKKOS_FORCEINLINE_FUNCTION ReadAs<Value> look_up(std::int64_t entry) const {
    return value<Reuse::once>(entry);
  }
  KOKKOS_FORCEINLINE_FUNCTION static ReadAs<Value> value_at(const ReadAs<Value>& found) {
    return found;
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_column(std::int64_t entry) const {
    prefetch(columns + entry);
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_value([[maybe_unused]] std::int64_t entry) const {
    if constexpr (is_stored<Value>) prefetch(values + entry);
  }
  /// Counts entries from `first`, so that a tile needs no 64-bit arithmetic.
  KOKKOS_FORCEINLINE_FUNCTION PlainEntries from(std::int64_t first) const {
    return {opaque(columns + first), is_stored<Value> ? opaque(values + first) : values};
  }
  /// Item (i, j), where each entry is a block of this size.
  template <class Count>
  KOKKOS_FORCEINLINE_FUNCTION Value item(Count entry, int size, int i, int j) const {
    return values[(((entry * size) + i) * size) + j];
  }
};

template <class Entries>
inline constexpr bool is_plain = false;
template <class Value, class Index>
inline constexpr bool is_plain<PlainEntries<Value, Index>> = true;

/// A 16-bit code names one of its tile's pages of columns, and a column within that page.
struct NarrowCode {
  static constexpr int page_size = 4096;
  static constexpr int pages = 65536 / page_size;
};

/// The entries of one tile.
template <class Value, class Index>
struct NarrowEntries {
  const std::uint16_t* codes;
  const Index* page_starts;
  const Value* values;

  template <Reuse reuse>
  KOKKOS_FORCEINLINE_FUNCTION Index column(std::int64_t entry) const {
    const unsigned code = read<reuse>(codes + entry);
    return page_starts[code / NarrowCode::page_size] +
           static_cast<Index>(code % NarrowCode::page_size);
  }
  template <Reuse reuse>
  KOKKOS_FORCEINLINE_FUNCTION ReadAs<Value> value(std::int64_t entry) const {
    return read_value<reuse>(values, entry);
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_column(std::int64_t entry) const {
    prefetch(codes + entry);
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_value([[maybe_unused]] std::int64_t entry) const {
    if constexpr (is_stored<Value>) prefetch(values + entry);
  }
};

/// The values stay in the caller's order, so they may change after the index is made.
template <class Value, class Index, class Offset>
struct TransposedEntries {
  const Index* columns;
  const Offset* origins;
  const Value* values;
  bool conjugated;
  /// No value's cache line is read again in time, so x may keep the caches.
  bool scattered = false;

  template <Reuse reuse>
  KOKKOS_FORCEINLINE_FUNCTION Index column(std::int64_t entry) const {
    return read<reuse>(columns + entry);
  }
  template <Reuse reuse>
  KOKKOS_FORCEINLINE_FUNCTION ReadAs<Value> value(std::int64_t entry) const {
    return value_at(is_stored<Value> ? static_cast<std::int64_t>(read<reuse>(origins + entry)) : 0);
  }
  KOKKOS_FORCEINLINE_FUNCTION Offset look_up(std::int64_t entry) const {
    return is_stored<Value> ? read<Reuse::once>(origins + entry) : 0;
  }
  /// Item (i, j), where each entry is a block of this size.
  KOKKOS_FORCEINLINE_FUNCTION Value item(std::int64_t entry, int size, int i, int j) const {
    return value_at((((static_cast<std::int64_t>(origins[entry]) * size) + j) * size) + i);
  }
  KOKKOS_FORCEINLINE_FUNCTION ReadAs<Value> value_at(std::int64_t place) const {
    const auto stored = scattered ? read_value<Reuse::once>(values, place)
                                  : read_value<Reuse::read_only>(values, place);
    return conjugated ? conjugate(stored) : stored;
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_column(std::int64_t entry) const {
    prefetch(columns + entry);
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_value(std::int64_t entry) const {
    prefetch(origins + entry);
  }
  KOKKOS_FORCEINLINE_FUNCTION TransposedEntries from(std::int64_t first) const {
    return {opaque(columns + first), opaque(origins + first), values, conjugated, scattered};
  }
};

}  // namespace spikelet::detail::spmv_kernels
