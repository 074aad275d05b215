// The types and extents that `dense::lu_factor` and `dense::lu_solve` take.
#pragma once

#include <spikelet/detail/common/arguments/wrong_type.hpp>
#include <spikelet/detail/dense/lu/pivoted_lu.hpp>

#include <type_traits>

namespace spikelet::detail {

namespace argument {
struct factors;
struct pivots;
}  // namespace argument

namespace dense {

template <class Matrix, class Pivots, class Work, class... TeamHandle>
using CheckLuFactor =
    FirstCauseOrNone<CheckTeam<TeamHandle>...,
                     CheckOutput<argument::matrix, Matrix, FloatDoubleOrKokkosComplex, InKernel, 2>,
                     CheckOutput<argument::pivots, Pivots, int, InKernel, 1>,
                     CheckOutput<argument::work, Work, ValueOrNone<Matrix>, InKernel, 1>>;

template <class Factors, class Pivots, class X, class... TeamHandle>
using CheckLuSolve = FirstCauseOrNone<
    CheckTeam<TeamHandle>...,
    CheckInput<argument::factors, Factors, FloatDoubleOrKokkosComplex, InKernel, 2>,
    CheckInput<argument::pivots, Pivots, int, InKernel, 1>,
    CheckOutput<argument::x, X, ValueOrNone<Factors>, InKernel, 1>>;

template <class Matrix, class Pivots, class Work, class... TeamHandle>
concept LuFactorArguments = std::is_void_v<CheckLuFactor<Matrix, Pivots, Work, TeamHandle...>>;
template <class Factors, class Pivots, class X, class... TeamHandle>
concept LuSolveArguments = std::is_void_v<CheckLuSolve<Factors, Pivots, X, TeamHandle...>>;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION PivotedLu<T> pivoted_lu(const Strided<T, 2>& matrix) {
  return {{matrix.data, matrix.stride[0], matrix.stride[1]}, static_cast<int>(matrix.extent[0])};
}

template <Workers W, class Matrix, class Pivots, class Work>
KOKKOS_FORCEINLINE_FUNCTION Status factor_view(const W& workers, const Matrix& matrix,
                                               const Pivots& pivots, const Work& work,
                                               bool check_condition) {
  const auto size = matrix.extent(0);
  if (matrix.extent(1) != size || pivots.extent(0) != size || work.extent(0) < 2 * size) {
    return Status::invalid_argument;
  }
  return pivoted_lu(as_output<2>(matrix))
      .factor(workers, as_output<1>(pivots), as_output<1>(work), check_condition);
}

template <Workers W, class Factors, class Pivots, class X>
KOKKOS_FORCEINLINE_FUNCTION Status solve_view(const W& workers, const Factors& factors,
                                              const Pivots& pivots, const X& x, Op op) {
  const auto size = factors.extent(0);
  if (factors.extent(1) != size || pivots.extent(0) != size || x.extent(0) != size) {
    return Status::invalid_argument;
  }
  return pivoted_lu(as_input<2>(factors)).solve(workers, as_input<1>(pivots), as_output<1>(x), op);
}

}  // namespace dense
}  // namespace spikelet::detail
