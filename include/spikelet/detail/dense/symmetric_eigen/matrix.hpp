// The matrix that the steps work in: a `PanelMatrix` or a `MatrixRef`. A thread moves along a
// `Row`, which is one row, or as many neighbouring rows as fill a pack.
#pragma once

#include <spikelet/detail/common/matrix_ref.hpp>
#include <spikelet/detail/dense/symmetric_eigen/arithmetic.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail::eigen {

/// Column-major panels of `Height` rows, one after another: a row has a constant stride.
template <class V, int Height, class RowType = V>
struct PanelMatrix {
  static constexpr int column_stride = Height;

  V* data;
  int columns;

  KOKKOS_FORCEINLINE_FUNCTION static constexpr std::size_t size(int n) {
    return static_cast<std::size_t>(divide_up(n, Height)) * Height * n;
  }
  KOKKOS_FORCEINLINE_FUNCTION V& operator()(int row, int column) const {
    const int inside = static_cast<int>(static_cast<unsigned>(row) % Height);
    return data[(static_cast<std::ptrdiff_t>(row - inside) * columns) + (column * Height) + inside];
  }
};

template <class Matrix>
struct MatrixTraits;
template <class V, int Height, class RowType>
struct MatrixTraits<PanelMatrix<V, Height, RowType>> {
  using Entry = V;
  using Row = RowType;
};
template <class V, class Stride>
struct MatrixTraits<MatrixRef<V, Stride>> {
  using Entry = V;
  using Row = V;
};

template <class Matrix>
using EntryOf = typename MatrixTraits<Matrix>::Entry;
template <class Matrix>
using RowOf = typename MatrixTraits<Matrix>::Row;

template <class Matrix>
inline constexpr int rows_at_once = pack_size<RowOf<Matrix>> / pack_size<EntryOf<Matrix>>;

template <class Row, class V>
KOKKOS_FORCEINLINE_FUNCTION Row load_rows(const V* address) {
  if constexpr (std::is_same_v<Row, V>) {
    return *address;
  } else if constexpr (is_complex<V>) {
    return Row::load(address);
  } else {
    return load_pack<Row>(address);
  }
}

template <class Row, class V>
KOKKOS_FORCEINLINE_FUNCTION void store_rows(V* address, const Row& value) {
  if constexpr (std::is_same_v<Row, V>) {
    *address = value;
  } else if constexpr (is_complex<V>) {
    value.store(address);
  } else {
    store_pack(address, value);
  }
}

template <class Matrix>
struct RowCursor {
  using Row = RowOf<Matrix>;

  Matrix matrix;
  EntryOf<Matrix>* start;

  KOKKOS_FORCEINLINE_FUNCTION Row load(int column) const {
    return load_rows<Row>(start + (column * matrix.column_stride));
  }
  KOKKOS_FORCEINLINE_FUNCTION void store(int column, const Row& value) const {
    store_rows(start + (column * matrix.column_stride), value);
  }
};

/// Runs `body(row, cursor)` over the first `count` rows; the last `Row` may reach past them.
template <Workers W, class Matrix, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_row(const W& workers, const Matrix& a, int count,
                                              const Body& body) {
  workers.for_each(divide_up(count, rows_at_once<Matrix>), [&](int index) {
    const int row = index * rows_at_once<Matrix>;
    body(row, RowCursor<Matrix>{a, &a(row, 0)});
  });
}

/// Runs `use(i, load(i))` for i = 0 .. count - 1, with `Ahead` loads in flight. A compiler cannot
/// do that by itself, because it cannot tell that `use` leaves the later loads alone.
template <int Ahead, class Load, class Use>
KOKKOS_FORCEINLINE_FUNCTION void stream(int count, const Load& load, const Use& use) {
  int i = 0;
  decltype(load(0)) items[Ahead] = {};
  SPIKELET_NO_UNROLL
  for (; i + Ahead <= count; i += Ahead) {
    SPIKELET_UNROLL
    for (int k = 0; k < Ahead; ++k) items[k] = load(i + k);
    SPIKELET_UNROLL
    for (int k = 0; k < Ahead; ++k) use(i + k, items[k]);
  }
  if constexpr (Ahead > 1) {
    SPIKELET_UNROLL
    for (int k = 0; k < Ahead - 1; ++k) {
      if (i + k < count) items[k] = load(i + k);
    }
    SPIKELET_UNROLL
    for (int k = 0; k < Ahead - 1; ++k) {
      if (i + k < count) use(i + k, items[k]);
    }
  }
}

/// The columns that a product or a triangular solve takes at a time.
inline constexpr int tile_width = 4;

/// Tiles end with the matrix, so only the first, which has no columns before it, may stick out.
KOKKOS_FORCEINLINE_FUNCTION int first_tile(int n) {
  return n - (divide_up(n, tile_width) * tile_width);
}

/// Takes `own(k)` times `shared(c, k)` from `sums[c]`, for k = 0 .. count - 1 in turn. The sums
/// share each load of the thread's own, and hide each other's latency.
template <int Ahead, class Row, class Own, class Shared>
KOKKOS_FORCEINLINE_FUNCTION void subtract_products(Row (&sums)[tile_width], int count,
                                                   const Own& own, const Shared& shared) {
  stream<Ahead>(count, own, [&](int k, const Row& x) {
    SPIKELET_UNROLL_ALWAYS
    for (int c = 0; c < tile_width; ++c) sums[c] = add_product(sums[c], Row(-x), Row(shared(c, k)));
  });
}

}  // namespace spikelet::detail::eigen
