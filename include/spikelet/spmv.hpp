// Sparse matrix times vectors, ordinary and generalized. See docs/spmv.md.
#pragma once

#include <spikelet/core/bsr.hpp>
#include <spikelet/core/csr.hpp>
#include <spikelet/core/validate.hpp>
#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/spmv/driver.hpp>
#include <spikelet/detail/spmv/views.hpp>
#include <spikelet/detail/spmv/wrong_types.hpp>
#include <spikelet/spmv/arguments.hpp>
#include <spikelet/spmv/masks.hpp>
#include <spikelet/spmv/plan.hpp>
#include <spikelet/spmv/semirings.hpp>
#include <spikelet/spmv/transpose.hpp>

#include <concepts>
#include <cstddef>

namespace spikelet {

/// y = alpha A x + beta y. A is a `CsrView`, a `BsrView`, a `CrsMatrix`, a `BsrMatrix`, or a
/// `CsrPattern`, whose entries count as 1. x and y hold one vector, or many as (row, vector).
/// At beta = 0, y is not read; at alpha = 0, neither A nor x is.
/// Does not allocate or fence; to capture a product in a CUDA or HIP graph, use a `SpmvPlan`.
/// Throws `std::invalid_argument` for a wrong extent, or if y overlaps an A or x that is read.
template <ExecutionSpace Exec, SparseMatrixIn<Exec> Matrix, VectorsIn<Exec> X, VectorsOut<Exec> Y>
  requires ScalarProduct<Matrix, X, Y>
void spmv(const Exec& exec, const ScalarOf<Y>& alpha, const Matrix& A, const X& x,
          const ScalarOf<Y>& beta, const Y& y) {
  namespace steps = detail::spmv_kernels;
  const detail::Region region("spikelet::spmv");
  steps::Driver<ScalarOf<Y>, Exec>::template multiply<steps::may_hold_many<X, Y>>(
      exec, steps::NoPlan{}, alpha, in_scalars(steps::matrix_ref(A)), detail::as_input<2>(x), beta,
      detail::as_output<2>(y), steps::Plain{});
}

/// y = alpha op(A) x + beta y, with the shapes and errors of the plain form. Does not fence.
/// A transposed product adds atomically, so unlike a plan's, its last bits may vary between runs.
template <ExecutionSpace Exec, SparseMatrixIn<Exec> Matrix, VectorsIn<Exec> X, VectorsOut<Exec> Y>
  requires ScalarProduct<Matrix, X, Y>
void spmv(const Exec& exec, const ScalarOf<Y>& alpha, const Matrix& A, const X& x,
          const ScalarOf<Y>& beta, const Y& y, Op op) {
  namespace steps = detail::spmv_kernels;
  const detail::Region region("spikelet::spmv");
  steps::Driver<ScalarOf<Y>, Exec>::template multiply<steps::may_hold_many<X, Y>>(
      exec, steps::NoPlan{}, alpha, in_scalars(steps::matrix_ref(A)), detail::as_input<2>(x), beta,
      detail::as_output<2>(y), op);
}

/// y = alpha op(A) x + beta y: another spelling of the form with `op` last.
template <ExecutionSpace Exec, SparseMatrixIn<Exec> Matrix, VectorsIn<Exec> X, VectorsOut<Exec> Y>
  requires ScalarProduct<Matrix, X, Y>
void spmv(const Exec& exec, Op op, const ScalarOf<Y>& alpha, const Matrix& A, const X& x,
          const ScalarOf<Y>& beta, const Y& y) {
  spikelet::spmv(exec, alpha, A, x, beta, y, op);
}

/// z[i] = reduce(y[i], combine(A[i, j], x[j]) over the stored entries of row i), for one vector or
/// many as (row, vector). `reduce` is associative and commutative, and needs no identity.
/// `combine` may take `(a, x, i, j)` instead, unless A has blocks.
/// Does not allocate or fence. z may be the same view as y; any other overlap with z, or a wrong
/// extent, throws `std::invalid_argument`.
template <ExecutionSpace Exec, SparseMatrixIn<Exec> Matrix, VectorsIn<Exec> X, VectorsIn<Exec> Y,
          VectorsOut<Exec> Z, class Combine, class Reduce>
  requires GeneralizedProduct<Matrix, X, Y, Z, Combine, Reduce>
void generalized_spmv(const Exec& exec, const Matrix& A, const X& x, const Y& y, const Z& z,
                      const Combine& combine, const Reduce& reduce) {
  namespace steps = detail::spmv_kernels;
  const detail::Region region("spikelet::generalized_spmv");
  steps::Driver<ValueOf<Z>, Exec>::template generalized<steps::may_hold_many<X, Z>>(
      exec, steps::NoPlan{}, steps::matrix_ref(A), steps::stored_input(x), steps::stored_input(y),
      steps::stored_output(z), combine, reduce, steps::Plain{});
}

/// The generalized product with the `combine` and `reduce` of a semiring, such as
/// `MinPlus<double>{}`.
template <ExecutionSpace Exec, SparseMatrixIn<Exec> Matrix, VectorsIn<Exec> X, VectorsIn<Exec> Y,
          VectorsOut<Exec> Z, class Semiring>
  requires SemiringProduct<Matrix, X, Y, Z, Semiring>
void generalized_spmv(const Exec& exec, const Matrix& A, const X& x, const Y& y, const Z& z,
                      const Semiring& semiring) {
  spikelet::generalized_spmv(exec, A, x, y, z, semiring.combine, semiring.reduce);
}

/// The generalized product in the rows that `mask` selects; in the others, z[i] = y[i]. A row ends
/// early once `reduce.is_terminal(z)` holds, if `reduce` has that member. The mask has a flag for
/// each row of z, and may be the same view as z; else it throws `std::invalid_argument`.
template <ExecutionSpace Exec, SparseMatrixIn<Exec> Matrix, VectorsIn<Exec> X, VectorsIn<Exec> Y,
          VectorsOut<Exec> Z, class Combine, class Reduce, MaskIn<Exec> Mask>
  requires GeneralizedProduct<Matrix, X, Y, Z, Combine, Reduce> && WithoutBlocks<Matrix>
void generalized_spmv(const Exec& exec, const Matrix& A, const X& x, const Y& y, const Z& z,
                      const Combine& combine, const Reduce& reduce, const Mask& mask) {
  namespace steps = detail::spmv_kernels;
  const detail::Region region("spikelet::generalized_spmv");
  steps::Driver<ValueOf<Z>, Exec>::template generalized<true>(
      exec, steps::NoPlan{}, steps::matrix_ref(A), steps::stored_input(x), steps::stored_input(y),
      steps::stored_output(z), combine, reduce, steps::Plain{}, steps::selection_of(mask));
}

/// The masked product with the `combine` and `reduce` of a semiring.
template <ExecutionSpace Exec, SparseMatrixIn<Exec> Matrix, VectorsIn<Exec> X, VectorsIn<Exec> Y,
          VectorsOut<Exec> Z, class Semiring, MaskIn<Exec> Mask>
  requires SemiringProduct<Matrix, X, Y, Z, Semiring> && WithoutBlocks<Matrix>
void generalized_spmv(const Exec& exec, const Matrix& A, const X& x, const Y& y, const Z& z,
                      const Semiring& semiring, const Mask& mask) {
  spikelet::generalized_spmv(exec, A, x, y, z, semiring.combine, semiring.reduce, mask);
}

/// The generalized product for any `reduce`: one thread folds each row, from y[i], in stored order.
/// Has the shapes, aliasing and errors of `generalized_spmv`. Does not allocate or fence.
template <ExecutionSpace Exec, SparseMatrixIn<Exec> Matrix, VectorsIn<Exec> X, VectorsIn<Exec> Y,
          VectorsOut<Exec> Z, class Combine, class Reduce>
  requires GeneralizedProduct<Matrix, X, Y, Z, Combine, Reduce> && WithoutBlocks<Matrix>
void ordered_spmv(const Exec& exec, const Matrix& A, const X& x, const Y& y, const Z& z,
                  const Combine& combine, const Reduce& reduce) {
  namespace steps = detail::spmv_kernels;
  const detail::Region region("spikelet::ordered_spmv");
  steps::Driver<ValueOf<Z>, Exec>::ordered(exec, steps::matrix_ref(A), steps::stored_input(x),
                                           steps::stored_input(y), steps::stored_output(z), combine,
                                           reduce);
}

// These name a wrong type: see detail/common/arguments/wrong_type.hpp.
template <class... Arguments,
          class Cause = detail::spmv_kernels::WrongScaled<void, void, Arguments...>>
void spmv(const Arguments&...) = delete;
template <class... Arguments,
          class Cause = detail::spmv_kernels::WrongGeneralized<void, void, Arguments...>>
void generalized_spmv(const Arguments&...) = delete;
template <class... Arguments,
          class Cause = detail::spmv_kernels::WrongGeneralized<void, void, Arguments...>>
void ordered_spmv(const Arguments&...) = delete;

/// What can be worked out from a pattern once. It serves every matrix with that pattern, whatever
/// its values and their type. No product changes it, so several instances may use it at once.
/// Only its products on the instance that made it may be captured in a CUDA or HIP graph.
template <ExecutionSpace Exec, IndexType Index = int, IndexType Offset = int>
class SpmvPlan {
  using Plan = detail::spmv_kernels::PatternPlan<Exec, Index, Offset>;
  using Plain = detail::spmv_kernels::Plain;
  using Indices = detail::spmv_kernels::IndexAndOffset<Index, Offset>;

