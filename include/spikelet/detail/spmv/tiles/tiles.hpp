// The kernel for rows of any length: each team works through a span of tiles.
#pragma once

#include <spikelet/detail/lanes/arch/cache_hints.hpp>
#include <spikelet/detail/lanes/arch/grid_scratch.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/spmv/sizing.hpp>
#include <spikelet/detail/spmv/tiles/merge_path.hpp>
#include <spikelet/detail/spmv/tiles/rows.hpp>
#include <spikelet/detail/spmv/tiles/split_rows.hpp>
#include <spikelet/detail/spmv/tiles/terms.hpp>
#include <spikelet/detail/spmv/vector_block.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail::spmv_kernels {

template <class Offset>
struct Tiling {
  MergePath<Offset> path;
  const Cut* cuts = nullptr;   ///< null: the kernel searches for them
  bool splits_rows = true;     ///< false where no cut does
  GridScratch grid_scratch{};  ///< without memory: one is borrowed
  GridScratchSize grid_scratch_size = borrowed_grid_scratch;
};

/// A `Staged` kernel makes a tile's terms in scratch memory first; the other, as it folds them.
template <class Tuning, bool Staged, int BlockSize, class Offset, class Entries, class Form>
struct TileKernel {
  using Shape = std::conditional_t<Staged, typename Tuning::Staged, typename Tuning::Direct>;
  using Block = VectorBlock<Form, BlockSize>;
  using Sum = typename Block::Sum;
  /// Tiles whose cuts are found at once, a thread each.
  static constexpr int round = 31;
  static constexpr bool shares_tiles = !Staged && Shape::groups > 1 &&
                                       alignof(Sum) <= Scratch::alignment;
  static constexpr std::size_t scratch_bytes =
      Scratch::bytes<Cut>(round + 1) + Scratch::bytes<Sum>(shares_tiles ? Shape::groups : 0) +
      (Staged ? Scratch::bytes<Sum>(Tuning::tile_entries) +
                    Scratch::bytes<std::uint16_t>(Tuning::tile_entries)
              : 0);

  Tiling<Offset> tiling;
  Entries entries;
  Form form;
  TileLaunch launch;
  bool x_fits_cache;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    // The blocks of one span are neighbours, so all but the first find the matrix in the cache.
    const int span = static_cast<int>(BlockSize == 1 ? team.index() : team.index() / launch.blocks);
    const std::int64_t block_index = BlockSize == 1 ? 0 : team.index() % launch.blocks;
    const Block block(form, block_index);
    SplitRows<Shape::in_flight, Block> split_rows{
        block, tiling.grid_scratch, span, std::int64_t{launch.span_tiles} * TileSize<Tuning>::step,
        block_index * launch.spans};
    Scratch scratch = team.scratch();
    Cut* cuts = scratch.take<Cut>(round + 1);

    const int first = span * launch.span_tiles;
    const int count = Kokkos::min(launch.span_tiles, launch.tiles - first);
    SPIKELET_NO_UNROLL
    for (int done = 0, place = 0; done < count; ++done, place = place + 1 < round ? place + 1 : 0) {
      if (done > 0 && (Staged || place == 0)) team.barrier();
      if (place == 0) find_cuts(team, cuts, first + done, Kokkos::min(+round, count - done) + 1);
      const Cut& from = cuts[place];
      const std::int64_t base = from.entry & -std::int64_t{TileSize<Tuning>::alignment};
      multiply(team, scratch, block, {from, cuts[place + 1], base, done == 0, done == count - 1},
               split_rows);
    }
  }

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void find_cuts(const TeamType& team, Cut* cuts, int first,
                                             int count) const {
    team.for_each(count, [&](int i) {
      cuts[i] = tiling.cuts != nullptr ? tiling.cuts[first + i]
                                       : tiling.path.template cut<Tuning>(first + i);
    });
    team.barrier();
  }

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void multiply(const TeamType& team, [[maybe_unused]] Scratch scratch,
                                            const Block& block, const Tile& tile,
                                            SplitRows<Shape::in_flight, Block>& split_rows) const {
    const std::int64_t first_row = tile.from.row + (tile.from.splits_row ? 1 : 0);
    const WholeRows<Offset> rows{first_row,
                                 Kokkos::max(0, static_cast<int>(tile.to.row - first_row)),
                                 tiling.path.offsets + first_row, tile.base};
    const auto fold = [&](const auto& whole_rows, const auto& terms) {
      team.each_group([&](const typename TeamType::Group& lanes) {
        fold_rows<Shape, Tuning::lane_share>(lanes, whole_rows, block, terms);
        // The last group has the fewest whole rows.
        if (lanes.rank() == TeamType::groups - 1) split_rows.fold(lanes, tiling.path, terms, tile);
      });
    };
    if constexpr (Staged) {
      Sum* terms = scratch.take<Sum>(Tuning::tile_entries);
      auto* starts = scratch.take<std::uint16_t>(Tuning::tile_entries);
      const auto stage_starts = [&](int thread) {
        SPIKELET_NO_UNROLL
        for (int row = thread; row <= rows.count; row += TeamType::threads) {
          starts[row] = static_cast<std::uint16_t>(rows.start(row));
        }
      };
      const auto first = static_cast<int>(tile.from.entry - tile.base);
      const auto end = static_cast<int>(tile.to.entry - tile.base);
      TermStage<Tuning, Entries, Block>{entries, block, tile.base, first, end, x_fits_cache, terms}
          .fill(team, stage_starts);
      team.barrier();
      fold(WholeRows<std::uint16_t>{rows.first, rows.count, starts, 0},
           [&](int entry) { return terms[entry]; });
    } else {
      const DirectTerms<Reuse::read_only, Entries, Block> terms{entries.from(tile.base), block};
      if constexpr (shares_tiles) {
        if (tile.is_inside_row()) {
          return split_rows.fold_with_team(team, tiling.path, terms, tile,
                                           scratch.take<Sum>(Shape::groups));
        }
      }
      fold(rows, terms);
    }
  }
};

/// The matrix has rows, and there are vectors: one, if `BlockSize` is 1.
template <class Tuning, bool Staged, int BlockSize, class Exec, class Offset, class Entries,
          class Form>
void launch_tiles(const Exec& exec, const Tiling<Offset>& tiling, const Entries& entries,
                  const Form& form) {
  using Kernel = TileKernel<Tuning, Staged, BlockSize, Offset, Entries, Form>;
  const TileLaunch size = size_tiles<Tuning>(
      tiling.path, tiling.splits_rows, static_cast<int>(divide_up(form.x.extent[1], BlockSize)),
      sizeof(typename Kernel::Sum), tiling.grid_scratch_size);
  const bool x_fits_cache =
      form.x.extent[0] * sizeof(typename Form::Factor) <= line_cache_bytes(exec);
  Kernel kernel{tiling, entries, form, size, x_fits_cache};
  const auto launch = [&](const GridScratch& grid_scratch) {
    kernel.tiling.grid_scratch = grid_scratch;
    launch_teams<typename Kernel::Shape>(
        Staged ? "spikelet::spmv::staged_tiles" : "spikelet::spmv::direct_tiles", exec,
        size.teams(), Kernel::scratch_bytes, kernel);
  };
  if (size.uses_grid_scratch && tiling.grid_scratch.data == nullptr) {
    borrow_grid_scratch(exec, static_cast<int>(size.teams()), launch);
  } else {
    launch(tiling.grid_scratch);
  }
}

}  // namespace spikelet::detail::spmv_kernels
