// What one thread reduces to an interface before the tree, and finishes after it: a cell. A leaf
// has `cells()` of them in each system, and keeps a `Memory` between the two steps.
#pragma once

#include <spikelet/detail/tridiagonal/elimination/condition.hpp>
#include <spikelet/detail/tridiagonal/elimination/residual.hpp>
#include <spikelet/detail/tridiagonal/spike/access.hpp>
#include <spikelet/detail/tridiagonal/spike/merge.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// What finishing has shown about each right-hand side.
template <class V, int K>
struct Findings {
  MaskOf<V> not_finite[K];
  MaskOf<V> singular[K];
  Residual<RealOf<V>, K> residual;
  bool is_stable;  ///< known beforehand, which spares the residual

  KOKKOS_FORCEINLINE_FUNCTION Status status(int column = 0, int slot = 0) const {
    return PivotFlags<V>{singular[column], not_finite[column]}.status(slot);
  }
};

struct Untested {};

/// A cell is a partition of the caller's rows. The common case is straight-line code: partial
/// pivoting, with a short last partition padded by rows of the identity. Only a `general` leaf has
/// the other eliminations and the residual, and takes corners with any number of rows.
/// Only an `edited` one takes shifts, lengths and a pinned row.
template <class V, int K, bool general = false, bool edited = false>
struct RowLeaf {
  using Value = V;
  using Input = Rows<V, K>;
  using Memory = Interior<V, K>;
  static constexpr int columns = K;
  static constexpr int cell_rows = partition_rows;
  static constexpr bool may_try_quickly = !(general && edited);

  Problem<ElementOf<V>> problem;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t cells() const {
    return count_partitions(problem.rows());
  }
  KOKKOS_FORCEINLINE_FUNCTION bool is_checked() const { return general && problem.checked; }
  /// Whether interfaces have the size 1, and not that of their rows.
  KOKKOS_FORCEINLINE_FUNCTION bool pivots_on_diagonal() const {
    return general && problem.pivoting != Pivoting::partial;
  }

  KOKKOS_FORCEINLINE_FUNCTION void read(const PackPositions<K>& positions, std::int64_t cell,
                                        Input& rows) const {
    const RowRange range = rows_of_partition<!general>(problem.rows(), cell);
    if constexpr (edited) {
      read_edited_rows(problem, positions, range, rows);
    } else {
      read_rows(problem, positions, range, rows);
    }
  }

  template <class Vote = RareVote>
  KOKKOS_INLINE_FUNCTION Reduced<V, K> reduce(Input& rows, std::int64_t cell, Memory& memory,
                                              PivotFlags<V>& flags, Vote vote = {}) const {
    const RowRange range = rows_of_partition<!general>(problem.rows(), cell);
    clear_corners(problem, range, rows);
    Profile<RealOf<V>, K> profile;
    const MaskOf<V> graded = take_profile(rows, range.count, profile, vote.allowed);
    if constexpr (general) {
      if (pivots_on_diagonal()) {
        const bool with_blocks = problem.pivoting == Pivoting::diagonal;
        return {eliminate_on_diagonal(rows, range.count, with_blocks, memory, flags), profile};
      }
    }
    const int count = general ? range.count : partition_rows;
    if constexpr (!Vote::is_rare) {
      return {eliminate_with_exchanges(rows, count, ByVote<V>{graded}, memory, flags), profile};
    } else {
      if (any_of(graded)) [[unlikely]] {
        const auto voted = eliminate_graded(rows, count, graded, flags);
        memory = voted.kept;
        flags = voted.flags;
        return {voted.interface, profile};
      }
      return {eliminate_with_exchanges(rows, count, ByMagnitude{}, memory, flags), profile};
    }
  }

  /// With no vote, whatever the rows.
  template <class Watch>
  KOKKOS_FORCEINLINE_FUNCTION InterfaceRows<V, K> reduce_quickly(Input& rows, std::int64_t cell,
                                                                 Memory& memory,
                                                                 Watch& watch) const {
    const RowRange range = rows_of_partition<!general>(problem.rows(), cell);
    clear_corners(problem, range, rows);
    watch.see(rows, range.count);
    if constexpr (general) {
      if (pivots_on_diagonal()) {
        // Dominant rows never make a 2x2 pivot.
        if (watch.see_dominance(rows) || problem.pivoting == Pivoting::none)
          return eliminate_on_diagonal(rows, range.count, false, memory, watch.pivots);
        return eliminate_on_diagonal(rows, range.count, true, memory, watch.pivots);
      }
    }
    return eliminate_with_exchanges(rows, general ? range.count : partition_rows, ByMagnitude{},
                                    memory, watch.pivots);
  }