 public:
  /// Where its products run.
  using execution_space = Exec;

  /// Reads A's pattern, or that of its blocks, and keeps no pointer to it. Allocates and fences.
  /// Throws `std::invalid_argument`, naming the first bad row offset or column index.
  template <MatrixOfPlan<Exec, Index, Offset> Matrix>
  SpmvPlan(const Exec& exec, const Matrix& A, const SpmvOptions& options = {})
      : plan_(set_up(exec,
                     detail::spmv_kernels::as_blocks(detail::spmv_kernels::matrix_ref(A)).blocks,
                     options)) {}

  /// y = alpha A x + beta y, with the shapes and errors of `spmv`. A has the plan's pattern; one of
  /// another size throws `std::invalid_argument`. Does not allocate or fence.
  template <MatrixOfPlan<Exec, Index, Offset> Matrix, VectorsIn<Exec> X, VectorsOut<Exec> Y>
    requires ScalarProduct<Matrix, X, Y>
  void apply(const Exec& exec, const ScalarOf<Y>& alpha, const Matrix& A, const X& x,
             const ScalarOf<Y>& beta, const Y& y) const {
    run_scaled(exec, alpha, A, x, beta, y, Plain{});
  }

  /// y = alpha op(A) x + beta y, as the plain form. A transposed product throws
  /// `std::invalid_argument` unless the plan has the option `transpose`.
  template <MatrixOfPlan<Exec, Index, Offset> Matrix, VectorsIn<Exec> X, VectorsOut<Exec> Y>
    requires ScalarProduct<Matrix, X, Y>
  void apply(const Exec& exec, const ScalarOf<Y>& alpha, const Matrix& A, const X& x,
             const ScalarOf<Y>& beta, const Y& y, Op op) const {
    run_scaled(exec, alpha, A, x, beta, y, op);
  }

