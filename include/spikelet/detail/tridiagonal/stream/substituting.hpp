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
    const auto enter = [&](int k, const T& b) { return down.enter(staged.step(k), b); };
    // Both ways must round alike, and two loops may fuse a complex product differently.
    if (!is_complex<T> && !visit.goes_up) {
      SPIKELET_UNROLL
      for (int k = 0; k < Block::rows; ++k) enter(k, visit.sides[k].items[0]);
    } else {
      replace<true>(visit, !is_complex<T> || visit.goes_up, enter);
      line.band.load.include(down.load);
    }
    SPIKELET_UNROLL
    for (int i = 0; i < W; ++i) line.carry.sides[i] = down.window[i];
    if (!visit.goes_up) return;
    if (visit.is_last) {
      SPIKELET_UNROLL
      for (int i = 0; i < W; ++i) line.band.window[i] = down.window[i];
      line.band.turn_back(staged, visit.range.count);
    }
    replace<false>(visit, true,
                   [&](int k, const T& side) { return line.band.leave(staged.formula(k), side); });
  }

  KOKKOS_FORCEINLINE_FUNCTION static Status status(const Task<T>& task, const Line& line,
                                                   int /*column*/, const PackPosition& position,
                                                   int layer, int part) {
    if (!line.band.has_doubts(line.head, task.problem)) return line.head.status;
    return worse(line.head.status,
                 rare_verdict(line.band, line.head, task.layer(layer, part), position));
  }

 private:
  /// Replaces each item with `step(k, item)`, if it `writes`. All the loads of a stretch start
  /// before its first store.
  template <bool downwards, class Step>
  KOKKOS_FORCEINLINE_FUNCTION static void replace(const Visit<Item>& visit, bool writes,
                                                  const Step& step) {
    constexpr int stretch = sizeof(T) > 8 ? 4 : 8;
    const auto take = [&](int first, auto length) {
      constexpr int count = decltype(length)::value;
      T values[count];
      SPIKELET_UNROLL
      for (int i = 0; i < count; ++i) {
        const int k = downwards ? i : count - 1 - i;
        values[k] = step(first + k, visit.sides[first + k].items[0]);
      }
      SPIKELET_UNROLL
      for (int k = 0; k < count; ++k) {
        if (writes) visit.sides[first + k].items[0] = values[k];
      }
    };
    const int count = visit.range.count;
    int done = 0;
    SPIKELET_NO_UNROLL
    for (; done + stretch <= count; done += stretch)
      take(downwards ? done : count - done - stretch, std::integral_constant<int, stretch>());
    SPIKELET_NO_UNROLL
    for (; done < count; ++done)
      take(downwards ? done : count - done - 1, std::integral_constant<int, 1>());
  }
};

}  // namespace spikelet::detail::tridiagonal
