// The kernel for rows of any length: each team works through a span of tiles, for one vector.
#pragma once

#include <spikelet/detail/lanes/arch/cache_hints.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/spmv/sizing.hpp>
#include <spikelet/detail/spmv/tiles/merge_path.hpp>
#include <spikelet/detail/spmv/tiles/rows.hpp>
#include <spikelet/detail/spmv/tiles/scan.hpp>
#include <spikelet/detail/spmv/tiles/spans.hpp>
#include <spikelet/detail/spmv/tiles/split_rows.hpp>
#include <spikelet/detail/spmv/tiles/terms.hpp>
#include <spikelet/detail/spmv/vector_block.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail::spmv_kernels {

/// A `Staged` kernel makes a tile's terms in scratch memory first; the other, as it folds them.
/// `SharesLaunch` among vectors is a parameter, as it slows a single vector by up to 12%.
template <class Tuning, bool Staged, bool SharesLaunch, class Offset, class Entries, class Form>
struct TileKernel {
  using Block = VectorBlock<Form, 1>;
  using Sum = typename Block::Sum;
  using Shape = std::conditional_t<
      Staged,
      std::conditional_t<sizeof(Sum) <= 4, typename Tuning::StagedSmall, typename Tuning::Staged>,
      typename Tuning::Direct>;
  using Terms = StagedTerms<Shape, Staged ? Tuning::tile_entries : Shape::threads, Sum>;
  static constexpr bool shares_tiles = !Staged && Shape::groups > 1 &&
                                       alignof(Sum) <= Scratch::alignment;
  static constexpr std::size_t scratch_bytes =
      cut_bytes + Scratch::bytes<Sum>(shares_tiles ? Shape::groups : 0) +
      (Staged ? Terms::scratch_bytes + Scratch::bytes<std::uint16_t>(Tuning::tile_entries) : 0);

