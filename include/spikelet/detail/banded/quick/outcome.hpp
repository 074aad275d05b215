// A GPU tries the commonest shapes with kernels of their own. Those leave a system whose columns
// may be scaled, unwritten, to the general kernel.
#pragma once

#include <spikelet/detail/banded/kernels/findings.hpp>
#include <spikelet/detail/banded/problem.hpp>

namespace spikelet::detail::banded {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Status quick_status(const MatrixFindings<T>& matrix,
                                                const SideFindings<T>& side,
                                                bool checks_condition) {
  if (matrix.may_have_scaled_columns()) return left_to_general;
  return side.status(0, matrix.status(0, checks_condition));
}

}  // namespace spikelet::detail::banded
