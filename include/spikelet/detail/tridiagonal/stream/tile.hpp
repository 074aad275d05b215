// A streaming team's lines, and which items of a block each thread copies.
#pragma once

#include <spikelet/detail/tridiagonal/factored/band.hpp>
#include <spikelet/detail/tridiagonal/stream/grid.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// The steps `first` to `first + count - 1` of the elimination.
struct BlockRange {
  int first;
  int count;
};

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t low_bits(int count) {
  return count >= 32 ? ~0U : (1U << Kokkos::max(count, 0)) - 1;
}

/// What one thread knows of its team. It copies as many items of a block as that has rows: one row
/// of several lines, `along` them, or all rows of its own. Bit i of a mask stands for the i-th.
template <class Block, int threads>
struct StreamTile {
  /// The lines that a team copies at once, along their rows.
  static constexpr int together = threads / Block::rows;
  static_assert(together * Block::rows == threads && Block::rows <= 32 &&
                Block::rows % most_seats == 0);

  int thread;
  int lines;
  std::uint32_t lines_along;  ///< the mask of one seat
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
    lines_along = low_bits((lines - lead() + together - 1) / together);
    line = thread - (seat * grid.lines);
    first_seat = static_cast<int>(team - (across * grid.teams_down)) * grid.seats;
    first = position_in(batch, (span * grid.span) + in_span);
    own = position_in(batch, (span * grid.span) + in_span + Kokkos::min(line, lines - 1));
  }

  /// The first line that this thread copies.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* start_in(const Strided<T, 3>& array, bool along) const {
    const std::int64_t inner = along ? first.inner + lead() : own.inner;
    const std::int64_t outer = along ? first.outer : own.outer;
    return array.data + ((inner * array.stride[1]) + (outer * array.stride[2]));
  }

  /// This thread's row of the first line that it copies along.
  template <int W, class T>
  KOKKOS_FORCEINLINE_FUNCTION T* row_in(const Strided<T, 3>& array, T* start,
                                        int first_step) const {
    const int row = row_at<W>(first_step + step(), static_cast<int>(array.extent[0]));
    return start + (row * array.stride[0]);
  }

  /// The step of each block whose row this thread copies along.
  KOKKOS_FORCEINLINE_FUNCTION int step() const { return thread & (Block::rows - 1); }
  /// The first line that it copies along.
  KOKKOS_FORCEINLINE_FUNCTION int lead() const { return thread / Block::rows; }

  /// Calls `body(place, far)` for this thread's `row` of the lines of each seat. `place` counts
  /// items in scratch.
  template <class T, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void copy_along(const Strided<T, 3>& array, T* row,
                                              std::uint32_t mask, const Body& body, int seats = 1,
                                              std::int64_t seat_step = 0) const {
    constexpr int quarter = Block::rows / most_seats;
    const std::int64_t stride = together * array.stride[1];
    const std::int64_t jump = seat_step - (((seats == 2 ? 2 * quarter : quarter) - 1) * stride);
    SPIKELET_UNROLL
    for (int i = 0; i < Block::rows; ++i) {
      if ((mask & (1U << i)) != 0) body(((lead() + (i * together)) * Block::pitch) + step(), row);
      const bool ends_seat =
          (i + 1) % quarter == 0 && (seats == 4 || (seats == 2 && i + 1 == 2 * quarter));
      row += ends_seat ? jump : stride;
    }
  }

  /// Calls `body(k, far)` for the rows of this thread's own line.
  template <int W, class T, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void copy_across(const Strided<T, 3>& array, T* start, int first_step,
                                               std::uint32_t mask, const Body& body) const {
    T* ends[W];
    SPIKELET_UNROLL
    for (int end = 0; end < W; ++end)
      ends[end] = start + (row_at<W>(first_step + end, static_cast<int>(array.extent[0])) *
                           array.stride[0]);
    SPIKELET_UNROLL
    for (int k = 0; k < Block::rows; ++k) {
      if ((mask & (1U << k)) != 0) body(k, ends[k % W]);
      ends[k % W] += k % W == 0 ? array.stride[0] : -array.stride[0];
    }
  }
};

}  // namespace spikelet::detail::tridiagonal
