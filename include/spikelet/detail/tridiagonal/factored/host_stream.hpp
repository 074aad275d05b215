// A CPU's way with the stored factors of one matrix: a system in each slot of a pack, and a tile of
// packs that stays in the cache between its way up and its way down.
#pragma once

#include <spikelet/detail/tridiagonal/factored/stored.hpp>
#include <spikelet/detail/tridiagonal/factored/substitution.hpp>
#include <spikelet/detail/tridiagonal/spike/leaves.hpp>
#include <spikelet/detail/tridiagonal/task.hpp>

#include <algorithm>
#include <cstdint>

namespace spikelet::detail::tridiagonal {

template <class Step>
struct HostStreamKernel {
  using V = typename Step::Value;
  using T = ElementOf<V>;
  using Leaf = RowLeaf<V, 1>;

  Task<T> task;
  Grid grid;
  StoredFactors<T> stored;

  void operator()(std::int64_t index) const {
    const Tile<Leaf> tile(grid, index % grid.teams);
    const std::int64_t layer = index / grid.teams;
    Work work;
    work.lines = tile.lines;
    for (int line = 0; line < tile.lines; ++line) work.positions[line] = tile.positions(line).of[0];
    for (int part = 0; part < task.parts; ++part) {
      const Problem<T> problem = task.layer(layer, part);
      reduce(problem, work);
      solve_edges(work);
      finish(problem, work);
      for (int line = 0; line < work.lines; ++line) report(problem, work, line, layer, part);
    }
  }

 private:
  struct Work {
    int lines;
    PackPosition positions[Step::most_lines];
    RealOf<V> x_bound[Step::most_lines];
    MaskOf<V> finite[Step::most_lines];
    Edge<V> edges[Step::capacity];
    V sides[Step::capacity][interior_rows];

    Edge<V>& edge(int line, int cell) { return edges[(cell * lines) + line]; }
  };

  static RowRange range_of(const Problem<T>& problem, int cell) {
    return rows_of_partition<false>(problem.rows(), cell);
  }

  /// The hardware does not follow the rows of an interleaved tile.
  template <class Item>
  void ask_for(const Strided<Item, 3>& array, const PackPosition& position, int line, int cell) const {
    constexpr int sharers = lines_in_cache_line<V>;
    const std::int64_t first = std::int64_t{cell} * partition_rows;
    if (!grid.interleaved || cell >= stored.cells) return;
    const std::int64_t end = std::min(first + partition_rows, array.extent[0]);
    for (std::int64_t row = first + (line % sharers); row < end; row += sharers) {
      prefetch(&array(row, position.inner, position.outer));
    }
  }

  void reduce(const Problem<T>& problem, Work& work) const {
    for (int cell = 0; cell < stored.cells; ++cell) {
      const CellSteps<T> steps = stored.steps(cell);
      const RowRange range = range_of(problem, cell);
      const bool is_run = problem.b.stride[0] == 1 && range.count == partition_rows;
      for (int line = 0; line < work.lines; ++line) {
        const Run<V, const T> run(problem.b, work.positions[line], range.begin);
        ask_for(problem.b, work.positions[line], line, cell + 1);
        V b[partition_rows];
        is_run ? run.read_chunks(b) : run.read(b, 0, range.count);
        work.edge(line, cell) = reduce_side(steps, b);
        SPIKELET_UNROLL_ALWAYS
        for (int k = 0; k < interior_rows; ++k) work.sides[(cell * work.lines) + line][k] = b[k + 2];
      }
    }
  }

  void solve_edges(Work& work) const {
    const FactorNode<T>* nodes = stored.nodes();
    const int cells = stored.cells;
    int span = 1;
    for (; span < cells; span *= 2) {
      for (int middle = span; middle < cells; middle += 2 * span) {
        for (int line = 0; line < work.lines; ++line) {
          merge_sides(nodes[middle].merge.steps, work.edge(line, middle - span), work.edge(line, middle));
        }
      }
    }
    for (int line = 0; line < work.lines; ++line) close_side(nodes[0].root, work.edge(line, 0));
    while ((span /= 2) > 0) {
      for (int middle = span; middle < cells; middle += 2 * span) {
        for (int line = 0; line < work.lines; ++line) {
          split_side(nodes[middle].merge.formulas, work.edge(line, middle - span),
                     work.edge(line, middle), work.edge(line, edge_after(middle, span, cells)));
        }
      }
    }
  }

  void finish(const Problem<T>& problem, Work& work) const {
    std::fill_n(work.x_bound, work.lines, RealOf<V>(0));
    std::fill_n(work.finite, work.lines, MaskOf<V>(true));
    for (int cell = 0; cell < stored.cells; ++cell) {
      const CellFormulas<T> formulas = stored.formulas(cell);
      const RowRange range = range_of(problem, cell);
      const bool is_run = problem.x.stride[0] == 1 && range.count == partition_rows;
      for (int line = 0; line < work.lines; ++line) {
        ask_for(problem.x, work.positions[line], line, cell + 1);
        V x[partition_rows];
        SPIKELET_UNROLL_ALWAYS
        for (int k = 0; k < interior_rows; ++k) x[k + 2] = work.sides[(cell * work.lines) + line][k];
        finish_side(formulas, range.count, work.edge(line, cell),
                    work.edge(line, edge_after(cell, 1, stored.cells)), x);
        RealOf<V> sum = magnitude(x[0]);
        SPIKELET_UNROLL_ALWAYS
        for (int k = 1; k < partition_rows; ++k) sum += magnitude(x[k]);
        work.x_bound[line] = larger(work.x_bound[line], sum);
        work.finite[line] = work.finite[line] && is_finite(x[0]) && is_finite(x[1]);
        const Run<V, T> run(problem.x, work.positions[line], range.begin);
        is_run ? run.write_chunks(x) : run.write(x, range.count);
      }
    }
  }

  void report(const Problem<T>& problem, Work& work, int line, std::int64_t layer, int part) const {
    const auto& root = stored.nodes()[0].root;
    const PackPosition& position = work.positions[line];
    const ConditionTest<V> test = condition_test(root.whole, work.edge(line, 0), problem.whole_rows);
    PivotFlags<V> flags{false, !work.finite[line]};
    if (problem.checks_condition && any_of(test.suspects(work.x_bound[line]))) {
      for (int cell = 0; cell < stored.cells; ++cell) {
        flags.singular = flags.singular || shows_singular(test, problem, position, range_of(problem, cell));
      }
    }
    for (int slot = 0; slot < position.slots; ++slot) {
      task.report(position.inner + slot, position.outer, layer, part, worse(root.status, flags.status(slot)));
    }
  }
};

template <class Step, class T, class Exec>
void launch_host_stream(const Exec& exec, const Task<T>& task, const StoredFactors<T>& stored) {
  using Kernel = HostStreamKernel<Step>;
  static_assert(Step::capacity >= most_stored_cells);
  const bool interleaved = task.problem.is_interleaved();
  const int lines = std::min(Step::capacity / stored.cells, interleaved ? +Step::most_lines : +Step::contiguous_lines);
  const Grid grid = make_grid<typename Kernel::Leaf>(stored.cells, {stored.cells}, task.problem.batch,
                                                     interleaved, {lines, exec.concurrency()});
  launch_range("spikelet::tridiagonal::stream", exec, grid.teams * task.layers.count,
               Kernel{task, grid, stored});
}

}  // namespace spikelet::detail::tridiagonal
