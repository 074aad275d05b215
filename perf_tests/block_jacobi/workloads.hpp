// The generated input: dense blocks inside a CSR matrix with four more entries a row.
#pragma once

#include <block_jacobi/reference.hpp>
#include <harness/device_loop.hpp>
#include <harness/host_data.hpp>
#include <spikelet/detail/common/strided.hpp>
#include <spikelet/detail/lanes/launch.hpp>

#include <cstdint>

namespace spikelet::perf::jacobi {

struct BlockedMatrix {
  static constexpr int entries_before = 2;  ///< in a row, and as many after the block

  int size;
  std::int64_t blocks;
  std::uint64_t seed = 0;

  KOKKOS_FUNCTION std::int64_t rows() const { return blocks * size; }
  KOKKOS_FUNCTION int row_length() const { return size + (2 * entries_before); }
  KOKKOS_FUNCTION std::int64_t entries() const { return rows() * row_length(); }

  template <class T>
  double block_bytes() const {
    return static_cast<double>(sizeof(T)) * rows() * size;
  }
  template <class T>
  double csr_bytes() const {
    return ((sizeof(T) + 4.0) * entries()) + (4.0 * rows());
  }

  /// The diagonal entry is twice the absolute sum of the others.
  template <class T>
  KOKKOS_FUNCTION void fill_row(std::int64_t row, int* offsets, int* columns, T* values) const {
    const std::int64_t first = row * row_length();
    const std::int64_t first_column = (row / size * size) - entries_before + (2 * rows());
    const auto diagonal = static_cast<int>(row % size) + entries_before;
    double sum = 0;
    for (int i = 0; i < row_length(); ++i) {
      const double value = Random::at(seed + first + i).uniform();
      columns[first + i] = static_cast<int>((first_column + i) % rows());
      values[first + i] = static_cast<RealOf<T>>(value);
      if (i != diagonal) sum += Kokkos::abs(value);
    }
    values[first + diagonal] = static_cast<RealOf<T>>(2 * sum);
    offsets[row + 1] = static_cast<int>(first + row_length());
  }

  template <class T>
  HostCsr<T> on_host() const {
    HostCsr<T> matrix{rows(), rows(), std::vector<int>(rows() + 1), std::vector<int>(entries()),
                      std::vector<T>(entries())};
    for (std::int64_t row = 0; row < rows(); ++row) {
      fill_row(row, matrix.offsets.data(), matrix.indices.data(), matrix.values.data());
    }
    return matrix;
  }
};

template <class T>
DeviceVector<T> device_items(std::int64_t count) {
  return detail::allocate<T>(Exec(), "spikelet::perf::data", count);
}

/// The matrix and a right-hand side, made on the device.
template <class T>
struct Workload : BlockedMatrix {
  DeviceVector<int> offsets, columns;
  DeviceVector<T> values, b;

  struct Fill {
    BlockedMatrix shape;
    int* offsets;
    int* columns;
    T* values;
    T* b;

    KOKKOS_FUNCTION void operator()(std::int64_t row) const {
      if (row == 0) offsets[0] = 0;
      shape.fill_row(row, offsets, columns, values);
      b[row] = Random::at(shape.seed + shape.entries() + row).template uniform<T>();
    }
  };

  explicit Workload(BlockedMatrix shape)
      : BlockedMatrix(shape),
        offsets(device_items<int>(rows() + 1)),
        columns(device_items<int>(entries())),
        values(device_items<T>(entries())),
        b(device_items<T>(rows())) {
    detail::launch_range("spikelet::perf::fill", Exec(), rows(),
                         Fill{shape, offsets.data(), columns.data(), values.data(), b.data()});
  }

  CsrView<T, int, int, Memory> csr() const { return {rows(), offsets, columns, values}; }

  /// cond times the inverse's error. Dominance keeps cond near 3, and under 50 for the rare row
  /// whose entries are all small.
  double residual_bound(BlockFormat format = BlockFormat::full) const {
    const double condition = size >= 32 ? 10 : 50;
    return condition * static_cast<double>(error_bound<T>(size, condition, format));
  }

  /// The blocks where they lie in the CSR values: (block, row, column).
  detail::Strided<const T, 3> dense_blocks() const {
    return {values.data() + entries_before,
            {blocks, size, size},
            {std::int64_t{size} * row_length(), row_length(), 1}};
  }
};

/// Column-major matrices, one after another or with the batch as the fastest index.
template <class T>
struct DenseBatch {
  using View =
      Kokkos::View<T***, Kokkos::LayoutStride, Memory, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  DeviceVector<T> storage;
  View view;

  struct Copy {
    detail::Strided<const T, 3> from;
    detail::Strided<T, 3> to;

    KOKKOS_FUNCTION void operator()(std::int64_t row) const {
      const std::int64_t n = to.extent[1];
      for (int j = 0; j < n; ++j) to(row / n, row % n, j) = from(row / n, row % n, j);
    }
  };

  DenseBatch(const Workload<T>& workload, bool interleaved)
      : storage(device_items<T>(workload.rows() * workload.size)) {
    const std::size_t count = workload.blocks;
    const std::size_t n = workload.size;
    view = View(storage.data(), interleaved ? Kokkos::LayoutStride(count, 1, n, count, n, count * n)
                                            : Kokkos::LayoutStride(count, n * n, n, 1, n, n));
    detail::launch_range("spikelet::perf::fill", Exec(), workload.rows(),
                         Copy{workload.dense_blocks(), detail::as_output<3>(view)});
  }
};

/// The largest entry of D X - B over all blocks D. With no B, it is the identity.
template <class T>
struct LargestResidual {
  detail::Strided<const T, 3> blocks;
  detail::Strided<const T, 3> x;
  const T* b;

  KOKKOS_FUNCTION void operator()(std::int64_t row, double& largest) const {
    const std::int64_t n = blocks.extent[1];
    const std::int64_t block = row / n;
    const std::int64_t i = row % n;
    for (int j = 0; j < x.extent[2]; ++j) {
      double sum = b == nullptr ? -static_cast<double>(i == j) : -b[row];
      for (int k = 0; k < n; ++k) sum += static_cast<double>(blocks(block, i, k)) * x(block, k, j);
      largest = Kokkos::fmax(largest, finite_or_infinity(Kokkos::abs(sum)));
    }
  }

  double find() const { return largest_over(blocks.extent[0] * blocks.extent[1], *this); }
};

template <class T>
double inverse_residual(const Workload<T>& workload, const DenseBatch<T>& inverses) {
  return LargestResidual<T>{workload.dense_blocks(), detail::as_input<3>(inverses.view), nullptr}
      .find();
}

template <class T>
double apply_residual(const Workload<T>& workload, const DeviceVector<T>& x) {
  const int n = workload.size;
  return LargestResidual<T>{
      workload.dense_blocks(), {x.data(), {workload.blocks, n, 1}, {n, 1, 0}}, workload.b.data()}
      .find();
}

}  // namespace spikelet::perf::jacobi
