// The pattern of the transpose, with the place of each entry's value in the matrix itself.
#pragma once

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/arguments/checks.hpp>
#include <spikelet/detail/spmv/tiles/merge_path.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

namespace spikelet::detail::spmv_kernels {

template <class Exec, class Index, class Offset>
struct TransposedIndex {
  Buffer<Offset, Exec> offsets;
  Buffer<Index, Exec> columns;
  Buffer<Offset, Exec> origins;

  TransposedIndex() = default;

  /// A counting sort on the host: it is stable, so the order of the sums is fixed.
  TransposedIndex(const Exec& exec, const PatternRef<Index, Offset>& matrix) {
    if (std::cmp_greater(matrix.rows - 1, std::numeric_limits<Index>::max())) {
      throw_invalid("SpmvPlan", "the transpose has " + std::to_string(matrix.rows) +
                                    " columns, too many for the matrix's index type");
    }
    const auto row_offsets =
        download(exec, matrix.row_offsets, matrix.rows > 0 ? matrix.rows + 1 : 0);
    const auto indices = download(exec, matrix.column_indices, matrix.entries);
    std::vector<Offset> starts(matrix.columns + 1);
    for (const Index column : indices) ++starts[static_cast<std::size_t>(column) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    offsets = upload(exec, "spikelet::spmv::transposed_offsets", starts);

    std::vector<Index> rows(indices.size());
    std::vector<Offset> places(indices.size());
    for (std::int64_t row = 0; row < matrix.rows; ++row) {
      for (Offset entry = row_offsets[row]; entry < row_offsets[row + 1]; ++entry) {
        const Offset target = starts[indices[entry]]++;
        rows[target] = static_cast<Index>(row);
        places[target] = entry;
      }
    }
    columns = upload(exec, "spikelet::spmv::transposed_columns", rows);
    origins = upload(exec, "spikelet::spmv::transposed_origins", places);
  }

  MergePath<Offset> path() const {
    return {offsets.data(), static_cast<std::int64_t>(offsets.size()) - 1,
            static_cast<std::int64_t>(columns.size())};
  }

  std::size_t bytes() const {
    return ((offsets.size() + origins.size()) * sizeof(Offset)) + (columns.size() * sizeof(Index));
  }
};

}  // namespace spikelet::detail::spmv_kernels
