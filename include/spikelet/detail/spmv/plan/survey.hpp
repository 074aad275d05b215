// What a plan measures in a pattern.
#pragma once

#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/spmv/tiles/merge_path.hpp>

#include <algorithm>
#include <cstdint>

namespace spikelet::detail::spmv_kernels {

template <class Offset>
struct LongerRow {
  MergePath<Offset> path;

  KOKKOS_FUNCTION void operator()(std::int64_t row, std::int64_t& longest) const {
    longest = Kokkos::max(longest, path.offset(row + 1) - path.offset(row));
  }
};

/// Fences.
template <class Exec, class Offset>
std::int64_t find_longest_row(const Exec& exec, const MergePath<Offset>& path) {
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;
  std::int64_t longest = 0;
  Kokkos::parallel_reduce("spikelet::spmv::longest_row", Policy(exec, 0, path.rows),
                          LongerRow<Offset>{path}, Kokkos::Max<std::int64_t>(longest));
  return std::max<std::int64_t>(longest, 0);
}

/// Counts the sampled entries whose part of x none of the next entries reads.
template <class Index>
struct CountLoners {
  static constexpr int window = 256;
  static constexpr int near = 16;

  const Index* columns;
  std::int64_t spacing;

  KOKKOS_FUNCTION void operator()(std::int64_t sample, std::int64_t& loners) const {
    const Index* own = columns + (sample * spacing);
    int neighbours = 0;
    for (int i = 1; i < window; ++i) {
      const auto distance = static_cast<std::int64_t>(own[i]) - static_cast<std::int64_t>(own[0]);
      neighbours += -near < distance && distance < near ? 1 : 0;
    }
    loners += neighbours == 0 ? 1 : 0;
  }
};

/// Whether most reads of x are each for a cache line of their own. Fences.
template <class Exec, class Index>
bool is_scattered(const Exec& exec, const Index* columns, std::int64_t entries) {
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;
  const auto samples = std::min<std::int64_t>(1024, entries / CountLoners<Index>::window);
  if (samples == 0) return false;
  std::int64_t loners = 0;
  Kokkos::parallel_reduce("spikelet::spmv::sample_columns", Policy(exec, 0, samples),
                          CountLoners<Index>{columns, entries / samples}, loners);
  return 2 * loners > samples;
}

}  // namespace spikelet::detail::spmv_kernels
