// A CPU's way with the factors of one matrix: a strip at a time, a system in each slot of a pack.
#pragma once

#include <spikelet/detail/tridiagonal/factored/band.hpp>
#include <spikelet/detail/tridiagonal/sweep/strip.hpp>

#include <algorithm>
#include <cstdint>

namespace spikelet::detail::tridiagonal {

template <class Shape, int W>
struct HostBandKernel {
  using V = typename Shape::Value;
  using T = ElementOf<V>;

  Task<T> task;
  StripGrid grid;
  StoredBand<T, W> factors;
  int rows;

  void operator()(std::int64_t index) const {
    const std::int64_t layer = index / grid.strips;
    Uninitialised<V[Shape::capacity]> items;
    Uninitialised<BandLine<V, W>[Shape::most_lines]> states;
    for (int part = 0; part < task.parts; ++part) {
      const Problem<T> problem = task.layer(layer, part);
      const Strip<Shape, 1> strip(grid, problem, index % grid.strips);
      const int lines = strip.lines();
      const auto item = [lines, all = +items.items](int row, int line) {
        return all + ((row * lines) + line);
      };
      std::fill_n(states.items, lines, BandLine<V, W>());
      strip.solve(item, [&](auto direct) { substitute<direct>(strip, states.items, item); });
      for (int line = 0; line < lines; ++line)
        report(problem, states.items[line], strip.position(line), layer, part);
    }
  }

 private:
  /// Each line takes a block of steps in registers.
  template <bool direct, class Item>
  void substitute(const Strip<Shape, 1>& strip, BandLine<V, W>* states, Item item) const {
    const int lines = strip.lines();
    const int length = rows;
    Forerunner<T> to_x = strip.ahead_of_x();
    Forerunner<T> to_b = strip.ahead_of_next_b();
    for_each_block<Shape::block, true>(length, [&](int first, auto count) {
      BandStep<T, W> steps[count];
      SPIKELET_UNROLL_ALWAYS
      for (int k = 0; k < count; ++k) steps[k] = factors.step(first + k);
      for (int line = 0; line < lines; ++line) {
        BandLine<V, W> state = states[line];
        SPIKELET_UNROLL_ALWAYS
        for (int k = 0; k < count; ++k) {
          const int row = row_at<W>(first + k, length);
          to_x.template advance<pack_size<V>>();
          V b;
          strip.template read<direct>(line, row, item(row, line), &b);
          *item(row, line) = state.enter(steps[k], b);
        }
        states[line] = state;
      }
    });
    for (int line = 0; line < lines; ++line) states[line].turn_back(factors, length);
    for_each_block<Shape::block, false>(length, [&](int first, auto count) {
      BandFormula<T, W> formulas[count];
      SPIKELET_UNROLL_ALWAYS
      for (int k = 0; k < count; ++k) formulas[k] = factors.formula(first + k);
      for (int line = 0; line < lines; ++line) {
        BandLine<V, W> state = states[line];
        SPIKELET_UNROLL_ALWAYS
        for (int k = count - 1; k >= 0; --k) {
          const int row = row_at<W>(first + k, length);
          to_b.template advance<pack_size<V>>();
          const V x = state.leave(formulas[k], *item(row, line));
          strip.template write<direct>(line, row, item(row, line), &x);
        }
        states[line] = state;
      }
    });
  }

  void report(const Problem<T>& problem, const BandLine<V, W>& state, const PackPosition& position,
              std::int64_t layer, int part) const {
    const BandHead<T>& head = factors.head();
    const bool has_doubts = state.has_doubts(head, problem);
    for (int slot = 0; slot < position.slots; ++slot) {
      const PackPosition own{position.inner + slot, position.outer};
      task.report(own.inner, own.outer, layer, part,
                  has_doubts ? status_of(state.of_slot(slot), head, problem, own) : head.status);
    }
  }
};

template <class Shape, class T, class Exec>
void launch_band_on_host(const Exec& exec, const Task<T>& task, FactorWord* words) {
  const StripGrid grid = make_strip_grid<Shape>(task.problem, exec.concurrency());
  with_stored_band(task.problem, words, [&]<int W>(const StoredBand<T, W>& factors) {
    launch_range(
        "spikelet::tridiagonal::substitute", exec, grid.strips * task.layers.count,
        HostBandKernel<Shape, W>{task, grid, factors, static_cast<int>(task.problem.rows())});
  });
}

}  // namespace spikelet::detail::tridiagonal
