// Copies the input in, with each block at its own scale.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/steps/blocks.hpp>

namespace spikelet::detail::eigen {

/// Copies one row of the chosen triangle to both triangles, and shows `note` each entry, the
/// diagonal's last. Neighbouring threads stay in one column, whichever the triangle.
template <int Ahead, class Matrix, class Entry, class Note>
KOKKOS_FORCEINLINE_FUNCTION void mirror_row(const Matrix& a, int n, int row, bool upper,
                                            const Entry& entry, const Note& note) {
  using V = EntryOf<Matrix>;
  const auto column = [&](int i) { return upper ? n - 1 - i : i; };
  stream<Ahead>(
      upper ? n - row : row + 1, [&](int i) { return entry(row, column(i)); },
      [&](int i, V x) {
        if (is_complex<V> && column(i) == row) x = V(real_part(x));
        note(x);
        a(row, column(i)) = x;
        a(column(i), row) = conjugate(x);
      });
}

/// Fills both triangles, unscaled, from `entry(row, column)`, which is asked only for the chosen
/// one and may read `a` itself.
template <int Ahead, Workers W, class Matrix, class Entry>
KOKKOS_FORCEINLINE_FUNCTION void load_unscaled(const W& workers, const Matrix& a, int n, bool upper,
                                               const Entry& entry) {
  using V = EntryOf<Matrix>;
  workers.for_each(n,
                   [&](int row) { mirror_row<Ahead>(a, n, row, upper, entry, [](const V&) {}); });
  if constexpr (rows_at_once<Matrix> > 1) {
    for (int row = n; row % rows_at_once<Matrix> != 0; ++row) {
      for (int column = 0; column < n; ++column) a(row, column) = constant<V>(0);
    }
  }
  workers.barrier();
}

/// The same for the working matrix, scaled. Past its `sizes`, a slot's entries are zero.
template <Workers W, class Work, class R, class Entry>
KOKKOS_FORCEINLINE_FUNCTION Scaling<R> load_matrix(const W& workers, const Work& work,
                                                   const R& sizes, bool upper, RowOrder row_order,
                                                   const Entry& entry) {
  using V = typename Work::V;
  constexpr int ahead = Work::Blocks::ahead;
  const int n = work.n;
  workers.for_each(n, [&](int row) {
    R largest = constant<R>(0);
    R size = constant<R>(0);
    R size_before = constant<R>(0);  // at the end, of the entry beside the diagonal
    MaskOf<R> finite(true);
    mirror_row<ahead>(work.a, n, row, upper, entry, [&](const V& x) {
      size_before = size;
      size = entry_size(x);
      largest = larger(largest, size);
      finite = is_finite(x) && finite;
    });
    const int later_row = upper ? row + 1 : row;
    work.d[row] = largest;
    work.e[row] = link_size(size_before,
                            MaskOf<R>(later_row > 0) && index_value<R>(later_row) < sizes, finite);
  });
  workers.barrier();
  const Scaling<R> scaling(workers, work.d, work.e, n);
  if (scaling.by_block()) separate_blocks(apart(workers), work, row_order);
  workers.for_each(Work::padded(n), [&](int row) {
    const bool real_row = rows_at_once<typename Work::Matrix> == 1 || row < n;
    const R factor = scaling.factor(work, real_row ? row : 0);
    stream<ahead>(
        n, [&](int column) { return real_row ? work.a(row, column) : constant<V>(0); },
        [&](int column, const V& x) { work.a(row, column) = scaling.apply(x, factor); });
  });
  workers.barrier();
  return scaling;
}

/// Fills d and e from `diagonal(i)` and `off_diagonal(i)`.
template <Workers W, class Work, class R, class Diagonal, class OffDiagonal>
KOKKOS_FORCEINLINE_FUNCTION Scaling<R> load_tridiagonal(const W& workers, const Work& work,
                                                        const R& sizes, const Diagonal& diagonal,
                                                        const OffDiagonal& off_diagonal) {
  R* const row_sizes = reinterpret_cast<R*>(work.spare);
  R* const links = row_sizes + work.n;
  workers.for_each(work.n, [&](int i) {
    const R d = work.d[i] = diagonal(i);
    const R e = work.e[i] = off_diagonal(i);
    row_sizes[i] = larger(entry_size(d), entry_size(e));
    links[i] =
        link_size(entry_size(e), index_value<R>(i + 1) < sizes, is_finite(d) && is_finite(e));
  });
  workers.barrier();
  const Scaling<R> scaling(workers, row_sizes, links, work.n);
  if (scaling.by_block()) separate_tridiagonal_blocks(apart(workers), work);
  workers.for_each(work.n, [&](int i) {
    const R factor = scaling.factor(work, i);
    work.d[i] = scaling.apply(work.d[i], factor);
    work.e[i] = scaling.apply(work.e[i], factor);
  });
  workers.barrier();
  return scaling;
}

template <Workers W, class Work>
KOKKOS_FORCEINLINE_FUNCTION void load_identity(const W& workers, const Work& work) {
  workers.for_each(Work::padded(work.n), [&](int row) {
    for (int column = 0; column < work.n; ++column) {
      work.a(row, column) = constant<typename Work::V>(row == column ? 1 : 0);
    }
  });
  workers.barrier();
}

}  // namespace spikelet::detail::eigen
