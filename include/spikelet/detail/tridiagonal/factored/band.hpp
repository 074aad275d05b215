// The LU factors of one matrix, with row exchanges, and one right-hand side's way through them.
// `W` is 1, or 2 for a periodic matrix: taken in the order 0, m-1, 1, m-2 and so on, its rows are
// those of a band with two diagonals on each side, whose growth is bounded at any length.
#pragma once

#include <spikelet/detail/tridiagonal/sweep/line.hpp>
#include <spikelet/detail/tridiagonal/task.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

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

/// What is known of the whole matrix.
template <class T>
struct alignas(16) BandHead {
  Profile<RealOf<T>> whole;
  Status status;
};

/// A record in the widest words that a device can move it in.
template <class Record>
struct Words {
  using Word = Chunk<std::uint32_t, alignof(Record) / 4>;
  Word words[sizeof(Record) / sizeof(Word)];

  KOKKOS_FORCEINLINE_FUNCTION static Words of(const Record& record) {
    Words own;
    __builtin_memcpy(own.words, &record, sizeof record);
    return own;
  }

  /// From global memory that the kernel does not write.
  KOKKOS_FORCEINLINE_FUNCTION static Words read(const Record* address) {
    if constexpr (!compiles_for_device) return of(*address);
    Words own;
    SPIKELET_UNROLL
    for (std::size_t i = 0; i < sizeof(Record) / sizeof(Word); ++i)
      own.words[i] = load<Reuse::read_only>(reinterpret_cast<const Word*>(address) + i);
    return own;
  }

  KOKKOS_FORCEINLINE_FUNCTION Record record() const {
    const Words own = *this;
    Record result;
    __builtin_memcpy(static_cast<void*>(&result), own.words, sizeof result);
    return result;
  }
};

/// Factors in global memory. There are `W` more steps than rows.
template <class T, int W>
class StoredBand {
 public:
  StoredBand() = default;
  KOKKOS_FORCEINLINE_FUNCTION StoredBand(FactorWord* words, std::int64_t rows)
      : head_(reinterpret_cast<BandHead<T>*>(words)),
        steps_(reinterpret_cast<BandStep<T, W>*>(head_ + 1)),
        formulas_(reinterpret_cast<BandFormula<T, W>*>(steps_ + rows + W)) {}

  static constexpr std::int64_t count_words(std::int64_t rows) {
    return divide_up(
        sizeof(BandHead<T>) + ((rows + W) * (sizeof(BandStep<T, W>) + sizeof(BandFormula<T, W>))),
        sizeof(FactorWord));
  }

  KOKKOS_FORCEINLINE_FUNCTION BandHead<T>& head() const { return *head_; }
  KOKKOS_FORCEINLINE_FUNCTION BandStep<T, W> step(int i) const { return steps_[i]; }
  KOKKOS_FORCEINLINE_FUNCTION BandFormula<T, W> formula(int i) const { return formulas_[i]; }
  KOKKOS_FORCEINLINE_FUNCTION auto step_words(int i) const {
    return Words<BandStep<T, W>>::read(steps_ + i);
  }
  KOKKOS_FORCEINLINE_FUNCTION auto formula_words(int i) const {
    return Words<BandFormula<T, W>>::read(formulas_ + i);
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_step(int i) const { prefetch(steps_ + i); }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_formula(int i) const { prefetch(formulas_ + i); }
  KOKKOS_FORCEINLINE_FUNCTION void set(int i, const BandStep<T, W>& step,
                                       const BandFormula<T, W>& formula) const {
    steps_[i] = step;
    formulas_[i] = formula;
  }

 private:
  BandHead<T>* head_;
  BandStep<T, W>* steps_;
  BandFormula<T, W>* formulas_;
};

/// Calls `body` with the factors of this problem's matrix, which lie at `words`.
template <class T, class Body>
void with_stored_band(const Problem<T>& problem, FactorWord* words, const Body& body) {
  problem.has_lower_corner ? body(StoredBand<T, 2>(words, problem.rows()))
                           : body(StoredBand<T, 1>(words, problem.rows()));
}

/// A right-hand side, or a pack of them. Each row `enter`s in turn, and then they `leave` in
/// reverse.
template <class V, int W>
struct BandLine {
  using T = ElementOf<V>;
  using L = Log<RealOf<V>>;

