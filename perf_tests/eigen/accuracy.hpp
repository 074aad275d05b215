// LAPACK's two measures of a set of eigenpairs, in extended precision. The tests use them too.
#pragma once

#include <eigen/host_batch.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <vector>

namespace spikelet::perf::eigen {

inline constexpr double error_bound = 20;

/// Up to this size every column is measured by itself. That takes n^3 operations, so past it a few
/// random combinations of all the columns stand in.
inline constexpr int largest_measured_by_column = 160;

/// The larger of |A V - V W| / (n eps |A|) and |V^H V - I| / (n eps), in the 1-norm, for matrix b.
/// Infinite if a value is NaN or the eigenvalues do not ascend.
template <class T>
double eigen_error(const HostBatch<T>& batch, const Eigenpairs<T>& pairs, std::int64_t b) {
  using Vector = std::vector<Wide<T>>;
  const int n = batch.sizes[b];
  const RealOf<T>* w = pairs.values.data() + (b * batch.n);
  const T* a = batch.entries.data() + (b * batch.n * batch.n);
  const T* v = pairs.vectors.data() + (b * batch.n * batch.n);
  constexpr double failed = std::numeric_limits<double>::infinity();
  if (!std::is_sorted(w, w + n)) return failed;

  const auto add_product = [&](Vector& sum, const T* matrix, const Vector& x) {
    for (int j = 0; j < n; ++j) {
      if (x[j] == Wide<T>(0)) continue;
      for (int i = 0; i < n; ++i) sum[i] += widen(matrix[(j * batch.n) + i]) * x[j];
    }
  };
  // An eigenvalue cannot be nearer than the spacing of subnormal numbers.
  long double norm = detail::smallest_normal<T>;
  for (int j = 0; j < n; ++j) {
    long double sum = 0;
    for (int i = 0; i < n; ++i) sum += std::abs(widen(a[(j * batch.n) + i]));
    norm = std::max(norm, sum);
  }

  const bool by_column = n <= largest_measured_by_column;
  Random random(7);
  long double worst = 0;
  Vector x, minus_wx, z, residual;
  for (int probe = 0; probe < (by_column ? n : 4); ++probe) {
    for (Vector* vector : {&x, &minus_wx, &z, &residual}) vector->assign(n, 0);
    for (int j = 0; j < n; ++j) {
      x[j] = by_column ? j == probe : (random.below(2) == 0 ? 1 : -1) / std::sqrt(1.0L * n);
      minus_wx[j] = -x[j] * widen(w[j]);
    }
    add_product(z, v, x);
    add_product(residual, a, z);
    add_product(residual, v, minus_wx);
    long double residual_sum = 0;
    long double departure_sum = 0;
    for (int j = 0; j < n; ++j) {
      Wide<T> departure = -x[j];
      for (int i = 0; i < n; ++i)
        departure += widen(detail::conjugate(v[(j * batch.n) + i])) * z[i];
      residual_sum += std::abs(residual[j]);
      departure_sum += std::abs(departure);
    }
    if (std::isnan(residual_sum + departure_sum)) return failed;
    worst = std::max({worst, residual_sum / norm, departure_sum});
  }
  return static_cast<double>(worst / (std::max(n, 1) * detail::epsilon<T>));
}

}  // namespace spikelet::perf::eigen
