// A device's way with short lines that have several right-hand sides each. A team copies its lines
// to scratch memory, a thread factors each there, and then a thread takes each right-hand side.
#pragma once

#include <spikelet/detail/lanes/arch/stream_in.hpp>
#include <spikelet/detail/tridiagonal/factored/band_factor.hpp>
#include <spikelet/detail/tridiagonal/factored/column_grid.hpp>
#include <spikelet/detail/tridiagonal/spike/nodes.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// One line's factors in scratch memory, which overwrite its diagonals.
template <class T>
struct ColumnFactors {
  T* items;
  std::int32_t* sizes;
  int plane;

  KOKKOS_FORCEINLINE_FUNCTION T& at(int which, int row) const {
    return items[(which * plane) + row];
  }
  KOKKOS_FORCEINLINE_FUNCTION BandStep<T, 1> step(int i) const {
    return {at(0, i), {at(1, i)}, sizes[i]};
  }
  KOKKOS_FORCEINLINE_FUNCTION BandFormula<T, 1> formula(int i) const {
    return {{at(2, i), at(3, i)}};
  }
  KOKKOS_FORCEINLINE_FUNCTION void set(int i, const BandStep<T, 1>& step,
                                       const BandFormula<T, 1>& formula) const {
    at(0, i) = step.inverse;
    at(1, i) = step.multiplier[0];
    at(2, i) = formula.a[0];
    at(3, i) = formula.a[1];
    sizes[i] = step.size;
  }
};

template <class T>
struct ColumnKernel {
  Task<T> task;
  ColumnGrid grid;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const auto index = static_cast<std::uint32_t>(team.index());
    const std::uint32_t down = index < grid.teams_across ? 0 : index / grid.teams_across;
    const std::uint32_t first_line = (index - (down * grid.teams_across)) * grid.lines;
    const int all_sides = static_cast<int>(task.layers.count) * task.parts;
    Scratch scratch = team.scratch();
    Tile tile{scratch.take<ColumnHead<T>>(grid.lines),
              scratch.take<std::int32_t>(grid.plane()),
              scratch.take<T>(),
              first_line,
              static_cast<int>(
                  Kokkos::min<std::int64_t>(grid.lines, task.problem.batch.systems() - first_line)),
              static_cast<int>(down) * grid.passes * grid.sides,
              0};
    PerGroup<TeamType, PerLane<typename TeamType::Group, BandLine<T, 1>>> states;
    // Teams start at different warps, so that their chains have different schedulers.
    const auto each_side = [&](int sides, const auto& body) {
      in_first_threads(team, TeamType::threads, [&](const auto& lanes, int lane, int thread) {
        const auto turn =
            static_cast<int>((thread + (index * TeamType::Group::width)) % TeamType::threads);
        const int side = grid.by_lines.quotient(turn);
        const int line = turn - (side * grid.lines);
        if (side < sides && line < tile.lines) body(states[lanes][lane], line, side);
      });
    };

