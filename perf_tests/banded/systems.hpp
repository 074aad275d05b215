// A batch of band or block-tridiagonal systems on the device, and the check of its answers.
#pragma once

#include <harness/device_loop.hpp>
#include <spikelet/banded.hpp>

#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace spikelet::perf::banded {

struct Sizes {
  std::int64_t systems = 1;
  std::int64_t rows = 0;  ///< or block rows
  Bandwidths widths{1, 1};
  int block = 0;  ///< 0 for a band
  bool interleaved = false;
  bool shares_matrix = false;
  bool periodic = false;

  KOKKOS_FUNCTION int block_rows() const { return block > 0 ? block : 1; }
  KOKKOS_FUNCTION int diagonals() const { return widths.lower + widths.upper + 1; }
  KOKKOS_FUNCTION std::int64_t unknowns() const { return rows * block_rows(); }
  std::int64_t matrices() const { return shares_matrix ? 1 : systems; }
  std::int64_t matrix_values() const { return unknowns() * diagonals() * block_rows(); }
  /// Of the inputs and outputs.
  std::int64_t values() const {
    return (matrices() * matrix_values()) + (2 * systems * unknowns());
  }

  std::string name() const {
    std::string text = block > 0 ? std::to_string(rows) + " blocks of " + std::to_string(block)
                                 : "m = " + std::to_string(rows) +
                                       ", kl = " + std::to_string(widths.lower) +
                                       ", ku = " + std::to_string(widths.upper);
    if (periodic) text += ", periodic";
    if (systems == 1) return text;
    return text + ", " + std::to_string(systems) +
           (shares_matrix ? " right-hand sides" : " systems") +
           (interleaved ? ", interleaved" : ", contiguous");
  }
};

/// The arrays are (system, row, ...) in `LayoutLeft` if interleaved, and else in `LayoutRight`. The
/// three of a block-tridiagonal matrix follow each other.
template <class T>
struct Systems {
  Sizes sizes;
  detail::Strided<T, 5> matrix;  ///< (system, row, diagonal, i, j)
  detail::Strided<T, 3> b;       ///< (system, row, i)
  detail::Strided<T, 3> x;
  DeviceVector<T> matrix_storage;
  DeviceVector<T> b_storage;
  DeviceVector<T> x_storage;

  explicit Systems(const Sizes& given) : sizes(given) {
    const auto allocate = [](std::int64_t count) {
      return detail::allocate<T>(Exec(), "spikelet::perf::banded", count);
    };
    matrix_storage = allocate(sizes.matrices() * sizes.matrix_values());
    b_storage = allocate(sizes.systems * sizes.unknowns());
    x_storage = allocate(sizes.systems * sizes.unknowns());
    const std::int64_t n = sizes.block_rows();
    const std::int64_t rows = sizes.rows;
    const std::int64_t count = sizes.systems;
    const std::int64_t own = sizes.matrices();
    b = {b_storage.data(), {count, rows, n}, {rows * n, n, 1}};
    matrix = {matrix_storage.data(),
              {count, rows, sizes.diagonals(), n, n},
              {rows * n * n, n * n, own * rows * n * n, n, 1}};
    if (sizes.interleaved) {
      b = {b.data, {count, rows, n}, {1, count, count * rows}};
      matrix.stride[0] = 1;
      matrix.stride[1] = own;
      matrix.stride[3] = own * rows;
      matrix.stride[4] = own * rows * n;
    } else if (sizes.block == 0) {
      matrix.stride[0] = rows * sizes.diagonals();
      matrix.stride[1] = sizes.diagonals();
      matrix.stride[2] = 1;
    }
    if (sizes.shares_matrix) matrix.stride[0] = 0;
    x = b;
    x.data = x_storage.data();
  }

  /// Uniform in (-1, 1).
  void fill(Random& random) const {
    for (const auto* storage : {&matrix_storage, &b_storage}) {
      Kokkos::parallel_for("spikelet::perf::fill", Range(0, storage->size()),
                           FillUniform<T>{storage->data(), random.bits()});
    }
  }

  auto bands() const { return view_of<T***>(matrix, 0, 0, 1, 2); }
  auto blocks(int diagonal) const {
    return view_of<T****>(matrix, diagonal * matrix.stride[2], 0, 1, 3, 4);
  }
  static auto band_side(const detail::Strided<T, 3>& side) { return view_of<T**>(side, 0, 0, 1); }
  static auto block_side(const detail::Strided<T, 3>& side) {
    return view_of<T***>(side, 0, 0, 1, 2);
  }

 private:
  template <class Data, class Array, class... Axes>
  static auto view_of(const Array& array, std::int64_t offset, Axes... axes) {
    Kokkos::LayoutStride layout;
    int place = 0;
    for (const int axis : {axes...}) {
      layout.dimension[place] = array.extent[axis];
      layout.stride[place++] = array.stride[axis];
    }
    return Kokkos::View<Data, Kokkos::LayoutStride, Memory>(array.data + offset, layout);
  }
};

/// The backward error of each system, worked out in double.
template <class T>
struct BackwardErrors {
  using Wider = std::conditional_t<detail::is_complex<T>, Kokkos::complex<double>, double>;

  Sizes sizes;
  detail::Strided<T, 5> matrix;
  detail::Strided<T, 3> b;
  detail::Strided<T, 3> x;
  double* errors;

  KOKKOS_FUNCTION void operator()(std::int64_t system) const {
    const auto raise = [](double& largest, double size) {
      largest = Kokkos::max(largest, finite_or_infinity(size));
    };
    const int n = sizes.block_rows();
    double residual = 0, matrix_size = 0, x_size = 0, b_size = 0;
    for (std::int64_t row = 0; row < sizes.rows; ++row) {
      for (int i = 0; i < n; ++i) {
        Wider left = Wider(b(system, row, i));
        raise(b_size, Kokkos::abs(left));
        raise(x_size, Kokkos::abs(Wider(x(system, row, i))));
        double size = 0;
        for (int d = 0; d < sizes.diagonals(); ++d) {
          std::int64_t column = row + d - sizes.widths.lower;
          if (sizes.periodic) column = (column + (max_bandwidth * sizes.rows)) % sizes.rows;
          if (column < 0 || column >= sizes.rows) continue;
          for (int j = 0; j < n; ++j) {
            const Wider entry = Wider(matrix(system, row, d, i, j));
            left -= entry * Wider(x(system, column, j));
            size += Kokkos::abs(entry);
          }
        }
        raise(matrix_size, size);
        raise(residual, Kokkos::abs(left));
      }
    }
    errors[system] =
        residual == 0 ? 0 : finite_or_infinity(residual / ((matrix_size * x_size) + b_size));
  }
};

template <class T>
std::vector<double> backward_errors(const Systems<T>& systems) {
  const auto errors =
      detail::allocate<double>(Exec(), "spikelet::perf::errors", systems.sizes.systems);
  Kokkos::parallel_for(
      "spikelet::perf::backward_errors", Range(0, systems.sizes.systems),
      BackwardErrors<T>{systems.sizes, systems.matrix, systems.b, systems.x, errors.data()});
  return to_host(errors);
}

}  // namespace spikelet::perf::banded
