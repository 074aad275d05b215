/* The block-Jacobi preconditioner and the batched inverse. See docs/block-jacobi.md. */
#ifndef SPIKELET_C_BLOCK_JACOBI_H
#define SPIKELET_C_BLOCK_JACOBI_H

#include <spikelet/c/pattern.h>

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN(performance-enum-size): C99 gives an enum no size */

enum {
  SPIKELET_FORMAT_BY_ACCURACY,
  SPIKELET_FORMAT_16_BITS,
  SPIKELET_FORMAT_32_BITS,
  SPIKELET_FORMAT_FULL
};

/** `spikelet::BlockJacobiOptions`. Start from the defaults; a null pointer stands for them. */
typedef struct spikelet_block_jacobi_options {
  int64_t size; /**< of this struct, which later releases may extend */
  int64_t max_block_size;
  int64_t block_size;
  double accuracy;
  int64_t format;
  int64_t identity_on_failure;
  int64_t check_condition;
} spikelet_block_jacobi_options;
#define SPIKELET_BLOCK_JACOBI_DEFAULTS \
  {sizeof(spikelet_block_jacobi_options), 32, 0, 0, SPIKELET_FORMAT_BY_ACCURACY, 0, 1}

/** `BlockJacobi`: M, the inverse of a matrix's block diagonal. Its systems are the blocks. */
typedef struct spikelet_block_jacobi_handle* spikelet_block_jacobi;

/** Cuts the rows into blocks, inverts them, and waits. `block_offsets` is none, or the first row of
 *  each block and then the end, counted as the pattern counts. It uses the pattern's queue. */
spikelet_error spikelet_block_jacobi_create(spikelet_pattern pattern, spikelet_array values,
                                            spikelet_array block_offsets,
                                            const spikelet_block_jacobi_options* options,
                                            spikelet_block_jacobi* preconditioner);

/** `BlockJacobi::update`: new values for the same pattern. */
spikelet_error spikelet_block_jacobi_update(spikelet_block_jacobi preconditioner,
                                            spikelet_array values);

/** x = alpha op(M) b + beta x, for one vector or many as (row, vector). */
spikelet_error spikelet_block_jacobi_apply(spikelet_block_jacobi preconditioner,
                                           spikelet_scalar alpha, spikelet_array b,
                                           spikelet_scalar beta, spikelet_array x, spikelet_op op);

/** `batched_inverse` of (matrix, row, column), or of one matrix. `status` is none, and the call
 *  waits and checks; or it has a `SPIKELET_INT32` for each matrix, and the call only queues work.
 */
spikelet_error spikelet_batched_inverse(spikelet_queue queue, spikelet_array matrices,
                                        spikelet_array inverses, spikelet_array status,
                                        int32_t check_condition);

/* NOLINTEND(performance-enum-size) */
#ifdef __cplusplus
}
#endif

#endif
