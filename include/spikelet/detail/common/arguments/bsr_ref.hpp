// A block CSR matrix as an argument: the check of its type, and the form that drivers take.
#pragma once

#include <spikelet/core/bsr.hpp>
#include <spikelet/detail/common/arguments/csr_ref.hpp>

#include <cstdint>

namespace spikelet::detail {

/// A `BsrView` with no share in its arrays and no memory space.
template <class Value, class Index, class Offset>
struct BsrRef {
  PatternRef<Index, Offset> blocks;
  int block_size = 1;
  const Value* values = nullptr;

  KOKKOS_FUNCTION std::int64_t rows() const { return blocks.rows * block_size; }
  KOKKOS_FUNCTION std::int64_t columns() const { return blocks.columns * block_size; }
  KOKKOS_FUNCTION std::int64_t value_count() const {
    return blocks.entries * block_size * block_size;
  }
};

template <class Value, class Index, class Offset, class Space>
BsrRef<Value, Index, Offset> ref_of(const BsrView<Value, Index, Offset, Space>& matrix) {
  return {ref_of(matrix.blocks), matrix.block_size, matrix.values};
}

template <class Value, class Index, class Offset>
BsrRef<AsScalar<Value>, Index, Offset> in_scalars(const BsrRef<Value, Index, Offset>& matrix) {
  return {matrix.blocks, matrix.block_size, data_as<const AsScalar<Value>>(matrix.values)};
}

/// Why `Matrix`, a `BsrView` or a `BsrMatrix`, is not a `BsrMatrixIn<Exec>` of `T`.
template <class Name, class Matrix, class T, class Exec>
using CheckBsr = FirstCauseOrNone<CheckValue<Name, typename BsrOf<Matrix>::value_type, T>,
                                  CheckMemory<Name, typename BsrOf<Matrix>::memory_space, Exec>>;

}  // namespace spikelet::detail
