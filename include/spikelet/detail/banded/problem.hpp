// The one form that every call takes before a kernel. A band is a band of 1 x 1 blocks.
#pragma once

#include <spikelet/core/failures.hpp>
#include <spikelet/detail/common/arithmetic.hpp>

#include <cstdint>

namespace spikelet::detail::banded {

/// A row that never wins a pivot would gather rounding errors all along a line, as it does in
/// LAPACK. So the rows in the front are doubled once in so many steps: an old row soon wins, or it
/// is so small that its errors are too.
inline constexpr int doubling_steps = 16;

/// The matrix as the elimination sees it. Each step takes in `step` rows, which lie within the same
/// `columns` columns, eliminates the first `step` of those, and carries `carried` rows on.
struct Staircase {
  int rows = 0;
  int step = 1;
  int carried = 0;
  int columns = 1;

  KOKKOS_FORCEINLINE_FUNCTION int front_rows() const { return carried + step; }
  KOKKOS_FORCEINLINE_FUNCTION int doubling_columns() const { return doubling_steps * step; }

  /// A formula is a right-hand side and a row of U, divided by the pivot. Those of a step are one
  /// word shorter each.
  KOKKOS_FORCEINLINE_FUNCTION int formula_words_of_step() const {
    return (step * columns) - (step * (step - 1) / 2);
  }

  // A row of kept factors: the pivot's seat, the rest of a formula, a multiplier for each seat
  // with the pivot's reciprocal in its own, and the sizes of the matrix's row and column. The cap
  // on the rows' scales follows the last row.
  KOKKOS_FORCEINLINE_FUNCTION int multipliers_at() const { return columns; }
  KOKKOS_FORCEINLINE_FUNCTION int row_size_at() const { return columns + front_rows(); }
  KOKKOS_FORCEINLINE_FUNCTION int column_size_at() const { return row_size_at() + 1; }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t factor_row_at(int row) const {
    return std::int64_t{row} * (row_size_at() + 2);
  }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t cap_at() const { return factor_row_at(rows); }
};

/// Where the blocks of a matrix lie. A periodic one is folded: its block rows and columns are taken
/// in the order 0, m-1, 1, m-2, ..., which makes it a band of twice the width with no corners.
struct Structure {
  int block_rows = 0;
  int block_size = 1;
  int lower = 0;  ///< block diagonals below the main one
  int upper = 0;
  bool periodic = false;

  KOKKOS_FORCEINLINE_FUNCTION int diagonals() const { return lower + upper + 1; }

  /// Whether several of a row's blocks lie in one column, and add up.
  KOKKOS_FORCEINLINE_FUNCTION bool wraps_onto_itself() const {
    return periodic && block_rows < diagonals();
  }

  KOKKOS_FORCEINLINE_FUNCTION int unfolded(int index) const {
    if (!periodic) return index;
    return (index & 1) == 0 ? index >> 1 : block_rows - 1 - (index >> 1);
  }

  Staircase staircase(bool transposed) const {
    const int folded = 2 * (lower < upper ? upper : lower);
    const int below = transposed ? upper : lower;
    return {block_rows * block_size, block_size, (periodic ? folded : below) * block_size,
            (periodic ? (2 * folded) + 1 : diagonals()) * block_size};
  }
};

/// How systems are counted: by an inner and an outer index, the inner one the closer in memory.
struct Batch {
  std::int64_t inner = 1;
  std::int64_t outer = 1;
  bool is_swapped = false;  ///< the inner index is the earlier of the caller's two
  std::int64_t run = 1;     ///< so many systems in a row are evenly spaced in all arrays

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t systems() const { return inner * outer; }

  /// The number by which the caller knows a system.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t number(std::int64_t system) const {
    return is_swapped ? ((system % inner) * outer) + (system / inner) : system;
  }
};

/// A pointer and strides; `i` and `j` are a block's own row and column.
template <class T>
struct Array {
  T* data = nullptr;
  std::int64_t inner = 0;
  std::int64_t outer = 0;
  std::int64_t row = 0;
  std::int64_t i = 0;
  std::int64_t j = 0;

  KOKKOS_FORCEINLINE_FUNCTION Array<const T> as_const() const {
    return {data, inner, outer, row, i, j};
  }
};

/// The status with which a quick kernel hands a system on. No caller sees it.
inline constexpr Status left_to_general = Status::not_converged;

template <class T>
struct Problem {
  Structure structure;
  Staircase stairs;
  Batch batch;
  /// A block-tridiagonal matrix has three arrays. A band has the first, whose `j` counts diagonals.
  Array<const T> matrix[3];
  Array<const T> b;
  Array<T> x;
  bool is_band = true;
  bool transposed = false;
  bool conjugated = false;  ///< b and x are, which turns A^T into A^H
  bool checks_condition = true;
  bool matrix_is_interleaved = false;  ///< neighbouring systems are closer in memory than rows
  bool x_is_interleaved = false;
};

}  // namespace spikelet::detail::banded
