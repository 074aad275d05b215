// The copy of a diagonal block out of a sparse matrix, into dense rows that start as zeros.
#pragma once

#include <spikelet/detail/block_jacobi/matrix.hpp>
#include <spikelet/detail/block_jacobi/storage.hpp>
#include <spikelet/detail/common/matrix_ref.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

#include <cstdint>
#include <type_traits>

namespace spikelet::detail::jacobi {

/// The columns to copy.
struct Window {
  std::int64_t first;
  int count;

  /// `count` or more for a column outside. In the index's own width, which a diagonal block fits.
  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION auto place(Index column) const {
    using Unsigned = std::make_unsigned_t<Index>;
    return static_cast<Unsigned>(column) - static_cast<Unsigned>(first);
  }
  template <class Place>
  KOKKOS_FORCEINLINE_FUNCTION bool holds(Place place) const {
    return place < static_cast<Place>(count);
  }
};

/// One lane reads one row, so repeated entries add up in stored order.
template <class T, class Index, class Offset>
KOKKOS_FORCEINLINE_FUNCTION void gather_row(const SparseRef<T, Index, Offset>& matrix,
                                            std::int64_t row, Window window, T* dense,
                                            int stride = 1) {
  const Offset* offsets = matrix.blocks.row_offsets;
  const Index* indices = matrix.blocks.column_indices;
  const int n = matrix.block_size;
  if (n == 1) {
    const Offset end = offsets[row + 1];
    SPIKELET_NO_UNROLL
    for (Offset entry = offsets[row]; entry < end; ++entry) {
      const auto place = window.place(indices[entry]);
      if (window.holds(place)) dense[static_cast<int>(place) * stride] += matrix.values[entry];
    }
    return;
  }
  const Offset end = offsets[(row / n) + 1];
  SPIKELET_NO_UNROLL
  for (Offset entry = offsets[row / n]; entry < end; ++entry) {
    const std::int64_t start = (static_cast<std::int64_t>(indices[entry]) * n) - window.first;
    if (start <= -n || start >= window.count) continue;
    const T* values = matrix.values + (((static_cast<std::int64_t>(entry) * n) + (row % n)) * n);
    const auto shift = static_cast<int>(start);
    const int last = Kokkos::min(n, window.count - shift);
    for (int j = Kokkos::max(0, -shift); j < last; ++j) dense[(shift + j) * stride] += values[j];
  }
}

/// `Threads` neighbours take neighbouring entries of a CSR matrix, whatever their rows, with
/// `Loads` each in flight. No entry may repeat.
template <int Threads, int Loads, class T, class Index, class Offset>
KOKKOS_FORCEINLINE_FUNCTION void gather_share(const SparseRef<T, Index, Offset>& matrix,
                                              const Block& block, Window window, int thread,
                                              MatrixRef<T, int> dense) {
  // Unsigned, with room for a step past the last entry.
  using Entry =
      std::conditional_t<std::is_same_v<Offset, std::int32_t>, std::uint32_t, std::uint64_t>;
  const auto* offsets = matrix.blocks.row_offsets + block.first_row;
  const auto end = static_cast<Entry>(offsets[block.size]);
  auto row_end = static_cast<Entry>(offsets[0]);
  int row = -1;
  SPIKELET_NO_UNROLL
  for (Entry first = row_end + thread; first < end; first += Loads * Threads) {
    Index columns[Loads];
    T values[Loads] = {};
    const auto* own_columns = matrix.blocks.column_indices + first;
    const T* own_values = matrix.values + first;
    SPIKELET_UNROLL
    for (int i = 0; i < Loads; ++i) {
      columns[i] = static_cast<Index>(window.first - 1);  // outside the window
      if (first + (i * Threads) < end) {
        columns[i] = load<Reuse::read_only>(own_columns + (i * Threads));
        values[i] = load<Reuse::read_only>(own_values + (i * Threads));
      }
    }
    SPIKELET_UNROLL
    for (int i = 0; i < Loads; ++i) {
      const Entry entry = first + (i * Threads);
      const auto place = window.place(columns[i]);
      if (window.holds(place)) {
        SPIKELET_NO_UNROLL
        while (entry >= row_end) row_end = static_cast<Entry>(offsets[++row + 1]);
        dense(row, static_cast<int>(place)) = values[i];
      }
    }
  }
}

}  // namespace spikelet::detail::jacobi
