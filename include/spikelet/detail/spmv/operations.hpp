// The operations of the ready semirings.
#pragma once

#include <spikelet/detail/common/special_values.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace spikelet::detail::spmv_kernels {

template <class T>
inline constexpr T highest = std::numeric_limits<T>::max();
template <std::floating_point T>
inline constexpr T highest<T> = infinity<float>;

template <class T>
inline constexpr T lowest = std::numeric_limits<T>::lowest();
template <std::floating_point T>
inline constexpr T lowest<T> = -infinity<float>;

/// One of those two, in a form that a compiler under -ffast-math cannot drop for being infinite.
template <class T, bool Highest>
KOKKOS_FORCEINLINE_FUNCTION constexpr T end_of_range() {
#if SPIKELET_FINITE_MATH
  if constexpr (std::is_floating_point_v<T>) {
    if (!__builtin_is_constant_evaluated()) return T(Highest ? 1 : -1) * make_infinity<float>();
  }
#endif
  return Highest ? T{highest<T>} : T{lowest<T>};
}

template <class T>
struct Times {
  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const A& a, const B& b) const {
    return static_cast<T>(static_cast<T>(a) * static_cast<T>(b));
  }
};

template <class T>
struct Plus {
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const T& a, const T& b) const {
    return static_cast<T>(a + b);
  }
};

/// An integer's largest value stands for infinity: it absorbs, and sums stop at the type's ends.
template <class T>
struct PathLength {
  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const A& first, const B& second) const {
    const auto a = static_cast<T>(first);
    const auto b = static_cast<T>(second);
    if constexpr (std::is_integral_v<T>) {
      if (a == highest<T> || b == highest<T>) return highest<T>;
      if (b > 0 && a > highest<T> - b) return highest<T>;
      if (b <= 0 && a < lowest<T> - b) return lowest<T>;
    }
    return static_cast<T>(a + b);
  }
};

/// A NaN on either side comes through, so the result does not depend on the order of the terms.
template <class T, bool Least>
struct Extreme {
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const T& a, const T& b) const {
    bool takes_b = Least ? b < a : a < b;
    if constexpr (SPIKELET_FINITE_MATH) takes_b &= !is_nan(a);
    takes_b |= is_nan(b);
    return takes_b ? b : a;
  }
};

template <class T>
struct And {
  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const A& a, const B& b) const {
    return T(is_zero(a) || is_zero(b) ? 0 : 1);
  }
};

template <class T>
struct Or {
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const T& a, const T& b) const {
    return T(is_zero(a) && is_zero(b) ? 0 : 1);
  }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_terminal(const T& a) { return a == T(1); }
};

/// The column, if neither a nor x is zero; else -1.
template <class T>
struct ColumnIfBoth {
  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const A& a, const B& b, std::int64_t /*row*/,
                                           std::int64_t column) const {
    return is_zero(a) || is_zero(b) ? T(-1) : static_cast<T>(column);
  }
};

template <class T>
struct FirstNotNegative {
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const T& a, const T& b) const { return a < 0 ? b : a; }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_terminal(const T& a) { return a >= 0; }
};

}  // namespace spikelet::detail::spmv_kernels
