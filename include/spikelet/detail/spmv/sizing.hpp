// The decisions that give a product both its memory and its launch.
#pragma once

#include <spikelet/detail/lanes/arch/grid_scratch.hpp>
#include <spikelet/detail/lanes/arch/stream_in.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/spmv/tiles/entries.hpp>
#include <spikelet/detail/spmv/tiles/merge_path.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace spikelet::detail::spmv_kernels {

/// The tiles of the kernel for even rows: none, where it does not suit the matrix.
struct EvenTiles {
  int rows = 0;
  int entries = 0;  ///< at most

  template <class Index, class Offset>
  std::size_t scratch_bytes(std::size_t value_bytes, bool all_narrow) const {
    return (entries * (value_bytes + (all_narrow ? sizeof(std::uint16_t) : sizeof(Index)))) +
           ((rows + 1) * sizeof(Offset)) + (NarrowCode::pages * sizeof(Index)) +
           stream_in_margin(4);
  }
};

template <class Tuning, class Offset>
EvenTiles choose_even_tiles(const MergePath<Offset>& path, std::int64_t longest_row) {
  if (longest_row <= 0 || longest_row > Tuning::even_row_length) return {};
  const bool alike = longest_row <= 3 * (path.length() / path.rows);
  if (!alike || longest_row % Tuning::conflicting_length == 0) return {};
  // A power of two fills the lanes. A row's offset takes as much room as an entry may.
  const auto longest = static_cast<int>(longest_row);
  const auto rows =
      static_cast<int>(std::bit_floor<unsigned>(Tuning::even_entries / (longest + 1)));
  return {rows, rows * longest};
}

/// The grid scratch that a plan owns: none, where no two teams can share a row.
template <class Tuning, class Offset>
GridScratchSize size_own_grid_scratch(const MergePath<Offset>& path, bool splits_rows) {
  constexpr std::size_t team_bytes = 2 * 16;
  // A small matrix has few tiles, but a team for each and for each block of vectors. Room for
  // those takes under 1% of the matrix.
  constexpr std::int64_t entries_per_team = 512;
  const std::int64_t tiles = path.template tiles<Tuning>();
  if (!splits_rows || tiles < 2) return {0, 0};
  const auto for_vectors =
      std::min<std::int64_t>(path.entries / entries_per_team, borrowed_grid_scratch.counters);
  const auto teams = std::min<std::int64_t>(std::max(tiles, for_vectors), Tuning::planned_teams);
  return {static_cast<int>(teams), teams * team_bytes};
}

/// A team takes one span of tiles for one block of vectors.
struct TileLaunch {
  int tiles;
  int span_tiles;
  int spans;
  int blocks;
  bool uses_grid_scratch;  ///< then each team has a counter and two sums there

  std::int64_t teams() const { return std::int64_t{spans} * blocks; }
};

/// The matrix has rows, and there are blocks of vectors, each with sums of `sum_bytes`.
template <class Tuning, class Offset>
TileLaunch size_tiles(const MergePath<Offset>& path, bool splits_rows, int blocks,
                      std::size_t sum_bytes, GridScratchSize room) {
  const auto tiles = static_cast<int>(path.template tiles<Tuning>());
  const auto teams_with_room =
      static_cast<int>(std::min<std::size_t>(room.counters, room.bytes / (2 * sum_bytes)));
  const int most_spans = splits_rows
                             ? std::max(1, teams_with_room / blocks)
                             : std::max(borrowed_grid_scratch.counters, tiles / Tuning::span_tiles);
  const int span_tiles = divide_up(tiles, most_spans);
  const int spans = divide_up(tiles, span_tiles);
  return {tiles, span_tiles, spans, blocks, splits_rows && spans > 1};
}

}  // namespace spikelet::detail::spmv_kernels