  /// y = alpha op(A) x + beta y: another spelling of the form with `op` last.
  template <MatrixOfPlan<Exec, Index, Offset> Matrix, VectorsIn<Exec> X, VectorsOut<Exec> Y>
    requires ScalarProduct<Matrix, X, Y>
  void apply(const Exec& exec, Op op, const ScalarOf<Y>& alpha, const Matrix& A, const X& x,
             const ScalarOf<Y>& beta, const Y& y) const {
    run_scaled(exec, alpha, A, x, beta, y, op);
  }

  /// The product of `generalized_spmv`, with its shapes, aliasing and errors. A has the plan's
  /// pattern; one of another size throws `std::invalid_argument`. Does not allocate or fence.
  template <MatrixOfPlan<Exec, Index, Offset> Matrix, VectorsIn<Exec> X, VectorsIn<Exec> Y,
            VectorsOut<Exec> Z, class Combine, class Reduce>
    requires GeneralizedProduct<Matrix, X, Y, Z, Combine, Reduce>
  void generalized(const Exec& exec, const Matrix& A, const X& x, const Y& y, const Z& z,
                   const Combine& combine, const Reduce& reduce) const {
    run_generalized(exec, A, x, y, z, combine, reduce, Plain{});
  }

  /// The generalized product with the `combine` and `reduce` of a semiring.
  template <MatrixOfPlan<Exec, Index, Offset> Matrix, VectorsIn<Exec> X, VectorsIn<Exec> Y,
            VectorsOut<Exec> Z, class Semiring>
    requires SemiringProduct<Matrix, X, Y, Z, Semiring>
  void generalized(const Exec& exec, const Matrix& A, const X& x, const Y& y, const Z& z,
                   const Semiring& semiring) const {
    run_generalized(exec, A, x, y, z, semiring.combine, semiring.reduce, Plain{});
  }

