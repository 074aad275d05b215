// Where a fold finds a tile's rows and terms. Entries are counted from a base near the tile.
#pragma once

#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/spmv/tiles/entries.hpp>
#include <spikelet/detail/spmv/tiles/merge_path.hpp>
#include <spikelet/detail/spmv/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace spikelet::detail::spmv_kernels {

template <class Offset>
struct WholeRows {
  std::int64_t first;
  int count;
  const Offset* offsets;  ///< from that of the first
  std::int64_t base;

  KOKKOS_FORCEINLINE_FUNCTION int start(int row) const {
    return static_cast<int>(static_cast<std::int64_t>(offsets[row]) - base);
  }
};

/// Makes each term when it is asked for.
template <Reuse reuse, class Entries, class Block>
struct DirectTerms {
  Entries entries;
  const Block& block;

  KOKKOS_FORCEINLINE_FUNCTION typename Block::Sum operator()(std::int64_t entry) const {
    return block.term(entries.template value<reuse>(entry),
                      block.fetch(entries.template column<reuse>(entry)));
  }
};

/// Makes the terms of one tile in scratch memory. Neighbouring threads take neighbouring entries,
/// whatever the rows' lengths.
template <class Tuning, class Entries, class Block, class Terms>
struct TermStage {
  using Column = ColumnOf<Entries>;
  using Value = EntryOf<Entries>;
  using Factors = typename Block::Factors;
  /// Divides a thread's share, so that no round passes the end of the tile.
  static constexpr int in_flight = std::bit_floor<unsigned>(
      std::min(in_flight_of<Tuning::stage_in_flight, Value, Factors>, Terms::run));
  static constexpr int threads = Tuning::Staged::threads;

  const Entries& entries;
  const Block& block;
  std::int64_t base;
  int first;
  int end;
  bool x_fits_cache;
  const Terms& terms;

  /// `meanwhile(thread)` runs once, while the first entries are on their way.
  template <class TeamType, class Meanwhile>
  KOKKOS_FORCEINLINE_FUNCTION void fill(const TeamType& team, const Meanwhile& meanwhile) const {
    if (end <= first) return team.each_thread(meanwhile);
    team.each_group([&](const typename TeamType::Group& lanes) {
      for (int done = 0; done < Tuning::tile_entries && done < end; done += in_flight * threads) {
        fill_once(lanes, done, meanwhile);
      }
    });
  }

  /// Each barrier keeps the compiler from holding loads back to save registers.
  template <class Group, class Meanwhile>
  KOKKOS_FORCEINLINE_FUNCTION void fill_once(const Group& lanes, int done,
                                             const Meanwhile& meanwhile) const {
    PerLane<Group, Column[in_flight]> columns;
    PerLane<Group, FoundOf<Entries>[in_flight]> found;
    PerLane<Group, Value[in_flight]> values;
    PerLane<Group, Factors[in_flight]> factors;
    const int start = done + (lanes.rank() * Group::width);

    lanes.each([&](int lane) {
      const Entries own = entries.from(base + start + lane);
      SPIKELET_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        const bool inside = holds(start + lane, i);
        columns[lane][i] = inside ? own.template column<Reuse::once>(i * threads) : 0;
        found[lane][i] = inside ? own.look_up(i * threads) : FoundOf<Entries>{};
      }
      if (done == 0) meanwhile(start + lane);
    });
    lanes.barrier();
    lanes.each([&](int lane) {
      SPIKELET_UNROLL
      for (int i = 0; i < in_flight; ++i) values[lane][i] = entries.value_at(found[lane][i]);
      x_fits_cache ? fetch<true>(columns[lane], factors[lane])
                   : fetch<false>(columns[lane], factors[lane]);
    });
    lanes.barrier();
    lanes.each([&](int lane) {
      SPIKELET_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        terms.strided(start + lane, i) = holds(start + lane, i)
                                             ? block.term(values[lane][i], factors[lane][i])
                                             : typename Block::Sum{};
      }
    });
  }

  template <bool WholeLines>
  KOKKOS_FORCEINLINE_FUNCTION void fetch(const Column (&columns)[in_flight],
                                         Factors (&factors)[in_flight]) const {
    SPIKELET_UNROLL
    for (int i = 0; i < in_flight; ++i) factors[i] = block.template fetch<WholeLines>(columns[i]);
  }

  /// Whether the tile has a thread's i-th entry. `first` is below the alignment.
  KOKKOS_FORCEINLINE_FUNCTION bool holds(int own_first, int i) const {
    const int step = i * threads;
    const bool too_early = step < TileSize<Tuning>::alignment && own_first + step < first;
    return !too_early && step < end - own_first;
  }
};

}  // namespace spikelet::detail::spmv_kernels
