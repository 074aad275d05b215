// A CPU's way with real matrices and complex right-hand sides: one sweep serves both parts.
#pragma once

#include <spikelet/detail/tridiagonal/sweep/line.hpp>
#include <spikelet/detail/tridiagonal/sweep/strip.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// For diagonals of rank 1 with shifts, and no lengths.
template <class Shape>
struct SweepParts {
  using V = typename Shape::Value;
  using T = ElementOf<V>;

  Task<T> task;
  StripGrid grid;

  void operator()(std::int64_t index) const {
    const std::int64_t layer = index / grid.strips;
    const Problem<T> problem = task.layer(layer, 0);
    const Strip<Shape, 2> strip(grid, problem, index % grid.strips);
    const int count = strip.lines();
    Uninitialised<Line[Shape::most_lines]> lines;
    for (int i = 0; i < count; ++i) lines.items[i] = start(problem.edits, strip.position(i));
    Formula formulas[Shape::capacity];
    strip.solve([&](int row, int i) { return +formulas[(row * count) + i].rhs; },
                [&](auto direct) {
                  eliminate<direct>(problem, strip, lines.items, formulas);
                  substitute_back<direct>(strip, lines.items, formulas);
                });
    for (int i = 0; i < count; ++i) report(lines.items[i].state, strip.position(i), layer);
  }

 private:
  using Formula = typename SweepLine<V, 2>::Formula;

  struct Line {
    V shift;
    MaskOf<V> is_pinned;
    SweepLine<V, 2> state;
  };

  static Line start(const Edits<T>& edits, const PackPosition& position) {
    const auto shift = [&](int slot) {
      if (edits.shifts.data == nullptr) return T(0);
      return edits.shifts(position.inner + position.live(slot), position.outer);
    };
    const auto is_pinned = [&](int slot) { return is_zero(shift(slot)); };
    return {make_pack<V>(shift), edits.pinned_row >= 0 ? make_mask<V>(is_pinned) : MaskOf<V>(false),
            SweepLine<V, 2>()};
  }

  template <bool direct>
  static void eliminate(const Problem<T>& problem, const Strip<Shape, 2>& strip,
                        Line* __restrict lines, Formula* __restrict formulas) {
    const auto rows = static_cast<int>(problem.rows());
    const int offset = problem.transposed ? 1 : 0;
    const int width = strip.lines();
    Forerunner<T> to_x = strip.ahead_of_x();
    Forerunner<T> to_b = strip.ahead_of_next_b();
    const std::int64_t pinned_row = problem.edits.pinned_row;
    for_each_block<Shape::block, true>(rows, [&](int first, auto count) {
      T entries[count][3];
      for (int k = 0, row = first; k < count; ++k, ++row) {
        entries[k][0] = row > 0 ? problem.lower(row - offset, 0, 0) : T(0);
        entries[k][1] = problem.diag(row, 0, 0);
        entries[k][2] = row + 1 < rows ? problem.upper(row + offset, 0, 0) : T(0);
      }
      for (int i = 0; i < width; ++i) {
        SweepLine<V, 2>& state = lines[i].state;
        SPIKELET_UNROLL_ALWAYS
        for (int k = 0; k < count; ++k) {
          const int row = first + k;
          Formula& formula = formulas[(row * width) + i];
          to_x.template advance<2 * pack_size<V>>();
          to_b.template advance<2 * pack_size<V>>();
          V b[2];
          strip.template read<direct>(i, row, formula.rhs, b);
          V lower(entries[k][0]);
          V diag = V(entries[k][1]) + lines[i].shift;
          V upper(entries[k][2]);
          if (row == pinned_row) [[unlikely]] {
            for (V& part : b) pin(lines[i].is_pinned, lower, diag, upper, part);
          }
          formula = state.enter(lower, diag, upper, b[0], b[1]);
        }
      }
    });
  }

  template <bool direct>
  void substitute_back(const Strip<Shape, 2>& strip, Line* __restrict lines,
                       Formula* __restrict formulas) const {
    const int width = strip.lines();
    for (int i = 0; i < width; ++i) lines[i].state.turn_back();
    const auto rows = static_cast<int>(task.problem.rows());
    for_each_block<Shape::block, false>(rows, [&](int first, auto count) {
      for (int i = 0; i < width; ++i) {
        SweepLine<V, 2>& state = lines[i].state;
        SPIKELET_UNROLL_ALWAYS
        for (int k = count - 1; k >= 0; --k) {
          Formula& formula = formulas[((first + k) * width) + i];
          const V x[] = {state.leave(formula, 0), state.leave(formula, 1)};
          strip.template write<direct>(i, first + k, formula.rhs, x);
        }
      }
    });
  }

  void report(const SweepLine<V, 2>& state, const PackPosition& position,
              std::int64_t layer) const {
    for (int part = 0; part < 2; ++part) {
      const Problem<T> problem = task.layer(layer, part);
      const bool has_doubts = state.has_doubts(problem, part);
      for (int slot = 0; slot < position.slots; ++slot) {
        const PackPosition own{position.inner + slot, position.outer};
        task.report(own.inner, own.outer, layer, part,
                    has_doubts ? status_of(state.of_slot(slot, part), problem, own) : Status::ok);
      }
    }
  }
};

template <class Shape, class Exec, class T>
void launch_sweep_parts(const Exec& exec, const Task<T>& task) {
  const StripGrid grid = make_strip_grid<Shape>(task.problem, exec.concurrency());
  launch_range("spikelet::tridiagonal::sweep_parts", exec, grid.strips * task.layers.count,
               SweepParts<Shape>{task, grid});
}

}  // namespace spikelet::detail::tridiagonal
