/* Tridiagonal systems along one axis of arrays of rank 1 to 4. See docs/tridiagonal.md. */
#ifndef SPIKELET_C_TRIDIAGONAL_H
#define SPIKELET_C_TRIDIAGONAL_H

#include <spikelet/c/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN(performance-enum-size): C99 gives an enum no size */

enum { SPIKELET_PIVOTING_PARTIAL, SPIKELET_PIVOTING_DIAGONAL, SPIKELET_PIVOTING_NONE };

/** `spikelet::TridiagonalOptions`. Start from the defaults; a null pointer stands for them. */
typedef struct spikelet_tridiagonal_options {
  int64_t size; /**< of this struct, which later releases may extend */
  int64_t pivoting;
  int64_t periodic;
  int64_t axis;
  int64_t check_residual;
  int64_t check_condition;
  int64_t shared_axis;
  int64_t pinned_row;
  int64_t accumulate_status;
  int64_t reproducible;
} spikelet_tridiagonal_options;
#define SPIKELET_TRIDIAGONAL_DEFAULTS \
  {sizeof(spikelet_tridiagonal_options), SPIKELET_PIVOTING_PARTIAL, 0, 0, 0, 1, -1, -1, 0, 0}

/** `spikelet::PerSystem`. Either array may be none, and a null pointer stands for both so. */
typedef struct spikelet_per_system {
  spikelet_array shifts;  /**< of the matrix's type */
  spikelet_array lengths; /**< of 32- or 64-bit integers */
} spikelet_per_system;

/** `solve_tridiagonal`: allocates, solves and waits. `host_status` may be none. */
spikelet_error spikelet_solve_tridiagonal(spikelet_queue queue, spikelet_array lower,
                                          spikelet_array diag, spikelet_array upper,
                                          spikelet_array b, spikelet_array x,
                                          spikelet_array host_status,
                                          const spikelet_tridiagonal_options* options,
                                          spikelet_op op, const spikelet_per_system* per_system);

/** `TridiagonalSolver`: workspace and statuses, and no matrix. */
typedef struct spikelet_tridiagonal_solver_handle* spikelet_tridiagonal_solver;

/** For diagonals of `matrix_type`, and solutions with the extents of `x`, whose data is unused. */
spikelet_error spikelet_tridiagonal_create(spikelet_queue queue, spikelet_type matrix_type,
                                           spikelet_array x,
                                           const spikelet_tridiagonal_options* options,
                                           spikelet_tridiagonal_solver* solver);

/** `TridiagonalSolver::solve`. With a real matrix, `b` and `x` may be complex. */
spikelet_error spikelet_tridiagonal_solve(spikelet_tridiagonal_solver solver, spikelet_array lower,
                                          spikelet_array diag, spikelet_array upper,
                                          spikelet_array b, spikelet_array x, spikelet_op op,
                                          const spikelet_per_system* per_system);

/** `TridiagonalFactors`: a matrix that is given once and solved with often. */
typedef struct spikelet_tridiagonal_factors_handle* spikelet_tridiagonal_factors;

/** Makes the factors, for solutions with the extents of `x`, whose data is unused. */
spikelet_error spikelet_tridiagonal_factor(spikelet_queue queue, spikelet_array lower,
                                           spikelet_array diag, spikelet_array upper,
                                           spikelet_array x,
                                           const spikelet_tridiagonal_options* options,
                                           spikelet_tridiagonal_factors* factors);

/** `TridiagonalFactors::factor`: new values, with the extents of the first. */
spikelet_error spikelet_tridiagonal_refactor(spikelet_tridiagonal_factors factors,
                                             spikelet_array lower, spikelet_array diag,
                                             spikelet_array upper);

/** `TridiagonalFactors::solve`. */
spikelet_error spikelet_tridiagonal_substitute(spikelet_tridiagonal_factors factors,
                                               spikelet_array b, spikelet_array x, spikelet_op op,
                                               const spikelet_per_system* per_system);

/** `reset_status` of a tridiagonal solver or of tridiagonal factors. */
spikelet_error spikelet_tridiagonal_reset_status(void* solver);

/* NOLINTEND(performance-enum-size) */
#ifdef __cplusplus
}
#endif

#endif
