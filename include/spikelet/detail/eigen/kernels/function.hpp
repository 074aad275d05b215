// The middle step of a matrix function: f of each eigenvalue, one thread a matrix.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/arithmetic.hpp>
#include <spikelet/detail/eigen/batch.hpp>

#include <cstdint>

namespace spikelet::detail::eigen {

template <class T, class Function>
struct ApplyToSpectrum {
  using Real = RealOf<T>;

  Function f;
  Sizes sizes;
  Strided<Real, 2> values;
  Strided<T, 3> vectors;
  Strided<Status, 1> status;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    const int n = sizes[index];
    if (n == 0 || status(index) != Status::ok) return;
    zero_noise(index, n);
    Status found = Status::ok;
    for (int k = 0; k < n; ++k) {
      const Real x = values(index, k);
      const auto y = static_cast<Real>(f(x));
      values(index, k) = y;
      if (is_finite(y)) continue;
      // Infinity is a pole at zero, and elsewhere an overflow.
      found = worse(found, is_nan(y) || is_zero(x) ? Status::outside_domain : Status::not_finite);
    }
    status(index) = found;
    for (int k = 0; found != Status::ok && k < n; ++k) values(index, k) = failed_value<Real>();
  }

  /// An eigenvalue within rounding of zero has no sign, and must not pass for a regular one.
  KOKKOS_FUNCTION void zero_noise(std::int64_t index, int n) const {
    const Real noise = (4 + Kokkos::sqrt(Real(n))) * epsilon<Real>;
    const Real norm = larger(magnitude(values(index, 0)), magnitude(values(index, n - 1)));
    for (int k = 0; k < n; ++k) {
      const Real size = magnitude(values(index, k));
      if (size <= noise * norm && size <= noise * block_norm(index, n, k)) values(index, k) = 0;
    }
  }

  /// The norm of the block that holds vector k's largest entry. Other blocks' vectors are zero
  /// there.
  KOKKOS_FUNCTION Real block_norm(std::int64_t index, int n, int k) const {
    int row = 0;
    for (int i = 1; i < n; ++i) {
      if (entry_size(vectors(index, i, k)) > entry_size(vectors(index, row, k))) row = i;
    }
    Real norm = 0;
    for (int j = 0; j < n; ++j) {
      if (!is_zero(vectors(index, row, j))) norm = larger(norm, magnitude(values(index, j)));
    }
    return norm;
  }
};

}  // namespace spikelet::detail::eigen
