// The generated matrices of SpMV, made where they are used: the largest have 63 million entries.
#pragma once

#include <harness/device_loop.hpp>
#include <harness/host_data.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>

namespace spikelet::perf::spmv_job {

enum class Stream : std::uint8_t { lengths, columns, values, x, y };

KOKKOS_INLINE_FUNCTION std::uint64_t start_of(Stream stream, std::uint64_t seed) {
  return (static_cast<std::uint64_t>(stream) << 48U) + seed;
}

KOKKOS_INLINE_FUNCTION double unit_of(Stream stream, std::uint64_t seed, std::int64_t index) {
  return Random::at(start_of(stream, seed) + index).unit();
}

/// op(A) times `vectors` vectors, which lie one after another unless they are interleaved.
struct Product {
  bool transposed = false;
  int vectors = 1;
  bool interleaved = false;
  int block_size = 1;  ///< over 1, the matrix's `values` hold a block for each entry of its `view`
};

/// A square matrix's pattern. `size` is a stencil grid's edge, or else the number of rows.
struct Pattern {
  enum class Kind : std::uint8_t {
    stencil7,
    stencil27,
    power_law,
    long_row,    ///< the middle row has half of all entries
    empty_runs,  ///< two sixteenths of the rows, far apart, have all the entries
  };
  Kind kind;
  std::int64_t size;
  std::uint64_t seed = 0;

  KOKKOS_FUNCTION bool is_stencil() const {
    return kind == Kind::stencil7 || kind == Kind::stencil27;
  }
  KOKKOS_FUNCTION std::int64_t rows() const { return is_stencil() ? size * size * size : size; }

  /// Writes the columns of a stencil's row, unless `columns` is null, and returns their count.
  KOKKOS_FUNCTION int neighbours(std::int64_t row, int* columns) const {
    const std::int64_t at[3] = {row % size, row / size % size, row / (size * size)};
    int count = 0;
    for (int k = 0; k < 27; ++k) {
      const int move[3] = {(k % 3) - 1, (k / 3 % 3) - 1, (k / 9) - 1};
      int axes_moved = 0;
      bool inside = true;
      for (int axis = 0; axis < 3; ++axis) {
        axes_moved += move[axis] != 0 ? 1 : 0;
        inside = inside && at[axis] + move[axis] >= 0 && at[axis] + move[axis] < size;
      }
      if (!inside || (kind == Kind::stencil7 && axes_moved > 1)) continue;
      if (columns != nullptr) {
        columns[count] = static_cast<int>(row + move[0] + (size * (move[1] + (size * move[2]))));
      }
      ++count;
    }
    return count;
  }

  KOKKOS_FUNCTION std::int64_t length(std::int64_t row) const {
    if (is_stencil()) return neighbours(row, nullptr);
    if (kind == Kind::long_row) return row == size / 2 ? 7 * size : 7;
    if (kind == Kind::empty_runs) return row * 16 / size % 8 == 3 ? 56 : 0;
    const double tail = 4 * Kokkos::pow(unit_of(Stream::lengths, seed, row), -0.75);
    return static_cast<std::int64_t>(Kokkos::fmin(200000.0, tail));
  }
};

struct CountEntries {
  Pattern pattern;
  int* offsets;

  KOKKOS_FUNCTION void operator()(std::int64_t row, std::int64_t& sum, bool is_final) const {
    sum += pattern.length(row);
    if (is_final) offsets[row + 1] = static_cast<int>(sum);
  }
};

struct FillColumns {
  Pattern pattern;
  const int* offsets;
  int* columns;

  /// `i` is a row of a stencil, or else an entry.
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    if (pattern.is_stencil()) {
      pattern.neighbours(i, columns + offsets[i]);
    } else if (pattern.kind == Pattern::Kind::power_law) {
      columns[i] = static_cast<int>(unit_of(Stream::columns, pattern.seed, i) * pattern.size);
    } else {
      columns[i] = static_cast<int>(((i / 7) + (i % 7)) % pattern.size);
    }
  }
};

/// Real numbers in (-1, 1).
template <class T>
DeviceVector<T> uniform_vector(Stream stream, std::int64_t count, std::uint64_t seed = 0) {
  const auto items = detail::allocate<T>(Exec(), "spikelet::perf::uniform", count);
  detail::launch_range("spikelet::perf::fill", Exec(), count,
                       FillUniform<T, RealOf<T>>{items.data(), start_of(stream, seed)});
  return items;
}

template <class T>
DeviceCsr<T> generate(const Pattern& pattern) {
  constexpr std::int64_t limit = std::numeric_limits<int>::max();
  const auto require = [&](bool fits) {
    if (fits) return;
    throw std::invalid_argument("--size " + std::to_string(pattern.size) +
                                " gives a matrix past the limit of 2^31 entries");
  };
  // A lower bound on the entries, before anything is allocated.
  const auto size = static_cast<double>(pattern.size);
  const double per_row = pattern.kind == Pattern::Kind::stencil27 ? 26 : 6;
  require((pattern.is_stencil() ? per_row * size * size * size : 14 * size) <= limit);

  const std::int64_t rows = pattern.rows();
  DeviceCsr<T> matrix{HostCsr<T>{}};
  matrix.offsets = DeviceVector<int>("spikelet::perf::offsets", rows + 1);
  std::int64_t entries = 0;
  Kokkos::parallel_scan("spikelet::perf::count", Kokkos::RangePolicy<Exec>(0, rows),
                        CountEntries{pattern, matrix.offsets.data()}, entries);
  require(entries <= limit);
  matrix.indices = detail::allocate<int>(Exec(), "spikelet::perf::columns", entries);
  detail::launch_range("spikelet::perf::columns", Exec(), pattern.is_stencil() ? rows : entries,
                       FillColumns{pattern, matrix.offsets.data(), matrix.indices.data()});
  matrix.values = uniform_vector<T>(Stream::values, entries, pattern.seed);
  matrix.view = {rows, matrix.offsets, matrix.indices, matrix.values};
  return matrix;
}

}  // namespace spikelet::perf::spmv_job
