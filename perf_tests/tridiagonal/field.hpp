// The lines of a field of rank 2 or 3, made and checked on the device: the sweep's are too large
// for one thread.
#pragma once

#include <harness/device_loop.hpp>
#include <harness/host_data.hpp>
#include <spikelet/core/status.hpp>
#include <spikelet/detail/common/strided.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

#include <array>
#include <cstdint>
#include <string>

namespace spikelet::perf::tridiagonal {

/// A packed array whose lines along `axis` are systems. At rank 2, the last extent is 1.
struct Grid {
  using Strides = std::array<std::int64_t, 3>;

  int rank = 3;
  std::array<std::int64_t, 3> extent{1, 1, 1};
  int axis = 0;
  bool left = true;  ///< the first index runs fastest, not the last

  std::int64_t points() const { return extent[0] * extent[1] * extent[2]; }
  std::int64_t rows() const { return extent[axis]; }
  std::int64_t lines() const { return points() / rows(); }

  Strides strides() const {
    return left ? Strides{1, extent[0], extent[0] * extent[1]}
                : Strides{extent[1] * extent[2], extent[2], 1};
  }

  std::string name() const {
    return std::to_string(extent[0]) + " x " + std::to_string(extent[1]) +
           (rank == 3 ? " x " + std::to_string(extent[2]) : "") + ", axis " + std::to_string(axis) +
           (left ? ", LayoutLeft" : ", LayoutRight");
  }
};

/// Values over a grid. A stride of 0 shares them along its axis.
template <class T>
struct GridArray {
  Grid grid;
  Grid::Strides stride;
  DeviceVector<T> storage;

  GridArray(const Grid& shape, const Grid::Strides& strides) : grid(shape), stride(strides) {
    std::int64_t count = 1;
    for (int axis = 0; axis < 3; ++axis) count += (grid.extent[axis] - 1) * stride[axis];
    storage = detail::allocate<T>(Exec(), "spikelet::perf::field", count);
  }

  /// Uniform within 1 of `shift`.
  void fill(std::uint64_t seed, T shift = 0) const {
    detail::launch_range("spikelet::perf::fill", Exec(), storage.size(),
                         FillUniform<T>{storage.data(), seed, shift});
  }

  auto rank3() const {
    const auto& n = grid.extent;
    return Kokkos::View<T***, Kokkos::LayoutStride, Memory>(
        storage.data(), Kokkos::LayoutStride(n[0], stride[0], n[1], stride[1], n[2], stride[2]));
  }
  auto rank2() const {
    const auto& n = grid.extent;
    return Kokkos::View<T**, Kokkos::LayoutStride, Memory>(
        storage.data(), Kokkos::LayoutStride(n[0], stride[0], n[1], stride[1]));
  }

  /// The row first, and then the axes that count systems.
  detail::Strided<const T, 3> by_line() const {
    const int first = grid.axis == 0 ? 1 : 0;
    const int second = grid.axis == 2 ? 1 : 2;
    return {storage.data(),
            {grid.rows(), grid.extent[first], grid.extent[second]},
            {stride[grid.axis], stride[first], stride[second]}};
  }
};

template <class T>
struct Field {
  GridArray<T> lower, diag, upper, b, x;
  bool periodic = false;

  /// Values in (-1, 1).
  Field(const Grid& grid, const Grid::Strides& band_strides, Random& random)
      : lower(grid, band_strides),
        diag(grid, band_strides),
        upper(grid, band_strides),
        b(grid, grid.strides()),
        x(grid, grid.strides()) {
    for (const auto* array : {&lower, &diag, &upper, &b}) array->fill(random.bits());
    forget_solution();
  }

  void make_dominant(Random& random) const { diag.fill(random.bits(), 4); }
  void forget_solution() const { Kokkos::deep_copy(x.storage, detail::not_a_number<T>); }

  const Grid& grid() const { return x.grid; }
  double bytes() const {
    return sizeof(T) * ((3.0 * diag.storage.size()) + (2.0 * x.storage.size()));
  }
};

/// One line's maximum norms.
struct Norms {
  double residual, matrix, x, b;
};

/// A thread takes a stretch of a line, since a few lines may be very long.
template <class T>
struct FindNorms {
  static constexpr std::int64_t stretch = 1024;

