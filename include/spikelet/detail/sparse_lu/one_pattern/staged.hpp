// How a CPU reads interleaved values. Each entry lies on a page of its own, so one thread copies
// the values of several system groups to its scratch at one visit, and then works on each system
// group in turn.
#pragma once

#include <spikelet/detail/sparse_lu/sizing.hpp>

#include <cstddef>

namespace spikelet::detail::lu {

/// `Kernel` has a `batch`, and `operator()(team, number, values)` for one system group.
template <class T, class Kernel>
struct Staged {
  using V = typename Kernel::Pack;
  static constexpr int slots = pack_size<V>;
  static constexpr int entries_ahead = 4;

  Kernel kernel;
  Operand<const T> values;
  int system_groups;
  int together;  ///< 1 reads the values where they are
  std::size_t kernel_scratch_bytes;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    if constexpr (TeamType::threads == 1) {
      run_in_turn(team);
    } else {
      kernel(team, team.index(), values);
    }
  }

 private:
  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void run_in_turn(const TeamType& team) const {
    const int first = team.index() * together;
    const int count = Kokkos::min(together, system_groups - first);
    const std::int64_t length = std::int64_t{kernel.batch.index.matrix.entries} * slots;
    Scratch scratch = team.scratch();
    scratch.take<char>(kernel_scratch_bytes);
    T* const copies = scratch.take<T>(0);
    if (together > 1) copy(first, count, copies, length);
    for (int i = 0; i < count; ++i) {
      const Operand<const T> staged{copies + (i * length), 1, slots, 0,
                                    std::int64_t{first + i} * slots};
      kernel(team, first + i, together > 1 ? staged : values);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy(int first, int count, T* copies,
                                        std::int64_t length) const {
    PackColumn<V, const T> sources[most_staged];
    for (int i = 0; i < count; ++i)
      sources[i] = kernel.batch.neighbours(first + i, kernel.selection).entries(values, 0);
    const int entries = kernel.batch.index.matrix.entries;
    for (int entry = 0; entry < entries; ++entry) {
      const int ahead = Kokkos::min(entry + entries_ahead, entries - 1);
      for (int i = 0; i < count; ++i) {
        prefetch(&sources[i].at(0, ahead));
        store_pack(copies + (i * length) + (std::int64_t{entry} * slots), sources[i][entry]);
      }
    }
  }
};

/// Runs `kernel` on each system group. Only teams of one thread copy values, and only for a whole
/// batch.
template <class Shape, class Exec, class T, class Kernel>
void launch_staged(const char* label, const Exec& exec, const TeamLaunch& direct,
                   const Kernel& kernel, const Operand<const T>& values) {
  const std::size_t values_bytes =
      kernel.batch.index.matrix.entries * sizeof(typename Kernel::Pack);
  const bool copies =
      Shape::threads == 1 && !kernel.selection.is_subset() && values.is_interleaved();
  const StagingSizing sizing =
      size_staging(direct, copies ? values_bytes : 0, exec.concurrency(), max_scratch_bytes<Exec>);
  launch_interleaved_teams<Shape>(
      label, exec, sizing.launch,
      Staged<T, Kernel>{kernel, values, direct.teams, sizing.together, sizing.copies_offset});
}

}  // namespace spikelet::detail::lu
