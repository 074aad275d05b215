// A product checked where it lies, in double precision: the sweep's are too large for one thread.
#pragma once

#include <harness/device_loop.hpp>
#include <harness/host_data.hpp>
#include <spikelet/detail/common/strided.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
#include <spmv/workloads.hpp>

#include <cstdint>

namespace spikelet::perf::spmv_job {

/// (row, vector)
template <class T>
auto as_vectors(const DeviceVector<T>& items, const Product& product) {
  const std::size_t count = product.vectors;
  const std::size_t rows = items.size() / count;
  return Kokkos::View<T**, Kokkos::LayoutStride, Memory>(
      items.data(), product.interleaved ? Kokkos::LayoutStride(rows, count, count, 1)
                                        : Kokkos::LayoutStride(rows, 1, count, rows));
}

struct Tally {
  double sum;
  double size;  ///< the sum of the terms' magnitudes
  double terms;
};

template <class T>
struct ProductCheck {
  const int* offsets;
  const int* columns;
  const T* values;
  detail::Strided<const T, 2> x;
  detail::Strided<const T, 2> y;
  Tally* by_column;   ///< for a transposed product of one vector; null otherwise
  std::int64_t size;  ///< of a block

  /// Adds a row's terms to `by_column`.
  KOKKOS_FUNCTION void scatter(std::int64_t row) const {
    for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
      const double term = static_cast<double>(values[entry]) * x(row, 0);
      Tally& tally = by_column[columns[entry]];
      Kokkos::atomic_add(&tally.sum, term);
      Kokkos::atomic_add(&tally.size, Kokkos::abs(term));
      Kokkos::atomic_add(&tally.terms, 1.0);
    }
  }

  KOKKOS_FUNCTION Tally gather(std::int64_t row, std::int64_t vector) const {
    Tally tally{0, 0, 0};
    for (int entry = offsets[row / size]; entry < offsets[(row / size) + 1]; ++entry) {
      const T* line = values + (((entry * size) + (row % size)) * size);
      for (int j = 0; j < size; ++j) {
        const double term = static_cast<double>(line[j]) * x((columns[entry] * size) + j, vector);
        tally.sum += term;
        tally.size += Kokkos::abs(term);
        ++tally.terms;
      }
    }
    return tally;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t item, double& largest) const {
    const std::int64_t row = item / y.extent[1];
    const std::int64_t vector = item % y.extent[1];
    const Tally tally = by_column != nullptr ? by_column[row] : gather(row, vector);
    const double error = Kokkos::abs(y(row, vector) - tally.sum) /
                         (tally.size + detail::smallest_normal<T>) / (tally.terms + 8);
    largest = Kokkos::fmax(largest, finite_or_infinity(error));
  }
};

template <class T>
struct ScatterTerms {
  ProductCheck<T> check;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const { check.scatter(row); }
};

/// The largest error of y = op(A) x over (n + 8) times the size of a row's n terms, which the
/// manual bounds by epsilon. The product and this check each use up at most half of that.
template <class T>
double product_error(const DeviceCsr<T>& matrix, const DeviceVector<T>& x, const DeviceVector<T>& y,
                     const Product& product) {
  const DeviceVector<Tally> by_column("spikelet::perf::tallies", product.transposed ? y.size() : 0);
  const ProductCheck<T> check{matrix.offsets.data(),
                              matrix.indices.data(),
                              matrix.values.data(),
                              detail::as_input<2>(as_vectors(x, product)),
                              detail::as_input<2>(as_vectors(y, product)),
                              product.transposed ? by_column.data() : nullptr,
                              product.block_size};
  if (product.transposed) {
    detail::launch_range("spikelet::perf::scatter", Exec(), matrix.view.rows,
                         ScatterTerms<T>{check});
  }
  return largest_over(static_cast<std::int64_t>(y.size()), check);
}

}  // namespace spikelet::perf::spmv_job
