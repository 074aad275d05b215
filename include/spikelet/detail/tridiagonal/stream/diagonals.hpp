// How a block of the diagonals reaches the lanes that eliminate it: each line's own through the
// registers, and those that all lines share through scratch memory.
#pragma once

#include <spikelet/detail/tridiagonal/stream/kernel.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// One line's diagonals, and its edits.
template <class T>
struct LineMatrix {
  const T* origins[3];  ///< of the lower, main and upper diagonal
  T shift;
  int length;
  int pinned_row;

  LineMatrix() = default;
  template <class Origins>
  KOKKOS_FORCEINLINE_FUNCTION LineMatrix(const Problem<T>& problem, const StreamGrid& grid,
                                         const Origins& from) {
    const auto origin = [&](const Strided<const T, 3>& band, int side) {
      return from.in(band, grid.matrix_along) + (problem.transposed ? side * band.stride[0] : 0);
    };
    origins[0] = origin(problem.lower, -1);
    origins[1] = origin(problem.diag, 0);
    origins[2] = origin(problem.upper, 1);
    const LineEdits<T> edits(problem, from.own);
    shift = edits.shift();
    length = static_cast<int>(edits.length());
    pinned_row = static_cast<int>(edits.pinned_row());
  }

  /// Calls `body(which, i, item)`. It leaves out the corners, which may lie outside the arrays.
  template <class Tile, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_item(const Problem<T>& problem, const StreamGrid& grid,
                                             const Tile& tile, bool along, BlockRange range,
                                             const Body& body) const {
    const int last = Kokkos::max(range.first + range.count - 1, 1);
    const int last_upper = Kokkos::min(last, static_cast<int>(problem.rows()) - 2);
    SPIKELET_UNROLL
    for (int which = 0; which < 3; ++which) {
      tile.template each_item<1>(origins[which], grid.bands[which], along, range.first,
                                 {which == 0 ? 1 : 0, which == 2 ? last_upper : last},
                                 [&](int i, const T* far) { body(which, i, far); });
    }
  }

  /// Bit k is set if row k of the block says x = 0: it is pinned, or lies past the end.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t held_rows(BlockRange range) const {
    const int pinned = pinned_row - range.first;
    return (low_bits(Block::rows) & ~low_bits(length - range.first)) |
           (pinned >= 0 && pinned < Block::rows ? 1U << pinned : 0);
  }
};

/// The coefficients of a row, in the order of an `Equation`.
template <class T>
struct RowEntries {
  T upper;
  T diag;
  T lower;
};

template <class T, class Block>
struct OwnDiagonals {
  static constexpr std::size_t shared_bytes = 0;

  Chunk<T, 1> bands[3][Block::rows];

  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION void read(const Problem<T>& problem, const StreamGrid& grid,
                                        const Tile& tile, const LineMatrix<T>& line,
                                        BlockRange range) {
    line.each_item(problem, grid, tile, grid.matrix_along, range,
                   [&](int which, int i, const T* far) {
                     bands[which][i] = load_chunk<1, Reuse::read_only>(far);
                   });
  }

  /// Gives each lane the rows of its own line.
  template <class Group, class OwnOf>
  KOKKOS_FORCEINLINE_FUNCTION static void arrange(const Problem<T>& /*problem*/,
                                                  const StreamGrid& grid, const Group& lanes,
                                                  const Visit& visit, const OwnOf& own_of) {
    if (!grid.matrix_along) return;
    SPIKELET_UNROLL
    for (int which = 0; which < 3; ++which) {
      turn_block<Block, Chunk<T, 1>>(lanes, visit.scratch,
                                     [&](int lane) { return +own_of(lane).bands[which]; });
    }
  }

  /// Comes before `entries`.
  KOKKOS_FORCEINLINE_FUNCTION void edit(const Problem<T>& problem, const LineMatrix<T>& line,
                                        const Visit& visit, std::uint32_t held) {
    each_row<Block>([&](int k) {
      SPIKELET_UNROLL
      for (int which = 0; which < 3; ++which) {
        if (problem.conjugated) at(which, k) = conjugate(at(which, k));
      }
      at(1, k) += line.shift;
    });
    if (visit.range.first == 0) at(0, 0) = T(0);
    const int left = line.length - visit.range.first;
    if (held == 0 && left > Block::rows) return;
    each_row<Block>([&](int k) {
      if (k + 1 == left) at(2, k) = T(0);
      if ((held & (1U << k)) == 0) return;
      at(0, k) = at(2, k) = T(0);
      at(1, k) = T(1);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION RowEntries<T> entries(const LineMatrix<T>& /*line*/,
                                                    const Visit& /*visit*/, int k) {
    return {at(2, k), at(1, k), at(0, k)};
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION T& at(int which, int k) { return bands[which][k].items[0]; }
};

/// Real ones, of lines with no lengths. A lane reads one row of each block.
template <class T, class Block>
struct SharedDiagonals {
  struct alignas(16) Staged {
    RowEntries<T> entries;
    T takes_shift;  ///< 1 or 0
  };
  /// The second copy is for the lines with a pinned row.
  static constexpr std::size_t shared_bytes = 2 * Block::rows * sizeof(Staged);

  T row[3];

  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION void read(const Problem<T>& problem, const StreamGrid& grid,
                                        const Tile& tile, const LineMatrix<T>& line,
                                        BlockRange range) {
    line.each_item(problem, grid, tile, true, range, [&](int which, int i, const T* far) {
      if (i == 0) row[which] = load<Reuse::read_only>(far);
    });
  }

  template <class Group, class OwnOf>
  KOKKOS_FORCEINLINE_FUNCTION static void arrange(const Problem<T>& problem,
                                                  const StreamGrid& /*grid*/, const Group& lanes,
                                                  const Visit& visit, const OwnOf& own_of) {
    auto* staged = reinterpret_cast<Staged*>(visit.scratch);
    lanes.each([&](int lane) {
      if (lane >= Block::rows) return;
      const T* own = own_of(lane).row;
      const int number = visit.range.first + lane;
      const Staged held{{T(0), T(1), T(0)}, T(0)};
      const Staged given{
          {number + 1 < problem.rows() ? own[2] : T(0), own[1], number > 0 ? own[0] : T(0)}, T(1)};
      staged[lane] = staged[Block::rows + lane] = lane < visit.range.count ? given : held;
      if (number == problem.edits.pinned_row) staged[Block::rows + lane] = held;
    });
    lanes.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION static void edit(const Problem<T>& /*problem*/,
                                               const LineMatrix<T>& /*line*/,
                                               const Visit& /*visit*/, std::uint32_t /*held*/) {}

  KOKKOS_FORCEINLINE_FUNCTION static RowEntries<T> entries(const LineMatrix<T>& line,
                                                           const Visit& visit, int k) {
    const auto* copy =
        reinterpret_cast<const Staged*>(visit.scratch) + (line.pinned_row >= 0 ? Block::rows : 0);
    Staged own = copy[k];
    own.entries.diag += own.takes_shift * line.shift;
    return own.entries;
  }
};

}  // namespace spikelet::detail::tridiagonal
