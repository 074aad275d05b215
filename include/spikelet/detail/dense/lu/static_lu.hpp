// The pieces of an LU factorization without row exchanges. U's diagonal is stored inverted.
#pragma once

#include <spikelet/detail/common/arithmetic.hpp>
#include <spikelet/detail/common/matrix_ref.hpp>
#include <spikelet/detail/lanes/arch/backend.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

namespace spikelet::detail::dense {

/// A lane group factors a square block in place. `invert(k, pivot)` runs in one lane, and gives
/// the reciprocal of that pivot or of the one that takes its place.
template <class Group, class T, class Invert>
KOKKOS_FORCEINLINE_FUNCTION void factor_without_exchanges(const Group& lanes, MatrixRef<T, int> a,
                                                          int size, const Invert& invert) {
  for (int k = 0; k < size; ++k) {
    lanes.single([&] { a(k, k) = invert(k, a(k, k)); });
    lanes.barrier();
    lanes.each([&](int lane) {
      for (int row = k + 1 + lane; row < size; row += Group::width) {
        const T multiplier = a(row, k) *= a(k, k);
        for (int column = k + 1; column < size; ++column) {
          a(row, column) -= multiplier * a(k, column);
        }
      }
    });
    lanes.barrier();
  }
}

/// One thread overwrites a row of `x` with itself times the inverse of an upper triangle. `V` is
/// `T` or a pack of it.
template <class V, class T>
KOKKOS_FORCEINLINE_FUNCTION void divide_row(MatrixRef<V, int> x, int row,
                                            MatrixRef<T, int> triangle, int size,
                                            bool unit_diagonal) {
  constexpr int step = 4;
  for (int first = 0; first < size; first += step) {
    const auto column = [&](int j) { return Kokkos::min(first + j, size - 1); };
    V part[step];
    SPIKELET_UNROLL_ALWAYS
    for (int j = 0; j < step; ++j) part[j] = x(row, column(j));
    for (int k = 0; k < first; ++k) {
      const V known = x(row, k);
      SPIKELET_UNROLL_ALWAYS
      for (int j = 0; j < step; ++j) part[j] -= known * triangle(k, column(j));
    }
    SPIKELET_UNROLL_ALWAYS
    for (int j = 0; j < step; ++j) {
      SPIKELET_UNROLL_ALWAYS
      for (int k = 0; k < j; ++k) part[j] -= part[k] * triangle(column(k), column(j));
      if (!unit_diagonal) part[j] *= triangle(column(j), column(j));
    }
    SPIKELET_UNROLL_ALWAYS
    for (int j = 0; j < step; ++j) {
      if (first + j < size) x(row, first + j) = part[j];
    }
  }
}

}  // namespace spikelet::detail::dense
