// What a product asks of its arguments, and the form that they become.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/core/csr.hpp>
#include <spikelet/detail/common/checks.hpp>
#include <spikelet/detail/common/strided.hpp>
#include <spikelet/detail/spmv/forms.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>

namespace spikelet {

/// A `Kokkos::View` of one vector, or of many as (row, vector).
template <class View, class Exec>
concept VectorsIn = ViewIn<View, Exec, 1, 2>;

template <class View, class Exec>
concept VectorsOut = VectorsIn<View, Exec> && !std::is_const_v<typename View::value_type>;

/// All three hold scalars, and y is complex if A or x is.
template <class Matrix, class X, class Y>
concept ScalarProduct =
    ScalarType<typename CsrOf<Matrix>::value_type> && ScalarType<ValueOf<X>> &&
    ScalarType<ValueOf<Y>> &&
    (detail::is_complex<ValueOf<Y>> ||
     !(detail::is_complex<typename CsrOf<Matrix>::value_type> || detail::is_complex<ValueOf<X>>));

/// y, `combine(a, x)` and `reduce(z, z)` all convert to z's type.
template <class Matrix, class X, class Y, class Z, class Combine, class Reduce>
concept GeneralizedProduct =
    std::semiregular<typename CsrOf<Matrix>::value_type> && std::semiregular<ValueOf<X>> &&
    std::semiregular<ValueOf<Z>> &&
    requires(const typename CsrOf<Matrix>::value_type& a, const ValueOf<X>& x, const ValueOf<Y>& y,
             const ValueOf<Z>& z, const Combine& combine, const Reduce& reduce) {
      static_cast<ValueOf<Z>>(y);
      static_cast<ValueOf<Z>>(combine(a, x));
      static_cast<ValueOf<Z>>(reduce(z, z));
    };

/// The same for a semiring's members `combine` and `reduce`.
template <class Matrix, class X, class Y, class Z, class Semiring>
concept SemiringProduct =
    GeneralizedProduct<Matrix, X, Y, Z, decltype(Semiring::combine), decltype(Semiring::reduce)>;

namespace detail::spmv_kernels {

/// Where a set of vectors lies, in bytes.
struct Footprint {
  std::uintptr_t start;
  std::int64_t size;
  std::int64_t extent[2];
  std::int64_t stride[2];

  template <class T>
  Footprint(const Strided<T, 2>& vectors)
      : start(reinterpret_cast<std::uintptr_t>(vectors.data)), size(sizeof(T)) {
    for (int axis = 0; axis < 2; ++axis) {
      extent[axis] = vectors.extent[axis];
      stride[axis] = extent[axis] > 1 ? vectors.stride[axis] * size : 0;
    }
  }

  bool operator==(const Footprint&) const = default;

  std::int64_t bytes() const { return extent[0] * extent[1] * size; }
  std::int64_t reach() const {
    return ((extent[0] - 1) * stride[0]) + ((extent[1] - 1) * stride[1]) + size;
  }

  /// Views with gaps may interleave and share nothing, so those count only if they start alike.
  bool overlaps(const Footprint& other) const {
    if (bytes() == 0 || other.bytes() == 0) return false;
    if (bytes() != reach() || other.bytes() != other.reach()) return start == other.start;
    return start < other.start + other.bytes() && other.start < start + bytes();
  }
};

template <class Pattern>
void check_vectors(std::string_view call, Op op, const Pattern& matrix, const Footprint& x,
                   std::string_view output_name, const Footprint& output) {
  const bool plain = op == Op::plain;
  require_extent(call, "x", "rows", x.extent[0], plain ? matrix.columns : matrix.rows);
  require_extent(call, output_name, "rows", output.extent[0], plain ? matrix.rows : matrix.columns);
  require_extent(call, output_name, "vectors", output.extent[1], x.extent[1]);
  require_range(call, "the distance in bytes between the rows of x", x.stride[0], 0,
                std::numeric_limits<std::uint32_t>::max());
  if (x.overlaps(output)) {
    throw_invalid(call, "x shares memory with " + std::string(output_name) +
                            ", which is written while x is still read");
  }
}

/// Whether these views can hold more than one vector.
template <class X, class Y>
inline constexpr bool may_hold_many = static_cast<int>(X::rank) + static_cast<int>(Y::rank) == 4;

template <class Matrix, class X, class Y>
auto scaled_form(std::string_view call, Op op, const ValueOf<Y>& alpha, const Matrix& matrix,
                 const X& x, const ValueOf<Y>& beta, const Y& y) {
  const ScaledForm<typename Matrix::value_type, ValueOf<X>, ValueOf<Y>> form(alpha, as_input<2>(x),
                                                                             beta, as_output<2>(y));
  check_vectors(call, op, matrix.pattern(), form.x, "y", form.y);
  return form;
}

template <class Matrix, class X, class Y, class Z, class Combine, class Reduce>
auto generalized_form(std::string_view call, Op op, const Matrix& matrix, const X& x, const Y& y,
                      const Z& z, const Combine& combine, const Reduce& reduce) {
  const GeneralizedForm<ValueOf<X>, ValueOf<Y>, ValueOf<Z>, Combine, Reduce> form{
      as_input<2>(x), as_input<2>(y), as_output<2>(z), combine, reduce};
  check_vectors(call, op, matrix.pattern(), form.x, "z", form.z);
  require_extent(call, "y", "rows", form.y.extent[0], form.z.extent[0]);
  require_extent(call, "y", "vectors", form.y.extent[1], form.z.extent[1]);
  const Footprint start(form.y);
  if (start != Footprint(form.z) && start.overlaps(form.z)) {
    throw_invalid(call, "y shares memory with z, but is not the same view");
  }
  return form;
}

}  // namespace detail::spmv_kernels
}  // namespace spikelet
