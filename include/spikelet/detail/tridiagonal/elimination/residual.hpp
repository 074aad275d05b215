// The measurement of the backward error, for eliminations that can lose digits unnoticed.
#pragma once

#include <spikelet/detail/tridiagonal/elimination/profile.hpp>

namespace spikelet::detail::tridiagonal {

/// The bound on |b - A x| / (|A| |x| + |b|), in the maximum norm and in units of epsilon.
inline constexpr int error_bound = 32;

/// Over some rows: the largest residual, and the largest that the bound would allow.
template <class Real, int K = 1>
struct Residual {
  Real size[K];
  Real allowed[K];
  /// 1 if x fails the condition test, which proves nothing unless x is within the bound.
  Real singular[K];

  KOKKOS_FORCEINLINE_FUNCTION void include(const Residual& other) {
    SPIKELET_UNROLL
    for (int column = 0; column < K; ++column) {
      size[column] = larger(size[column], other.size[column]);
      allowed[column] = larger(allowed[column], other.allowed[column]);
      singular[column] = larger(singular[column], other.singular[column]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Status status(int column = 0, int slot = 0) const {
    const bool within = element(size[column], slot) <= element(allowed[column], slot);
    if (!within) return Status::inaccurate;
    return element(singular[column], slot) > 0 ? Status::singular : Status::ok;
  }
};

/// A partition's own norms are at most the system's, so passing here is passing the bound.
template <class V, int K>
KOKKOS_FORCEINLINE_FUNCTION Residual<RealOf<V>, K> measure(const Rows<V, K>& rows, int count,
                                                           const InterfaceValues<V, K>& values,
                                                           const Unknowns<V, K>& unknowns) {
  using Real = RealOf<V>;
  using T = ElementOf<V>;
  // The margin covers this residual's own rounding, and a complex magnitude's excess over the
  // modulus, which enters twice.
  constexpr RealOf<T> tolerance = epsilon<T> * (error_bound - 4) / (is_complex<T> ? 2 : 1);
  constexpr RealOf<T> worst = largest_finite<T>;
  Residual<Real, K> residual{};
  SPIKELET_UNROLL
  for (int column = 0; column < K; ++column) {
    const V* x = unknowns.x[column];
    V previous = values.x[column][before];
    Real size(0);
    Real matrix_norm(0);
    Real b_norm(0);
    Real x_norm = larger(magnitude(previous), magnitude(values.x[column][after]));
    SPIKELET_UNROLL
    for (int k = 0; k < partition_rows; ++k) {
      if (k >= count) break;
      const V next = select(k + 1 < count, x[(k + 1) % partition_rows], values.x[column][after]);
      const V b = rows.rhs[column][k];
      const V error =
          b - (rows.lower[k] * previous) - (rows.diag[k] * x[k]) - (rows.upper[k] * next);
      size = larger(size, select(is_finite(error), magnitude(error), Real(worst)));
      matrix_norm = larger(matrix_norm, row_size(rows.lower[k], rows.diag[k], rows.upper[k]));
      b_norm = larger(b_norm, magnitude(b));
      x_norm = larger(x_norm, magnitude(x[k]));
      previous = x[k];
    }
    residual.size[column] = size;
    residual.allowed[column] =
        (Real(tolerance) * matrix_norm * x_norm) + (Real(tolerance) * b_norm);
  }
  return residual;
}

}  // namespace spikelet::detail::tridiagonal
