// Sparse matrix times vectors, ordinary and generalized. See docs/spmv.md.
//
// A is a `CsrView` or a `KokkosSparse::CrsMatrix`. x, y and z are Views of one vector, or of many
// as (row, vector). A product only queues work: it allocates nothing and does not fence. Wrong
// extents, and an x that shares memory with the output, throw `std::invalid_argument`.
#pragma once

#include <spikelet/core/csr.hpp>
#include <spikelet/core/validate.hpp>
#include <spikelet/detail/spmv/ordered.hpp>
#include <spikelet/detail/spmv/product.hpp>
#include <spikelet/detail/spmv/scatter.hpp>
#include <spikelet/detail/spmv/tuning.hpp>
#include <spikelet/spmv/arguments.hpp>
#include <spikelet/spmv/plan.hpp>
#include <spikelet/spmv/semirings.hpp>

#include <concepts>
#include <cstddef>

namespace spikelet {

/// y = alpha A x + beta y. At beta = 0, y is not read; at alpha = 0, neither A nor x is.
/// To capture a product in a CUDA or HIP graph, use a `SpmvPlan`.
template <ExecutionSpace Exec, CsrMatrixIn<Exec> Matrix, VectorsIn<Exec> X, VectorsOut<Exec> Y>
  requires ScalarProduct<Matrix, X, Y>
void spmv(const Exec& exec, const ValueOf<Y>& alpha, const Matrix& A, const X& x,
          const ValueOf<Y>& beta, const Y& y) {
  namespace steps = detail::spmv_kernels;
  const CsrOf<Matrix>& matrix = A;
  const auto form = steps::scaled_form("spmv", Op::plain, alpha, matrix, x, beta, y);
  if (detail::is_zero(alpha)) return steps::scale(exec, form);
  steps::multiply_without_plan<steps::DefaultTuning<Exec>, steps::may_hold_many<X, Y>>(exec, matrix,
                                                                                       form);
}

/// y = alpha op(A) x + beta y. A transposed product adds atomically, so its last bits may differ
/// from run to run; a plan's do not.
template <ExecutionSpace Exec, CsrMatrixIn<Exec> Matrix, VectorsIn<Exec> X, VectorsOut<Exec> Y>
  requires ScalarProduct<Matrix, X, Y>
void spmv(const Exec& exec, Op op, const ValueOf<Y>& alpha, const Matrix& A, const X& x,
          const ValueOf<Y>& beta, const Y& y) {
  namespace steps = detail::spmv_kernels;
  if (op == Op::plain) return spikelet::spmv(exec, alpha, A, x, beta, y);
  const CsrOf<Matrix>& matrix = A;
  const auto form = steps::scaled_form("spmv", op, alpha, matrix, x, beta, y);
  if (detail::is_zero(alpha)) return steps::scale(exec, form);
  steps::scatter<steps::DefaultTuning<Exec>>(exec, matrix, form, op == Op::conjugate_transposed);
}

/// z[i] = reduce(y[i], combine(A[i, j], x[j]) over the stored entries of row i). `reduce` is
/// associative and commutative, and needs no identity. z may be the same view as y.
template <ExecutionSpace Exec, CsrMatrixIn<Exec> Matrix, VectorsIn<Exec> X, VectorsIn<Exec> Y,
          VectorsOut<Exec> Z, class Combine, class Reduce>
  requires GeneralizedProduct<Matrix, X, Y, Z, Combine, Reduce>
void generalized_spmv(const Exec& exec, const Matrix& A, const X& x, const Y& y, const Z& z,
                      const Combine& combine, const Reduce& reduce) {
  namespace steps = detail::spmv_kernels;
  const CsrOf<Matrix>& matrix = A;
  steps::multiply_without_plan<steps::DefaultTuning<Exec>, steps::may_hold_many<X, Z>>(
      exec, matrix,
      steps::generalized_form("generalized_spmv", Op::plain, matrix, x, y, z, combine, reduce));
}

/// The same with a semiring, such as `MinPlus<double>{}`.
template <ExecutionSpace Exec, CsrMatrixIn<Exec> Matrix, VectorsIn<Exec> X, VectorsIn<Exec> Y,
          VectorsOut<Exec> Z, class Semiring>
  requires SemiringProduct<Matrix, X, Y, Z, Semiring>
void generalized_spmv(const Exec& exec, const Matrix& A, const X& x, const Y& y, const Z& z,
                      const Semiring& semiring) {
  spikelet::generalized_spmv(exec, A, x, y, z, semiring.combine, semiring.reduce);
}

/// The generalized product for any `reduce`: one thread folds each row, from y[i], in stored order.
template <ExecutionSpace Exec, CsrMatrixIn<Exec> Matrix, VectorsIn<Exec> X, VectorsIn<Exec> Y,
          VectorsOut<Exec> Z, class Combine, class Reduce>
  requires GeneralizedProduct<Matrix, X, Y, Z, Combine, Reduce>
void ordered_spmv(const Exec& exec, const Matrix& A, const X& x, const Y& y, const Z& z,
                  const Combine& combine, const Reduce& reduce) {
  namespace steps = detail::spmv_kernels;
  const CsrOf<Matrix>& matrix = A;
  steps::fold_in_order(
      exec, matrix,
      steps::generalized_form("ordered_spmv", Op::plain, matrix, x, y, z, combine, reduce));
}

/// A matrix in `Exec`'s memory with these index and offset types.
template <class Matrix, class Exec, class Index, class Offset>
concept MatrixOfPlan =
    CsrMatrixIn<Matrix, Exec> && std::same_as<typename CsrOf<Matrix>::index_type, Index> &&
    std::same_as<typename CsrOf<Matrix>::offset_type, Offset>;

/// What can be worked out from a pattern once. It serves every matrix with that pattern, whatever
/// its values and their type. No product changes it, so several instances may use it at once.
/// Only its products on the instance that made it may be captured in a CUDA or HIP graph.
template <ExecutionSpace Exec, IndexType Index = int, IndexType Offset = int>
class SpmvPlan {
 public:
  /// Validates the pattern, allocates and fences.
  template <MatrixOfPlan<Exec, Index, Offset> Matrix>
  SpmvPlan(const Exec& exec, const Matrix& A, const SpmvOptions& options = {})
      : plan_(exec, CsrOf<Matrix>(A).pattern(), options) {}

