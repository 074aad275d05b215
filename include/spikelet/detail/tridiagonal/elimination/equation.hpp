// Short equations in registers, and the steps of Gaussian elimination on them. `V` is a scalar or
// a pack of them, and `K` is the number of right-hand sides that share the coefficients.
#pragma once

#include <spikelet/detail/common/arithmetic.hpp>
#include <spikelet/detail/common/statuses.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// a[0] x[0] + ... + a[N-1] x[N-1] = rhs. The last unknown is the next to be eliminated.
template <class V, int N, int K>
struct Equation {
  V a[N];
  V rhs[K];
};

/// The four unknowns through which a run of rows meets the rest: its own first and last, and
/// their outer neighbours.
enum End : std::uint8_t { before, first, last, after };

/// What is left of a run of rows once its interior is eliminated: its interface.
template <class V, int K = 1>
struct InterfaceRows {
  Equation<V, 4, K> rows[2];
};

/// The values of a run's four unknowns.
template <class V, int K = 1>
struct InterfaceValues {
  V x[K][4];
};

/// What went wrong with the pivots so far.
template <class V>
struct PivotFlags {
  MaskOf<V> singular = false;
  MaskOf<V> overflow = false;

  KOKKOS_FORCEINLINE_FUNCTION bool any() const { return any_of(singular || overflow); }
  KOKKOS_FORCEINLINE_FUNCTION Status status(int slot = 0) const {
    if (element(overflow, slot)) return Status::not_finite;
    return element(singular, slot) ? Status::singular : Status::ok;
  }
};

/// A zero pivot gives 0, so that a NaN in the answer always means bad input or an overflow.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V invert(const V& pivot, PivotFlags<V>& flags) {
  using Real = RealOf<V>;
  constexpr auto least = smallest_normal<ElementOf<V>>;
  constexpr auto most = 1 / least;
  const Real size = magnitude(pivot);
  const MaskOf<V> vanishes = size < Real(least);
  flags.singular = flags.singular || vanishes;
  flags.overflow = flags.overflow || size >= Real(most);
  if constexpr (is_complex<V>) {
    return select(vanishes, V(0), reciprocal(pivot));
  } else if constexpr (pack_size<V> > 1) {
    // A `select` would become a masked division, which waits for the comparison.
    using Bits = typename MaskOf<V>::Vector;
    const auto bits = [](const V& value) { return __builtin_bit_cast(Bits, value.items); };
    const Bits is_under = (bits(size) - bits(V(least))) >> ((8 * sizeof(least)) - 1);
    return __builtin_bit_cast(typename V::Vector, bits(V(1) / pivot) & ~is_under);
  } else {
    return select(vanishes, V(0), unguarded_reciprocal(pivot));
  }
}

template <class V, int K, class... Coefficients>
KOKKOS_FORCEINLINE_FUNCTION auto equation(const V (&rhs)[K], const Coefficients&... a) {
  Equation<V, sizeof...(a), K> result{{a...}, {}};
  SPIKELET_UNROLL
  for (int column = 0; column < K; ++column) result.rhs[column] = rhs[column];
  return result;
}

template <class V>
KOKKOS_FORCEINLINE_FUNCTION void swap_values_if(const MaskOf<V>& condition, V& p, V& q) {
  const V old_p = p;
  const V old_q = q;
  p = select(condition, old_q, old_p);
  q = select(condition, old_p, old_q);
}

template <class V, int N, int K>
KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> swap_if(const MaskOf<V>& condition, Equation<V, N, K>& p,
                                              Equation<V, N, K>& q) {
  SPIKELET_UNROLL
  for (int i = 0; i < N; ++i) swap_values_if(condition, p.a[i], q.a[i]);
  SPIKELET_UNROLL
  for (int column = 0; column < K; ++column) {
    swap_values_if(condition, p.rhs[column], q.rhs[column]);
  }
  return condition;
}

/// The formula x[N-1] = rhs - a[0] x[0] - ... - a[N-2] x[N-2], given 1 / a[N-1].
template <class V, int N, int K>
KOKKOS_FORCEINLINE_FUNCTION Equation<V, N - 1, K> isolate_by(const Equation<V, N, K>& pivot,
                                                             const V& inverse) {
  Equation<V, N - 1, K> formula;
  SPIKELET_UNROLL
  for (int i = 0; i < N - 1; ++i) formula.a[i] = pivot.a[i] * inverse;
  SPIKELET_UNROLL
  for (int column = 0; column < K; ++column) formula.rhs[column] = pivot.rhs[column] * inverse;
  return formula;
}

/// `pivots` is a `PivotFlags`, or another record of them with an `invert` of its own.
template <class V, int N, int K, class Pivots>
KOKKOS_FORCEINLINE_FUNCTION Equation<V, N - 1, K> isolate(const Equation<V, N, K>& pivot,
                                                          Pivots& pivots) {
  return isolate_by(pivot, invert(pivot.a[N - 1], pivots));
}

/// `row` with `formula` in place of its last unknown.
template <class V, int N, int K>
KOKKOS_FORCEINLINE_FUNCTION Equation<V, N, K> substitute(const Equation<V, N, K>& formula,
                                                         const Equation<V, N + 1, K>& row) {
  Equation<V, N, K> result;
  SPIKELET_UNROLL
  for (int i = 0; i < N; ++i) result.a[i] = row.a[i] - (row.a[N] * formula.a[i]);
  SPIKELET_UNROLL
  for (int column = 0; column < K; ++column) {
    result.rhs[column] = row.rhs[column] - (row.a[N] * formula.rhs[column]);
  }
  return result;
}

template <class V, int N, int K, class... Values>
  requires(sizeof...(Values) == N)
KOKKOS_FORCEINLINE_FUNCTION V evaluate(const Equation<V, N, K>& formula, int column,
                                       const Values&... values) {
  const V x[N] = {values...};
  V result = formula.rhs[column];
  SPIKELET_UNROLL
  for (int i = 0; i < N; ++i) result -= formula.a[i] * x[i];
  return result;
}

}  // namespace spikelet::detail::tridiagonal
