// One system's factors, as `BatchedSparseLU::factors` copies them to the host.
#pragma once

#include <spikelet/core/scalar.hpp>

#include <vector>

namespace spikelet {

/// (L U)(i, j) = row_scales[r] A(r, column_order[j]), where r = row_order[i]. A replaced pivot
/// changes that product's diagonal.
template <class T>
struct SparseLuFactors {
  /// In CSR, with sorted rows and no stored zeros.
  struct Triangle {
    std::vector<int> row_offsets{0};
    std::vector<int> column_indices;
    std::vector<T> values;
  };

  Triangle lower;                     ///< L, with its diagonal of ones
  Triangle upper;                     ///< U
  std::vector<int> row_order;         ///< the row of A of each pivot
  std::vector<int> column_order;      ///< the column of A of each pivot
  std::vector<RealOf<T>> row_scales;  ///< a power of two for each row of A
};

}  // namespace spikelet
