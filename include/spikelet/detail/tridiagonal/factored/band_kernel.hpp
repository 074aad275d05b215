// A device's way with the factors of one matrix. A team copies a tile of lines to scratch memory, a
// thread takes each line down and up there, and the team copies the tile out. Other teams keep the
// memory busy meanwhile.
#pragma once

#include <spikelet/detail/tridiagonal/factored/band.hpp>
#include <spikelet/detail/tridiagonal/spike/nodes.hpp>
#include <spikelet/detail/tridiagonal/task.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// A line is one part of one system.
struct BandGrid {
  int lines = 0;       ///< of a tile; 0: the task does not fit
  int pitch = 0;       ///< odd, which keeps the lines off each other's scratch banks
  bool dense = false;  ///< a tile is one run of memory
  bool interleaved = false;
  int movers = 0;  ///< the threads that copy each line, unless `dense`
  std::uint32_t all_lines = 0;
  std::uint32_t teams_across = 0;
  /// The rows if `dense`, the lines if `interleaved`, and else the movers.
  SmallDivisor by_fastest;
};

template <class Step, class T>
BandGrid make_band_grid(const Task<T>& task) {
  constexpr int threads = Step::Shape::threads;
  constexpr std::int64_t most_in_int = std::int64_t{1} << 30;
  constexpr int sector = sizeof(T) < 16 ? 32 / sizeof(T) : 2;
  const Problem<T>& problem = task.problem;
  const std::int64_t all = problem.batch.systems() * task.parts;
  const auto rows = static_cast<int>(problem.rows());
  BandGrid grid;
  grid.pitch = rows | 1;
  const int fitting = Step::tile_bytes / (grid.pitch * static_cast<int>(sizeof(T)));
  if (fitting < Step::least_lines ||
      std::max({all, problem.b.stride[0], problem.x.stride[0]}) > most_in_int)
    return grid;
  grid.interleaved = problem.is_interleaved();
  grid.dense = problem.b.stride[0] == 1 && problem.x.stride[0] == 1 && is_dense(problem.b) &&
               is_dense(problem.x);
  const int most =
      std::min(fitting, grid.dense || grid.interleaved ? threads / 2 : threads / sector);
  const int together = most >= Step::Shape::width
                           ? Step::Shape::width
                           : (grid.interleaved && most >= sector ? sector : task.parts);
  grid.lines = most / together * together;
  grid.movers = threads / grid.lines;
  grid.all_lines = static_cast<std::uint32_t>(all);
  grid.teams_across = divide_up(grid.all_lines, grid.lines);
  grid.by_fastest = SmallDivisor(grid.dense ? rows : (grid.interleaved ? grid.lines : grid.movers));
  return grid;
}

template <class T, int W, int batch>
struct BandKernel {
  Task<T> task;
  BandGrid grid;
  StoredBand<T, W> factors;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const auto index = static_cast<std::uint32_t>(team.index());
    const std::uint32_t layer = index < grid.teams_across ? 0 : index / grid.teams_across;
    const std::uint32_t first = (index - (layer * grid.teams_across)) * grid.lines;
    const Tile tile{
        team.scratch().template take<T>(), first, layer,
        static_cast<int>(Kokkos::min<std::uint32_t>(grid.lines, grid.all_lines - first))};
    PerGroup<TeamType, PerLane<typename TeamType::Group, BandLine<T, W>>> states;
    // Teams take different warps, so that these have different schedulers.
    const auto each_line = [&](const auto& body) {
      in_first_threads(team, TeamType::threads, [&](const auto& lanes, int lane, int thread) {
        const auto line =
            static_cast<int>((thread + (index * TeamType::Group::width)) % TeamType::threads);
        if (line < tile.lines) body(states[lanes][lane], line);
      });
    };

