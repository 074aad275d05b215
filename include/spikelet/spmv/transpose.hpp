// The transpose of a CSR matrix as a matrix of its own.
#pragma once

#include <spikelet/core/csr.hpp>
#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/arguments/overlap.hpp>
#include <spikelet/detail/common/arguments/pattern_check.hpp>
#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/spmv/plan/transposed_index.hpp>
#include <spikelet/detail/spmv/views.hpp>
#include <spikelet/detail/spmv/wrong_types.hpp>
#include <spikelet/spmv/arguments.hpp>

#include <concepts>
#include <cstddef>

namespace spikelet {

/// A `CsrView` or a `KokkosSparse::CrsMatrix` in `Exec`'s memory, with these types.
template <class Matrix, class T, class Exec, class Index, class Offset>
concept MatrixOfTranspose =
    CsrMatrixIn<Matrix, Exec> && MatrixOfPlan<Matrix, Exec, Index, Offset> &&
    std::same_as<detail::AsScalar<typename CsrOf<Matrix>::value_type>, T>;

/// A^T or A^H in CSR, with a copy of the values, so that its products are as fast as plain ones.
/// Its rows are sorted. Copies share its memory.
template <class T, ExecutionSpace Exec, IndexType Index = int, IndexType Offset = int>
class CsrTranspose {
  using Indices = detail::spmv_kernels::IndexAndOffset<Index, Offset>;

 public:
  using execution_space = Exec;                                              ///< where it is made
  using value_type = T;                                                      ///< of an entry
  using view_type = CsrView<T, Index, Offset, typename Exec::memory_space>;  ///< of `view()`

  /// Keeps no pointer to A. Allocates and fences. Throws `std::invalid_argument` for `Op::plain`,
  /// or naming the first bad row offset or column index.
  template <MatrixOfTranspose<T, Exec, Index, Offset> Matrix>
  CsrTranspose(const Exec& exec, const Matrix& A, Op op = Op::transposed)
      : conjugated_(op == Op::conjugate_transposed) {
    const detail::Region region("spikelet::CsrTranspose::CsrTranspose");
    const auto matrix = detail::in_scalars(detail::spmv_kernels::matrix_ref(A));
    if (op == Op::plain) detail::throw_invalid("CsrTranspose", "op is Op::plain");
    detail::check_pattern<Exec, Index, Offset>(exec, matrix);
    index_ = {"CsrTranspose", exec, matrix};
    values_ = detail::allocate<T>(exec, "spikelet::spmv::transposed_values", matrix.entries);
    view_ = view_type(matrix.rows, index_.offsets, index_.columns, values_);
    update(exec, A);
    exec.fence("spikelet::spmv::transpose");
  }

  /// Takes the values of A, which has the same pattern; one of another size throws
  /// `std::invalid_argument`. Does not allocate or fence.
  template <MatrixOfTranspose<T, Exec, Index, Offset> Matrix>
  void update(const Exec& exec, const Matrix& A) {
    constexpr const char* call = "CsrTranspose::update";
    const detail::Region region("spikelet::CsrTranspose::update");
    const auto matrix = detail::in_scalars(detail::spmv_kernels::matrix_ref(A));
    detail::require_extent(call, "the matrix", "rows", matrix.rows, view_.columns);
    detail::require_extent(call, "the matrix", "columns", matrix.columns, view_.rows);
    detail::require_extent(call, "the matrix", "entries", matrix.entries, view_.entries);
    detail::require_apart(call, detail::Footprint("the transpose", view_.values, view_.entries),
                          detail::Footprint("the matrix's values", matrix.values, matrix.entries));
    index_.gather(exec, matrix.values, conjugated_, values_.data());
  }

  /// The transpose, for any call that takes a matrix. It keeps its arrays alive, and sees each
  /// `update`.
  const view_type& view() const { return view_; }

  /// The memory that it holds.
  std::size_t bytes() const { return index_.bytes() + (values_.size() * sizeof(T)); }

  // These name a wrong type: see detail/common/arguments/wrong_type.hpp.
  template <class Given, class Matrix,
            class Cause = detail::spmv_kernels::WrongTranspose<T, Exec, Indices, Given, Matrix>>
  CsrTranspose(const Given&, const Matrix&, Op = Op::transposed) = delete;
  template <class Given, class Matrix,
            class Cause = detail::spmv_kernels::WrongTranspose<T, Exec, Indices, Given, Matrix>>
  void update(const Given&, const Matrix&) = delete;

 private:
  bool conjugated_;
  detail::spmv_kernels::TransposedIndex<Exec, Index, Offset> index_;
  detail::Buffer<T, Exec> values_;
  view_type view_;
};

template <class Exec, class Matrix>
CsrTranspose(const Exec&, const Matrix&, Op = Op::transposed)
    -> CsrTranspose<detail::AsScalar<typename CsrOf<Matrix>::value_type>, Exec,
                    typename CsrOf<Matrix>::index_type, typename CsrOf<Matrix>::offset_type>;

}  // namespace spikelet
