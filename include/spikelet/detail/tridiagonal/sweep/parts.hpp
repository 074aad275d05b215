// A CPU's way with real matrices and complex right-hand sides: one sweep serves both parts.
#pragma once

#include <spikelet/detail/tridiagonal/spike/grid.hpp>
#include <spikelet/detail/tridiagonal/spike/leaves.hpp>
#include <spikelet/detail/tridiagonal/sweep/line.hpp>
#include <spikelet/detail/tridiagonal/task.hpp>

#include <algorithm>
#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// The complex numbers of a pack's systems, a block of rows at a time. Real and imaginary parts
/// alternate in `values`.
template <class V, class T>
class ComplexRun {
  static constexpr int slots = pack_size<V>;

 public:
  static constexpr int block = partition_rows / 2;

  ComplexRun() = default;
  ComplexRun(const Strided<T, 3>& array, const PackPosition& position)
      : words_(array),
        position_(position),
        row_step_(array.stride[0]),
        adjacent_(slots > 1 && array.stride[1] == 2 && position.slots == slots) {
    words_.stride[0] = 1;
  }

  void read(int first, int count, V* values) const {
    if (row_step_ == 2 && count == block) return words(first).read_chunks(values);
    for (int k = 0; k < count; ++k) {
      if (adjacent_) {
        unzip(load_pack<V>(start(first + k)), load_pack<V>(start(first + k) + slots),
              values + (2 * k));
      } else {
        for (int part = 0; part < 2; ++part) values[(2 * k) + part] = words(first + k).read(part);
      }
    }
  }

  void write(int first, int count, const V* values) const {
    if (row_step_ == 2 && count == block) return words(first).write_chunks(values);
    for (int k = 0; k < count; ++k) {
      if (adjacent_) {
        V halves[2];
        zip(values[2 * k], values[(2 * k) + 1], halves);
        for (int half = 0; half < 2; ++half)
          store_pack(start(first + k) + (half * slots), halves[half]);
      } else {
        for (int part = 0; part < 2; ++part)
          words(first + k).write_row(part, values[(2 * k) + part]);
      }
    }
  }

  /// The hardware does not follow interleaved rows, nor many short contiguous ones.
  void ask_for(int first, int rows) const {
    if (adjacent_) {
      for (int row = std::max(first, 0); row < std::min(first + block, rows); ++row)
        prefetch(start(row));
    } else if (first >= 0 && first < rows) {
      words(first).prefetch_rows(0, partition_rows);
    }
  }

 private:
  Run<V, T> words(int row) const { return {words_, position_, row * row_step_}; }
  T* start(int row) const {
    return words_.data + (row * row_step_) + (position_.inner * 2) +
           (position_.outer * words_.stride[2]);
  }

  Strided<T, 3> words_;
  PackPosition position_;
  std::int64_t row_step_ = 0;
  bool adjacent_ = false;
};

/// For diagonals of rank 1 with shifts, and no lengths.
template <class Step>
struct SweepParts {
  using V = typename Step::Value;
  using T = ElementOf<V>;
  static constexpr int block = ComplexRun<V, T>::block;

  Task<T> task;
  Grid grid;

  void operator()(std::int64_t index) const {
    const Tile<RowLeaf<V, 1>> tile(grid, index % grid.teams);
    const std::int64_t layer = index / grid.teams;
    const Problem<T> problem = task.layer(layer, 0);
    Line lines[Step::most_lines];
    for (int i = 0; i < tile.lines; ++i) {
      const PackPosition position = tile.positions(i).of[0];
      lines[i] = {
          {problem.b, position}, {problem.x, position}, {problem, position}, SweepLine<V, 2>()};
    }
    Formula formulas[Step::parts_capacity];
    eliminate(problem, lines, tile.lines, formulas);
    substitute_back(static_cast<int>(problem.rows()), lines, tile.lines, formulas);
    for (int i = 0; i < tile.lines; ++i) report(lines[i].state, tile.positions(i), layer);
  }

 private:
  using Formula = typename SweepLine<V, 2>::Formula;

  struct Line {
    ComplexRun<V, const T> b;
    ComplexRun<V, T> x;
    LineEdits<V> edits;
    SweepLine<V, 2> state;
  };

  static void eliminate(const Problem<T>& problem, Line* lines, int count, Formula* formulas) {
    const auto rows = static_cast<int>(problem.rows());
    const int shift = problem.transposed ? 1 : 0;
    for (int first = 0; first < rows; first += block) {
      const int taken = std::min(+block, rows - first);
      T entries[block][3];
      for (int k = 0, row = first; k < taken; ++k, ++row) {
        entries[k][0] = row > 0 ? problem.lower(row - shift, 0, 0) : T(0);
        entries[k][1] = problem.diag(row, 0, 0);
        entries[k][2] = row + 1 < rows ? problem.upper(row + shift, 0, 0) : T(0);
      }
      const bool may_pin =
          problem.edits.pinned_row >= first && problem.edits.pinned_row < first + taken;
      for (int i = 0; i < count; ++i) {
        V b[2 * block];
        lines[i].b.read(first, taken, b);
        lines[i].b.ask_for(first + (2 * block), rows);
        SweepLine<V, 2> state = lines[i].state;
        for (int k = 0; k < taken; ++k) {
          V lower(entries[k][0]);
          V diag = V(entries[k][1]) + lines[i].edits.shift();
          V upper(entries[k][2]);
          for (int part = 0; may_pin && part < 2; ++part) {
            pin(lines[i].edits.pins(first + k), lower, diag, upper, b[(2 * k) + part]);
          }
          formulas[((first + k) * count) + i] =
              state.enter(lower, diag, upper, b[2 * k], b[(2 * k) + 1]);
        }
        lines[i].state = state;
      }
    }
  }

  static void substitute_back(int rows, Line* lines, int count, const Formula* formulas) {
    for (int i = 0; i < count; ++i) lines[i].state.turn_back();
    for (int first = (rows - 1) / block * block; first >= 0; first -= block) {
      const int taken = std::min(+block, rows - first);
      for (int i = 0; i < count; ++i) {
        V x[2 * block] = {};
        lines[i].x.ask_for(first - (2 * block), rows);
        for (int k = taken - 1; k >= 0; --k) {
          for (int part = 0; part < 2; ++part) {
            x[(2 * k) + part] = lines[i].state.leave(formulas[((first + k) * count) + i], part);
          }
        }
        lines[i].x.write(first, taken, x);
      }
    }
  }

  void report(const SweepLine<V, 2>& state, const PackPositions<1>& positions,
              std::int64_t layer) const {
    const PackPosition& position = positions.of[0];
    for (int part = 0; part < 2; ++part) {
      const MaskOf<V> singular = state.shows_singular(task.layer(layer, part), positions, part);
      for (int slot = 0; slot < position.slots; ++slot) {
        task.report(position.inner + slot, position.outer, layer, part,
                    state.status(slot, singular, part));
      }
    }
  }
};

template <class Step, class Exec, class T>
void launch_sweep_parts(const Exec& exec, const Task<T>& task) {
  const bool interleaved = task.problem.is_interleaved();
  const int lines = std::min(Step::parts_capacity / static_cast<int>(task.problem.rows()),
                             interleaved ? +Step::most_lines : +Step::contiguous_lines);
  const Grid grid = make_grid<RowLeaf<typename Step::Value, 1>>(
      1, {}, task.problem.batch, interleaved, {lines, exec.concurrency()});
  launch_range("spikelet::tridiagonal::sweep_parts", exec, grid.teams * task.layers.count,
               SweepParts<Step>{task, grid});
}

}  // namespace spikelet::detail::tridiagonal
