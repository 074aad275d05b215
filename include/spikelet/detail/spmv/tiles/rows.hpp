// Folds the rows that lie whole in one tile, and writes their results.
#pragma once

#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/spmv/tiles/fold.hpp>

#include <cstdint>

namespace spikelet::detail::spmv_kernels {

/// One group's share of a tile's whole rows. The fewer the rows, the more lanes take each. Unless
/// `LaneShare` is 0, a row with more terms a lane than that gets the whole group.
template <class Shape, int LaneShare, class Group, class Rows, class Block, class Terms>
KOKKOS_FORCEINLINE_FUNCTION void fold_rows_together(const Group& lanes, const Rows& rows,
                                                    const Block& block, const Terms& terms) {
  constexpr bool shares_long_rows = LaneShare > 0;
  int shift = 0;
  SPIKELET_NO_UNROLL
  while ((2 << shift) <= Group::width && (rows.count << (shift + 1)) <= Shape::threads) ++shift;
  const int width = 1 << shift;

  SPIKELET_NO_UNROLL
  for (int first = (lanes.rank() * Group::width) >> shift; first < rows.count;
       first += Shape::threads >> shift) {
    const auto row_of = [&](int lane) { return first + (lane >> shift); };
    const auto leads = [&](int lane) {
      return (lane & (width - 1)) == 0 && row_of(lane) < rows.count;
    };
    PerLane<Group, int> starts;
    PerLane<Group, int> lengths;
    PerLane<Group, int> short_lengths;
    lanes.each([&](int lane) {
      const bool exists = row_of(lane) < rows.count;
      const int row = exists ? row_of(lane) : first;
      block.prefetch_row(rows.first + row);
      starts[lane] = rows.start(row);
      lengths[lane] = exists ? rows.start(row + 1) - starts[lane] : 0;
      const bool is_long = shares_long_rows && lengths[lane] > LaneShare * width;
      short_lengths[lane] = is_long ? 0 : lengths[lane];
    });

    auto sums =
        fold_in_runs<Shape::in_flight>(lanes, width, block, short_lengths,
                                       [&](int lane, int i) { return terms(starts[lane] + i); });

    if constexpr (shares_long_rows) {
      wave::Mask long_rows = lanes.ballot(
          lanes.map([&](int lane) { return leads(lane) && lengths[lane] != short_lengths[lane]; }));
      for (; long_rows != 0; long_rows &= long_rows - 1) {
        const int owner = wave::lowest_bit(long_rows);
        const int start = lanes.broadcast(starts, owner);
        const auto sum = fold_in_group<Shape::in_flight>(lanes, block, terms, start,
                                                         lanes.broadcast(lengths, owner));
        lanes.each([&](int lane) {
          if (lane == owner) sums[lane] = sum;
        });
      }
    }

    lanes.each([&](int lane) {
      if (!leads(lane)) return;
      const std::int64_t row = rows.first + row_of(lane);
      lengths[lane] > 0 ? block.finish(row, sums[lane]) : block.finish_empty(row);
    });
  }
}

/// A team of one thread. Inlined, this loop would lose its registers to the caller's variables.
template <bool UnitStride, class Rows, class Block, class Terms>
SPIKELET_RARE_FUNCTION void fold_rows_alone(const Rows& tile_rows, const Block& any_block,
                                            const Terms& any_terms) {
  // Copies, which no store to the result can touch.
  const Rows rows = tile_rows;
  const auto form = any_block.form();
  const Block block = any_block.template rebound<UnitStride>(form);
  const Terms terms{any_terms.entries, block};
  std::int64_t start = rows.start(0);
  for (int row = 0; row < rows.count; ++row) {
    const std::int64_t end = rows.start(row + 1);
    if (start == end) {
      block.finish_empty(rows.first + row);
      continue;
    }
    terms.entries.prefetch_column(start + read_ahead);
    terms.entries.prefetch_value(start + read_ahead);
    block.finish(rows.first + row, fold_alone(block, terms, start, end));
    start = end;
  }
}

template <class Shape, int LaneShare, class Group, class Rows, class Block, class Terms>
KOKKOS_FORCEINLINE_FUNCTION void fold_rows([[maybe_unused]] const Group& lanes, const Rows& rows,
                                           const Block& block, const Terms& terms) {
  if constexpr (Shape::threads > 1) {
    fold_rows_together<Shape, LaneShare>(lanes, rows, block, terms);
  } else if (block.has_unit_stride()) {
    fold_rows_alone<true>(rows, block, terms);
  } else {
    fold_rows_alone<false>(rows, block, terms);
  }
}

}  // namespace spikelet::detail::spmv_kernels
