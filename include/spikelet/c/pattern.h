/* The pattern of a sparse matrix, for products, block-Jacobi and sparse LU. */
#ifndef SPIKELET_C_PATTERN_H
#define SPIKELET_C_PATTERN_H

#include <spikelet/c/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Start from the defaults; a null pointer stands for them. */
typedef struct spikelet_pattern_options {
  int64_t size;       /**< of this struct, which later releases may extend */
  int64_t index_base; /**< 0 or 1: what offsets and indices count from */
  int64_t block_size; /**< above 1, each entry is a dense square block, as in `BsrView` */
  /** Keeps no copy. The arrays must then be contiguous, of `SPIKELET_INT32` and counted from 0, and
   *  must stay as they are while the pattern, or a preconditioner made from it, lives. */
  int64_t borrow;
} spikelet_pattern_options;
#define SPIKELET_PATTERN_DEFAULTS {sizeof(spikelet_pattern_options), 0, 1, 0}

/** Compressed sparse rows with no values. Calls take those beside it, one for each entry. */
typedef struct spikelet_pattern_handle* spikelet_pattern;

/** Checks and copies 32- or 64-bit offsets and indices, and waits. Rows, columns and entries number
 *  less than 2^31 each. */
spikelet_error spikelet_pattern_create(spikelet_queue queue, int64_t columns,
                                       spikelet_array row_offsets, spikelet_array column_indices,
                                       const spikelet_pattern_options* options,
                                       spikelet_pattern* pattern);

#ifdef __cplusplus
}
#endif

#endif