  /// The generalized product of op(A). A transposed one throws `std::invalid_argument` unless the
  /// plan has the option `transpose`.
  template <MatrixOfPlan<Exec, Index, Offset> Matrix, VectorsIn<Exec> X, VectorsIn<Exec> Y,
            VectorsOut<Exec> Z, class Combine, class Reduce>
    requires GeneralizedProduct<Matrix, X, Y, Z, Combine, Reduce>
  void generalized(const Exec& exec, const Matrix& A, const X& x, const Y& y, const Z& z,
                   const Combine& combine, const Reduce& reduce, Op op) const {
    run_generalized(exec, A, x, y, z, combine, reduce, op);
  }

  /// The generalized product of op(A) with the `combine` and `reduce` of a semiring.
  template <MatrixOfPlan<Exec, Index, Offset> Matrix, VectorsIn<Exec> X, VectorsIn<Exec> Y,
            VectorsOut<Exec> Z, class Semiring>
    requires SemiringProduct<Matrix, X, Y, Z, Semiring>
  void generalized(const Exec& exec, const Matrix& A, const X& x, const Y& y, const Z& z,
                   const Semiring& semiring, Op op) const {
    run_generalized(exec, A, x, y, z, semiring.combine, semiring.reduce, op);
  }

  /// The generalized product of op(A): another spelling of the form with `op` last.
  template <MatrixOfPlan<Exec, Index, Offset> Matrix, VectorsIn<Exec> X, VectorsIn<Exec> Y,
            VectorsOut<Exec> Z, class Combine, class Reduce>
    requires GeneralizedProduct<Matrix, X, Y, Z, Combine, Reduce>
  void generalized(const Exec& exec, Op op, const Matrix& A, const X& x, const Y& y, const Z& z,
                   const Combine& combine, const Reduce& reduce) const {
    run_generalized(exec, A, x, y, z, combine, reduce, op);
  }

  /// The generalized product of op(A) with a semiring: another spelling of the form with `op` last.
  template <MatrixOfPlan<Exec, Index, Offset> Matrix, VectorsIn<Exec> X, VectorsIn<Exec> Y,
            VectorsOut<Exec> Z, class Semiring>
    requires SemiringProduct<Matrix, X, Y, Z, Semiring>
  void generalized(const Exec& exec, Op op, const Matrix& A, const X& x, const Y& y, const Z& z,
                   const Semiring& semiring) const {
    run_generalized(exec, A, x, y, z, semiring.combine, semiring.reduce, op);
  }

  /// The masked product of `generalized_spmv`, of op(A) if an `Op` follows the mask.
  template <MatrixOfPlan<Exec, Index, Offset> Matrix, VectorsIn<Exec> X, VectorsIn<Exec> Y,
            VectorsOut<Exec> Z, class Combine, class Reduce, MaskIn<Exec> Mask,
            std::convertible_to<Op> OpOrPlain = Plain>
    requires GeneralizedProduct<Matrix, X, Y, Z, Combine, Reduce> && WithoutBlocks<Matrix>
  void generalized(const Exec& exec, const Matrix& A, const X& x, const Y& y, const Z& z,
                   const Combine& combine, const Reduce& reduce, const Mask& mask,
                   OpOrPlain op = {}) const {
    run_generalized(exec, A, x, y, z, combine, reduce, op,
                    detail::spmv_kernels::selection_of(mask));
  }

