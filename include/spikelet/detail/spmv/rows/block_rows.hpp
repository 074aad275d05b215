// The product of a block CSR matrix. A team streams some block rows into scratch memory, and each
// thread takes one of their rows, or, where those are few, every so many blocks of one.
#pragma once

#include <spikelet/detail/lanes/arch/cache_hints.hpp>
#include <spikelet/detail/lanes/arch/stream_in.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/spmv/sizing.hpp>
#include <spikelet/detail/spmv/tiles/entries.hpp>
#include <spikelet/detail/spmv/tiles/fold.hpp>
#include <spikelet/detail/spmv/tiles/merge_path.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail::spmv_kernels {

/// `Entries` are blocks here.
template <class Tuning, class Offset, class Entries, class Form>
struct BlockRowsKernel {
  using Shape = typename Tuning::Blocks;
  using Sum = typename Form::Sum;
  using Value = EntryOf<Entries>;
  static constexpr int threads = Shape::threads;
  static constexpr int largest_unrolled = 8;
  static constexpr bool streams = is_plain<Entries> && alignof(Value) <= Scratch::alignment;
  static constexpr bool shares_rows = threads > 1 && sizeof(Sum) <= 64 &&
                                      alignof(Sum) <= Scratch::alignment;
  static constexpr bool has_like_numbers =
      std::is_same_v<Value, typename Form::Factor> && std::is_arithmetic_v<Value>;
  /// The items of a block's line, and of x, that move in one load where they are aligned.
  static constexpr int chunk = (threads > 1 && streams && has_like_numbers && sizeof(Value) >= 4)
                                   ? Scratch::alignment / sizeof(Value)
                                   : 1;
  static constexpr std::size_t partial_sum_bytes = Scratch::bytes<Sum>(shares_rows ? threads : 0);

  MergePath<Offset> path;
  Entries entries;
  Form form;
  int block_size;
  BlockTiles tiles;
  bool is_chunked;

