// Cuts a matrix into tiles of equal work. Rows and entries lie on one path: entry e of row r is
// at position r + e, and each row ends with a blank, so empty rows count as work too.
#pragma once

#include <spikelet/detail/common/arguments/csr_ref.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

#include <cstdint>

namespace spikelet::detail::spmv_kernels {

/// Where a tile starts.
struct Cut {
  std::int64_t row;
  std::int64_t entry;
  bool splits_row;  ///< `row` has entries on both sides
};

template <class Tuning>
struct TileSize {
  /// Staging starts at a multiple of this many entries, so that loads cover whole cache lines.
  static constexpr int alignment = 32;

  /// Positions from one cut to the next.
  static constexpr int step = Tuning::tile_entries - Tuning::whole_row - alignment;
  static_assert(step > 0);
};

template <class Offset>
struct MergePath {
  const Offset* offsets;
  std::int64_t rows;
  std::int64_t entries;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t length() const { return rows + entries; }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t offset(std::int64_t row) const {
    return static_cast<std::int64_t>(load<Reuse::read_only>(offsets + row));
  }

  /// `position` is below `length()`.
  KOKKOS_FUNCTION std::int64_t row_at(std::int64_t position) const {
    std::int64_t row = 0;
    for (std::int64_t count = rows; count > 1; count -= count / 2) {
      const std::int64_t middle = row + (count / 2);
      if (middle + offset(middle) <= position) row = middle;
    }
    return row;
  }

  template <class Tuning>
  std::int64_t tiles() const {
    return divide_up(length(), TileSize<Tuning>::step);
  }

  /// A cut that would fall inside a short row moves to that row's start.
  template <class Tuning>
  KOKKOS_FUNCTION Cut cut(std::int64_t tile) const {
    const std::int64_t position = tile * TileSize<Tuning>::step;
    if (position >= length()) return {rows, entries, false};
    const std::int64_t row = row_at(position);
    const std::int64_t begin = offset(row);
    const std::int64_t end = offset(row + 1);
    const std::int64_t entry = position - row;
    if (entry == begin || end - begin <= Tuning::whole_row) return {row, begin, false};
    if (entry == end) return {row + 1, end, false};
    return {row, entry, true};
  }
};

template <class Index, class Offset>
MergePath<Offset> merge_path(const PatternRef<Index, Offset>& pattern) {
  return {pattern.row_offsets, pattern.rows, pattern.entries};
}

}  // namespace spikelet::detail::spmv_kernels
