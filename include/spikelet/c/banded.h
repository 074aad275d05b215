/* Band and block-tridiagonal systems along one axis of a grid. See docs/banded.md. */
#ifndef SPIKELET_C_BANDED_H
#define SPIKELET_C_BANDED_H

#include <spikelet/c/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/** `spikelet::BandedOptions`. Start from the defaults; a null pointer stands for them. */
typedef struct spikelet_banded_options {
  int64_t size; /**< of this struct, which later releases may extend */
  int64_t periodic;
  int64_t axis;
  int64_t check_condition;
} spikelet_banded_options;
#define SPIKELET_BANDED_DEFAULTS {sizeof(spikelet_banded_options), 0, 0, 1}

/** `BandedSolver` or `BlockTridiagonalSolver`: workspace and statuses, and no matrix. */
typedef struct spikelet_banded_solver_handle* spikelet_banded_solver;

/** `BandedFactors` or `BlockTridiagonalFactors`. */
typedef struct spikelet_banded_factors_handle* spikelet_banded_factors;

/** `solve_banded`, with LAPACK's `kl` and `ku`: allocates, solves and waits. The last axis of
 *  `bands` counts the diagonals from the lowest. `host_status` may be none. */
spikelet_error spikelet_solve_banded(spikelet_queue queue, int32_t kl, int32_t ku,
                                     spikelet_array bands, spikelet_array b, spikelet_array x,
                                     spikelet_array host_status,
                                     const spikelet_banded_options* options, spikelet_op op);

/** For solutions with the type and the extents of `x`, whose data is unused. */
spikelet_error spikelet_banded_create(spikelet_queue queue, int32_t kl, int32_t ku,
                                      spikelet_array x, const spikelet_banded_options* options,
                                      spikelet_banded_solver* solver);

/** `BandedSolver::solve`. */
spikelet_error spikelet_banded_solve(spikelet_banded_solver solver, spikelet_array bands,
                                     spikelet_array b, spikelet_array x, spikelet_op op);

/** Makes the factors, for solutions with the extents of `x`, whose data is unused. */
spikelet_error spikelet_banded_factor(spikelet_queue queue, int32_t kl, int32_t ku,
                                      spikelet_array bands, spikelet_array x,
                                      const spikelet_banded_options* options,
                                      spikelet_banded_factors* factors);

/** `BandedFactors::factor`: new values, with the extents of the first. */
spikelet_error spikelet_banded_refactor(spikelet_banded_factors factors, spikelet_array bands);

/** Solves with the factors of a band or of a block-tridiagonal matrix. */
spikelet_error spikelet_banded_substitute(spikelet_banded_factors factors, spikelet_array b,
                                          spikelet_array x, spikelet_op op);

/** `solve_block_tridiagonal`: allocates, solves and waits. The last axis of `b` and `x`, and the
 *  last two of the matrix, lie within a block. `host_status` may be none. */
spikelet_error spikelet_solve_block_tridiagonal(spikelet_queue queue, spikelet_array lower,
                                                spikelet_array diag, spikelet_array upper,
                                                spikelet_array b, spikelet_array x,
                                                spikelet_array host_status,
                                                const spikelet_banded_options* options,
                                                spikelet_op op);

/** For solutions with the type and the extents of `x`, whose data is unused. */
spikelet_error spikelet_block_tridiagonal_create(spikelet_queue queue, spikelet_array x,
                                                 const spikelet_banded_options* options,
                                                 spikelet_banded_solver* solver);

/** `BlockTridiagonalSolver::solve`. */
spikelet_error spikelet_block_tridiagonal_solve(spikelet_banded_solver solver, spikelet_array lower,
                                                spikelet_array diag, spikelet_array upper,
                                                spikelet_array b, spikelet_array x, spikelet_op op);

/** Makes the factors, for solutions with the extents of `x`, whose data is unused. */
spikelet_error spikelet_block_tridiagonal_factor(spikelet_queue queue, spikelet_array lower,
                                                 spikelet_array diag, spikelet_array upper,
                                                 spikelet_array x,
                                                 const spikelet_banded_options* options,
                                                 spikelet_banded_factors* factors);

/** `BlockTridiagonalFactors::factor`: new values, with the extents of the first. */
spikelet_error spikelet_block_tridiagonal_refactor(spikelet_banded_factors factors,
                                                   spikelet_array lower, spikelet_array diag,
                                                   spikelet_array upper);

#ifdef __cplusplus
}
#endif

#endif
