/* Sparse matrix times vectors. See docs/spmv.md. */
#ifndef SPIKELET_C_SPMV_H
#define SPIKELET_C_SPMV_H

#include <spikelet/c/pattern.h>

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN(performance-enum-size): C99 gives an enum no size */

/** `spikelet::SpmvOptions`. Start from the defaults; a null pointer stands for them. */
typedef struct spikelet_spmv_options {
  int64_t size; /**< of this struct, which later releases may extend */
  int64_t transpose;
  int64_t narrow_indices;
} spikelet_spmv_options;
#define SPIKELET_SPMV_DEFAULTS {sizeof(spikelet_spmv_options), 0, 0}

/** Gives the pattern a `SpmvPlan`, which `spikelet_spmv` then uses. Allocates and waits. */
spikelet_error spikelet_spmv_plan(spikelet_pattern pattern, const spikelet_spmv_options* options);

/** y = alpha op(A) x + beta y, for one vector or many as (row, vector). `values` is contiguous. */
spikelet_error spikelet_spmv(spikelet_pattern pattern, spikelet_scalar alpha, spikelet_array values,
                             spikelet_array x, spikelet_scalar beta, spikelet_array y,
                             spikelet_op op);

/** `MinPlus`, `MaxTimes` and `OrAnd`. */
typedef int32_t spikelet_semiring;
enum { SPIKELET_MIN_PLUS, SPIKELET_MAX_TIMES, SPIKELET_OR_AND };

/** `generalized_spmv`, for real types and a pattern with no blocks. `mask` is none, or a
 *  `SPIKELET_INT32` for each row: where it is 0, z is y. */
spikelet_error spikelet_generalized_spmv(spikelet_pattern pattern, spikelet_array values,
                                         spikelet_array x, spikelet_array y, spikelet_array z,
                                         spikelet_semiring semiring, spikelet_array mask);

/* NOLINTEND(performance-enum-size) */
#ifdef __cplusplus
}
#endif

#endif
