// LAPACK's two measures of a set of eigenpairs, in extended precision. The tests use them too.
#pragma once

#include <eigen/host_batch.hpp>
#include <spikelet/eigen.hpp>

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

/// The B of A x = l B x, with the spectra that the error bounds depend on.
template <class T>
struct Metrics {
  HostBatch<T> batch;
  std::vector<RealOf<T>> spectra;

  explicit Metrics(const HostBatch<T>& matrices) : batch(matrices) {
    const DeviceProblem<T> x(to_device(batch.entries), batch.count(), batch.n);
    const SymmetricEigenSolver<T> solver(Exec(), to_device(batch.sizes), batch.n);
    solver.solve(Exec(), x.a, x.w, x.status);
    spectra = to_host(x.w);
  }
};

/// The larger of |A V - V W| / (n eps |A|) and |V^H V - I| / (n eps), in the 1-norm, for matrix b
/// and its pairs from the `first` on. With `metrics` they are |A V - B V W| sqrt|B| / (n eps |A|)
/// and |V^H B V - I| / (n eps), each over B's condition number. Infinite if a value is NaN or the
/// eigenvalues do not ascend.
template <class T>
double eigen_error(const HostBatch<T>& batch, const Eigenpairs<T>& pairs, std::int64_t b,
                   const Metrics<T>* metrics = nullptr, int first = 0) {
  using Vector = std::vector<Wide<T>>;
  const int n = batch.sizes[b];
  const std::int64_t columns = std::ssize(pairs.values) / batch.count();
  const auto count = static_cast<int>(std::min<std::int64_t>(columns, n - first));
  if (count <= 0) return 0;
  const RealOf<T>* w = pairs.values.data() + (b * columns);
  const T* a = batch.entries.data() + (b * batch.n * batch.n);
  const T* v = pairs.vectors.data() + (b * batch.n * columns);
  constexpr double failed = std::numeric_limits<double>::infinity();
  if (!std::is_sorted(w, w + count)) return failed;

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

  const auto metric_times_v = [&](const Vector& x) {
    Vector product(n);
    add_product(product, v, x);
    if (metrics == nullptr) return product;
    Vector weighted(n);
    add_product(weighted, &metrics->batch(b, 0, 0), product);
    return weighted;
  };
  long double condition = 1;
  if (metrics != nullptr) {
    const RealOf<T>* spectrum = &metrics->spectra[b * batch.n];
    const long double largest = spectrum[n - 1];
    condition = largest / std::max<long double>(spectrum[0], largest * detail::epsilon<T>);
    norm /= std::sqrt(largest);
  }

  const bool by_column = n <= largest_measured_by_column;
  Random random(7);
  long double worst = 0;
  Vector x, minus_wx, z;
  for (int probe = 0; probe < (by_column ? count : 4); ++probe) {
    for (Vector* vector : {&x, &minus_wx, &z}) vector->assign(n, 0);
    for (int j = 0; j < count; ++j) {
      x[j] = by_column ? j == probe : (random.below(2) == 0 ? 1 : -1) / std::sqrt(1.0L * count);
      minus_wx[j] = -x[j] * widen(w[j]);
    }
    add_product(z, v, x);
    Vector residual = metric_times_v(minus_wx);
    add_product(residual, a, z);
    if (metrics != nullptr) z = metric_times_v(x);
    long double residual_sum = 0;
    long double departure_sum = 0;
    for (int j = 0; j < n; ++j) residual_sum += std::abs(residual[j]);
    for (int j = 0; j < count; ++j) {
      Wide<T> departure = -x[j];
      for (int i = 0; i < n; ++i)
        departure += widen(detail::conjugate(v[(j * batch.n) + i])) * z[i];
      departure_sum += std::abs(departure);
    }
    if (std::isnan(residual_sum + departure_sum)) return failed;
    worst = std::max({worst, residual_sum / norm, departure_sum});
  }
  return static_cast<double>(worst / (n * detail::epsilon<T> * condition));
}

}  // namespace spikelet::perf::eigen
