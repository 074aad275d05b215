// The elimination of whole systems from top to bottom, one in each slot of a pack. With no
// neighbours to leave open it has no spikes: it is a third of the partitions' work, and its growth
// is at most 2 at any length.
#pragma once

#include <spikelet/detail/lanes/arch/fused.hpp>
#include <spikelet/detail/tridiagonal/elimination/condition.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// The carried row stays if its pivot is the larger, or if it would change the next diagonal by
/// less than its size. That is stable under any scaling, where an exchange with a row that is only
/// scaled up is not.
template <class V, int K>
KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> needs_exchange(const Equation<V, 3, K>& carried,
                                                     const Equation<V, 3, K>& newer) {
  using L = Log<RealOf<V>>;
  const auto size = [](const V& entry) { return L::of(signed_size(entry)); };
  const MaskOf<V> is_smaller = has_smaller_pivot(carried, newer);
  const MaskOf<V> vanishes = L::vanishes(size(carried.a[2]));
  const MaskOf<V> changes_little =
      L::less(size(newer.a[2]) - size(newer.a[1]), size(carried.a[2]) - size(carried.a[1]));
  return is_smaller && (vanishes || !changes_little);
}

/// How a sweep makes its exchanges. `blended` spares a device most of the selects: what is left of
/// the loser is a sum of both rows, whichever has won. Its weights are the ratio of the two pivots
/// and 1, so neighbouring rows must not differ by more than the range of the type.
enum class Exchanges : std::uint8_t { none, swapped, blended };

/// A large array on the stack, which the constructor of a complex number would clear.
template <class Array>
union Uninitialised {
  Array items;

  KOKKOS_FORCEINLINE_FUNCTION Uninitialised() {}
};

/// With `K` right-hand sides.
template <class V, int K = 1>
struct SweepLine {
  using L = Log<RealOf<V>>;
  /// Gives an unknown from the two that follow it.
  using Formula = Equation<V, 2, K>;

  struct Side {
    V here = V(0);  ///< on the way back, the unknown that `leave` will return
    V next = V(0);
    Load<RealOf<V>> load;
    RealOf<V> x_bound = RealOf<V>(0);
  };

  /// What is left of the last row to enter. It starts by setting x[-1] to zero.
  Formula carried{{V(0), V(1)}, {}};
  PivotFlags<V> flags;
  typename L::Value largest_row = L::constant(0);
  MaskOf<V> has_grown =
      false;  ///< with no exchanges, a step has changed a diagonal by over twice its size
  Side sides[K];

  /// Takes row k, and returns the formula for x[k-1]. The corners must be zero.
  template <bool exchanges = true, class... Sides>
  KOKKOS_FORCEINLINE_FUNCTION Formula enter(const V& lower, const V& diag, const V& upper,
                                            const Sides&... b) {
    return take<exchanges ? Exchanges::swapped : Exchanges::none>({{upper, diag, lower}, {b...}});
  }

  template <Exchanges exchanges>
  KOKKOS_FORCEINLINE_FUNCTION Formula take(Equation<V, 3, K> newer) {
    auto pivot = equation(carried.rhs, V(0), carried.a[0], carried.a[1]);
    const V upper = newer.a[0];
    const V diag = newer.a[1];
    const V lower = newer.a[2];
    const auto size = L::of(row_size(lower, diag, upper));
    largest_row = L::max(largest_row, size);
    SPIKELET_UNROLL_ALWAYS
    for (int column = 0; column < K; ++column)
      sides[column].load.include(size, signed_size(newer.rhs[column]));
    const Equation<V, 3, K> entering = newer;
    if constexpr (exchanges != Exchanges::none) swap_if(needs_exchange(pivot, newer), pivot, newer);
    const V inverse = invert(pivot.a[2], flags);
    const Formula formula = isolate_by(pivot, inverse);
    if constexpr (exchanges == Exchanges::blended) {
      blend(entering, carried.a[1] * inverse, -lower * inverse);
    } else {
      carried = substitute(formula, newer);
    }
    if constexpr (exchanges == Exchanges::none) {
      has_grown = has_grown || magnitude(diag + diag) < magnitude(lower * formula.a[1]);
    }
    return formula;
  }

  /// Each product is fused in one way, so all loops round alike.
  KOKKOS_FORCEINLINE_FUNCTION void blend(const Equation<V, 3, K>& newer, const V& of_newer,
                                         const V& of_carried) {
    carried.a[1] = multiply_add(of_carried, carried.a[0], of_newer * newer.a[1]);
    carried.a[0] = of_newer * newer.a[0];
    SPIKELET_UNROLL
    for (int column = 0; column < K; ++column) {
      V& side = carried.rhs[column];
      side = multiply_add(of_carried, side, of_newer * newer.rhs[column]);
    }
  }

  /// Follows the last row.
  KOKKOS_FORCEINLINE_FUNCTION void solve_carried() {
    const auto last_formula = isolate(carried, flags);
    SPIKELET_UNROLL_ALWAYS
    for (int column = 0; column < K; ++column) sides[column].here = last_formula.rhs[column];
  }

