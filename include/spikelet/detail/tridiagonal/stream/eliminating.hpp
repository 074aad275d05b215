// A streamed line that is eliminated as it passes, with the sweep's exchanges.
#pragma once

#include <spikelet/detail/tridiagonal/stream/kernel.hpp>
#include <spikelet/detail/tridiagonal/sweep/line.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// It has `K` right-hand sides: layers, or with `Pairs` the two parts of one.
template <class T, int K, bool Pairs, class BlockType>
struct Eliminating {
  using Value = T;
  using Block = BlockType;
  using Item = Chunk<T, Pairs ? 2 : 1>;
  using Sweep = SweepLine<T, K>;
  using Carry = typename Sweep::Formula;
  static constexpr int columns = K;
  static constexpr int planes = Pairs ? 1 : K;
  static constexpr int ends = 1;
  static constexpr bool pairs = Pairs;
  static constexpr bool takes_lengths = true;

  struct Line {
    Sweep sweep;
    Carry carry;
    const T* bands[3];
    T shift;
    int length;
    int pinned_row;
    bool anchored;  ///< false proves nothing
  };

  KOKKOS_FORCEINLINE_FUNCTION static int matrix_bytes(const StreamGrid& grid) {
    return static_cast<int>(Scratch::bytes<T>(3 * grid.matrix_lines * Block::pitch));
  }
  KOKKOS_FORCEINLINE_FUNCTION static Carry first_carry() { return Sweep().carried; }

  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION static void start(const Problem<T>& problem, const StreamGrid& grid,
                                                const Tile& tile, Line& line) {
    const LineEdits<T> edits(problem, tile.own);
    const int shift = problem.transposed ? 1 : 0;
    line.bands[0] =
        tile.start_in(problem.lower, grid.matrix_along) - (shift * problem.lower.stride[0]);
    line.bands[1] = tile.start_in(problem.diag, grid.matrix_along);
    line.bands[2] =
        tile.start_in(problem.upper, grid.matrix_along) + (shift * problem.upper.stride[0]);
    line.shift = edits.shift();
    line.length = static_cast<int>(edits.length());
    line.pinned_row = static_cast<int>(edits.pinned_row());
    line.anchored = false;
  }

