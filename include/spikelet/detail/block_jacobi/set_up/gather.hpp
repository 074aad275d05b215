// The copy of a diagonal block out of a CSR matrix, into dense rows that start as zeros.
#pragma once

#include <spikelet/detail/block_jacobi/storage.hpp>
#include <spikelet/detail/common/arguments/csr_ref.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

#include <cstdint>

namespace spikelet::detail::jacobi {

template <class Index>
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t column_in(const Block& block, Index column) {
  return static_cast<std::uint64_t>(column) - static_cast<std::uint64_t>(block.first_row);
}

/// One lane reads one row, so repeated entries add up in stored order.
template <class Matrix, class T>
KOKKOS_FORCEINLINE_FUNCTION void gather_row(const Matrix& matrix, const Block& block, int row,
                                            T* dense) {
  const auto end = matrix.row_offsets[block.first_row + row + 1];
  SPIKELET_NO_UNROLL
  for (auto entry = matrix.row_offsets[block.first_row + row]; entry < end; ++entry) {
    const std::uint64_t column = column_in(block, matrix.column_indices[entry]);
    if (column < static_cast<std::uint64_t>(block.size)) dense[column] += matrix.values[entry];
  }
}

template <class T, class Index, class Offset>
KOKKOS_FORCEINLINE_FUNCTION T find_entry(const CsrRef<T, Index, Offset>& matrix, const Block& block,
                                         int row, int column) {
  T sum{};
  const auto end = matrix.row_offsets[block.first_row + row + 1];
  SPIKELET_NO_UNROLL
  for (auto entry = matrix.row_offsets[block.first_row + row]; entry < end; ++entry) {
    if (column_in(block, matrix.column_indices[entry]) == static_cast<std::uint64_t>(column)) {
      sum += matrix.values[entry];
    }
  }
  return sum;
}

/// Neighbouring lanes take neighbouring entries, whatever their rows. No entry may repeat.
template <class Shape, class T, class Index, class Offset>
KOKKOS_FORCEINLINE_FUNCTION void gather_share(const CsrRef<T, Index, Offset>& matrix,
                                              const Block& block, int lane, T* dense) {
  // Unsigned, with room for a step past the last entry.
  using Entry =
      std::conditional_t<std::is_same_v<Offset, std::int32_t>, std::uint32_t, std::uint64_t>;
  const auto* offsets = matrix.row_offsets + block.first_row;
  const auto end = static_cast<Entry>(offsets[block.size]);
  auto row_end = static_cast<Entry>(offsets[0]);
  int row = -1;
  SPIKELET_NO_UNROLL
  for (Entry first = row_end + lane; first < end; first += Shape::loads * Shape::width) {
    Index columns[Shape::loads] = {};
    T values[Shape::loads] = {};
    const auto* own_columns = matrix.column_indices + first;
    const T* own_values = matrix.values + first;
    SPIKELET_UNROLL
    for (int i = 0; i < Shape::loads; ++i) {
      if (first + (i * Shape::width) < end) {
        columns[i] = load<Reuse::read_only>(own_columns + (i * Shape::width));
        values[i] = load<Reuse::read_only>(own_values + (i * Shape::width));
      }
    }
    SPIKELET_UNROLL
    for (int i = 0; i < Shape::loads; ++i) {
      const Entry entry = first + (i * Shape::width);
      const std::uint64_t column = column_in(block, columns[i]);
      if (entry < end && column < static_cast<std::uint64_t>(block.size)) {
        SPIKELET_NO_UNROLL
        while (entry >= row_end) row_end = static_cast<Entry>(offsets[++row + 1]);
        dense[(row * Shape::row_pitch) + static_cast<int>(column)] = values[i];
      }
    }
  }
}

}  // namespace spikelet::detail::jacobi
