// Runs the solver on a host batch, and checks what comes back.
#pragma once

#include <eigen/accuracy.hpp>
#include <harness/lapack.hpp>
#include <spikelet/eigen.hpp>
#include <support/support.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <vector>

namespace spikelet::test::eigen {

using namespace spikelet::perf::eigen;

template <class T>
struct DeviceBatch {
  DeviceVector<T> entries;
  DeviceVector<T> vectors;
  MatricesView<T> a;
  MatricesView<T> v;
  ValuesView<RealOf<T>> w;
  DeviceVector<Status> status;

  explicit DeviceBatch(const HostBatch<T>& batch)
      : entries(to_device(batch.entries)),
        vectors("vectors", batch.entries.size()),
        a(column_major(entries, batch.count(), batch.n)),
        v(column_major(vectors, batch.count(), batch.n)),
        w("values", batch.count(), batch.n),
        status(to_device(std::vector<Status>(batch.count(), Status::singular))) {}

  Eigenpairs<T> pairs() const { return {to_host(w), to_host(vectors), to_host(status)}; }
};

template <class T>
SymmetricEigenSolver<T> solver_for(const HostBatch<T>& batch, EigenOptions options = {}) {
  if (batch.is_uniform()) return {Exec(), batch.count(), batch.n, options};
  return {Exec(), to_device(batch.sizes), batch.n, options};
}

template <class T>
Eigenpairs<T> solve(const HostBatch<T>& batch, EigenOptions options = {}) {
  const DeviceBatch<T> device(batch);
  const auto solver = solver_for(batch, options);
  solver.solve(Exec(), device.a, device.w, device.v, device.status);
  return device.pairs();
}

template <class T>
void check_pairs(const HostBatch<T>& batch, const Eigenpairs<T>& pairs) {
  for (std::int64_t b = 0; b < batch.count(); ++b) {
    CAPTURE(b, batch.sizes[b]);
    CHECK(pairs.status[b] == Status::ok);
    CHECK(eigen_error(batch, pairs, b) < error_bound);
  }
}

/// The largest difference, over n eps times the largest reference value.
template <class Real>
double distance_of_values(const Real* values, const std::vector<double>& reference) {
  double largest = detail::smallest_normal<Real>;
  double worst = 0;
  for (std::size_t i = 0; i < reference.size(); ++i) {
    if (std::isnan(values[i])) return detail::infinity<double>;
    largest = std::max(largest, std::abs(reference[i]));
    worst = std::max(worst, std::abs(values[i] - reference[i]));
  }
  return worst / largest / (static_cast<double>(reference.size()) * detail::epsilon<Real>);
}

template <class T>
std::vector<double> lapack_values(const HostBatch<T>& batch, std::int64_t b) {
  const int n = batch.sizes[b];
  std::vector<std::complex<double>> a;
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i) {
      a.emplace_back(detail::real_part(batch(b, i, j)), detail::imaginary_part(batch(b, i, j)));
    }
  }
  std::vector<double> values(n);
  REQUIRE(LAPACKE_zheev(LAPACK_COL_MAJOR, 'N', 'L', n, a.data(), n, values.data()) == 0);
  return values;
}

/// Whether the `length` items from `index * length` on have the same bits.
template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b, std::int64_t index,
               std::int64_t length) {
  const void* left = a.data() + (index * length);
  const void* right = b.data() + (index * length);
  return std::memcmp(left, right, length * sizeof(T)) == 0;
}

template <class T>
bool all_nan(const std::vector<T>& items, std::int64_t index, std::int64_t length) {
  const T* first = items.data() + (index * length);
  return std::all_of(first, first + length,
                     [](const T& x) { return std::isnan(detail::real_part(x)); });
}

}  // namespace spikelet::test::eigen
