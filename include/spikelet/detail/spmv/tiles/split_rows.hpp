// Rows that cross a cut. A team works through a span of tiles and carries such a row's sum from
// one to the next. Teams that share a row post their sums, and the last to arrive folds them in
// the order of the spans, so the result does not depend on who that is.
#pragma once

#include <spikelet/detail/lanes/arch/grid_scratch.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/spmv/tiles/fold.hpp>
#include <spikelet/detail/spmv/tiles/merge_path.hpp>

#include <cstdint>

namespace spikelet::detail::spmv_kernels {

struct Tile {
  const Cut& from;
  const Cut& to;
  std::int64_t base;  ///< the entry from which its terms are counted
  bool opens_span;
  bool closes_span;

  KOKKOS_FORCEINLINE_FUNCTION bool is_inside_row() const {
    return from.splits_row && from.row == to.row;
  }
};

/// Each team has a counter for the row that leaves its span, and two slots: one for the row that
/// enters it, and one for the row that leaves.
template <int InFlight, class Block>
struct SplitRows {
  using Sum = typename Block::Sum;
  static constexpr int slots_at_once = 4;

  const Block& block;
  const GridScratch& grid_scratch;
  std::int64_t span;
  std::int64_t span_length;  ///< in positions of the merge path
  std::int64_t first_team;   ///< of this block of vectors, on the grid scratch
  Sum carried{};

  /// Folds the parts of rows at the tile's two ends, by `sum_of(begin, end)`.
  template <class Group, class Path, class SumOf>
  KOKKOS_FORCEINLINE_FUNCTION void fold(const Group& lanes, const Path& path, const SumOf& sum_of,
                                        const Tile& tile) {
    const int sides = tile.to.splits_row && !tile.is_inside_row() ? 2 : 1;
    SPIKELET_NO_UNROLL
    for (int side = tile.from.splits_row ? 0 : 1; side < sides; ++side) {
      const std::int64_t row = side == 0 ? tile.from.row : tile.to.row;
      const std::int64_t begin = Kokkos::max(path.offset(row), tile.from.entry);
      const std::int64_t end = Kokkos::min(path.offset(row + 1), tile.to.entry);
      pass_on(lanes, path, tile, row,
              sum_of(static_cast<int>(begin - tile.base), static_cast<int>(end - tile.base)));
    }
  }

  /// For a tile that `is_inside_row`, where one group would otherwise make all the terms.
  template <class TeamType, class Path, class Terms>
  KOKKOS_FORCEINLINE_FUNCTION void fold_with_team(const TeamType& team, const Path& path,
                                                  const Terms& terms, const Tile& tile,
                                                  Sum* partial_sums) {
    constexpr int groups = TeamType::groups;
    const auto first = static_cast<int>(tile.from.entry - tile.base);
    const auto count = static_cast<int>(tile.to.entry - tile.from.entry);
    team.barrier();
    team.each_group([&](const typename TeamType::Group& lanes) {
      const int begin = count * lanes.rank() / groups;
      const int end = count * (lanes.rank() + 1) / groups;
      const Sum partial_sum =
          fold_in_group<InFlight>(lanes, block, terms, first + begin, end - begin);
      lanes.single([&] { partial_sums[lanes.rank()] = partial_sum; });
    });
    team.barrier();
    team.each_group([&](const typename TeamType::Group& lanes) {
      if (lanes.rank() != groups - 1) return;
      Sum sum = partial_sums[0];
      for (int rank = 1; rank < groups; ++rank) sum = block.join(sum, partial_sums[rank]);
      pass_on(lanes, path, tile, tile.from.row, sum);
    });
  }

  /// Takes the sum of the tile's part of `row`. The team's last group calls it.
  template <class Group, class Path>
  KOKKOS_FORCEINLINE_FUNCTION void pass_on(const Group& lanes, const Path& path, const Tile& tile,
                                           std::int64_t row, Sum sum) {
    if (path.offset(row) < tile.from.entry && !tile.opens_span) sum = block.join(carried, sum);
    if (tile.to.entry < path.offset(row + 1) && !tile.closes_span) {
      carried = sum;
      return;
    }
    hand_in(lanes, path, row, sum);
  }

  /// Takes the sum of the span's part of `row`.
  template <class Group, class Path>
  KOKKOS_FORCEINLINE_FUNCTION void hand_in(const Group& lanes, const Path& path, std::int64_t row,
                                           Sum sum) const {
    const std::int64_t first_span = (row + path.offset(row)) / span_length;
    const std::int64_t last_span = (row + path.offset(row + 1) - 1) / span_length;
    const int spans = static_cast<int>(last_span - first_span) + 1;
    if (spans == 1 || meet(lanes, first_span, spans, sum)) {
      lanes.single([&] { block.finish(row, sum); });
    }
  }

  /// Posts `sum`. For the last team to arrive, makes it the whole row's and returns true.
  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION bool meet(const Group& lanes, std::int64_t first_span, int spans,
                                        Sum& sum) const {
    unsigned* arrivals = grid_scratch.counters + first_team + first_span;
    Sum* slots = static_cast<Sum*>(grid_scratch.data) + (2 * (first_team + first_span));
    const auto slot = [&](int place) { return slots + (place == 0 ? 1 : 2 * place); };
    const auto earlier = lanes.map([&](int lane) {
      if (lane != 0) return 0;
      *slot(static_cast<int>(span - first_span)) = sum;
      Kokkos::memory_fence();
      return static_cast<int>(Kokkos::atomic_fetch_add(arrivals, 1U));
    });
    if (lanes.broadcast(earlier, 0) != spans - 1) return false;
    lanes.barrier();
    Kokkos::memory_fence();
    sum = fold_in_group<slots_at_once>(
        lanes, block, [&](int place) { return *slot(place); }, 0, spans);
    lanes.single([&] { *arrivals = 0; });
    return true;
  }
};

}  // namespace spikelet::detail::spmv_kernels
