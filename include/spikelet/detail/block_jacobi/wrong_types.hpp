// Why a call of `BlockJacobi` has the wrong types. See detail/common/arguments/wrong_type.hpp.
#pragma once

#include <spikelet/detail/common/arguments/csr_ref.hpp>
#include <spikelet/detail/common/arguments/wrong_type.hpp>

#include <type_traits>

namespace spikelet::detail {

namespace argument {
struct block_offsets;
struct index_type;
struct offset_type;
}  // namespace argument

namespace jacobi {

/// Block offsets may be in any memory.
template <class T, class Exec, class Given, class Matrix, class... Offsets>
using WrongMatrix =
    FirstCause<CheckOwnExec<Given, Exec>,
               CheckCsr<argument::matrix, Matrix, FloatDoubleOrKokkosComplex, Exec>,
               CheckCsr<argument::matrix, Matrix, T, Exec>,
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
  requires ScalarType<typename CsrOf<Matrix>::value_type>
struct DeducedScalar<Matrix> {
  using type = typename CsrOf<Matrix>::value_type;
};

template <class Exec>
using DeducedExec = std::conditional_t<ExecutionSpace<Exec>, Exec, Kokkos::DefaultExecutionSpace>;

}  // namespace jacobi
}  // namespace spikelet::detail
