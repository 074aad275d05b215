// The kernel for short rows of like length. A team streams one tile of the matrix into scratch
// memory; then neighbouring lanes take neighbouring rows, and so read neighbouring parts of x.
#pragma once

#include <spikelet/core/lanes.hpp>
#include <spikelet/core/lanes/stream_in.hpp>
#include <spikelet/spmv/entries.hpp>
#include <spikelet/spmv/fold.hpp>
#include <spikelet/spmv/merge_path.hpp>
#include <spikelet/spmv/terms.hpp>
#include <spikelet/spmv/vector_block.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace spikelet::detail::spmv_kernels {

/// No cut splits a row.
template <class Tuning, class Value, class Index, class Offset, class Form>
struct EvenRowsKernel {
  using Block = VectorBlock<Form, 1>;
  /// A tile's rows and entries together are no more than `tile_entries`.
  static constexpr std::size_t scratch_bytes =
      (Tuning::tile_entries * std::max(sizeof(Value) + sizeof(Index), sizeof(Offset))) +
      (NarrowCode::pages * sizeof(Index)) + stream_in_margin(4);
  template <class Exec>
  static constexpr bool fits =
      scratch_bytes <= max_scratch_bytes<Exec> && alignof(Value) <= Scratch::alignment;

  const Offset* offsets;
  const Cut* cuts;
  PlainEntries<Value, Index> entries;
  const std::uint16_t* codes;
  const Index* page_starts;
  Form form;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const Cut from = cuts[team.index()];
    const Cut to = cuts[team.index() + 1];
    const int count = static_cast<int>(to.entry - from.entry);
    const int row_count = static_cast<int>(to.row - from.row);
    StreamIn<TeamType> stream(team, team.scratch());
    const Value* values = stream.start(entries.values + from.entry, count);
    const WholeRows<Offset> rows{from.row, row_count,
                                 stream.start(offsets + from.row, row_count + 1), from.entry};
    if (from.narrow) {
      const Index* pages = page_starts + (team.index() * NarrowCode::pages);
      fold(team, stream, rows,
           NarrowEntries<Value, Index>{stream.start(codes + from.entry, count),
                                       stream.start(pages, NarrowCode::pages), values});
    } else {
      fold(team, stream, rows,
           PlainEntries<Value, Index>{stream.start(entries.columns + from.entry, count), values});
    }
  }

  template <class TeamType, class Entries>
  KOKKOS_FORCEINLINE_FUNCTION void fold(const TeamType& team, const StreamIn<TeamType>& stream,
                                        const WholeRows<Offset>& rows,
                                        const Entries& streamed) const {
    const Block block(form, 0);
    const DirectTerms<Reuse::ordinary, Entries, Block> terms{streamed, block};
    stream.wait();
    team.each_group([&](const typename TeamType::Group& lanes) {
      fold_rows<typename Tuning::Even, 0>(lanes, rows, block, terms);
    });
  }
};

}  // namespace spikelet::detail::spmv_kernels
