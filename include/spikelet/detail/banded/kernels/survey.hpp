// A pass over the matrix that gives the sizes of its rows and columns. A solve seldom needs it.
#pragma once

#include <spikelet/detail/banded/kernels/findings.hpp>
#include <spikelet/detail/banded/kernels/stage.hpp>
#include <spikelet/detail/banded/kernels/window.hpp>

namespace spikelet::detail::banded {

/// Calls `on_row(lanes, row, size)` and `on_column(lanes, lane, column, size, side)`, each in
/// one lane, at least from `begin` to `end`. `side` is the stage's right-hand side at that index.
/// Columns before `begin` may come with a part of their size.
template <class Class, class TeamType, class OnRow, class OnColumn>
KOKKOS_FORCEINLINE_FUNCTION void survey(const Stage<Class, TeamType>& stage, int begin, int end,
                                        const OnRow& on_row, const OnColumn& on_column) {
  using V = typename Class::Value;
  using Real = RealOf<V>;
  using Group = typename TeamType::Group;
  const Staircase& stairs = stage.problem().stairs;
  const Tiling& tiling = stage.tiling();
  const int words = Class::words(stairs);
  const int top = larger(begin - stairs.columns, 0) / stairs.step * stairs.step;
  const int bottom = end + stairs.carried;
  const auto first_of = [&](int tile) { return top + (tile * tiling.rows); };
  const auto rows_of = [&](int tile) { return smaller(tiling.rows, bottom - first_of(tile)); };

  PerGroup<TeamType, Window<Class, Group, Real>> sizes;
  stage.each_group([&](const Group& lanes) { sizes[lanes].clear(lanes, stairs); });
  const auto take_step = [&](const Group& lanes, int first, const V* rows) {
    const int first_column = first - stairs.carried;
    SPIKELET_NO_UNROLL
    for (int r = 0; r < stairs.step; ++r) {
      auto parts = lanes.map([](int) { return Real(0); });
      sizes[lanes].each(lanes, stairs, first_column, stairs.columns,
                        [&](int lane, int j, Real& size) {
                          const Real entry = magnitude(rows[(r * words) + j]);
                          size += entry;
                          parts[lane] += entry;
                        });
      const Real size = lanes.sum(parts);
      if (first < stairs.rows) lanes.single([&] { on_row(lanes, first + r, size); });
    }
    SPIKELET_NO_UNROLL
    for (int r = 0; r < stairs.step; ++r) {
      sizes[lanes].pop(lanes, stairs, first_column + r, [&](int lane, const Real& size) {
        if (first_column < 0) return;
        on_column(lanes, lane, first_column + r, size, rows[(r * words) + words - 1]);
      });
    }
  };
  stage.each_tile(
      divide_up(bottom - top, tiling.rows),
      [&](int tile, V* buffer) {
        stage.start_rows(first_of(tile), rows_of(tile), /*lagged=*/true, buffer);
      },
      [&](int tile, V* buffer) {
        stage.each_group([&](const Group& lanes) {
          const V* rows = buffer + (lanes.rank() * tiling.pitch);
          SPIKELET_NO_UNROLL
          for (int row = 0; row < rows_of(tile); row += stairs.step) {
            take_step(lanes, first_of(tile) + row, rows + (row * words));
          }
        });
      });
}

}  // namespace spikelet::detail::banded
