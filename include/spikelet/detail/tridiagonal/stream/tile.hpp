// A streaming team's lines, and which items of a block each thread copies.
#pragma once

#include <spikelet/detail/tridiagonal/factored/band.hpp>
#include <spikelet/detail/tridiagonal/stream/grid.hpp>

#include <cstdint>
#include <type_traits>

namespace spikelet::detail::tridiagonal {

/// The steps `first` to `first + count - 1` of the elimination.
struct BlockRange {
  int first;
  int count;
};

/// Calls `body(i)` for i below `count`, which is most often `usual`.
template <int usual, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_usual_count(int count, const Body& body) {
  if (count == usual) {
    SPIKELET_UNROLL
    for (int i = 0; i < usual; ++i) body(i);
  } else {
    SPIKELET_UNROLL_BY_FOUR
    for (int i = 0; i < count; ++i) body(i);
  }
}

/// `start + (count * step)`, in the form that a device finds in one instruction.
template <class Item>
KOKKOS_FORCEINLINE_FUNCTION Item* stepped(Item* start, int count, int step) {
  using Byte = std::conditional_t<std::is_const_v<Item>, const char, char>;
  return reinterpret_cast<Item*>(reinterpret_cast<Byte*>(start) +
                                 (std::int64_t{step} * (count * static_cast<int>(sizeof(Item)))));
}

/// What one thread knows of its team.
template <class Block, int threads>
struct StreamTile {
  /// The lines that a team copies at once, along their rows.
  static constexpr int together = threads / Block::rows;
  static_assert(together * Block::rows == threads);

  int thread;
  int lines;
  int line;
  int seat;
  int first_seat;      ///< the team's, among all of a line's
  PackPosition first;  ///< the team's first system
  PackPosition own;

  StreamTile() = default;
  KOKKOS_FORCEINLINE_FUNCTION StreamTile(const StreamGrid& grid, const Batch& batch,
                                         std::uint32_t team, int rank)
      : thread(rank), seat(grid.by_lines.quotient(rank)) {
    const std::uint32_t across = grid.teams_down == 1 ? team : team / grid.teams_down;
    const std::uint32_t span = across < grid.teams_in_span ? 0 : across / grid.teams_in_span;
    const std::uint32_t in_span = (across - (span * grid.teams_in_span)) * grid.lines;
    lines = static_cast<int>(Kokkos::min<std::uint32_t>(grid.lines, grid.span - in_span));
    line = thread - (seat * grid.lines);
    first_seat = static_cast<int>(team - (across * grid.teams_down)) * grid.seats;
    first = position_in(batch, (span * grid.span) + in_span);
    own = position_in(batch, (span * grid.span) + in_span + Kokkos::min(line, lines - 1));
  }

  /// The first line that this thread copies.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* start_in(const Strided<T, 3>& array, bool along) const {
    const std::int64_t inner = along ? first.inner + (thread / Block::rows) : own.inner;
    const std::int64_t outer = along ? first.outer : own.outer;
    return array.data + ((inner * array.stride[1]) + (outer * array.stride[2]));
  }

  /// Calls `body(place, far, line)` for this thread's row of several lines. `place` counts items in
  /// scratch, and the range may start after its block.
  template <int W, class T, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void copy_along(const Strided<T, 3>& array, T* start, int copied,
                                              BlockRange range, int skipped,
                                              const Body& body) const {
    const int k = thread % Block::rows;
    const int lead = thread / Block::rows;
    if (k < skipped || k >= range.count) return;
    start = stepped(start, row_at<W>(range.first + k, static_cast<int>(array.extent[0])),
                    static_cast<int>(array.stride[0]));
    const int step = together * static_cast<int>(array.stride[1]);
    for_usual_count<Block::rows>((copied - lead + together - 1) / together, [&](int i) {
      const int which = lead + (i * together);
      body((which * Block::pitch) + k, stepped(start, i, step), which);
    });
  }

  /// Calls `body(k, far)` for the rows of this thread's own line.
  template <int W, class T, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void copy_across(const Strided<T, 3>& array, T* start,
                                               BlockRange range, const Body& body) const {
    const auto stride = static_cast<int>(array.stride[0]);
    SPIKELET_UNROLL
    for (int end = 0; end < W; ++end) {
      const int row = row_at<W>(range.first + end, static_cast<int>(array.extent[0]));
      T* from = stepped(start, row, stride);
      for_usual_count<Block::rows / W>((range.count - end + W - 1) / W, [&](int i) {
        body((i * W) + end, stepped(from, end == 0 ? i : -i, stride));
      });
    }
  }
};

}  // namespace spikelet::detail::tridiagonal
