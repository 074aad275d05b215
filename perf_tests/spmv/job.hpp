// What the subcommand, the suite and the sweep of SpMV share.
#pragma once

#include <harness/host_data.hpp>
#include <harness/job.hpp>
#include <spikelet/spmv.hpp>
#include <spmv/workloads.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace spikelet::perf::spmv_job {

void suite(Report& report);
std::vector<Family> families();
Row draw_search(Draw& draw, Report& report);

/// A power law or a stencil, with about `rows(entries in a row)` rows. `name` gets which.
Pattern draw_pattern(Draw& draw, bool power_law, const std::function<std::int64_t(double)>& rows,
                     std::string& name);

/// A plan, with its cost written into `row`.
template <class T>
SpmvPlan<Exec> timed_plan(const CsrView<T, int, int, Memory>& matrix, const SpmvOptions& options,
                          Row& row) {
  std::unique_ptr<SpmvPlan<Exec>> plan;
  row.setup_ms =
      time_once([&] { plan = std::make_unique<SpmvPlan<Exec>>(Exec(), matrix, options); });
  row.workspace_bytes = static_cast<double>(plan->bytes());
  return *plan;
}

/// The matrix and x, once each, and `passes` over a vector of the result's length.
template <class T>
double traffic(const DeviceCsr<T>& matrix, std::size_t x_size, std::size_t z_size, int passes) {
  return static_cast<double>(((matrix.offsets.size() + matrix.indices.size()) * sizeof(int)) +
                             ((matrix.values.size() + x_size + (passes * z_size)) * sizeof(T)));
}

}  // namespace spikelet::perf::spmv_job