  /// Leaves out the corners, which may lie outside the arrays.
  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION static void copy_matrix(const Problem<T>& problem,
                                                      const StreamGrid& grid, const Tile& tile,
                                                      const Line& line, BlockRange range,
                                                      char* matrix) {
    const Strided<const T, 3>* bands[] = {&problem.lower, &problem.diag, &problem.upper};
    const int rows = static_cast<int>(problem.rows());
    const auto each_band = [&](const auto& body) {
      SPIKELET_UNROLL
      for (int which = 0; which < 3; ++which) {
        body(which, *bands[which],
             reinterpret_cast<T*>(matrix) + (which * grid.matrix_lines * Block::pitch));
      }
    };
    if (grid.matrix_along) {
      const int row = range.first + tile.step();
      if (tile.step() >= range.count) return;
      each_band([&](int which, const auto& band, T* near) {
        if ((which == 0 && row == 0) || (which == 2 && row == rows - 1)) return;
        const T* far = tile.template row_in<1>(band, line.bands[which], range.first);
        if (!grid.shares_diagonals) {
          tile.copy_along(band, far, tile.lines_along,
                          [&](int place, const T* from) { start_copy(near + place, from); });
        } else if (tile.lead() == 0) {
          start_copy(near + tile.step(), far);
          start_copy(near + Block::pitch + tile.step(), far);
        }
      });
    } else if (tile.line < tile.lines) {
      each_band([&](int which, const auto& band, T* near) {
        if (tile.seat != (which & (grid.seats - 1))) return;
        const std::uint32_t corner = which == 0 && range.first == 0 ? 1 : 0;
        const int count = line.length - range.first - (which == 2 ? 1 : 0);
        near += tile.line * Block::pitch;
        tile.template copy_across<1>(band, line.bands[which], range.first,
                                     low_bits(count) & ~corner,
                                     [&](int k, const T* far) { start_copy(near + k, far); });
      });
    }
  }

  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION static void visit(const Problem<T>& problem, const StreamGrid& grid,
                                                const Tile& tile, Line& line,
                                                const Visit<Item>& visit) {
    const int copy = grid.shares_diagonals ? (line.pinned_row >= 0 ? 1 : 0) : tile.line;
    T* lower = reinterpret_cast<T*>(visit.matrix) + (copy * Block::pitch);
    const int band = grid.matrix_lines * Block::pitch;
    const Staged staged{lower, lower + band, lower + (2 * band), visit.sides, visit.plane};
    const int left = line.length - visit.range.first;
    staged.edit(visit.range, left, line.pinned_row - visit.range.first);
    const auto row = [&](int k) {
      Row result = staged.row(k, problem.conjugated);
      if (k < left) result.a[1] += line.shift;
      return result;
    };
    // Both ways must round alike, and two loops may fuse a complex product differently.
    if (!is_complex<T> && !visit.goes_up) {
      Sweep unwatched;
      unwatched.carried = line.carry;
      SPIKELET_UNROLL
      for (int k = 0; k < Block::rows; ++k) unwatched.take(row(k));
      line.carry = unwatched.carried;
      return;
    }

    const auto is_skipped = [&](int k) {
      return k >= stretch && k - (k % stretch) >= visit.range.count;
    };
    Sweep& sweep = line.sweep;
    sweep.carried = line.carry;
    Carry formulas[Block::rows];
    SPIKELET_UNROLL
    for (int k = 0; k < Block::rows; ++k) {
      if (is_skipped(k)) break;
      const Row newer = row(k);
      if (k == 0) line.anchored |= left > 0 && anchors(newer.a[2], newer.a[1], newer.a[0]);
      formulas[k] = sweep.take(newer);
    }
    line.carry = sweep.carried;
    if (!visit.goes_up) return;
    if (visit.is_last) sweep.solve_carried();
    SPIKELET_UNROLL
    for (int k = Block::rows - 1; k >= 0; --k) {
      if (is_skipped(k)) continue;
      SPIKELET_UNROLL
      for (int plane = 0; plane < planes; ++plane) {
        Item item;
        SPIKELET_UNROLL
        for (int i = 0; i < K / planes; ++i) item.items[i] = sweep.leave(formulas[k], plane + i);
        staged.side(plane, k) = item;
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Finding<T> finding(const Problem<T>& problem, const Line& line,
                                                        int column) {
    using L = Log<RealOf<T>>;
    SweepLine<T> one = line.sweep.of_slot(0, column);
    one.flags.overflow |=
        L::is_not_finite(one.largest_row) || L::is_not_finite(one.sides[0].load.plain);
    Finding<T> found{one.status(0, false), false, one.profile(0)};
    found.whole.anchored = line.anchored;
    const RealOf<T> x_bound = one.sides[0].x_bound;
    found.is_suspect = found.status == Status::ok && x_bound > 0 &&
                       ConditionTest<T>(found.whole, 0, problem.whole_rows).suspects(x_bound);
    return found;
  }

 private:
  using Row = Equation<T, 3, K>;
  /// A short block stops at a multiple of this.
  static constexpr int stretch = 8;

  /// A thread's rows of a block in scratch memory.
  struct Staged {
    T* lower;
    T* diag;
    T* upper;
    Item* sides;
    int plane_items;

    KOKKOS_FORCEINLINE_FUNCTION Item& side(int plane, int k) const {
      return sides[(plane * plane_items) + k];
    }

    KOKKOS_FORCEINLINE_FUNCTION Row row(int k, bool conjugated) const {
      const auto entry = [&](const T& value) { return conjugated ? conjugate(value) : value; };
      Row result{{entry(upper[k]), entry(diag[k]), entry(lower[k])}, {}};
      SPIKELET_UNROLL
      for (int plane = 0; plane < planes; ++plane) {
        const Item item = side(plane, k);
        SPIKELET_UNROLL
        for (int i = 0; i < K / planes; ++i) result.rhs[plane + i] = item.items[i];
      }
      return result;
    }

    /// Clears the corners, and makes the pinned row and those past the length say x = 0. Threads
    /// that share these diagonals all write the same.
    KOKKOS_FORCEINLINE_FUNCTION void edit(BlockRange range, int left, int pinned) const {
      const auto hold_at_zero = [&](int k) {
        lower[k] = upper[k] = T(0);
        diag[k] = T(1);
        SPIKELET_UNROLL
        for (int plane = 0; plane < planes; ++plane) side(plane, k) = Item{};
      };
      if (range.first == 0) lower[0] = T(0);
      if (pinned >= 0 && pinned < Block::rows) hold_at_zero(pinned);
      if (left > Block::rows) return;
      if (left > 0) upper[left - 1] = T(0);
      const int end = divide_up(Kokkos::max(range.count, 1), stretch) * stretch;
      SPIKELET_NO_UNROLL
      for (int k = Kokkos::max(left, 0); k < end; ++k) hold_at_zero(k);
    }
  };
};

}  // namespace spikelet::detail::tridiagonal