  detail::Strided<const T, 3> lower, diag, upper, b, x;
  bool periodic;
  Norms* norms;

  KOKKOS_FUNCTION void operator()(std::int64_t task) const {
    const std::int64_t rows = x.extent[0];
    const std::int64_t lines = x.extent[1] * x.extent[2];
    const std::int64_t line = task % lines;
    const std::int64_t j = line / x.extent[2];
    const std::int64_t k = line % x.extent[2];
    const std::int64_t first = task / lines * stretch;
    Norms own{0, 0, 0, 0};
    for (std::int64_t i = first; i < rows && i < first + stretch; ++i) {
      const double left = periodic || i > 0 ? lower(i, j, k) : 0;
      const double right = periodic || i + 1 < rows ? upper(i, j, k) : 0;
      const double middle = diag(i, j, k);
      const double side = b(i, j, k);
      const double value = x(i, j, k);
      const double error = side - (left * x(i > 0 ? i - 1 : rows - 1, j, k)) - (middle * value) -
                           (right * x(i + 1 < rows ? i + 1 : 0, j, k));
      own.residual = Kokkos::fmax(own.residual, finite_or_infinity(Kokkos::abs(error)));
      own.matrix =
          Kokkos::fmax(own.matrix, Kokkos::abs(left) + Kokkos::abs(middle) + Kokkos::abs(right));
      own.x = Kokkos::fmax(own.x, Kokkos::abs(value));
      own.b = Kokkos::fmax(own.b, Kokkos::abs(side));
    }
    Kokkos::atomic_max(&norms[line].residual, own.residual);
    Kokkos::atomic_max(&norms[line].matrix, own.matrix);
    Kokkos::atomic_max(&norms[line].x, own.x);
    Kokkos::atomic_max(&norms[line].b, own.b);
  }
};

struct Verdict {
  double error;              ///< the largest backward error, but for the lines with a zero pivot
  std::int64_t singular;     ///< lines called singular
  std::int64_t zero_pivots;  ///< those of them whose x is outside the bound
  std::int64_t failed;       ///< lines with another status that is not ok
};

struct JudgeLines {
  using value_type = Verdict;

  const Norms* norms;
  const Status* statuses;
  double bound;

  KOKKOS_FUNCTION static void init(Verdict& verdict) { verdict = Verdict{0, 0, 0, 0}; }
  KOKKOS_FUNCTION static void join(Verdict& verdict, const Verdict& other) {
    verdict.error = Kokkos::fmax(verdict.error, other.error);
    verdict.singular += other.singular;
    verdict.zero_pivots += other.zero_pivots;
    verdict.failed += other.failed;
  }
  KOKKOS_FUNCTION void operator()(std::int64_t line, Verdict& verdict) const {
    const Norms own = norms[line];
    const double error = finite_or_infinity(own.residual / ((own.matrix * own.x) + own.b));
    const Status status = statuses != nullptr ? statuses[line] : Status::ok;
    const bool singular = status == Status::singular;
    const bool zero_pivot = singular && error > bound;
    join(verdict,
         Verdict{zero_pivot ? 0 : error, singular, zero_pivot, !singular && status != Status::ok});
  }
};

/// Backward errors as in `backward_error`, but in double precision. With no statuses, all are ok.
template <class T>
Verdict judge(const Field<T>& field, const Status* statuses, double bound) {
  const Grid& grid = field.grid();
  const DeviceVector<Norms> norms("spikelet::perf::norms", grid.lines());
  detail::launch_range(
      "spikelet::perf::norms", Exec(),
      grid.lines() * (1 + ((grid.rows() - 1) / FindNorms<T>::stretch)),
      FindNorms<T>{field.lower.by_line(), field.diag.by_line(), field.upper.by_line(),
                   field.b.by_line(), field.x.by_line(), field.periodic, norms.data()});
  Verdict verdict{};
  Kokkos::parallel_reduce("spikelet::perf::judge", Range(0, grid.lines()),
                          JudgeLines{norms.data(), statuses, bound}, verdict);
  return verdict;
}

}  // namespace spikelet::perf::tridiagonal
