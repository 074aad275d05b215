// The check of a CSR matrix's row offsets and column indices.
#pragma once

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/arguments/csr_ref.hpp>
#include <spikelet/detail/common/compiled.hpp>
#include <spikelet/detail/common/region.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace spikelet::detail {

template <class Test>
struct FirstMatch {
  Test test;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& first) const {
    if (i < first && test(i)) first = i;
  }
};

/// In place of an execution space: the calling thread reads arrays that are on the host.
struct ThisThread {};

/// The first i below `count` for which `test(i)` holds, or -1. Fences.
template <class Exec, class Test>
std::int64_t find_first(const char* label, const Exec& exec, std::int64_t count, const Test& test) {
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;
  std::int64_t first = count;
  Kokkos::parallel_reduce(label, Policy(exec, 0, count), FirstMatch<Test>{test},
                          Kokkos::Min<std::int64_t>(first));
  return first < count ? first : -1;
}

template <class Test>
std::int64_t find_first(const char* /*label*/, ThisThread /*exec*/, std::int64_t count,
                        const Test& test) {
  for (std::int64_t i = 0; i < count; ++i) {
    if (test(i)) return i;
  }
  return -1;
}

template <class T>
std::vector<T> download(ThisThread /*exec*/, const T* items, std::int64_t count) {
  return {items, items + count};
}

template <class Offset>
struct IsBadOffset {
  const Offset* offsets;
  std::int64_t rows;
  std::int64_t entries;

  KOKKOS_FUNCTION bool operator()(std::int64_t i) const {
    const auto offset = static_cast<std::int64_t>(offsets[i]);
    if (i == 0) return offset != 0;
    return offset < static_cast<std::int64_t>(offsets[i - 1]) || offset > entries ||
           (i == rows && offset != entries);
  }
};

template <class Index>
struct IsBadColumn {
  const Index* indices;
  std::int64_t columns;

  KOKKOS_FUNCTION bool operator()(std::int64_t entry) const {
    const auto column = static_cast<std::int64_t>(indices[entry]);
    return column < 0 || column >= columns;
  }
};

/// Throws `std::invalid_argument`, naming the first bad row offset or column index. Fences.
template <class Exec, class Index, class Offset>
void check_pattern(const Exec& exec, const PatternRef<Index, Offset>& matrix) {
  const Region region("spikelet::validate");
  using std::to_string;
  if (matrix.rows == 0) {
    require_extent("validate", "a matrix with no rows", "entries", matrix.entries, 0);
    return;
  }
  const std::int64_t row =
      find_first("spikelet::core::validate_offsets", exec, matrix.rows + 1,
                 IsBadOffset<Offset>{matrix.row_offsets, matrix.rows, matrix.entries});
  if (row >= 0) {
    throw_invalid("validate",
                  "row_offsets[" + to_string(row) + "] is " +
                      to_string(download(exec, matrix.row_offsets + row, 1)[0]) +
                      ", but offsets must start at 0, never fall, and end at the entry count, " +
                      to_string(matrix.entries));
  }
  const std::int64_t entry = find_first("spikelet::core::validate_columns", exec, matrix.entries,
                                        IsBadColumn<Index>{matrix.column_indices, matrix.columns});
  if (entry >= 0) {
    const auto offsets = download(exec, matrix.row_offsets, matrix.rows + 1);
    const auto next = std::upper_bound(offsets.begin(), offsets.end(), static_cast<Offset>(entry));
    throw_invalid("validate", "column_indices[" + to_string(entry) + "], in row " +
                                  to_string(next - offsets.begin() - 1) + ", is " +
                                  to_string(download(exec, matrix.column_indices + entry, 1)[0]) +
                                  ", but the matrix has " + to_string(matrix.columns) + " columns");
  }
}

#define SPIKELET_PATTERN_CHECK_INSTANCES(prefix, Exec) \
  prefix template void check_pattern(const Exec&, const PatternRef<int, int>&);
SPIKELET_EACH_SPACE(SPIKELET_PATTERN_CHECK_INSTANCES, extern)

}  // namespace spikelet::detail
