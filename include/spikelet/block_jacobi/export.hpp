// The stored inverses as a CSR matrix.
#pragma once

#include <spikelet/core/csr.hpp>

#include <cstdint>

namespace spikelet {

/// Owns a block-diagonal matrix in compressed sparse rows, each row sorted and each block dense.
template <class T, class Index, class Offset, class MemorySpace>
struct BlockDiagonalCsr {
  Kokkos::View<Offset*, MemorySpace> row_offsets;    ///< one more than there are rows
  Kokkos::View<Index*, MemorySpace> column_indices;  ///< one for each entry, from 0
  Kokkos::View<T*, MemorySpace> values;              ///< one for each entry

  /// Shares the three arrays.
  CsrView<T, Index, Offset, MemorySpace> view() const {
    return {static_cast<std::int64_t>(row_offsets.extent(0)) - 1, row_offsets, column_indices,
            values};
  }
};

}  // namespace spikelet