    SPIKELET_NO_UNROLL
    for (int pass = 0; pass < grid.passes && tile.first_side < all_sides;
         ++pass, tile.first_side += grid.sides) {
      tile.sides = Kokkos::min(grid.sides, all_sides - tile.first_side);
      team.each_thread([&](int thread) { copy_in(tile, thread, pass == 0); });
      team.barrier();
      if (pass == 0) {
        each_side(1,
                  [&](BandLine<T, 1>& /*state*/, int line, int /*side*/) { factor(tile, line); });
        team.barrier();
      }
      bool has_doubts = false;
      each_side(tile.sides, [&](BandLine<T, 1>& state, int line, int side) {
        solve(tile, state, line, side);
        has_doubts = has_doubts || state.has_doubts(tile.heads[line].band, task.problem);
      });
      has_doubts = team.barrier_any(has_doubts);
      // A thread's next copies land where only it has read.
      team.each_thread([&](int thread) { copy_out(tile, thread); });
      if (!has_doubts) continue;
      team.barrier();
      each_side(tile.sides, [&](const BandLine<T, 1>& state, int line, int side) {
        settle(task, state, tile.heads[line].band,
               position_in(task.problem.batch, tile.first_line + line), layer_of(tile, side),
               part_of(side));
      });
    }
  }

 private:
  struct Tile {
    ColumnHead<T>* heads;
    std::int32_t* sizes;
    T* items;
    std::uint32_t first_line;
    int lines;
    int first_side;
    int sides;
  };

  /// The rows `first`, `first + movers` and so on before `end`, which one thread copies.
  struct Share {
    PackPosition position;
    T* items;
    int first;
    int end;
  };

  KOKKOS_FORCEINLINE_FUNCTION int part_of(int side) const { return side & (task.parts - 1); }
  KOKKOS_FORCEINLINE_FUNCTION int layer_of(const Tile& tile, int side) const {
    return (tile.first_side + side) >> (task.parts - 1);
  }
  KOKKOS_FORCEINLINE_FUNCTION ColumnFactors<T> factors_of(const Tile& tile, int line) const {
    return {tile.items + (line * grid.pitch), tile.sizes + (line * grid.pitch), grid.plane()};
  }

  KOKKOS_FORCEINLINE_FUNCTION Share share_of(const Tile& tile, int thread) const {
    const int slow = (grid.interleaved ? grid.by_lines : grid.by_movers).quotient(thread);
    const int line = grid.interleaved ? thread - (slow * grid.lines) : slow;
    const int mover = grid.interleaved ? slow : thread - (slow * grid.movers);
    if (line >= tile.lines || mover >= grid.movers) return {};
    const PackPosition position = position_in(task.problem.batch, tile.first_line + line);
    return {position, tile.items + (line * grid.pitch), mover,
            static_cast<int>(
                task.problem.edits.length(position.inner, position.outer, task.problem.rows()))};
  }

  /// Calls `body(near, far)` for a share's rows from `from` on, with `offset` added to their
  /// places.
  template <class Item, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_row(const Share& share, int plane,
                                            const Strided<Item, 3>& array, std::int64_t offset,
                                            int from, int end, const Body& body) const {
    const int first = share.first < from ? share.first + grid.movers : share.first;
    const std::int64_t step = grid.movers * array.stride[0];
    offset += (first * array.stride[0]) + (share.position.inner * array.stride[1]) +
              (share.position.outer * array.stride[2]);
    T* near = share.items + (plane * grid.plane());
    for (int row = first; row < end; row += grid.movers, offset += step)
      body(near[row], array.data[offset]);
  }

  template <class Item, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_side_row(const Tile& tile, const Share& share,
                                                 const Strided<Item, 3>& array,
                                                 std::int64_t layer_step, const Body& body) const {
    SPIKELET_NO_UNROLL
    for (int side = 0; side < tile.sides; ++side) {
      each_row(share, factor_planes + side, array,
               (layer_of(tile, side) * layer_step) + part_of(side), 0, share.end, body);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy_in(const Tile& tile, int thread, bool with_matrix) const {
    const Problem<T>& problem = task.problem;
    const Share share = share_of(tile, thread);
    const auto start = [](T& near, const T& far) { start_copy(&near, &far); };
    if (with_matrix) {
      const int shift = problem.transposed ? 1 : 0;
      each_row(share, 0, problem.lower, -shift * problem.lower.stride[0], 1, share.end, start);
      each_row(share, 1, problem.diag, 0, 0, share.end, start);
      each_row(share, 2, problem.upper, shift * problem.upper.stride[0], 0, share.end - 1, start);
    }
    each_side_row(tile, share, problem.b, task.layers.b, start);
    finish_copies();
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy_out(const Tile& tile, int thread) const {
    each_side_row(tile, share_of(tile, thread), task.problem.x, task.layers.x,
                  [](const T& near, T& far) { far = near; });
  }

  KOKKOS_FORCEINLINE_FUNCTION void factor(const Tile& tile, int line) const {
    using L = Log<RealOf<T>>;
    const LineEdits<T> edits(task.problem, position_in(task.problem.batch, tile.first_line + line));
    const ColumnFactors<T> factors = factors_of(tile, line);
    const auto length = static_cast<int>(edits.length());
    const auto pinned_row = static_cast<int>(edits.pinned_row());
    const auto entry = [&](int which, int row) {
      return task.problem.conjugated ? conjugate(factors.at(which, row)) : factors.at(which, row);
    };
    BandElimination<T, 1> elimination;
    Profile<RealOf<T>> whole{};
    typename L::Value largest = 0;
    factors.at(0, 0) = T(0);
    if (length > 0) factors.at(2, length - 1) = T(0);
    SPIKELET_UNROLL
    for (int which = 0; which < 3; ++which) factors.at(which, length) = T(0);
    Equation<T, 3, 1> ahead{{entry(2, 0), entry(1, 0), entry(0, 0)}, {}};
    for (int row = 0; row < length; ++row) {
      Equation<T, 3, 1> newer = ahead;
      ahead = Equation<T, 3, 1>{{entry(2, row + 1), entry(1, row + 1), entry(0, row + 1)}, {}};
      newer.a[1] += edits.shift();
      if (row == pinned_row) pin(true, newer.a[2], newer.a[1], newer.a[0], newer.rhs[0]);
      whole.anchored |= anchors(newer.a[2], newer.a[1], newer.a[0]);
      elimination.take(factors, row, newer);
      largest = L::max(largest, elimination.size());
    }
    elimination.finish(factors, length);
    whole.largest_row = L::store(largest);
    tile.heads[line] = ColumnHead<T>{elimination.head(whole), length, pinned_row};
  }

  KOKKOS_FORCEINLINE_FUNCTION void solve(const Tile& tile, BandLine<T, 1>& state, int line,
                                         int side) const {
    const ColumnHead<T>& head = tile.heads[line];
    const ColumnFactors<T> factors = factors_of(tile, line);
    if (part_of(side) == 0) {
      const PackPosition position = position_in(task.problem.batch, tile.first_line + line);
      task.report(position.inner, position.outer, layer_of(tile, side), 0, head.band.status);
    }
    T* items = &factors.at(factor_planes + side, 0);
    if (head.pinned_row >= 0) items[head.pinned_row] = T(0);
    state = substitute_in_place<1>(factors, head.length, items);
  }
};

template <class Step, class T, class Exec>
void launch_columns(const Exec& exec, const Task<T>& task, const ColumnGrid& grid) {
  launch_teams<typename Step::Shape>("spikelet::tridiagonal::columns", exec, grid.teams,
                                     grid.scratch_bytes<T>(), ColumnKernel<T>{task, grid});
}

}  // namespace spikelet::detail::tridiagonal