  /// Block rows, whose offsets count from `base` in `entries`.
  struct Rows {
    std::int64_t first;
    int count;
    const Offset* offsets;
    std::int64_t base;
    Entries entries;
  };

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const std::int64_t first_row = team.index() * tiles.rows;
    const auto rows =
        static_cast<int>(Kokkos::min<std::int64_t>(tiles.rows, path.rows - first_row));
    Scratch scratch = team.scratch();
    Sum* partial_sums = scratch.take<Sum>(shares_rows ? threads : 0);
    if constexpr (streams) {
      const std::int64_t first = path.offset(first_row);
      const std::int64_t count = path.offset(first_row + rows) - first;
      if (count <= tiles.blocks) {
        const std::int64_t later = first_row + (std::int64_t{Tuning::even_lookahead} * tiles.rows);
        if (later < path.rows) prefetch(path.offsets + later);
        const int area = block_size * block_size;
        const auto blocks = static_cast<int>(count);
        StreamIn<TeamType> stream(team, scratch);
        const Value* values =
            stream.start(entries.values, path.entries * area, first * area, blocks * area);
        const auto* columns = stream.start(entries.columns, path.entries, first, blocks);
        const Offset* offsets = stream.start(path.offsets, path.rows + 1, first_row, rows + 1);
        stream.wait();
        return fold_unrolled<2>(team, {first_row, rows, offsets, first, {columns, values}},
                                partial_sums);
      }
    }
    fold_where_they_lie(team, first_row, first_row + rows, partial_sums);
  }

  /// A block row with more blocks than a tile should have gets the whole team.
  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void fold_where_they_lie(const TeamType& team, std::int64_t row,
                                                       std::int64_t end, Sum* partial_sums) const {
    const auto is_long = [&](std::int64_t at) {
      return shares_rows && path.offset(at + 1) - path.offset(at) > tiles.long_row;
    };
    SPIKELET_NO_UNROLL
    while (row < end) {
      std::int64_t stop = row + 1;
      if (!is_long(row)) {
        while (stop < end && !is_long(stop)) ++stop;
      }
      fold<0, std::int64_t>(
          team, {row, static_cast<int>(stop - row), path.offsets + row, 0, entries}, partial_sums);
      team.barrier();
      row = stop;
    }
  }

  template <int Size, class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void fold_unrolled(const TeamType& team, const Rows& rows,
                                                 Sum* partial_sums) const {
    if constexpr (Size > largest_unrolled) {
      fold<0, int>(team, rows, partial_sums);
    } else if (block_size == Size) {
      if constexpr (chunk > 1 && Size % chunk == 0) {
        if (is_chunked) return fold<Size, int, chunk>(team, rows, partial_sums);
      }
      fold<Size, int>(team, rows, partial_sums);
    } else {
      fold_unrolled<Size + 1>(team, rows, partial_sums);
    }
  }

  /// `Size` is the block size, or 0. `Count` can number the items of these rows. A load takes
  /// `Step`.
  template <int Size, class Count, int Step = 1, class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void fold(const TeamType& team, const Rows& rows,
                                        Sum* partial_sums) const {
    const int size = Size > 0 ? Size : block_size;
    const int lines = rows.count * size;
    const int parts = shares_rows ? Kokkos::max(1, threads / lines) : 1;
    const std::int64_t first = rows.first * size;
    const auto start = [&](int row) {
      return static_cast<Count>(static_cast<std::int64_t>(rows.offsets[row]) - rows.base);
    };
    SPIKELET_NO_UNROLL
    for (std::int64_t vector = 0; vector < form.x.extent[1]; ++vector) {
      if (parts > 1 && vector > 0) team.barrier();
      team.for_each(lines * parts, [&](int item) {
        const int line = item % size;
        const int row = item / size / parts;
        const Count begin = start(row) + (item / size % parts);
        const Count end = start(row + 1);
        if (begin >= end) {
          if (parts == 1) form.finish_empty(first + item, vector);
          return;
        }
        constexpr int in_flight =
            Size == 0 ? 1 : divide_up(in_flight_of<Shape::in_flight, typename Form::Factor>, Size);
        const Sum sum = fold_in_thread<in_flight, Count>(form, begin, end, parts, [&](Count block) {
          if constexpr (Step > 1) {
            return fold_chunks<Size>(rows.entries, block, line, vector, item);
          } else {
            return fold_line<Size>(rows.entries, block, line, vector, item);
          }
        });
        if (parts == 1) {
          form.finish(first + item, vector, sum);
        } else {
          partial_sums[item] = sum;
        }
      });
      if (parts == 1) continue;
      team.barrier();
      team.for_each(lines, [&](int item) {
        const int row = item / size;
        const auto filled =
            static_cast<int>(Kokkos::min<Count>(parts, start(row + 1) - start(row)));
        if (filled == 0) return form.finish_empty(first + item, vector);
        const Sum* own = partial_sums + (row * parts * size) + (item % size);
        Sum sum = own[0];
        for (int part = 1; part < filled; ++part) sum = form.join(sum, own[part * size]);
        form.finish(first + item, vector, sum);
      });
    }
  }

  /// One row of one block.
  template <int Size, class Count>
  KOKKOS_FORCEINLINE_FUNCTION Sum fold_line(const Entries& blocks, Count block, int line,
                                            std::int64_t vector, int thread) const {
    const int size = Size > 0 ? Size : block_size;
    const auto column = static_cast<std::int64_t>(blocks.template column<Reuse::ordinary>(block));
    const auto* factors = &form.x(column * size, vector);
    if constexpr (threads == 1 && is_plain<Entries>) {
      blocks.prefetch_value((((std::int64_t{block} * size) + line) * size) + (2 * read_ahead));
    }
    // Lines that start in the same scratch bank go through their items in different orders.
    const bool collides = threads > 1 && size % 4 == 0;
    const int turn = collides ? static_cast<int>(static_cast<unsigned>(thread) *
                                                 unsigned{sizeof(Value)} * size / 128 % size)
                              : 0;
    const auto term = [&](int j) {
      return form.term(blocks.item(block, size, line, j),
                       load<Reuse::read_only>(factors + (j * form.x.stride[0])));
    };
    Sum sum = term(turn);
    if constexpr (Size > 0) {
      SPIKELET_UNROLL_ALWAYS
      for (int j = 1; j < Size; ++j) sum = form.join(sum, term(j ^ turn));
    } else {
      for (int j = turn + 1; j < turn + size; ++j)
        sum = form.join(sum, term(j < size ? j : j - size));
    }
    return sum;
  }

  /// The same, a chunk at a time.
  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION Sum fold_chunks(const Entries& blocks, int block, int line,
                                              std::int64_t vector, int thread) const {
    constexpr unsigned chunks = Size / chunk;
    const auto column = static_cast<std::int64_t>(blocks.template column<Reuse::ordinary>(block));
    const Value* factors = form.x.data + ((column * Size) + (vector * form.x.stride[1]));
    const Value* values = blocks.values + (((block * Size) + line) * Size);
    // As above; eight chunks span the banks.
    const unsigned turn = chunks % 2 == 0 ? thread * chunks / 8 % chunks : 0;
    Sum sum{};
    SPIKELET_UNROLL_ALWAYS
    for (unsigned j = 0; j < chunks; ++j) {
      const auto own = load_chunk<chunk>(values + ((j ^ turn) * chunk));
      const auto others = load_chunk<chunk, Reuse::read_only>(factors + ((j ^ turn) * chunk));
      SPIKELET_UNROLL_ALWAYS
      for (int i = 0; i < chunk; ++i) {
        const Sum term = form.term(own.items[i], others.items[i]);
        sum = j + i == 0 ? term : form.join(sum, term);
      }
    }
    return sum;
  }
};

template <class Tuning, class Exec, class Offset, class Entries, class Form>
void launch_block_rows(const Exec& exec, const MergePath<Offset>& path, int block_size,
                       const Entries& entries, const Form& form) {
  using Kernel = BlockRowsKernel<Tuning, Offset, Entries, Form>;
  if (path.rows == 0 || form.x.extent[1] == 0) return;
  const BlockTiles tiles =
      size_block_tiles<Tuning, ColumnOf<Entries>>(path, block_size, sizeof(typename Kernel::Value));
  bool is_chunked = false;
  if constexpr (Kernel::chunk > 1) {
    is_chunked = is_aligned(entries.values, Scratch::alignment) &&
                 is_aligned(form.x.data, Scratch::alignment) && form.x.stride[0] == 1 &&
                 (form.x.extent[1] == 1 || form.x.stride[1] % Kernel::chunk == 0);
  }
  launch_teams<typename Kernel::Shape>(
      "spikelet::spmv::block_rows", exec, divide_up(path.rows, tiles.rows),
      Kernel::partial_sum_bytes + (Kernel::streams ? tiles.scratch_bytes : 0),
      Kernel{path, entries, form, block_size, tiles, is_chunked});
}

}  // namespace spikelet::detail::spmv_kernels
