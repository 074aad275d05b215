// Turns A x = l B x into a standard problem for L^-1 A L^-H, and its vectors back. B = L L^H is
// the metric.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/steps/form_q.hpp>

namespace spikelet::detail::eigen {

/// L, or its conjugate, in the lower triangle of a matrix.
template <class V>
struct SquareFactor {
  MatrixRef<V> l;
  bool conjugated;

  KOKKOS_FORCEINLINE_FUNCTION V operator()(int row, int column) const {
    return conjugated ? conjugate(l(row, column)) : l(row, column);
  }
  KOKKOS_FORCEINLINE_FUNCTION RealOf<V> inverse_pivot(int row) const {
    return fast_reciprocal(real_part(l(row, row)));
  }
};

/// Overwrites each of the working matrix's first `rows` rows x with x L^-H, or `Backward` with
/// x L^-1. Backward is forward with the columns counted from the last.
template <bool Backward, Workers W, class Work, class Factor>
KOKKOS_FORCEINLINE_FUNCTION void solve_rows(const W& workers, const Work& work, int rows,
                                            const Factor& factor) {
  using Row = RowOf<typename Work::Matrix>;
  constexpr int tile = tile_for<Work::Blocks::ahead>;
  const int last = work.n - 1;
  const auto column = [&](int j) { return Backward ? last - j : j; };
  const auto coupling = [&](int j, int k) {
    return Backward ? factor(column(k), column(j)) : conjugate(factor(j, k));
  };
  for_each_row(workers, work.a, rows, [&](int, const auto& cursor) {
    SPIKELET_NO_UNROLL
    for (int first = 0; first <= last; first += tile) {
      // Past the last column a tile repeats it, and stores nothing.
      const auto inside = [&](int c) { return Kokkos::min(first + c, last); };
      Row sums[tile];
      SPIKELET_UNROLL_ALWAYS
      for (int c = 0; c < tile; ++c) sums[c] = cursor.load(column(inside(c)));
      subtract_products<ahead_in_tile<Work::Blocks::ahead>>(
          sums, first, [&](int k) { return cursor.load(column(k)); },
          [&](int c, int k) { return coupling(inside(c), k); });
      SPIKELET_UNROLL_ALWAYS
      for (int c = 0; c < tile; ++c) {
        SPIKELET_UNROLL_ALWAYS
        for (int k = 0; k < c; ++k) {
          sums[c] = add_product(sums[c], Row(-sums[k]), Row(coupling(inside(c), inside(k))));
        }
        sums[c] = sums[c] * RealOf<Row>(factor.inverse_pivot(column(inside(c))));
      }
      SPIKELET_UNROLL_ALWAYS
      for (int c = 0; c < tile; ++c) {
        if (first + c <= last) cursor.store(column(first + c), sums[c]);
      }
    }
  });
  workers.barrier();
}

/// Overwrites the working matrix, which has both triangles of A, with L^-1 A L^-H.
template <Workers W, class Work, class Factor>
KOKKOS_FORCEINLINE_FUNCTION void to_standard_form(const W& workers, const Work& work,
                                                  const Factor& factor) {
  SPIKELET_NO_UNROLL
  for (int side = 0; side < 2; ++side) {
    solve_rows<false>(workers, work, work.n, factor);
    if (side == 0) conjugate_transpose(workers, work);
  }
}

/// Overwrites each column y of the working matrix with L^-H y.
template <Workers W, class Work, class Factor>
KOKKOS_FORCEINLINE_FUNCTION void from_standard_form(const W& workers, const Work& work,
                                                    const Factor& factor) {
  conjugate_transpose(workers, work);
  solve_rows<true>(workers, work, work.n, factor);
  conjugate_transpose(workers, work);
}

}  // namespace spikelet::detail::eigen
