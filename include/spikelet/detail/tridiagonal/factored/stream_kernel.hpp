// A device's way with right-hand sides that share a matrix: each is read once, goes up and down the
// factored tree on the chip, and is written once. The factors are those stored of one matrix, or,
// if `fused`, a team makes those of its own lines and keeps them for all their layers.
#pragma once

#include <spikelet/detail/tridiagonal/factored/stored.hpp>
#include <spikelet/detail/tridiagonal/factored/stream_tile.hpp>

#include <cstdint>
#include <type_traits>

namespace spikelet::detail::tridiagonal {

template <class T>
SPIKELET_RARE_FUNCTION bool side_shows_singular(ConditionTest<T> test, const Task<T>* task,
                                                PackPosition position, std::int64_t layer, int part,
                                                RowRange range) {
  return test.fails(task->layer(layer, part), position, range);
}

template <class T, int K, bool fused, bool staged>
struct StreamKernel {
  Task<T> task;
  StreamGrid grid;
  StoredFactors<T> stored;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const StreamTile<T, K, fused, staged, TeamType> tile(task, grid, stored.nodes(), team);
    PerGroup<TeamType, PerLane<typename TeamType::Group, Own>> states;
    // Each step works out its own indices, which would otherwise stay in registers.
    const auto each_cell = [&](const auto& body) {
      in_first_threads(team, grid.threads(), [&](const auto& lanes, int lane, int thread) {
        body(states[lanes][lane], opaque_index(thread));
      });
    };
    tile.locate();
    tile.barrier();
    if constexpr (fused) {
      each_cell([&](Own& own, int thread) { factor(tile, own, thread); });
      factor_tree(tile);
    }
    SPIKELET_NO_UNROLL
    for (int pass = 0; tile.has_pass(pass); ++pass) {
      each_cell([&](Own& own, int thread) {
        tile.read(own.values, thread, length_of(own), pass);
        if (tile.has_pass(pass + 1)) tile.ask_for(thread, length_of(own), pass + 1);
        if constexpr (!staged) reduce(tile, own, tile.seat_of(thread));
      });
      if constexpr (staged) {
        tile.barrier();
        each_cell([&](Own& own, int thread) { reduce(tile, own, tile.seat_of(thread)); });
      }
      tile.barrier();
      // The last threads start the statuses, since the first have the tree.
      each_cell([&](Own& /*own*/, int thread) {
        const int line = grid.threads() - 1 - thread;
        if (line < grid.lines) start_statuses(tile, line, pass);
      });
      solve_edges(tile);
      bool has_doubts = false;
      each_cell([&](Own& own, int thread) {
        finish(tile, own, tile.seat_of(thread));
        if constexpr (!staged) tile.write(own.values, thread, length_of(own), pass);
        has_doubts = has_doubts || own.doubts != 0;
      });
      has_doubts = team.barrier_any(has_doubts);
      if constexpr (staged) {
        each_cell([&](Own& own, int thread) { tile.write(own.values, thread, length_of(own), pass); });
      }
      if (!has_doubts) continue;
      // One copy for the team: by value, each thread would write its own to local memory.
      tile.for_each(1, [&](int line, int) {
        if (line == 0) tile.task_copy() = task;
      });
      tile.barrier();
      each_cell([&](Own& own, int thread) { settle(tile, own.doubts, tile.seat_of(thread), pass); });
      tile.barrier();
    }
  }

 private:
  struct OwnFactors {
    CellFactors<T> factors;
    int length;
    int pinned;  ///< among the cell's rows
  };
  struct Nothing {};

  /// What a thread keeps across barriers.
  struct Own : std::conditional_t<fused, OwnFactors, Nothing> {
    T values[K][partition_rows];
    unsigned doubts;  ///< two bits a column: x is not finite, and x needs the condition test
  };

  KOKKOS_FORCEINLINE_FUNCTION int length_of([[maybe_unused]] const Own& own) const {
    if constexpr (fused) {
      return own.length;
    } else {
      return static_cast<int>(task.problem.rows());
    }
  }

  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION void factor(const Tile& tile, Own& own, int thread) const {
    const Seat seat = tile.seat_of(thread);
    const PackPosition position = tile.column_of(seat.line, 0, 0).position;
    const RowRange range = tile.range_of(seat.cell);
    const LineEdits<T> edits(task.problem, position);
    own.length = static_cast<int>(edits.length());
    own.pinned = static_cast<int>(edits.pinned_row() - range.begin);
    tile.ask_for(thread, own.length, 0);
    Rows<T, 1> rows;
    edits.read(task.problem, position, range, rows);
    tile.node(seat.line, seat.cell).run = factor_cell<true>(rows, range.count, own.factors);
  }

  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION void reduce(const Tile& tile, Own& own, Seat seat) const {
    if constexpr (staged) tile.unstage(own.values, seat);
    Edges<T, K> edges;
    const auto reduce_with = [&](const CellSteps<T>& steps) {
      SPIKELET_UNROLL
      for (int column = 0; column < K; ++column) edges.of[column] = reduce_side(steps, own.values[column]);
    };
    if constexpr (fused) {
      if (task.problem.edits.pinned_row >= 0) {
        SPIKELET_UNROLL
        for (int i = 0; i < K * partition_rows; ++i) {
          T& value = own.values[i / partition_rows][i % partition_rows];
          value = i % partition_rows == own.pinned ? T(0) : T(value);
        }
      }
      reduce_with(own.factors.steps);
    } else {
      reduce_with(stored.steps(seat.cell));
    }
    tile.edges(seat.line, seat.cell) = edges;
  }

