// The two forms of the product. Each says how an entry becomes a term, how terms join, and what
// becomes of a row's sum.
#pragma once

#include <spikelet/detail/common/arithmetic.hpp>
#include <spikelet/detail/common/special_values.hpp>
#include <spikelet/detail/common/strided.hpp>
#include <spikelet/detail/lanes/arch/cache_hints.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

#include <cstdint>
#include <type_traits>

namespace spikelet::detail::spmv_kernels {

/// A `combine` that needs an entry's row and column too.
template <class Combine, class Value, class X>
concept TakesPosition =
    !requires(const Combine& combine, const Value& a, const X& x) { combine(a, x); };

template <class Reduce, class Z>
concept HasTerminal = requires(const Reduce& reduce, const Z& z) { reduce.is_terminal(z); };

template <class T>
Strided<T, 2> some_vectors(Strided<T, 2> vectors, std::int64_t first, std::int64_t count) {
  if (vectors.extent[0] > 0) vectors.data += first * vectors.stride[1];
  vectors.extent[1] = count;
  return vectors;
}

/// z = reduce(y, combine(A, x))
template <class X, class Y, class Z, class Combine, class Reduce>
struct GeneralizedForm {
  using Factor = X;
  using Sum = Z;
  Strided<const X, 2> x;
  Strided<const Y, 2> y;
  Strided<Z, 2> z;
  Combine combine;
  Reduce reduce;

  template <class Value>
  static constexpr bool takes_position = TakesPosition<Combine, Value, X>;

  GeneralizedForm of_vectors(std::int64_t first, std::int64_t count) const {
    return {some_vectors(x, first, count), some_vectors(y, first, count),
            some_vectors(z, first, count), combine, reduce};
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Z term(const Value& value, const X& factor,
                                     [[maybe_unused]] std::int64_t row,
                                     [[maybe_unused]] std::int64_t column) const {
    if constexpr (takes_position<Value>) {
      return static_cast<Z>(combine(value, factor, row, column));
    } else {
      return term(value, factor);
    }
  }
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Z term(const Value& value, const X& factor) const {
    return static_cast<Z>(combine(value, factor));
  }
  KOKKOS_FORCEINLINE_FUNCTION Z join(const Z& a, const Z& b) const {
    return static_cast<Z>(reduce(a, b));
  }
  /// Whether no further term can change this sum.
  KOKKOS_FORCEINLINE_FUNCTION bool is_terminal([[maybe_unused]] const Z& sum) const {
    if constexpr (HasTerminal<Reduce, Z>) {
      return reduce.is_terminal(sum);
    } else {
      return false;
    }
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_row(std::int64_t row, std::int64_t vector) const {
    prefetch(&y(row, vector));
  }
  KOKKOS_FORCEINLINE_FUNCTION void finish(std::int64_t row, std::int64_t vector,
                                          const Z& sum) const {
    z(row, vector) = join(static_cast<Z>(y(row, vector)), sum);
  }
  KOKKOS_FORCEINLINE_FUNCTION void finish_empty(std::int64_t row, std::int64_t vector) const {
    z(row, vector) = static_cast<Z>(y(row, vector));
  }
};

/// y = alpha A x + beta y, in the highest precision among the three.
template <class Value, class X, class Y>
struct ScaledForm {
  using Real = std::common_type_t<RealOf<Value>, RealOf<X>, RealOf<Y>>;
  template <class T>
  using Raised = std::conditional_t<is_complex<T>, Kokkos::complex<Real>, Real>;
  using Factor = X;
  using Sum = Raised<Y>;

  Strided<const X, 2> x;
  Strided<Y, 2> y;
  Sum alpha;
  Sum beta;
  bool reads_y;

  ScaledForm(const Y& alpha_value, const Strided<const X, 2>& input, const Y& beta_value,
             const Strided<Y, 2>& output)
      : x(input), y(output), alpha(alpha_value), beta(beta_value), reads_y(!is_zero(beta_value)) {}

  template <class>
  static constexpr bool takes_position = false;

  ScaledForm of_vectors(std::int64_t first, std::int64_t count) const {
    ScaledForm some = *this;
    some.x = some_vectors(x, first, count);
    some.y = some_vectors(y, first, count);
    return some;
  }

  KOKKOS_FORCEINLINE_FUNCTION Sum term(const Value& value, const X& factor) const {
    return Sum(Raised<Value>(value) * Raised<X>(factor));
  }
  KOKKOS_FORCEINLINE_FUNCTION Sum join(const Sum& a, const Sum& b) const { return a + b; }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_row(std::int64_t row, std::int64_t vector) const {
    if (reads_y) prefetch(&y(row, vector));
  }
  KOKKOS_FORCEINLINE_FUNCTION void finish(std::int64_t row, std::int64_t vector,
                                          const Sum& sum) const {
    Y& target = y(row, vector);
    target = Y(reads_y ? (alpha * sum) + (beta * Sum(target)) : alpha * sum);
  }
  KOKKOS_FORCEINLINE_FUNCTION void finish_empty(std::int64_t row, std::int64_t vector) const {
    Y& target = y(row, vector);
    target = reads_y ? Y(beta * Sum(target)) : Y(0);
  }
};

}  // namespace spikelet::detail::spmv_kernels