  V window[2 * W] =
      {};  ///< the carried rows' sides; on the way back the last unknowns, the latest last
  Load<RealOf<V>> load;
  typename L::Value largest_x = L::constant(0);

  /// Returns the right-hand side of the step's formula.
  KOKKOS_FORCEINLINE_FUNCTION V enter(const BandStep<T, W>& step, const V& b) {
    load.include(L::constant(step.size * (typename L::Word{1} << (L::word_bits - 32))),
                 signed_size(b));
    return exchange(step, b);
  }

  /// The same with no note of the load.
  KOKKOS_FORCEINLINE_FUNCTION V exchange(const BandStep<T, W>& step, const V& b) {
    V pivot = window[0];
    V rivals[W];
    SPIKELET_UNROLL_ALWAYS
    for (int i = 0; i < W; ++i) {
      const V rival = i + 1 < W ? window[i + 1] : b;
      const MaskOf<V> exchanged = (step.size & (1 << i)) != 0;
      rivals[i] = select(exchanged, pivot, rival);
      pivot = select(exchanged, rival, pivot);
    }
    SPIKELET_UNROLL_ALWAYS
    for (int i = 0; i < W; ++i) window[i] = rivals[i] - (V(step.multiplier[i]) * pivot);
    return pivot * V(step.inverse);
  }

  template <class Factors>
  KOKKOS_FORCEINLINE_FUNCTION void turn_back(const Factors& factors, int rows) {
    V sides[W];
    SPIKELET_UNROLL_ALWAYS
    for (int i = 0; i < W; ++i) sides[i] = exchange(factors.step(rows + i), V(0));
    SPIKELET_UNROLL_ALWAYS
    for (V& unknown : window) unknown = V(0);
    SPIKELET_UNROLL_ALWAYS
    for (int i = W - 1; i >= 0; --i) leave(factors.formula(rows + i), sides[i]);
  }

  /// Takes what `enter` gave for a row, and returns that row's unknown.
  KOKKOS_FORCEINLINE_FUNCTION V leave(const BandFormula<T, W>& formula, V side) {
    const V x = window[W];
    SPIKELET_UNROLL_ALWAYS
    for (int i = 0; i < 2 * W; ++i) side -= V(formula.a[i]) * window[i];
    SPIKELET_UNROLL_ALWAYS
    for (int i = 0; i + 1 < 2 * W; ++i) window[i] = window[i + 1];
    window[(2 * W) - 1] = side;
    largest_x = L::max(largest_x, L::of(signed_size(x)));
    return x;
  }

  /// What the status of one slot depends on.
  KOKKOS_FORCEINLINE_FUNCTION BandLine<T, W> of_slot(int slot) const {
    BandLine<T, W> one;
    one.load = load.of_slot(slot);
    one.largest_x = L::of_slot(largest_x, slot);
    return one;
  }

  KOKKOS_FORCEINLINE_FUNCTION Profile<RealOf<V>> profile(const BandHead<T>& head) const {
    Profile<RealOf<V>> whole{};
    whole.largest_row = L::store(L::constant(head.whole.largest_row * L::short_unit));
    whole.anchored = head.whole.anchored;
    whole.set_load(0, load);
    return whole;
  }

  KOKKOS_FORCEINLINE_FUNCTION ConditionTest<V> test(const BandHead<T>& head,
                                                    const Problem<T>& problem) const {
    return {profile(head), 0, problem.whole_rows};
  }

  /// After a zero pivot the unknowns may overflow, and the pivot is the cause to report.
  KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> is_not_finite(const BandHead<T>& head) const {
    return L::is_not_finite(head.status == Status::ok ? largest_x : load.plain);
  }

  /// Whether `verdict` can be other than ok.
  KOKKOS_FORCEINLINE_FUNCTION bool has_doubts(const BandHead<T>& head,
                                              const Problem<T>& problem) const {
    return any_of(L::is_not_finite(largest_x) ||
                  (MaskOf<V>(problem.checks_condition) && !L::vanishes(largest_x) &&
                   test(head, problem).suspects_log(largest_x)));
  }