  /// The masked product with the `combine` and `reduce` of a semiring.
  template <MatrixOfPlan<Exec, Index, Offset> Matrix, VectorsIn<Exec> X, VectorsIn<Exec> Y,
            VectorsOut<Exec> Z, class Semiring, MaskIn<Exec> Mask,
            std::convertible_to<Op> OpOrPlain = Plain>
    requires SemiringProduct<Matrix, X, Y, Z, Semiring> && WithoutBlocks<Matrix>
  void generalized(const Exec& exec, const Matrix& A, const X& x, const Y& y, const Z& z,
                   const Semiring& semiring, const Mask& mask, OpOrPlain op = {}) const {
    generalized(exec, A, x, y, z, semiring.combine, semiring.reduce, mask, op);
  }

  /// The memory that the plan holds.
  std::size_t bytes() const { return plan_.bytes(); }

  // These name a wrong type: see detail/common/arguments/wrong_type.hpp.
  template <class Given, class Matrix,
            class Cause = detail::spmv_kernels::WrongPlan<Exec, Indices, Given, Matrix>>
  SpmvPlan(const Given&, const Matrix&, const SpmvOptions& = {}) = delete;
  template <class... Arguments,
            class Cause = detail::spmv_kernels::WrongScaled<Exec, Indices, Arguments...>>
  void apply(const Arguments&...) const = delete;
  template <class... Arguments,
            class Cause = detail::spmv_kernels::WrongGeneralized<Exec, Indices, Arguments...>>
  void generalized(const Arguments&...) const = delete;

 private:
  static Plan set_up(const Exec& exec, const detail::PatternRef<Index, Offset>& pattern,
                     const SpmvOptions& options) {
    const detail::Region region("spikelet::SpmvPlan::SpmvPlan");
    return Plan(exec, pattern, options);
  }

  template <class Matrix, class X, class Y, class OpOrPlain>
  void run_scaled(const Exec& exec, const ScalarOf<Y>& alpha, const Matrix& A, const X& x,
                  const ScalarOf<Y>& beta, const Y& y, OpOrPlain op) const {
    namespace steps = detail::spmv_kernels;
    const detail::Region region("spikelet::SpmvPlan::apply");
    steps::Driver<ScalarOf<Y>, Exec>::template multiply<steps::may_hold_many<X, Y>>(
        exec, plan_, alpha, in_scalars(steps::matrix_ref(A)), detail::as_input<2>(x), beta,
        detail::as_output<2>(y), op);
  }

  template <class Matrix, class X, class Y, class Z, class Combine, class Reduce, class OpOrPlain,
            class Selection = detail::spmv_kernels::Unmasked>
  void run_generalized(const Exec& exec, const Matrix& A, const X& x, const Y& y, const Z& z,
                       const Combine& combine, const Reduce& reduce, OpOrPlain op,
                       const Selection& selection = {}) const {
    namespace steps = detail::spmv_kernels;
    const detail::Region region("spikelet::SpmvPlan::generalized");
    steps::Driver<ValueOf<Z>, Exec>::template generalized<steps::may_hold_many<X, Z>>(
        exec, plan_, steps::matrix_ref(A), steps::stored_input(x), steps::stored_input(y),
        steps::stored_output(z), combine, reduce, op, selection);
  }

  Plan plan_;
};

template <class Exec, class Matrix>
SpmvPlan(const Exec&, const Matrix&, const SpmvOptions& = {})
    -> SpmvPlan<Exec, typename detail::spmv_kernels::ViewOf<Matrix>::index_type,
                typename detail::spmv_kernels::ViewOf<Matrix>::offset_type>;

// Leads wrong arguments to the constructor that names them.
template <class Exec, class Matrix>
  requires detail::spmv_kernels::NamesNoPlan<Exec, Matrix>
SpmvPlan(const Exec&, const Matrix&, const SpmvOptions& = {})
    -> SpmvPlan<Kokkos::DefaultExecutionSpace>;

}  // namespace spikelet
