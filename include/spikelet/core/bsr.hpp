// A view of a matrix in block compressed sparse rows, which shares the arrays that it is made from.
#pragma once

#include <spikelet/core/csr.hpp>

#include <cstdint>
#include <string>
#include <utility>

namespace spikelet {

/// The shape of a `KokkosSparse::Experimental::BsrMatrix`.
template <class Matrix>
concept BsrMatrixLike = requires(const Matrix& matrix) {
  matrix.numCols();
  matrix.blockDim();
  matrix.graph.row_map.data();
  matrix.graph.entries.data();
  requires detail::FlatView<decltype(matrix.values)>;
};

/// A CSR matrix whose entries are dense square blocks, each stored row by row: item (i, j) of
/// block k is `values[(k * block_size + i) * block_size + j]`.
/// Keeps its Views alive, as a copy of them would. Unmanaged memory must outlive it.
template <class Value, IndexType Index, IndexType Offset, class MemorySpace>
struct BsrView {
  using value_type = Value;                                     ///< of an item of a block
  using index_type = Index;                                     ///< of a block column index
  using offset_type = Offset;                                   ///< of a block row offset
  using memory_space = MemorySpace;                             ///< where the arrays are
  using pattern_type = CsrPattern<Index, Offset, MemorySpace>;  ///< of `blocks`

  pattern_type blocks;            ///< its rows, columns and entries count blocks
  int block_size = 1;             ///< the rows of a block, and its columns
  const Value* values = nullptr;  ///< `block_size * block_size` for each block

  /// No rows and no columns.
  BsrView() = default;

  /// `block_columns`, `offsets` and `indices` count blocks, of `size` rows and columns each.
  /// Reads no array: `validate` does. Throws `std::invalid_argument` for a view with gaps, for a
  /// size outside 1 to 32768, or unless there are `size * size` values for each index.
  template <detail::IndexView Offsets, detail::IndexView Indices, detail::FlatView Values>
  BsrView(std::int64_t block_columns, const Offsets& offsets, const Indices& indices,
          const Values& block_values, std::int64_t size)
      : blocks(block_columns, offsets, indices),
        block_size(static_cast<int>(size)),
        values(detail::csr_array<MemorySpace>("values", block_values)),
        values_owner_(detail::owner_of(block_values)) {
    detail::require_range("BsrView", "the block size", size, 1, 32768);
    detail::require_extent("BsrView", "values", "items for blocks of size " + std::to_string(size),
                           block_values.extent(0), blocks.entries * size * size);
  }

  /// Shares the arrays of a `KokkosSparse::Experimental::BsrMatrix`.
  template <BsrMatrixLike Matrix>
  BsrView(const Matrix& matrix)
      : BsrView(matrix.numCols(), matrix.graph.row_map, matrix.graph.entries, matrix.values,
                matrix.blockDim()) {}

  /// The rows of the whole matrix.
  std::int64_t rows() const { return blocks.rows * block_size; }

  /// The columns of the whole matrix.
  std::int64_t columns() const { return blocks.columns * block_size; }

 private:
  detail::SharedOwner values_owner_;
};

template <class Offsets, class Indices, class Values>
BsrView(std::int64_t, Offsets, Indices, Values, std::int64_t)
    -> BsrView<ValueOf<Values>, ValueOf<Indices>, ValueOf<Offsets>, typename Values::memory_space>;

template <BsrMatrixLike Matrix>
BsrView(const Matrix& matrix)
    -> BsrView<ValueOf<decltype(matrix.values)>, ValueOf<decltype(matrix.graph.entries)>,
               ValueOf<decltype(matrix.graph.row_map)>,
               typename decltype(matrix.values)::memory_space>;

/// The `BsrView` type of a `BsrView` or a `BsrMatrix`.
template <class Matrix>
using BsrOf = decltype(BsrView(std::declval<const Matrix&>()));

/// A `BsrView` or a `BsrMatrix` whose memory `Exec` can reach.
template <class Matrix, class Exec>
concept BsrMatrixIn =
    requires { typename BsrOf<Matrix>; } &&
    static_cast<bool>(
        Kokkos::SpaceAccessibility<Exec, typename BsrOf<Matrix>::memory_space>::accessible);

}  // namespace spikelet