  /// The same, and notes any NaN or Inf of the input, which has reached that row.
  KOKKOS_FORCEINLINE_FUNCTION void turn_back() {
    solve_carried();
    flags.overflow = flags.overflow || L::is_not_finite(largest_row);
    SPIKELET_UNROLL_ALWAYS
    for (int column = 0; column < K; ++column)
      flags.overflow = flags.overflow || !is_finite(sides[column].here);
  }

  /// Takes what `enter` gave for row k, and returns x[k].
  KOKKOS_FORCEINLINE_FUNCTION V leave(const Formula& formula, int column = 0) {
    Side& side = sides[column];
    const V x = side.here;
    side.here = evaluate(formula, column, side.next, x);
    side.next = x;
    side.x_bound = larger(side.x_bound, magnitude(x));
    return x;
  }

  /// Each unknown enters the next formula, so x[-1] is finite only if all are. After a zero pivot
  /// they may overflow, and the pivot is the cause to report.
  KOKKOS_FORCEINLINE_FUNCTION Status status(int slot, const MaskOf<V>& singular) const {
    const Status found = flags.status(slot);
    if (found != Status::ok) return found;
    return PivotFlags<V>{singular, !is_finite(sides[0].here)}.status(slot);
  }

  /// Whether a status can be other than ok.
  KOKKOS_FORCEINLINE_FUNCTION bool has_doubts(const Problem<ElementOf<V>>& problem,
                                              int column = 0) const {
    const ConditionTest<V> test(profile(column), 0, problem.whole_rows);
    const Side& side = sides[column];
    return any_of(flags.singular || flags.overflow || !is_finite(side.here) ||
                  (MaskOf<V>(problem.checks_condition) && RealOf<V>(0) < side.x_bound &&
                   test.suspects(side.x_bound)));
  }

  /// What the status of one slot and right-hand side depends on.
  KOKKOS_FORCEINLINE_FUNCTION SweepLine<ElementOf<V>> of_slot(int slot, int column = 0) const {
    SweepLine<ElementOf<V>> one;
    one.flags.singular = element(flags.singular, slot);
    one.flags.overflow = element(flags.overflow, slot);
    one.largest_row = L::of_slot(largest_row, slot);
    one.sides[0].here = element(sides[column].here, slot);
    one.sides[0].load = sides[column].load.of_slot(slot);
    one.sides[0].x_bound = element(sides[column].x_bound, slot);
    return one;
  }

  /// The same of two stretches of one system, once all rows have left.
  KOKKOS_FORCEINLINE_FUNCTION void include(const SweepLine& other) {
    flags.singular = flags.singular || other.flags.singular;
    flags.overflow = flags.overflow || other.flags.overflow;
    largest_row = L::max(largest_row, other.largest_row);
    Side& side = sides[0];
    side.here = select(is_finite(side.here), other.sides[0].here, side.here);
    side.load.include(other.sides[0].load);
    side.x_bound = larger(side.x_bound, other.sides[0].x_bound);
  }

  /// As if no row were anchored.
  KOKKOS_FORCEINLINE_FUNCTION Profile<RealOf<V>> profile(int column) const {
    Profile<RealOf<V>> whole{};
    whole.largest_row = L::store(largest_row);
    whole.set_load(0, sides[column].load);
    return whole;
  }

  /// The condition test, once x is written. It reads the matrix and x again only where x is large.
  KOKKOS_INLINE_FUNCTION MaskOf<V> shows_singular(const Problem<ElementOf<V>>& problem,
                                                  const PackPositions<1>& positions) const {
    if (!problem.checks_condition) return false;
    const std::int64_t cells = count_partitions(problem.rows());
    Profile<RealOf<V>> whole = profile(0);
    const auto test = [&] { return ConditionTest<V>(whole, 0, problem.whole_rows); };
    // The first anchor that is found raises the limit.
    for (std::int64_t cell = 0;; ++cell) {
      if (!any_of(test().suspects(sides[0].x_bound))) return false;
      if (cell == cells || !any_of(!whole.anchored)) break;
      const RowRange range = rows_of_partition<true>(problem.rows(), cell);
      Rows<V, 1> rows;
      read_edited_rows(problem, positions, range, rows);
      clear_corners(problem, range, rows);
      whole.anchored = whole.anchored || is_anchored(rows, range.count);
    }
    MaskOf<V> failed = false;
    for (std::int64_t cell = 0; cell < cells; ++cell) {
      failed = failed || tridiagonal::shows_singular(test(), problem, positions.of[0],
                                                     rows_of_partition<true>(problem.rows(), cell));
    }
    return failed;
  }
};

template <class T>
SPIKELET_RARE_FUNCTION Status rare_verdict(const SweepLine<T>& line, const Problem<T>& problem,
                                           const PackPosition& position) {
  return line.status(0, line.shows_singular(problem, PackPositions<1>{{position}}));
}

/// The status of a system whose x has been written.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Status status_of(const SweepLine<T>& line, const Problem<T>& problem,
                                             const PackPosition& position) {
  return line.has_doubts(problem) ? rare_verdict(line, problem, position) : Status::ok;
}

}  // namespace spikelet::detail::tridiagonal
