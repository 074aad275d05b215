// One matrix with any strides, as kernels see it.
#pragma once

#include <spikelet/detail/common/strided.hpp>

#include <cstdint>

namespace spikelet::detail {

/// A narrow `Stride` spares a device registers.
template <class T, class Stride = std::int64_t>
struct MatrixRef {
  T* data;
  Stride row_stride;
  Stride column_stride;

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int row, int column) const {
    return data[(row * row_stride) + (column * column_stride)];
  }
  KOKKOS_FORCEINLINE_FUNCTION MatrixRef transposed() const {
    return {data, column_stride, row_stride};
  }
};

/// A batch is indexed (matrix, row, column).
template <class T>
KOKKOS_FORCEINLINE_FUNCTION MatrixRef<T> matrix_of(const Strided<T, 3>& batch,
                                                   std::int64_t matrix) {
  return {batch.data + (matrix * batch.stride[0]), batch.stride[1], batch.stride[2]};
}

}  // namespace spikelet::detail