  /// y = alpha A x + beta y, as `spmv`.
  template <MatrixOfPlan<Exec, Index, Offset> Matrix, VectorsIn<Exec> X, VectorsOut<Exec> Y>
    requires ScalarProduct<Matrix, X, Y>
  void apply(const Exec& exec, const ValueOf<Y>& alpha, const Matrix& A, const X& x,
             const ValueOf<Y>& beta, const Y& y) const {
    run_scaled(exec, Plain{}, alpha, CsrOf<Matrix>(A), x, beta, y);
  }

  /// y = alpha op(A) x + beta y. A transposed product needs the option `transpose`.
  template <MatrixOfPlan<Exec, Index, Offset> Matrix, VectorsIn<Exec> X, VectorsOut<Exec> Y>
    requires ScalarProduct<Matrix, X, Y>
  void apply(const Exec& exec, Op op, const ValueOf<Y>& alpha, const Matrix& A, const X& x,
             const ValueOf<Y>& beta, const Y& y) const {
    run_scaled(exec, op, alpha, CsrOf<Matrix>(A), x, beta, y);
  }

  /// As `generalized_spmv`.
  template <MatrixOfPlan<Exec, Index, Offset> Matrix, VectorsIn<Exec> X, VectorsIn<Exec> Y,
            VectorsOut<Exec> Z, class Combine, class Reduce>
    requires GeneralizedProduct<Matrix, X, Y, Z, Combine, Reduce>
  void generalized(const Exec& exec, const Matrix& A, const X& x, const Y& y, const Z& z,
                   const Combine& combine, const Reduce& reduce) const {
    run_generalized(exec, Plain{}, CsrOf<Matrix>(A), x, y, z, combine, reduce);
  }

