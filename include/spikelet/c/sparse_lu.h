/* Batched sparse LU. See docs/sparse-lu.md.
 *
 * With values (system, entry), b and x are (system, row) or (system, row, right-hand side). With
 * values (entry), the systems are stacked, and b and x are (row) or (row, right-hand side). */
#ifndef SPIKELET_C_SPARSE_LU_H
#define SPIKELET_C_SPARSE_LU_H

#include <spikelet/c/pattern.h>

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN(performance-enum-size): C99 gives an enum no size */

enum { SPIKELET_ENGINE_AUTOMATIC, SPIKELET_ENGINE_ONE_PATTERN, SPIKELET_ENGINE_SUPERNODAL };
enum { SPIKELET_ORDERING_AMD, SPIKELET_ORDERING_METIS };

/** `spikelet::SparseLuOptions`. Start from the defaults; a null pointer stands for them. */
typedef struct spikelet_lu_options {
  int64_t size; /**< of this struct, which later releases may extend */
  int64_t engine;
  int64_t ordering;
  int64_t representative;
  double pivot_threshold;
  int64_t max_refinement_steps;
  int64_t check_condition;
  int64_t max_concurrent_sides;
} spikelet_lu_options;
#define SPIKELET_LU_DEFAULTS \
  {sizeof(spikelet_lu_options), SPIKELET_ENGINE_AUTOMATIC, SPIKELET_ORDERING_AMD, 0, 0, 10, 1, 256}

/** The systems that a call works on. A null pointer stands for all. */
typedef struct spikelet_subset {
  spikelet_array items; /**< integers: a flag for each system, or a list of systems from 0 */
  int64_t is_list;
} spikelet_subset;

/** `solve_sparse`: analyses, factors, solves, rescues and waits. `host_status` may be none. */
spikelet_error spikelet_solve_sparse(spikelet_pattern pattern, spikelet_array values,
                                     spikelet_array b, spikelet_array x, spikelet_array host_status,
                                     const spikelet_lu_options* options, spikelet_op op);

/** `BatchedSparseLU`. */
typedef struct spikelet_lu_handle* spikelet_lu;

/** Analyses a batch, allocates and waits. There is one pattern, or one for each stacked system. It
 *  copies them, and uses the first one's queue. */
spikelet_error spikelet_lu_create(const spikelet_pattern* patterns, int64_t pattern_count,
                                  spikelet_array values, const spikelet_lu_options* options,
                                  spikelet_lu* lu);

/** Chooses the pivots again, from this system's values. Allocates and waits. */
spikelet_error spikelet_lu_reanalyse(spikelet_lu lu, spikelet_array values, int64_t representative);

/** `BatchedSparseLU::factor`. */
spikelet_error spikelet_lu_factor(spikelet_lu lu, spikelet_array values,
                                  const spikelet_subset* subset);

/** Solves with the last factors, and refines x against `values`. If those are none, it is
 *  `substitute`, which does not. */
spikelet_error spikelet_lu_solve(spikelet_lu lu, spikelet_array values, spikelet_array b,
                                 spikelet_array x, spikelet_op op, const spikelet_subset* subset);

/** Both in one call, which leaves these systems with no factors. */
spikelet_error spikelet_lu_factor_and_solve(spikelet_lu lu, spikelet_array values, spikelet_array b,
                                            spikelet_array x, spikelet_op op,
                                            const spikelet_subset* subset);

/** Follows a solve: analyses each flagged system by itself and solves it again. Waits. */
spikelet_error spikelet_lu_rescue(spikelet_lu lu, spikelet_array values, spikelet_array b,
                                  spikelet_array x, spikelet_op op, const spikelet_subset* subset);

/** Estimates 1 / (|A| |A^-1|) in the 1-norm: a real number for each system. */
spikelet_error spikelet_lu_reciprocal_condition(spikelet_lu lu, spikelet_array values,
                                                spikelet_array condition);

/** `BatchedSparseLU::pivot_growth`: a real number for each system. */
spikelet_error spikelet_lu_pivot_growth(spikelet_lu lu, spikelet_array growth);

/** det A = sign * exp(log_size) for each system. `sign` has the matrices' type. */
spikelet_error spikelet_lu_log_determinant(spikelet_lu lu, spikelet_array log_size,
                                           spikelet_array sign);

/** Waits, and copies the last solve's backward errors: a real number for each system. */
spikelet_error spikelet_lu_backward_error(spikelet_lu lu, spikelet_array host_errors);

/* NOLINTEND(performance-enum-size) */
#ifdef __cplusplus
}
#endif

#endif
