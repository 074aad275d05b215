// The three ways in which a kernel reads a matrix's entries.
#pragma once

#include <spikelet/detail/common/arithmetic.hpp>
#include <spikelet/detail/lanes/arch/cache_hints.hpp>
#include <spikelet/detail/lanes/arch/opaque.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

#include <cstdint>

namespace spikelet::detail::spmv_kernels {

template <Reuse reuse, class T>
KOKKOS_FORCEINLINE_FUNCTION T read(const T* address) {
  if constexpr (reuse == Reuse::once) {
    return load_passing(address);
  } else {
    return load<reuse>(address);
  }
}

template <class Value, class Index>
struct PlainEntries {
  const Index* columns;
  const Value* values;

  template <Reuse reuse>
  KOKKOS_FORCEINLINE_FUNCTION Index column(std::int64_t entry) const {
    return read<reuse>(columns + entry);
  }
  template <Reuse reuse>
  KOKKOS_FORCEINLINE_FUNCTION Value value(std::int64_t entry) const {
    return read<reuse>(values + entry);
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_column(std::int64_t entry) const {
    prefetch(columns + entry);
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_value(std::int64_t entry) const {
    prefetch(values + entry);
  }
  /// Counts entries from `first`, so that a tile needs no 64-bit arithmetic.
  KOKKOS_FORCEINLINE_FUNCTION PlainEntries from(std::int64_t first) const {
    return {opaque(columns + first), opaque(values + first)};
  }
};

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
  KOKKOS_FORCEINLINE_FUNCTION Value value(std::int64_t entry) const {
    return read<reuse>(values + entry);
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_column(std::int64_t entry) const {
    prefetch(codes + entry);
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_value(std::int64_t entry) const {
    prefetch(values + entry);
  }
};

/// The values stay in the caller's order, so they may change after the index is made.
template <class Value, class Index, class Offset>
struct TransposedEntries {
  const Index* columns;
  const Offset* origins;
  const Value* values;
  bool conjugated;

  template <Reuse reuse>
  KOKKOS_FORCEINLINE_FUNCTION Index column(std::int64_t entry) const {
    return read<reuse>(columns + entry);
  }
  template <Reuse reuse>
  KOKKOS_FORCEINLINE_FUNCTION Value value(std::int64_t entry) const {
    const Value stored = load<Reuse::read_only>(values + read<reuse>(origins + entry));
    return conjugated ? conjugate(stored) : stored;
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_column(std::int64_t entry) const {
    prefetch(columns + entry);
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_value(std::int64_t entry) const {
    prefetch(origins + entry);
  }
  KOKKOS_FORCEINLINE_FUNCTION TransposedEntries from(std::int64_t first) const {
    return {opaque(columns + first), opaque(origins + first), values, conjugated};
  }
};

}  // namespace spikelet::detail::spmv_kernels
