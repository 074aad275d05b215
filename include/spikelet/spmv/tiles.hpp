// The kernel of every repeatable product: each team works through a span of tiles.
#pragma once

#include <spikelet/core/lanes.hpp>
#include <spikelet/core/lanes/board.hpp>
#include <spikelet/core/lanes/prefetch.hpp>
#include <spikelet/spmv/fold.hpp>
#include <spikelet/spmv/merge_path.hpp>
#include <spikelet/spmv/split_rows.hpp>
#include <spikelet/spmv/terms.hpp>
#include <spikelet/spmv/vector_block.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace spikelet::detail::spmv_kernels {

template <class Offset>
struct Tiling {
  MergePath<Offset> path;
  const Cut* cuts = nullptr;  ///< null: the kernel searches for them
  bool splits_rows = true;    ///< false where no cut does
};

template <class Tuning, bool Staged, int BlockSize, class Offset, class Entries, class Form>
struct TileKernel {
  using Block = VectorBlock<Form, BlockSize>;
  using Sum = typename Block::Sum;
  /// Tiles whose cuts are found at once, a thread each.
  static constexpr int round = 31;
  static constexpr std::size_t scratch_bytes =
      Scratch::bytes<Cut>(round + 1) + Scratch::bytes<Sum>(Staged ? TileSize<Tuning>::capacity : 0);

  Tiling<Offset> tiling;
  Entries entries;
  Form form;
  Board board;
  int tiles;
  int span_tiles;
  int spans;
  int blocks;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    // The blocks of one span are neighbours, so all but the first find the matrix in the cache.
    const int span = static_cast<int>(BlockSize == 1 ? team.index() : team.index() / blocks);
    const std::int64_t block_index = BlockSize == 1 ? 0 : team.index() % blocks;
    const Block block(form, block_index);
    SplitRows<Tuning, Block> split_rows{
        block, board, span, std::int64_t{span_tiles} * TileSize<Tuning>::step, block_index * spans};
    Scratch scratch = team.scratch();
    Cut* cuts = scratch.take<Cut>(round + 1);
    Sum* staged = scratch.take<Sum>(0);

    const int first = span * span_tiles;
    const int count = Kokkos::min(span_tiles, tiles - first);
    SPIKELET_NO_UNROLL
    for (int done = 0; done < count; ++done) {
      const int place = done % round;
      if (done > 0 && (Staged || place == 0)) team.barrier();
      if (place == 0) find_cuts(team, cuts, first + done, Kokkos::min(+round, count - done) + 1);
      const Tile tile{cuts[place], cuts[place + 1], done == 0, done == count - 1};
      if constexpr (Tuning::prefetches_rows) prefetch_rows(team, block, tile);
      if constexpr (Staged) {
        const StagedTerms<Tuning, Sum> terms(staged, tile.from);
        entries.for_tile(first + done, tile.from, [&](const auto& own) {
          terms.fill(team, own, block, tile.from, tile.to);
        });
        team.barrier();
        fold_tile(team, block, terms, tile, split_rows);
      } else {
        entries.for_tile(first + done, tile.from, [&](const auto& own) {
          using Terms = DirectTerms<std::decay_t<decltype(own)>, Block>;
          fold_tile(team, block, Terms{own, block}, tile, split_rows);
        });
      }
    }
  }

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void find_cuts(const TeamType& team, Cut* cuts, int first,
                                             int count) const {
    team.spread(count, [&](int i) {
      cuts[i] = tiling.cuts != nullptr ? tiling.cuts[first + i]
                                       : tiling.path.template cut<Tuning>(first + i);
    });
    team.barrier();
  }

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_rows(const TeamType& team, const Block& block,
                                                 const Tile& tile) const {
    team.each_thread([&](int thread) {
      SPIKELET_NO_UNROLL
      for (std::int64_t row = tile.from.row + thread; row < tile.to.row; row += TeamType::threads) {
        prefetch(tiling.path.offsets + row + 1);
        block.prefetch_row(row);
      }
    });
  }

  template <class TeamType, class Terms>
  KOKKOS_FORCEINLINE_FUNCTION void fold_tile(const TeamType& team, const Block& block,
                                             const Terms& terms, const Tile& tile,
                                             SplitRows<Tuning, Block>& split_rows) const {
    const std::int64_t first_whole = tile.from.row + (tile.from.splits_row ? 1 : 0);
    const int whole_rows = static_cast<int>(tile.to.row - first_whole);
    team.each_group([&](const typename TeamType::Group& lanes) {
      if (whole_rows > 0)
        fold_rows<Tuning>(lanes, tiling.path, block, terms, first_whole, whole_rows);
      // The last group has the fewest whole rows.
      if (lanes.rank() == TeamType::groups - 1) split_rows.fold(lanes, tiling.path, terms, tile);
    });
  }
};

/// The matrix has rows, and there are vectors: one, if `BlockSize` is 1.
template <class Tuning, bool Staged, int BlockSize, class Exec, class Offset, class Entries,
          class Form>
void launch_tiles(const Exec& exec, const Tiling<Offset>& tiling, const Entries& entries,
                  const Form& form) {
  using Kernel = TileKernel<Tuning, Staged, BlockSize, Offset, Entries, Form>;
  constexpr auto teams_on_board = static_cast<int>(std::min<std::size_t>(
      Board::max_counters, Board::max_bytes / (2 * sizeof(typename Kernel::Sum))));
  const auto tiles = static_cast<int>(tiling.path.template tiles<Tuning>());
  const auto blocks = static_cast<int>(divide_up(form.x.extent[1], BlockSize));
  const int most_spans = tiling.splits_rows ? std::max(1, teams_on_board / blocks) : tiles;
  const int span_tiles = divide_up(tiles, most_spans);
  const int spans = divide_up(tiles, span_tiles);
  const int counters = tiling.splits_rows && spans > 1 ? spans * blocks : 0;
  with_board(exec, counters, [&](Board board) {
    launch_teams<typename Tuning::Shape>(
        Staged ? "spikelet::spmv::staged_tiles" : "spikelet::spmv::direct_tiles", exec,
        std::int64_t{spans} * blocks, Kernel::scratch_bytes,
        Kernel{tiling, entries, form, board, tiles, span_tiles, spans, blocks});
  });
}

}  // namespace spikelet::detail::spmv_kernels
