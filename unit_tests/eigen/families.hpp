// The matrices on which eigensolvers go wrong.
#pragma once

#include <eigen/host_batch.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <functional>
#include <vector>

namespace spikelet::test::eigen {

/// Entry (i, j), for i >= j.
template <class T>
using Family = std::function<T(int, int)>;

/// H diag(spectrum) H for a random reflector H.
template <class T>
Family<T> with_spectrum(int n, perf::Random& random, const std::function<double(int)>& spectrum) {
  using Real = RealOf<T>;
  const std::vector<T> u = random.vector<T>(n);
  double square = 0;
  double weighted = 0;
  for (int i = 0; i < n; ++i) {
    const double part = detail::real_part(u[i] * detail::conjugate(u[i]));
    square += part;
    weighted += part * spectrum(i);
  }
  return [=](int i, int j) {
    const double factor = ((4 * weighted / square) - (2 * (spectrum(i) + spectrum(j)))) / square;
    return (u[i] * detail::conjugate(u[j]) * Real(factor)) + Real(i == j ? spectrum(i) : 0);
  };
}

/// Mixes matrix b by n random reflectors, which keeps its spectrum.
template <class T>
void mix(perf::eigen::HostBatch<T>& batch, std::int64_t b, perf::Random& random) {
  using perf::Wide;
  const int n = batch.sizes[b];
  std::vector<Wide<T>> a(n * n);
  for (int k = 0; k < n * n; ++k) a[k] = perf::widen(batch(b, k % n, k / n));
  const auto conjugate = [](const Wide<T>& x) { return (2 * std::real(x)) - x; };
  for (int step = 0; step < n; ++step) {
    std::vector<Wide<T>> u(n);
    std::vector<Wide<T>> p(n);
    long double square = 0;
    long double curvature = 0;
    for (Wide<T>& x : u) square += std::norm(x = perf::widen(random.uniform<T>()));
    for (int k = 0; k < n * n; ++k) p[k % n] += a[k] * u[k / n] * (2 / square);
    for (int i = 0; i < n; ++i) curvature += std::real(conjugate(u[i]) * p[i]);
    for (int i = 0; i < n; ++i) p[i] -= u[i] * (curvature / square);
    for (int k = 0; k < n * n; ++k) {
      a[k] -= (u[k % n] * conjugate(p[k / n])) + (p[k % n] * conjugate(u[k / n]));
    }
  }
  for (int k = 0; k < n * n; ++k) {
    T x(static_cast<RealOf<T>>(std::real(a[k])));
    if constexpr (detail::is_complex<T>) x.imag(static_cast<RealOf<T>>(a[k].imag()));
    batch.set(b, k % n, k / n, x);
  }
}

/// A dense matrix whose eigenvalues come in clusters of this size and width.
template <class T>
perf::eigen::HostBatch<T> clustered(int n, int size, double width, perf::Random& random) {
  perf::eigen::HostBatch<T> batch(1, n);
  double centre = 0;
  for (int i = 0; i < n; ++i) {
    if (i % size == 0) centre = random.uniform();
    batch(0, i, i) = T(static_cast<RealOf<T>>(centre + (width * random.uniform())));
  }
  mix(batch, 0, random);
  return batch;
}

/// Positive definite matrices of `like`'s sizes, with spectra from 1 down to 1 / `condition`.
template <class T>
perf::eigen::HostBatch<T> definite_like(const perf::eigen::HostBatch<T>& like, double condition,
                                        perf::Random& random) {
  perf::eigen::HostBatch<T> batch(like.count(), like.n);
  batch.sizes = like.sizes;
  for (std::int64_t b = 0; b < batch.count(); ++b) {
    const int n = batch.sizes[b];
    const auto entry = with_spectrum<T>(
        n, random, [=](int i) { return std::pow(condition, -1.0 * i / std::max(n - 1, 1)); });
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j <= i; ++j) batch.set(b, i, j, entry(i, j));
    }
  }
  return batch;
}

/// Wilkinson matrices of order `block`, joined by `glue`.
template <class T>
Family<T> wilkinson(int block, double glue) {
  return [=](int i, int j) {
    const double below = i % block == 0 ? glue : 1;
    const double diagonal = std::abs((i % block) - ((block - 1) / 2.0));
    return T(static_cast<RealOf<T>>(i == j ? diagonal : i == j + 1 ? below : 0));
  };
}

template <class T>
perf::eigen::HostBatch<T> hard_families(int n) {
  using Real = RealOf<T>;
  constexpr double eps = detail::epsilon<T>;
  constexpr double huge = sizeof(Real) == 8 ? 1e300 : 1e35;
  perf::Random random(n);
  const auto any = [&](double scale) { return random.uniform<T>() * static_cast<Real>(scale); };
  const auto grade = [&](int i) { return std::pow(eps, 1.0 * i / n); };
  const std::vector<T> u = random.vector<T>(n);
  const std::vector<Family<T>> families{
      [&](int, int) { return any(1); },
      [&](int, int) { return T(0); },
      [&](int i, int j) { return T(i == j ? 1 : 0); },
      [&](int i, int j) { return any(i == j ? 1 : 0); },
      [&](int, int) { return T(1); },
      [&](int i, int j) { return u[i] * detail::conjugate(u[j]); },
      [&](int i, int j) { return any(i - j <= 1 ? 1 : 0); },
      [&](int i, int j) { return T(i == j + 1 ? 1 : 0); },
      [&](int i, int j) { return T(i + j == n - 1 ? 1 : 0); },
      [&](int i, int j) { return any(i / 3 == j / 3 ? 1 : 0); },
      [&](int i, int j) { return any(grade(i) * grade(j)); },
      [&](int i, int j) { return any(grade(n - 1 - i) * grade(n - 1 - j)); },
      [&](int i, int j) { return i == j ? T(1) : any(i == j + 1 ? 2 * eps : 0); },
      [&](int, int) { return any(std::pow(huge, -random.unit())); },
      [&](int i, int j) { return any(i - j <= 1 ? std::pow(eps, 1.2 * random.unit()) : 0); },
      with_spectrum<T>(n, random, [](int i) { return i % 3; }),
      with_spectrum<T>(n, random, [](int i) { return 1 + (4 * eps * i); }),
      with_spectrum<T>(n, random, [&](int i) { return i % 2 == 0 ? grade(i) : -grade(i); }),
      wilkinson<T>(n, 0),
      wilkinson<T>(7, std::sqrt(eps)),
      wilkinson<T>(21, 40 * eps),
      [&](int, int) { return any(huge); },
      [&](int, int) { return any(1 / huge); },
      [&](int, int) { return any(detail::smallest_normal<T> / 1024.0); },
  };
  perf::eigen::HostBatch<T> batch(static_cast<std::int64_t>(families.size()), n);
  for (std::int64_t b = 0; b < batch.count(); ++b) {
    for (int j = 0; j < n; ++j) {
      for (int i = j; i < n; ++i) batch.set(b, i, j, families[b](i, j));
    }
  }
  return batch;
}

}  // namespace spikelet::test::eigen
