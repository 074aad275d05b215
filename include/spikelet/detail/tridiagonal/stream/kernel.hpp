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
  char* matrix;
  Item* sides;
  int plane;  ///< the items from one of a seat's sides to the next
  bool is_last;
  bool goes_up;
};

/// What is known of a right-hand side before the condition test.
template <class T>
struct Finding {
  Status status;
  bool is_suspect;
  Profile<RealOf<T>> whole;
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
  StreamScratch sizes;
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
    std::uint32_t lines_along;  ///< the mask of all seats
    int side;                   ///< the first of its seat
    bool is_seated;
  };

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Group& lanes, std::uint32_t team,
                                       Scratch scratch) const {
    char* buffers = scratch.take<char>(sizes.all_buffers);
    int* lengths = scratch.take<int>(threads);
    Carry* carries = scratch.take<Carry>();
    PerLane<Group, Thread> all;
    lanes.each([&](int lane) { start(all[lane], team, lane, lengths); });
    int longest = static_cast<int>(task.problem.rows());
    int shortest = longest;
    if (Method::takes_lengths && task.problem.edits.lengths.data != nullptr) {
      shortest = lanes.reduce(lanes.map([&](int lane) { return all[lane].line.length; }),
                              [](int a, int b) { return smaller(a, b); });
      longest = lanes.max(lanes.map([&](int lane) { return all[lane].line.length; }));
    }
    const int last = Kokkos::max(longest - 1, 0) / Block::rows;
    const auto range_of = [&](int block) {
      return BlockRange{block * Block::rows,
                        Kokkos::min(+Block::rows, longest - (block * Block::rows))};
    };
    const auto buffer_of = [&](int block) {
      return buffers + (block % Block::buffers * sizes.buffer_bytes);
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
                                   grid.threads() * Block::pitch, block == last, goes_up});
        });
        lanes.barrier();
        if (goes_up) {
          lanes.each([&](int lane) {
            copy_out(all[lane], range, sides_of(block), lengths,
                     shortest < range.first + range.count);
          });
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

    report(lanes, all);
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
    const int copied = grid.sides_along ? tile.first_seat * planes : own.side;
    own.b = tile.start_in(task.problem.b, grid.sides_along) + offset_of(copied, task.layers.b);
    own.x = tile.start_in(task.problem.x, grid.sides_along) + offset_of(copied, task.layers.x);
    // A team's sides are of one layer, unless the layers share their matrix.
    method.start(task.layer(layer_of(tile.first_seat * planes), 0), grid, tile, own.line);
    own.lines_along = tile.lines_along;
    if (grid.seats == 4) own.lines_along |= own.lines_along << (Block::rows / 4);
    if (grid.seats >= 2) own.lines_along |= own.lines_along << (Block::rows / 2);
    lengths[lane] = own.line.length;
  }

  /// Calls `body(place, far)` for this thread's share of a block of b or x. Along the rows, it
  /// takes only the lines `within`.
  template <class Word, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_item(const Thread& own, const Strided<Word, 3>& array,
                                             Word* start, std::int64_t layer_step, BlockRange range,
                                             std::uint32_t within, const Body& body) const {
    const Tile& tile = own.tile;
    SPIKELET_NO_UNROLL
    for (int plane = 0; plane < planes; ++plane, start += layer_step) {
      const int offset = plane * grid.threads() * Block::pitch;
      if (grid.sides_along) {
        const int seats = Kokkos::min(
            grid.seats, divide_up(grid.sides - (tile.first_seat * planes) - plane, planes));
        const std::uint32_t seated = low_bits(seats * (Block::rows >> (grid.seats / 2)));
        if (tile.step() >= range.count) return;
        tile.copy_along(
            array, tile.template row_in<Method::ends>(array, start, range.first), within & seated,
            [&](int place, Word* far) { body(offset + place, far); }, grid.seats,
            part_bits() > 0 ? 1 : planes * layer_step);
      } else if (own.is_seated && own.side + plane < grid.sides) {
        tile.template copy_across<Method::ends>(
            array, start, range.first, low_bits(own.line.length - range.first),
            [&](int k, Word* far) { body(offset + (tile.thread * Block::pitch) + k, far); });
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy_in(const Thread& own, BlockRange range, Item* sides) const {
    each_item(own, task.problem.b, own.b, task.layers.b, range, own.lines_along,
              [&](int place, const T* far) { start_item_copy(sides + place, far); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy_out(const Thread& own, BlockRange range, const Item* sides,
                                            const int* lengths, bool is_ragged) const {
    std::uint32_t within = own.lines_along;
    if (is_ragged && grid.sides_along) {
      const int row = range.first + own.tile.step();
      SPIKELET_UNROLL
      for (int i = 0; i < Block::rows; ++i) {
        if (row >= lengths[own.tile.lead() + (i * Tile::together)]) within &= ~(1U << i);
      }
    }
    each_item(own, task.problem.x, own.x, task.layers.x, range, within,
              [&](int place, T* far) { store_chunk(far, Item(sides[place])); });
  }

  KOKKOS_FORCEINLINE_FUNCTION static void start_item_copy(Item* near, const T* far) {
    if constexpr (compiles_for_device) {
      start_copy(near, reinterpret_cast<const Item*>(far));
    } else {
      *near = load_chunk<Method::columns / planes>(far);
    }
  }

  struct Suspect {
    Profile<RealOf<T>> whole;
    PackPosition position;
    int side;
  };

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void report(const Group& lanes,
                                          const PerLane<Group, Thread>& all) const {
    const auto side_at = [&](int lane, int column) {
      return all[lane].side + (Method::pairs ? 0 : column);
    };
    const auto part_at = [&](int side, int column) {
      return Method::pairs ? column : part_of(side);
    };
    SPIKELET_UNROLL
    for (int column = 0; column < Method::columns; ++column) {
      const auto has_side = [&](int lane) {
        return all[lane].is_seated && side_at(lane, column) < grid.sides;
      };
      auto found =
          lanes.map([&](int lane) { return method.finding(task.problem, all[lane].line, column); });
      wave::Mask suspects = lanes.ballot(lanes.map([&](int lane) {
        return task.problem.checks_condition && has_side(lane) && found[lane].is_suspect;
      }));
      // All threads share the test of each line that needs one.
      SPIKELET_NO_UNROLL
      for (; suspects != 0; suspects &= suspects - 1) {
        const int owner = wave::lowest_bit(suspects);
        const auto all_suspects = lanes.map([&](int lane) {
          return Suspect{found[lane].whole, all[lane].tile.own, side_at(lane, column)};
        });
        const Suspect suspect = lanes.broadcast(all_suspects, owner);
        const auto shares = lanes.map([&](int lane) {
          return test_partitions(task.layer(layer_of(suspect.side), part_at(suspect.side, column)),
                                 suspect.position, suspect.whole, lane, threads);
        });
        const ConditionEvidence evidence =
            lanes.reduce(shares, [](auto one, auto other) { return one.with(other); });
        lanes.each([&](int lane) {
          if (lane == owner && evidence.shows_singular())
            found[lane].status = worse(found[lane].status, Status::singular);
        });
      }
      // Where a system's parts have two threads, they report in turn.
      SPIKELET_NO_UNROLL
      for (int turn = 0; turn <= part_bits(); ++turn) {
        lanes.each([&](int lane) {
          const int side = side_at(lane, column);
          const PackPosition& position = all[lane].tile.own;
          if (!has_side(lane) || part_of(side) != turn) return;
          task.report(position.inner, position.outer, layer_of(side), part_at(side, column),
                      found[lane].status);
        });
        lanes.barrier();
      }
    }
  }
};

}  // namespace spikelet::detail::tridiagonal
