// A value for each of the columns that a row spans, while the row moves along the diagonal.
#pragma once

#include <spikelet/detail/banded/size_class.hpp>

namespace spikelet::detail::banded {

/// Lane l has the columns that are l modulo the width, so a move changes one lane only.
template <class Class, class Group, class Item>
class Window {
  static constexpr int width = Class::width;
  static constexpr int most = divide_up(Class::most_words - 1, +width);

 public:
  KOKKOS_FORCEINLINE_FUNCTION void clear(const Group& lanes, const Staircase& stairs) {
    lanes.each([&](int lane) {
      SPIKELET_UNROLL
      for (int i = 0; i < depth(stairs); ++i) items_[lane].at[i] = Item(0);
    });
  }

  /// Runs `body(lane, distance, item)` for the columns `first + distance`, distance < count. The
  /// nearest comes last.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each(const Group& lanes, const Staircase& stairs, int first,
                                        int count, const Body& body) {
    lanes.each([&](int lane) {
      SPIKELET_UNROLL
      for (int i = depth(stairs) - 1; i >= 0; --i) {
        const int distance = ((lane - first) & (width - 1)) + (i * width);
        if (distance < count) body(lane, distance, items_[lane].at[i]);
      }
    });
  }

  /// Takes in `column`, which comes before the first.
  KOKKOS_FORCEINLINE_FUNCTION void push(const Group& lanes, const Staircase& stairs, int column,
                                        const Item& item) {
    lanes.each([&](int lane) {
      if (lane != (column & (width - 1))) return;
      SPIKELET_UNROLL
      for (int i = depth(stairs) - 1; i > 0; --i) items_[lane].at[i] = items_[lane].at[i - 1];
      items_[lane].at[0] = item;
    });
  }

  /// Hands `column`, the first, to `use(lane, item)`, and takes in a zero at the far end.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void pop(const Group& lanes, const Staircase& stairs, int column,
                                       const Use& use) {
    lanes.each([&](int lane) {
      if (lane != (column & (width - 1))) return;
      use(lane, items_[lane].at[0]);
      SPIKELET_UNROLL
      for (int i = 1; i < depth(stairs); ++i) items_[lane].at[i - 1] = items_[lane].at[i];
      items_[lane].at[depth(stairs) - 1] = Item(0);
    });
  }

  /// One row of a unit triangular system: gives the unknown `column` from `side` and the `count`
  /// unknowns that follow it, whose coefficients are `entry(1)` .. `entry(count)`, and takes it in.
  template <class Entry>
  KOKKOS_FORCEINLINE_FUNCTION Item substitute(const Group& lanes, const Staircase& stairs,
                                              int column, const Item& side, int count,
                                              const Entry& entry) {
    auto parts = lanes.map([&](int lane) { return lane == 0 ? side : Item(0); });
    each(lanes, stairs, column + 1, count,
         [&](int lane, int distance, const Item& x) { parts[lane] -= entry(distance + 1) * x; });
    const Item x = lanes.sum(parts);
    push(lanes, stairs, column, x);
    return x;
  }

 private:
  struct Items {
    Item at[most];
  };

  KOKKOS_FORCEINLINE_FUNCTION static int depth(const Staircase& stairs) {
    return Class::is_fixed ? most : stairs.columns;
  }

  PerLane<Group, Items> items_;
};

}  // namespace spikelet::detail::banded
