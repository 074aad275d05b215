// The vectors that the workers keep beside their matrix.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/matrix.hpp>

#include <cstddef>

namespace spikelet::detail::eigen {

/// How much work one pass over the matrix does.
template <int Sweeps, int Reflectors, int Ahead>
struct Blocking {
  static constexpr int sweeps = Sweeps;          ///< QL sweeps
  static constexpr int reflectors = Reflectors;  ///< reflectors, while Q is formed
  static constexpr int ahead = Ahead;            ///< loads in flight in a thread
};

/// How a row of the working matrix came from the input. It has four bytes, because scratch memory
/// limits how many matrices a multiprocessor holds; no memory holds a matrix of 2^21 rows.
struct [[gnu::may_alias]] RowOrigin {
  unsigned partner : 21;  ///< the row that it was swapped with, the first row first
  int exponent : 11;      ///< of the power of two that it was divided by
};

template <class MatrixType, class BlockingType>
struct Work {
  using Matrix = MatrixType;
  using Blocks = BlockingType;
  using V = EntryOf<Matrix>;
  using R = RealOf<V>;

  Matrix a;
  int n;
  V* spare;  ///< each step's own
  R* d;      ///< the diagonal
  R* e;      ///< e[i] joins i and i + 1; e[n - 1] is zero

  /// `memory` holds `size(order)` values, and starts on a multiple of two reals.
  KOKKOS_FORCEINLINE_FUNCTION Work(const Matrix& matrix, int order, V* memory)
      : a(matrix),
        n(order),
        spare(memory),
        d(reinterpret_cast<R*>(memory + spare_size(order))),
        e(d + order) {}

  KOKKOS_FORCEINLINE_FUNCTION RowOrigin& origin(int row, int slot) const {
    return reinterpret_cast<RowOrigin*>(e + n)[(row * pack_size<V>)+slot];
  }

  /// The length of a vector that is read a `Row` at a time.
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int padded(int order) {
    return divide_up(order, rows_at_once<Matrix>) * rows_at_once<Matrix>;
  }

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int size(int order) {
    return spare_size(order) + (order * values_in_pair) + divide_up(order, origins_in_value);
  }

 private:
  static constexpr int values_in_pair = is_complex<V> ? 1 : 2;
  static constexpr int origins_in_value = sizeof(ElementOf<V>) / sizeof(RowOrigin);

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int spare_size(int order) {
    const int reduction = 4 * padded(order);
    const int reflectors = Blocks::reflectors * (order + Blocks::reflectors);
    const int rotations = values_in_pair * Blocks::sweeps * (order + Blocks::sweeps - 1);
    const int most = reflectors > rotations ? reflectors : rotations;
    return most > reduction ? most : reduction;
  }
};

}  // namespace spikelet::detail::eigen