  Tiling<Offset> tiling;
  Entries entries;
  Form form;
  TileLaunch launch;
  bool x_fits_cache;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const auto index = static_cast<int>(team.index());
    const int vector = SharesLaunch ? index / launch.spans : 0;
    const int span = index - (vector * launch.spans);
    const Block block(form, vector);
    SplitRows<Shape::in_flight, Block> split_rows{
        block, tiling.grid_scratch, span, std::int64_t{launch.span_tiles} * TileSize<Tuning>::step,
        index - span};
    Scratch scratch = team.scratch();
    Cut* cuts = scratch.take<Cut>(cut_round + 1);
    if constexpr (Staged) {
      Scratch rest = scratch;
      const Terms terms(rest);
      team.each_thread([&](int thread) { terms.clear(thread); });
    }
    for_each_tile<Tuning, Staged>(
        team, tiling, launch, span, cuts,
        [&](const Cut& from, const Cut& to, bool opens, bool closes) {
          const std::int64_t base = from.entry & -std::int64_t{TileSize<Tuning>::alignment};
          multiply(team, scratch, block, {from, to, base, opens, closes}, split_rows);
        });
  }

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void multiply(const TeamType& team, [[maybe_unused]] Scratch scratch,
                                            const Block& block, const Tile& tile,
                                            SplitRows<Shape::in_flight, Block>& split_rows) const {
    const std::int64_t first_row = tile.from.row + (tile.from.splits_row ? 1 : 0);
    const WholeRows<Offset> rows{first_row,
                                 Kokkos::max(0, static_cast<int>(tile.to.row - first_row)),
                                 tiling.path.offsets + first_row, tile.base};
    if constexpr (Staged) {
      const Terms terms(scratch);
      auto* starts = scratch.take<std::uint16_t>(Tuning::tile_entries);
      const auto first = static_cast<int>(tile.from.entry - tile.base);
      const auto end = static_cast<int>(tile.to.entry - tile.base);
      // The scan of wide sums repays its cost in the uneven rows that a plan leaves to this kernel.
      const bool scans = sizeof(Sum) <= 4 || tiling.cuts != nullptr;
      const auto stage_starts = [&](int thread) {
        if (tile.is_inside_row()) return;
        SPIKELET_NO_UNROLL
        for (int row = thread; row <= rows.count; row += TeamType::threads) {
          const int start = rows.start(row);
          if (scans && row < rows.count) block.prefetch_row(first_row + row);
          starts[row] = static_cast<std::uint16_t>(start);
          if (scans && start < end) terms.starts_row[start] = 1;
        }
      };
      TermStage<Tuning, Entries, Block, Terms>{entries, block,        tile.base, first,
                                               end,     x_fits_cache, terms}
          .fill(team, stage_starts);
      team.barrier();
      if (!scans) {
        return fold(
            team, block, tile, WholeRows<std::uint16_t>{first_row, rows.count, starts, 0},
            [&](int entry) { return terms[entry]; }, split_rows);
      }
      team.each_group([&](const typename TeamType::Group& lanes) {
        if (first < end) terms.scan(lanes, block, first, end);
      });
      team.barrier();
      const auto sum_of = [&](int begin, int stop) { return terms.sum_of(block, begin, stop); };
      team.each_group([&](const typename TeamType::Group& lanes) {
        lanes.each([&](int lane) {
          SPIKELET_NO_UNROLL
          for (int row = (lanes.rank() * Shape::width) + lane; row < rows.count;
               row += Shape::threads) {
            const int begin = starts[row];
            const int stop = starts[row + 1];
            begin < stop ? block.finish(first_row + row, sum_of(begin, stop))
                         : block.finish_empty(first_row + row);
          }
        });
        // The last group has the fewest whole rows.
        if (lanes.rank() == TeamType::groups - 1) split_rows.fold(lanes, tiling.path, sum_of, tile);
      });
    } else {
      const DirectTerms<Reuse::read_only, Entries, Block> terms{entries.from(tile.base), block};
      if constexpr (shares_tiles) {
        if (tile.is_inside_row()) {
          return split_rows.fold_with_team(team, tiling.path, terms, tile,
                                           scratch.take<Sum>(Shape::groups));
        }
      }
      fold(team, block, tile, rows, terms, split_rows);
    }
  }

  /// Lanes fold each row's terms.
  template <class TeamType, class Rows, class AnyTerms>
  KOKKOS_FORCEINLINE_FUNCTION void fold(const TeamType& team, const Block& block, const Tile& tile,
                                        const Rows& rows, const AnyTerms& terms,
                                        SplitRows<Shape::in_flight, Block>& split_rows) const {
    team.each_group([&](const typename TeamType::Group& lanes) {
      fold_rows<Shape, Tuning::lane_share>(lanes, rows, block, terms);
      const auto sum_of = [&](int begin, int stop) {
        return fold_in_group<Shape::in_flight>(lanes, block, terms, begin, stop - begin);
      };
      if (lanes.rank() == TeamType::groups - 1) split_rows.fold(lanes, tiling.path, sum_of, tile);
    });
  }
};

/// The matrix has rows.
template <class Tuning, bool Staged, bool MayHoldMany, class Exec, class Offset, class Entries,
          class Form>
void launch_tiles(const Exec& exec, const Tiling<Offset>& tiling, const Entries& entries,
                  const Form& form) {
  // Tiles that gather their values need all the spans for one vector.
  constexpr bool may_share = MayHoldMany && is_plain<Entries> && Tuning::cached_x_bytes > 0;
  const std::size_t vector_bytes = form.x.extent[0] * sizeof(typename Form::Factor);
  const bool x_fits_cache = vector_bytes <= line_cache_bytes(exec);
  const std::int64_t together =
      may_share ? vectors_per_launch<Tuning>(vector_bytes, tiling.grid_scratch_size) : 1;
  for (std::int64_t first = 0; first < form.x.extent[1]; first += together) {
    const auto vectors = static_cast<int>(std::min(together, form.x.extent[1] - first));
    const auto launch = [&](auto shares) {
      using Kernel = TileKernel<Tuning, Staged, decltype(shares)::value, Offset, Entries, Form>;
      const TileLaunch size = size_tiles<Tuning>(
          tiling.path, tiling.longest_row > Tuning::whole_row, !is_plain<Entries>, vectors,
          sizeof(typename Kernel::Sum), tiling.grid_scratch_size);
      launch_spans(Staged ? "spikelet::spmv::staged_tiles" : "spikelet::spmv::direct_tiles", exec,
                   size, size.posts(),
                   Kernel{tiling, entries, form.of_vectors(first, vectors), size, x_fits_cache});
    };
    vectors > 1 ? launch(std::bool_constant<may_share>{}) : launch(std::false_type{});
  }
}

}  // namespace spikelet::detail::spmv_kernels
