// A block's way between the caller's arrays and a lane group's registers. Neighbouring lanes move
// neighbouring items of memory. Where those are rows of one line, the block is turned in scratch.
#pragma once

#include <spikelet/detail/tridiagonal/factored/band.hpp>
#include <spikelet/detail/tridiagonal/stream/grid.hpp>

#include <cstdint>
#include <type_traits>

namespace spikelet::detail::tridiagonal {

/// `count` strides of so many bytes past `start`.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* stride_on(T* start, std::uint32_t count, std::uint32_t bytes) {
  using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
  return reinterpret_cast<T*>(reinterpret_cast<Byte*>(start) + (std::uint64_t{count} * bytes));
}

/// The steps `first` to `first + count - 1` of the elimination.
struct BlockRange {
  int first;
  int count;
};

/// Calls `body(k)` for a block's rows, or with `back` in reverse. It leaves out the stretches that
/// lie past `count`, but never the first.
template <class Block, bool back = false, class Body>
KOKKOS_FORCEINLINE_FUNCTION void each_row(int count, const Body& body) {
  SPIKELET_UNROLL
  for (int done = 0; done < Block::rows; done += Block::stretch) {
    const int first = back ? Block::rows - Block::stretch - done : done;
    if (first > 0 && first >= count) continue;
    SPIKELET_UNROLL
    for (int k = 0; k < Block::stretch; ++k) body(first + (back ? Block::stretch - 1 - k : k));
  }
}

template <class Block, class Body>
KOKKOS_FORCEINLINE_FUNCTION void each_row(const Body& body) {
  each_row<Block>(Block::rows, body);
}

/// The rows of an array that may be read.
struct RowLimits {
  int first;
  int last;
};

/// The step of each block whose row a lane moves along.
template <class Block>
KOKKOS_FORCEINLINE_FUNCTION int step_of(int lane) {
  return lane & (Block::rows - 1);
}

/// The first line that it moves along.
template <class Block>
KOKKOS_FORCEINLINE_FUNCTION int lead_of(int lane) {
  return lane & -Block::rows;
}

/// What one lane knows of its bundle. It moves as many items of a block as that has rows: all rows
/// of its own line, or one row of as many lines, `along` them.
template <class Block>
struct StreamTile {
  static_assert(Block::rows <= 32 && (Block::rows & (Block::rows - 1)) == 0);

  int lane;
  int lines;
  std::uint32_t first_line;
  int down;  ///< the bundle's place among those of its lines

  StreamTile() = default;
  KOKKOS_FORCEINLINE_FUNCTION StreamTile(const StreamGrid& grid, std::uint32_t bundle, int rank)
      : lane(rank) {
    const std::uint32_t across = grid.bundles_down == 1 ? bundle : bundle / grid.bundles_down;
    const std::uint32_t span = across < grid.bundles_in_span ? 0 : across / grid.bundles_in_span;
    const std::uint32_t in_span = (across - (span * grid.bundles_in_span)) * grid.lines;
    lines = static_cast<int>(Kokkos::min<std::uint32_t>(grid.lines, grid.span - in_span));
    first_line = (span * grid.span) + in_span;
    down = static_cast<int>(bundle - (across * grid.bundles_down));
  }

  KOKKOS_FORCEINLINE_FUNCTION bool has_line() const { return lane < lines; }
  KOKKOS_FORCEINLINE_FUNCTION int step() const { return step_of<Block>(lane); }
  KOKKOS_FORCEINLINE_FUNCTION int lead() const { return lead_of<Block>(lane); }

  /// Where this lane's moves count from. A lane with no line has the last.
  struct Origins {
    PackPosition first;
    PackPosition own;

    template <class T>
    KOKKOS_FORCEINLINE_FUNCTION T* in(const Strided<T, 3>& array, bool along) const {
      return &array(0, along ? first.inner : own.inner, along ? first.outer : own.outer);
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION Origins origins(const Batch& batch) const {
    return {position_in(batch, first_line),
            position_in(batch, first_line + Kokkos::min(lane, lines - 1))};
  }

  /// How many of its items lie within the block and, unless it moves along, within `length`.
  KOKKOS_FORCEINLINE_FUNCTION int count_items(BlockRange range, bool along, int length) const {
    if (along) return step() < range.count ? lines - lead() : 0;
    return has_line() ? length - range.first : 0;
  }

  /// Calls `body(i, item)`. An item outside the limits or the lines is replaced by one inside, so
  /// that loads need no conditions. With `W` 2 the rows within the limits are folded.
  template <int W, class T, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_item(T* origin, ByteStrides strides, bool along,
                                             int first_step, RowLimits limits,
                                             const Body& body) const {
    const auto row = [&](int k) {
      const int step_row = row_at<W>(first_step + k, limits.last + 1);
      return static_cast<std::uint32_t>(Kokkos::clamp(step_row, limits.first, limits.last));
    };
    T* start = opaque(stride_on(origin, along ? row(step()) : 0, strides.row));
    const std::uint32_t stride = along ? strides.line : strides.row;
    const std::uint32_t last = along ? lines - 1 : limits.last;
    // Item i is `starts[i % W] + i / W * steps[i % W]` strides from the start.
    std::uint32_t starts[W] = {static_cast<std::uint32_t>(along ? lead() : first_step / W)};
    int steps[W] = {along ? W : 1};
    if constexpr (W == 2) {
      starts[1] = along ? starts[0] + 1 : row(1);
      steps[1] = along ? W : -1;
    }
    SPIKELET_UNROLL
    for (int i = 0; i < Block::rows; ++i) {
      const std::uint32_t index =
          i == 0 && !along ? row(0) : starts[i % W] + (i / W * steps[i % W]);
      body(i, stride_on(start, Kokkos::min(index, last), stride));
    }
  }
};

/// Turns the items that the lanes have moved along into the rows of their own lines, and the
/// reverse. `items_of(lane)` gives a lane's.
template <class Block, class Item, class Group, class ItemsOf>
KOKKOS_FORCEINLINE_FUNCTION void turn_block(const Group& lanes, char* scratch,
                                            const ItemsOf& items_of) {
  Item* near = reinterpret_cast<Item*>(scratch);
  lanes.each([&](int lane) {
    Item* column = near + (lead_of<Block>(lane) * Block::pitch) + step_of<Block>(lane);
    each_row<Block>([&](int i) { column[i * Block::pitch] = items_of(lane)[i]; });
  });
  lanes.barrier();
  lanes.each([&](int lane) {
    each_row<Block>([&](int i) { items_of(lane)[i] = near[(lane * Block::pitch) + i]; });
  });
  lanes.barrier();
}

}  // namespace spikelet::detail::tridiagonal
