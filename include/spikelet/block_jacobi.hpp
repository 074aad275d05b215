// The block-Jacobi preconditioner, with a storage precision for each block.
#pragma once

#include <spikelet/block_jacobi/export.hpp>
#include <spikelet/block_jacobi/options.hpp>
#include <spikelet/core/csr.hpp>
#include <spikelet/dense/inverse.hpp>
#include <spikelet/detail/block_jacobi/apply.hpp>
#include <spikelet/detail/block_jacobi/driver.hpp>
#include <spikelet/detail/block_jacobi/tuning.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace spikelet {

/// A CSR matrix of `T` whose memory `Exec` can reach.
template <class Matrix, class T, class Exec>
concept BlockJacobiMatrix =
    CsrMatrixIn<Matrix, Exec> && std::same_as<typename CsrOf<Matrix>::value_type, T>;

/// M, the inverse of a square matrix's block diagonal. It keeps no reference to the matrix.
/// Copies share their storage, as Views do. `Tuning` is internal.
template <ScalarType T, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace,
          class Tuning = detail::jacobi::TuningFor<Exec>>
class BlockJacobi {
 public:
  using value_type = T;
  using execution_space = Exec;
  using memory_space = typename Exec::memory_space;
  template <class Item>
  using ConstView = Kokkos::View<const Item*, memory_space>;

  /// Cuts the rows into blocks as `options` say, and inverts them. Allocates and fences. Throws
  /// `NumericalError` for a singular or non-finite block, unless `options.identity_on_failure`.
  template <BlockJacobiMatrix<T, Exec> Matrix>
  BlockJacobi(const Exec& exec, const Matrix& matrix, const BlockJacobiOptions& options = {}) {
    using namespace detail::jacobi;
    const CsrOf<Matrix>& csr = matrix;
    check_inputs(exec, csr, options);
    state_ = set_up<Tuning>(exec, csr, partition_by(exec, csr.pattern(), options), options);
    if (!options.identity_on_failure) throw_from(Status::singular, exec, state_);
  }

  /// The same with given blocks: block k has the rows `block_offsets(k)` to
  /// `block_offsets(k + 1) - 1`. The view may be in host or device memory.
  template <BlockJacobiMatrix<T, Exec> Matrix, detail::IndexView Offsets>
  BlockJacobi(const Exec& exec, const Matrix& matrix, const Offsets& block_offsets,
              const BlockJacobiOptions& options = {}) {
    using namespace detail::jacobi;
    const CsrOf<Matrix>& csr = matrix;
    if (options.block_size != 0)
      detail::throw_invalid(call, "give block_offsets or block_size, not both");
    check_inputs(exec, csr, options);
    state_ = set_up<Tuning>(exec, csr, given_partition(exec, block_offsets, csr.rows), options);
    state_.blocks_given = true;
    if (!options.identity_on_failure) throw_from(Status::singular, exec, state_);
  }

  /// Sets up again with the same options, for a matrix with any pattern. Given blocks stay; found
  /// blocks and adaptive formats are chosen again. Copies keep the old storage. Allocates and
  /// fences, but does not throw for a failed block: read `status` or call `throw_on_failure`.
  template <BlockJacobiMatrix<T, Exec> Matrix>
  void rebuild(const Exec& exec, const Matrix& matrix) {
    using namespace detail::jacobi;
    const CsrOf<Matrix>& csr = matrix;
    const bool given = state_.blocks_given;
    check_inputs(exec, csr, options());
    state_ = set_up<Tuning>(exec, csr,
                            given ? given_partition(exec, state_.block_offsets, csr.rows)
                                  : partition_by(exec, csr.pattern(), options()),
                            options());
    state_.blocks_given = given;
  }

