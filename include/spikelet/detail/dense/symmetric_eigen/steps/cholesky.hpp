// Cholesky's factor B = L L^H, and whether B is positive definite to working precision.
#pragma once

#include <spikelet/detail/common/statuses.hpp>
#include <spikelet/detail/dense/symmetric_eigen/matrix.hpp>

namespace spikelet::detail::eigen {

template <class R>
struct Definiteness {
  MaskOf<R> finite;
  MaskOf<R> definite;

  KOKKOS_FORCEINLINE_FUNCTION Status status(int slot) const {
    if (!element(finite, slot)) return Status::not_finite;
    return element(definite, slot) ? Status::ok : Status::not_positive_definite;
  }
};

/// A probe and the rows' scales.
inline constexpr int cholesky_vectors = 2;

/// The lower triangle of a tile on the diagonal, which every worker holds. Before the matrix it is
/// the identity.
template <class V>
struct DiagonalTile {
  V entries[tile_width][tile_width];

  template <class Matrix>
  KOKKOS_FORCEINLINE_FUNCTION DiagonalTile(const Matrix& a, int first) {
    SPIKELET_UNROLL_ALWAYS
    for (int c = 0; c < tile_width; ++c) {
      SPIKELET_UNROLL_ALWAYS
      for (int r = c; r < tile_width; ++r) {
        entries[r][c] = first + c < 0 ? constant<V>(r == c ? 1 : 0) : a(first + r, first + c);
      }
    }
  }
};

/// Brings the tile of columns from `first` on up to date with those before it.
template <int Ahead, Workers W, class Matrix>
KOKKOS_FORCEINLINE_FUNCTION void update_tile(const W& workers, const Matrix& a, int n, int first) {
  using V = EntryOf<Matrix>;
  workers.for_each(n - first, [&](int below) {
    const int row = first + below;
    V sums[tile_width];
    SPIKELET_UNROLL_ALWAYS
    for (int c = 0; c < tile_width; ++c) sums[c] = c <= below ? a(row, first + c) : constant<V>(0);
    subtract_products<Ahead>(
        sums, first, [&](int k) { return a(row, k); },
        [&](int c, int k) { return conjugate(a(first + c, k)); });
    SPIKELET_UNROLL_ALWAYS
    for (int c = 0; c < tile_width; ++c) {
      if (c <= below) a(row, first + c) = sums[c];
    }
  });
  workers.barrier();
}

/// Factors the tile of columns from `first` on, and takes L y = the probe through it. Gives the
/// square of that part of y.
template <Workers W, class Matrix, class V, class R>
KOKKOS_FORCEINLINE_FUNCTION R factor_tile(const W& workers, const Matrix& a, int n, int first,
                                          V* probe, const R* scales, Definiteness<R>& found) {
  using Kokkos::copysign;
  using Kokkos::sqrt;
  DiagonalTile<V> tile(a, first);
  auto& l = tile.entries;
  R inverses[tile_width];
  V y[tile_width];
  R square = constant<R>(0);
  SPIKELET_UNROLL_ALWAYS
  for (int c = 0; c < tile_width; ++c) {
    const R pivot = real_part(l[c][c]);
    const R scale = first + c < 0 ? constant<R>(0) : scales[first + c];
    const auto positive = is_finite(pivot) && constant<R>(smallest_normal<FloatOf<R>>) <= pivot;
    found.finite = found.finite && constant<R>(0) <= scale;
    found.definite = found.definite && positive;
    l[c][c] = V(select(positive, pivot, constant<R>(1)));
    inverses[c] = fast_rsqrt(real_part(l[c][c]));
    V sum = first + c < 0 ? constant<V>(0) : probe[first + c];
    SPIKELET_UNROLL_ALWAYS
    for (int k = 0; k < c; ++k) sum = add_product(sum, l[c][k], V(-y[k]));
    y[c] = (sum + R(copysign(scale, real_part(sum)))) * inverses[c];
    square = add_real_dot(square, y[c], y[c]);
    SPIKELET_UNROLL_ALWAYS
    for (int r = c + 1; r < tile_width; ++r) {
      l[r][c] = l[r][c] * inverses[c];
      SPIKELET_UNROLL_ALWAYS
      for (int j = c + 1; j <= r; ++j)
        l[r][j] = add_product(l[r][j], V(-l[r][c]), conjugate(l[j][c]));
    }
  }
  workers.for_each(n - first - tile_width, [&](int below) {
    const int row = first + tile_width + below;
    V x[tile_width];
    V sum = probe[row];
    SPIKELET_UNROLL_ALWAYS
    for (int c = 0; c < tile_width; ++c) x[c] = first + c < 0 ? constant<V>(0) : a(row, first + c);
    SPIKELET_UNROLL_ALWAYS
    for (int c = 0; c < tile_width; ++c) {
      SPIKELET_UNROLL_ALWAYS
      for (int k = 0; k < c; ++k) x[c] = add_product(x[c], V(-x[k]), conjugate(l[c][k]));
      x[c] = x[c] * inverses[c];
      sum = add_product(sum, x[c], V(-y[c]));
      if (first + c >= 0) a(row, first + c) = x[c];
    }
    probe[row] = sum;
  });
  workers.barrier();
  // No later tile reads these.
  workers.single([&] {
    SPIKELET_UNROLL_ALWAYS
    for (int c = 0; c < tile_width; ++c) {
      if (first + c < 0) continue;
      probe[first + c] = y[c];
      a(first + c, first + c) = V(sqrt(real_part(l[c][c])));
      SPIKELET_UNROLL_ALWAYS
      for (int r = c + 1; r < tile_width; ++r) a(first + r, first + c) = l[r][c];
    }
  });
  return square;
}

/// Solves L^H z = `probe`, and gives the square of z's length in the rows' scales.
template <Workers W, class Matrix, class V, class R>
KOKKOS_FORCEINLINE_FUNCTION R probe_growth(const W& workers, const Matrix& a, int n, V* probe,
                                           const R* scales) {
  R square = constant<R>(0);
  SPIKELET_NO_UNROLL
  for (int first = n - tile_width; first > -tile_width; first -= tile_width) {
    workers.barrier();
    const DiagonalTile<V> tile(a, first);
    V z[tile_width];
    SPIKELET_UNROLL_ALWAYS
    for (int c = tile_width - 1; c >= 0; --c) {
      z[c] = first + c < 0 ? constant<V>(0) : probe[first + c];
      SPIKELET_UNROLL_ALWAYS
      for (int r = c + 1; r < tile_width; ++r) {
        z[c] = add_product(z[c], conjugate(tile.entries[r][c]), V(-z[r]));
      }
      z[c] = z[c] * fast_reciprocal(real_part(tile.entries[c][c]));
      const V scaled = z[c] * scales[Kokkos::max(first + c, 0)];
      square = add_real_dot(square, scaled, scaled);
    }
    workers.for_each(first, [&](int k) {
      V sum = probe[k];
      SPIKELET_UNROLL_ALWAYS
      for (int c = tile_width - 1; c >= 0; --c)
        sum = add_product(sum, conjugate(a(first + c, k)), V(-z[c]));
      probe[k] = sum;
    });
  }
  workers.barrier();
  return square;
}

/// Overwrites the lower triangle with L. Rounding can leave every pivot of a singular matrix
/// positive, so one step of inverse iteration, with LINPACK's choice of signs, bounds the least
/// eigenvalue of B scaled to a unit diagonal. `memory` holds `cholesky_vectors` times n values.
template <int Ahead, Workers W, class Matrix, class V>
KOKKOS_FORCEINLINE_FUNCTION Definiteness<RealOf<V>> cholesky(const W& workers, const Matrix& a,
                                                             int n, V* memory) {
  using R = RealOf<V>;
  using Kokkos::sqrt;
  V* const probe = memory;
  R* const scales = reinterpret_cast<R*>(memory + n);  // negative for a row that is not finite
  workers.for_each(n, [&](int row) {
    MaskOf<R> finite(true);
    stream<Ahead>(
        row + 1, [&](int k) { return a(row, k); },
        [&](int, const V& x) { finite = is_finite(x) && finite; });
    const R diagonal = larger(real_part(a(row, row)), constant<R>(0));
    scales[row] = select(finite, R(sqrt(diagonal)), constant<R>(-1));
    probe[row] = constant<V>(0);
  });
  workers.barrier();

  Definiteness<R> found{MaskOf<R>(true), MaskOf<R>(true)};
  R probe_square = constant<R>(0);
  SPIKELET_NO_UNROLL
  for (int first = first_tile(n); first < n; first += tile_width) {
    if (first > 0) update_tile<Ahead>(workers, a, n, first);
    probe_square += factor_tile(workers, a, n, first, probe, scales, found);
  }
  const R growth = probe_growth(workers, a, n, probe, scales);
  found.definite = found.definite && is_finite(growth) &&
                   growth <= probe_square * constant<R>(singular_condition<FloatOf<R>>);
  return found;
}

}  // namespace spikelet::detail::eigen
