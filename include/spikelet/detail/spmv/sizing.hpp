// The decisions that give a product both its memory and its launch.
#pragma once

#include <spikelet/detail/lanes/arch/grid_scratch.hpp>
#include <spikelet/detail/lanes/arch/stream_in.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/spmv/tiles/entries.hpp>
#include <spikelet/detail/spmv/tiles/merge_path.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace spikelet::detail::spmv_kernels {

/// The tiles of the kernel for even rows: none, where it does not suit the matrix.
struct EvenTiles {
  int rows = 0;
  int entries = 0;            ///< at most
  bool short_rounds = false;  ///< whether `EvenShort` fetches fewer terms in vain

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
  const double mean = static_cast<double>(path.length()) / static_cast<double>(path.rows);
  const bool alike = static_cast<double>(longest_row) <= Tuning::even_spread * mean;
  if (!alike || longest_row % Tuning::conflicting_length == 0) return {};
  // A power of two fills the lanes. A row's offset takes as much room as an entry may.
  const auto longest = static_cast<int>(longest_row);
  const auto rows =
      static_cast<int>(std::bit_floor<unsigned>(Tuning::even_entries / (longest + 1)));
  const auto fetched = [&](int in_flight) { return divide_up(longest, in_flight) * in_flight; };
  return {rows, rows * longest,
          fetched(Tuning::EvenShort::in_flight) < fetched(Tuning::Even::in_flight)};
}

/// The grid scratch that a plan owns: none, where no two teams can share a row.
template <class Tuning, class Offset>
GridScratchSize size_own_grid_scratch(const MergePath<Offset>& path, std::int64_t longest_row) {
  constexpr std::size_t post_bytes = 2 * 16;
  // Many vectors have a post for each span and block, in rows that are longer than a tile. Room for
  // those takes 1.4% of the matrix at most.
  constexpr std::int64_t entries_per_post = 320;
  constexpr std::int64_t most_posts = 1 << 17;
  const std::int64_t tiles = path.template tiles<Tuning>();
  if (!Tuning::owns_grid_scratch || longest_row <= Tuning::whole_row || tiles < 2) return {0, 0};
  const std::int64_t for_vectors =
      longest_row > Tuning::tile_entries ? path.entries / entries_per_post : 0;
  const std::int64_t posts = std::min(std::max(tiles, for_vectors), most_posts);
  return {static_cast<int>(posts), posts * post_bytes};
}

/// Spans of tiles, each for every block of vectors.
struct TileLaunch {
  int tiles;
  int span_tiles;
  int spans;
  int blocks;
  bool uses_grid_scratch;  ///< then each post has a counter and two sums there

  std::int64_t posts() const { return std::int64_t{spans} * blocks; }
};

/// The matrix has rows, and there are blocks of vectors, each with sums of `sum_bytes`. There are
/// `wanted` spans, or as many as have room where they must share rows.
template <class Tuning, class Offset>
TileLaunch size_spans(const MergePath<Offset>& path, bool splits_rows, int blocks, int wanted,
                      std::size_t sum_bytes, GridScratchSize room) {
  const auto tiles = static_cast<int>(path.template tiles<Tuning>());
  const auto posts =
      static_cast<int>(std::min<std::size_t>(room.counters, room.bytes / (2 * sum_bytes)));
  const int span_tiles =
      divide_up(tiles, splits_rows ? std::clamp(posts / blocks, 1, wanted) : wanted);
  const int spans = divide_up(tiles, span_tiles);
  return {tiles, span_tiles, spans, blocks, splits_rows && spans > 1};
}

/// How many vectors share a launch of the tile kernel, which takes them in turn. The more there
/// are, the fewer spans each has room for, and so the more of them are under way at once.
template <class Tuning>
int vectors_per_launch(std::size_t vector_bytes, GridScratchSize room) {
  constexpr std::size_t most_vectors = 64;
  constexpr int teams_under_way = 2048;
  const std::size_t cached = Tuning::cached_x_bytes / std::max<std::size_t>(1, vector_bytes);
  const std::size_t waves = std::max(1, room.counters / teams_under_way);
  return static_cast<int>(std::clamp<std::size_t>(cached * waves, 1, most_vectors));
}

/// A block is one vector. Tiles that gather their values get a team each: neighbours then run at
/// the same time, and find each other's values in the cache.
template <class Tuning, class Offset>
TileLaunch size_tiles(const MergePath<Offset>& path, bool splits_rows, bool gathers_values,
                      int vectors, std::size_t sum_bytes, GridScratchSize room) {
  const auto tiles = static_cast<int>(path.template tiles<Tuning>());
  const int for_whole_rows = std::max(borrowed_grid_scratch.counters, tiles / Tuning::span_tiles);
  const int wanted = splits_rows ? Tuning::most_spans : for_whole_rows;
  return size_spans<Tuning>(path, splits_rows, vectors, gathers_values ? tiles : wanted, sum_bytes,
                            room);
}

