// Atomics through which teams hand data on. Kokkos' own are relaxed, and its fence is sequentially
// consistent, which takes a short kernel noticeably longer.
#pragma once

#include <spikelet/detail/lanes/arch/backend.hpp>

#include <cstdint>

namespace spikelet::detail {

KOKKOS_FORCEINLINE_FUNCTION std::uint64_t fetch_add_acquire_release(std::uint64_t* word,
                                                                    std::uint64_t step) {
  std::uint64_t earlier = 0;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("atom.acq_rel.gpu.global.add.u64 %0, [%1], %2;"
               : "=l"(earlier)
               : "l"(word), "l"(step)
               : "memory");
#else
  Kokkos::memory_fence();
  earlier = Kokkos::atomic_fetch_add(word, step);
  Kokkos::memory_fence();
#endif
  return earlier;
}

KOKKOS_FORCEINLINE_FUNCTION std::uint64_t load_acquire(std::uint64_t* word) {
  std::uint64_t value = 0;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
#else
  value = Kokkos::atomic_load(word);
  Kokkos::memory_fence();
#endif
  return value;
}

}  // namespace spikelet::detail
