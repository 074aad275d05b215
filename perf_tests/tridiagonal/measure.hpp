// One workload: solved, timed and checked, beside its peer.
#pragma once

#include <harness/family.hpp>
#include <harness/host_loop.hpp>
#include <harness/report.hpp>
#include <spikelet/tridiagonal.hpp>
#include <tridiagonal/lapack_peer.hpp>
#include <tridiagonal/systems.hpp>
#include <tridiagonal/vendor_peer.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace spikelet::perf::tridiagonal {

/// Uniform in (-1, 1), with the zero corners that the vendors ask for.
template <class T>
Systems<T> generate(std::int64_t rows, std::int64_t count, std::int64_t matrices) {
  Systems<T> systems = random_systems<T>(rows, count, matrices);
  for (std::int64_t start = 0; start < rows * matrices; start += rows) {
    systems.lower[start] = systems.upper[start + rows - 1] = T(0);
  }
  return systems;
}

/// Over the systems that are ok; an empty `statuses` means all of them.
template <class T>
double worst_error(const Systems<T>& systems, const std::vector<T>& x,
                   const std::vector<Status>& statuses = {}) {
  std::vector<double> worst(host_threads());
  on_host_threads(systems.count, [&](int thread, std::int64_t begin, std::int64_t end) {
    for (std::int64_t system = begin; system < end; ++system) {
      if (!statuses.empty() && statuses[system] != Status::ok) continue;
      worst[thread] = std::max(worst[thread], backward_error(systems, x, system));
    }
  });
  return *std::max_element(worst.begin(), worst.end());
}

/// Has no name where no peer suits.
template <class T>
PeerRun<T> run_peer(const Systems<T>& systems, const Report& report) {
  if (!report.wants_peer() || systems.b.empty() ||
      systems.b.size() > std::numeric_limits<int>::max())
    return {};
#ifdef SPIKELET_HAS_VENDOR
  return systems.rows < 3 ? PeerRun<T>{} : run_vendor(systems, report);
#else
  return run_lapack(systems, report);
#endif
}

template <class T>
struct Measurement {
  Row row;
  std::vector<T> x;  ///< NaN for a failed system
};

/// Reports the first failed system as one of `source`'s. A generated matrix can be singular to
/// working precision, which is no failure while its x is within the bound.
template <class T>
Measurement<T> measure(const Systems<T>& systems, bool interleaved, Pivoting pivoting,
                       const std::string& source, bool is_generated, Report& report) {
  const Exec exec;
  const DeviceSystems<T> device(systems, interleaved);
  std::unique_ptr<TridiagonalSolver<T>> solver;
  Row row{.workload = source};
  row.setup_ms = time_once([&] {
    solver =
        std::make_unique<TridiagonalSolver<T>>(exec, device.x.view, TridiagonalOptions{pivoting});
  });
  row.ms = report.median_ms([&] {
    solver->solve(exec, device.lower.view, device.diag.view, device.upper.view, device.b.view,
                  device.x.view);
  });
  row.floor_ms = report.floor_ms(
      static_cast<double>(sizeof(T) * ((3 * systems.diag.size()) + (2 * systems.b.size()))));
  row.workspace_bytes = static_cast<double>(solver->bytes());

  std::vector<T> x = device.x.download();
  std::vector<Status> statuses = to_host(solver->status());
  row.error_bound = detail::tridiagonal::error_bound * detail::epsilon<T>;
  Failures failures;
  for (std::int64_t system = 0; system < systems.count; ++system) {
    Status& status = statuses[system];
    if (is_generated && status == Status::singular &&
        backward_error(systems, x, system) <= row.error_bound) {
      status = Status::ok;
    }
    if (status == Status::ok) continue;
    if (failures.count++ == 0) failures = Failures{1, system, status};
    std::fill_n(x.data() + (system * systems.rows), systems.rows, T(detail::not_a_number<T>));
  }
  row.error = worst_error(systems, x, statuses);
  if (failures.count > 0) {
    report.fail(source + ": system " + std::to_string(failures.first) + " is " +
                std::string(to_string(failures.status)) + " (" + std::to_string(failures.count) +
                " of " + std::to_string(systems.count) + " failed)");
  }
  return {row, std::move(x)};
}

void run_suite(Report& report);
std::vector<Family> families();

}  // namespace spikelet::perf::tridiagonal
