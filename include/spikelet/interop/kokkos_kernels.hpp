// Block-Jacobi as a Kokkos Kernels preconditioner. See docs/interop.md.
#pragma once

#include <spikelet/block_jacobi.hpp>
#include <spikelet/detail/common/arguments/checks.hpp>
#include <spikelet/detail/common/region.hpp>

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_Preconditioner.hpp>

#include <cstddef>
#include <string>

namespace spikelet {

/// Shares the arrays of a `CrsMatrix` or a `BsrMatrix`, and is ready once constructed. After the
/// values change, call `compute`; after the graph changes, `initialize` and then `compute`.
template <class Matrix>
  requires(CrsMatrixLike<Matrix> || BsrMatrixLike<Matrix>)
class BlockJacobiPreconditioner : public KokkosSparse::Experimental::Preconditioner<Matrix> {
  using Scalar = typename Matrix::non_const_value_type;
  using Exec = typename Matrix::execution_space;
  using Device = Kokkos::Device<Exec, typename Matrix::memory_space>;

 public:
  using value_type = Scalar;     ///< of the matrix and the vectors
  using execution_space = Exec;  ///< the matrix's

  /// Sets up a `BlockJacobi`, and throws as that does. All later work is queued on `exec`.
  /// Allocates and fences.
  BlockJacobiPreconditioner(const Exec& exec, const Matrix& matrix,
                            const BlockJacobiOptions& options = {})
      : BlockJacobiPreconditioner(exec, matrix, BlockJacobi<Scalar, Exec>(exec, matrix, options)) {}

  /// Shares the storage of a `BlockJacobi` that was set up from `matrix`. Throws
  /// `std::invalid_argument` if their row counts differ.
  BlockJacobiPreconditioner(const Exec& exec, const Matrix& matrix,
                            const BlockJacobi<Scalar, Exec>& jacobi)
      : exec_(exec), matrix_(matrix), jacobi_(jacobi) {
    detail::require_extent("BlockJacobiPreconditioner", "the matrix", "rows", matrix.numPointRows(),
                           jacobi.rows());
  }

  /// y = alpha op(M) x + beta y, where `mode` is "N", "T", or "C" or "H". `x` and `y` may be the
  /// same view. Does not fence. Throws `std::invalid_argument` for another mode, size or overlap.
  void apply(const Kokkos::View<const Scalar*, Device>& x, const Kokkos::View<Scalar*, Device>& y,
             const char mode[] = "N", Scalar alpha = Scalar(1),
             Scalar beta = Scalar(0)) const override {
    const detail::Region region("spikelet::BlockJacobiPreconditioner::apply");
    jacobi_.apply(exec_, alpha, x, beta, y, op_of(mode));
  }

  /// Takes in the graph that the matrix's arrays now hold. Allocates and fences. The values need
  /// not be there yet: no block is reported until `compute`.
  void initialize() override { initialize(matrix_); }

  /// The same for a matrix in other arrays, which replaces the first.
  void initialize(const Matrix& matrix) {
    const detail::Region region("spikelet::BlockJacobiPreconditioner::initialize");
    jacobi_.rebuild(exec_, matrix);
    matrix_ = matrix;
    formats_pending_ = detail::jacobi::is_adaptive(jacobi_.options());
    computed_ = false;
  }

  /// Inverts the blocks of the matrix's present values. Fences, and throws a `NumericalError` for
  /// a block that is not ok, unless `identity_on_failure` is set.
  void compute() override {
    const detail::Region region("spikelet::BlockJacobiPreconditioner::compute");
    computed_ = false;
    formats_pending_ ? jacobi_.rebuild(exec_, matrix_) : jacobi_.update(exec_, matrix_);
    exec_.fence("spikelet::block_jacobi::compute");
    if (!jacobi_.options().identity_on_failure) jacobi_.throw_on_failure(exec_);
    formats_pending_ = false;
    computed_ = true;
  }

  /// Does nothing: the constructor takes the options.
  void setParameters() override {}

  /// Always true.
  bool isInitialized() const override { return true; }

  /// False from `initialize`, or from a `compute` that threw, until a `compute` succeeds.
  bool isComputed() const override { return computed_; }

  /// Always true.
  bool hasTransposeApply() const override { return true; }

  /// One for each block, in the memory of the execution space.
  Kokkos::View<const Status*, typename Exec::memory_space> status() const {
    return jacobi_.status();
  }

  /// Fences, and throws a `NumericalError` naming the first block that is not ok, and its rows.
  void throw_on_failure(const Exec& exec) const { jacobi_.throw_on_failure(exec); }

  /// The memory that this object holds, without the matrix's.
  std::size_t bytes() const { return jacobi_.bytes(); }

  /// The preconditioner itself.
  const BlockJacobi<Scalar, Exec>& jacobi() const { return jacobi_; }

 private:
  static Op op_of(const char* mode) {
    switch (mode[0]) {
      case 'N':
      case 'n': return Op::plain;
      case 'T':
      case 't': return Op::transposed;
      case 'C':
      case 'c':
      case 'H':
      case 'h': return Op::conjugate_transposed;
      default:
        detail::throw_invalid("BlockJacobiPreconditioner::apply",
                              std::string("the mode is '") + mode + "', but must be N, T, C or H");
    }
  }

  Exec exec_;
  Matrix matrix_;
  BlockJacobi<Scalar, Exec> jacobi_;
  bool computed_ = true;
  bool formats_pending_ = false;  ///< they follow the values, which `initialize` cannot trust
};

}  // namespace spikelet
