// A batch of dense matrices and its eigenpairs on the host. The tests use them too.
#pragma once

#include <harness/host_data.hpp>
#include <spikelet/core/status.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace spikelet::perf::eigen {

/// Column-major matrices, each in the corner of its own n x n.
template <class T>
struct HostBatch {
  std::int64_t n = 0;
  std::vector<int> sizes;
  std::vector<T> entries;

  HostBatch(std::int64_t count, std::int64_t extent)
      : n(extent), sizes(count, static_cast<int>(extent)), entries(count * extent * extent) {}

  std::int64_t count() const { return static_cast<std::int64_t>(sizes.size()); }
  bool is_uniform() const { return std::count(sizes.begin(), sizes.end(), n) == count(); }

  T& operator()(std::int64_t b, std::int64_t i, std::int64_t j) {
    return entries[(((b * n) + j) * n) + i];
  }
  const T& operator()(std::int64_t b, std::int64_t i, std::int64_t j) const {
    return entries[(((b * n) + j) * n) + i];
  }

  /// Sets an entry and its mirror image.
  void set(std::int64_t b, std::int64_t i, std::int64_t j, const T& value) {
    (*this)(b, i, j) = i == j ? T(detail::real_part(value)) : value;
    (*this)(b, j, i) = detail::conjugate((*this)(b, i, j));
  }
};

template <class T>
struct Eigenpairs {
  std::vector<RealOf<T>> values;  ///< as many for each matrix
  std::vector<T> vectors;         ///< as many columns of n for each matrix
  std::vector<Status> status;
};

template <class T>
HostBatch<T> random_batch(std::int64_t count, std::int64_t n, std::uint64_t seed = 1) {
  HostBatch<T> batch(count, n);
  Random random(seed);
  for (std::int64_t b = 0; b < count; ++b) {
    for (std::int64_t j = 0; j < n; ++j) {
      for (std::int64_t i = j; i < n; ++i) batch.set(b, i, j, random.uniform<T>());
    }
  }
  return batch;
}

template <class T>
using MatricesView = Kokkos::View<T***, Kokkos::LayoutStride, Memory>;
template <class T>
using ValuesView = Kokkos::View<T**, Kokkos::LayoutRight, Memory>;

/// Does not own `storage`.
template <class T>
MatricesView<T> column_major(const DeviceVector<T>& storage, std::int64_t count, std::int64_t n,
                             std::optional<std::int64_t> columns = std::nullopt) {
  const std::int64_t width = columns.value_or(n);
  return MatricesView<T>(storage.data(), Kokkos::LayoutStride(count, n * width, n, 1, width, n));
}

/// Column-major matrices, and room for `columns` eigenpairs of each: by default, all.
template <class T>
struct DeviceProblem {
  DeviceVector<T> entries;
  DeviceVector<T> metric_entries;
  DeviceVector<T> vectors;
  MatricesView<T> a;
  MatricesView<T> metrics;  ///< none in a standard problem
  MatricesView<T> v;
  ValuesView<RealOf<T>> w;
  DeviceVector<Status> status;

  DeviceProblem(const DeviceVector<T>& matrices, std::int64_t count, std::int64_t n,
                std::optional<std::int64_t> columns = std::nullopt)
      : entries(matrices),
        vectors("spikelet::perf::vectors", count * n * columns.value_or(n)),
        a(column_major(entries, count, n)),
        v(column_major(vectors, count, n, columns)),
        w("spikelet::perf::values", count, columns.value_or(n)),
        status("spikelet::perf::status", count) {}

  void set_metrics(const DeviceVector<T>& matrices) {
    metric_entries = matrices;
    metrics = MatricesView<T>(matrices.data(), a.layout());
  }

  Eigenpairs<T> pairs() const { return {to_host(w), to_host(vectors), to_host(status)}; }
};

}  // namespace spikelet::perf::eigen
