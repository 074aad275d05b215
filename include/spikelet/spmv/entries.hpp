// The three ways in which a kernel reads a matrix's entries.
#pragma once

#include <spikelet/core/lanes.hpp>
#include <spikelet/core/scalar.hpp>

#include <cstdint>

namespace spikelet::detail::spmv_kernels {

template <class Value, class Index>
struct PlainEntries {
  const Index* columns;
  const Value* values;

  template <Reuse reuse>
  KOKKOS_FORCEINLINE_FUNCTION Index column(int entry) const {
    return load<reuse>(columns + entry);
  }
  template <Reuse reuse>
  KOKKOS_FORCEINLINE_FUNCTION Value value(int entry) const {
    return load<reuse>(values + entry);
  }
  /// Counts entries from `first`, so that a tile needs no 64-bit arithmetic.
  KOKKOS_FORCEINLINE_FUNCTION PlainEntries from(std::int64_t first) const {
    return {columns + first, values + first};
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
  KOKKOS_FORCEINLINE_FUNCTION Index column(int entry) const {
    const unsigned code = load<reuse>(codes + entry);
    return page_starts[code / NarrowCode::page_size] +
           static_cast<Index>(code % NarrowCode::page_size);
  }
  template <Reuse reuse>
  KOKKOS_FORCEINLINE_FUNCTION Value value(int entry) const {
    return load<reuse>(values + entry);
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
  KOKKOS_FORCEINLINE_FUNCTION Index column(int entry) const {
    return load<reuse>(columns + entry);
  }
  template <Reuse reuse>
  KOKKOS_FORCEINLINE_FUNCTION Value value(int entry) const {
    const Value stored = load<Reuse::read_only>(values + load<reuse>(origins + entry));
    return conjugated ? conjugate(stored) : stored;
  }
  KOKKOS_FORCEINLINE_FUNCTION TransposedEntries from(std::int64_t first) const {
    return {columns + first, origins + first, values, conjugated};
  }
};

}  // namespace spikelet::detail::spmv_kernels
