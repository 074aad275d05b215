// The three ways in which a kernel reads a matrix's entries. `for_tile` hands `body` an object
// that has `column` and `value` for the entries of one tile.
#pragma once

#include <spikelet/core/lanes.hpp>
#include <spikelet/core/lanes/prefetch.hpp>
#include <spikelet/core/scalar.hpp>
#include <spikelet/spmv/merge_path.hpp>

#include <cstdint>

namespace spikelet::detail::spmv_kernels {

template <class ValueType, class Index>
struct PlainEntries {
  using Value = ValueType;
  const Index* columns;
  const Value* values;

  template <Reuse reuse>
  KOKKOS_FORCEINLINE_FUNCTION Index column(std::int64_t entry) const {
    return load<reuse>(columns + entry);
  }
  template <Reuse reuse>
  KOKKOS_FORCEINLINE_FUNCTION Value value(std::int64_t entry) const {
    return load<reuse>(values + entry);
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_tile(std::int64_t /*tile*/, const Cut& /*start*/,
                                            const Body& body) const {
    body(*this);
  }
};

/// A 16-bit code names one of its tile's pages of columns, and a column within that page.
struct NarrowCode {
  static constexpr int page_bits = 12;
  static constexpr int page_size = 1 << page_bits;
  static constexpr int pages = 1 << (16 - page_bits);
};

template <class ValueType, class Index>
struct NarrowEntries {
  using Value = ValueType;
  PlainEntries<Value, Index> plain;
  const std::uint16_t* codes;
  const Index* page_starts;

  template <Reuse reuse>
  KOKKOS_FORCEINLINE_FUNCTION Index column(std::int64_t entry) const {
    const unsigned code = load<reuse>(codes + entry);
    return load<Reuse::read_only>(page_starts + (code / NarrowCode::page_size)) +
           static_cast<Index>(code % NarrowCode::page_size);
  }
  template <Reuse reuse>
  KOKKOS_FORCEINLINE_FUNCTION Value value(std::int64_t entry) const {
    return plain.template value<reuse>(entry);
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_tile(std::int64_t tile, const Cut& start,
                                            const Body& body) const {
    if (start.narrow) {
      const Index* own_pages = page_starts + (tile * NarrowCode::pages);
      prefetch(own_pages);
      body(NarrowEntries{plain, codes, own_pages});
    } else {
      body(plain);
    }
  }
};

/// The values stay in the caller's order, so they may change after the index is made.
template <class ValueType, class Index, class Offset>
struct TransposedEntries {
  using Value = ValueType;
  const Index* columns;
  const Offset* origins;
  const Value* values;
  bool conjugated;

  template <Reuse reuse>
  KOKKOS_FORCEINLINE_FUNCTION Index column(std::int64_t entry) const {
    return load<reuse>(columns + entry);
  }
  template <Reuse reuse>
  KOKKOS_FORCEINLINE_FUNCTION Value value(std::int64_t entry) const {
    const Value stored = load<Reuse::read_only>(values + load<reuse>(origins + entry));
    return conjugated ? conjugate(stored) : stored;
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_tile(std::int64_t /*tile*/, const Cut& /*start*/,
                                            const Body& body) const {
    body(*this);
  }
};

}  // namespace spikelet::detail::spmv_kernels
