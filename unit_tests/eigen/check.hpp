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
#include <numeric>
#include <optional>
#include <type_traits>
#include <vector>

namespace spikelet::test::eigen {

using namespace spikelet::perf::eigen;

/// Runs a device's size classes on any back end: in one scalar, since each takes long to compile.
using DeviceClassesDriver = detail::eigen::Driver<
    double, Exec,
    std::conditional_t<on_gpu, detail::DefaultTuning, detail::eigen::DeviceTuning<Exec, double>>>;

/// Runs the class of a device's largest matrices at any size, on any back end.
template <class T>
using LargestClassDriver =
    detail::eigen::Driver<T, Exec, detail::eigen::SizeClasses<detail::eigen::LargestClass<T>>>;

/// Its statuses start as one that the eigensolver never gives.
template <class T>
struct DeviceBatch : DeviceProblem<T> {
  explicit DeviceBatch(const HostBatch<T>& batch,
                       std::optional<std::int64_t> columns = std::nullopt)
      : DeviceProblem<T>(to_device(batch.entries), batch.count(), batch.n, columns) {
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
  const DeviceBatch<T> device(batch, options.count.value_or(batch.n - options.first));
  const auto solver = solver_for(batch, options);
  solver.solve(Exec(), device.a, device.w, device.v, device.status);
  return device.pairs();
}

/// A device build runs these shapes in every other test.
template <class Driver = DeviceClassesDriver>
Eigenpairs<double> solve_with_device_classes(const HostBatch<double>& batch,
                                             std::optional<int> sweep_limit = std::nullopt) {
  const std::vector<std::int64_t> sizes(batch.sizes.begin(), batch.sizes.end());
  Driver driver("test", Exec(), sizes, batch.n, {});
  if (sweep_limit) driver.set_sweep_limit(*sweep_limit);
  const DeviceBatch<double> device(batch);
  const auto vectors = detail::as_output<3>(device.v);
  driver.solve(Exec(), detail::as_input<3>(device.a), detail::as_output<2>(device.w), &vectors,
               detail::as_output<1>(device.status));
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
void check_pairs(const HostBatch<T>& batch, const Eigenpairs<T>& pairs,
                 const Metrics<T>* metrics = nullptr, int first = 0) {
  for (std::int64_t b = 0; b < batch.count(); ++b) {
    CAPTURE(b, batch.sizes[b]);
    CHECK(pairs.status[b] == Status::ok);
    CHECK(eigen_error(batch, pairs, b, metrics, first) < error_bound);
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
std::vector<std::complex<double>> for_lapack(const HostBatch<T>& batch, std::int64_t b) {
  std::vector<std::complex<double>> a;
  for (int j = 0; j < batch.sizes[b]; ++j) {
    for (int i = 0; i < batch.sizes[b]; ++i) {
      a.emplace_back(detail::real_part(batch(b, i, j)), detail::imaginary_part(batch(b, i, j)));
    }
  }
  return a;
}

template <class T>
std::vector<double> lapack_values(const HostBatch<T>& batch, std::int64_t b) {
  const int n = batch.sizes[b];
  auto a = for_lapack(batch, b);
  std::vector<double> values(n);
  REQUIRE(LAPACKE_zheevd(LAPACK_COL_MAJOR, 'N', 'L', n, a.data(), n, values.data()) == 0);
  return values;
}

/// The 1-norm of X Y - Z over n eps |X| |Y|, for matrix b of each.
template <class T>
double product_error(const HostBatch<T>& x, const HostBatch<T>& y, const HostBatch<T>& z,
                     std::int64_t b) {
  const int n = x.sizes[b];
  const auto norm = [&](const auto& entry) {
    long double largest = 0;
    for (int j = 0; j < n; ++j) {
      long double sum = 0;
      for (int i = 0; i < n; ++i) sum += std::abs(entry(i, j));
      if (std::isnan(sum)) return sum;
      largest = std::max(largest, sum);
    }
    return largest;
  };
  const long double difference = norm([&](int i, int j) {
    Wide<T> sum = -widen(z(b, i, j));
    for (int k = 0; k < n; ++k) sum += widen(x(b, i, k)) * widen(y(b, k, j));
    return sum;
  });
  if (difference == 0) return 0;
  return static_cast<double>(difference / (n * detail::epsilon<T>) /
                             norm([&](int i, int j) { return widen(x(b, i, j)); }) /
                             norm([&](int i, int j) { return widen(y(b, i, j)); }));
}

/// Matrices `picks` of the batch with the batch fastest, and NaN wherever a solver must not read.
template <class T>
std::vector<T> triangles_with_batch_fastest(const HostBatch<T>& batch, bool upper,
                                            const std::vector<std::int64_t>& picks) {
  std::vector<T> entries;
  entries.reserve(picks.size() * batch.n * batch.n);
  for (int j = 0; j < batch.n; ++j) {
    for (int i = 0; i < batch.n; ++i) {
      for (const std::int64_t k : picks) {
        const bool read = std::max(i, j) < batch.sizes[k] && (upper ? i <= j : i >= j);
        entries.push_back(read ? batch(k, i, j) : detail::eigen::failed_value<T>());
        if constexpr (detail::is_complex<T>) {
          if (i == j) entries.back().imag(detail::not_a_number<T>);
        }
      }
    }
  }
  return entries;
}

template <class T>
std::vector<T> triangles_with_batch_fastest(const HostBatch<T>& batch, bool upper) {
  std::vector<std::int64_t> all(batch.count());
  std::iota(all.begin(), all.end(), 0);
  return triangles_with_batch_fastest(batch, upper, all);
}

template <class T>
std::vector<T> with_batch_slowest(const std::vector<T>& items, std::int64_t count) {
  std::vector<T> turned(items.size());
  for (std::int64_t k = 0; k < std::ssize(items); ++k) {
    turned[(k % count * (std::ssize(items) / count)) + (k / count)] = items[k];
  }
  return turned;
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