  /// Once x is written.
  KOKKOS_FORCEINLINE_FUNCTION PivotFlags<V> verdict(const BandHead<T>& head,
                                                    const Problem<T>& problem,
                                                    const PackPosition& position) const {
    PivotFlags<V> flags{false, is_not_finite(head)};
    if (!problem.checks_condition) return flags;
    for (std::int64_t cell = 0; cell < count_partitions(problem.rows()); ++cell) {
      flags.singular = flags.singular ||
                       test(head, problem)
                           .fails(problem, position, rows_of_partition<true>(problem.rows(), cell));
    }
    return flags;
  }
};

template <class T, int W>
SPIKELET_RARE_FUNCTION Status rare_verdict(BandLine<T, W> line, BandHead<T> head,
                                           Problem<T> problem, PackPosition position) {
  return line.verdict(head, problem, position).status();
}

/// The status of a system whose x has been written.
template <class T, int W>
KOKKOS_INLINE_FUNCTION Status status_of(const BandLine<T, W>& line, const BandHead<T>& head,
                                        const Problem<T>& problem, const PackPosition& position) {
  if (!line.has_doubts(head, problem)) return head.status;
  return worse(head.status, rare_verdict(line, head, problem, position));
}

/// Worsens the status of a system whose x has been written.
template <class T, int W>
KOKKOS_FORCEINLINE_FUNCTION void settle(const Task<T>& task, const BandLine<T, W>& line,
                                        const BandHead<T>& head, const PackPosition& position,
                                        std::int64_t layer, int part) {
  if (!line.has_doubts(head, task.problem)) return;
  worsen_atomically(task.status(position.inner, position.outer, layer),
                    rare_verdict(line, head, task.layer(layer, part), position));
}

/// Of the system with this number in the order of memory.
KOKKOS_FORCEINLINE_FUNCTION PackPosition position_in(const Batch& batch, std::uint32_t system) {
  const auto inner = static_cast<std::uint32_t>(batch.inner);
  const std::uint32_t outer = system < inner ? 0 : system / inner;
  return {system - (outer * inner), outer};
}

/// Turns b into x in one thread. All the loads of a block of steps start before its first store.
template <int W, class Factors, class T>
KOKKOS_FORCEINLINE_FUNCTION BandLine<T, W> substitute_in_place(const Factors& factors, int rows,
                                                               T* items) {
  constexpr int block = sizeof(T) > 8 ? 2 : (sizeof(T) * W > 8 ? 4 : 8);
  const int whole = rows / block * block;
  const auto item = [&](int first, int k) -> T& {
    return W == 1 || k % 2 == 0 ? items[(first / W) + (k / W)]
                                : items[rows - 1 - (first / W) - (k / W)];
  };
  BandLine<T, W> line;
  T values[block];
  SPIKELET_NO_UNROLL
  for (int first = 0; first < whole; first += block) {
    SPIKELET_UNROLL
    for (int k = 0; k < block; ++k) values[k] = line.enter(factors.step(first + k), item(first, k));
    SPIKELET_UNROLL
    for (int k = 0; k < block; ++k) item(first, k) = values[k];
  }
  SPIKELET_NO_UNROLL
  for (int step = whole; step < rows; ++step) {
    T& own = items[row_at<W>(step, rows)];
    own = line.enter(factors.step(step), own);
  }
  line.turn_back(factors, rows);
  SPIKELET_NO_UNROLL
  for (int step = rows - 1; step >= whole; --step) {
    T& own = items[row_at<W>(step, rows)];
    own = line.leave(factors.formula(step), own);
  }
  SPIKELET_NO_UNROLL
  for (int first = whole - block; first >= 0; first -= block) {
    SPIKELET_UNROLL
    for (int k = block - 1; k >= 0; --k)
      values[k] = line.leave(factors.formula(first + k), item(first, k));
    SPIKELET_UNROLL
    for (int k = 0; k < block; ++k) item(first, k) = values[k];
  }
  return line;
}

}  // namespace spikelet::detail::tridiagonal
