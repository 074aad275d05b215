// What a product asks of its arguments' types.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/core/csr.hpp>
#include <spikelet/detail/common/arithmetic.hpp>
#include <spikelet/detail/spmv/views.hpp>
#include <spikelet/detail/spmv/wrong_types.hpp>

#include <concepts>
#include <type_traits>

namespace spikelet {

/// A `Kokkos::View` of one vector, or of many as (row, vector).
template <class View, class Exec>
concept VectorsIn = ViewIn<View, Exec, 1, 2>;

/// Such a view that is not const.
template <class View, class Exec>
concept VectorsOut = VectorsIn<View, Exec> && !std::is_const_v<typename View::value_type>;

/// A `CsrView`, a `CsrPattern`, a `BsrView`, or Kokkos Kernels' `CrsMatrix` or `BsrMatrix`, whose
/// memory `Exec` can reach.
template <class Matrix, class Exec>
concept SparseMatrixIn =
    requires { typename detail::spmv_kernels::ViewOf<Matrix>; } &&
    static_cast<bool>(
        Kokkos::SpaceAccessibility<
            Exec, typename detail::spmv_kernels::ViewOf<Matrix>::memory_space>::accessible);

/// A matrix whose entries are not blocks.
template <class Matrix>
concept WithoutBlocks = !detail::spmv_kernels::IsBsr<Matrix>;

/// All three hold scalars, unless A is a pattern, and y is complex if A or x is.
template <class Matrix, class X, class Y>
concept ScalarProduct =
    (detail::spmv_kernels::IsPattern<Matrix> ||
     ScalarType<detail::AsScalar<detail::spmv_kernels::ValueIn<Matrix>>>) &&
    ScalarType<ScalarOf<X>> && ScalarType<ScalarOf<Y>> &&
    (detail::is_complex<ScalarOf<Y>> ||
     !(detail::is_complex<detail::AsScalar<detail::spmv_kernels::ValueIn<Matrix>>> ||
       detail::is_complex<ScalarOf<X>>));

/// y, `combine(a, x)` and `reduce(z, z)` all convert to z's type. Unless A has blocks,
/// `combine(a, x, row, column)` will do too.
template <class Matrix, class X, class Y, class Z, class Combine, class Reduce>
concept GeneralizedProduct =
    std::semiregular<detail::spmv_kernels::ValueIn<Matrix>> && std::semiregular<ValueOf<X>> &&
    std::semiregular<ValueOf<Z>> && detail::spmv_kernels::Casts<ValueOf<Y>, ValueOf<Z>> &&
    detail::spmv_kernels::Combines<Combine, Matrix, ValueOf<X>, ValueOf<Z>> &&
    detail::spmv_kernels::Gives<Reduce, ValueOf<Z>, ValueOf<Z>, ValueOf<Z>>;

/// The same for a semiring's members `combine` and `reduce`.
template <class Matrix, class X, class Y, class Z, class Semiring>
concept SemiringProduct =
    GeneralizedProduct<Matrix, X, Y, Z, decltype(Semiring::combine), decltype(Semiring::reduce)>;

/// A matrix in `Exec`'s memory with these index and offset types.
template <class Matrix, class Exec, class Index, class Offset>
concept MatrixOfPlan =
    ExecutionSpace<Exec> && SparseMatrixIn<Matrix, Exec> &&
    std::same_as<typename detail::spmv_kernels::ViewOf<Matrix>::index_type, Index> &&
    std::same_as<typename detail::spmv_kernels::ViewOf<Matrix>::offset_type, Offset>;

}  // namespace spikelet
