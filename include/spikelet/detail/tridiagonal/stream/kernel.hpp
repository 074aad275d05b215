// A device's sweep, with a line to each thread, which holds a block of its rows in registers. The
// way down keeps only the carry into each block. The way up reads the blocks again, the last ones
// from the caches, repeats each one's elimination from its carry, and substitutes back.
#pragma once

#include <spikelet/detail/tridiagonal/stream/tile.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t low_bits(int count) {
  return count >= 32 ? ~0U : (1U << Kokkos::max(count, 0)) - 1;
}

/// One step of the way.
struct Visit {
  BlockRange range;  ///< for the bundle's longest line
  bool is_last;
  bool goes_up;
  char* scratch;
};

/// What is known of a right-hand side before the condition test.
template <class T>
struct Finding {
  Status status;
  bool is_suspect;
  Profile<RealOf<T>> whole;
};

template <class Method>
struct StreamKernel {
  using T = typename Method::Value;
  using Item = typename Method::Item;
  using Block = typename Method::Block;
  using Carry = typename Method::Carry;
  using Tile = StreamTile<Block>;
  static constexpr int planes = Method::planes;
  static constexpr int parts = sizeof(Item) / sizeof(T);

  Task<T> task;
  StreamGrid grid;
  Method method;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    team.each_group([&](const typename TeamType::Group& lanes) {
      const auto bundle = static_cast<std::uint32_t>((team.index() * grid.groups) + lanes.rank());
      if (lanes.rank() >= grid.groups || bundle >= grid.bundles) return;
      run(lanes, bundle, team.scratch().template take<char>() + (lanes.rank() * grid.group_bytes));
    });
  }

 private:
  static constexpr int carry_items = sizeof(Carry) / sizeof(Item);
  static_assert(carry_items * sizeof(Item) == sizeof(Carry) && carry_items <= Block::rows);

  struct Thread {
    Tile tile;
    typename Method::Line line;
    const T* b;
    T* x;
    Item* carries;
  };

  struct Rows {
    typename Method::Matrix matrix;
    Item sides[planes][Block::rows];
    Item carry[carry_items];
  };

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Group& lanes, std::uint32_t bundle,
                                       char* scratch) const {
    PerLane<Group, Thread> all;
    lanes.each([&](int lane) { start(all[lane], bundle, lane, scratch); });
    const auto lengths = lanes.map([&](int lane) { return all[lane].line.length; });
    int longest = static_cast<int>(task.problem.rows());
    int shortest = longest;
    if (Method::takes_lengths && task.problem.edits.lengths.data != nullptr) {
      shortest = lanes.reduce(lengths, [](int a, int b) { return smaller(a, b); });
      longest = lanes.max(lengths);
    }
    const int last = Kokkos::max(longest - 1, 0) / Block::rows;
    const auto range_at = [&](int turn) {
      const int first = (last - Kokkos::abs(turn - last)) * Block::rows;
      return BlockRange{first, Kokkos::min(+Block::rows, longest - first)};
    };
    [[maybe_unused]] PerLane<Group, Rows> ahead{};
    const auto read_into = [&](PerLane<Group, Rows>& into, int turn) {
      lanes.each([&](int lane) {
        read(all[lane], range_at(turn), into[lane]);
        each_carried(all[lane], turn > last ? (2 * last) - turn : 0,
                     [&](int i, const Item& kept) { into[lane].carry[i] = kept; });
      });
    };

    if constexpr (Block::reads_ahead) read_into(ahead, 0);
    SPIKELET_NO_UNROLL
    for (int turn = 0; turn <= 2 * last; ++turn) {
      const Visit visit{range_at(turn), turn == last, turn >= last, scratch};
      PerLane<Group, Rows> rows{};
      if constexpr (Block::reads_ahead) {
        rows = ahead;
      } else {
        read_into(rows, turn);
      }
      turn_sides(lanes, scratch, rows);
      Method::Matrix::arrange(task.problem, grid, lanes, visit,
                              [&](int lane) -> auto& { return rows[lane].matrix; });
      if constexpr (Block::reads_ahead) {
        if (turn < 2 * last) read_into(ahead, turn + 1);
      }
      lanes.each([&](int lane) {
        Thread& own = all[lane];
        if (!own.tile.has_line()) return;
        if (!visit.goes_up) {
          Item items[carry_items];
          __builtin_memcpy(static_cast<void*>(items), &own.line.carry, sizeof(Carry));
          each_carried(own, turn, [&](int i, Item& kept) { kept = items[i]; });
        } else if (!visit.is_last) {
          __builtin_memcpy(static_cast<void*>(&own.line.carry), rows[lane].carry, sizeof(Carry));
        }
        if (visit.range.first == 0) own.line.carry = Method::first_carry();
        Method::visit(task.problem, visit, own.line, rows[lane].matrix, rows[lane].sides);
      });
      lanes.barrier();
      if (!visit.goes_up) continue;
      turn_sides(lanes, scratch, rows);
      auto masks = lanes.map([&](int lane) {
        return low_bits(all[lane].tile.count_items(visit.range, grid.sides_along, lengths[lane]));
      });
      if (Method::takes_lengths && grid.sides_along &&
          shortest < visit.range.first + visit.range.count) {
        SPIKELET_UNROLL_BY_FOUR
        for (int i = 0; i < Block::rows; ++i) {
          const auto ends =
              lanes.gather(lengths, [&](int lane) { return all[lane].tile.lead() + i; });
          lanes.each([&](int lane) {
            if (visit.range.first + all[lane].tile.step() >= ends[lane]) masks[lane] &= ~(1U << i);
          });
        }
      }
      lanes.each([&](int lane) { write(all[lane], visit.range, masks[lane], rows[lane]); });
    }
    report(lanes, all);
  }

  KOKKOS_FORCEINLINE_FUNCTION void start(Thread& own, std::uint32_t bundle, int lane,
                                         char* scratch) const {
    own.tile = Tile(grid, bundle, lane);
    // A bundle's sides are of one layer, unless the layers share their matrix.
    const Problem<T> problem = task.layer(own.tile.down * planes, 0);
    const auto origins = own.tile.origins(problem.batch);
    own.b = origins.in(problem.b, grid.sides_along);
    own.x = origins.in(problem.x, grid.sides_along);
    own.carries = grid.carries_in_x ? reinterpret_cast<Item*>(stride_on(
                                          origins.in(problem.x, false), Block::rows, grid.x.row))
                                    : reinterpret_cast<Item*>(scratch + grid.turn_bytes) + lane;
    own.line = method.start(problem, grid, origins);
  }

  /// Calls `body(i, item)` for where the carry into a block is kept. The first has none.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_carried(const Thread& own, int block,
                                                const Body& body) const {
    if (block == 0 || !own.tile.has_line()) return;
    const std::uint32_t stride = grid.carries_in_x ? grid.x.row : grid.lines * sizeof(Item);
    const int first = (block - 1) * (grid.carries_in_x ? Block::rows : carry_items);
    SPIKELET_UNROLL
    for (int i = 0; i < carry_items; ++i) body(i, *stride_on(own.carries, first + i, stride));
  }

  KOKKOS_FORCEINLINE_FUNCTION bool has_plane(const Tile& tile, int plane) const {
    return plane == 0 || (tile.down * planes) + plane < static_cast<int>(task.layers.count);
  }

  /// No row past the longest line is read.
  KOKKOS_FORCEINLINE_FUNCTION RowLimits limits_of(BlockRange range) const {
    return {0, Method::ends == 1 ? Kokkos::max(range.first + range.count - 1, 0)
                                 : static_cast<int>(task.problem.rows()) - 1};
  }

  KOKKOS_FORCEINLINE_FUNCTION void read(const Thread& own, BlockRange range, Rows& rows) const {
    SPIKELET_UNROLL
    for (int plane = 0; plane < planes; ++plane) {
      own.tile.template each_item<Method::ends>(
          own.b + (has_plane(own.tile, plane) ? plane * task.layers.b : 0), grid.b,
          grid.sides_along, range.first, limits_of(range), [&](int i, const T* far) {
            rows.sides[plane][i] = load_chunk<parts, Reuse::read_only>(far);
          });
    }
    rows.matrix.read(task.problem, grid, own.tile, own.line, range);
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(const Thread& own, BlockRange range, std::uint32_t mask,
                                         const Rows& rows) const {
    SPIKELET_UNROLL
    for (int plane = 0; plane < planes; ++plane) {
      if (!has_plane(own.tile, plane)) continue;
      own.tile.template each_item<Method::ends>(own.x + (plane * task.layers.x), grid.x,
                                                grid.sides_along, range.first, limits_of(range),
                                                [&](int i, T* far) {
                                                  if ((mask & (1U << i)) != 0)
                                                    store_chunk(far, rows.sides[plane][i]);
                                                });
    }
  }

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void turn_sides(const Group& lanes, char* scratch,
                                              PerLane<Group, Rows>& rows) const {
    if (!grid.sides_along) return;
    SPIKELET_UNROLL
    for (int plane = 0; plane < planes; ++plane) {
      turn_block<Block, Item>(lanes, scratch, [&](int lane) { return +rows[lane].sides[plane]; });
    }
  }

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void report(const Group& lanes,
                                          const PerLane<Group, Thread>& all) const {
    constexpr int columns = planes * parts;
    const auto findings = lanes.map([&](int lane) {
      Kokkos::Array<Finding<T>, columns> own;
      SPIKELET_UNROLL
      for (int i = 0; i < columns; ++i) own[i] = Method::finding(task.problem, all[lane].line, i);
      return own;
    });
    const Batch& batch = task.problem.batch;
    SPIKELET_NO_UNROLL
    for (int column = 0; column < columns && has_plane(all[0].tile, column / parts); ++column) {
      const int layer = (all[0].tile.down * planes) + (column / parts);
      auto found = lanes.map([&](int lane) {
        Finding<T> own = findings[lane][0];
        SPIKELET_UNROLL
        for (int i = 1; i < columns; ++i) own = i == column ? findings[lane][i] : own;
        return own;
      });
      wave::Mask suspects = lanes.ballot(lanes.map([&](int lane) {
        return task.problem.checks_condition && all[lane].tile.has_line() && found[lane].is_suspect;
      }));
      // All lanes share the test of each line that needs one, whose x others may have written.
      lanes.barrier();
      SPIKELET_NO_UNROLL
      for (; suspects != 0; suspects &= suspects - 1) {
        const int owner = wave::lowest_bit(suspects);
        const auto whole =
            lanes.broadcast(lanes.map([&](int lane) { return found[lane].whole; }), owner);
        const auto shares = lanes.map([&](int lane) {
          return test_partitions(task.layer(layer, column % parts),
                                 position_in(batch, all[lane].tile.first_line + owner), whole, lane,
                                 Group::width);
        });
        const ConditionEvidence evidence =
            lanes.reduce(shares, [](auto one, auto other) { return one.with(other); });
        lanes.each([&](int lane) {
          if (lane == owner && evidence.shows_singular())
            found[lane].status = worse(found[lane].status, Status::singular);
        });
      }
      lanes.each([&](int lane) {
        if (!all[lane].tile.has_line()) return;
        const PackPosition position = position_in(batch, all[lane].tile.first_line + lane);
        task.report(position.inner, position.outer, layer, column % parts, found[lane].status);
      });
    }
  }
};

}  // namespace spikelet::detail::tridiagonal
