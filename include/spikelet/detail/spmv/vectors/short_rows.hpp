// Many vectors, in the rows that fit a tile. A team stages the entries once. Each thread then takes
// one row for one block of vectors, and neighbouring threads read neighbouring items of x.
#pragma once

#include <spikelet/detail/lanes/arch/cache_hints.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/spmv/sizing.hpp>
#include <spikelet/detail/spmv/tiles/entries.hpp>
#include <spikelet/detail/spmv/tiles/fold.hpp>
#include <spikelet/detail/spmv/tiles/rows.hpp>
#include <spikelet/detail/spmv/tiles/spans.hpp>
#include <spikelet/detail/spmv/tiles/terms.hpp>
#include <spikelet/detail/spmv/vectors/vector_set.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::spmv_kernels {

template <class Tuning, class TeamShapeType, int Size, class Offset, class Entries, class Form>
struct ShortRowsKernel {
  using Shape = TeamShapeType;
  static constexpr int threads = Shape::threads;
  static constexpr int capacity = Tuning::tile_entries;
  using Vectors = VectorSet<Form, Size, threads == 1>;
  using Block = VectorBlock<Form, Size>;
  using Sum = typename Block::Sum;
  using Column = ColumnOf<Entries>;
  using Value = EntryOf<Entries>;
  static constexpr int in_flight = in_flight_of<Shape::in_flight, typename Block::Factors>;
  static constexpr std::size_t scratch_bytes =
      cut_bytes +
      (threads == 1 ? 0
                    : Scratch::bytes<Column>(capacity) + Scratch::bytes<Value>(capacity) +
                          Scratch::bytes<std::uint16_t>(capacity) + Scratch::bytes<Sum>(threads));

  Tiling<Offset> tiling;
  Entries entries;
  Form form;
  VectorLaunch launch;

