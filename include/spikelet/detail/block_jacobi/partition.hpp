// Set-up: the cut of the rows into blocks.
#pragma once

#include <spikelet/core/validate.hpp>
#include <spikelet/detail/block_jacobi/storage.hpp>
#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/checks.hpp>
#include <spikelet/detail/dense/inverse/gauss_jordan.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace spikelet::detail::jacobi {

inline constexpr const char* call = "BlockJacobi";

/// The first row of each block, and then the row count.
using Partition = std::vector<std::int64_t>;

inline Partition uniform_partition(std::int64_t rows, int size) {
  Partition offsets;
  offsets.reserve(divide_up(rows, size) + 1);
  for (std::int64_t row = 0; row < rows; row += size) offsets.push_back(row);
  offsets.push_back(rows);
  return offsets;
}

inline void check_partition(const Partition& offsets, std::int64_t rows) {
  using std::to_string;
  if (offsets.front() != 0 || offsets.back() != rows) {
    throw_invalid(call, "block_offsets runs from " + to_string(offsets.front()) + " to " +
                            to_string(offsets.back()) + ", but must run from 0 to " +
                            to_string(rows));
  }
  for (std::size_t end = 1; end < offsets.size(); ++end) {
    if (offsets[end] > offsets[end - 1] && offsets[end] <= offsets[end - 1] + inverse::max_size) {
      continue;
    }
    throw_invalid(call, "block " + to_string(end - 1) + " has the offsets " +
                            to_string(offsets[end - 1]) + " and " + to_string(offsets[end]) +
                            ", but must have 1 to 64 rows");
  }
}

template <class Exec, class Offsets>
Partition given_partition(const Exec& exec, const Offsets& view, std::int64_t rows) {
  const auto span = static_cast<std::int64_t>(view.span());
  std::vector<ValueOf<Offsets>> copy(span);
  copy_bytes_and_wait<Kokkos::HostSpace, typename Offsets::memory_space>(
      exec, copy.data(), view.data(), span * sizeof(ValueOf<Offsets>));
  Partition offsets(std::max<std::size_t>(view.extent(0), 1));
  for (std::size_t i = 0; i < view.extent(0); ++i) {
    offsets[i] = static_cast<std::int64_t>(copy[i * view.stride(0)]);
  }
  check_partition(offsets, rows);
  return offsets;
}

template <class Pattern>
struct MarkNewPatterns {
  Pattern matrix;
  char* starts_run;

  /// A sum of hashes ignores the order of a row's entries. A collision could only join two runs.
  KOKKOS_FUNCTION std::uint64_t fingerprint(std::int64_t row) const {
    std::uint64_t sum = 0;
    for (auto entry = matrix.row_offsets[row]; entry < matrix.row_offsets[row + 1]; ++entry) {
      auto hash =
          (static_cast<std::uint64_t>(matrix.column_indices[entry]) + 1) * 0x9e3779b97f4a7c15U;
      hash = (hash ^ (hash >> 32U)) * 0xbf58476d1ce4e5b9U;
      sum += hash ^ (hash >> 29U);
    }
    return sum;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    starts_run[row] = static_cast<char>(row == 0 || fingerprint(row) != fingerprint(row - 1));
  }
};

/// Runs of rows with one pattern, cut at `max_size`, then joined while they fit.
template <class Exec, class Pattern>
Partition detected_partition(const Exec& exec, const Pattern& matrix, int max_size) {
  const std::int64_t rows = matrix.rows;
  const auto marks = allocate<char>(exec, "spikelet::block_jacobi::runs", rows);
  launch_range("spikelet::block_jacobi::find_blocks", exec, rows,
               MarkNewPatterns<Pattern>{matrix, marks.data()});
  const auto starts_run = download(exec, marks.data(), rows);

  Partition offsets{0};
  for (std::int64_t start = 0, end = 0; start < rows; start = end) {
    end = start + 1;
    while (end < rows && end - start < max_size && starts_run[end] == 0) ++end;
    if (end - offsets.back() > max_size) offsets.push_back(start);
  }
  if (rows > 0) offsets.push_back(rows);
  return offsets;
}

template <class Pattern>
struct RepeatsColumnInBlock {
  Pattern matrix;
  const std::int64_t* block_offsets;
  std::int64_t blocks;

  KOKKOS_FUNCTION bool operator()(std::int64_t row) const {
    const std::int64_t block = block_of_row(block_offsets, blocks, row);
    const std::int64_t first = block_offsets[block];
    const std::int64_t end = block_offsets[block + 1];
    std::uint64_t seen = 0;
    for (auto entry = matrix.row_offsets[row]; entry < matrix.row_offsets[row + 1]; ++entry) {
      const auto column = static_cast<std::int64_t>(matrix.column_indices[entry]);
      if (column < first || column >= end) continue;
      const std::uint64_t bit = std::uint64_t{1} << (column - first);
      if ((seen & bit) != 0) return true;
      seen |= bit;
    }
    return false;
  }
};

/// Whether some block has two entries in one place, which only one lane may add up.
template <class Exec, class Pattern>
bool has_repeats(const Exec& exec, const Pattern& matrix, const std::int64_t* block_offsets,
                 std::int64_t blocks) {
  return find_first("spikelet::block_jacobi::find_repeats", exec, matrix.rows,
                    RepeatsColumnInBlock<Pattern>{matrix, block_offsets, blocks}) >= 0;
}

}  // namespace spikelet::detail::jacobi
