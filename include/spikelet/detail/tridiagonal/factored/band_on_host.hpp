// A CPU's way with the factors of one matrix: a system in each slot of a pack, and a tile of packs
// that stays in the cache between its way down and its way up.
#pragma once

#include <spikelet/detail/tridiagonal/factored/band.hpp>
#include <spikelet/detail/tridiagonal/spike/grid.hpp>
#include <spikelet/detail/tridiagonal/spike/leaves.hpp>
#include <spikelet/detail/tridiagonal/task.hpp>

#include <algorithm>
#include <cstdint>

namespace spikelet::detail::tridiagonal {

template <class Step, int W>
struct HostBandKernel {
  using V = typename Step::Value;
  using T = ElementOf<V>;

  Task<T> task;
  Grid grid;
  StoredBand<T, W> factors;
  int rows;

  void operator()(std::int64_t index) const {
    const Tile<RowLeaf<V, 1>> tile(grid, index % grid.teams);
    const std::int64_t layer = index / grid.teams;
    Uninitialised<V[Step::capacity]> stack;
    V* items = stack.items;
    Line lines[Step::most_lines];
    for (int part = 0; part < task.parts; ++part) {
      const Problem<T> problem = task.layer(layer, part);
      for (int i = 0; i < tile.lines; ++i) {
        const PackPosition position = tile.positions(i).of[0];
        lines[i] = {position, {problem.b, position, 0}, {problem.x, position, 0}, BandLine<V, W>()};
      }
      if (problem.b.stride[0] == 1 && problem.x.stride[0] == 1) {
        copy_in(problem, lines, tile.lines, items);
        substitute<false>(lines, tile.lines, items);
        copy_out(problem, lines, tile.lines, items);
      } else {
        substitute<true>(lines, tile.lines, items);
      }
      for (int i = 0; i < tile.lines; ++i) report(problem, lines[i], layer, part);
    }
  }

 private:
  struct Line {
    PackPosition position;
    Run<V, const T> b;
    Run<V, T> x;
    BandLine<V, W> state;
  };

  void copy_in(const Problem<T>& problem, const Line* lines, int count, V* items) const {
    for (int i = 0; i < count; ++i, items += rows) {
      int row = 0;
      for (; row + partition_rows <= rows; row += partition_rows) {
        Run<V, const T>(problem.b, lines[i].position, row).read_chunks(items + row);
      }
      for (; row < rows; ++row) items[row] = lines[i].b.read(row);
    }
  }

  void copy_out(const Problem<T>& problem, const Line* lines, int count, const V* items) const {
    for (int i = 0; i < count; ++i, items += rows) {
      int row = 0;
      for (; row + partition_rows <= rows; row += partition_rows) {
        Run<V, T>(problem.x, lines[i].position, row).write_chunks(items + row);
      }
      for (; row < rows; ++row) lines[i].x.write_row(row, items[row]);
    }
  }

  /// Each line takes a block of steps in registers. It reads b and writes x if `direct`, and the
  /// hardware does not follow those rows. Otherwise the cache is filled for the copies to come.
  template <bool direct>
  void substitute(Line* lines, int count, V* items) const {
    constexpr int block = 4;
    constexpr int ahead = 2 * block;
    const auto each_block = [&](bool forwards, const auto& body) {
      const int blocks = divide_up(rows, block);
      for (int turn = 0; turn < blocks; ++turn) {
        const int first = block * (forwards ? turn : blocks - 1 - turn);
        for (int i = 0; i < count; ++i) {
          BandLine<V, W> state = lines[i].state;
          SPIKELET_UNROLL_ALWAYS
          for (int k = 0; k < block; ++k) {
            const int step = first + (forwards ? k : block - 1 - k);
            if (step >= rows) continue;
            const int row = row_at<W>(step, rows);
            body(state, i, step, row, items[direct ? (step * count) + i : (i * rows) + row]);
          }
          lines[i].state = state;
        }
      }
    };
    const auto ask_for = [&](const auto& run, [[maybe_unused]] int i, int step,
                             [[maybe_unused]] int packs_ahead) {
      if constexpr (direct) {
        if (i % lines_in_cache_line<V> == 0 && step >= 0 && step < rows)
          run.prefetch_row(row_at<W>(step, rows));
      } else if (step % lines_in_cache_line<V> == 0) {
        run.prefetch_row(pack_size<V> * std::int64_t{(packs_ahead * rows) + step});
      }
    };
    each_block(true, [&](BandLine<V, W>& state, int i, int step, int row, V& item) {
      direct ? ask_for(lines[i].b, i, step + ahead, 0) : ask_for(lines[i].x, i, step, 0);
      item = state.enter(factors.step(step), direct ? lines[i].b.read(row) : item);
    });
    for (int i = 0; i < count; ++i) lines[i].state.turn_back(factors, rows);
    each_block(false, [&](BandLine<V, W>& state, int i, int step, int row, V& item) {
      direct ? ask_for(lines[i].x, i, step - ahead, 0)
             : ask_for(lines[i].b, i, rows - 1 - step, count);
      const V x = state.leave(factors.formula(step), item);
      if constexpr (direct) {
        lines[i].x.write_row(row, x);
      } else {
        item = x;
      }
    });
  }

  void report(const Problem<T>& problem, const Line& line, std::int64_t layer, int part) const {
    const PivotFlags<V> flags = line.state.has_doubts(factors.head(), problem)
                                    ? line.state.verdict(factors.head(), problem, line.position)
                                    : PivotFlags<V>{};
    for (int slot = 0; slot < line.position.slots; ++slot) {
      task.report(line.position.inner + slot, line.position.outer, layer, part,
                  worse(factors.head().status, flags.status(slot)));
    }
  }
};

template <class Step, class T, class Exec>
void launch_band_on_host(const Exec& exec, const Task<T>& task, FactorWord* words) {
  const auto rows = static_cast<int>(task.problem.rows());
  const bool interleaved = task.problem.is_interleaved();
  const int lines =
      std::min(Step::capacity / rows, interleaved ? +Step::most_lines : +Step::contiguous_lines);
  const Grid grid = make_grid<RowLeaf<typename Step::Value, 1>>(
      1, {}, task.problem.batch, interleaved, {lines, exec.concurrency()});
  with_stored_band(task.problem, words, [&]<int W>(const StoredBand<T, W>& factors) {
    launch_range("spikelet::tridiagonal::substitute", exec, grid.teams * task.layers.count,
                 HostBandKernel<Step, W>{task, grid, factors, rows});
  });
}

}  // namespace spikelet::detail::tridiagonal
