/* Symmetric and Hermitian eigenproblems. See docs/eigen.md and docs/eigen-generalized.md.
 *
 * Matrices are (batch, row, column), and eigenvalues are real, (batch, k). For one matrix, the
 * batch axis may be left out. Where `eigenvectors` is none, only eigenvalues are found. */
#ifndef SPIKELET_C_EIGEN_H
#define SPIKELET_C_EIGEN_H

#include <spikelet/c/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN(performance-enum-size): C99 gives an enum no size */

/** The half of a matrix that is read. */
typedef int32_t spikelet_triangle;
enum { SPIKELET_LOWER, SPIKELET_UPPER };

/** `spikelet::EigenOptions`. Start from the defaults; a null pointer stands for them. */
typedef struct spikelet_eigen_options {
  int64_t size; /**< of this struct, which later releases may extend */
  int64_t triangle;
  int64_t first;
  int64_t count; /**< -1: all from `first` on */
} spikelet_eigen_options;
#define SPIKELET_EIGEN_DEFAULTS {sizeof(spikelet_eigen_options), SPIKELET_LOWER, 0, -1}

/** `symmetric_eigen`, or with `metrics` that are not none, `generalized_eigen`: allocates, solves
 *  and waits. `host_status` may be none. */
spikelet_error spikelet_solve_eigen(spikelet_queue queue, spikelet_array matrices,
                                    spikelet_array metrics, spikelet_array eigenvalues,
                                    spikelet_array eigenvectors, spikelet_array host_status,
                                    const spikelet_eigen_options* options);

/** `SymmetricEigenSolver` or `GeneralizedEigenSolver`. */
typedef struct spikelet_eigen_solver_handle* spikelet_eigen_solver;

/** For the type and the extents of `matrices`, whose data is unused. `sizes` is none, or a
 *  `SPIKELET_INT32` for each matrix, which is then that many leading rows and columns. */
spikelet_error spikelet_eigen_create(spikelet_queue queue, spikelet_array matrices,
                                     spikelet_array sizes, int32_t is_generalized,
                                     const spikelet_eigen_options* options,
                                     spikelet_eigen_solver* solver);

/** Factors and keeps the metrics of a generalized solver. */
spikelet_error spikelet_eigen_factor(spikelet_eigen_solver solver, spikelet_array metrics);

/** `metrics` is none for a standard solver, and for a generalized one that uses its kept factors.
 */
spikelet_error spikelet_eigen_solve(spikelet_eigen_solver solver, spikelet_array matrices,
                                    spikelet_array metrics, spikelet_array eigenvalues,
                                    spikelet_array eigenvectors);

typedef int32_t spikelet_function;
enum {
  SPIKELET_SQUARE_ROOT,
  SPIKELET_INVERSE_SQUARE_ROOT,
  SPIKELET_EXPONENTIAL,
  SPIKELET_LOGARITHM
};

/** `result` = f(`matrices`), and `values` = f of their eigenvalues, with a standard solver. */
spikelet_error spikelet_eigen_matrix_function(spikelet_eigen_solver solver, spikelet_array matrices,
                                              spikelet_function function, spikelet_array values,
                                              spikelet_array result);

/** `SymmetricEigenSolver::tred1`. */
spikelet_error spikelet_eigen_tred1(spikelet_eigen_solver solver, spikelet_array matrices,
                                    spikelet_array diagonal, spikelet_array off_diagonal,
                                    spikelet_array reflectors);

/** `SymmetricEigenSolver::tridiagonal_ql`. */
spikelet_error spikelet_eigen_tridiagonal_ql(spikelet_eigen_solver solver, spikelet_array diagonal,
                                             spikelet_array off_diagonal,
                                             spikelet_array eigenvalues,
                                             spikelet_array eigenvectors);

/** `SymmetricEigenSolver::back_transform`. */
spikelet_error spikelet_eigen_back_transform(spikelet_eigen_solver solver,
                                             spikelet_array reflectors, spikelet_array vectors);

/** `dense::batched_cholesky`. `status` is none, and the call waits and checks; or it has a
 *  `SPIKELET_INT32` for each matrix, and the call only queues work. */
spikelet_error spikelet_batched_cholesky(spikelet_queue queue, spikelet_array matrices,
                                         spikelet_array factors, spikelet_array status,
                                         spikelet_triangle triangle);

/* NOLINTEND(performance-enum-size) */
#ifdef __cplusplus
}
#endif

#endif
