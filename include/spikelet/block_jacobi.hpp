// The block-Jacobi preconditioner, with a storage precision for each block.
#pragma once

#include <spikelet/block_jacobi/export.hpp>
#include <spikelet/block_jacobi/options.hpp>
#include <spikelet/core/bsr.hpp>
#include <spikelet/core/csr.hpp>
#include <spikelet/core/validate.hpp>
#include <spikelet/dense/inverse.hpp>
#include <spikelet/detail/block_jacobi/driver.hpp>
#include <spikelet/detail/block_jacobi/wrong_types.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace spikelet {

/// A CSR or block CSR matrix of `T` whose memory `Exec` can reach.
template <class Matrix, class T, class Exec>
concept BlockJacobiMatrix =
    (CsrMatrixIn<Matrix, Exec> &&
     std::same_as<detail::AsScalar<typename CsrOf<Matrix>::value_type>, T>) ||
    (BsrMatrixIn<Matrix, Exec> &&
     std::same_as<detail::AsScalar<typename BsrOf<Matrix>::value_type>, T>);

/// M, the inverse of a matrix's block diagonal. Columns past the last row, such as a rank's ghost
/// columns, play no part. It keeps no reference to the matrix.
/// Copies share their storage, as Views do. `Tuning` is internal.
template <ScalarType T, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace,
          class Tuning = detail::DefaultTuning>
class BlockJacobi {
 public:
  using value_type = T;                              ///< of the matrix and the vectors
  using execution_space = Exec;                      ///< where its kernels run
  using memory_space = typename Exec::memory_space;  ///< where its storage is

  /// What the queries give.
  template <class Item>
  using ConstView = Kokkos::View<const Item*, memory_space>;

  /// Cuts the rows into blocks as `options` say, and inverts them. A block CSR matrix keeps its own
  /// diagonal blocks, unless `options.block_size` is set. Allocates and fences. Throws
  /// `std::invalid_argument` for a bad pattern or option, and `NumericalError` for a singular or
  /// non-finite block, unless `options.identity_on_failure`.
  template <BlockJacobiMatrix<T, Exec> Matrix>
  BlockJacobi(const Exec& exec, const Matrix& matrix, const BlockJacobiOptions& options = {})
      : driver_(set_up(exec, matrix, std::nullopt, options)) {}

  /// Inverts given blocks: block k has the rows `block_offsets(k)` to `block_offsets(k + 1) - 1`,
  /// at most 64. The view may be in host or device memory. Allocates, fences and throws as the
  /// other constructor does.
  template <BlockJacobiMatrix<T, Exec> Matrix, detail::IndexView Offsets>
  BlockJacobi(const Exec& exec, const Matrix& matrix, const Offsets& block_offsets,
              const BlockJacobiOptions& options = {})
      : driver_(set_up(exec, matrix, detail::jacobi::offsets_ref(block_offsets), options)) {}

  /// Sets up again with the same options, for a matrix with any pattern. Given blocks stay; found
  /// blocks and adaptive formats are chosen again. Copies keep the old storage. Allocates and
  /// fences. Throws `std::invalid_argument` for a bad pattern, but nothing for a failed block: read
  /// `status` or call `throw_on_failure`.
  template <BlockJacobiMatrix<T, Exec> Matrix>
  void rebuild(const Exec& exec, const Matrix& matrix) {
    const detail::Region region("spikelet::BlockJacobi::rebuild");
    driver_.rebuild(exec, sparse_ref(matrix));
  }

  /// Inverts the blocks of a matrix with the pattern given at set-up and new values. Blocks and
  /// formats stay. Does not allocate or fence: read `status` or call `throw_on_failure`. Throws
  /// `std::invalid_argument` for other sizes.
  template <BlockJacobiMatrix<T, Exec> Matrix>
  void update(const Exec& exec, const Matrix& matrix) {
    const detail::Region region("spikelet::BlockJacobi::update");
    driver_.update(exec, sparse_ref(matrix));
  }

  /// x = alpha op(M) b + beta x, for a vector or for the columns of a rank-2 view. `b` and `x` may
  /// be the same view. At beta = 0, `x` is not read. Does not allocate or fence. Throws
  /// `std::invalid_argument` for wrong extents or, unless alpha = 0, any other overlap.
  template <InputView<T, Exec, 1, 2> B, OutputView<T, Exec, 1, 2> X>
  void apply(const Exec& exec, const T& alpha, const B& b, const T& beta, const X& x,
             Op op = Op::plain) const {
    const detail::Region region("spikelet::BlockJacobi::apply");
    driver_.apply(exec, {alpha, beta, op, detail::as_input<2>(b), detail::as_output<2>(x)});
  }

  /// x = op(M) b, for a vector or for the columns of a rank-2 view. `b` and `x` may be the same
  /// view. Does not allocate or fence. Throws `std::invalid_argument` for wrong extents or any
  /// other overlap.
  template <InputView<T, Exec, 1, 2> B, OutputView<T, Exec, 1, 2> X>
  void apply(const Exec& exec, const B& b, const X& x, Op op = Op::plain) const {
    apply(exec, T(1), b, T(0), x, op);
  }

