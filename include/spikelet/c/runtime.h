/* Start-up, errors, queues, memory, and what all objects share. */
#ifndef SPIKELET_C_RUNTIME_H
#define SPIKELET_C_RUNTIME_H

#include <spikelet/c/arrays.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN(performance-enum-size): C99 gives an enum no size */

/** What a call returns. */
typedef int32_t spikelet_error;
enum {
  SPIKELET_SUCCESS,
  SPIKELET_INVALID_ARGUMENT,  /**< a wrong type, extent, option, handle or overlap */
  SPIKELET_NULL_POINTER,      /**< where data, a handle or a place for a result is needed */
  SPIKELET_NOT_STARTED,       /**< before `spikelet_initialize`, or after Kokkos has ended */
  SPIKELET_UNREACHABLE,       /**< memory on the wrong side of the host and the device */
  SPIKELET_NUMERICAL_FAILURE, /**< some system's status is not ok; the others are solved */
  SPIKELET_OUT_OF_MEMORY,     /**< or a size past what the indices can count */
  SPIKELET_UNSUPPORTED,       /**< this build or this machine lacks what is asked for */
  SPIKELET_RUNTIME_FAILURE    /**< anything else that Kokkos or the device reports */
};

/** What became of one system: `spikelet::Status`. */
typedef int32_t spikelet_status;
enum {
  SPIKELET_STATUS_OK,
  SPIKELET_STATUS_INACCURATE,
  SPIKELET_STATUS_NOT_CONVERGED,
  SPIKELET_STATUS_SINGULAR,
  SPIKELET_STATUS_NOT_FINITE,
  SPIKELET_STATUS_NOT_POSITIVE_DEFINITE,
  SPIKELET_STATUS_OUTSIDE_DOMAIN,
  SPIKELET_STATUS_NOT_FACTORED,
  SPIKELET_STATUS_INVALID_ARGUMENT
};

/** The cause of the calling thread's last error, or "". It lasts until that thread's next. */
const char* spikelet_error_message(void);

/** The same, with systems, axes and indices counted from 1, for callers that count so. */
const char* spikelet_error_message_from_one(void);

/** The library's `SPIKELET_VERSION`: 200 for 0.2.0. */
int32_t spikelet_version(void);

/** Whether arrays must be in a GPU's memory. */
int32_t spikelet_uses_device(void);

/** Starts Kokkos, unless the program has. Calls may nest, each with its `spikelet_finalize`. */
spikelet_error spikelet_initialize(void);

/** The outermost call frees all objects and memory that are left, and ends Kokkos if
 *  `spikelet_initialize` started it. Kokkos cannot start twice. */
spikelet_error spikelet_finalize(void);

/** Where work runs in order. Null is Kokkos' default instance. An object keeps the queue that it
 *  was made with. */
typedef struct spikelet_queue_handle* spikelet_queue;

/** `stream` is a `cudaStream_t` or a `hipStream_t`, which must outlive the queue and its objects.
 *  Null gives the default instance, and is all that a CPU build takes. */
spikelet_error spikelet_queue_create(void* stream, spikelet_queue* queue);

/** Waits for all work in the queue. */
spikelet_error spikelet_wait(spikelet_queue queue);

/** Memory that the back end can reach, aligned for any type, and not initialized. */
spikelet_error spikelet_allocate(int64_t bytes, void** memory);

/** Waits for the device, and frees what `spikelet_allocate` gave. Null is ignored. */
spikelet_error spikelet_free(void* memory);

/** Copies after the queue's work, and waits. On a CPU the host is the device. */
spikelet_error spikelet_copy_to_device(spikelet_queue queue, void* to, const void* host_from,
                                       int64_t bytes);

/** The same, the other way. */
spikelet_error spikelet_copy_to_host(spikelet_queue queue, void* host_to, const void* from,
                                     int64_t bytes);

/** Frees any handle's object. Null is ignored, and a handle that is used later gets an error. */
spikelet_error spikelet_destroy(void* object);

/** The memory that any handle's object holds. */
spikelet_error spikelet_bytes(const void* object, int64_t* bytes);

/** Waits, and gives `SPIKELET_NUMERICAL_FAILURE` unless all of a solver's statuses are ok. The
 *  message names the first that is not. */
spikelet_error spikelet_check(const void* solver);

/** Waits, and copies a solver's statuses to an array of `SPIKELET_INT32`. It has an item for each
 *  system, and any rank: its last axis counts fastest, as the systems of a grid do. */
spikelet_error spikelet_get_status(const void* solver, spikelet_array host_status);

/** A solver's own statuses, for the caller's kernels. They last as long as it does. */
spikelet_error spikelet_device_status(const void* solver, spikelet_array* status);

/* NOLINTEND(performance-enum-size) */
#ifdef __cplusplus
}
#endif

#endif
