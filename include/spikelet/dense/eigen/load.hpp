// Copies the input in, scaled by a power of two so that no square overflows or is lost.
#pragma once

#include <spikelet/dense/eigen/work.hpp>

namespace spikelet::detail::eigen {

/// Brings the largest entry near 1. A matrix that is not finite becomes zero, which ends at once.
template <class R>
class Scaling {
 public:
  Scaling() = default;

  /// From the `entry_size` of the largest entry in each row.
  KOKKOS_FORCEINLINE_FUNCTION Scaling(const R* row_sizes, int n) {
    R largest = constant<R>(0);
    for (int i = 0; i < n; ++i) largest = larger(largest, row_sizes[i]);
    const auto power = [&](int sign) {
      return make_pack<R>([&](int slot) {
        return power_of_two<FloatOf<R>>(sign * scale_exponent(element(largest, slot)));
      });
    };
    factor_ = power(-1);
    inverse_ = power(1);
    finite_ = is_finite(largest);
  }

  template <class V>
  KOKKOS_FORCEINLINE_FUNCTION V apply(const V& x) const {
    return select(finite_, V(x * factor_), constant<V>(0));
  }
  KOKKOS_FORCEINLINE_FUNCTION FloatOf<R> undo(const R& x, int slot) const {
    return element(x, slot) * element(inverse_, slot);
  }
  KOKKOS_FORCEINLINE_FUNCTION bool was_finite(int slot) const { return element(finite_, slot); }

 private:
  R factor_;
  R inverse_;
  MaskOf<R> finite_;
};

/// Fills both triangles from `entry(row, column)`, which is asked only for the chosen one and may
/// read the working matrix itself.
template <class Crew, class Work, class Entry>
KOKKOS_FORCEINLINE_FUNCTION auto load_matrix(const Crew& crew, const Work& work, bool upper,
                                             const Entry& entry) {
  using V = typename Work::V;
  using R = typename Work::R;
  constexpr int ahead = Work::Blocks::ahead;
  const int n = work.n;
  crew.spread(n, [&](int row) {
    // Neighbouring threads stay in one column, whichever the triangle.
    const auto column = [&](int i) { return upper ? n - 1 - i : i; };
    R largest = constant<R>(0);
    stream<ahead>(
        upper ? n - row : row + 1, [&](int i) { return entry(row, column(i)); },
        [&](int i, V x) {
          if (is_complex<V> && column(i) == row) x = V(real_part(x));
          largest = larger(largest, entry_size(x));
          work.a(row, column(i)) = x;
          work.a(column(i), row) = conjugate(x);
        });
    work.d[row] = largest;
  });
  crew.sync();
  const Scaling<R> scaling(work.d, n);
  crew.spread(Work::padded(n), [&](int row) {
    const bool real_row = rows_at_once<typename Work::Matrix> == 1 || row < n;
    stream<ahead>(
        n, [&](int column) { return real_row ? work.a(row, column) : constant<V>(0); },
        [&](int column, const V& x) { work.a(row, column) = scaling.apply(x); });
  });
  crew.sync();
  return scaling;
}

/// Fills d and e from `diagonal(i)` and `off_diagonal(i)`.
template <class Crew, class Work, class Diagonal, class OffDiagonal>
KOKKOS_FORCEINLINE_FUNCTION auto load_tridiagonal(const Crew& crew, const Work& work,
                                                  const Diagonal& diagonal,
                                                  const OffDiagonal& off_diagonal) {
  using R = typename Work::R;
  R* row_sizes = reinterpret_cast<R*>(work.spare);
  crew.spread(work.n, [&](int i) {
    work.d[i] = diagonal(i);
    work.e[i] = off_diagonal(i);
    row_sizes[i] = larger(entry_size(work.d[i]), entry_size(work.e[i]));
  });
  crew.sync();
  const Scaling<R> scaling(row_sizes, work.n);
  crew.spread(work.n, [&](int i) {
    work.d[i] = scaling.apply(work.d[i]);
    work.e[i] = scaling.apply(work.e[i]);
  });
  crew.sync();
  return scaling;
}

template <class Crew, class Work>
KOKKOS_FORCEINLINE_FUNCTION void load_identity(const Crew& crew, const Work& work) {
  crew.spread(Work::padded(work.n), [&](int row) {
    for (int column = 0; column < work.n; ++column) {
      work.a(row, column) = constant<typename Work::V>(row == column ? 1 : 0);
    }
  });
  crew.sync();
}

}  // namespace spikelet::detail::eigen
