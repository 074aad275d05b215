// The scalar and index types, and `Op`.
#pragma once

#include <Kokkos_Core.hpp>

#include <complex>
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

/// What the drivers take `T` for: `Kokkos::complex` for `std::complex`, and else `T`.
template <class T>
struct AsScalarOf {
  using type = T;
};
template <class T>
struct AsScalarOf<std::complex<T>> {
  using type = std::conditional_t<std::is_same_v<T, float> || std::is_same_v<T, double>,
                                  Kokkos::complex<T>, std::complex<T>>;
};
template <class T>
struct AsScalarOf<const T> {
  using type = const typename AsScalarOf<T>::type;
};
template <class T>
using AsScalar = typename AsScalarOf<T>::type;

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
