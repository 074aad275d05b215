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
#include <type_traits>
#include <vector>

namespace spikelet::test::eigen {

using namespace spikelet::perf::eigen;

/// Runs a device's size classes on any back end: in one scalar, since each takes long to compile.
using DeviceClassesDriver = detail::eigen::Driver<
    double, Exec,
    std::conditional_t<on_gpu, detail::DefaultTuning, detail::eigen::DeviceTuning<Exec, double>>>;

/// Its statuses start as one that the eigensolver never gives.
template <class T>
struct DeviceBatch : DeviceProblem<T> {
  explicit DeviceBatch(const HostBatch<T>& batch)
      : DeviceProblem<T>(to_device(batch.entries), batch.count(), batch.n) {
    this->status = to_device(std::vector<Status>(batch.count(), Status::singular));
  }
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

/// tred1 and QL, each in place, and the back-transformation.
template <class T>
Eigenpairs<T> solve_in_steps(const HostBatch<T>& batch) {
  const Exec exec;
  const DeviceBatch<T> x(batch);
  const ValuesView<RealOf<T>> e("e", batch.count(), batch.n - 1);
  const auto solver = solver_for(batch);
  solver.tred1(exec, x.a, x.w, e, x.a, x.status);
  CHECK(find_failures(exec, x.status).count == 0);
  solver.tridiagonal_ql(exec, x.w, e, x.w, x.v, x.status);
  solver.back_transform(exec, x.a, x.v);
  return x.pairs();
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

template <class T>
bool same_bits(const T* a, const T* b, std::int64_t length) {
  const void* left = a;
  const void* right = b;
  return length == 0 || std::memcmp(left, right, length * sizeof(T)) == 0;
}

/// The same, for the `length` items from `index * length` on.
template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b, std::int64_t index,
               std::int64_t length) {
  return same_bits(a.data() + (index * length), b.data() + (index * length), length);
}

template <class T>
bool all_nan(const T* first, std::int64_t length) {
  return std::all_of(first, first + length,
                     [](const T& x) { return std::isnan(detail::real_part(x)); });
}

template <class T>
bool all_nan(const std::vector<T>& items, std::int64_t index, std::int64_t length) {
  return all_nan(items.data() + (index * length), length);
}

}  // namespace spikelet::test::eigen
