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

/// Sets the least size and the replacement of one row's pivot. `entry_size` is that pivot's size
/// in the scaled matrix, before elimination. A pivot is too small if it has cancelled, or if it is
/// far below what the analysis saw; neither test changes when the matrix's columns are scaled.
template <class Systems, class Sizes>
KOKKOS_FORCEINLINE_FUNCTION void set_pivot_limits(PivotSource source, const Systems& systems,
                                                  int pack, const RowPivot& pivot,
                                                  const Sizes& entry_size) {
  using V = typename Systems::Pack;
  using Real = RealOf<ElementOf<V>>;
  const Real expected = power_of_two<Real>(Kokkos::max(-pivot.deficit, -exponent_bias<Real> / 2));
  Sizes least(+smallest_normal<Real>);
  if (source == PivotSource::matching) {
    const Real far_below = expected * epsilon<Real> * epsilon<Real>;
    least = larger(larger(least, Sizes(far_below)), entry_size * Sizes(+negligible<Real>));
  } else if (source == PivotSource::singular_factorization) {
    least = Sizes(expected * negligible<Real>);
  }
  systems.vector(Vector::solution, pack)[pivot.position] = V(least);
  systems.vector(Vector::work, pack)[pivot.position] =
      V(larger(entry_size, Sizes(expected)) * Sizes(+half_precision<Real>));
}

/// The reciprocal of the pivot at `position` or, if it is at most its least size, of its
/// replacement. A pivot counts as small from the replacement's size down.
template <class Systems, class V>
KOKKOS_FORCEINLINE_FUNCTION V invert_pivot(const Systems& systems, int pack, int position, V pivot,
                                           const V& replacement) {
  const auto small = magnitude(pivot) <= real_part(replacement);
  if (any_of(small)) {
    const auto too_small =
        magnitude(pivot) <= real_part(systems.vector(Vector::solution, pack)[position]);
    pivot = select(too_small, replacement, pivot);
    for (int slot = 0; slot < Systems::slots; ++slot) {
      FactorState& state = systems.state(pack, slot);
      if (element(small, slot)) Kokkos::atomic_inc(&state.small_pivots);
      if (element(too_small, slot)) Kokkos::atomic_inc(&state.replaced_pivots);
    }
  }
  if constexpr (is_complex<V>) {
    return reciprocal(pivot);
  } else {
    return fast_reciprocal(pivot);
  }
}

}  // namespace spikelet::detail::lu
