// The pattern of the transpose, with the place of each entry's value in the matrix itself.
#pragma once

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/arguments/checks.hpp>
#include <spikelet/detail/spmv/plan/column_sort.hpp>
#include <spikelet/detail/spmv/tiles/entries.hpp>
#include <spikelet/detail/spmv/tiles/merge_path.hpp>
#include <spikelet/detail/spmv/tuning.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>

namespace spikelet::detail::spmv_kernels {

/// A counting sort by the calling thread. `starts` holds zeros.
template <class Index, class Offset>
void sort_in_turn(const PatternRef<Index, Offset>& matrix, Offset* starts, Index* rows,
                  Offset* origins) {
  for (std::int64_t entry = 0; entry < matrix.entries; ++entry)
    ++starts[matrix.column_indices[entry]];
  std::partial_sum(starts, starts + matrix.columns + 1, starts);
  for (std::int64_t row = matrix.rows - 1; row >= 0; --row) {
    for (Offset entry = matrix.row_offsets[row + 1]; entry-- > matrix.row_offsets[row];) {
      const Offset place = --starts[matrix.column_indices[entry]];
      rows[place] = static_cast<Index>(row);
      origins[place] = entry;
    }
  }
}

template <class Entries, class Value>
struct GatherValue {
  Entries entries;
  Value* values;

  KOKKOS_FUNCTION void operator()(std::int64_t entry) const {
    values[entry] = entries.template value<Reuse::once>(entry);
  }
};

template <class Exec, class Index, class Offset, class Tuning = DefaultTuning>
struct TransposedIndex {
  Buffer<Offset, Exec> offsets;
  Buffer<Index, Exec> columns;
  Buffer<Offset, Exec> origins;

  TransposedIndex() = default;

  /// The entries of each column keep the order that they have in the matrix, so the order of the
  /// sums is fixed. The pattern is valid. Allocates and fences.
  TransposedIndex(std::string_view call, const Exec& exec, const PatternRef<Index, Offset>& matrix);

  template <class Value>
  TransposedEntries<Value, Index, Offset> entries(const Value* values, bool conjugated) const {
    return {columns.data(), origins.data(), values, conjugated};
  }

  /// Copies the matrix's values into the order of the transpose.
  template <class Value>
  void gather(const Exec& exec, const Value* values, bool conjugated, Value* copy) const {
    launch_range("spikelet::spmv::gather_values", exec, path().entries,
                 GatherValue<TransposedEntries<Value, Index, Offset>, Value>{
                     entries(values, conjugated), copy});
  }

  MergePath<Offset> path() const {
    return {offsets.data(), static_cast<std::int64_t>(offsets.size()) - 1,
            static_cast<std::int64_t>(columns.size())};
  }

  std::size_t bytes() const {
    return ((offsets.size() + origins.size()) * sizeof(Offset)) + (columns.size() * sizeof(Index));
  }
};

template <class Exec, class Index, class Offset, class Tuning>
TransposedIndex<Exec, Index, Offset, Tuning>::TransposedIndex(
    std::string_view call, const Exec& exec, const PatternRef<Index, Offset>& matrix) {
  if (std::cmp_greater(matrix.rows - 1, std::numeric_limits<Index>::max())) {
    throw_invalid(call, "the transpose has " + std::to_string(matrix.rows) +
                            " columns, too many for the matrix's index type");
  }
  offsets = Buffer<Offset, Exec>(Kokkos::view_alloc(exec, "spikelet::spmv::transposed_offsets"),
                                 matrix.columns + 1);
  columns = allocate<Index>(exec, "spikelet::spmv::transposed_columns", matrix.entries);
  origins = allocate<Offset>(exec, "spikelet::spmv::transposed_origins", matrix.entries);
  if constexpr (TableOn<Tuning, Exec>::sorts_in_parallel) {
    sort_in_parallel(exec, matrix, offsets.data(), columns.data(), origins);
  } else {
    exec.fence("spikelet::spmv::transpose");
    sort_in_turn(matrix, offsets.data(), columns.data(), origins.data());
  }
}

}  // namespace spikelet::detail::spmv_kernels
