// Why a call of `BlockJacobi` has the wrong types. See detail/common/arguments/wrong_type.hpp.
#pragma once

#include <spikelet/detail/block_jacobi/matrix.hpp>
#include <spikelet/detail/common/arguments/wrong_type.hpp>

#include <type_traits>

namespace spikelet::detail {

namespace argument {
struct block_offsets;
struct index_type;
struct offset_type;
}  // namespace argument

namespace jacobi {

template <class Matrix, class T, class Exec>
struct CheckSparse {
  using type = CheckCsr<argument::matrix, Matrix, T, Exec>;
};
template <IsBsr Matrix, class T, class Exec>
struct CheckSparse<Matrix, T, Exec> {
  using type = CheckBsr<argument::matrix, Matrix, T, Exec>;
};

/// Block offsets may be in any memory.
template <class T, class Exec, class Given, class Matrix, class... Offsets>
using WrongMatrix =
    FirstCause<CheckOwnExec<Given, Exec>,
               typename CheckSparse<Matrix, FloatDoubleOrKokkosComplex, Exec>::type,
               typename CheckSparse<Matrix, T, Exec>::type,
               CheckInput<argument::block_offsets, Offsets, Integer32Or64, void, 1>...>;

template <class T, class Exec, class Given, class B, class X>
using WrongVectors =
    FirstCause<CheckOwnExec<Given, Exec>, CheckInput<argument::b, B, T, Exec, 1, 2>,
               CheckOutput<argument::x, X, T, Exec, 1, 2>>;

template <class Index, class Offset>
using WrongIndices = FirstCause<CheckValue<argument::index_type, Index, Integer32Or64>,
                                CheckValue<argument::offset_type, Offset, Integer32Or64>>;

// Deduction goes on past a wrong argument, so that the constructor's twin can name it.
template <class Matrix>
struct DeducedScalar {
  using type = double;
};
template <class Matrix>
  requires ScalarType<AsScalar<typename SparseOf<Matrix>::value_type>>
struct DeducedScalar<Matrix> {
  using type = AsScalar<typename SparseOf<Matrix>::value_type>;
};

template <class Exec>
using DeducedExec = std::conditional_t<ExecutionSpace<Exec>, Exec, Kokkos::DefaultExecutionSpace>;

}  // namespace jacobi
}  // namespace spikelet::detail
