// How a CPU reads interleaved values. Each entry lies on a page of its own, so one thread copies
// the values of several bundles to its scratch at one visit, and then works on each bundle in turn.
#pragma once

#include <spikelet/detail/sparse_lu/sizing.hpp>

#include <cstddef>

namespace spikelet::detail::lu {

/// `Kernel` has a `batch`, and `run(crew, bundle, values)`.
template <class T, class Kernel>
struct Staged {
  using V = typename Kernel::Pack;
  static constexpr int slots = pack_size<V>;
  static constexpr int entries_ahead = 4;

  Kernel kernel;
  Operand<const T> values;
  int bundles;
  int together;  ///< 1 reads the values where they are
  std::size_t kernel_scratch_bytes;

  template <class CrewType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const CrewType& crew) const {
    const int first = crew.index() * together;
    const int count = Kokkos::min(together, bundles - first);
    const std::int64_t length = std::int64_t{kernel.batch.index.entries} * slots;
    Scratch scratch = crew.scratch();
    scratch.take<char>(kernel_scratch_bytes);
    T* const copies = scratch.take<T>(0);
    if (together > 1) copy(first, count, copies, length);
    for (int i = 0; i < count; ++i) {
      const Operand<const T> staged{copies + (i * length), 1, slots, 0,
                                    std::int64_t{first + i} * slots};
      kernel.run(crew, first + i, together > 1 ? staged : values);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void copy(int first, int count, T* copies,
                                        std::int64_t length) const {
    Strands<V, const T> sources[most_staged_bundles];
    for (int i = 0; i < count; ++i) sources[i] = kernel.batch.bundle(first + i).entries(values, 0);
    const int entries = kernel.batch.index.entries;
    const bool adjacent =
        values.system_stride == 1 && (first + count) * slots <= kernel.batch.systems;
    for (int entry = 0; entry < entries; ++entry) {
      const int ahead = Kokkos::min(entry + entries_ahead, entries - 1);
      for (int i = 0; i < count; ++i) {
        prefetch(&sources[i].at(0, ahead));
        store_pack(copies + (i * length) + (std::int64_t{entry} * slots),
                   adjacent ? load_pack<V>(&sources[i].at(0, entry)) : sources[i][entry]);
      }
    }
  }
};

/// Runs `kernel` on each bundle, in crews of one thread.
template <class Shape, class Exec, class T, class Kernel>
void launch_staged(const char* label, const Exec& exec, const CrewLaunch& direct,
                   const Kernel& kernel, const Operand<const T>& values) {
  const std::size_t bundle_bytes = kernel.batch.index.entries * sizeof(typename Kernel::Pack);
  const StagingSizing sizing =
      size_staging(direct, values.system_stride < values.stride ? bundle_bytes : 0,
                   exec.concurrency(), max_scratch_bytes<Exec>);
  launch_crews<Shape>(
      label, exec, sizing.launch,
      Staged<T, Kernel>{kernel, values, direct.crews, sizing.together, sizing.copies_offset});
}

}  // namespace spikelet::detail::lu