  /// `whole` is the profile of the whole system, or `Untested`.
  template <class Whole>
  KOKKOS_INLINE_FUNCTION void finish(const PackPositions<K>& positions, std::int64_t cell,
                                     const Memory& memory, const InterfaceValues<V, K>& values,
                                     const Whole& whole, Findings<V, K>& findings) const {
    const RowRange range = rows_of_partition<!general>(problem.rows(), cell);
    const Unknowns<V, K> unknowns =
        substitute_back(memory, general ? range.count : partition_rows, values);
    SPIKELET_UNROLL
    for (int column = 0; column < K; ++column) {
      const V* x = unknowns.x[column];
      findings.not_finite[column] =
          findings.not_finite[column] || !(is_finite(x[0]) && is_finite(x[1]));
    }
    if constexpr (general) {
      if (problem.checked && !findings.is_stable) {
        Rows<V, K> rows;
        read(positions, cell, rows);
        clear_corners(problem, range, rows);
        findings.residual.include(measure(rows, range.count, values, unknowns));
      }
    }
    if constexpr (edited) {
      write_edited_unknowns(problem, positions, range, unknowns);
    } else {
      write_unknowns(problem, positions, range, unknowns);
    }
    test_condition(positions, range, unknowns, whole, findings);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static void test_condition(const PackPositions<K>& /*positions*/,
                                                         RowRange /*range*/,
                                                         const Unknowns<V, K>& /*unknowns*/,
                                                         Untested /*whole*/,
                                                         Findings<V, K>& /*findings*/) {}

  KOKKOS_FORCEINLINE_FUNCTION void test_condition(const PackPositions<K>& positions, RowRange range,
                                                  const Unknowns<V, K>& unknowns,
                                                  const Profile<RealOf<V>, K>& whole,
                                                  Findings<V, K>& findings) const {
    SPIKELET_UNROLL
    for (int column = 0; column < K; ++column) {
      const ConditionTest<V> test(whole, column, problem.whole_rows);
      if (problem.checks_condition && any_of(test.suspects(unknowns.x[column]))) [[unlikely]] {
        const MaskOf<V> failed = shows_singular(test, problem, positions.of[column], range);
        if (is_checked()) {
          RealOf<V>& mark = findings.residual.singular[column];
          mark = select(failed, RealOf<V>(1), mark);
        } else {
          findings.singular[column] = findings.singular[column] || failed;
        }
      }
    }
  }
};

inline constexpr int interface_words = sizeof(InterfaceRows<double>) / sizeof(double);
inline constexpr int value_words = sizeof(InterfaceValues<double>) / sizeof(double);

/// The neighbouring places that one thread of a device takes on an upper level.
inline constexpr int place_phases = 4;

/// Interface rows or values in global memory.
template <class T>
struct Table {
  T* data = nullptr;
  std::int64_t round_step = 0;  ///< between places of the same phase
  std::int64_t phase_step = 0;
  std::int64_t word_step = 0;

  /// Each place has a record of so many words.
  static Table of_records(T* records, std::int64_t words) {
    return {records, place_phases * words, words, 1};
  }
  /// Each word has a row of its own. Where that is sorted `by_phases`, neighbouring threads above
  /// read neighbouring words.
  static Table of_rows(T* words, std::int64_t places, bool by_phases) {
    if (by_phases) return {words, 1, places / place_phases, places};
    return {words, place_phases, 1, places};
  }

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(std::int64_t place, int word) const {
    const auto own = static_cast<std::uint64_t>(place);
    return data[(own / place_phases * round_step) + (own % place_phases * phase_step) +
                (word * word_step)];
  }
};

/// Where two levels meet. A place's profile is its own on the way up, and its whole system's on
/// the way down.
template <class T>
struct Link {
  Table<T> interfaces{};
  Table<T> values{};
  Profile<RealOf<T>>* profiles = nullptr;
};

/// Calls `body(word, entry)` for one right-hand side's interface, in the order of
/// `InterfaceRows<T>`.
template <class Interface, class Body>
KOKKOS_FORCEINLINE_FUNCTION void each_word(Interface& interface, int column, const Body& body) {
  SPIKELET_UNROLL
  for (int i = 0; i < 2; ++i) {
    const int start = i * interface_words / 2;
    SPIKELET_UNROLL
    for (int end = 0; end < 4; ++end) body(start + end, interface.rows[i].a[end]);
    body(start + 4, interface.rows[i].rhs[column]);
  }
}

/// A cell is the interface of a segment of the level below. Places run over (system, segment).
template <class T>
struct InterfaceLeaf {
  using Value = T;
  using Input = Reduced<T>;
  struct Memory {};
  static constexpr int columns = 1;
  static constexpr int cell_rows = 0;
  static constexpr bool may_try_quickly = true;

  Link<T> below;
  std::int64_t segments;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t cells() const { return segments; }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_checked() { return false; }
  KOKKOS_FORCEINLINE_FUNCTION static bool pivots_on_diagonal() { return false; }

  KOKKOS_FORCEINLINE_FUNCTION void read(const PackPositions<1>& positions, std::int64_t cell,
                                        Input& run) const {
    const std::int64_t place = (positions.of[0].inner * segments) + cell;
    each_word(run.interface, 0, [&](int word, T& entry) { entry = below.interfaces(place, word); });
    run.profile = below.profiles[place];
  }

