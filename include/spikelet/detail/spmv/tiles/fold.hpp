// Folds of terms, by one lane or by several. The caller's `reduce` has no identity, so each fold
// starts from a term, and which lanes hold one follows from the count.
#pragma once

#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/spmv/tuning.hpp>

#include <cstdint>

namespace spikelet::detail::spmv_kernels {

/// How many entries ahead a lane by itself asks for the matrix.
inline constexpr int read_ahead = 256;

/// Lane p of each run of `width` lanes folds the terms p, p + width, ... below its count.
template <int InFlight, class Group, class Block, class Term>
KOKKOS_FORCEINLINE_FUNCTION auto fold_in_lanes(const Group& lanes, int width, const Block& block,
                                               const PerLane<Group, int>& counts,
                                               const Term& term) {
  static_assert(Group::may_branch, "each group loops as long as its own rows");
  using Sum = typename Block::Sum;
  PerLane<Group, Sum> sums{};
  if constexpr (InFlight == 1) {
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
         done += InFlight * width) {
      PerLane<Group, Sum[InFlight]> terms{};
      lanes.each([&](int lane) {
        if (done >= counts[lane]) return;
        // Fetching the last term again is cheaper than a branch between the loads.
        SPIKELET_UNROLL
        for (int i = 0; i < InFlight; ++i) {
          const int next = done + (lane & (width - 1)) + (i * width);
          terms[lane][i] = term(lane, Kokkos::min(next, counts[lane] - 1));
        }
      });
      lanes.barrier();  // keeps the compiler from holding loads back to save registers
      lanes.each([&](int lane) {
        const int left = counts[lane] - done - (lane & (width - 1));
        if (left <= 0) return;
        sums[lane] = done == 0 ? terms[lane][0] : block.join(sums[lane], terms[lane][0]);
        SPIKELET_UNROLL
        for (int i = 1; i < InFlight; ++i) {
          if (i * width < left) sums[lane] = block.join(sums[lane], terms[lane][i]);
        }
      });
    }
  }
  return sums;
}

/// Each run of `width` lanes folds `term(lane, 0 .. counts[lane] - 1)` into its first lane.
template <int InFlight, class Group, class Block, class Term>
KOKKOS_FORCEINLINE_FUNCTION auto fold_in_runs(const Group& lanes, int width, const Block& block,
                                              const PerLane<Group, int>& counts, const Term& term) {
  auto sums =
      fold_in_lanes<in_flight_of<InFlight, typename Block::Sum>>(lanes, width, block, counts, term);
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

/// A lane by itself folds the terms from `next` to below `end`, at least one, in two chains that a
/// processor can overlap.
template <class Block, class Terms>
KOKKOS_FORCEINLINE_FUNCTION auto fold_alone(const Block& block, const Terms& terms,
                                            std::int64_t next, std::int64_t end) {
  auto sum = terms(next);
  if (end - next == 1) return sum;
  auto other = terms(next + 1);
  for (next += 2; next + 1 < end; next += 2) {
    if constexpr (requires { terms.entries; }) terms.entries.prefetch_value(next + read_ahead);
    sum = block.join(sum, terms(next));
    other = block.join(other, terms(next + 1));
  }
  if (next < end) sum = block.join(sum, terms(next));
  return block.join(sum, other);
}

/// One thread among many folds the terms `begin`, `begin + step`, ... below `end`, at least one.
template <int InFlight, class Count = int, class Block, class Terms>
KOKKOS_FORCEINLINE_FUNCTION auto fold_in_thread(const Block& block, Count begin, Count end,
                                                int step, const Terms& terms) {
  using Sum = typename Block::Sum;
  Sum sum{};
  const auto round = [&](Count next, bool is_first) {
    Sum own[InFlight];
    // Fetching the first term again is cheaper than a branch between the loads.
    SPIKELET_UNROLL
    for (int i = 0; i < InFlight; ++i)
      own[i] = terms(next + (i * step) < end ? next + (i * step) : next);
    sum = is_first ? own[0] : block.join(sum, own[0]);
    SPIKELET_UNROLL
    for (int i = 1; i < InFlight; ++i) {
      if (next + (i * step) < end) sum = block.join(sum, own[i]);
    }
  };
  round(begin, true);
  SPIKELET_NO_UNROLL
  for (Count next = begin + (InFlight * step); next < end; next += InFlight * step)
    round(next, false);
  return sum;
}

/// The whole group folds `count` terms, at least one, from `start` on.
template <int InFlight, class Group, class Block, class Terms>
KOKKOS_FORCEINLINE_FUNCTION auto fold_in_group([[maybe_unused]] const Group& lanes,
                                               const Block& block, const Terms& terms, int start,
                                               int count) {
  if constexpr (Group::width == 1) {
    return fold_alone(block, terms, start, start + count);
  } else {
    const auto counts = lanes.map([&](int /*lane*/) { return count; });
    const auto sums = fold_in_runs<InFlight>(lanes, Group::width, block, counts,
                                             [&](int /*lane*/, int i) { return terms(start + i); });
    return lanes.broadcast(sums, 0);
  }
}

}  // namespace spikelet::detail::spmv_kernels
