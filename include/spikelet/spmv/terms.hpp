// Where a fold finds the term of an entry: made on the spot, or staged in scratch memory.
#pragma once

#include <spikelet/core/lanes.hpp>
#include <spikelet/spmv/merge_path.hpp>

#include <cstdint>

namespace spikelet::detail::spmv_kernels {

template <class Entries, class Block>
struct DirectTerms {
  using Position = std::int64_t;
  const Entries& entries;
  const Block& block;

  KOKKOS_FORCEINLINE_FUNCTION Position position(std::int64_t entry) const { return entry; }
  KOKKOS_FORCEINLINE_FUNCTION typename Block::Sum operator()(Position entry) const {
    return block.term(entries.template value<Reuse::read_only>(entry),
                      entries.template column<Reuse::read_only>(entry));
  }
};

template <class Tuning, class Sum>
class StagedTerms {
 public:
  using Position = int;

  KOKKOS_FORCEINLINE_FUNCTION StagedTerms(Sum* scratch, const Cut& from)
      : terms_(scratch), base_(from.entry & -std::int64_t{TileSize<Tuning>::alignment}) {}

  KOKKOS_FORCEINLINE_FUNCTION Position position(std::int64_t entry) const {
    return static_cast<int>(entry - base_);
  }
  KOKKOS_FORCEINLINE_FUNCTION Sum operator()(Position position) const { return terms_[position]; }

  /// Neighbouring threads take neighbouring entries, whatever the rows' lengths.
  template <class TeamType, class Entries, class Block>
  KOKKOS_FORCEINLINE_FUNCTION void fill(const TeamType& team, const Entries& entries,
                                        const Block& block, const Cut& from, const Cut& to) const {
    constexpr int batch = Tuning::stage_batch;
    constexpr int threads = TeamType::threads;
    static_assert(Tuning::entries_per_thread % batch == 0);
    const int first = position(from.entry);
    const int last = position(to.entry) - 1;
    if (last < first) return;
    team.each_thread([&](int thread) {
      for (int done = 0; done < TileSize<Tuning>::capacity && done <= last;
           done += batch * threads) {
        // Slots outside the tile take its nearest entry, so that no branch parts the loads.
        decltype(entries.template column<Reuse::once>(0)) columns[batch];
        typename Entries::Value values[batch];
        Sum terms[batch];
        SPIKELET_UNROLL
        for (int i = 0; i < batch; ++i) {
          const int slot = done + thread + (i * threads);
          const std::int64_t entry = base_ + Kokkos::min(Kokkos::max(slot, first), last);
          columns[i] = entries.template column<Reuse::once>(entry);
          values[i] = entries.template value<Reuse::once>(entry);
        }
        SPIKELET_UNROLL
        for (int i = 0; i < batch; ++i) terms[i] = block.term(values[i], columns[i]);
        SPIKELET_UNROLL
        for (int i = 0; i < batch; ++i) terms_[done + thread + (i * threads)] = terms[i];
      }
    });
  }

 private:
  Sum* terms_;
  std::int64_t base_;
};

}  // namespace spikelet::detail::spmv_kernels
