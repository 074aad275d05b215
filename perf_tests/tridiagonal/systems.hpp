// Tridiagonal systems on the host, their way to the device, and their backward errors. The tests
// use them too.
#pragma once

#include <harness/host_data.hpp>
#include <spikelet/detail/common/arithmetic.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <vector>

namespace spikelet::perf::tridiagonal {

/// Each array holds one system after another. With one matrix, all systems share it.
template <class T>
struct Systems {
  std::int64_t rows = 0;
  std::int64_t count = 1;
  std::int64_t matrices = 1;
  std::vector<T> lower{};
  std::vector<T> diag{};
  std::vector<T> upper{};
  std::vector<T> b{};

  std::int64_t matrix_start(std::int64_t system) const { return matrices == 1 ? 0 : system * rows; }
};

template <class T>
Systems<T> random_systems(std::int64_t rows, std::int64_t count, std::int64_t matrices,
                          std::uint64_t seed = 1) {
  Random random(seed);
  return {rows,
          count,
          matrices,
          random.vector<T>(rows * matrices),
          random.vector<T>(rows * matrices),
          random.vector<T>(rows * matrices),
          random.vector<T>(rows * count)};
}

/// From `count` runs of `length` values to `length` runs of `count`.
template <class T>
std::vector<T> transposed(const std::vector<T>& values, std::int64_t length, std::int64_t count) {
  constexpr std::int64_t block = 16;
  std::vector<T> result(values.size());
  for (std::int64_t start = 0; start < count; start += block) {
    for (std::int64_t i = 0; i < length; ++i) {
      for (std::int64_t j = start; j < std::min(count, start + block); ++j) {
        result[(i * count) + j] = values[(j * length) + i];
      }
    }
  }
  return result;
}

/// A (row, system) array on the device.
template <class T>
struct DeviceArray {
  using View = Kokkos::View<T**, Kokkos::LayoutStride, Memory>;

  bool interleaved;
  DeviceVector<T> storage;
  View view;

  /// With `stored` = 1, every system sees the same values.
  DeviceArray(const std::vector<T>& values, std::int64_t rows, std::int64_t count,
              std::int64_t stored, bool interleave)
      : interleaved(interleave && stored > 1),
        storage(interleaved ? to_device(transposed(values, rows, stored)) : to_device(values)) {
    const std::int64_t step = interleaved ? 1 : rows;
    view = View(storage.data(),
                Kokkos::LayoutStride(rows, interleaved ? stored : 1, count, stored > 1 ? step : 0));
  }

  std::vector<T> download() const {
    if (!interleaved) return to_host(storage);
    return transposed(to_host(storage), view.extent(1), view.extent(0));
  }
};

/// `x` starts as NaN, so that an entry that is not written shows.
template <class T>
struct DeviceSystems {
  DeviceArray<T> lower;
  DeviceArray<T> diag;
  DeviceArray<T> upper;
  DeviceArray<T> b;
  DeviceArray<T> x;

  DeviceSystems(const Systems<T>& host, bool interleaved)
      : lower(host.lower, host.rows, host.count, host.matrices, interleaved),
        diag(host.diag, host.rows, host.count, host.matrices, interleaved),
        upper(host.upper, host.rows, host.count, host.matrices, interleaved),
        b(host.b, host.rows, host.count, host.count, interleaved),
        x(std::vector<T>(host.b.size(), T(detail::not_a_number<T>)), host.rows, host.count,
          host.count, interleaved) {}
};

/// |b - op(A) x| / (|op(A)| |x| + |b|) in the maximum norm, worked out in extended precision.
/// Infinite unless every term is finite.
template <class T>
double backward_error(const Systems<T>& systems, const std::vector<T>& solutions,
                      std::int64_t system, bool periodic = false, Op op = Op::plain) {
  const std::int64_t rows = systems.rows;
  const std::int64_t start = systems.matrix_start(system);
  const T* x = solutions.data() + (system * rows);
  const auto entry = [&](const std::vector<T>& band, std::int64_t row) {
    const T value = band[start + row];
    return widen(op == Op::conjugate_transposed ? detail::conjugate(value) : value);
  };
  long double residual = 0;
  long double matrix_norm = 0;
  long double x_norm = 0;
  long double b_norm = 0;
  for (std::int64_t i = 0; i < rows; ++i) {
    const std::int64_t previous = i > 0 ? i - 1 : rows - 1;
    const std::int64_t next = i + 1 < rows ? i + 1 : 0;
    Wide<T> left = op == Op::plain ? entry(systems.lower, i) : entry(systems.upper, previous);
    Wide<T> right = op == Op::plain ? entry(systems.upper, i) : entry(systems.lower, next);
    if (!periodic && i == 0) left = 0;
    if (!periodic && next == 0) right = 0;
    const Wide<T> middle = entry(systems.diag, i);
    const Wide<T> b = widen(systems.b[(system * rows) + i]);
    const long double error = std::abs(b - (left * widen(x[previous])) - (middle * widen(x[i])) -
                                       (right * widen(x[next])));
    if (!std::isfinite(error)) return detail::infinity<double>;
    residual = std::max(residual, error);
    matrix_norm = std::max(matrix_norm, std::abs(left) + std::abs(middle) + std::abs(right));
    x_norm = std::max(x_norm, std::abs(widen(x[i])));
    b_norm = std::max(b_norm, std::abs(b));
  }
  return residual == 0 ? 0 : static_cast<double>(residual / ((matrix_norm * x_norm) + b_norm));
}

}  // namespace spikelet::perf::tridiagonal