/// A team takes one span of tiles for one set of vectors.
struct VectorLaunch {
  TileLaunch spans;
  int sets;
  int set_blocks;     ///< at most
  int piece = 0;      ///< the entries that a thread takes of a row that is cut
  int whole_row = 0;  ///< a row up to this length is not

  VectorLaunch(const TileLaunch& tiles, int most_blocks)
      : spans(tiles),
        sets(divide_up(tiles.blocks, most_blocks)),
        set_blocks(divide_up(tiles.blocks, sets)) {}

  std::int64_t teams() const { return std::int64_t{spans.spans} * sets; }
};

/// Each thread has room for one piece's sum. A team that must search for cuts takes several tiles.
template <class Tuning, class Offset>
VectorLaunch size_short_rows(const MergePath<Offset>& path, bool has_cuts, int blocks,
                             int threads) {
  const auto tiles = static_cast<int>(path.template tiles<Tuning>());
  const int span_tiles =
      has_cuts ? 1 : std::clamp(tiles / borrowed_grid_scratch.counters, 1, Tuning::span_tiles);
  VectorLaunch launch({tiles, span_tiles, divide_up(tiles, span_tiles), blocks, false},
                      Tuning::set_blocks);
  const int pieces = std::max(1, threads / launch.set_blocks);
  // Pieces of odd length start in different scratch banks.
  launch.piece = divide_up(Tuning::tile_entries, pieces) | 1;
  launch.whole_row = std::max(launch.piece, Tuning::whole_row);
  return launch;
}

template <class Tuning, class Offset>
VectorLaunch size_long_rows(const MergePath<Offset>& path, int blocks, bool interleaved,
                            std::size_t sum_bytes, GridScratchSize room) {
  const TileLaunch spans =
      size_spans<Tuning>(path, true, blocks, Tuning::most_spans, sum_bytes, room);
  if (!interleaved) return {spans, 1};
  // Where spans are few, narrower sets make more teams, but none reads less than a sector of x.
  const auto sector = static_cast<int>(divide_up<std::size_t>(32, sum_bytes));
  const auto for_teams = static_cast<int>(spans.posts() / Tuning::long_teams);
  return {spans, std::min(std::max(sector, for_teams), Tuning::long_set_blocks)};
}

/// The tiles of a block CSR matrix.
struct BlockTiles {
  int rows;    ///< of blocks
  int blocks;  ///< the most that scratch memory holds; a tile with more is read where it lies
  std::int64_t long_row;  ///< there, a block row with more than this is taken by itself
  std::size_t scratch_bytes;
};

/// The matrix has rows. A tile has room for rows that are somewhat longer than the mean.
template <class Tuning, class Index, class Offset>
BlockTiles size_block_tiles(const MergePath<Offset>& path, int block_size,
                            std::size_t value_bytes) {
  constexpr double room_to_spare = 1.125;
  const std::size_t block_bytes = (value_bytes * block_size * block_size) + sizeof(Index);
  const double mean = static_cast<double>(path.entries) / static_cast<double>(path.rows);
  const double row_bytes = (room_to_spare * mean * block_bytes) + sizeof(Offset);
  const int most_rows = std::max(1, Tuning::block_tile_lines / block_size);
  // Rounding down would leave a tile of long rows half empty.
  const double fitting = std::min(std::ceil(Tuning::block_tile_bytes / row_bytes),
                                  Tuning::most_block_tile_bytes / row_bytes);
  const int rows = std::clamp(static_cast<int>(fitting), 1, most_rows);
  const auto long_row = static_cast<std::int64_t>(4 * mean) + Tuning::whole_row;
  if constexpr (Tuning::Blocks::threads == 1) {
    return {rows, static_cast<int>(std::numeric_limits<int>::max() / block_bytes), long_row,
            stream_in_margin(0)};
  } else {
    const auto bytes = static_cast<std::size_t>(
        std::min<double>((rows * row_bytes) + block_bytes, Tuning::most_block_tile_bytes));
    const std::size_t blocks = (bytes - (rows * sizeof(Offset))) / block_bytes;
    return {rows, static_cast<int>(blocks), long_row,
            (blocks * block_bytes) + ((rows + 1) * sizeof(Offset)) + stream_in_margin(3)};
  }
}

}  // namespace spikelet::detail::spmv_kernels
