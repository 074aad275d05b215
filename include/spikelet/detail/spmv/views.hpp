// What the public calls take from their arguments' types for the driver.
#pragma once

#include <spikelet/detail/common/arguments/csr_ref.hpp>

namespace spikelet::detail::spmv_kernels {

/// Whether Views of these types can hold more than one vector.
template <class X, class Y>
inline constexpr bool may_hold_many = static_cast<int>(X::rank) + static_cast<int>(Y::rank) == 4;

/// The `CsrRef` of a `CsrView`, which it does not copy, or of a `CrsMatrix`.
template <class Matrix>
auto csr_of(const Matrix& matrix) {
  const CsrOf<Matrix>& view = matrix;
  return ref_of(view);
}

}  // namespace spikelet::detail::spmv_kernels
