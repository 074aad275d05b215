/* Spikelet for C99, and for any language that can call C. See docs/c.md.
 *
 * Each call checks its arguments before it writes, and returns a `spikelet_error`. Shapes, aliasing
 * and accuracy are those of the C++ call that its comment names. A call on an object only queues
 * work, unless its comment says that it waits. */
#ifndef SPIKELET_SPIKELET_H
#define SPIKELET_SPIKELET_H

#include <spikelet/c/arrays.h>
#include <spikelet/c/banded.h>
#include <spikelet/c/block_jacobi.h>
#include <spikelet/c/eigen.h>
#include <spikelet/c/runtime.h>
#include <spikelet/c/sparse_lu.h>
#include <spikelet/c/spmv.h>
#include <spikelet/c/tridiagonal.h>

#endif
