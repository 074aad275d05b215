// What the public calls take from their arguments' types for the driver.
#pragma once

#include <spikelet/detail/common/arguments/bsr_ref.hpp>
#include <spikelet/detail/common/arguments/csr_ref.hpp>
#include <spikelet/detail/spmv/rows/selection.hpp>
#include <spikelet/detail/spmv/tiles/entries.hpp>
#include <spikelet/spmv/masks.hpp>

#include <utility>

namespace spikelet::detail::spmv_kernels {

/// Whether Views of these types can hold more than one vector.
template <class X, class Y>
inline constexpr bool may_hold_many = static_cast<int>(X::rank) + static_cast<int>(Y::rank) == 4;

template <class Matrix>
concept IsCsr = requires { typename CsrOf<Matrix>; };
template <class Matrix>
concept IsBsr = requires { typename BsrOf<Matrix>; };
template <class Matrix>
concept IsPattern = !IsCsr<Matrix> && requires(const Matrix& matrix) { CsrPattern(matrix); };

/// The view type of any matrix that a product takes, and what `combine` gets for an entry.
template <class Matrix>
struct MatrixTraits {};
template <IsCsr Matrix>
struct MatrixTraits<Matrix> {
  using View = CsrOf<Matrix>;
  using Value = typename View::value_type;
};
template <IsBsr Matrix>
struct MatrixTraits<Matrix> {
  using View = BsrOf<Matrix>;
  using Value = typename View::value_type;
};
template <IsPattern Matrix>
struct MatrixTraits<Matrix> {
  using View = decltype(CsrPattern(std::declval<const Matrix&>()));
  using Value = ReadAs<NoValue>;
};
template <class Matrix>
using ViewOf = typename MatrixTraits<Matrix>::View;
template <class Matrix>
using ValueIn = typename MatrixTraits<Matrix>::Value;

/// A `CsrRef` or a `BsrRef`. It does not copy a view.
template <class Matrix>
auto matrix_ref(const Matrix& matrix) {
  const ViewOf<Matrix>& view = matrix;
  if constexpr (IsPattern<Matrix>) {
    return CsrRef<NoValue, typename Matrix::index_type, typename Matrix::offset_type>{ref_of(view)};
  } else {
    return ref_of(view);
  }
}

/// A generalized product hands its functors the views' own types, `std::complex` too.
template <class View>
auto stored_input(const View& view) {
  return strided_as<2, typename View::const_value_type>(view);
}
template <class View>
auto stored_output(const View& view) {
  return strided_as<2, typename View::value_type>(view);
}

inline EveryRow selection_of(AllRows /*mask*/) { return {}; }
template <class Flags>
FlaggedRows<ValueOf<Flags>> selection_of(const RowMask<Flags>& mask) {
  return {as_input<1>(mask.flags), mask.complemented};
}

}  // namespace spikelet::detail::spmv_kernels
