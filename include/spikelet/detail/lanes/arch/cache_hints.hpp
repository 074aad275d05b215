// Tells the caches what to keep. The loads read global memory that the kernel does not write.
#pragma once

#include <spikelet/detail/lanes/arch/memory.hpp>

#include <cstddef>

namespace spikelet::detail {

/// The size of the cache that `load_with_line` fills; 0 where it is an ordinary load.
template <class Exec>
std::size_t line_cache_bytes(const Exec& /*exec*/) {
  return 0;
}

#ifdef KOKKOS_ENABLE_CUDA
inline std::size_t line_cache_bytes(const Kokkos::Cuda& exec) {
  return static_cast<std::size_t>(exec.cuda_device_prop().l2CacheSize);
}
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define SPIKELET_RETURN_HINTED_LOAD(hint)                                              \
  if constexpr (is_one_word<T> && (sizeof(T) == 4 || sizeof(T) == 8)) {                \
    std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long> word;             \
    if constexpr (sizeof(T) == 4) {                                                    \
      asm volatile("ld.global.nc." hint ".b32 %0, [%1];" : "=r"(word) : "l"(address)); \
    } else {                                                                           \
      asm volatile("ld.global.nc." hint ".b64 %0, [%1];" : "=l"(word) : "l"(address)); \
    }                                                                                  \
    T value;                                                                           \
    __builtin_memcpy(static_cast<void*>(&value), &word, sizeof(T));                    \
    return value;                                                                      \
  } else
#else
#define SPIKELET_RETURN_HINTED_LOAD(hint)
#endif

/// For data that is read once: it takes no room in the first cache.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_passing(const T* address) {
  SPIKELET_RETURN_HINTED_LOAD("L1::no_allocate") { return load<Reuse::once>(address); }
}

/// For scattered reads of an array that fits the last cache: a miss brings in the whole line.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_with_line(const T* address) {
  SPIKELET_RETURN_HINTED_LOAD("L2::128B") { return load<Reuse::read_only>(address); }
}

#undef SPIKELET_RETURN_HINTED_LOAD

/// For global memory that will be read soon.
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] const void* address) {
#if defined(__CUDA_ARCH__)
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#elif !defined(__HIP_DEVICE_COMPILE__)
  __builtin_prefetch(address);
#endif
}

}  // namespace spikelet::detail
