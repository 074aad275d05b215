// Ready semirings for `generalized_spmv` and `SpmvPlan::generalized`.
#pragma once

#include <spikelet/core/scalar.hpp>
#include <spikelet/detail/spmv/operations.hpp>

#include <concepts>
#include <type_traits>

namespace spikelet {

/// The ordinary product, computed in `T`.
template <class T>
struct PlusTimes {
  detail::spmv_kernels::Times<T> combine{};  ///< a * x
  detail::spmv_kernels::Plus<T> reduce{};    ///< the sum
  /// 0, the identity of `reduce`.
  KOKKOS_FUNCTION static constexpr T identity() { return T(0); }
};

/// Shortest paths, computed in `T`. An integer's largest value stands for infinity.
template <class T>
  requires std::is_arithmetic_v<T>
struct MinPlus {
  detail::spmv_kernels::PathLength<T> combine{};    ///< a + x; integers saturate
  detail::spmv_kernels::Extreme<T, true> reduce{};  ///< the least; a NaN comes through
  /// Infinity, the identity of `reduce`.
  KOKKOS_FUNCTION static constexpr T identity() {
    return detail::spmv_kernels::end_of_range<T, true>();
  }
};

/// Most reliable paths, computed in `T`.
template <class T>
  requires std::is_arithmetic_v<T>
struct MaxTimes {
  detail::spmv_kernels::Times<T> combine{};          ///< a * x
  detail::spmv_kernels::Extreme<T, false> reduce{};  ///< the greatest; a NaN comes through
  /// Minus infinity, or an integer's lowest value: the identity of `reduce`.
  KOKKOS_FUNCTION static constexpr T identity() {
    return detail::spmv_kernels::end_of_range<T, false>();
  }
};

/// Reachability: any value but zero is true, and results are 0 or 1.
template <class T = bool>
struct OrAnd {
  detail::spmv_kernels::And<T> combine{};  ///< whether neither a nor x is zero
  detail::spmv_kernels::Or<T> reduce{};    ///< whether either is not zero
  /// 0, the identity of `reduce`.
  KOKKOS_FUNCTION static constexpr T identity() { return T(0); }
};

/// Breadth-first parents: a column j of the row in which neither a nor x[j] is zero, or else -1.
/// A y that is not negative stays. Of several such columns, the same call always gives the same.
template <std::signed_integral T = int>
struct AnyParent {
  detail::spmv_kernels::ColumnIfBoth<T> combine{};     ///< the column, or -1
  detail::spmv_kernels::FirstNotNegative<T> reduce{};  ///< the first that is not negative
  /// -1, the identity of `reduce`.
  KOKKOS_FUNCTION static constexpr T identity() { return T(-1); }
};

}  // namespace spikelet
