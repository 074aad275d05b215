// Which pivots are too small, and what takes their place.
#pragma once

#include <spikelet/detail/sparse_lu/kernels/system_group.hpp>

namespace spikelet::detail::lu {

/// About epsilon^(1/2) and epsilon^(3/4).
template <class Real>
inline constexpr Real half_precision = sizeof(Real) == 8 ? Real(0x1p-26) : Real(0x1p-12);
template <class Real>
inline constexpr Real negligible = sizeof(Real) == 8 ? Real(0x1p-39) : Real(0x1p-17);

/// What the analysis chose for one row's pivot.
struct RowPivot {
  int entry;
  int position;
  int deficit;
};

/// A pivot counts as small from its replacement's size down, and is replaced from `least` down.
template <class Sizes>
struct PivotLimits {
  Sizes least;
  Sizes replacement;
};

/// `entry_size` is the pivot's size in the scaled matrix, before elimination. A pivot is too small
/// if it has cancelled, or if it is far below what the analysis saw; neither test changes when the
/// matrix's columns are scaled.
template <class Sizes>
KOKKOS_FORCEINLINE_FUNCTION PivotLimits<Sizes> pivot_limits(PivotSource source, int deficit,
                                                            const Sizes& entry_size) {
  using Real = ElementOf<Sizes>;
  const Real expected = power_of_two<Real>(Kokkos::max(-deficit, -exponent_bias<Real> / 2));
  Sizes least(+smallest_normal<Real>);
  if (source == PivotSource::matching) {
    const Real far_below = expected * epsilon<Real> * epsilon<Real>;
    least = larger(larger(least, Sizes(far_below)), entry_size * Sizes(+negligible<Real>));
  } else if (source == PivotSource::singular_factorization) {
    least = Sizes(expected * negligible<Real>);
  }
  return {least, larger(entry_size, Sizes(expected)) * Sizes(+half_precision<Real>)};
}

template <class V>
KOKKOS_FORCEINLINE_FUNCTION V pivot_reciprocal(const V& pivot) {
  if constexpr (is_complex<V>) {
    return reciprocal(pivot);
  } else {
    return unguarded_reciprocal(pivot);
  }
}

/// The reciprocal of the pivot at `position`, or of its replacement.
template <class Systems, class V>
KOKKOS_FORCEINLINE_FUNCTION V invert_pivot(const Systems& systems, int pack, int position, V pivot,
                                           const V& replacement) {
  const auto small = magnitude(pivot) <= real_part(replacement);
  if (any_of(small)) {
    const auto too_small =
        magnitude(pivot) <= real_part(systems.vector(Vector::solution, pack)[position]);
    pivot = select(too_small, replacement, pivot);
    for (int slot = 0; slot < Systems::slots; ++slot) {
      if (element(small, slot)) systems.count_small_pivot(pack, slot, element(too_small, slot));
    }
  }
  return pivot_reciprocal(pivot);
}

}  // namespace spikelet::detail::lu
