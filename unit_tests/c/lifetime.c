/* What needs a process of its own: starting and ending Kokkos. With an argument, it exits with
 * objects left and no spikelet_finalize. */
#include <spikelet/spikelet.h>

#include <stdio.h>
#include <string.h>

static int failures = 0;

static void expect(spikelet_error found, spikelet_error wanted, const char* words) {
  if (found == wanted && strstr(spikelet_error_message(), words) != NULL) return;
  printf("%d in place of %d: %s\n", (int)found, (int)wanted, spikelet_error_message());
  ++failures;
}

int main(int argc, char** argv) {
  void* memory = NULL;
  spikelet_tridiagonal_solver solver = NULL;
  (void)argv;
  expect(spikelet_allocate(8, &memory), SPIKELET_NOT_STARTED, "spikelet_initialize must be");
  expect(spikelet_initialize(), SPIKELET_SUCCESS, "");
  expect(spikelet_allocate(8, &memory), SPIKELET_SUCCESS, "");
  expect(spikelet_tridiagonal_create(NULL, SPIKELET_DOUBLE,
                                     spikelet_vector(SPIKELET_DOUBLE, NULL, 9), NULL, &solver),
         SPIKELET_SUCCESS, "");
  if (argc > 1) return failures;
  expect(spikelet_finalize(), SPIKELET_SUCCESS, "");
  expect(spikelet_check(solver), SPIKELET_NOT_STARTED, "Kokkos has ended");
  expect(spikelet_free(memory), SPIKELET_NOT_STARTED, "Kokkos has ended");
  expect(spikelet_initialize(), SPIKELET_NOT_STARTED, "cannot start twice");
  return failures;
}
