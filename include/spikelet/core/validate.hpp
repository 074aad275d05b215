// The check of a CSR matrix's row offsets and column indices.
#pragma once

#include <spikelet/core/allocate.hpp>
#include <spikelet/core/checks.hpp>
#include <spikelet/core/csr.hpp>

#include <algorithm>
#include <cstdint>
#include <string>

namespace spikelet {
namespace detail {

template <class Test>
struct FirstMatch {
  Test test;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& first) const {
    if (i < first && test(i)) first = i;
  }
};

/// The first i below `count` for which `test(i)` holds, or -1. Fences.
template <class Exec, class Test>
std::int64_t find_first(const char* label, const Exec& exec, std::int64_t count, const Test& test) {
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;
  std::int64_t first = count;
  Kokkos::parallel_reduce(label, Policy(exec, 0, count), FirstMatch<Test>{test},
                          Kokkos::Min<std::int64_t>(first));
  return first < count ? first : -1;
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

}  // namespace detail

/// Throws `std::invalid_argument`, naming the first bad row offset or column index. Fences.
template <ExecutionSpace Exec, class Index, class Offset, class Space>
  requires(static_cast<bool>(Kokkos::SpaceAccessibility<Exec, Space>::accessible))
void validate(const Exec& exec, const CsrPattern<Index, Offset, Space>& matrix) {
  using std::to_string;
  if (matrix.rows == 0) {
    detail::require_extent("validate", "a matrix with no rows", "entries", matrix.entries, 0);
    return;
  }
  const std::int64_t row = detail::find_first(
      "spikelet::core::validate_offsets", exec, matrix.rows + 1,
      detail::IsBadOffset<Offset>{matrix.row_offsets, matrix.rows, matrix.entries});
  if (row >= 0) {
    detail::refuse("validate",
                   "row_offsets[" + to_string(row) + "] is " +
                       to_string(detail::download(exec, matrix.row_offsets + row, 1)[0]) +
                       ", but offsets must start at 0, never fall, and end at the entry count, " +
                       to_string(matrix.entries));
  }
  const std::int64_t entry =
      detail::find_first("spikelet::core::validate_columns", exec, matrix.entries,
                         detail::IsBadColumn<Index>{matrix.column_indices, matrix.columns});
  if (entry >= 0) {
    const auto offsets = detail::download(exec, matrix.row_offsets, matrix.rows + 1);
    const auto next = std::upper_bound(offsets.begin(), offsets.end(), static_cast<Offset>(entry));
    detail::refuse("validate",
                   "column_indices[" + to_string(entry) + "], in row " +
                       to_string(next - offsets.begin() - 1) + ", is " +
                       to_string(detail::download(exec, matrix.column_indices + entry, 1)[0]) +
                       ", but the matrix has " + to_string(matrix.columns) + " columns");
  }
}

template <ExecutionSpace Exec, CrsMatrixLike Matrix>
void validate(const Exec& exec, const Matrix& matrix) {
  validate(exec, CsrView(matrix));
}

}  // namespace spikelet
