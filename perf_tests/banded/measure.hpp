// One workload: solved, timed and checked.
#pragma once

#include <banded/peers.hpp>
#include <harness/family.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace spikelet::perf::banded {

struct Measurement {
  Row row;
  std::vector<Status> statuses;
};

/// The row's error is over the systems that are ok.
template <class T>
Measurement measure(const Systems<T>& systems, Report& report) {
  const Exec exec;
  const Sizes& sizes = systems.sizes;
  const BandedOptions options{.periodic = sizes.periodic, .axis = 1};
  Measurement result{};
  Row& row = result.row;
  const auto time = [&](const auto& make, const auto&... arguments) {
    std::optional<decltype(make())> solver;
    row.setup_ms = time_once([&] { solver.emplace(make()); });
    row.ms = report.median_ms([&] { solver->solve(exec, arguments...); });
    row.workspace_bytes = static_cast<double>(solver->bytes());
    result.statuses = to_host(solver->status());
  };
  if (sizes.block == 0) {
    const auto x = systems.band_side(systems.x);
    time([&] { return BandedSolver<T>(exec, sizes.widths, x, options); }, systems.bands(),
         systems.band_side(systems.b), x);
  } else {
    const auto x = systems.block_side(systems.x);
    time([&] { return BlockTridiagonalSolver<T>(exec, x, options); }, systems.blocks(0),
         systems.blocks(1), systems.blocks(2), systems.block_side(systems.b), x);
  }
  row.floor_ms = report.floor_ms(static_cast<double>(sizeof(T) * sizes.values()));

  // The manual's bound, and 2 epsilon for the rounding of the check.
  row.error_bound =
      (detail::banded::error_bound * detail::epsilon<T>)+(2 * detail::epsilon<double>);
  const std::vector<double> errors = backward_errors(systems);
  for (std::int64_t system = 0; system < sizes.systems; ++system) {
    if (result.statuses[system] == Status::ok) row.error = std::max(row.error, errors[system]);
  }
  return result;
}

/// Reports the first system that is not ok as one of `source`'s.
inline void report_failures(const std::vector<Status>& statuses, const std::string& source,
                            Report& report) {
  const auto fails = [](Status status) { return status != Status::ok; };
  const auto first = std::find_if(statuses.begin(), statuses.end(), fails);
  if (first == statuses.end()) return;
  report.fail(source + ": system " + std::to_string(first - statuses.begin()) + " is " +
              std::string(to_string(*first)) + " (" +
              std::to_string(std::count_if(first, statuses.end(), fails)) + " of " +
              std::to_string(statuses.size()) + " failed)");
}

/// A random system is singular to working precision with a chance that grows with its rows. That
/// is no failure, unless it is far more common than that.
template <class T>
void judge_random(const Sizes& sizes, Measurement& result, Report& report) {
  auto& statuses = result.statuses;
  const auto singular = std::count(statuses.begin(), statuses.end(), Status::singular);
  if (singular > 0) result.row.workload += ", " + std::to_string(singular) + " singular";
  const double chance = 256.0 * detail::epsilon<T> * static_cast<double>(sizes.unknowns());
  if (static_cast<double>(singular) <= std::ceil(chance * static_cast<double>(sizes.systems))) {
    std::replace(statuses.begin(), statuses.end(), Status::singular, Status::ok);
  }
  report_failures(statuses, result.row.workload, report);
}

std::vector<Family> families();

}  // namespace spikelet::perf::banded
