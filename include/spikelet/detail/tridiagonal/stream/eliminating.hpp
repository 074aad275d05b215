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
    const auto copy = [&](int which, const Strided<const T, 3>& band, int skipped, int count) {
      T* near = reinterpret_cast<T*>(matrix) + (which * grid.matrix_lines * Block::pitch);
      if (grid.matrix_along) {
        tile.template copy_along<1>(
            band, line.bands[which], Kokkos::min(grid.matrix_lines, tile.lines),
            {range.first, count}, skipped,
            [&](int place, const T* far, int /*line*/) { start_copy<Block::fill>(near + place, far); });
      } else if (tile.line < tile.lines && tile.seat == which % grid.seats) {
        near += (tile.line * Block::pitch) + skipped;
        tile.template copy_across<1>(
            band, line.bands[which],
            {range.first + skipped, Kokkos::min(count, line.length - range.first) - skipped},
            [&](int k, const T* far) { start_copy<Block::fill>(near + k, far); });
      }
    };
    copy(0, problem.lower, range.first == 0 ? 1 : 0, range.count);
    copy(1, problem.diag, 0, range.count);
    copy(2, problem.upper, 0,
         Kokkos::min(range.count, static_cast<int>(problem.rows()) - 1 - range.first));
  }

  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION static void visit(const Problem<T>& problem, const StreamGrid& grid,
                                                const Tile& tile, Line& line,
                                                const Visit<Item>& visit) {
    const T* lower = reinterpret_cast<const T*>(visit.matrix) +
                     (grid.matrix_lines > 1 ? tile.line * Block::pitch : 0);
    const T* diag = lower + (grid.matrix_lines * Block::pitch);
    const T* upper = diag + (grid.matrix_lines * Block::pitch);
    const auto row = [&](int k) {
      const auto entry = [&](const T& value) {
        return problem.conjugated ? conjugate(value) : value;
      };
      Row result{{entry(upper[k]), entry(diag[k]) + line.shift, entry(lower[k])}, {}};
      if (k == 0 && visit.range.first == 0) result.a[2] = T(0);
      SPIKELET_UNROLL
      for (int plane = 0; plane < planes; ++plane) {
        const Item item = visit.sides[(plane * visit.plane) + k];
        SPIKELET_UNROLL
        for (int i = 0; i < K / planes; ++i) result.rhs[plane + i] = item.items[i];
      }
      return result;
    };
    // Both ways must round alike, and two loops may fuse a complex product differently.
    if constexpr (!is_complex<T>) {
      const std::int64_t pinned = problem.edits.pinned_row - visit.range.first;
      if (!visit.goes_up && visit.is_inner && (pinned < 0 || pinned >= Block::rows)) {
        Sweep unwatched;
        unwatched.carried = line.carry;
        SPIKELET_UNROLL
        for (int k = 0; k < Block::rows; ++k) unwatched.take(row(k));
        line.carry = unwatched.carried;
        return;
      }
    }
    take_block(line, visit, row);
  }

  KOKKOS_FORCEINLINE_FUNCTION static Status status(const Task<T>& task, const Line& line,
                                                   int column, const PackPosition& position,
                                                   int layer, int part) {
    using L = Log<RealOf<T>>;
    SweepLine<T> one = line.sweep.of_slot(0, column);
    one.flags.overflow |=
        L::is_not_finite(one.largest_row) || L::is_not_finite(one.sides[0].load.plain);
    if (!one.has_doubts(task.problem, 0, line.anchored)) return Status::ok;
    return rare_verdict(SweepLine<T>(one), task.layer(layer, part), PackPosition(position));
  }

 private:
  using Row = Equation<T, 3, K>;
  /// A short block stops at a multiple of this.
  static constexpr int stretch = 4;

  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t low_bits(int count) {
    static_assert(Block::rows <= 32);
    return count >= 32 ? ~0U : (1U << Kokkos::max(count, 0)) - 1;
  }

  /// A pinned row and those past the length say x = 0.
  template <class RowAt>
  KOKKOS_FORCEINLINE_FUNCTION static void take_block(Line& line, const Visit<Item>& visit,
                                                     const RowAt& row) {
    const int left = line.length - visit.range.first;
    const int pinned = line.pinned_row - visit.range.first;
    const std::uint32_t kept = low_bits(left) & ~(low_bits(pinned + 1) ^ low_bits(pinned));
    const std::uint32_t followed = kept & low_bits(left - 1);
    const auto is_skipped = [&](int k) { return k >= stretch && k - (k % stretch) >= visit.range.count; };
    Sweep& sweep = line.sweep;
    sweep.carried = line.carry;
    Carry formulas[Block::rows];
    SPIKELET_UNROLL
    for (int k = 0; k < Block::rows; ++k) {
      if (is_skipped(k)) break;
      Row newer = row(k);
      const bool is_kept = (kept & (1U << k)) != 0;
      newer.a[0] = select((followed & (1U << k)) != 0, newer.a[0], T(0));
      newer.a[1] = select(is_kept, newer.a[1], T(1));
      newer.a[2] = select(is_kept, newer.a[2], T(0));
      SPIKELET_UNROLL
      for (T& side : newer.rhs) side = select(is_kept, side, T(0));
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
        visit.sides[(plane * visit.plane) + k] = item;
      }
    }
  }
};

}  // namespace spikelet::detail::tridiagonal
