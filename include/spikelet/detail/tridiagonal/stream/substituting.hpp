// A streamed right-hand side's way through the stored factors of one matrix.
#pragma once

#include <spikelet/detail/tridiagonal/factored/band.hpp>
#include <spikelet/detail/tridiagonal/stream/kernel.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// Its items have `Parts` parts.
template <class T, int W, int Parts, class BlockType>
struct Substituting {
  using Value = T;
  using Block = BlockType;
  using Item = Chunk<T, Parts>;
  using StepWords = Words<BandStep<T, W>>;
  using FormulaWords = Words<BandFormula<T, W>>;
  static constexpr int planes = 1;
  static constexpr int ends = W;
  static constexpr bool takes_lengths = false;

  struct Carry {
    T sides[Parts][W];
  };

  struct Line {
    StoredBand<T, W> factors;
    int length;
    BandLine<T, W> parts[Parts] = {};
    Carry carry{};

    /// Idle steps follow the factors.
    KOKKOS_FORCEINLINE_FUNCTION BandStep<T, W> step(int i) const {
      return i < length + W ? factors.step(i) : idle_step();
    }
    KOKKOS_FORCEINLINE_FUNCTION BandFormula<T, W> formula(int i) const {
      return i < length + W ? factors.formula(i) : BandFormula<T, W>{};
    }
  };

  struct Staged {
    StepWords steps[Block::rows];
    FormulaWords formulas[Block::rows];
  };

  /// The factors of one row. A lane reads one of each block, and all find them in scratch memory.
  struct Matrix {
    static constexpr std::size_t shared_bytes = sizeof(Staged);

    StepWords step;
    FormulaWords formula;

    template <class Tile>
    KOKKOS_FORCEINLINE_FUNCTION void read(const Problem<T>& /*problem*/, const StreamGrid& /*grid*/,
                                          const Tile& tile, const Line& line, BlockRange range) {
      const int i = Kokkos::min(range.first + tile.step(), line.length + W - 1);
      step = line.factors.step_words(i);
      formula = line.factors.formula_words(i);
    }

    template <class Group, class OwnOf>
    KOKKOS_FORCEINLINE_FUNCTION static void arrange(const Problem<T>& /*problem*/,
                                                    const StreamGrid& /*grid*/, const Group& lanes,
                                                    const Visit& visit, const OwnOf& own_of) {
      auto& staged = *reinterpret_cast<Staged*>(visit.scratch);
      lanes.each([&](int lane) {
        if (lane >= Block::rows) return;
        const bool is_idle = lane >= visit.range.count + W;
        staged.steps[lane] = is_idle ? StepWords::of(idle_step()) : own_of(lane).step;
        staged.formulas[lane] = is_idle ? FormulaWords{} : own_of(lane).formula;
      });
      lanes.barrier();
    }
  };

  StoredBand<T, W> factors;

  KOKKOS_FORCEINLINE_FUNCTION static Carry first_carry() { return {}; }

  template <class Origins>
  KOKKOS_FORCEINLINE_FUNCTION Line start(const Problem<T>& problem, const StreamGrid& /*grid*/,
                                         const Origins& /*origins*/) const {
    return Line{factors, static_cast<int>(problem.rows())};
  }

  KOKKOS_FORCEINLINE_FUNCTION static void visit(const Problem<T>& /*problem*/, const Visit& visit,
                                                Line& line, const Matrix& /*matrix*/,
                                                Item (&sides)[1][Block::rows]) {
    const auto& staged = *reinterpret_cast<const Staged*>(visit.scratch);
    const int count = visit.range.count;
    const auto each_carried = [&](const auto& body) {
      each_part([&](int part) {
        SPIKELET_UNROLL
        for (int i = 0; i < W; ++i) body(part, i);
      });
    };
    BandLine<T, W> down[Parts];
    const auto enter = [&](int k) {
      const BandStep<T, W> step = staged.steps[k].record();
      Item item = sides[0][k];
      each_part([&](int part) { item.items[part] = down[part].enter(step, item.items[part]); });
      return item;
    };
    const auto hand_on = [&] {
      each_carried([&](int part, int i) { line.carry.sides[part][i] = down[part].window[i]; });
    };
    each_carried([&](int part, int i) { down[part].window[i] = line.carry.sides[part][i]; });
    // Both ways must round alike, and two loops may fuse a complex product differently.
    if (!is_complex<T> && !visit.goes_up) {
      each_row<Block>(enter);
      return hand_on();
    }
    if (count < Block::rows) {
      each_row<Block>([&](int k) {
        if (k >= count) sides[0][k] = Item{};
      });
    }
    each_row<Block>(count, [&](int k) { sides[0][k] = enter(k); });
    hand_on();
    if (!visit.goes_up) return;
    each_part([&](int part) { line.parts[part].load.include(down[part].load); });
    if (visit.is_last) {
      const int end = visit.range.first + (divide_up(count, Block::stretch) * Block::stretch);
      each_carried([&](int part, int i) { line.parts[part].window[i] = down[part].window[i]; });
      each_part([&](int part) { line.parts[part].turn_back(line, end); });
    }
    each_row<Block, true>(count, [&](int k) {
      const BandFormula<T, W> formula = staged.formulas[k].record();
      each_part([&](int part) {
        T& item = sides[0][k].items[part];
        item = line.parts[part].leave(formula, item);
      });
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION static Finding<T> finding(const Problem<T>& problem, const Line& line,
                                                        int part) {
    const BandHead<T> head = line.factors.head();
    const BandLine<T, W>& own = line.parts[part];
    const Status status = own.is_not_finite(head) ? Status::not_finite : head.status;
    return {status, status == Status::ok && own.has_doubts(head, problem), own.profile(head)};
  }

 private:
  /// It does nothing, and adds no load.
  KOKKOS_FORCEINLINE_FUNCTION static BandStep<T, W> idle_step() {
    return {T(0), {}, Log<RealOf<T>>::of_largest & -(1 << W)};
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void each_part(const Body& body) {
    SPIKELET_UNROLL
    for (int part = 0; part < Parts; ++part) body(part);
  }
};

}  // namespace spikelet::detail::tridiagonal
