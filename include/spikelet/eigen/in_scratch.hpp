// Small matrices: each stays in scratch memory, with a lane group or a slot of a pack.
#pragma once

#include <spikelet/eigen/pipeline.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::eigen {

/// `V` is `T` or a pack of it.
template <class T, class V, class Shape, class Blocks>
struct ScratchKernel {
  using Matrix = PanelMatrix<V, Shape::width>;
  using WorkType = Work<Matrix, Blocks>;

  Batch<T> batch;

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Group& lanes, GroupTask task) const {
    const std::int64_t first = task.active ? task.index * pack_size<V> : batch.sizes.count;
    int n = batch.sizes.largest;
    if (batch.sizes.each != nullptr) {
      // All that move in lockstep take the largest of their sizes.
      int own = 0;
      for (int slot = 0; slot < pack_size<V>; ++slot) {
        own = Kokkos::max(own, batch.sizes[first + slot]);
      }
      for (n = 0; lanes.any_in_step(n < own);) ++n;
    }
    V* const matrix = task.scratch.take<V>(Matrix::size(n));
    const WorkType work(Matrix{matrix, n}, n, task.scratch.take<V>(0));
    run_task(GroupCrew<Group>{lanes}, work, batch, first);
  }

  /// Each group starts in the bank after the last one of the group before it.
  static constexpr std::size_t group_bytes(int n) {
    constexpr std::size_t all_banks = 128;
    constexpr std::size_t own_banks = Scratch::bytes<V>(Shape::width);
    const std::size_t used =
        Scratch::bytes<V>(Matrix::size(n)) + Scratch::bytes<V>(WorkType::size(n));
    if (own_banks >= all_banks) return used;
    return (divide_up(used, own_banks) | 1U) * own_banks;
  }
};

/// The size class of matrices up to `Largest` that `Shape`'s groups take.
template <int Largest, class V, class Shape, class Blocks>
struct InScratch {
  static constexpr int largest = Largest;

  template <class T, class Exec>
  static std::int64_t workspace_size(const Sizes& /*sizes*/) {
    return 0;
  }

  template <class T, class Exec>
  static void launch(const char* label, const Exec& exec, const Batch<T>& batch, T* /*workspace*/) {
    using Kernel = ScratchKernel<T, V, Shape, Blocks>;
    static_assert(Kernel::group_bytes(Largest) * Shape::groups <= max_scratch_bytes<Exec>);
    launch_groups<Shape>(label, exec, divide_up(batch.sizes.count, pack_size<V>),
                         Kernel::group_bytes(batch.sizes.largest), Kernel{batch});
  }
};

}  // namespace spikelet::detail::eigen
