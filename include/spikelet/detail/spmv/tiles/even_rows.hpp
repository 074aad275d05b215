// The kernel for short rows of like length. A team streams a fixed number of rows into scratch
// memory; then neighbouring lanes take neighbouring rows, and so read neighbouring parts of x.
#pragma once

#include <spikelet/detail/lanes/arch/cache_hints.hpp>
#include <spikelet/detail/lanes/arch/stream_in.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/spmv/plan/narrow_index.hpp>
#include <spikelet/detail/spmv/sizing.hpp>
#include <spikelet/detail/spmv/tiles/entries.hpp>
#include <spikelet/detail/spmv/tiles/merge_path.hpp>
#include <spikelet/detail/spmv/tiles/rows.hpp>
#include <spikelet/detail/spmv/tiles/terms.hpp>
#include <spikelet/detail/spmv/vector_block.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::spmv_kernels {

template <class Tuning, class Shape, class Value, class Index, class Offset, class Form>
struct EvenRowsKernel {
  using Block = VectorBlock<Form, 1>;

  MergePath<Offset> path;
  int tile_rows;
  PlainEntries<Value, Index> entries;
  const std::uint16_t* codes;
  const Index* page_starts;  ///< null without narrow indices
  Form form;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const std::int64_t first_row = team.index() * tile_rows;
    const auto row_count =
        static_cast<int>(Kokkos::min<std::int64_t>(tile_rows, path.rows - first_row));
    const std::int64_t first = path.offset(first_row);
    const auto count = static_cast<int>(path.offset(first_row + row_count) - first);
    const bool narrow =
        Tuning::narrows && page_starts != nullptr && *pages_of(team.index()) != no_pages<Index>;
    if constexpr (Tuning::even_lookahead > 0) prefetch_start(team.index() + Tuning::even_lookahead);

    StreamIn<TeamType> stream(team, team.scratch());
    const Value* values = nullptr;
    if constexpr (is_stored<Value>)
      values = stream.start(entries.values, path.entries, first, count);
    const WholeRows<Offset> rows{
        first_row, row_count, stream.start(path.offsets, path.rows + 1, first_row, row_count + 1),
        first};
    if (narrow) {
      fold(team, stream, rows,
           NarrowEntries<Value, Index>{
               stream.start(codes, path.entries, first, count),
               stream.start(pages_of(team.index()), NarrowCode::pages, 0, NarrowCode::pages),
               values});
    } else {
      fold(team, stream, rows,
           PlainEntries<Value, Index>{stream.start(entries.columns, path.entries, first, count),
                                      values});
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION const Index* pages_of(std::int64_t tile) const {
    return page_starts + (tile * NarrowCode::pages);
  }

  /// What a later team must read before it can start its streams.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_start(std::int64_t tile) const {
    if (tile * tile_rows >= path.rows) return;
    prefetch(path.offsets + (tile * tile_rows));
    if (page_starts != nullptr) prefetch(pages_of(tile));
  }

  template <class TeamType, class Entries>
  KOKKOS_FORCEINLINE_FUNCTION void fold(const TeamType& team, const StreamIn<TeamType>& stream,
                                        const WholeRows<Offset>& rows,
                                        const Entries& streamed) const {
    const Block block(form);
    const DirectTerms<Reuse::ordinary, Entries, Block> terms{streamed, block};
    stream.wait();
    team.each_group([&](const typename TeamType::Group& lanes) {
      fold_rows<Shape, 0>(lanes, rows, block, terms);
    });
  }
};

/// Multiplies one vector after another. Returns false, and does nothing, where a tile of these
/// values does not fit in scratch memory.
template <class Tuning, class Exec, class Offset, class Value, class Index, class Form>
bool launch_even_rows(const Exec& exec, const MergePath<Offset>& path, const EvenTiles& tiles,
                      const PlainEntries<Value, Index>& entries,
                      const NarrowIndex<Exec, Index>& narrow, const Form& form) {
  if constexpr (alignof(Value) > Scratch::alignment) {
    return false;
  } else {
    const std::size_t bytes = tiles.scratch_bytes<Index, Offset>(sizeof(Value), narrow.covers_all);
    if (bytes > fast_scratch_bytes<Exec>) return false;
    const auto launch = [&](auto shape) {
      using Shape = decltype(shape);
      for (std::int64_t vector = 0; vector < form.x.extent[1]; ++vector) {
        launch_teams<Shape>("spikelet::spmv::even_rows", exec, divide_up(path.rows, tiles.rows),
                            bytes,
                            EvenRowsKernel<Tuning, Shape, Value, Index, Offset, Form>{
                                path, tiles.rows, entries, narrow.codes.data(),
                                narrow.page_starts.data(), form.of_vectors(vector, 1)});
      }
    };
    if (tiles.rows < Tuning::Even::threads) {
      launch(typename Tuning::EvenLong{});
    } else if (tiles.short_rounds) {
      launch(typename Tuning::EvenShort{});
    } else {
      launch(typename Tuning::Even{});
    }
    return true;
  }
}

}  // namespace spikelet::detail::spmv_kernels
