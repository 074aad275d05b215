// The copy of a team's matrices between a batch of any layout and a tile in scratch memory.
#pragma once

#include <spikelet/detail/common/strided.hpp>
#include <spikelet/detail/lanes/arch/memory.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail::inverse {

/// A number for each axis of a batch.
struct Box {
  int matrices, rows, columns;

  KOKKOS_FORCEINLINE_FUNCTION int operator[](int axis) const {
    return axis == 0 ? matrices : axis == 1 ? rows : columns;
  }
};

/// A team's threads cover a box of entries that are neighbours in the batch. Each then steps along
/// the three axes, so that an entry costs only additions.
class TileCopy {
 public:
  /// For tiles of up to the extents `most`, and with the strides `pitches`.
  template <class Item>
  TileCopy(const Strided<Item, 3>& batch, Box most, Box pitches, int threads) {
    std::array axes{0, 1, 2};
    std::ranges::sort(axes, {}, [&](int axis) { return batch.stride[axis]; });
    for (int i = 0; i < 3; ++i) {
      const int axis = axes[i];
      const int step = std::min(most[axis], threads / used_threads_);
      loops_[i] = {batch.stride[axis],       pitches[axis], axis, step, inverse_of(step),
                   inverse_of(used_threads_)};
      used_threads_ *= step;
    }
    std::ranges::sort(loops_, {}, [&](const Loop& l) { return divide_up(most[l.axis], l.step); });
  }

  /// Copies to the tile if `Item` is const, and back if it is not. A barrier must follow.
  template <class Team, class Item>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Item* items,
                                              std::remove_const_t<Item>* tile, Box box) const {
    static_assert(Team::threads * Team::threads <= 1 << shift);
    team.each_thread([&](int thread) {
      if (thread >= used_threads_) return;
      const Loop &outer = loops_[0], &middle = loops_[1], &inner = loops_[2];
      const int first = inner.start(thread);
      const int length = box[inner.axis] - first;
      SPIKELET_NO_UNROLL
      for (int i = outer.start(thread); i < box[outer.axis]; i += outer.step) {
        SPIKELET_NO_UNROLL
        for (int j = middle.start(thread); j < box[middle.axis]; j += middle.step) {
          copy_line<4>(items + (i * outer.stride) + (j * middle.stride) + (first * inner.stride),
                       tile + (i * outer.pitch) + (j * middle.pitch) + (first * inner.pitch),
                       length);
        }
      }
    });
    if constexpr (std::is_const_v<Item>) finish_copies();
  }

 private:
  /// A thread's number is divided by a multiplication and this shift.
  static constexpr int shift = 20;
  static int inverse_of(int divisor) { return divide_up(1 << shift, divisor); }

  struct Loop {
    std::int64_t stride;
    int pitch;
    int axis;
    int step;  ///< the threads along this axis
    int step_inverse;
    int spacing_inverse;  ///< of the distance between two such threads

    KOKKOS_FORCEINLINE_FUNCTION int start(int thread) const {
      const int place = (thread * spacing_inverse) >> shift;
      return place - (((place * step_inverse) >> shift) * step);
    }
  };

  /// Takes `Count` entries at a time while they last, and then one.
  template <int Count, class Item, class T>
  KOKKOS_FORCEINLINE_FUNCTION void copy_line(Item* items, T* tile, int length) const {
    const int step = loops_[2].step;
    const std::int64_t stride = loops_[2].stride * step;
    const int pitch = loops_[2].pitch * step;
    SPIKELET_NO_UNROLL
    for (; length > (Count - 1) * step; length -= Count * step) {
      if constexpr (std::is_const_v<Item>) {
        SPIKELET_UNROLL
        for (int k = 0; k < Count; ++k) start_copy(tile + (k * pitch), items + (k * stride));
      } else {
        T held[Count];
        SPIKELET_UNROLL
        for (int k = 0; k < Count; ++k) held[k] = tile[k * pitch];
        SPIKELET_UNROLL
        for (int k = 0; k < Count; ++k) items[k * stride] = held[k];
      }
      items += Count * stride;
      tile += Count * pitch;
    }
    if constexpr (Count > 1) copy_line<1>(items, tile, length);
  }

  Loop loops_[3];  ///< the one with the most trips is the innermost
  int used_threads_ = 1;
};

}  // namespace spikelet::detail::inverse
