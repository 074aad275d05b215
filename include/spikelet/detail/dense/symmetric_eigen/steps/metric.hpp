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

  /// On the diagonal, its reciprocal.
  KOKKOS_FORCEINLINE_FUNCTION V entry(int row, int column) const {
    if (row == column) return V(fast_reciprocal(real_part(l(row, row))));
    return conjugated ? conjugate(l(row, column)) : l(row, column);
  }
};

/// Overwrites each of the working matrix's first `rows` rows x with x L^-H, or `Backward` with
/// x L^-1. Backward is forward with the columns counted from the last. Each tile's part of L is
/// staged in the work's spare memory, with the reciprocals of its diagonal. With `lower_only`,
/// entries right of the diagonal may be left as they were.
template <bool Backward, Workers W, class Work, class Factor>
KOKKOS_FORCEINLINE_FUNCTION void solve_rows(const W& workers, const Work& work, int rows,
                                            const Factor& factor, bool lower_only = false) {
  using V = typename Work::V;
  using Row = RowOf<typename Work::Matrix>;
  constexpr int in_chunk = is_complex<V> ? 1 : 2;
  const auto column = [&](int j) { return Backward ? work.n - 1 - j : j; };
  const auto staged = [&](int c, int k) {
    return load_chunk<in_chunk>(work.spare + (k * tile_width) + c - (c % in_chunk))
        .items[c % in_chunk];
  };
  SPIKELET_NO_UNROLL
  for (int first = first_tile(work.n); first < work.n; first += tile_width) {
    workers.for_each(first + tile_width, [&](int k) {
      V entries[tile_width];
      SPIKELET_UNROLL_ALWAYS
      for (int c = 0; c < tile_width; ++c) {
        const int j = first + c;
        entries[c] = j < k      ? constant<V>(0)
                     : Backward ? factor.entry(column(k), column(j))
                                : conjugate(factor.entry(j, k));
      }
      SPIKELET_UNROLL_ALWAYS
      for (int c = 0; c < tile_width; ++c) work.spare[(k * tile_width) + c] = entries[c];
    });
    workers.barrier();
    for_each_row(workers, work.a, rows, [&](int row, const auto& cursor) {
      if (lower_only && row + rows_at_once<typename Work::Matrix> <= first) return;
      Row sums[tile_width];
      SPIKELET_UNROLL_ALWAYS
      for (int c = 0; c < tile_width; ++c) {
        sums[c] = first + c < 0 ? constant<Row>(0) : cursor.load(column(first + c));
      }
      subtract_products<Work::Blocks::ahead>(
          sums, Kokkos::max(first, 0), [&](int k) { return cursor.load(column(k)); }, staged);
      SPIKELET_UNROLL_ALWAYS
      for (int k = 0; k < tile_width; ++k) {
        if (first + k < 0) continue;
        const Row x = sums[k] * RealOf<Row>(real_part(staged(k, first + k)));
        cursor.store(column(first + k), x);
        SPIKELET_UNROLL_ALWAYS
        for (int c = k + 1; c < tile_width; ++c) {
          sums[c] = add_product(sums[c], Row(-x), Row(staged(c, first + k)));
        }
      }
    });
    workers.barrier();
  }
}

/// The working matrix has both triangles of A, and gets the lower one of L^-1 A L^-H.
template <Workers W, class Work, class Factor>
KOKKOS_FORCEINLINE_FUNCTION void to_standard_form(const W& workers, const Work& work,
                                                  const Factor& factor) {
  SPIKELET_NO_UNROLL
  for (int side = 0; side < 2; ++side) {
    solve_rows<false>(workers, work, work.n, factor, side == 1);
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
