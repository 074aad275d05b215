// Copies arrays that are read once into scratch memory: by the copy engine, where there is one.
#pragma once

#include <spikelet/detail/lanes/arch/memory.hpp>
#include <spikelet/detail/lanes/arch/opaque.hpp>
#include <spikelet/detail/lanes/team.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail {

/// The copy engine is fastest where both sides start at a cache line.
inline constexpr int stream_in_alignment = 128;

/// The scratch bytes that this many copies take beyond those of their items, at most.
constexpr std::size_t stream_in_margin(int arrays) {
  return std::size_t{stream_in_alignment} * ((2 * arrays) + 1);
}

/// One round of copies for a whole team: any number of `start`, then one `wait`.
template <class TeamType>
class StreamIn {
 public:
  KOKKOS_FORCEINLINE_FUNCTION StreamIn(const TeamType& team, Scratch scratch)
      : team_(team), scratch_(scratch), arrival_(scratch_.take<std::uint64_t>()) {
    scratch_.take<char>(-place_in_line(scratch_.take<char>(0)) & (line - 1));
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    by_leader([&] {
      asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" : : "r"(shared(arrival_)) : "memory");
      asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
    });
#endif
  }

  /// Copies `count` items from `first` on, out of an array of `size`, and returns where they will
  /// be. A team of one thread reads them where they are.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION const T* start(const T* array, [[maybe_unused]] std::int64_t size,
                                             std::int64_t first, int count) {
    const T* source = array + first;
    if constexpr (TeamType::threads == 1) {
      return opaque(source);
    } else {
      static_assert(alignof(T) <= piece);
      const int lead = place_in_line(source);
      const int bytes = count > 0 ? lead + (count * static_cast<int>(sizeof(T))) : 0;
      char* target = scratch_.take<char>((bytes + line - 1) & -line);
      T* copy = reinterpret_cast<T*>(target + lead);
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
      // The lead lies in the same allocation; what follows the array may not.
      const bool ends_array = (size - first - count) * sizeof(T) < piece;
      const int whole = (ends_array ? bytes : bytes + piece - 1) & -piece;
      const char* from = reinterpret_cast<const char*>(source) - lead;
      by_leader([&] {
        if (whole > 0) queue(shared(target), from, whole);
        SPIKELET_NO_UNROLL
        for (int at = whole; at < bytes; ++at) target[at] = from[at];
      });
#else
      team_.for_each(count, [&](int i) { copy[i] = source[i]; });
#endif
      return copy;
    }
  }

  /// A barrier, after which the copies can be read.
  KOKKOS_FORCEINLINE_FUNCTION void wait() const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    by_leader([&] {
      asm volatile(
          "{\n.reg .pred done;\n"
          "mbarrier.arrive.shared::cta.b64 _, [%0];\n"
          "again:\nmbarrier.try_wait.parity.shared::cta.b64 done, [%0], 0;\n@!done bra again;\n}"
          :
          : "r"(shared(arrival_))
          : "memory");
    });
#endif
    team_.barrier();
  }

 private:
  static constexpr int piece = Scratch::alignment;
  static constexpr int line = stream_in_alignment;

  KOKKOS_FORCEINLINE_FUNCTION static int place_in_line(const void* address) {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) % line);
  }

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void by_leader(const Body& body) const {
    team_.each_thread([&](int thread) {
      if (thread == 0) body();
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION static unsigned shared(const void* address) {
    return static_cast<unsigned>(__cvta_generic_to_shared(address));
  }

  KOKKOS_FORCEINLINE_FUNCTION void queue(unsigned to, const char* from, int bytes) const {
    asm volatile(
        "{\n.reg .b64 policy;\n"
        "createpolicy.fractional.L2::evict_first.b64 policy;\n"
        "mbarrier.expect_tx.shared::cta.b64 [%3], %2;\n"
#if __CUDA_ARCH__ >= 1000
        // These cards' toolkits all have this form, and sm_120 is slow with the other.
        "cp.async.bulk.shared::cta"
#else
        "cp.async.bulk.shared::cluster"
#endif
        ".global.mbarrier::complete_tx::bytes.L2::cache_hint [%0], [%1], %2, [%3], policy;\n}"
        :
        : "r"(to), "l"(from), "r"(bytes), "r"(shared(arrival_))
        : "memory");
  }
#endif

  const TeamType& team_;
  Scratch scratch_;
  std::uint64_t* arrival_;
};

}  // namespace spikelet::detail
