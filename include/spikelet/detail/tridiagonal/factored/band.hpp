// The LU factors of one matrix, with row exchanges, and one right-hand side's way through them.
// `W` is 1, or 2 for a periodic matrix: taken in the order 0, m-1, 1, m-2 and so on, its rows are
// those of a band with two diagonals on each side, whose growth is bounded at any length.
#pragma once

#include <spikelet/detail/tridiagonal/sweep/line.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// The row that enters at this step.
template <int W>
KOKKOS_FORCEINLINE_FUNCTION int row_at(int step, int rows) {
  if (W == 1) return step;
  return (step & 1) == 0 ? step >> 1 : rows - 1 - (step >> 1);
}

/// What a step does to a right-hand side.
template <class T, int W>
struct alignas(16) BandStep {
  T inverse;
  T multiplier[W];
  std::int32_t size;  ///< the logarithm of the entering row's, with a low bit for each exchange
};

/// The coefficients of the unknowns after the one that a step eliminates, the farthest first.
template <class T, int W>
struct alignas(2 * W * sizeof(T) < 16 ? 8 : 16) BandFormula {
  T a[2 * W];
};

using FactorWord = Chunk<std::uint32_t, 4>;

/// Where the factors lie. There are `W` more steps than rows.
template <class T>
struct BandFactors {
  struct alignas(16) Head {
    Profile<RealOf<T>> whole;
    Status status;
  };

  FactorWord* words;
  int rows;

  static constexpr std::int64_t count_words(std::int64_t rows) {
    return (sizeof(Head) + ((rows + 2) * (sizeof(BandStep<T, 2>) + sizeof(BandFormula<T, 2>)))) / sizeof(FactorWord);
  }

  KOKKOS_FORCEINLINE_FUNCTION Head& head() const { return *reinterpret_cast<Head*>(words); }
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION BandStep<T, W>* steps() const {
    return reinterpret_cast<BandStep<T, W>*>(&head() + 1);
  }
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION BandFormula<T, W>* formulas() const {
    return reinterpret_cast<BandFormula<T, W>*>(steps<W>() + rows + W);
  }
};

/// A right-hand side, or a pack of them. Each row `enter`s in turn, and then they `leave` in reverse.
template <class V, int W>
struct BandLine {
  using T = ElementOf<V>;
  using L = Log<RealOf<V>>;

  V window[2 * W] = {};  ///< the carried rows' sides; on the way back the last unknowns, the latest last
  Load<RealOf<V>> load;
  typename L::Value largest_x = L::constant(0);

  /// Returns the right-hand side of the step's formula.
  KOKKOS_FORCEINLINE_FUNCTION V enter(const BandStep<T, W>& step, const V& b) {
    load.include(L::constant(step.size * (typename L::Word{1} << (L::word_bits - 32))), magnitude(b));
    V pivot = window[0];
    V rivals[W];
    SPIKELET_UNROLL_ALWAYS
    for (int i = 0; i < W; ++i) {
      const V rival = i + 1 < W ? window[i + 1] : b;
      const bool exchanged = (step.size & (1 << i)) != 0;
      rivals[i] = exchanged ? pivot : rival;
      pivot = exchanged ? rival : pivot;
    }
    SPIKELET_UNROLL_ALWAYS
    for (int i = 0; i < W; ++i) window[i] = rivals[i] - (V(step.multiplier[i]) * pivot);
    return pivot * V(step.inverse);
  }

  KOKKOS_FORCEINLINE_FUNCTION void turn_back(const BandFactors<T>& factors) {
    V sides[W];
    SPIKELET_UNROLL_ALWAYS
    for (int i = 0; i < W; ++i) sides[i] = enter(factors.template steps<W>()[factors.rows + i], V(0));
    SPIKELET_UNROLL_ALWAYS
    for (V& unknown : window) unknown = V(0);
    SPIKELET_UNROLL_ALWAYS
    for (int i = W - 1; i >= 0; --i) leave(factors.template formulas<W>()[factors.rows + i], sides[i]);
  }

  /// Takes what `enter` gave for a row, and returns that row's unknown.
  KOKKOS_FORCEINLINE_FUNCTION V leave(const BandFormula<T, W>& formula, V side) {
    const V x = window[W];
    SPIKELET_UNROLL_ALWAYS
    for (int i = 0; i < 2 * W; ++i) side -= V(formula.a[i]) * window[i];
    SPIKELET_UNROLL_ALWAYS
    for (int i = 0; i + 1 < 2 * W; ++i) window[i] = window[i + 1];
    window[(2 * W) - 1] = side;
    largest_x = L::max(largest_x, L::of(magnitude(x)));
    return x;
  }

  KOKKOS_FORCEINLINE_FUNCTION ConditionTest<V> test(const BandFactors<T>& factors) const {
    Profile<RealOf<V>> whole{};
    for (int slot = 0; slot < pack_size<V>; ++slot) whole.set(0, slot, factors.head().whole);
    whole.set_load(0, load);
    return {whole, 0, static_cast<RealOf<T>>(factors.rows)};
  }

  /// Whether `verdict` can be other than ok.
  KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> has_doubts(const BandFactors<T>& factors, bool checks_condition) const {
    return L::is_not_finite(largest_x) || (MaskOf<V>(checks_condition) && test(factors).suspects_log(largest_x));
  }

  /// Once x is written.
  KOKKOS_INLINE_FUNCTION PivotFlags<V> verdict(const BandFactors<T>& factors, const Problem<T>& problem,
                                               const PackPosition& position) const {
    // After a zero pivot the unknowns may overflow, and the pivot is the cause to report.
    const bool is_regular = factors.head().status == Status::ok;
    PivotFlags<V> flags{false, L::is_not_finite(is_regular ? largest_x : load.plain)};
    for (int cell = 0; problem.checks_condition && cell < count_partitions(factors.rows); ++cell) {
      flags.singular = flags.singular ||
                       shows_singular(test(factors), problem, position, rows_of_partition<true>(factors.rows, cell));
    }
    return flags;
  }
};

}  // namespace spikelet::detail::tridiagonal
