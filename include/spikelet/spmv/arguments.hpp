// What a product asks of its arguments' types.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/core/csr.hpp>
#include <spikelet/detail/common/arithmetic.hpp>

#include <concepts>
#include <type_traits>

namespace spikelet {

/// A `Kokkos::View` of one vector, or of many as (row, vector).
template <class View, class Exec>
concept VectorsIn = ViewIn<View, Exec, 1, 2>;

/// Such a view that is not const.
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

/// A matrix in `Exec`'s memory with these index and offset types.
template <class Matrix, class Exec, class Index, class Offset>
concept MatrixOfPlan = ExecutionSpace<Exec> && CsrMatrixIn<Matrix, Exec> &&
                       std::same_as<typename CsrOf<Matrix>::index_type, Index> &&
                       std::same_as<typename CsrOf<Matrix>::offset_type, Offset>;

}  // namespace spikelet
