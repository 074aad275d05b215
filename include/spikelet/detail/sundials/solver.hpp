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

template <class Exec>
struct Solver {
  using Values = typename Matrix<Exec>::Values;

  Matrix<Exec> first;  ///< the matrix that it was made for; later ones are its clones
  SparseLuOptions options;
  std::unique_ptr<BatchedSparseLU<sunrealtype, Exec>> lu{};  ///< from the first set-up on
  std::int64_t next_representative = -1;                     ///< -1: the pivots stay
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
      return own(self).operate(a, [&](const Values& values) { return own(self).factor(values); });
    };
    solver->ops->solve = [](SUNLinearSolver self, SUNMatrix a, N_Vector x, N_Vector b,
                            sunrealtype) {
      return own(self).operate(a,
                               [&](const Values& values) { return own(self).solve(values, b, x); });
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
    return last_flag = guarded(message, [&] { return body(first.values_of_clone(matrix)); });
  }

  int factor(const Values& values) {
    const Exec& exec = first.cells->exec;
    if (!lu) {
      lu = std::make_unique<BatchedSparseLU<sunrealtype, Exec>>(exec, first.cells->pattern, values,
                                                                options);
    } else if (next_representative >= 0) {
      lu->reanalyse(exec, values, std::exchange(next_representative, -1));
    }
    lu->factor(exec, values);
    return report(find_failures(exec, lu->status()));
  }

  int solve(const Values& values, N_Vector b_vector, N_Vector x_vector) {
    const Exec& exec = first.cells->exec;
    if (!lu) throw_invalid("SundialsSolver", "SUNLinSolSetup must be called first");
    const auto b = first.cells->of("b", b_vector);
    const auto x = first.cells->of("x", x_vector);
    lu->solve(exec, values, b, x);
    const Failures flagged = find_failures(exec, lu->status());
    if (flagged.count == 0) return SUN_SUCCESS;
    // A rescue analyses each cell by itself, which is dear where the pivots suit most cells badly.
    if (2 * flagged.count > first.cells->count) next_representative = flagged.first;
    if (x.data() != b.data()) lu->rescue(exec, values, b, x);
    return report(find_failures(exec, lu->status()));
  }

  /// A recoverable failure makes an integrator try a shorter step.
  int report(const Failures& failures) {
    if (failures.count == 0) return SUN_SUCCESS;
    message = "spikelet::SundialsSolver: cell " + std::to_string(failures.first) + " is " +
              std::string(to_string(failures.status)) + " (" + std::to_string(failures.count) +
              " of " + std::to_string(first.cells->count) + " failed)";
    return SUNLS_LUFACT_FAIL;
  }
};

}  // namespace spikelet::detail::sundials