  /// Fences, and throws a `NumericalError` naming the first block that is not ok, and its rows.
  void throw_on_failure(const Exec& exec) const {
    const detail::Region region("spikelet::BlockJacobi::throw_on_failure");
    driver_.throw_from(exec, Status::inaccurate);
  }

  /// M as it is stored, in working precision. Allocates and fences. Throws `std::invalid_argument`
  /// if `Index` or `Offset` is too narrow.
  template <IndexType Index = int, IndexType Offset = Index>
  BlockDiagonalCsr<T, Index, Offset, memory_space> to_csr(const Exec& exec) const {
    const detail::Region region("spikelet::BlockJacobi::to_csr");
    return driver_.template to_csr<Index, Offset>(exec);
  }

  /// Those given at set-up.
  const BlockJacobiOptions& options() const { return driver_.options(); }

  /// Of the matrix, and so of each vector.
  std::int64_t rows() const { return driver_.rows(); }

  /// The number of diagonal blocks.
  std::int64_t block_count() const { return driver_.block_count(); }

  /// The first row of each block, and then `rows()`.
  ConstView<std::int64_t> block_offsets() const { return driver_.block_offsets(); }

  /// One for each block. `inaccurate` marks a block that is too ill-conditioned for its format.
  ConstView<Status> status() const { return driver_.statuses(); }

  /// One for each block, in the infinity norm; infinite for a singular or non-finite block.
  ConstView<RealOf<T>> condition_numbers() const { return driver_.conditions(); }

  /// How each block is stored.
  ConstView<BlockFormat> formats() const { return driver_.formats(); }

  /// The memory of the stored inverses.
  std::size_t inverse_bytes() const { return driver_.inverse_bytes(); }

  /// All the memory that this object holds.
  std::size_t bytes() const { return driver_.bytes(); }

  // These name a wrong type: see detail/common/arguments/wrong_type.hpp.
  template <class E, class Matrix, class Cause = detail::jacobi::WrongMatrix<T, Exec, E, Matrix>>
  BlockJacobi(const E&, const Matrix&, const BlockJacobiOptions& = {}) = delete;
  template <class E, class Matrix, detail::OtherThan<BlockJacobiOptions> Offsets,
            class Cause = detail::jacobi::WrongMatrix<T, Exec, E, Matrix, Offsets>>
  BlockJacobi(const E&, const Matrix&, const Offsets&, const BlockJacobiOptions& = {}) = delete;
  template <class E, class Matrix, class Cause = detail::jacobi::WrongMatrix<T, Exec, E, Matrix>>
  void rebuild(const E&, const Matrix&) = delete;
  template <class E, class Matrix, class Cause = detail::jacobi::WrongMatrix<T, Exec, E, Matrix>>
  void update(const E&, const Matrix&) = delete;
  template <class E, class B, class X, class Cause = detail::jacobi::WrongVectors<T, Exec, E, B, X>>
  void apply(const E&, const T&, const B&, const T&, const X&, Op = {}) const = delete;
  template <class E, class B, class X, class Cause = detail::jacobi::WrongVectors<T, Exec, E, B, X>>
  void apply(const E&, const B&, const X&, Op = {}) const = delete;
  template <class Index, class Offset = Index,
            class Cause = detail::jacobi::WrongIndices<Index, Offset>>
  void to_csr(const Exec&) const = delete;

 private:
  using Driver = detail::jacobi::Driver<T, Exec, Tuning>;

  template <class Matrix>
  static auto sparse_ref(const Matrix& matrix) {
    const detail::jacobi::SparseOf<Matrix>& view = matrix;
    return detail::jacobi::sparse_ref(view);
  }

  template <class Matrix>
  static Driver set_up(const Exec& exec, const Matrix& matrix,
                       const std::optional<detail::jacobi::OffsetsRef>& given,
                       const BlockJacobiOptions& options) {
    const detail::Region region("spikelet::BlockJacobi::BlockJacobi");
    return Driver(exec, sparse_ref(matrix), given, options);
  }

  Driver driver_;
};

template <class Exec, class Matrix>
BlockJacobi(const Exec&, const Matrix&, const BlockJacobiOptions& = {})
    -> BlockJacobi<typename detail::jacobi::DeducedScalar<Matrix>::type,
                   detail::jacobi::DeducedExec<Exec>>;

template <class Exec, class Matrix, detail::OtherThan<BlockJacobiOptions> Offsets>
BlockJacobi(const Exec&, const Matrix&, const Offsets&, const BlockJacobiOptions& = {})
    -> BlockJacobi<typename detail::jacobi::DeducedScalar<Matrix>::type,
                   detail::jacobi::DeducedExec<Exec>>;

}  // namespace spikelet
