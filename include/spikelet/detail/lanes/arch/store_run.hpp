// Stores for threads that each write a short run of their own.
#pragma once

#include <spikelet/detail/lanes/arch/memory.hpp>
#include <spikelet/detail/lanes/arch/wave.hpp>

namespace spikelet::detail {

#if defined(__CUDA_ARCH__)
/// `odd` in the odd lanes, and else `even`. The compiler would turn a run of its own selects into
/// one branch, and send the halves of the warp down it in turn.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T by_parity(T even, T odd) {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  int words[2][sizeof(T) / sizeof(int)];
  __builtin_memcpy(words[0], static_cast<const void*>(&even), sizeof(T));
  __builtin_memcpy(words[1], static_cast<const void*>(&odd), sizeof(T));
  SPIKELET_UNROLL
  for (unsigned i = 0; i < sizeof(T) / sizeof(int); ++i) {
    asm("{\n.reg .pred odd;\nsetp.ne.u32 odd, %2, 0;\nselp.b32 %0, %1, %0, odd;\n}"
        : "+r"(words[0][i])
        : "r"(words[1][i]), "r"(lane % 2));
  }
  __builtin_memcpy(static_cast<void*>(&even), words[0], sizeof(T));
  return even;
}
#endif

/// Stores an even number of 16-byte chunks at `address`, in global memory. An NVIDIA card pays for
/// each 32-byte sector that a store touches, so there two neighbouring lanes trade chunks, and
/// fill one sector together.
template <class T, int Count, int Chunks>
KOKKOS_FORCEINLINE_FUNCTION void store_run(T* address, const Chunk<T, Count> (&chunks)[Chunks]) {
  static_assert(Chunks % 2 == 0 && sizeof(chunks[0]) == 16);
#if defined(__CUDA_ARCH__)
  if (__activemask() == ~0U) {
    const auto trade = [](const auto& value) {
      return wave::shuffle<wave::Route::butterfly, 32>(~0U, value, 1);
    };
    auto* own = reinterpret_cast<int4*>(address);
    int4* neighbours = trade(own);
    int4* in_even_run = by_parity(own, neighbours + 1);
    int4* in_odd_run = by_parity(neighbours, own + 1);
    SPIKELET_UNROLL
    for (int k = 0; k < Chunks; k += 2) {
      int4 sector[2];
      __builtin_memcpy(sector, static_cast<const void*>(chunks + k), sizeof(sector));
      const int4 taken = trade(by_parity(sector[1], sector[0]));
      __stwb(in_even_run + k, by_parity(sector[0], taken));
      __stwb(in_odd_run + k, by_parity(taken, sector[1]));
    }
    return;
  }
#endif
  SPIKELET_UNROLL
  for (int k = 0; k < Chunks; ++k) store_chunk(address + (k * Count), chunks[k]);
}

}  // namespace spikelet::detail
