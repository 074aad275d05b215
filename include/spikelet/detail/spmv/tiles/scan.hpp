// Folds the staged terms of a tile in a time that does not depend on the rows' lengths. Each group
// turns its terms into running sums, which start again at each row.
#pragma once

#include <spikelet/detail/lanes/lanes.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace spikelet::detail::spmv_kernels {

/// A tile's terms in scratch memory. Gaps keep threads that take neighbouring runs of them in
/// different banks.
template <class Shape, int Entries, class Sum>
struct StagedTerms {
  static constexpr int run = Entries / Shape::threads;
  static constexpr int group_terms = run * Shape::width;
  static constexpr unsigned gap_after = std::max<unsigned>(run, 128 / sizeof(Sum));
  static constexpr int places = Entries + (Entries / gap_after);
  static constexpr std::size_t scratch_bytes =
      Scratch::bytes<Sum>(places) + Scratch::bytes<std::uint8_t>(Entries);
  static_assert(run * Shape::threads == Entries);

  Sum* terms;
  std::uint8_t* starts_row;  ///< for each entry; zeros between two tiles

  KOKKOS_FORCEINLINE_FUNCTION explicit StagedTerms(Scratch& scratch)
      : terms(scratch.take<Sum>(places)), starts_row(scratch.take<std::uint8_t>(Entries)) {}

  KOKKOS_FORCEINLINE_FUNCTION Sum& operator[](unsigned entry) const {
    return terms[entry + (entry / gap_after)];
  }

  /// The `i`-th of the terms that lie a team apart, from `entry` on.
  KOKKOS_FORCEINLINE_FUNCTION Sum& strided(unsigned entry, int i) const {
    if constexpr (Shape::threads % gap_after == 0) {
      return (&(*this)[entry])[i * (Shape::threads + (Shape::threads / gap_after))];
    } else {
      return (*this)[entry + (i * Shape::threads)];
    }
  }

  /// Bit i is flag i: the product moves each to the top byte.
  KOKKOS_FORCEINLINE_FUNCTION static unsigned bits_of(const Chunk<std::uint8_t, run>& flags) {
    static_assert(run <= 8 && std::endian::native == std::endian::little);
    std::uint64_t bytes = 0;
    __builtin_memcpy(&bytes, &flags, run);
    return static_cast<unsigned>((bytes * 0x0102040810204080U) >> 56U);
  }

  KOKKOS_FORCEINLINE_FUNCTION void clear(int thread) const {
    store_chunk(starts_row + (thread * run), Chunk<std::uint8_t, run>{});
  }

  /// The tile has the entries from `first` to below `end`. No other term is ever joined.
  template <class Group, class Block>
  KOKKOS_FORCEINLINE_FUNCTION void scan(const Group& lanes, const Block& block, int first,
                                        int end) const {
    const int start = lanes.rank() * group_terms;
    if (start >= end) return;
    PerLane<Group, Sum[run]> sums;
    PerLane<Group, unsigned> heads;  // bit i: term i joins nothing before it
    lanes.each([&](int lane) {
      const int own = start + (lane * run);
      const unsigned flags = bits_of(load_chunk<run>(starts_row + own));
      clear((lanes.rank() * Group::width) + lane);
      heads[lane] = flags | (~0U << Kokkos::clamp(end - own, 0, +run)) |
                    ~(~0U << Kokkos::clamp(first + 1 - own, lane == 0 ? 1 : 0, +run));
      SPIKELET_UNROLL
      for (int i = 0; i < run; ++i) {
        sums[lane][i] = (*this)[own + i];
        if (i > 0 && (heads[lane] >> i & 1U) == 0) {
          sums[lane][i] = block.join(sums[lane][i - 1], sums[lane][i]);
        }
      }
      heads[lane] &= ~(~0U << run);
    });

    const wave::Mask with_head =
        lanes.ballot(lanes.map([&](int lane) { return heads[lane] != 0; }));
    const auto reach = lanes.map([&](int lane) {
      return lane - wave::highest_bit(with_head & (~wave::Mask{0} >> (63 - lane)));
    });
    auto carried = lanes.map([&](int lane) { return sums[lane][run - 1]; });
    SPIKELET_UNROLL
    for (int distance = 1; distance < Group::width; distance *= 2) {
      const auto earlier = lanes.shift_up(carried, distance);
      lanes.each([&](int lane) {
        if (distance <= reach[lane]) carried[lane] = block.join(earlier[lane], carried[lane]);
      });
    }

    carried = lanes.shift_up(carried, 1);
    lanes.each([&](int lane) {
      SPIKELET_UNROLL
      for (int i = 0; i < run; ++i) {
        const bool continues = (heads[lane] & ((2U << i) - 1)) == 0;
        (*this)[start + (lane * run) + i] =
            continues ? block.join(carried[lane], sums[lane][i]) : sums[lane][i];
      }
    });
  }

  /// After the scan: the sum of a row, or of the tile's part of one, which has entries.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION Sum sum_of(const Block& block, int begin, int end) const {
    Sum sum = (*this)[end - 1];
    SPIKELET_NO_UNROLL
    for (int edge = (end - 1) & -group_terms; edge > begin; edge -= group_terms) {
      sum = block.join((*this)[edge - 1], sum);
    }
    return sum;
  }
};

}  // namespace spikelet::detail::spmv_kernels