  template <MatrixOfPlan<Exec, Index, Offset> Matrix, VectorsIn<Exec> X, VectorsIn<Exec> Y,
            VectorsOut<Exec> Z, class Semiring>
    requires SemiringProduct<Matrix, X, Y, Z, Semiring>
  void generalized(const Exec& exec, const Matrix& A, const X& x, const Y& y, const Z& z,
                   const Semiring& semiring) const {
    generalized(exec, A, x, y, z, semiring.combine, semiring.reduce);
  }

  /// The same on op(A). A transposed product needs the option `transpose`.
  template <MatrixOfPlan<Exec, Index, Offset> Matrix, VectorsIn<Exec> X, VectorsIn<Exec> Y,
            VectorsOut<Exec> Z, class Combine, class Reduce>
    requires GeneralizedProduct<Matrix, X, Y, Z, Combine, Reduce>
  void generalized(const Exec& exec, Op op, const Matrix& A, const X& x, const Y& y, const Z& z,
                   const Combine& combine, const Reduce& reduce) const {
    run_generalized(exec, op, CsrOf<Matrix>(A), x, y, z, combine, reduce);
  }

  template <MatrixOfPlan<Exec, Index, Offset> Matrix, VectorsIn<Exec> X, VectorsIn<Exec> Y,
            VectorsOut<Exec> Z, class Semiring>
    requires SemiringProduct<Matrix, X, Y, Z, Semiring>
  void generalized(const Exec& exec, Op op, const Matrix& A, const X& x, const Y& y, const Z& z,
                   const Semiring& semiring) const {
    generalized(exec, op, A, x, y, z, semiring.combine, semiring.reduce);
  }

  /// The memory that the plan holds.
  std::size_t bytes() const { return plan_.bytes(); }

 private:
  using Plain = detail::spmv_kernels::Plain;

  template <class Choice, class Matrix, class X, class Y>
  void run_scaled(const Exec& exec, Choice op, const ValueOf<Y>& alpha, const Matrix& matrix,
                  const X& x, const ValueOf<Y>& beta, const Y& y) const {
    namespace steps = detail::spmv_kernels;
    plan_.check("SpmvPlan::apply", op, matrix.pattern());
    const auto form = steps::scaled_form("SpmvPlan::apply", op, alpha, matrix, x, beta, y);
    if (detail::is_zero(alpha)) return steps::scale(exec, form);
    plan_.template multiply<steps::may_hold_many<X, Y>>(exec, op, matrix, form);
  }

  template <class Choice, class Matrix, class X, class Y, class Z, class Combine, class Reduce>
  void run_generalized(const Exec& exec, Choice op, const Matrix& matrix, const X& x, const Y& y,
                       const Z& z, const Combine& combine, const Reduce& reduce) const {
    namespace steps = detail::spmv_kernels;
    plan_.check("SpmvPlan::generalized", op, matrix.pattern());
    plan_.template multiply<steps::may_hold_many<X, Z>>(
        exec, op, matrix,
        steps::generalized_form("SpmvPlan::generalized", op, matrix, x, y, z, combine, reduce));
  }

  detail::spmv_kernels::Plan<detail::spmv_kernels::DefaultTuning<Exec>, Exec, Index, Offset> plan_;
};

template <class Exec, class Matrix>
SpmvPlan(const Exec&, const Matrix&, const SpmvOptions& = {})
    -> SpmvPlan<Exec, typename CsrOf<Matrix>::index_type, typename CsrOf<Matrix>::offset_type>;

}  // namespace spikelet
