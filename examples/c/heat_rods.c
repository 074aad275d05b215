/* Heat in 500 rods with cold ends, by implicit steps with one matrix that is factored once.
 * The same program runs on a CPU and on a GPU. */
#include <spikelet/spikelet.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { rods = 500, points = 100, steps = 50 };

static void check(spikelet_error error) {
  if (error == SPIKELET_SUCCESS) return;
  (void)fprintf(stderr, "%s\n", spikelet_error_message());
  exit(EXIT_FAILURE);
}

static void* on_device(const double* items, int64_t bytes) {
  void* copy = NULL;
  check(spikelet_allocate(bytes, &copy));
  check(spikelet_copy_to_device(NULL, copy, items, bytes));
  return copy;
}

/* Each rod starts as a sine of its own, which keeps its shape and decays by a known factor. */
static double angle(int rod) { return acos(-1.0) * (1 + (rod % 7)) / (points + 1); }

int main(void) {
  static double host_beside[points], host_diag[points], host_heat[rods][points];
  const double diffusion = 0.8; /* in one step, over the squared spacing */
  for (int i = 0; i < points; ++i) {
    host_beside[i] = -diffusion;
    host_diag[i] = 1 + (2 * diffusion);
    for (int rod = 0; rod < rods; ++rod) host_heat[rod][i] = sin(angle(rod) * (i + 1));
  }

  check(spikelet_initialize());
  const spikelet_array beside =
      spikelet_vector(SPIKELET_DOUBLE, on_device(host_beside, sizeof host_beside), points);
  const spikelet_array diag =
      spikelet_vector(SPIKELET_DOUBLE, on_device(host_diag, sizeof host_diag), points);
  const spikelet_array heat = spikelet_row_major(
      SPIKELET_DOUBLE, on_device(host_heat[0], sizeof host_heat), 2, (int64_t[]){rods, points});

  spikelet_tridiagonal_options options = SPIKELET_TRIDIAGONAL_DEFAULTS;
  options.axis = 1;
  options.accumulate_status = 1;
  spikelet_tridiagonal_factors factors = NULL;
  check(spikelet_tridiagonal_factor(NULL, beside, diag, beside, heat, &options, &factors));
  for (int step = 0; step < steps; ++step) {
    check(spikelet_tridiagonal_substitute(factors, heat, heat, SPIKELET_PLAIN, NULL));
  }
  check(spikelet_check(factors));
  check(spikelet_copy_to_host(NULL, host_heat, heat.data, sizeof host_heat));
  check(spikelet_finalize()); /* frees the factors and the arrays too */

  double error = 0;
  for (int rod = 0; rod < rods; ++rod) {
    const double decay = pow(1 + (2 * diffusion * (1 - cos(angle(rod)))), -steps);
    for (int i = 0; i < points; ++i) {
      error = fmax(error, fabs(host_heat[rod][i] - (decay * sin(angle(rod) * (i + 1)))));
    }
  }
  printf("the largest error after %d steps is %.1e\n", steps, error);
  return error < 1e-13 ? EXIT_SUCCESS : EXIT_FAILURE;
}