  /// Inverts the blocks of a matrix with the pattern given at set-up and new values. Blocks and
  /// formats stay. Does not allocate or fence: read `status` or call `throw_on_failure`.
  template <BlockJacobiMatrix<T, Exec> Matrix>
  void update(const Exec& exec, const Matrix& matrix) {
    constexpr const char* call = "BlockJacobi::update";
    const CsrOf<Matrix>& csr = matrix;
    detail::require_extent(call, "the matrix", "rows", csr.rows, rows());
    detail::require_extent(call, "the matrix", "columns", csr.columns, rows());
    detail::require_extent(call, "the matrix", "entries", csr.entries, state_.entries);
    detail::jacobi::generate<Tuning>(exec, csr, state_.job);
  }

  /// x = alpha op(M) b + beta x, for a vector or for the columns of a rank-2 view. `b` and `x` may
  /// be the same view. At beta = 0, `x` is not read. Does not allocate or fence.
  template <InputView<T, Exec, 1, 2> B, OutputView<T, Exec, 1, 2> X>
  void apply(const Exec& exec, const T& alpha, const B& b, const T& beta, const X& x,
             Op op = Op::plain) const {
    constexpr const char* call = "BlockJacobi::apply";
    const detail::jacobi::Product<T> product{alpha, beta, op, detail::as_input<2>(b),
                                             detail::as_output<2>(x)};
    detail::require_extent(call, "b", "rows", product.b.extent[0], rows());
    detail::require_extent(call, "x", "rows", product.x.extent[0], rows());
    detail::require_extent(call, "x", "columns", product.x.extent[1], product.b.extent[1]);
    detail::jacobi::apply<Tuning>(exec, state_.job.inverses, state_.job.schedule, product);
  }

  /// x = op(M) b.
  template <InputView<T, Exec, 1, 2> B, OutputView<T, Exec, 1, 2> X>
  void apply(const Exec& exec, const B& b, const X& x, Op op = Op::plain) const {
    apply(exec, T(1), b, T(0), x, op);
  }

  /// Fences, and throws a `NumericalError` naming the first block that is not ok, and its rows.
  void throw_on_failure(const Exec& exec) const {
    detail::jacobi::throw_from(Status::inaccurate, exec, state_);
  }

  /// M as it is stored, in working precision. Allocates and fences.
  template <IndexType Index = int, IndexType Offset = Index>
  BlockDiagonalCsr<T, Index, Offset, memory_space> to_csr(const Exec& exec) const {
    return detail::jacobi::export_csr<Index, Offset, Tuning::chunk_bytes>(exec,
                                                                          state_.job.inverses);
  }

  /// Those given at set-up.
  const BlockJacobiOptions& options() const { return state_.options; }

  std::int64_t rows() const { return state_.job.inverses.rows; }
  std::int64_t block_count() const { return state_.job.inverses.count; }

  /// The first row of each block, and then `rows()`.
  ConstView<std::int64_t> block_offsets() const { return state_.block_offsets; }

  /// One for each block. `inaccurate` marks a block that is too ill-conditioned for its format.
  ConstView<Status> status() const { return state_.statuses; }

  /// In the infinity norm; infinite for a singular or non-finite block.
  ConstView<RealOf<T>> condition_numbers() const { return state_.conditions; }

  ConstView<BlockFormat> formats() const { return state_.formats; }

  /// The memory of the stored inverses.
  std::size_t inverse_bytes() const { return state_.data.size(); }

  /// All the memory that this object holds.
  std::size_t bytes() const { return state_.bytes(); }

 private:
  detail::jacobi::State<T, Exec> state_;
};

template <class Exec, CsrMatrixIn<Exec> Matrix>
BlockJacobi(const Exec&, const Matrix&, const BlockJacobiOptions& = {})
    -> BlockJacobi<typename CsrOf<Matrix>::value_type, Exec>;

template <class Exec, CsrMatrixIn<Exec> Matrix, detail::IndexView Offsets>
BlockJacobi(const Exec&, const Matrix&, const Offsets&, const BlockJacobiOptions& = {})
    -> BlockJacobi<typename CsrOf<Matrix>::value_type, Exec>;

}  // namespace spikelet
