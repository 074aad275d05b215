// Solves a batch, times it beside the peer, and checks the answer.
#pragma once

#include <eigen/accuracy.hpp>
#include <eigen/peer.hpp>
#include <harness/host_loop.hpp>
#include <harness/report.hpp>
#include <spikelet/eigen.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace spikelet::perf::eigen {

/// A run that takes longer is timed once.
inline constexpr double longest_repeated_ms = 250;

template <class T>
struct Measurement {
  Row row;
  Eigenpairs<T> pairs;
  std::vector<double> errors;  ///< zero for a matrix whose status is not ok
};

template <class T>
Measurement<T> measure(const std::string& workload, const HostBatch<T>& batch, Report& report) {
  const Exec exec;
  const std::int64_t count = batch.count();
  const auto entries = to_device(batch.entries);
  const auto sizes = to_device(batch.sizes);
  const DeviceVector<T> vectors("spikelet::perf::vectors", batch.entries.size());
  const ValuesView<RealOf<T>> values("spikelet::perf::values", count, batch.n);
  const DeviceVector<Status> status("spikelet::perf::status", count);

  Row row{.workload = workload, .error_bound = error_bound};
  SymmetricEigenSolver<T> solver(exec, 0, 0);
  const bool uniform = batch.is_uniform();
  row.setup_ms = time_once([&] {
    solver = uniform ? SymmetricEigenSolver<T>(exec, count, batch.n)
                     : SymmetricEigenSolver<T>(exec, sizes, batch.n);
  });
  const auto a = column_major(entries, count, batch.n);
  const auto v = column_major(vectors, count, batch.n);
  const Action solve = [&] { solver.solve(exec, a, values, v, status); };
  row.ms = time_once(solve);
  if (row.ms < longest_repeated_ms) row.ms = report.median_ms(solve);
  row.workspace_bytes = static_cast<double>(solver.workspace_bytes());

  Measurement<T> result{
      row, {to_host(values), to_host(vectors), to_host(status)}, std::vector<double>(count)};
  on_host_threads(count, [&](int, std::int64_t begin, std::int64_t end) {
    for (std::int64_t b = begin; b < end; ++b) {
      if (result.pairs.status[b] == Status::ok)
        result.errors[b] = eigen_error(batch, result.pairs, b);
    }
  });
  for (const double error : result.errors) result.row.error = std::max(result.row.error, error);
  return result;
}

/// Adds the fastest peer to the row. A peer's answers are sampled, to show that it was called
/// rightly.
inline void add_peer(Row& row, const HostBatch<double>& batch, const Report& report) {
  constexpr double far_off = 1000 * error_bound;
  for (const PeerRun& run : run_peers(batch, report)) {
    const bool right = eigen_error(batch, run.pairs, 0) < far_off &&
                       eigen_error(batch, run.pairs, batch.count() - 1) < far_off;
    if (row.peer_ms > 0 && row.peer_ms <= run.ms) continue;
    row.peer = run.name + (right ? "" : " (wrong answer)");
    row.peer_ms = run.ms;
  }
}

/// Records each matrix that has failed, under the name that `name(b)` gives it.
template <class T, class Name>
void report_failures(const Measurement<T>& result, Report& report, const Name& name) {
  for (std::size_t b = 0; b < result.errors.size(); ++b) {
    const Status status =
        result.errors[b] > error_bound ? Status::inaccurate : result.pairs.status[b];
    if (status != Status::ok) report.fail(name(b) + " is " + std::string(to_string(status)));
  }
}

inline std::string generated_name(std::int64_t count, std::int64_t n) {
  return std::to_string(count) + " of n = " + std::to_string(n);
}

void suite(Report& report);

}  // namespace spikelet::perf::eigen
