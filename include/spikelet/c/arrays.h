/* How the C interface takes arrays and scalars. */
#ifndef SPIKELET_C_ARRAYS_H
#define SPIKELET_C_ARRAYS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN(performance-enum-size): C99 gives an enum no size */

/** What an array holds. A complex number is its real part and then its imaginary part, and must be
 *  aligned to its whole size. */
typedef int32_t spikelet_type;
enum {
  SPIKELET_NO_TYPE,
  SPIKELET_FLOAT,
  SPIKELET_DOUBLE,
  SPIKELET_COMPLEX_FLOAT,
  SPIKELET_COMPLEX_DOUBLE,
  SPIKELET_INT8,
  SPIKELET_INT32,
  SPIKELET_INT64
};

/** Which of A, its transpose and its conjugate transpose a call applies. */
typedef int32_t spikelet_op;
enum { SPIKELET_PLAIN, SPIKELET_TRANSPOSED, SPIKELET_CONJUGATE_TRANSPOSED };

enum { SPIKELET_MAX_RANK = 5 };

/** Item (i, j, ...) is `data[i * stride[0] + j * stride[1] + ...]`. It owns nothing. Strides count
 *  items, and are not negative. `data` is in memory that the back end can reach, unless the
 *  argument's name starts with `host_`. Outputs are written through it, const or not. */
typedef struct spikelet_array {
  const void* data;
  spikelet_type type;
  int32_t rank;
  int64_t extent[SPIKELET_MAX_RANK];
  int64_t stride[SPIKELET_MAX_RANK];
} spikelet_array;

/** Stands for an optional array that is not given. */
spikelet_array spikelet_none(void);

/** `count` items in a row. */
spikelet_array spikelet_vector(spikelet_type type, const void* data, int64_t count);

/** With no gaps, and the last axis fastest, as in C. */
spikelet_array spikelet_row_major(spikelet_type type, const void* data, int32_t rank,
                                  const int64_t* extents);

/** With no gaps, and the first axis fastest, as in Fortran and LAPACK. */
spikelet_array spikelet_column_major(spikelet_type type, const void* data, int32_t rank,
                                     const int64_t* extents);

/** A factor such as alpha, which is rounded to the arrays' type. */
typedef struct spikelet_scalar {
  double real;
  double imaginary; /**< 0 for a real type */
} spikelet_scalar;

/** A scalar with no imaginary part. */
spikelet_scalar spikelet_real(double value);

/* NOLINTEND(performance-enum-size) */
#ifdef __cplusplus
}
#endif

#endif
