// The scalar and index types, and `Op`.
#pragma once

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace spikelet {

/// Which of a matrix, its transpose and its conjugate transpose a call applies.
enum class Op : std::uint8_t {
  plain,                 ///< A
  transposed,            ///< A^T
  conjugate_transposed,  ///< A^H, which is A^T for a real matrix
};

namespace detail {

template <class T>
struct ScalarTraits {
  using Real = T;
  static constexpr bool is_complex = false;
};
template <class T>
struct ScalarTraits<Kokkos::complex<T>> {
  using Real = T;
  static constexpr bool is_complex = true;
};

}  // namespace detail

/// `double` for `double` and for `Kokkos::complex<double>`; likewise `float`.
template <class T>
using RealOf = typename detail::ScalarTraits<std::remove_const_t<T>>::Real;

/// `float`, `double`, or `Kokkos::complex` of either.
template <class T>
concept ScalarType = std::same_as<RealOf<T>, float> || std::same_as<RealOf<T>, double>;

/// A 32- or 64-bit integer.
template <class T>
concept IndexType = std::integral<T> && (sizeof(T) == 4 || sizeof(T) == 8);

}  // namespace spikelet
