// The LU factors of one rank's rows, and a right-hand side's way through them. The rows enter from
// the middle outwards, so they make a band with two diagonals on each side, whose growth is bounded
// at any length. What is left after the last is the slab's interface.
#pragma once

#include <spikelet/detail/tridiagonal/factored/band_factor.hpp>
#include <spikelet/detail/tridiagonal/spike/grid.hpp>
#include <spikelet/detail/tridiagonal/spike/leaves.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// What ranks exchange about a matrix, once. It returns with the whole system's profile and status.
template <class T>
struct SlabInterface {
  Reduced<T> run;
  Status status;
};

/// What they exchange about a right-hand side: those of the interface's two rows.
template <class T>
struct SlabSides {
  T rhs[2];
  Load<RealOf<T>> load;
};

/// What comes back, with the whole system's load.
template <class T>
struct SlabValues {
  InterfaceValues<T> values;
  Load<RealOf<T>> load;
};

/// The factors of each matrix, or of the one that all systems share.
template <class T>
struct SlabBands {
  FactorWord* words;
  std::int64_t words_each;
  int rows;
  bool is_one;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t matrix_of(std::int64_t system) const {
    return is_one ? 0 : system;
  }
  KOKKOS_FORCEINLINE_FUNCTION StoredBand<T, 2> of(std::int64_t system) const {
    return {words + (matrix_of(system) * words_each), rows};
  }
  KOKKOS_FORCEINLINE_FUNCTION int row_of(int step) const {
    return row_at<2>(rows - 1 - step, rows);
  }
  /// The neighbours' unknowns come after the last step.
  KOKKOS_FORCEINLINE_FUNCTION int step_of(int column) const {
    return rows - 1 - Kokkos::min(2 * column, (2 * (rows - 1 - column)) + 1);
  }
};

/// A thread to a matrix, which the inner index counts.
template <class T>
struct SlabFactorKernel {
  Problem<T> problem;
  SlabBands<T> bands;
  SlabInterface<T>* interfaces;
  int copies;  ///< of each interface: every rank needs that of a shared matrix

  KOKKOS_FUNCTION void operator()(std::int64_t matrix) const {
    BandElimination<T, 2> elimination;
    Reduced<T> run{};
    run.profile = elimination.survey(problem, PackPosition{matrix});
    for (int step = 0; step < bands.rows; ++step)
      elimination.take(bands.of(matrix), step, entering(matrix, step));
    for (int i = 0; i < Kokkos::min(bands.rows, 2); ++i) {
      const T* a = elimination.carried(1 - i).a;
      T* ends = run.interface.rows[i].a;
      ends[before] = a[1];
      ends[after] = a[2];
      ends[first] = a[3];
      ends[last] = a[4];
    }
    for (int copy = 0; copy < copies; ++copy)
      interfaces[matrix + copy] = SlabInterface<T>{run, elimination.head(run.profile).status};
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Equation<T, 5, 1> entering(std::int64_t matrix, int step) const {
    const int row = bands.row_of(step);
    Equation<T, 5, 1> result{};
    const auto set = [&](const Strided<const T, 3>& band, int column) {
      const T entry = band(row, matrix, 0);
      result.a[step + 2 - bands.step_of(column)] = problem.conjugated ? conjugate(entry) : entry;
    };
    if (row > 0 || problem.has_lower_corner) set(problem.lower, row - 1);
    set(problem.diag, row);
    if (row + 1 < bands.rows || problem.has_upper_corner) set(problem.upper, row + 1);
    return result;
  }
};

/// A thread takes a tile of up to `most_lines` packs. The way out to the interface leaves each
/// formula's right-hand side in x, and the way back makes it the unknown.
template <class V, int most_lines, bool outwards>
struct SlabPassKernel {
  using T = ElementOf<V>;

  Problem<T> problem;
  Grid grid;
  SlabBands<T> bands;
  SlabSides<T>* sides;
  const SlabValues<T>* values;
  const SlabInterface<T>* wholes;
  Status* statuses;

