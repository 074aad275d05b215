// Cuts a tridiagonal matrix at its negligible couplings, and shifts and scales each segment so that
// its eigenvalues lie in (-1, 1). Eigenvalue k belongs to row k's segment, and they ascend in it.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/steps/rotations.hpp>
#include <spikelet/detail/dense/symmetric_eigen/steps/scaling.hpp>

#include <cstdint>
#include <type_traits>

namespace spikelet::detail::eigen {

/// The indices from `first` up to, but without, `end`.
struct Interval {
  int first;
  int end;

  KOKKOS_FORCEINLINE_FUNCTION int size() const { return end - first; }
  KOKKOS_FORCEINLINE_FUNCTION bool holds(int i) const { return first <= i && i < end; }
  KOKKOS_FORCEINLINE_FUNCTION Interval within(Interval other) const {
    return {Kokkos::max(first, other.first), Kokkos::min(end, other.end)};
  }
};

/// What is known of row k, and of eigenvalue k. A narrow `Index` spares scratch memory.
template <class Index>
struct [[gnu::may_alias]] RowState {
  Index first;
  Index end;
  Index exponent;  ///< of the power of two that the segment was divided by
  Index note;      ///< each step's own

  KOKKOS_FORCEINLINE_FUNCTION Interval segment() const { return {first, end}; }
};

/// The tridiagonal matrix's vectors.
template <class R, class Index>
using SegmentVectors = MatrixRef<R, std::conditional_t<sizeof(Index) == 2, int, std::int64_t>>;

template <class R, class Index>
struct Segments {
  int n;
  R* d;
  R* e;
  R* pairs;  ///< d[i] and the square of e[i - 1], side by side
  R* roots;  ///< the eigenvalues, shifted and scaled
  R* residuals;
  RowState<Index>* rows;
  R* values;  ///< each row's shift, and then its eigenvalue

  /// `spare` holds 4 n reals, and `kept` n `RowState`s and n reals.
  KOKKOS_FORCEINLINE_FUNCTION Segments(int size, R* diagonal, R* off_diagonal, R* spare, void* kept)
      : n(size),
        d(diagonal),
        e(off_diagonal),
        pairs(spare),
        roots(spare + (2 * n)),
        residuals(roots + n),
        rows(static_cast<RowState<Index>*>(kept)),
        values(reinterpret_cast<R*>(rows + n)) {}

  KOKKOS_FORCEINLINE_FUNCTION Chunk<R, 2> pair(int i) const {
    return load_chunk<2>(pairs + (2 * i));
  }
};

template <Workers W, class R, class Index>
KOKKOS_FORCEINLINE_FUNCTION void find_segments(const W& workers, const Segments<R, Index>& t) {
  workers.for_each(t.n, [&](int row) {
    R largest = 0;
    for (int i = 0; i < t.n; ++i) {
      largest = larger(largest, larger(magnitude(t.d[i]), magnitude(t.e[i])));
    }
    const R negligible = largest * negligible_ratio<R>();
    Interval own{0, 0};
    R low = t.d[0];
    R high = low;
    R coupling = 0;
    while (true) {
      const R next = magnitude(t.e[own.end++]);
      const bool joined = next > negligible;
      if (!joined && own.end > row) break;
      const R diagonal = t.d[own.end];
      own.first = joined ? own.first : own.end;
      low = joined ? smaller(low, diagonal) : diagonal;
      high = joined ? larger(high, diagonal) : diagonal;
      coupling = joined ? larger(coupling, next) : R(0);
    }
    const R shift = low + ((high - low) / 2);
    const int exponent = scale_exponent(larger(high - shift, shift - low) + (2 * coupling)) + 1;
    t.rows[row] = RowState<Index>{static_cast<Index>(own.first), static_cast<Index>(own.end),
                                  static_cast<Index>(exponent), 0};
    t.values[row] = shift;
    const R factor = power_of_two<R>(-exponent);
    const R before = row > own.first ? t.e[row - 1] * factor : R(0);
    t.pairs[2 * row] = (t.d[row] - shift) * factor;
    t.pairs[(2 * row) + 1] = before * before;
  });
  workers.barrier();
  workers.for_each(t.n, [&](int row) {
    const RowState<Index> state = t.rows[row];
    t.d[row] = t.pairs[2 * row];
    t.e[row] = row + 1 < state.end ? t.e[row] * power_of_two<R>(-state.exponent) : R(0);
  });
}

}  // namespace spikelet::detail::eigen
