// Copies interleaved values, so that each system's lie together. A warp with one system would
// otherwise use a few bytes of each sector that it reads.
#pragma once

#include <spikelet/detail/lanes/arch/memory.hpp>
#include <spikelet/detail/lanes/launch.hpp>
#include <spikelet/detail/sparse_lu/kernels/selection.hpp>

namespace spikelet::detail::lu {

/// A team turns a square tile in scratch memory.
template <class T>
struct Deinterleave {
  static constexpr int edge = sizeof(T) > 4 ? 32 : 64;
  static constexpr std::size_t scratch_bytes = sizeof(T) * edge * (edge + 1);

  Operand<const T> from;
  Selection selection;
  int entries;
  T* to;

  std::int64_t tiles() const {
    return std::int64_t{divide_up(selection.most, +edge)} * divide_up(entries, +edge);
  }

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const int across = divide_up(entries, +edge);
    const int first_system = static_cast<int>(team.index()) / across * edge;
    const int first_entry = static_cast<int>(team.index()) % across * edge;
    const int systems = selection.size();
    if (first_system >= systems) return;
    T* const tile = team.scratch().template take<T>(0);
    const auto each_item = [&](const auto& body) {
      team.each_thread([&](int thread) {
        SPIKELET_UNROLL
        for (int i = 0; i < edge * edge; i += TeamType::threads)
          body((i + thread) / edge, (i + thread) % edge);
      });
    };
    each_item([&](int entry, int system) {
      tile[(system * (edge + 1)) + entry] = load<Reuse::read_only>(
          from.data +
          (selection[Kokkos::min(first_system + system, systems - 1)] * from.system_stride) +
          (Kokkos::min(first_entry + entry, entries - 1) * from.stride));
    });
    team.barrier();
    each_item([&](int system, int entry) {
      if (first_system + system >= systems || first_entry + entry >= entries) return;
      to[(std::int64_t{selection[first_system + system]} * entries) + first_entry + entry] =
          tile[(system * (edge + 1)) + entry];
    });
  }
};

}  // namespace spikelet::detail::lu
