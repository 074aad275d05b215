// A device's sweep, with a line to each thread. The rows pass through scratch memory a block at a
// time, copied ahead of their use. The way down keeps only the carry into each block. The way up
// takes the blocks again, the last ones from scratch and many from the cache, repeats each one's
// elimination from its carry, and substitutes back.
#pragma once

#include <spikelet/detail/tridiagonal/stream/tile.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// What a thread's step through one block works on.
template <class Item>
struct Visit {
  BlockRange range;  ///< for the team's longest line
  const char* matrix;
  Item* sides;
  int plane;      ///< the items from one of a seat's sides to the next
  bool is_inner;  ///< every line goes on after the block
  bool is_last;
  bool goes_up;
};

template <class Method, int threads>
struct StreamKernel {
  using T = typename Method::Value;
  using Item = typename Method::Item;
  using Block = typename Method::Block;
  using Carry = typename Method::Carry;
  using Tile = StreamTile<Block, threads>;
  static constexpr int planes = Method::planes;

  Task<T> task;
  StreamGrid grid;
  Method method;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    team.each_group([&](const typename TeamType::Group& lanes) {
      run(lanes, static_cast<std::uint32_t>(team.index()), team.scratch());
    });
  }

 private:
  struct Thread {
    Tile tile;
    typename Method::Line line;
    const T* b;
    T* x;
    int side;  ///< the first of its seat
    bool is_seated;
  };

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Group& lanes, std::uint32_t team,
                                       Scratch scratch) const {
    const StreamScratch<Method> sizes(grid);
    char* buffers = scratch.take<char>(sizes.all_buffers(grid));
    int* lengths = scratch.take<int>(grid.lines);
    Carry* carries = scratch.take<Carry>();
    PerLane<Group, Thread> all;
    lanes.each([&](int lane) { start(all[lane], team, lane, lengths); });
    int longest = static_cast<int>(task.problem.rows());
    int shortest = longest;
    if (Method::takes_lengths && task.problem.edits.lengths.data != nullptr) {
      longest = lanes.max(lanes.map([&](int lane) { return all[lane].line.length; }));
      shortest = -lanes.max(lanes.map([&](int lane) { return -all[lane].line.length; }));
    }
    const int last = Kokkos::max(longest - 1, 0) / Block::rows;
    const auto range_of = [&](int block) {
      return BlockRange{block * Block::rows,
                        Kokkos::min(+Block::rows, longest - (block * Block::rows))};
    };
    const auto buffer_of = [&](int block) {
      return buffers + (static_cast<unsigned>(block) % Block::buffers * sizes.buffer_bytes);
    };
    const auto sides_of = [&](int block) {
      return reinterpret_cast<Item*>(buffer_of(block) + sizes.matrix_bytes);
    };

    // The first turns only start copies.
    SPIKELET_NO_UNROLL
    for (int turn = -Block::buffers; turn <= 2 * last; ++turn) {
      const bool goes_up = turn >= last;
      const int block = goes_up ? (2 * last) - turn : turn;
      if (turn >= 0) {
        const BlockRange range = range_of(block);
        finish_copy_rounds<Block::buffers - 1>();
        lanes.barrier();
        lanes.each([&](int lane) {
          Thread& own = all[lane];
          if (!own.is_seated) return;
          if (block > 0 && block < last) {
            Carry& kept = carries[((block - 1) * grid.threads()) + lane];
            if (goes_up) own.line.carry = kept;
            if (!goes_up) kept = own.line.carry;
          }
          if (block == 0) own.line.carry = Method::first_carry();
          method.visit(task.problem, grid, own.tile, own.line,
                       Visit<Item>{range, buffer_of(block), sides_of(block) + (lane * Block::pitch),
                                   grid.threads() * Block::pitch,
                                   range.first + Block::rows < shortest, block == last, goes_up});
        });
        lanes.barrier();
        if (goes_up) {
          lanes.each([&](int lane) { copy_out(all[lane], range, sides_of(block), lengths); });
          lanes.barrier();
        }
      }
      const int next = goes_up ? block - Block::buffers : block + Block::buffers;
      if (next >= 0 && next <= last) {
        lanes.each([&](int lane) {
          const Thread& own = all[lane];
          method.copy_matrix(task.problem, grid, own.tile, own.line, range_of(next),
                             buffer_of(next));
          copy_in(own, range_of(next), sides_of(next));
        });
      }
      end_copy_round();
    }

    // Where a system's parts have two threads, they report in turn.
    SPIKELET_NO_UNROLL
    for (int part = 0; part <= part_bits(); ++part) {
      lanes.each([&](int lane) {
        if (all[lane].is_seated && part_of(all[lane].side) == part) report(all[lane]);
      });
      lanes.barrier();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION int part_bits() const {
    return Method::columns > 1 ? 0 : task.parts - 1;
  }
  KOKKOS_FORCEINLINE_FUNCTION int part_of(int side) const { return side & part_bits(); }
  KOKKOS_FORCEINLINE_FUNCTION int layer_of(int side) const { return side >> part_bits(); }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t offset_of(int side, std::int64_t layer_step) const {
    return (layer_of(side) * layer_step) + part_of(side);
  }

  KOKKOS_FORCEINLINE_FUNCTION void start(Thread& own, std::uint32_t team, int lane,
                                         int* lengths) const {
    const Tile tile(grid, task.problem.batch, team, lane);
    own.tile = tile;
    own.side = (tile.first_seat + tile.seat) * planes;
    own.is_seated = tile.line < tile.lines && tile.seat < grid.seats && own.side < grid.sides;
    own.b = tile.start_in(task.problem.b, grid.sides_along);
    own.x = tile.start_in(task.problem.x, grid.sides_along);
    // A team's sides are of one layer, unless the layers share their matrix.
    method.start(task.layer(layer_of(tile.first_seat * planes), 0), grid, tile, own.line);
    if (Method::takes_lengths && tile.seat == 0) lengths[tile.line] = own.line.length;
  }

  /// Calls `body(place, far)` for this thread's share of a block of b or x. Along the rows, it
  /// takes those of the lines that `has`.
  template <class Word, class Has, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_item(const Thread& own, const Strided<Word, 3>& array,
                                             Word* start, std::int64_t layer_step, BlockRange range,
                                             const Has& has, const Body& body) const {
    const Tile& tile = own.tile;
    const auto each_plane = [&](int side, int place, Word* far) {
      SPIKELET_UNROLL
      for (int plane = 0; plane < planes; ++plane) {
        if (plane > 0 && side + plane >= grid.sides) continue;
        body(place + (plane * grid.threads() * Block::pitch), far + (plane * layer_step));
      }
    };
    if (grid.sides_along) {
      SPIKELET_NO_UNROLL
      for (int seat = 0; seat < grid.seats; ++seat) {
        const int side = (tile.first_seat + seat) * planes;
        if (side >= grid.sides) break;
        tile.template copy_along<Method::ends>(
            array, start + offset_of(side, layer_step), tile.lines, range, 0,
            [&](int place, Word* far, int line) {
              if (has(line)) each_plane(side, place + (seat * grid.lines * Block::pitch), far);
            });
      }
    } else if (own.is_seated) {
      range.count = Kokkos::clamp(own.line.length - range.first, 0, range.count);
      tile.template copy_across<Method::ends>(
          array, start + offset_of(own.side, layer_step), range,
          [&](int k, Word* far) { each_plane(own.side, (tile.thread * Block::pitch) + k, far); });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy_in(const Thread& own, BlockRange range, Item* sides) const {
    each_item(
        own, task.problem.b, own.b, task.layers.b, range, [](int /*line*/) { return true; },
        [&](int place, const T* far) { start_item_copy(sides + place, far); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy_out(const Thread& own, BlockRange range, const Item* sides,
                                            const int* lengths) const {
    const int row = range.first + (own.tile.thread % Block::rows);
    each_item(
        own, task.problem.x, own.x, task.layers.x, range,
        [&](int line) { return !Method::takes_lengths || row < lengths[line]; },
        [&](int place, T* far) { store_chunk(far, Item(sides[place])); });
  }

  KOKKOS_FORCEINLINE_FUNCTION static void start_item_copy(Item* near, const T* far) {
    if constexpr (compiles_for_device) {
      start_copy<Block::fill>(near, reinterpret_cast<const Item*>(far));
    } else {
      *near = load_chunk<Method::columns / planes>(far);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void report(const Thread& own) const {
    const PackPosition& position = own.tile.own;
    SPIKELET_UNROLL
    for (int column = 0; column < Method::columns; ++column) {
      const int side = Method::pairs ? own.side : own.side + column;
      const int part = Method::pairs ? column : part_of(side);
      if (side >= grid.sides) break;
      task.report(position.inner, position.outer, layer_of(side), part,
                  method.status(task, own.line, column, position, layer_of(side), part));
    }
  }
};

}  // namespace spikelet::detail::tridiagonal
