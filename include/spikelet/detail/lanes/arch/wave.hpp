// Warp and wavefront instructions. A host compiler sees bodies that it never calls.
#pragma once

#include <spikelet/detail/lanes/arch/backend.hpp>

#include <cstdint>

namespace spikelet::detail::wave {

using Mask = std::uint64_t;

enum class Route : std::uint8_t { index, up, down, butterfly };

template <Route route, int Width>
KOKKOS_FORCEINLINE_FUNCTION int shuffle_word([[maybe_unused]] Mask lanes, int word,
                                             [[maybe_unused]] int where) {
#if defined(__CUDA_ARCH__)
  const auto mask = static_cast<unsigned>(lanes);
  if constexpr (route == Route::index) word = __shfl_sync(mask, word, where, Width);
  if constexpr (route == Route::up) word = __shfl_up_sync(mask, word, where, Width);
  if constexpr (route == Route::down) word = __shfl_down_sync(mask, word, where, Width);
  if constexpr (route == Route::butterfly) word = __shfl_xor_sync(mask, word, where, Width);
#elif defined(__HIP_DEVICE_COMPILE__)
  if constexpr (route == Route::index) word = __shfl(word, where, Width);
  if constexpr (route == Route::up) word = __shfl_up(word, where, Width);
  if constexpr (route == Route::down) word = __shfl_down(word, where, Width);
  if constexpr (route == Route::butterfly) word = __shfl_xor(word, where, Width);
#endif
  return word;
}

template <Route route, int Width, class T>
KOKKOS_FORCEINLINE_FUNCTION T shuffle(Mask lanes, T value, int where) {
  int words[(sizeof(T) + sizeof(int) - 1) / sizeof(int)] = {};
  __builtin_memcpy(words, static_cast<const void*>(&value), sizeof(T));
  SPIKELET_UNROLL
  for (int& word : words) word = shuffle_word<route, Width>(lanes, word, where);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

KOKKOS_FORCEINLINE_FUNCTION Mask ballot(Mask lanes, bool vote) {
#if defined(__CUDA_ARCH__)
  return __ballot_sync(static_cast<unsigned>(lanes), vote);
#elif defined(__HIP_DEVICE_COMPILE__)
  return __ballot(vote) & lanes;
#else
  return vote ? lanes : 0;
#endif
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
inline constexpr bool has_max_instruction = true;
#else
inline constexpr bool has_max_instruction = false;
#endif

KOKKOS_FORCEINLINE_FUNCTION unsigned max_of_whole_wave(unsigned value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_max_sync(~0U, value);
#else
  return value;
#endif
}

KOKKOS_FORCEINLINE_FUNCTION void sync([[maybe_unused]] Mask lanes) {
#if defined(__CUDA_ARCH__)
  __syncwarp(static_cast<unsigned>(lanes));
#elif defined(__HIP_DEVICE_COMPILE__)
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#endif
}

KOKKOS_FORCEINLINE_FUNCTION void team_barrier() {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  __syncthreads();
#endif
}

KOKKOS_FORCEINLINE_FUNCTION bool team_any(bool vote) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return __syncthreads_or(vote) != 0;
#else
  return vote;
#endif
}

/// Barriers for some of the warps of a block.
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

/// Ends this thread of a team kernel. On CUDA, Kokkos starts a block for each team, but loops as if
/// a block might take several, which costs registers.
KOKKOS_FORCEINLINE_FUNCTION void leave([[maybe_unused]] int teams) {
#if defined(__CUDA_ARCH__)
  if (static_cast<int>(gridDim.x) < teams) __trap();
  asm volatile("exit;");
  __builtin_unreachable();
#endif
}

/// The position of the lowest set bit; `bits` is not zero.
KOKKOS_FORCEINLINE_FUNCTION int lowest_bit(Mask bits) {
#if defined(__CUDA_ARCH__)
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return __builtin_ctzll(bits);
#endif
}

/// The position of the highest set bit; `bits` is not zero.
KOKKOS_FORCEINLINE_FUNCTION int highest_bit(Mask bits) {
#if defined(__CUDA_ARCH__)
  return 31 - __clz(static_cast<int>(bits));
#else
  return 63 - __builtin_clzll(bits);
#endif
}

/// This thread's place in its team's vector. Kokkos' way, a `ThreadVectorRange`, costs two
/// divisions.
KOKKOS_FORCEINLINE_FUNCTION int lane() {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return static_cast<int>(threadIdx.x);
#else
  return 0;
#endif
}

/// Of this thread's team. Kokkos does not tell it.
KOKKOS_FORCEINLINE_FUNCTION int vector_length() {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return static_cast<int>(blockDim.x);
#else
  return 1;
#endif
}

/// A value that the whole warp has. A compiler that knows it keeps what follows from it in the
/// warp's scalar registers, and expects no divergence from branches on it.
KOKKOS_FORCEINLINE_FUNCTION int uniform(int value) {
#if defined(__CUDA_ARCH__)
  return __shfl_sync(~0U, value, 0);
#else
  return value;
#endif
}

/// The start of a team's level-0 memory, which Kokkos touches only in its own team reductions. This
/// is a constant, whereas compilers work out the address that Kokkos hands out again in every loop.
KOKKOS_FORCEINLINE_FUNCTION void* scratch() {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  extern __shared__ __attribute__((aligned(16))) char spikelet_scratch[];
  return spikelet_scratch;
#else
  return nullptr;
#endif
}

}  // namespace spikelet::detail::wave
