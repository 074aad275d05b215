// A loop whose loads overlap.
#pragma once

#include <spikelet/detail/lanes/arch/backend.hpp>

namespace spikelet::detail {

/// Runs `use(fetch(i))` for i = begin, begin + step, ... below `end`, in order. A device waits for
/// each load where it is first used, so `Depth` items are fetched before any is. A fetch may be
/// repeated, and must not read what an earlier use writes.
template <int Depth, class Fetch, class Use>
KOKKOS_FORCEINLINE_FUNCTION void pipelined_for(int begin, int end, int step, const Fetch& fetch,
                                               const Use& use) {
  SPIKELET_NO_UNROLL
  for (int first = begin; first < end; first += Depth * step) {
    if constexpr (Depth == 1) {
      use(fetch(first));
    } else {
      decltype(fetch(0)) items[Depth];
      SPIKELET_UNROLL
      for (int i = 0; i < Depth; ++i)
        items[i] = fetch(first + (i * step) < end ? first + (i * step) : first);
      SPIKELET_UNROLL
      for (int i = 0; i < Depth; ++i) {
        if (i == 0 || first + (i * step) < end) use(items[i]);
      }
    }
  }
}

/// For a fetch of two things.
template <class First, class Second>
struct Fetched {
  First first;
  Second second;
};

template <class First, class Second>
KOKKOS_FORCEINLINE_FUNCTION Fetched<First, Second> pair_of(const First& first,
                                                           const Second& second) {
  return {first, second};
}

}  // namespace spikelet::detail
