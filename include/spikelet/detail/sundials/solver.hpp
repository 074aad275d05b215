// The content and the operations of the `SUNLinearSolver`.
#pragma once

#include <spikelet/detail/sundials/matrix.hpp>
#include <spikelet/sparse_lu.hpp>

#include <sundials/sundials_linearsolver.h>

#include <cstdint>
#include <memory>
#include <new>
#include <string>
#include <utility>

namespace spikelet::detail::sundials {

/// Whether a cell's fixed pivots have cost its solution over three digits.
struct HasLargeResidual {
  PatternRef<int, int> pattern;
  Strided<const sunrealtype, 2> values, b, x;

  KOKKOS_FUNCTION bool operator()(std::int64_t cell) const {
    sunrealtype peak = 0;
    for (std::int64_t row = 0; row < pattern.rows; ++row) {
      peak = Kokkos::max(peak, Kokkos::abs(x(cell, row)));
    }
    bool is_large = false;
    for (std::int64_t row = 0; row < pattern.rows; ++row) {
      sunrealtype residual = b(cell, row);
      sunrealtype scale = Kokkos::abs(residual);
      for (int entry = pattern.row_offsets[row]; entry < pattern.row_offsets[row + 1]; ++entry) {
        residual -= values(cell, entry) * x(cell, pattern.column_indices[entry]);
        scale += Kokkos::abs(values(cell, entry)) * peak;
      }
      is_large |= Kokkos::abs(residual) > 1000 * epsilon<sunrealtype> * scale;
    }
    return is_large;
  }
};

/// A cell at rest tells nothing of its factors.
struct IsAtRest {
  Strided<const sunrealtype, 2> b;

  KOKKOS_FUNCTION bool operator()(std::int64_t cell) const {
    for (std::int64_t row = 0; row < b.extent[1]; ++row) {
      if (b(cell, row) != 0) return false;
    }
    return true;
  }
};

/// What the solves since the last set-up have shown of its factors.
enum class Trust : std::uint8_t { untried, one_pass, needs_refinement };

template <class Exec>
struct Solver {
  using Values = typename Matrix<Exec>::Values;

  Matrix<Exec> first;  ///< the matrix that it was made for; later ones are its clones
  SparseLuOptions options;
  std::unique_ptr<BatchedSparseLU<sunrealtype, Exec>> lu{};  ///< from the first set-up on
  std::int64_t next_representative = -1;                     ///< -1: the pivots stay
  Trust trust = Trust::untried;
  int last_flag = SUN_SUCCESS;
  std::string message{};

  static SUNLinearSolver create(SUNMatrix matrix, const SparseLuOptions& options) {
    auto content = std::make_unique<Solver>(Solver{Matrix<Exec>::of(matrix), options});
    SUNLinearSolver solver = SUNLinSolNewEmpty(matrix->sunctx);
    if (solver == nullptr) throw std::bad_alloc();
    solver->content = content.release();
    solver->ops->gettype = [](SUNLinearSolver) { return SUNLINEARSOLVER_DIRECT; };
    solver->ops->getid = [](SUNLinearSolver) { return SUNLINEARSOLVER_CUSTOM; };
    solver->ops->lastflag = [](SUNLinearSolver self) -> sunindextype {
      return own(self).last_flag;
    };
    solver->ops->setup = [](SUNLinearSolver self, SUNMatrix a) {
      return own(self).operate(a, [&](const Values& values) { own(self).factor(values); });
    };
    solver->ops->solve = [](SUNLinearSolver self, SUNMatrix a, N_Vector x, N_Vector b,
                            sunrealtype) {
      return own(self).operate(a, [&](const Values& values) { own(self).solve(values, b, x); });
    };
    solver->ops->free = destroy;
    return solver;
  }

  static Solver& own(SUNLinearSolver solver) { return *static_cast<Solver*>(solver->content); }

  static SUNErrCode destroy(SUNLinearSolver solver) {
    delete &own(solver);
    SUNLinSolFreeEmpty(solver);
    return SUN_SUCCESS;
  }

  template <class Body>
  int operate(SUNMatrix matrix, const Body& body) {
    return last_flag = guarded(message, [&] { body(first.values_of_clone(matrix)); });
  }

  void factor(const Values& values) {
    const Exec& exec = first.cells->exec;
    if (!lu) {
      lu = std::make_unique<BatchedSparseLU<sunrealtype, Exec>>(exec, first.cells->pattern, values,
                                                                options);
    } else if (next_representative >= 0) {
      lu->reanalyse(exec, values, std::exchange(next_representative, -1));
    }
    lu->factor(exec, values);
    trust = Trust::untried;
    require_solved();
  }

  /// Tries ever dearer ways, for as long as some cell is flagged.
  void solve(const Values& values, N_Vector b_vector, N_Vector x_vector) {
    const Exec& exec = first.cells->exec;
    if (!lu) throw_invalid("SundialsSolver", "SUNLinSolSetup must be called first");
    const auto b = first.cells->of("b", b_vector);
    const auto x = first.cells->of("x", x_vector);
    const bool keeps_b = x.data() != b.data();
    if (keeps_b && trust != Trust::needs_refinement) {
      lu->substitute(exec, b, x);
      if (find_failures(exec, lu->status()).count > 0) {
        trust = Trust::needs_refinement;
      } else if (trust == Trust::untried) {
        trust = judge(
            {ref_of(first.cells->pattern), as_input<2>(values), as_input<2>(b), as_input<2>(x)});
      }
      if (trust != Trust::needs_refinement) return;
    }
    lu->solve(exec, values, b, x);
    const Failures flagged = find_failures(exec, lu->status());
    if (flagged.count == 0) return;
    // A rescue analyses each cell by itself, which is dear where the pivots suit most cells badly.
    if (2 * flagged.count > first.cells->count) next_representative = flagged.first;
    if (keeps_b) lu->rescue(exec, values, b, x);
    require_solved();
  }

  Trust judge(const HasLargeResidual& solution) const {
    const auto in_any_cell = [&](const auto& test) {
      return find_first("spikelet::sundials::judge", first.cells->exec, first.cells->count, test) >=
             0;
    };
    if (in_any_cell(solution)) return Trust::needs_refinement;
    return in_any_cell(IsAtRest{solution.b}) ? Trust::untried : Trust::one_pass;
  }

  void require_solved() const {
    throw_on_failure(first.cells->exec, lu->status(), "SundialsSolver", "cell");
  }
};

}  // namespace spikelet::detail::sundials
