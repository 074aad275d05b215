// A streamed right-hand side's way through the stored factors of one matrix.
#pragma once

#include <spikelet/detail/tridiagonal/factored/band.hpp>
#include <spikelet/detail/tridiagonal/stream/kernel.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

template <class T, int W, class BlockType>
struct Substituting {
  using Value = T;
  using Block = BlockType;
  using Item = Chunk<T, 1>;
  static constexpr int columns = 1;
  static constexpr int planes = 1;
  static constexpr int ends = W;
  static constexpr bool pairs = false;
  static constexpr bool takes_lengths = false;

  struct Carry {
    T sides[W];
  };

  struct Line {
    BandLine<T, W> band;
    Carry carry;
    BandHead<T> head;
    int length;
  };

  /// The factors of a block in scratch memory, and the steps that may follow the last row.
  struct Staged {
    BandStep<T, W> steps[Block::rows + W];
    BandFormula<T, W> formulas[Block::rows + W];

    KOKKOS_FORCEINLINE_FUNCTION BandStep<T, W> step(int k) const { return read_record(steps + k); }
    KOKKOS_FORCEINLINE_FUNCTION BandFormula<T, W> formula(int k) const {
      return read_record(formulas + k);
    }
  };

  StoredBand<T, W> factors;

  KOKKOS_FORCEINLINE_FUNCTION static int matrix_bytes(const StreamGrid& /*grid*/) {
    return sizeof(Staged);
  }
  KOKKOS_FORCEINLINE_FUNCTION static Carry first_carry() { return {}; }

  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION void start(const Problem<T>& problem, const StreamGrid& /*grid*/,
                                         const Tile& /*tile*/, Line& line) const {
    line.head = factors.head();
    line.length = static_cast<int>(problem.rows());
  }

  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION void copy_matrix(const Problem<T>& /*problem*/,
                                               const StreamGrid& /*grid*/, const Tile& tile,
                                               const Line& /*line*/, BlockRange range,
                                               char* matrix) const {
    auto& staged = *reinterpret_cast<Staged*>(matrix);
    SPIKELET_NO_UNROLL
    for (int k = tile.thread; k < range.count + W; k += Tile::together * Block::rows)
      factors.start_copies(range.first + k, staged.steps[k], staged.formulas[k]);
  }

  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION static void visit(const Problem<T>& /*problem*/,
                                                const StreamGrid& /*grid*/, const Tile& /*tile*/,
                                                Line& line, const Visit<Item>& visit) {
    const auto& staged = *reinterpret_cast<const Staged*>(visit.matrix);
    BandLine<T, W> down;
    SPIKELET_UNROLL
    for (int i = 0; i < W; ++i) down.window[i] = line.carry.sides[i];
    const auto item = [&](int k) -> T& { return visit.sides[k].items[0]; };
    const auto enter = [&](int k) { return down.enter(staged.step(k), item(k)); };
    // Both ways must round alike, and two loops may fuse a complex product differently.
    const bool is_unwatched = !is_complex<T> && !visit.goes_up;
    const int count = visit.range.count;
    const auto hand_on = [&] {
      SPIKELET_UNROLL
      for (int i = 0; i < W; ++i) line.carry.sides[i] = down.window[i];
    };
    const auto turn = [&] {
      line.band.load.include(down.load);
      if (!visit.is_last) return;
      SPIKELET_UNROLL
      for (int i = 0; i < W; ++i) line.band.window[i] = down.window[i];
      line.band.turn_back(staged, count);
    };
    if (is_unwatched) {
      SPIKELET_UNROLL
      for (int k = 0; k < Block::rows; ++k) enter(k);
      hand_on();
    } else if (count < Block::rows) {
      SPIKELET_UNROLL_BY_FOUR
      for (int k = 0; k < count; ++k) item(k) = enter(k);
      turn();
      SPIKELET_UNROLL_BY_FOUR
      for (int k = count - 1; k >= 0; --k) item(k) = line.band.leave(staged.formula(k), item(k));
    } else {
      T sides[Block::rows];
      SPIKELET_UNROLL
      for (int k = 0; k < Block::rows; ++k) sides[k] = enter(k);
      hand_on();
      if (!visit.goes_up) return;
      turn();
      // A store would hold up the loads of the factors that follow it.
      SPIKELET_UNROLL
      for (int k = Block::rows - 1; k >= 0; --k)
        sides[k] = line.band.leave(staged.formula(k), sides[k]);
      SPIKELET_UNROLL
      for (int k = 0; k < Block::rows; ++k) item(k) = sides[k];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Finding<T> finding(const Problem<T>& problem, const Line& line,
                                                        int /*column*/) {
    const Status status =
        line.band.is_not_finite(line.head) ? Status::not_finite : line.head.status;
    return {status, status == Status::ok && line.band.has_doubts(line.head, problem),
            line.band.profile(line.head)};
  }
};

}  // namespace spikelet::detail::tridiagonal
