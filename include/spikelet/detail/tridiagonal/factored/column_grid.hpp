// How lines with several right-hand sides each are cut into tiles.
#pragma once

#include <spikelet/detail/tridiagonal/factored/band.hpp>
#include <spikelet/detail/tridiagonal/spike/grid.hpp>
#include <spikelet/detail/tridiagonal/task.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// What the thread that factors a line leaves for those of its right-hand sides.
template <class T>
struct ColumnHead {
  BandHead<T> band;
  int length;
  int pinned_row;
};

/// The planes of scalars that a tile's factors take: inverses, multipliers and two of formulas.
inline constexpr int factor_planes = 4;

/// A side is one part of one layer. A team takes its lines' sides in passes.
struct ColumnGrid {
  int lines = 0;  ///< of a tile; 0: the task is not for this kernel
  int sides = 0;  ///< of a pass
  int passes = 0;
  int pitch = 0;   ///< odd, which keeps the lines off each other's scratch banks
  int movers = 0;  ///< the threads that copy each line
  bool interleaved = false;
  std::uint32_t teams_across = 0;
  std::int64_t teams = 0;
  SmallDivisor by_lines;
  SmallDivisor by_movers;

  KOKKOS_FORCEINLINE_FUNCTION int plane() const { return lines * pitch; }

  template <class T>
  std::size_t scratch_bytes() const {
    return Scratch::bytes<ColumnHead<T>>(lines) + Scratch::bytes<std::int32_t>(plane()) +
           Scratch::bytes<T>((factor_planes + sides) * plane());
  }
};

/// A tile's time is that of its chains, whatever their number. So this takes the shape that
/// finishes the most bytes in that time, unless even that one is slower than the partitions.
template <class Step, class T>
ColumnGrid make_column_grid(const Task<T>& task) {
  constexpr int threads = Step::Shape::threads;
  constexpr std::int64_t most_in_int = std::int64_t{1} << 30;
  constexpr int sector = 32 / sizeof(T);
  const Problem<T>& problem = task.problem;
  const std::int64_t systems = problem.batch.systems();
  const std::int64_t sides = task.layers.count * task.parts;
  const auto rows = static_cast<int>(problem.rows());
  ColumnGrid best;
  if (problem.has_lower_corner || std::max(systems, sides) > most_in_int) return best;

  ColumnGrid grid;
  grid.pitch = (rows + 1) | 1;
  grid.interleaved = problem.is_interleaved();
  const int widest = grid.interleaved ? threads / 2 : threads / 4;
  double best_rate = 0;
  for (grid.lines = 1; grid.lines <= std::min<std::int64_t>(widest, systems); ++grid.lines) {
    grid.sides = 0;
    const auto room = Step::tile_bytes - static_cast<std::int64_t>(grid.scratch_bytes<T>());
    const std::int64_t fitting = std::min<std::int64_t>(
        room / (grid.plane() * std::int64_t{sizeof(T)}), threads / grid.lines);
    if (fitting < task.parts) break;
    const std::int64_t passes = divide_up(task.layers.count, fitting / task.parts);
    grid.passes = static_cast<int>(passes);
    grid.sides = static_cast<int>(divide_up(task.layers.count, passes)) * task.parts;
    // Interleaved runs waste part of a sector.
    const double run = grid.lines * task.parts;
    const double useful = grid.interleaved ? run / (run + (0.5 * sector)) : 1;
    const double time = (Step::factor_time * rows) + (static_cast<double>(passes) *
                                                      ((Step::side_time * rows) + Step::pass_time));
    const double rate =
        useful * grid.lines * rows * sizeof(T) * static_cast<double>(3 + (2 * sides)) / time;
    if (rate <= best_rate) continue;
    best_rate = rate;
    best = grid;
  }
  const auto words = static_cast<double>(3 + (2 * sides));
  if (best.lines == 0 ||
      words * Step::word_time(best_rate) > static_cast<double>(sides) * Step::partition_row_time) {
    return ColumnGrid();
  }
  best.movers = threads / best.lines;
  best.by_lines = SmallDivisor(best.lines);
  best.by_movers = SmallDivisor(best.movers);
  best.teams_across = static_cast<std::uint32_t>(divide_up<std::int64_t>(systems, best.lines));
  const std::int64_t passes = best.passes;
  best.passes = static_cast<int>(
      divide_up(passes, divide_up<std::int64_t>(Step::enough_teams, best.teams_across)));
  best.teams = best.teams_across * divide_up<std::int64_t>(passes, best.passes);
  return best;
}

}  // namespace spikelet::detail::tridiagonal
