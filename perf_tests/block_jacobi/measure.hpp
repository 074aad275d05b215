// What the suite and the sweep of block-Jacobi both time and check.
#pragma once

#include <block_jacobi/workloads.hpp>
#include <harness/report.hpp>
#include <spikelet/block_jacobi.hpp>

namespace spikelet::perf::jacobi {

template <class T>
void measure_inverse(const Workload<T>& workload, bool interleaved, Row& row, Report& report) {
  const Exec exec;
  const DenseBatch<T> matrices(workload, interleaved);
  const DenseBatch<T> inverses(workload, interleaved);
  const auto status = device_items<Status>(workload.blocks);
  row.ms = report.median_ms([&] { batched_inverse(exec, matrices.view, inverses.view, status); });
  throw_on_failure(exec, status);
  row.floor_ms = report.floor_ms(2 * workload.template block_bytes<T>());
  row.error = inverse_residual(workload, inverses);
  row.error_bound = workload.residual_bound();
}

template <class T>
void check_preconditioner(const Workload<T>& workload, const BlockJacobi<T>& preconditioner,
                          BlockFormat format, Row& row) {
  const Exec exec;
  const auto x = device_items<T>(workload.rows());
  preconditioner.throw_on_failure(exec);
  preconditioner.apply(exec, workload.b, x);
  row.error = apply_residual(workload, x);
  row.error_bound = workload.residual_bound(format);
}

}  // namespace spikelet::perf::jacobi