  /// A line's last merge, its closing and its first split fall to one thread.
  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION static void solve_edges(const Tile& tile) {
    const auto each_middle = [&](int level, const auto& body) {
      const int span = 1 << level;
      tile.for_each((tile.cells + span - 1) >> (level + 1), [&](int line, int meeting) {
        const int middle = (meeting << (level + 1)) + span;
        body(tile.node(line, middle).merge, tile.edges(line, middle - span), tile.edges(line, middle),
             tile.edges(line, edge_after(middle, span, tile.cells)));
      });
    };
    using Merge = typename FactorNode<T>::Merge;
    using All = Edges<T, K>;
    int level = 0;
    SPIKELET_NO_UNROLL
    for (; (1 << level) < tile.cells; ++level) {
      if (level > 0) tile.barrier();
      each_middle(level, [](const Merge& merge, All& left, All& middle, const All& /*right*/) {
        const MergeSteps<T> steps = merge.steps;
        All own = left;
        All other = middle;
        SPIKELET_UNROLL
        for (int column = 0; column < K; ++column) merge_sides(steps, own.of[column], other.of[column]);
        left = own;
        middle = other;
      });
    }
    tile.for_each(1, [&](int line, int) {
      const auto root = tile.node(line, 0).root;
      All own = tile.edges(line, 0);
      SPIKELET_UNROLL
      for (int column = 0; column < K; ++column) close_side(root, own.of[column]);
      tile.edges(line, 0) = own;
    });
    SPIKELET_NO_UNROLL
    while (level-- > 0) {
      each_middle(level, [](const Merge& merge, const All& left, All& middle, const All& right) {
        const MergeFormulas<T> formulas = merge.formulas;
        All own = middle;
        SPIKELET_UNROLL
        for (int column = 0; column < K; ++column) {
          split_side(formulas, left.of[column], own.of[column], right.of[column]);
        }
        middle = own;
      });
      if (level > 0) tile.barrier();
    }
    tile.barrier();
  }

  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION void start_statuses(const Tile& tile, int line, int pass) const {
    SPIKELET_NO_UNROLL
    for (int column = 0; column < K; column += task.parts) {
      const auto side = tile.column_of(line, pass, column);
      if (!side.exists) break;
      task.report(side.position.inner, side.position.outer, side.layer, 0, tile.node(line, 0).root.status);
    }
  }

  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION ConditionTest<T> test_of(const Tile& tile, int column, int line) const {
    return condition_test(tile.node(line, 0).root.whole, tile.edges(line, 0).of[column], task.problem.whole_rows);
  }

  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION void finish(const Tile& tile, Own& own, Seat seat) const {
    const Edges<T, K>& left = tile.edges(seat.line, seat.cell);
    const Edges<T, K>& right = tile.edges(seat.line, edge_after(seat.cell, 1, tile.cells));
    const auto finish_with = [&](const CellFormulas<T>& formulas, int count) {
      SPIKELET_UNROLL
      for (int column = 0; column < K; ++column) {
        finish_side(formulas, count, left.of[column], right.of[column], own.values[column]);
      }
    };
    if constexpr (fused) {
      finish_with(own.factors.formulas, partition_rows);
    } else {
      finish_with(stored.formulas(seat.cell), tile.range_of(seat.cell).count);
    }
    own.doubts = 0;
    SPIKELET_UNROLL
    for (int column = 0; column < K; ++column) {
      const auto& x = own.values[column];
      const bool finite = is_finite(x[0]) && is_finite(x[1]);
      const bool large = test_of(tile, column, seat.line).suspects(x);
      own.doubts |= ((finite ? 0U : 1U) | (large && task.problem.checks_condition ? 2U : 0U)) << (2 * column);
    }
    if constexpr (staged) tile.restage(own.values, seat);
  }

  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION void settle(const Tile& tile, unsigned doubts, Seat seat, int pass) const {
    SPIKELET_NO_UNROLL
    for (int column = 0; doubts != 0; ++column, doubts >>= 2U) {
      const auto side = tile.column_of(seat.line, pass, column);
      if ((doubts & 3U) == 0 || !side.exists) continue;
      Status& status = task.status(side.position.inner, side.position.outer, side.layer);
      if ((doubts & 1U) != 0) {
        worsen_atomically(status, Status::not_finite);
      } else if (side_shows_singular(test_of(tile, column, seat.line), &tile.task_copy(), side.position,
                                     side.layer, side.part, tile.range_of(seat.cell))) {
        worsen_atomically(status, Status::singular);
      }
    }
  }
};

template <class Step, bool fused, class T, class Exec>
void launch_stream(const Exec& exec, const Task<T>& task, const StreamGrid& grid,
                   const StoredFactors<T>& stored = {}) {
  using Shape = typename Step::Shape;
  const auto launch = [&](const auto& kernel) {
    launch_teams<Shape>("spikelet::tridiagonal::stream", exec, grid.teams, grid.scratch_bytes, kernel,
                        divide_up(grid.threads(), Shape::width));
  };
  grid.staged ? launch(StreamKernel<T, Step::columns, fused, true>{task, grid, stored})
              : launch(StreamKernel<T, Step::columns, fused, false>{task, grid, stored});
}

}  // namespace spikelet::detail::tridiagonal
