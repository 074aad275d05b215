// Sorts a matrix's entries by column, in parallel. Atomics bring the entries of each column
// together in any order; sorting those by their place in the matrix then fixes it.
#pragma once

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/spmv/plan/survey.hpp>
#include <spikelet/detail/spmv/tiles/merge_path.hpp>

#include <cstdint>
#include <utility>

namespace spikelet::detail::spmv_kernels {

/// Gives each entry a number of its own among those of its column, and so counts them.
template <class Index, class Offset>
struct DrawTicket {
  const Index* columns;
  Offset* counts;
  Offset* tickets;

  KOKKOS_FUNCTION void operator()(std::int64_t entry) const {
    tickets[entry] = Kokkos::atomic_fetch_add(counts + columns[entry], Offset{1});
  }
};

template <class Offset>
struct CountsToOffsets {
  Offset* counts;

  KOKKOS_FUNCTION void operator()(std::int64_t column, std::int64_t& sum, bool is_final) const {
    const auto count = static_cast<std::int64_t>(counts[column]);
    if (is_final) counts[column] = static_cast<Offset>(sum);
    sum += count;
  }
};

template <class Index, class Offset>
struct PlaceEntry {
  const Index* columns;
  const Offset* starts;
  const Offset* tickets;
  Offset* origins;
  Index* owners;

  KOKKOS_FUNCTION void operator()(std::int64_t entry) const {
    const Offset place = starts[columns[entry]] + tickets[entry];
    origins[place] = static_cast<Offset>(entry);
    owners[place] = columns[entry];
  }
};

/// One pass of a merge sort within each column: `Ways` sorted runs of `run` items become one.
template <int Ways, class Index, class Offset>
struct MergeRuns {
  MergePath<Offset> sorted;
  const Index* owners;
  std::int64_t run;  ///< a power of two
  const Offset* from;
  Offset* to;

  KOKKOS_FUNCTION void operator()(std::int64_t place) const {
    const auto column = static_cast<std::int64_t>(owners[place]);
    const std::int64_t start = sorted.offset(column);
    const std::int64_t begin = start + ((place - start) & -(run * Ways));
    const std::int64_t end = Kokkos::min(begin + (run * Ways), sorted.offset(column + 1));
    const Offset own = from[place];
    std::int64_t target = begin;
    if (run == 1) {
      for (std::int64_t other = begin; other < end; ++other) target += from[other] < own ? 1 : 0;
    } else {
      for (std::int64_t first = begin; first < end; first += run) {
        std::int64_t below = 0;
        for (std::int64_t step = run; step > 0; step /= 2) {
          const std::int64_t next = below + step;
          if (next <= run && first + next <= end && from[first + next - 1] < own) below = next;
        }
        target += below;
      }
    }
    to[target] = own;
  }
};

template <class Index, class Offset>
struct FindRow {
  MergePath<Offset> matrix;
  const Offset* origins;
  Index* rows;

  KOKKOS_FUNCTION void operator()(std::int64_t place) const {
    const auto entry = static_cast<std::int64_t>(origins[place]);
    std::int64_t row = 0;
    for (std::int64_t count = matrix.rows; count > 1; count -= count / 2) {
      if (matrix.offset(row + (count / 2)) <= entry) row += count / 2;
    }
    rows[place] = static_cast<Index>(row);
  }
};

/// Fills `starts`, which holds zeros, `rows` and `origins`; the last may get other memory. Fences.
template <class Exec, class Index, class Offset>
void sort_in_parallel(const Exec& exec, const PatternRef<Index, Offset>& matrix, Offset* starts,
                      Index* rows, Buffer<Offset, Exec>& origins) {
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;
  constexpr int first_ways = 64;
  constexpr int ways = 4;
  auto spare = allocate<Offset>(exec, "spikelet::spmv::transposed_origins", matrix.entries);
  launch_range("spikelet::spmv::count_columns", exec, matrix.entries,
               DrawTicket<Index, Offset>{matrix.column_indices, starts, spare.data()});
  Kokkos::parallel_scan("spikelet::spmv::column_starts", Policy(exec, 0, matrix.columns + 1),
                        CountsToOffsets<Offset>{starts});
  // Until the last step, `rows` holds each place's column.
  launch_range(
      "spikelet::spmv::place_entries", exec, matrix.entries,
      PlaceEntry<Index, Offset>{matrix.column_indices, starts, spare.data(), origins.data(), rows});

  const MergePath<Offset> sorted{starts, matrix.columns, matrix.entries};
  const std::int64_t longest = find_longest_row(exec, sorted);
  const auto merge = [&](const auto& pass) {
    launch_range("spikelet::spmv::merge_runs", exec, matrix.entries, pass);
    std::swap(origins, spare);
  };
  merge(MergeRuns<first_ways, Index, Offset>{sorted, rows, 1, origins.data(), spare.data()});
  for (std::int64_t run = first_ways; run < longest; run *= ways) {
    merge(MergeRuns<ways, Index, Offset>{sorted, rows, run, origins.data(), spare.data()});
  }
  launch_range("spikelet::spmv::find_rows", exec, matrix.entries,
               FindRow<Index, Offset>{merge_path(matrix), origins.data(), rows});
  exec.fence("spikelet::spmv::transpose");
}

}  // namespace spikelet::detail::spmv_kernels
