// Barriers for some of the warps of a block, which only CUDA has.
#pragma once

#include <spikelet/detail/lanes/arch/backend.hpp>

namespace spikelet::detail::wave {

template <class Exec>
inline constexpr bool has_numbered_barriers = false;
#ifdef KOKKOS_ENABLE_CUDA
template <>
inline constexpr bool has_numbered_barriers<Kokkos::Cuda> = true;
#endif

/// A multiprocessor has only 64 for all its blocks.
inline constexpr int numbered_barriers = 4;

/// Waits for `threads` threads with this `number`, and tells whether `vote` is true in any. The
/// number must be a constant in the code, or a block is charged for 16 barriers.
template <int Number = 0>
KOKKOS_FORCEINLINE_FUNCTION bool numbered_any([[maybe_unused]] int number,
                                              [[maybe_unused]] int threads, bool vote) {
#if defined(__CUDA_ARCH__)
  if constexpr (Number + 1 < numbered_barriers) {
    if (number != Number) return numbered_any<Number + 1>(number, threads, vote);
  }
  int any = vote ? 1 : 0;
  asm volatile(
      "{ .reg .pred p; setp.ne.s32 p, %0, 0; bar.red.or.pred p, %1, %2, p;"
      " selp.s32 %0, 1, 0, p; }"
      : "+r"(any)
      : "n"(Number + 1), "r"(threads)
      : "memory");
  vote = any != 0;
#endif
  return vote;
}

}  // namespace spikelet::detail::wave
