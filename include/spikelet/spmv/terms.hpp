// Where a fold finds a tile's rows and terms. Entries are counted from a base near the tile.
#pragma once

#include <spikelet/core/lanes.hpp>
#include <spikelet/spmv/merge_path.hpp>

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

  KOKKOS_FORCEINLINE_FUNCTION typename Block::Sum operator()(int entry) const {
    return block.term(entries.template value<reuse>(entry),
                      block.fetch(entries.template column<reuse>(entry)));
  }
};

/// Writes `terms[first .. last]`. Neighbouring threads take neighbouring entries, whatever the
/// rows' lengths.
template <class Tuning, class TeamType, class Entries, class Block>
KOKKOS_FORCEINLINE_FUNCTION void stage_terms(const TeamType& team, const Entries& entries,
                                             const Block& block, int first, int last,
                                             typename Block::Sum* terms) {
  constexpr int batch = Tuning::stage_batch;
  constexpr int threads = TeamType::threads;
  if (last < first) return;
  using Value = decltype(entries.template value<Reuse::once>(0));
  struct Slot {
    decltype(entries.template column<Reuse::once>(0)) column;
    Value value;
    typename Block::Factors factors;
  };
  team.each_group([&](const typename TeamType::Group& lanes) {
    for (int done = 0; done < Tuning::tile_entries && done <= last; done += batch * threads) {
      PerLane<typename TeamType::Group, Slot[batch]> slots;

      const auto each_slot = [&](const auto& body) {
        lanes.each([&](int lane) {
          const int start = done + (lanes.rank() * TeamType::Group::width) + lane;
          SPIKELET_UNROLL
          for (int i = 0; i < batch; ++i) {
            const int step = i * threads;
            const bool too_early = step < TileSize<Tuning>::alignment && start + step < first;
            body(slots[lane][i], start, step, !too_early && step <= last - start);
          }
        });
      };
      // Each sync keeps the compiler from holding loads back to save registers.
      each_slot([&](Slot& slot, int start, int step, bool exists) {
        const Entries own = entries.from(start);
        slot.column = exists ? own.template column<Reuse::once>(step) : 0;
        slot.value = exists ? own.template value<Reuse::once>(step) : Value{};
      });
      lanes.sync();
      each_slot([&](Slot& slot, int /*start*/, int /*step*/, bool /*exists*/) {
        slot.factors = block.fetch(slot.column);
      });
      lanes.sync();
      each_slot([&](const Slot& slot, int start, int step, bool exists) {
        if (exists) terms[start + step] = block.term(slot.value, slot.factors);
      });
    }
  });
}

}  // namespace spikelet::detail::spmv_kernels