  template <class Vote>
  KOKKOS_FORCEINLINE_FUNCTION static Reduced<T> reduce(const Input& run, std::int64_t /*cell*/,
                                                       Memory& /*memory*/, PivotFlags<T>& /*flags*/,
                                                       Vote /*vote*/) {
    return run;
  }

  template <class Watch>
  KOKKOS_FORCEINLINE_FUNCTION static InterfaceRows<T> reduce_quickly(const Input& run,
                                                                     std::int64_t /*cell*/,
                                                                     Memory& /*memory*/,
                                                                     Watch& watch) {
    watch.see(run.profile);
    return run.interface;
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(const PackPositions<1>& positions, std::int64_t cell,
                                          const Memory& /*memory*/,
                                          const InterfaceValues<T>& values,
                                          const Profile<RealOf<T>>& whole,
                                          Findings<T, 1>& /*findings*/) const {
    const std::int64_t place = (positions.of[0].inner * segments) + cell;
    SPIKELET_UNROLL
    for (int end = 0; end < value_words; ++end) below.values(place, end) = values.x[0][end];
    below.profiles[place] = whole;
  }
};

/// A cell is two of `Half`'s, merged in registers, so that one team reaches twice as far.
template <class Half>
struct Doubled {
  using Value = typename Half::Value;
  static constexpr int columns = Half::columns;
  static constexpr int cell_rows = 2 * Half::cell_rows;
  static constexpr bool may_try_quickly = Half::may_try_quickly;
  struct Input {
    typename Half::Input left;
    typename Half::Input right;
  };
  struct Memory {
    typename Half::Memory left;
    typename Half::Memory right;
    MergeFactors<Value, columns> factors;
  };

  Half half;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t cells() const { return divide_up(half.cells(), 2); }
  KOKKOS_FORCEINLINE_FUNCTION bool is_checked() const { return half.is_checked(); }
  KOKKOS_FORCEINLINE_FUNCTION bool pivots_on_diagonal() const { return half.pivots_on_diagonal(); }

  // Both halves' loads are in flight before either is used. A missing half repeats the other.
  KOKKOS_FORCEINLINE_FUNCTION void read(const PackPositions<columns>& positions, std::int64_t cell,
                                        Input& input) const {
    half.read(positions, 2 * cell, input.left);
    half.read(positions, (2 * cell) + ((2 * cell) + 1 < half.cells() ? 1 : 0), input.right);
  }

  template <class Vote>
  KOKKOS_FORCEINLINE_FUNCTION Reduced<Value, columns> reduce(Input& input, std::int64_t cell,
                                                             Memory& memory,
                                                             PivotFlags<Value>& flags,
                                                             Vote vote) const {
    const auto left = half.reduce(input.left, 2 * cell, memory.left, flags, vote);
    if ((2 * cell) + 1 == half.cells()) return left;
    const auto right = half.reduce(input.right, (2 * cell) + 1, memory.right, flags, vote);
    return merge(left, right, memory.factors, flags, vote);
  }

  template <class Watch>
  KOKKOS_FORCEINLINE_FUNCTION InterfaceRows<Value, columns> reduce_quickly(Input& input,
                                                                           std::int64_t cell,
                                                                           Memory& memory,
                                                                           Watch& watch) const {
    const auto left = half.reduce_quickly(input.left, 2 * cell, memory.left, watch);
    if ((2 * cell) + 1 == half.cells()) return left;
    const auto right = half.reduce_quickly(input.right, (2 * cell) + 1, memory.right, watch);
    decltype(watch.pivots) pivots;
    const auto whole = merge_interfaces(left, right, ByMagnitude{}, memory.factors, pivots);
    watch.see_merge(pivots, pivots_on_diagonal());
    return whole;
  }

  template <class Whole>
  KOKKOS_FORCEINLINE_FUNCTION void finish(const PackPositions<columns>& positions,
                                          std::int64_t cell, const Memory& memory,
                                          const InterfaceValues<Value, columns>& values,
                                          const Whole& whole,
                                          Findings<Value, columns>& findings) const {
    InterfaceValues<Value, columns> left = values;
    if ((2 * cell) + 1 < half.cells()) {
      InterfaceValues<Value, columns> right;
      split(memory.factors, values, left, right);
      half.finish(positions, (2 * cell) + 1, memory.right, right, whole, findings);
    }
    half.finish(positions, 2 * cell, memory.left, left, whole, findings);
  }
};

template <class Leaf>
inline constexpr bool is_doubled = false;
template <class Half>
inline constexpr bool is_doubled<Doubled<Half>> = true;

template <class Leaf>
KOKKOS_FORCEINLINE_FUNCTION const auto& problem_of_leaf(const Leaf& leaf) {
  if constexpr (is_doubled<Leaf>) {
    return problem_of_leaf(leaf.half);
  } else {
    return leaf.problem;
  }
}

/// A leaf from the fields of its innermost half.
template <class Leaf, class... Fields>
Leaf make_leaf(const Fields&... fields) {
  if constexpr (is_doubled<Leaf>) {
    return {make_leaf<decltype(Leaf::half)>(fields...)};
  } else {
    return {fields...};
  }
}

}  // namespace spikelet::detail::tridiagonal
