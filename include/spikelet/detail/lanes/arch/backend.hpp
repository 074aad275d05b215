// Facts about each back end.
#pragma once

#include <spikelet/detail/lanes/arch/simd_width.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>

#if KOKKOS_VERSION < 40500
#error "Spikelet needs Kokkos 4.5 or newer"
#endif

// A loop that indexes a per-lane array must unroll, or the array leaves the registers.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define SPIKELET_UNROLL _Pragma("unroll")
#define SPIKELET_NO_UNROLL _Pragma("unroll 1")
#define SPIKELET_UNROLL_BY_FOUR _Pragma("unroll 4")
#else
#define SPIKELET_UNROLL
#define SPIKELET_NO_UNROLL
#define SPIKELET_UNROLL_BY_FOUR
#endif

// The same on the host too, for short loops.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define SPIKELET_UNROLL_ALWAYS SPIKELET_UNROLL
#else
#define SPIKELET_UNROLL_ALWAYS _Pragma("GCC unroll 16")
#endif

// For a rare case, which would cost the common one registers if it were inlined. Whatever it
// is given the address of leaves its caller's registers, so it starts again from the inputs.
#define SPIKELET_RARE_FUNCTION __attribute__((noinline)) KOKKOS_FUNCTION

namespace spikelet::detail {

template <class Exec>
inline constexpr bool is_hpx = false;
#ifdef KOKKOS_ENABLE_HPX
template <>
inline constexpr bool is_hpx<Kokkos::Experimental::HPX> = true;
#endif

template <class Exec>
struct Backend {
  // Host kernels keep their scratch on the stack, and must have ended when their launch returns.
  static_assert(!is_hpx<Exec>, "Spikelet does not run on HPX: use OpenMP, Threads or Serial");
  static_assert(Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible,
                "Spikelet runs on host execution spaces, CUDA and HIP");
  static constexpr bool is_device = false;
  static constexpr int max_width = 64;
  static constexpr std::size_t max_scratch_bytes = std::size_t{1280} * 1024;
};

// What Kokkos leaves to a team of the 48 KB that every card has.
inline constexpr std::size_t device_scratch_bytes = (std::size_t{40} * 1024) - 64;

/// The threads that one multiprocessor holds. A launch bound past it does not compile.
#if defined(KOKKOS_ARCH_TURING75)
inline constexpr int most_resident_threads = 1024;
#elif defined(KOKKOS_ARCH_AMPERE86) || defined(KOKKOS_ARCH_AMPERE87) || \
    defined(KOKKOS_ARCH_ADA89) || defined(KOKKOS_ARCH_BLACKWELL120) ||  \
    defined(KOKKOS_ARCH_BLACKWELL121)
inline constexpr int most_resident_threads = 1536;
#else
inline constexpr int most_resident_threads = 2048;
#endif

/// Whether this pass of the compiler makes a device's code.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
inline constexpr bool compiles_for_device = true;
#else
inline constexpr bool compiles_for_device = false;
#endif

inline constexpr int host_cache_line = 64;

#ifdef KOKKOS_ENABLE_CUDA
template <>
struct Backend<Kokkos::Cuda> {
  static constexpr bool is_device = true;
  static constexpr int max_width = 32;
  static constexpr std::size_t max_scratch_bytes = device_scratch_bytes;
};
#endif

#ifdef KOKKOS_ENABLE_HIP
template <>
struct Backend<Kokkos::HIP> {
  static constexpr bool is_device = true;
  static constexpr int max_width = Kokkos::Impl::HIPTraits::WarpSize;
  static constexpr std::size_t max_scratch_bytes = device_scratch_bytes;
};
#endif

template <class Exec>
inline constexpr bool is_device = Backend<Exec>::is_device;

/// The widest lane group: a warp or wavefront on a device.
template <class Exec>
inline constexpr int max_width = Backend<Exec>::max_width;

template <class Exec>
inline constexpr std::size_t max_scratch_bytes = Backend<Exec>::max_scratch_bytes;

/// The scratch to stay within where there is a choice: on a CPU, what its second cache holds.
template <class Exec>
inline constexpr std::size_t fast_scratch_bytes =
    is_device<Exec> ? max_scratch_bytes<Exec> : std::size_t{256} * 1024;

}  // namespace spikelet::detail
