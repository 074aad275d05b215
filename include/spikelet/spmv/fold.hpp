// Folds of terms, by one lane or by several. The caller's `reduce` has no identity, so each fold
// starts from a term, and which lanes hold one follows from the count.
#pragma once

#include <spikelet/core/lanes.hpp>

#include <cstdint>

namespace spikelet::detail::spmv_kernels {

/// Folds `term(first)`, `term(first + step)`, ... below `count`; `first` is below `count`.
template <int Batch, class Block, class Term>
KOKKOS_FORCEINLINE_FUNCTION auto fold_in_lane(const Block& block, const Term& term, int first,
                                              int count, int step) {
  using Sum = typename Block::Sum;
  if constexpr (Batch == 1) {
    Sum sum = term(first);
    for (int next = first + step; next < count; next += step) sum = block.join(sum, term(next));
    return sum;
  } else {
    Sum sum{};
    SPIKELET_NO_UNROLL
    for (int next = first; next < count; next += Batch * step) {
      // Fetching the last term again is cheaper than a branch between the loads.
      Sum terms[Batch];
      SPIKELET_UNROLL
      for (int i = 0; i < Batch; ++i) terms[i] = term(Kokkos::min(next + (i * step), count - 1));
      sum = next == first ? terms[0] : block.join(sum, terms[0]);
      SPIKELET_UNROLL
      for (int i = 1; i < Batch; ++i) {
        if (next + (i * step) < count) sum = block.join(sum, terms[i]);
      }
    }
    return sum;
  }
}

/// Each run of `width` lanes folds `term(lane, 0 .. counts[lane] - 1)` into its first lane.
template <int Batch, class Group, class Block, class Term>
KOKKOS_FORCEINLINE_FUNCTION auto fold_in_runs(const Group& lanes, int width, const Block& block,
                                              const PerLane<Group, int>& counts, const Term& term) {
  using Sum = typename Block::Sum;
  auto sums = lanes.map([&](int lane) {
    const int place = lane & (width - 1);
    if (place >= counts[lane]) return Sum{};
    return fold_in_lane<Batch>(
        block, [&](int i) { return term(lane, i); }, place, counts[lane], width);
  });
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

/// One group's share of the `count` rows from `first_row` on, all of them whole in one tile.
/// The fewer the rows, the more lanes take each; a row far longer than the rest gets the group.
template <class Tuning, class Group, class Path, class Block, class Terms>
KOKKOS_FORCEINLINE_FUNCTION void fold_rows(const Group& lanes, const Path& path, const Block& block,
                                           const Terms& terms, std::int64_t first_row, int count) {
  constexpr int threads = Tuning::Shape::threads;
  int shift = 0;
  while ((2 << shift) <= Group::width && (count << (shift + 1)) <= threads) ++shift;
  const int width = 1 << shift;

  SPIKELET_NO_UNROLL
  for (int start = (lanes.rank() * Group::width) >> shift; start < count;
       start += threads >> shift) {
    PerLane<Group, typename Terms::Position> begins;
    PerLane<Group, int> lengths;
    PerLane<Group, int> short_lengths;
    const auto row_of = [&](int lane) { return start + (lane >> shift); };
    const auto leads = [&](int lane) { return (lane & (width - 1)) == 0 && row_of(lane) < count; };
    lanes.each([&](int lane) {
      const bool exists = row_of(lane) < count;
      const std::int64_t row = first_row + (exists ? row_of(lane) : start);
      const std::int64_t begin = path.offset(row);
      const int length = static_cast<int>(path.offset(row + 1) - begin);
      const bool is_long = width < Group::width && length > Tuning::lane_share * width;
      begins[lane] = terms.position(begin);
      lengths[lane] = length;
      short_lengths[lane] = exists && !is_long ? length : 0;
    });

    auto sums =
        fold_in_runs<Tuning::fold_batch>(lanes, width, block, short_lengths,
                                         [&](int lane, int i) { return terms(begins[lane] + i); });

    if constexpr (Group::width > 1) {
      wave::Mask long_rows = lanes.ballot(
          lanes.map([&](int lane) { return leads(lane) && lengths[lane] != short_lengths[lane]; }));
      for (; long_rows != 0; long_rows &= long_rows - 1) {
        const int owner = wave::lowest_bit(long_rows);
        const auto begin = lanes.broadcast(begins, owner);
        const auto sum = fold_in_group<Tuning::fold_batch>(
            lanes, block, lanes.broadcast(lengths, owner), [&](int i) { return terms(begin + i); });
        lanes.each([&](int lane) {
          if (lane == owner) sums[lane] = sum;
        });
      }
    }

    lanes.each([&](int lane) {
      if (!leads(lane)) return;
      const std::int64_t row = first_row + row_of(lane);
      lengths[lane] > 0 ? block.finish(row, sums[lane]) : block.finish_empty(row);
    });
  }
}

}  // namespace spikelet::detail::spmv_kernels
