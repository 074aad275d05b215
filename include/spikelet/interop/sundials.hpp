// A batch of sparse systems with one pattern, as a matrix and a direct solver of SUNDIALS 7.
// See docs/sundials.md. Link `Spikelet::sundials`.
#pragma once

#include <spikelet/detail/sundials/solver.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace spikelet {

/// How an `N_Vector` holds the unknowns of its cells.
enum class CellOrder : std::uint8_t {
  contiguous,   ///< item `cell * rows + row`
  interleaved,  ///< item `row * cells + cell`
};

/// Owns a block-diagonal `SUNMatrix` with a sparse block for each cell, and converts to it. Its
/// operations are queued on its instance, on which the vectors' must run too. Move-only.
template <ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class SundialsMatrix {
  using Content = detail::sundials::Matrix<Exec>;

 public:
  using value_type = sunrealtype;           ///< of an entry
  using execution_space = Exec;             ///< where its operations run
  using Values = typename Content::Values;  ///< a view of (cell, entry)

  /// Copies the pattern, allocates zeros and fences. Throws `std::invalid_argument` for a pattern
  /// that is bad or not square, or that lacks an entry on the diagonal.
  template <class Index, class Offset, class Space>
    requires(static_cast<bool>(Kokkos::SpaceAccessibility<Exec, Space>::accessible))
  SundialsMatrix(const Exec& exec, const CsrPattern<Index, Offset, Space>& pattern,
                 std::int64_t cells, SUNContext context, CellOrder order = CellOrder::contiguous)
      : matrix_(Content::create(std::make_shared<const detail::sundials::Cells<Exec>>(
                                    exec, pattern, cells, order == CellOrder::interleaved),
                                context),
                Content::destroy) {}

  /// The values of this matrix or of a clone, such as the one that a Jacobian's callback gets.
  /// Throws `std::invalid_argument` for another kind of `SUNMatrix`.
  static Values values_of(SUNMatrix matrix) { return Content::of(matrix).values; }

  /// The data of a vector for this matrix, as a view of (cell, row), with no copy. Throws
  /// `std::invalid_argument` for a wrong length, or memory that `Exec` cannot reach.
  auto cells_of(N_Vector vector) const { return content().cells->of("the vector", vector); }

  /// For SUNDIALS' calls. Do not pass it to `SUNMatDestroy`.
  operator SUNMatrix() const { return matrix_.get(); }

  /// Why the last operation that returned an error did so.
  const std::string& last_error() const { return content().message; }

  /// The memory of the values.
  std::size_t bytes() const { return content().values.size() * sizeof(sunrealtype); }

 private:
  const Content& content() const { return Content::of(matrix_.get()); }

  std::unique_ptr<std::remove_pointer_t<SUNMatrix>, void (*)(SUNMatrix)> matrix_;
};

/// Owns a `SUNLinearSolver` that runs `BatchedSparseLU`, and converts to it. The first set-up
/// analyses; each set-up and solve fences. A cell that fails is a recoverable failure. Move-only.
template <ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class SundialsSolver {
  using Content = detail::sundials::Solver<Exec>;

 public:
  using value_type = sunrealtype;  ///< of the matrices and the vectors
  using execution_space = Exec;    ///< where it runs

  /// For this matrix and its clones. A wrong option makes the first set-up fail.
  explicit SundialsSolver(const SundialsMatrix<Exec>& matrix, const SparseLuOptions& options = {})
      : solver_(Content::create(matrix, options), Content::destroy) {}

  /// For SUNDIALS' calls. Do not pass it to `SUNLinSolFree`.
  operator SUNLinearSolver() const { return solver_.get(); }

  /// Each cell's, from the last set-up or solve; empty before the first. Does not fence.
  Kokkos::View<const Status*, typename Exec::memory_space> status() const {
    if (!content().lu) return {};
    return content().lu->status();
  }

  /// Fences, and throws a `NumericalError` unless all of `status()` is ok.
  void throw_on_failure(const Exec& exec) const {
    spikelet::throw_on_failure(exec, status(), "SundialsSolver", "cell");
  }

  /// Why the last set-up or solve that failed did so.
  const std::string& last_error() const { return content().message; }

  /// The memory of the factors and the workspace.
  std::size_t bytes() const { return content().lu ? content().lu->bytes() : 0; }

 private:
  const Content& content() const { return Content::own(solver_.get()); }

  std::unique_ptr<std::remove_pointer_t<SUNLinearSolver>, SUNErrCode (*)(SUNLinearSolver)> solver_;
};

}  // namespace spikelet
