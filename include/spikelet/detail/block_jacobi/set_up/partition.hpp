// Set-up: the cut of the rows into blocks.
#pragma once

#include <spikelet/detail/block_jacobi/storage.hpp>
#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/arguments/checks.hpp>
#include <spikelet/detail/common/arguments/pattern_check.hpp>
#include <spikelet/detail/dense/inverse/gauss_jordan.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <type_traits>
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

/// The caller's block offsets: 32- or 64-bit integers with any stride.
struct OffsetsRef {
  const void* data;
  std::int64_t count;
  std::int64_t stride;
  int item_bytes;
  bool is_signed;
  bool on_host;  ///< else in the memory of the build's one kind of device

  /// Entry i, where `items` is `data` or a copy of it on the host.
  std::int64_t read(const void* items, std::int64_t i) const {
    const auto as = [&](auto item) -> std::int64_t {
      std::memcpy(&item, static_cast<const char*>(items) + (i * stride * item_bytes), sizeof(item));
      return item;
    };
    if (item_bytes == 8) return as(std::int64_t{});
    return is_signed ? as(std::int32_t{}) : as(std::uint32_t{});
  }
};

template <class View>
OffsetsRef offsets_ref(const View& view) {
  using Access = Kokkos::SpaceAccessibility<Kokkos::HostSpace, typename View::memory_space>;
  return {view.data(),
          static_cast<std::int64_t>(view.extent(0)),
          static_cast<std::int64_t>(view.stride(0)),
          sizeof(ValueOf<View>),
          std::is_signed_v<ValueOf<View>>,
          static_cast<bool>(Access::accessible)};
}

template <class Exec>
Partition given_partition(const Exec& exec, const OffsetsRef& given, std::int64_t rows) {
  std::vector<char> copy;
  if (given.on_host) {
    exec.fence("spikelet::block_jacobi::block_offsets");
  } else if (given.count > 0) {
    copy.resize((((given.count - 1) * given.stride) + 1) * given.item_bytes);
    copy_bytes_and_wait<Kokkos::HostSpace, Kokkos::DefaultExecutionSpace::memory_space>(
        exec, copy.data(), given.data, copy.size());
  }
  Partition offsets(std::max<std::int64_t>(given.count, 1));
  for (std::int64_t i = 0; i < given.count; ++i) {
    offsets[i] = given.read(given.on_host ? given.data : copy.data(), i);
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

template <class Exec, class Pattern>
Partition partition_rows(const Exec& exec, const Pattern& matrix,
                         const std::optional<OffsetsRef>& given,
                         const BlockJacobiOptions& options) {
  const Region region("spikelet::block_jacobi::partition");
  if (given) return given_partition(exec, *given, matrix.rows);
  return options.block_size > 0 ? uniform_partition(matrix.rows, options.block_size)
                                : detected_partition(exec, matrix, options.max_block_size);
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
