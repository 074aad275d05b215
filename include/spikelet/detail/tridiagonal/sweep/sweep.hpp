// A CPU's way with a batch: its systems alone fill the SIMD slots and the threads, so each is swept
// whole. The two kernels differ in the order in which they walk through memory.
#pragma once

#include <spikelet/detail/tridiagonal/spike/leaves.hpp>
#include <spikelet/detail/tridiagonal/spike/look_ahead.hpp>
#include <spikelet/detail/tridiagonal/sweep/line.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

template <class V>
struct SweepTask {
  using Leaf = RowLeaf<V, 1>;

  Leaf leaf;
  Grid grid;
  Status* statuses;

  void report(const Tile<Leaf>& tile, int line, const SweepLine<V>& state) const {
    const PackPositions<1> positions = tile.positions(line);
    const MaskOf<V> singular = state.shows_singular(leaf.problem, positions);
    for (int slot = 0; slot < pack_size<V>; ++slot) {
      statuses[tile.system(positions.of[0], slot)] = state.status(slot, singular);
    }
  }
};

/// For contiguous systems: one line after another, a partition at a time.
template <class Step>
struct SweepAlong {
  using V = typename Step::Value;
  using Leaf = RowLeaf<V, 1>;

  SweepTask<V> task;

  void operator()(std::int64_t team) const {
    const auto& problem = task.leaf.problem;
    const Tile<Leaf> tile(task.grid, team);
    const LookAhead<Leaf> ahead(task.leaf, tile, team);
    typename SweepLine<V>::Formula formulas[Step::capacity / partition_rows][partition_rows];
    for (int line = 0; line < tile.lines; ++line) {
      const PackPositions<1> positions = tile.positions(line);
      const bool is_edited = problem.edits.any();
      const auto edits = is_edited ? LineEdits<V>(problem, positions.of[0]) : LineEdits<V>{};
      SweepLine<V> state;
      for (int cell = 0; cell < tile.cells; ++cell) {
        const RowRange range = rows_of_partition<true>(problem.rows(), cell);
        Rows<V, 1> rows;
        if (is_edited) {
          edits.read(problem, positions.of[0], range, rows);
        } else {
          read_rows(problem, positions, range, rows);
        }
        ahead.for_reducing({line, cell});
        clear_corners(problem, range, rows);
        SPIKELET_UNROLL_ALWAYS
        for (int k = 0; k < partition_rows; ++k) {
          formulas[cell][k] =
              state.enter(rows.lower[k], rows.diag[k], rows.upper[k], rows.rhs[0][k]);
        }
      }
      state.turn_back();
      for (int cell = tile.cells - 1; cell >= 0; --cell) {
        Unknowns<V, 1> unknowns;
        SPIKELET_UNROLL_ALWAYS
        for (int k = partition_rows - 1; k >= 0; --k)
          unknowns.x[0][k] = state.leave(formulas[cell][k]);
        write_edited_unknowns(problem, positions, rows_of_partition<true>(problem.rows(), cell),
                              unknowns);
      }
      task.report(tile, line, state);
    }
  }
};

/// For interleaved systems: one row after another, across a tile that is as wide as fits.
template <class Step>
struct SweepAcross {
  using V = typename Step::Value;
  using T = ElementOf<V>;
  using Formula = typename SweepLine<V>::Formula;

  SweepTask<V> task;

  void operator()(std::int64_t team) const {
    const Problem<T>& problem = task.leaf.problem;
    const Tile<RowLeaf<V, 1>> tile(task.grid, team);
    const int shift = problem.transposed ? 1 : 0;
    Line lines[Step::most_lines];
    for (int i = 0; i < tile.lines; ++i) {
      const PackPosition position = tile.positions(i).of[0];
      lines[i] = {{problem.lower, position, -shift},
                  {problem.diag, position, 0},
                  {problem.upper, position, shift},
                  {problem.b, position, 0},
                  {problem.x, position, 0},
                  SweepLine<V>(),
                  {problem, position}};
    }

    Formula formulas[Step::capacity];
    eliminate(lines, tile.lines, formulas);
    substitute_back(lines, tile.lines, formulas);
    for (int i = 0; i < tile.lines; ++i) task.report(tile, i, lines[i].state);
  }

 private:
  struct Line {
    Run<V, const T> lower, diag, upper, b;
    Run<V, T> x;
    SweepLine<V> state;
    LineEdits<V> edits;
  };

  int rows() const { return static_cast<int>(task.leaf.problem.rows()); }
  static bool starts_cache_line(int line) { return line % lines_in_cache_line<V> == 0; }

  void eliminate(Line* lines, int count, Formula* formulas) const {
    const bool conjugated = task.leaf.problem.conjugated;
    const bool is_edited = task.leaf.problem.edits.any();
    const auto entry = [&](const V& value) { return conjugated ? conjugate(value) : value; };
    const int ahead = divide_up(+Step::lines_ahead, count);
    for (int row = 0; row < rows(); ++row) {
      for (int i = 0; i < count; ++i) {
        Line& line = lines[i];
        if (starts_cache_line(i) && row + ahead + 1 < rows()) {
          for (const auto* run : {&line.lower, &line.diag, &line.upper, &line.b})
            run->prefetch_row(row + ahead);
        }
        V lower = row > 0 ? entry(line.lower.read(row)) : V(0);
        V diag = entry(line.diag.read(row));
        V upper = row + 1 < rows() ? entry(line.upper.read(row)) : V(0);
        V b = line.b.read(row);
        if (is_edited) line.edits.apply(row, lower, diag, upper, b);
        *formulas++ = line.state.enter(lower, diag, upper, b);
      }
    }
  }

  void substitute_back(Line* lines, int count, const Formula* formulas) const {
    for (int i = 0; i < count; ++i) lines[i].state.turn_back();
    const int ahead = divide_up(2 * Step::lines_ahead, count);
    for (int row = rows() - 1; row >= 0; --row) {
      for (int i = 0; i < count; ++i) {
        Line& line = lines[i];
        if (starts_cache_line(i) && row >= ahead) line.x.prefetch_row(row - ahead);
        line.edits.write(line.x, 0, row, line.state.leave(formulas[(row * count) + i]));
      }
    }
  }
};

template <class Step, class Exec, class T>
void launch_sweep(const Exec& exec, const Problem<T>& problem, const Grid& grid, Status* statuses) {
  const SweepTask<typename Step::Value> task{{problem}, grid, statuses};
  const char* label = "spikelet::tridiagonal::sweep";
  grid.interleaved ? launch_range(label, exec, grid.teams, SweepAcross<Step>{task})
                   : launch_range(label, exec, grid.teams, SweepAlong<Step>{task});
}

}  // namespace spikelet::detail::tridiagonal