    team.each_thread([&](int thread) {
      copy<TeamType::threads, true>(task.problem.b, task.layers.b, tile, thread);
    });
    each_line([&](BandLine<T, W>& /*state*/, int line) {
      if (part_of(line) > 0) return;
      const PackPosition position = position_of(tile, line);
      task.report(position.inner, position.outer, layer, 0, factors.head().status);
    });
    std::uint32_t bits = 0;
    team.each_thread(
        [&](int thread) { bits |= factors.warm(thread, TeamType::threads, task.problem.rows()); });
    team.barrier_any(bits != 0);
    bool has_doubts = false;
    each_line([&](BandLine<T, W>& state, int line) {
      state = substitute_in_place<W>(factors, static_cast<int>(task.problem.rows()),
                                     tile.items + (line * grid.pitch));
      has_doubts = has_doubts || state.has_doubts(factors.head(), task.problem);
    });
    has_doubts = team.barrier_any(has_doubts);
    team.each_thread([&](int thread) {
      copy<TeamType::threads, false>(task.problem.x, task.layers.x, tile, thread);
    });
    if (!has_doubts) return;
    team.barrier();
    each_line([&](const BandLine<T, W>& state, int line) {
      settle(task, state, factors.head(), position_of(tile, line), layer, part_of(line));
    });
  }

 private:
  struct Tile {
    T* items;
    std::uint32_t first_line;
    std::uint32_t layer;
    int lines;
  };

  KOKKOS_FORCEINLINE_FUNCTION int part_of(int line) const { return line & (task.parts - 1); }
  KOKKOS_FORCEINLINE_FUNCTION PackPosition position_of(const Tile& tile, int line) const {
    return position_in(task.problem.batch, (tile.first_line + line) >> (task.parts - 1));
  }

  /// Moves the items `first`, `first + step` and so on before `end`, with a `batch` in flight.
  template <bool inwards, class Far, class Near>
  KOKKOS_FORCEINLINE_FUNCTION static void move(int first, int step, int end, const Far& far,
                                               const Near& near) {
    const auto move_batch = [&](const auto& has) {
      T values[batch];
      SPIKELET_UNROLL
      for (int k = 0; k < batch; ++k) {
        if constexpr (inwards) {
          values[k] = has(k) ? load<Reuse::once>(far(first, k)) : T(0);
        } else {
          values[k] = has(k) ? *near(first, k) : T(0);
        }
      }
      SPIKELET_UNROLL
      for (int k = 0; k < batch; ++k) {
        if constexpr (inwards) {
          if (has(k)) *near(first, k) = values[k];
        } else {
          if (has(k)) *far(first, k) = values[k];
        }
      }
    };
    SPIKELET_NO_UNROLL
    for (; first + ((batch - 1) * step) < end; first += batch * step)
      move_batch([](int) { return true; });
    if (first < end) move_batch([&](int k) { return k * step < end - first; });
  }

  template <int threads, bool inwards, class Item>
  KOKKOS_FORCEINLINE_FUNCTION void copy(const Strided<Item, 3>& array, std::int64_t layer_step,
                                        const Tile& tile, int thread) const {
    const auto rows = static_cast<int>(task.problem.rows());
    Item* start = array.data + (tile.layer * layer_step);
    if (grid.dense) {
      start += std::int64_t{tile.first_line} * rows;
      move<inwards>(
          thread, threads, tile.lines * rows,
          [&](int first, int k) { return start + first + (k * threads); },
          [&](int first, int k) {
            const int item = first + (k * threads);
            return tile.items + item + (grid.by_fastest.quotient(item) * (grid.pitch - rows));
          });
      return;
    }
    const int slow = grid.by_fastest.quotient(thread);
    const int line = grid.interleaved ? thread - (slow * grid.lines) : slow;
    const int mover = grid.interleaved ? slow : thread - (slow * grid.movers);
    if (line >= tile.lines || mover >= grid.movers) return;
    const PackPosition position = position_of(tile, line);
    start +=
        (position.inner * array.stride[1]) + (position.outer * array.stride[2]) + part_of(line);
    const auto stride = static_cast<int>(array.stride[0]);
    T* items = tile.items + (line * grid.pitch);
    move<inwards>(
        mover, grid.movers, rows,
        [&](int first, int k) {
          return start + (std::int64_t{first + (k * grid.movers)} * stride);
        },
        [&](int first, int k) { return items + first + (k * grid.movers); });
  }
};

template <class Step, class T, class Exec>
void launch_band(const Exec& exec, const Task<T>& task, const BandGrid& grid, FactorWord* words) {
  with_stored_band(task.problem, words, [&]<int W>(const StoredBand<T, W>& factors) {
    launch_teams<typename Step::Shape>(
        "spikelet::tridiagonal::substitute", exec, grid.teams_across * task.layers.count,
        sizeof(T) * grid.lines * grid.pitch, BandKernel<T, W, Step::batch>{task, grid, factors});
  });
}

}  // namespace spikelet::detail::tridiagonal
