// Wide loads and stores, and hints for a device's caches.
#pragma once

#include <spikelet/detail/lanes/arch/backend.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail {

/// `Count` neighbours that move in one instruction; their size is a power of two, 16 at most.
template <class T, int Count>
struct alignas(sizeof(T) * Count) Chunk {
  T items[Count];
};

KOKKOS_FORCEINLINE_FUNCTION bool is_aligned(const void* address, std::size_t bytes) {
  return reinterpret_cast<std::uintptr_t>(address) % bytes == 0;
}

enum class Reuse : std::uint8_t {
  ordinary,
  read_only,  ///< in global memory, and no thread of this kernel writes it
  once,       ///< in global memory, and not needed again: the first to leave the cache
};

#if defined(__CUDA_ARCH__)
template <std::size_t Bytes>
using DeviceWord = std::conditional_t<
    Bytes == 16, int4,
    std::conditional_t<
        Bytes == 8, int2,
        std::conditional_t<Bytes == 4, int, std::conditional_t<Bytes == 2, short, char>>>>;

template <class T>
inline constexpr bool is_one_word = sizeof(T) == alignof(T) && sizeof(T) <= 16;
#endif

template <Reuse reuse, class T>
KOKKOS_FORCEINLINE_FUNCTION T load(const T* address) {
#if defined(__CUDA_ARCH__)
  if constexpr (reuse != Reuse::ordinary && is_one_word<T>) {
    const auto* source = reinterpret_cast<const DeviceWord<sizeof(T)>*>(address);
    const auto word = reuse == Reuse::once ? __ldcs(source) : __ldg(source);
    T value;
    __builtin_memcpy(static_cast<void*>(&value), &word, sizeof(T));
    return value;
  } else
#endif
    return *address;
}

/// `address` is aligned to the whole chunk.
template <int Count, Reuse reuse = Reuse::ordinary, class T>
KOKKOS_FORCEINLINE_FUNCTION Chunk<T, Count> load_chunk(const T* address) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return load<reuse>(reinterpret_cast<const Chunk<T, Count>*>(address));
#else
  Chunk<T, Count> chunk;
  for (int i = 0; i < Count; ++i) chunk.items[i] = address[i];
  return chunk;
#endif
}

/// `address` is aligned to the whole chunk.
template <class T, int Count>
KOKKOS_FORCEINLINE_FUNCTION void store_chunk(T* address, const Chunk<T, Count>& chunk) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  *reinterpret_cast<Chunk<T, Count>*>(address) = chunk;
#else
  for (int i = 0; i < Count; ++i) address[i] = chunk.items[i];
#endif
}

/// What a copy brings into a device's second cache.
enum class CacheFill : std::uint8_t { sector, line };

/// Copies an item from global to scratch memory, on some cards while the thread goes on. It can be
/// read once it is finished, and by other threads after a barrier that follows.
template <CacheFill fill = CacheFill::sector, class T>
KOKKOS_FORCEINLINE_FUNCTION void start_copy(T* to, const T* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (is_one_word<T> && sizeof(T) >= 4) {
    const auto target = static_cast<unsigned>(__cvta_generic_to_shared(to));
    if constexpr (fill == CacheFill::line) {
      asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], %2;"
                   :
                   : "r"(target), "l"(from), "n"(sizeof(T))
                   : "memory");
    } else {
      asm volatile("cp.async.ca.shared.global [%0], [%1], %2;"
                   :
                   : "r"(target), "l"(from), "n"(sizeof(T))
                   : "memory");
    }
  } else
#endif
    *to = *from;
}

/// Waits for all of this thread's copies.
KOKKOS_FORCEINLINE_FUNCTION void finish_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" : : : "memory");
#endif
}

/// Closes a round: the copies that this thread has started since the last one.
KOKKOS_FORCEINLINE_FUNCTION void end_copy_round() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}

/// Waits for all of this thread's rounds but the last `Pending`.
template <int Pending = 0>
KOKKOS_FORCEINLINE_FUNCTION void finish_copy_rounds() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" : : "n"(Pending) : "memory");
#endif
}

}  // namespace spikelet::detail
