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

/// Solves L^H z = `probe` in its place, and gives the square of z's length in the rows' scales.
template <Workers W, class Matrix, class V, class R>
KOKKOS_FORCEINLINE_FUNCTION R probe_growth(const W& workers, const Matrix& a, int n, V* probe,
                                           const R* scales) {
  R square = constant<R>(0);
  for (int j = n - 1; j >= 0; --j) {
    workers.barrier();
    const V z = probe[j] * fast_reciprocal(real_part(a(j, j)));
    square = add_real_dot(square, V(z * scales[j]), V(z * scales[j]));
    workers.for_each(j,
                     [&](int k) { probe[k] = add_product(probe[k], conjugate(a(j, k)), V(-z)); });
  }
  workers.barrier();
  return square;
}

/// Brings the tile of columns from `first` on up to date with those before it, below the diagonal.
template <int Ahead, Workers W, class Matrix>
KOKKOS_FORCEINLINE_FUNCTION void update_tile(const W& workers, const Matrix& a, int n, int first) {
  using V = EntryOf<Matrix>;
  constexpr int tile = tile_for<Ahead>;
  workers.for_each(n - 1 - first, [&](int below) {
    const int row = first + 1 + below;
    V sums[tile];
    SPIKELET_UNROLL_ALWAYS
    for (int c = 0; c < tile; ++c) sums[c] = c <= below ? a(row, first + c) : constant<V>(0);
    subtract_products<ahead_in_tile<Ahead>>(
        sums, first, [&](int k) { return a(row, k); },
        [&](int c, int k) { return conjugate(a(Kokkos::min(first + c, n - 1), k)); });
    SPIKELET_UNROLL_ALWAYS
    for (int c = 0; c < tile; ++c) {
      if (c <= below) a(row, first + c) = sums[c];
    }
  });
}

/// Overwrites the lower triangle with L. Rounding can leave every pivot of a singular matrix
/// positive, so one step of inverse iteration, with LINPACK's choice of signs, bounds the least
/// eigenvalue of B scaled to a unit diagonal. `memory` holds `cholesky_vectors` times n values.
template <int Ahead, Workers W, class Matrix, class V>
KOKKOS_FORCEINLINE_FUNCTION Definiteness<RealOf<V>> cholesky(const W& workers, const Matrix& a,
                                                             int n, V* memory) {
  using R = RealOf<V>;
  using Kokkos::copysign;
  using Kokkos::sqrt;
  V* const probe = memory;
  R* const scales = reinterpret_cast<R*>(memory + n);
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
  for (int j = 0; j < n; ++j) {
    const int first = j - (j % tile_for<Ahead>);
    if (j == first) update_tile<Ahead>(workers, a, n, first);
    const R pivot = real_part(a(j, j));
    const auto positive = is_finite(pivot) && constant<R>(smallest_normal<FloatOf<R>>) <= pivot;
    found.finite = found.finite && constant<R>(0) <= scales[j];
    found.definite = found.definite && positive;
    const R root = sqrt(select(positive, pivot, constant<R>(1)));
    const R inverse = fast_reciprocal(root);
    const V y = (probe[j] + R(copysign(scales[j], real_part(probe[j])))) * inverse;
    probe_square = add_real_dot(probe_square, y, y);
    workers.for_each(n - 1 - j, [&](int below) {
      const int row = j + 1 + below;
      V sum = a(row, j);
      const R diagonal = real_part(a(row, row));
      SPIKELET_UNROLL
      for (int k = first; k < first + tile_for<Ahead> - 1; ++k) {
        if (k < j) sum = add_product(sum, V(-a(row, k)), conjugate(a(j, k)));
      }
      const V entry = sum * inverse;
      a(row, j) = entry;
      a(row, row) = V(add_real_dot(diagonal, V(-entry), entry));
      probe[row] = add_product(probe[row], entry, V(-y));
    });
    workers.barrier();
    workers.single([&] {
      a(j, j) = V(root);
      probe[j] = y;
    });
  }
  const R growth = probe_growth(workers, a, n, probe, scales);
  found.definite = found.definite && is_finite(growth) &&
                   growth <= probe_square * constant<R>(singular_condition<FloatOf<R>>);
  return found;
}

}  // namespace spikelet::detail::eigen
