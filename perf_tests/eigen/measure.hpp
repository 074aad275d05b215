// Solves a batch, times it beside the peer, and checks the answer.
#pragma once

#include <eigen/accuracy.hpp>
#include <eigen/peer.hpp>
#include <harness/family.hpp>
#include <harness/host_loop.hpp>
#include <harness/report.hpp>
#include <spikelet/eigen.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace spikelet::perf::eigen {

/// A run that takes longer is timed once.
inline constexpr double longest_repeated_ms = 250;

/// The bytes of one matrix and its results.
template <class T>
double bytes_of_problem(std::int64_t n) {
  return static_cast<double>(n * ((2 * n * sizeof(T)) + sizeof(RealOf<T>)));
}

/// Finds as many of the lowest pairs as `x` has room for. `sizes` is what a solver's constructor
/// takes: a count, or a view of sizes.
template <class T, class Sizes>
Row time_solver(const std::string& workload, const DeviceProblem<T>& x, const Report& report,
                const Sizes& sizes) {
  const Exec exec;
  const int n = x.a.extent_int(1);
  const EigenOptions options{.count = x.w.extent_int(1)};
  Row row{.workload = workload, .error_bound = error_bound};
  const auto time = [&]<class Solver>(Solver& solver, const Action& solve) {
    row.setup_ms = time_once([&] { solver = Solver(exec, sizes, n, options); });
    row.ms = time_once(solve);
    if (row.ms < longest_repeated_ms) row.ms = report.median_ms(solve);
    row.workspace_bytes = static_cast<double>(solver.workspace_bytes());
  };
  if (x.metrics.size() == 0) {
    SymmetricEigenSolver<T> solver(exec, 0, 0);
    time(solver, [&] { solver.solve(exec, x.a, x.w, x.v, x.status); });
  } else {
    GeneralizedEigenSolver<T> solver(exec, 0, 0);
    time(solver, [&] { solver.factor_and_solve(exec, x.a, x.metrics, x.w, x.v, x.status); });
  }
  return row;
}

template <class T>
struct Measurement {
  Row row;
  Eigenpairs<T> pairs;
  std::vector<double> errors;  ///< zero for a matrix whose status is not ok
};

template <class T>
Measurement<T> measure(const std::string& workload, const HostBatch<T>& batch, Report& report,
                       const std::optional<Metrics<T>>& metrics = std::nullopt,
                       std::optional<std::int64_t> lowest = std::nullopt) {
  const std::int64_t count = batch.count();
  DeviceProblem<T> problem(to_device(batch.entries), count, batch.n, lowest);
  if (metrics) problem.set_metrics(to_device(metrics->batch.entries));
  const Row row = batch.is_uniform()
                      ? time_solver(workload, problem, report, count)
                      : time_solver(workload, problem, report, to_device(batch.sizes));
  Measurement<T> result{row, problem.pairs(), std::vector<double>(count)};
  on_host_threads(count, [&](int, std::int64_t begin, std::int64_t end) {
    for (std::int64_t b = begin; b < end; ++b) {
      if (result.pairs.status[b] == Status::ok)
        result.errors[b] = eigen_error(batch, result.pairs, b, metrics ? &*metrics : nullptr);
    }
  });
  for (const double error : result.errors) result.row.error = std::max(result.row.error, error);
  return result;
}

/// How many of a batch a peer is timed on: enough to fill the device. XsyevBatched refuses batches
/// past about 32000.
inline std::int64_t peer_count(std::int64_t count, std::int64_t n) {
  constexpr std::int64_t most_matrices = 16384;
  const std::int64_t most_values = on_gpu ? 1 << 24 : std::int64_t{host_threads()} << 20;
  return std::min({count, most_matrices, detail::divide_up(most_values, n * n)});
}

/// Adds the fastest peer to the row. One of its answers is checked, to show that it was called
/// rightly.
template <class T>
void add_peer(Row& row, PeerInput<T> input, const Report& report) {
  if (!report.wants_peer()) return;
  const std::int64_t count = input.count;
  input.count = peer_count(count, input.n);
  const std::vector<PeerRun<T>> runs = run_peers(input, report);
  const PeerRun<T>& fastest =
      *std::min_element(runs.begin(), runs.end(),
                        [](const PeerRun<T>& a, const PeerRun<T>& b) { return a.ms < b.ms; });

  constexpr double far_off = 1000 * error_bound;
  HostBatch<T> last(1, input.n);
  last.entries = input.last_matrix(input.entries.data());
  const bool right = eigen_error(last, fastest.last_pairs, 0) < far_off;
  row.peer = fastest.name + (right ? "" : wrong_answer);
  row.peer_ms = fastest.ms * static_cast<double>(count) / static_cast<double>(input.count);
  if (input.count < count) row.workload += ", peer scaled from " + std::to_string(input.count);
}

template <class T>
void add_peer(Row& row, const HostBatch<T>& batch, const Report& report) {
  add_peer(row, PeerInput<T>{to_device(batch.entries), batch.count(), batch.n, HostPeer::syev},
           report);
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
std::vector<Family> families();

}  // namespace spikelet::perf::eigen
