// Folds of terms, by one lane or by several. The caller's `reduce` has no identity, so each fold
// starts from a term, and which lanes hold one follows from the count.
#pragma once

#include <spikelet/core/lanes.hpp>

#include <cstdint>

namespace spikelet::detail::spmv_kernels {

/// Lane p of each run of `width` lanes folds the terms p, p + width, ... below its count.
template <int Batch, class Group, class Block, class Term>
KOKKOS_FORCEINLINE_FUNCTION auto fold_in_lanes(const Group& lanes, int width, const Block& block,
                                               const PerLane<Group, int>& counts,
                                               const Term& term) {
  using Sum = typename Block::Sum;
  PerLane<Group, Sum> sums{};
  if constexpr (Batch == 1) {
    lanes.each([&](int lane) {
      int next = lane & (width - 1);
      if (next >= counts[lane]) return;
      Sum sum = term(lane, next);
      SPIKELET_NO_UNROLL
      while ((next += width) < counts[lane]) sum = block.join(sum, term(lane, next));
      sums[lane] = sum;
    });
  } else {
    SPIKELET_NO_UNROLL
    for (int done = 0; lanes.any(lanes.map([&](int lane) { return done < counts[lane]; }));
         done += Batch * width) {
      PerLane<Group, Sum[Batch]> terms{};
      lanes.each([&](int lane) {
        if (done >= counts[lane]) return;
        // Fetching the last term again is cheaper than a branch between the loads.
        SPIKELET_UNROLL
        for (int i = 0; i < Batch; ++i) {
          const int next = done + (lane & (width - 1)) + (i * width);
          terms[lane][i] = term(lane, Kokkos::min(next, counts[lane] - 1));
        }
      });
      lanes.sync();  // keeps the compiler from holding loads back to save registers
      lanes.each([&](int lane) {
        const int left = counts[lane] - done - (lane & (width - 1));
        if (left <= 0) return;
        sums[lane] = done == 0 ? terms[lane][0] : block.join(sums[lane], terms[lane][0]);
        SPIKELET_UNROLL
        for (int i = 1; i < Batch; ++i) {
          if (i * width < left) sums[lane] = block.join(sums[lane], terms[lane][i]);
        }
      });
    }
  }
  return sums;
}

/// Each run of `width` lanes folds `term(lane, 0 .. counts[lane] - 1)` into its first lane.
template <int Batch, class Group, class Block, class Term>
KOKKOS_FORCEINLINE_FUNCTION auto fold_in_runs(const Group& lanes, int width, const Block& block,
                                              const PerLane<Group, int>& counts, const Term& term) {
  auto sums = fold_in_lanes<Batch>(lanes, width, block, counts, term);
  SPIKELET_NO_UNROLL
  for (int half = width / 2; half > 0; half /= 2) {
    const auto others = lanes.shift_down(sums, half);
    lanes.each([&](int lane) {
      const int place = lane & (width - 1);
      if (place < half && place + half < counts[lane]) {
        sums[lane] = block.join(sums[lane], others[lane]);
      }
    });
  }
  return sums;
}

/// The whole group folds `term(0 .. count - 1)`; `count` is positive.
template <int Batch, class Group, class Block, class Term>
KOKKOS_FORCEINLINE_FUNCTION auto fold_in_group(const Group& lanes, const Block& block, int count,
                                               const Term& term) {
  const auto counts = lanes.map([&](int /*lane*/) { return count; });
  const auto sums = fold_in_runs<Batch>(lanes, Group::width, block, counts,
                                        [&](int /*lane*/, int i) { return term(i); });
  return lanes.broadcast(sums, 0);
}

/// One group's share of a tile's whole rows. The fewer the rows, the more lanes take each. Unless
/// `LaneShare` is 0, a row with more terms a lane than that gets the whole group.
template <class Shape, int LaneShare, class Group, class Rows, class Block, class Terms>
KOKKOS_FORCEINLINE_FUNCTION void fold_rows(const Group& lanes, const Rows& rows, const Block& block,
                                           const Terms& terms) {
  constexpr bool shares_long_rows = LaneShare > 0 && Group::width > 1;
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
      if constexpr (Group::width > 1) block.prefetch_row(rows.first + row);
      starts[lane] = rows.start(row);
      lengths[lane] = exists ? rows.start(row + 1) - starts[lane] : 0;
      const bool is_long = shares_long_rows && lengths[lane] > LaneShare * width;
      short_lengths[lane] = is_long ? 0 : lengths[lane];
    });

    auto sums =
        fold_in_runs<Shape::batch>(lanes, width, block, short_lengths,
                                   [&](int lane, int i) { return terms(starts[lane] + i); });

    if constexpr (shares_long_rows) {
      wave::Mask long_rows = lanes.ballot(
          lanes.map([&](int lane) { return leads(lane) && lengths[lane] != short_lengths[lane]; }));
      for (; long_rows != 0; long_rows &= long_rows - 1) {
        const int owner = wave::lowest_bit(long_rows);
        const int start = lanes.broadcast(starts, owner);
        const auto sum = fold_in_group<Shape::batch>(lanes, block, lanes.broadcast(lengths, owner),
                                                     [&](int i) { return terms(start + i); });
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

}  // namespace spikelet::detail::spmv_kernels
