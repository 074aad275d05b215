// The test that tells the noise of a singular matrix from a solution. A row of |A||x| over the
// largest |b| is a lower bound of the condition number that no scaling of columns changes. With
// each row divided by its size, it is one that no scaling of rows changes. One row must reach the
// limit in both, so that neither scaling alone is taken for singularity.
#pragma once

#include <spikelet/detail/tridiagonal/edits.hpp>
#include <spikelet/detail/tridiagonal/elimination/profile.hpp>

namespace spikelet::detail::tridiagonal {

/// Of one right-hand side.
template <class V>
class ConditionTest {
  using Real = RealOf<V>;
  using L = Log<Real>;
  using Element = ElementOf<Real>;

 public:
  /// Where all rows sum to zero the matrix is known to be singular, and what is left to ask is
  /// whether x is noise. Then either bound will do, and the noise, a constant, counts once for each
  /// of the `rows`.
  template <int K>
  KOKKOS_FORCEINLINE_FUNCTION ConditionTest(const Profile<Real, K>& whole, int column, Element rows)
      : load_(L::load(whole.load[column])),
        relative_load_(L::load(whole.relative_load[column])),
        least_x_(L::where(whole.anchored, relative_load_, load_ - L::load(whole.largest_row))),
        anchored_(whole.anchored) {
    constexpr Element unit = 1 / singular_condition<Element>;
    weight_ = select(anchored_, Real(+unit), Real(unit * rows));
  }

  /// Whether `fails` can be true, given a bound on |x|. It needs no matrix.
  KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> suspects(const Real& x_bound) const {
    constexpr auto rounding = L::octave / 2;
    return L::less(least_x_, L::of(weight_ * x_bound) - (L::of_one - rounding));
  }

  /// The same from the logarithm of that bound.
  KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> suspects_log(typename L::Value x_bound) const {
    constexpr auto rounding = 3 * (L::octave / 4);
    return L::less(least_x_, (L::of(weight_) - L::of_one) + (x_bound - L::of_one) + rounding);
  }

  template <int N>
  KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> suspects(const V (&x)[N]) const {
    Real sum = magnitude(x[0]);
    SPIKELET_UNROLL_ALWAYS
    for (int k = 1; k < N; ++k) sum += magnitude(x[k]);
    return suspects(sum);
  }

  /// For a partition whose unknowns have been written. Its neighbours' terms are left out.
  KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> fails(const Problem<ElementOf<V>>& problem,
                                              const PackPosition& position, RowRange range) const {
    Rows<V, 1> rows;
    const LineEdits<V> edits(problem, position);
    edits.read(problem, position, range, rows);
    V x[partition_rows];
    Run<V, ElementOf<V>>(problem.x, position, range.begin).read(x, 0, range.count);
    SPIKELET_UNROLL
    for (int k = 0; k < partition_rows; ++k) x[k] = select(edits.has(range.begin + k), x[k], V(0));
    const auto term = [&](const V& entry, const V& unknown) {
      return magnitude(entry * (unknown * weight_));
    };
    V previous(0);
    MaskOf<V> failed = false;
    SPIKELET_UNROLL
    for (int k = 0; k < partition_rows; ++k) {
      if (k >= range.count) break;
      const V next = k + 1 < partition_rows ? x[(k + 1) % partition_rows] : V(0);
      const auto terms = L::of(term(rows.lower[k], previous) + term(rows.diag[k], x[k]) +
                               term(rows.upper[k], next));
      const auto size = L::of(row_size(rows.lower[k], rows.diag[k], rows.upper[k]));
      const MaskOf<V> plain = L::less(load_, terms);
      const MaskOf<V> scaled = L::less(relative_load_, terms - size);
      failed = failed ||
               (!L::vanishes(terms) && ((plain && scaled) || (!anchored_ && (plain || scaled))));
      previous = x[k];
    }
    return failed;
  }

 private:
  typename L::Value load_;
  typename L::Value relative_load_;
  typename L::Value least_x_;
  MaskOf<V> anchored_;
  Real weight_;
};

template <class V>
SPIKELET_RARE_FUNCTION MaskOf<V> shows_singular(ConditionTest<V> test,
                                                Problem<ElementOf<V>> problem,
                                                PackPosition position, RowRange range) {
  return test.fails(problem, position, range);
}

/// What some partitions add to the test of a system that may or may not be anchored.
struct ConditionEvidence {
  static constexpr unsigned fails_loose = 1;
  static constexpr unsigned fails_anchored = 2;
  static constexpr unsigned anchored = 4;

  unsigned bits;

  KOKKOS_FORCEINLINE_FUNCTION ConditionEvidence with(ConditionEvidence other) const {
    return {bits | other.bits};
  }
  KOKKOS_FORCEINLINE_FUNCTION bool shows_singular() const {
    return (bits & ((bits & anchored) != 0 ? fails_anchored : fails_loose)) != 0;
  }
};

/// Of every `step`-th partition from `first` on, once x is written.
template <class T>
SPIKELET_RARE_FUNCTION ConditionEvidence test_partitions(Problem<T> problem, PackPosition position,
                                                         Profile<RealOf<T>> whole, int first,
                                                         int step) {
  ConditionEvidence evidence{whole.anchored ? ConditionEvidence::anchored : 0};
  SPIKELET_NO_UNROLL
  for (int cell = first; cell < count_partitions(problem.rows()); cell += step) {
    const RowRange range = rows_of_partition<true>(problem.rows(), cell);
    if ((evidence.bits & ConditionEvidence::anchored) == 0) {
      Rows<T, 1> rows;
      LineEdits<T>(problem, position).read(problem, position, range, rows);
      if (is_anchored(rows, range.count)) evidence.bits |= ConditionEvidence::anchored;
    }
    // The test of a loose system is needed only while no anchor is known.
    const int cases = (evidence.bits & ConditionEvidence::anchored) != 0 ? 1 : 2;
    SPIKELET_NO_UNROLL
    for (int i = 0; i < cases; ++i) {
      whole.anchored = i == 0;
      if (ConditionTest<T>(whole, 0, problem.whole_rows).fails(problem, position, range))
        evidence.bits |=
            i == 0 ? ConditionEvidence::fails_anchored : ConditionEvidence::fails_loose;
    }
  }
  return evidence;
}

}  // namespace spikelet::detail::tridiagonal