  /// A row that crosses a cut goes whole to the tile in which it starts.
  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const auto index = static_cast<int>(team.index());
    const Vectors set(form, index % launch.sets, launch.set_blocks);
    Scratch scratch = team.scratch();
    Cut* cuts = scratch.take<Cut>(cut_round + 1);
    const auto take_rows = [&](const Cut& from, const Cut& to, bool /*opens*/, bool /*closes*/) {
      std::int64_t row = from.row + (from.splits_row ? 1 : 0);
      if (row > to.row) return;
      std::int64_t entry = from.splits_row ? tiling.path.offset(row) : from.entry;
      const std::int64_t whole_end = to.splits_row ? tiling.path.offset(to.row) : to.entry;
      const std::int64_t split_end = to.splits_row ? tiling.path.offset(to.row + 1) : to.entry;
      const bool takes_split = to.splits_row && split_end - whole_end <= capacity;
      SPIKELET_NO_UNROLL
      for (;;) {
        const bool with_split = takes_split && split_end - entry <= capacity;
        const auto rows = static_cast<int>(to.row - row) + (with_split ? 1 : 0);
        multiply(team, scratch, set, {row, rows, tiling.path.offsets + row, entry},
                 static_cast<int>((with_split ? split_end : whole_end) - entry));
        if (with_split || !takes_split) break;
        row = to.row;
        entry = whole_end;
        team.barrier();
      }
    };
    for_each_tile<Tuning, true>(team, tiling, launch.spans, index / launch.sets, cuts, take_rows);
  }

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void multiply([[maybe_unused]] const TeamType& team,
                                            [[maybe_unused]] Scratch scratch, const Vectors& set,
                                            const WholeRows<Offset>& rows,
                                            [[maybe_unused]] int count) const {
    if constexpr (threads == 1) {
      multiply_alone(set, rows);
    } else {
      const Staged tile{scratch.take<Column>(capacity), scratch.take<Value>(capacity),
                        scratch.take<std::uint16_t>(capacity), scratch.take<Sum>(threads)};
      team.each_thread([&](int thread) { stage(thread, tile, rows, count); });
      team.barrier();
      if (tiling.longest_row > launch.whole_row) {
        const int pieces = divide_up(count, launch.piece);
        for_each_block(team, set, pieces, [&](int piece, int place, const Block& block) {
          fold_piece(tile, rows.count, piece, block, tile.pieces[place + (piece * set.blocks)]);
        });
        team.barrier();
      }
      for_each_block(team, set, rows.count, [&](int row, int place, const Block& block) {
        fold_row(tile, rows.first, row, block, tile.pieces + place, set.blocks);
      });
    }
  }

  /// A row that is long for one thread is cut at each multiple of `launch.piece` entries.
  struct Staged {
    Column* columns;
    Value* values;
    std::uint16_t* starts;
    Sum* pieces;  ///< from each such cut on, for each block of vectors
  };

  KOKKOS_FORCEINLINE_FUNCTION void stage(int thread, const Staged& tile,
                                         const WholeRows<Offset>& rows, int count) const {
    constexpr int share = capacity / threads;
    static_assert(share * threads == capacity);
    const Entries own = entries.from(rows.base + thread);
    Column columns[share];
    FoundOf<Entries> found[share];
    SPIKELET_UNROLL
    for (int i = 0; i < share; ++i) {
      const bool inside = thread + (i * threads) < count;
      columns[i] = inside ? own.template column<Reuse::once>(i * threads) : 0;
      found[i] = inside ? own.look_up(i * threads) : FoundOf<Entries>{};
    }
    SPIKELET_NO_UNROLL
    for (int row = thread; row <= rows.count; row += threads) {
      tile.starts[row] = static_cast<std::uint16_t>(rows.start(row));
    }
    if (count == 0) return;
    Value values[share];
    SPIKELET_UNROLL
    for (int i = 0; i < share; ++i) values[i] = entries.value_at(found[i]);
    SPIKELET_UNROLL
    for (int i = 0; i < share; ++i) {
      tile.columns[thread + (i * threads)] = columns[i];
      tile.values[thread + (i * threads)] = values[i];
    }
  }

  /// Runs `body(i, place, block)` for each i below `count` and each block, in the order of x.
  template <class TeamType, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_block(const TeamType& team, const Vectors& set,
                                                  int count, const Body& body) const {
    const bool interleaved = is_interleaved(form);
    const auto inner = static_cast<unsigned>(interleaved ? set.blocks : count);
    team.each_thread([&](int thread) {
      SPIKELET_NO_UNROLL
      for (int item = thread; item < count * set.blocks; item += threads) {
        const auto slow = static_cast<int>(static_cast<unsigned>(item) / inner);
        const int fast = item - (slow * static_cast<int>(inner));
        const int place = interleaved ? fast : slow;
        body(interleaved ? slow : fast, place, set.block(form, place));
      }
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION Sum fold(const Staged& tile, const Block& block, int begin,
                                       int end) const {
    return fold_in_thread<in_flight>(block, begin, end, 1, [&](int entry) {
      return block.term(tile.values[entry], block.fetch(tile.columns[entry]));
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void fold_piece(const Staged& tile, int rows, int piece,
                                              const Block& block, Sum& sum) const {
    const int begin = piece * launch.piece;
    int row = 0;
    for (int left = rows; left > 1; left -= left / 2) {
      if (tile.starts[row + (left / 2)] <= begin) row += left / 2;
    }
    const int start = tile.starts[row];
    const int end = tile.starts[row + 1];
    if (start == begin || end - start <= launch.whole_row) return;
    sum = fold(tile, block, begin, Kokkos::min(end, begin + launch.piece));
  }

  KOKKOS_FORCEINLINE_FUNCTION void fold_row(const Staged& tile, std::int64_t first, int row,
                                            const Block& block, const Sum* pieces,
                                            int blocks) const {
    const int start = tile.starts[row];
    const int end = tile.starts[row + 1];
    if (start == end) return block.finish_empty(first + row);
    block.prefetch_row(first + row);
    int piece = 0;
    int cut = end;
    if (end - start > launch.whole_row) {
      piece = (start / launch.piece) + 1;
      cut = piece * launch.piece;
    }
    Sum sum = fold(tile, block, start, cut);
    SPIKELET_NO_UNROLL
    for (; cut < end; cut += launch.piece, ++piece) sum = block.join(sum, pieces[piece * blocks]);
    block.finish(first + row, sum);
  }

  /// Whole blocks of neighbouring items go row by row, in SIMD; the others block by block.
  KOKKOS_FORCEINLINE_FUNCTION void multiply_alone(const Vectors& set,
                                                  const WholeRows<Offset>& rows) const {
    const Entries own = entries.from(rows.base);
    const int packed = form.x.stride[1] == 1 ? set.vectors / Size : 0;
    if (packed > 0) multiply_packed(set, rows, own, packed);
    for (int place = packed; place < set.blocks; ++place) {
      const Block block = set.block(form, place);
      fold_rows_alone<false>(rows, block, DirectTerms<Reuse::ordinary, Entries, Block>{own, block});
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_factors(const Vectors& set, const Entries& own,
                                                    int begin, int end) const {
    constexpr int in_line = host_cache_line / sizeof(typename Form::Factor);
    for (int entry = begin; entry < end; ++entry) {
      const auto* factors = &form.x(own.template column<Reuse::ordinary>(entry), set.first);
      for (int vector = 0; vector < set.vectors; vector += in_line) prefetch(factors + vector);
    }
  }

  SPIKELET_RARE_FUNCTION void multiply_packed(const Vectors& set, const WholeRows<Offset>& rows,
                                              const Entries& own, int blocks) const {
    Form packed = form;
    packed.x.stride[1] = 1;
    for (int row = 0; row < rows.count; ++row) {
      const int start = rows.start(row);
      const int end = rows.start(row + 1);
      if (tiling.scattered)
        prefetch_factors(set, own, end, rows.start(Kokkos::min(row + 2, rows.count)));
      for (int place = 0; place < blocks; ++place) {
        const Block block(packed, set.first + (place * Size), 1, Size);
        const DirectTerms<Reuse::ordinary, Entries, Block> terms{own, block};
        start == end ? block.finish_empty(rows.first + row)
                     : block.finish(rows.first + row, fold_alone(block, terms, start, end));
      }
    }
  }
};

/// The matrix has rows, and there are vectors.
template <class Tuning, class Shape, int Size, class Exec, class Offset, class Entries, class Form>
void launch_short_rows(const Exec& exec, const Tiling<Offset>& tiling, const Entries& entries,
                       const Form& form) {
  using Kernel = ShortRowsKernel<Tuning, Shape, Size, Offset, Entries, Form>;
  const VectorLaunch size =
      size_short_rows<Tuning>(tiling.path, tiling.cuts != nullptr,
                              static_cast<int>(divide_up(form.x.extent[1], Size)), Shape::threads);
  launch_spans("spikelet::spmv::short_rows", exec, size.spans, size.teams(),
               Kernel{tiling, entries, form, size});
}

}  // namespace spikelet::detail::spmv_kernels
