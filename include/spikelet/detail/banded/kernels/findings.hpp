// How rows are scaled, what a solve notes on its way, and the status that follows from it.
#pragma once

#include <spikelet/detail/common/statuses.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

namespace spikelet::detail::banded {

/// The manual's bound on the backward error, in epsilons.
inline constexpr int error_bound = 32;

using detail::larger;
using detail::smaller;

// A device has one instruction for these, where a host has a call.
KOKKOS_FORCEINLINE_FUNCTION float larger(float a, float b) {
  KOKKOS_IF_ON_DEVICE((return Kokkos::fmax(a, b);))
  KOKKOS_IF_ON_HOST((return larger<float>(a, b);))
}
KOKKOS_FORCEINLINE_FUNCTION float smaller(float a, float b) {
  KOKKOS_IF_ON_DEVICE((return Kokkos::fmin(a, b);))
  KOKKOS_IF_ON_HOST((return smaller<float>(a, b);))
}

/// The number that has these `leading_bits`, and no others.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real with_leading_bits(unsigned bits) {
  return Kokkos::bit_cast<Real>(BitsOf<Real>{bits} << ((8 * sizeof(Real)) - 32));
}

// A seat, from 0 to 63, rides in the last bits of its entry's size. One maximum then finds both.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION unsigned pivot_key(const T& entry, int seat) {
  return (leading_bits(magnitude(entry)) | 63U) - seat;
}
KOKKOS_FORCEINLINE_FUNCTION int seat_in_key(unsigned key) { return static_cast<int>(~key & 63U); }

/// The power of two that takes `size` to between 1/2 and 1, as far as there is one.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real scale_for(const Real& size) {
  using Element = ElementOf<Real>;
  constexpr auto field = exponent_field<Element>;
  constexpr auto top = field - (BitsOf<Element>{2} << mantissa_bits<Element>);
  const Real bounded = smaller(size, Real(largest_finite<Element> / 8));
  if constexpr (pack_size<Real> == 1) {
    return Kokkos::bit_cast<Real>(top - (Kokkos::bit_cast<BitsOf<Real>>(bounded) & field));
  } else {
    using Word = typename MaskOf<Real>::Word;
    const auto bits = __builtin_bit_cast(typename MaskOf<Real>::Vector, bounded.items);
    return __builtin_bit_cast(typename Real::Vector, Word{top} - (bits & Word{field}));
  }
}

/// Of a right-hand side and its solution. A size is the sum of a row's or a column's magnitudes.
template <class V>
struct SideFindings {
  using Real = RealOf<V>;
  using Element = ElementOf<Real>;

  Real load = Real(0);           ///< the largest |b|
  Real relative_load = Real(0);  ///< the same with each row scaled to size 1
  MaskOf<V> bad_input = false;
  MaskOf<V> bad_solution = false;
  MaskOf<V> is_noise = false;

  KOKKOS_FORCEINLINE_FUNCTION void note_b(const V& b, const Real& row_size) {
    const Real size = magnitude(b);
    load = larger(load, size);
    relative_load = larger(relative_load, size * scale_for(row_size));
    bad_input = bad_input || !is_finite(size + row_size);
  }

  /// Whether this unknown proves the matrix singular once its rows have size 1.
  KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> is_suspect(const V& x) const {
    return relative_load < over_limit(x);
  }

  /// It must also prove it once the columns have size 1, so that neither scaling alone fails.
  KOKKOS_FORCEINLINE_FUNCTION void test(const V& x, const Real& column_size) {
    is_noise = is_noise || (is_suspect(x) && load < over_limit(x) * column_size);
  }

  KOKKOS_FORCEINLINE_FUNCTION SideFindings joined(const SideFindings& other) const {
    return {larger(load, other.load), larger(relative_load, other.relative_load),
            bad_input || other.bad_input, bad_solution || other.bad_solution,
            is_noise || other.is_noise};
  }

  /// After a zero pivot x may overflow, and the pivot is the cause to report.
  KOKKOS_FORCEINLINE_FUNCTION Status status(int slot, Status of_matrix) const {
    if (element(bad_input, slot)) return Status::not_finite;
    if (of_matrix >= Status::singular) return of_matrix;
    if (element(bad_solution, slot)) return Status::not_finite;
    return element(is_noise, slot) ? Status::singular : of_matrix;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static Real over_limit(const V& x) {
    return magnitude(x) * Real(1 / singular_condition<Element>);
  }
};

/// Of a matrix and its elimination. The pivots and U are those of the scaled rows.
template <class V>
struct MatrixFindings {
  using Real = RealOf<V>;
  using Element = ElementOf<Real>;

  Real largest_row = Real(0);
  Real smallest_row = Real(+largest_finite<Element>);
  Real smallest_pivot = Real(+largest_finite<Element>);
  Real largest_in_u = Real(0);
  MaskOf<V> anchored = false;  ///< some row does not sum to zero

  KOKKOS_FORCEINLINE_FUNCTION void note_row(const Real& size, const V& sum) {
    largest_row = larger(largest_row, size);
    smallest_row = smaller(smallest_row, size);
    anchored = anchored || size * Real(2 * epsilon<Element>) < magnitude(sum);
  }

  KOKKOS_FORCEINLINE_FUNCTION void note_pivot(const V& pivot) {
    smallest_pivot = smaller(magnitude(pivot), smallest_pivot);
  }
  KOKKOS_FORCEINLINE_FUNCTION void note_entry_of_u(const V& entry) {
    largest_in_u = larger(largest_in_u, magnitude(entry));
  }

  /// Scaled columns give rows of unlike sizes too, and then scaling those makes pivots small.
  KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> may_have_scaled_columns() const {
    return smallest_row * Real(256) < largest_row && smallest_pivot * Real(64) < Real(1);
  }

  KOKKOS_FORCEINLINE_FUNCTION MatrixFindings joined(const MatrixFindings& other) const {
    return {larger(largest_row, other.largest_row), smaller(smallest_row, other.smallest_row),
            smaller(smallest_pivot, other.smallest_pivot), larger(largest_in_u, other.largest_in_u),
            anchored || other.anchored};
  }

  /// No row starts with a size over 1, and the backward error rises with the entries of U.
  KOKKOS_FORCEINLINE_FUNCTION Status status(int slot, bool checks_condition) const {
    const Element pivot = element(smallest_pivot, slot);
    if (!is_finite(pivot) || pivot < smallest_normal<Element> ||
        (checks_condition && !element(anchored, slot))) {
      return Status::singular;
    }
    return element(largest_in_u, slot) < error_bound ? Status::ok : Status::inaccurate;
  }
};

/// Gives each lane what all have found.
template <class Group, class Findings>
KOKKOS_FORCEINLINE_FUNCTION void join_lanes(const Group& lanes,
                                            PerLane<Group, Findings>& findings) {
  if constexpr (Group::width > 1) {
    const Findings all =
        lanes.reduce(findings, [](const Findings& a, const Findings& b) { return a.joined(b); });
    lanes.each([&](int lane) { findings[lane] = all; });
  }
}

}  // namespace spikelet::detail::banded