  KOKKOS_FUNCTION void operator()(std::int64_t team) const {
    constexpr int block = 4;
    const Tile<RowLeaf<V, 1>> tile(grid, team);
    Line lines[most_lines];
    for (int i = 0; i < tile.lines; ++i) start(lines[i], tile, tile.positions(i).of[0]);
    for (int done = 0; done < bands.rows; done += block) {
      const int end = Kokkos::min(done + block, bands.rows);
      for (int i = 0; i < tile.lines; ++i) {
        if constexpr (most_lines > 1) ask_for(lines[i], done, end, tile.lines);
        advance(lines[i], done, end);
      }
    }
    for (int i = 0; i < tile.lines; ++i) {
      const PackPosition position = tile.positions(i).of[0];
      for (int slot = 0; slot < position.slots; ++slot) {
        finish(lines[i].state, slot, PackPosition{position.inner + slot, position.outer});
      }
    }
  }

 private:
  struct Line {
    Run<V, const T> b;
    Run<V, T> x;
    std::int64_t system;
    BandLine<V, 2> state;
  };

  KOKKOS_FORCEINLINE_FUNCTION void start(Line& line, const Tile<RowLeaf<V, 1>>& tile,
                                         const PackPosition& position) const {
    line.b = Run<V, const T>(problem.b, position, 0);
    line.x = Run<V, T>(problem.x, position, 0);
    line.system = tile.system(position, 0);
    if constexpr (!outwards) {
      const auto known = [&](End end) {
        return make_pack<V>(
            [&](int slot) { return values[tile.system(position, slot)].values.x[0][end]; });
      };
      line.state.window[0] = known(before);
      line.state.window[1] = known(after);
      line.state.window[2] = known(first);
      line.state.window[3] = known(last);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION int step_of(int turn) const {
    return outwards ? turn : bands.rows - 1 - turn;
  }

  /// A CPU foresees neither the next tile's factors nor this one's next rows.
  KOKKOS_FORCEINLINE_FUNCTION void ask_for(const Line& line, int begin, int end, int lines) const {
    constexpr int ahead = 8;
    for (int turn = begin; turn < end; ++turn) {
      if (!bands.is_one) {
        const StoredBand<T, 2> next = bands.of(line.system + lines);
        outwards ? next.prefetch_step(turn) : next.prefetch_formula(step_of(turn));
      }
      if (turn + ahead >= bands.rows) continue;
      const int row = bands.row_of(step_of(turn + ahead));
      if constexpr (outwards) line.b.prefetch_row(row);
      line.x.prefetch_row(row);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void advance(Line& line, int begin, int end) const {
    const StoredBand<T, 2> factors = bands.of(line.system);
    BandLine<V, 2> state = line.state;
    for (int turn = begin; turn < end; ++turn) {
      const int step = step_of(turn);
      const int row = bands.row_of(step);
      if constexpr (outwards) {
        line.x.write_row(row, state.enter(factors.step(step), line.b.read(row)));
      } else {
        line.x.write_row(row, state.leave(factors.formula(step), line.x.read(row)));
      }
    }
    line.state = state;
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(const BandLine<V, 2>& state, int slot,
                                          const PackPosition& own) const {
    const std::int64_t system = problem.batch.number(own.inner, own.outer);
    if constexpr (outwards) {
      sides[system].rhs[0] = element(state.window[1], slot);
      sides[system].rhs[1] = element(state.window[0], slot);
      sides[system].load = state.load.of_slot(slot);
    } else {
      const SlabInterface<T>& whole = wholes[bands.matrix_of(system)];
      BandLine<T, 2> one = state.of_slot(slot);
      one.load = values[system].load;
      statuses[system] = status_of(one, BandHead<T>{whole.run.profile, whole.status}, problem, own);
    }
  }
};

}  // namespace spikelet::detail::tridiagonal
