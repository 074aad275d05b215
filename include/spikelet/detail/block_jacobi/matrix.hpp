// The one form that a CSR or block CSR matrix takes in the driver and its kernels.
#pragma once

#include <spikelet/detail/common/arguments/bsr_ref.hpp>

#include <utility>

namespace spikelet::detail::jacobi {

/// CSR is block CSR with a block size of 1, so the two need no kernels of their own.
template <class T, class Index, class Offset>
struct SparseRef : BsrRef<T, Index, Offset> {
  bool is_bsr = false;  ///< its diagonal blocks are then the preconditioner's, by default
};

// Named, because nvcc takes two overloads that differ only in `CsrOf` and `BsrOf` for one.
template <class Matrix>
concept IsBsr = requires { typename BsrOf<Matrix>; };

template <class Matrix>
  requires(!IsBsr<Matrix>)
CsrOf<Matrix> view_of(const Matrix& matrix);
template <IsBsr Matrix>
BsrOf<Matrix> view_of(const Matrix& matrix);

/// The `CsrView` or the `BsrView` type of a matrix.
template <class Matrix>
using SparseOf = decltype(view_of(std::declval<const Matrix&>()));

template <class T, class Index, class Offset, class Space>
SparseRef<AsScalar<T>, Index, Offset> sparse_ref(const CsrView<T, Index, Offset, Space>& matrix) {
  return {{ref_of(matrix.pattern()), 1, in_scalars(ref_of(matrix)).values}, false};
}

template <class T, class Index, class Offset, class Space>
SparseRef<AsScalar<T>, Index, Offset> sparse_ref(const BsrView<T, Index, Offset, Space>& matrix) {
  return {in_scalars(ref_of(matrix)), true};
}

}  // namespace spikelet::detail::jacobi
