// Sums a batch's statuses up.
#pragma once

#include <spikelet/detail/common/compiled.hpp>
#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/common/statuses.hpp>
#include <spikelet/detail/common/strided.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace spikelet::detail {

struct FailureTally {
  struct value_type {
    std::int64_t count;
    std::int64_t first;
    Status status;
  };
  Strided<const Status, 1> statuses;

  KOKKOS_FUNCTION static void init(value_type& tally) { tally = {0, -1, Status::ok}; }
  KOKKOS_FUNCTION static void join(value_type& tally, const value_type& other) {
    if (other.count == 0) return;
    const std::int64_t count = tally.count + other.count;
    if (tally.count == 0 || other.first < tally.first) tally = other;
    tally.count = count;
  }
  KOKKOS_FUNCTION void operator()(std::int64_t system, value_type& tally) const {
    if (statuses(system) != Status::ok) join(tally, {1, system, statuses(system)});
  }
};

/// Fences.
template <class Exec>
Failures tally_failures(const Exec& exec, const Strided<const Status, 1>& statuses) {
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;
  const Region region("spikelet::find_failures");
  FailureTally::value_type tally{0, -1, Status::ok};
  Kokkos::parallel_reduce("spikelet::core::find_failures", Policy(exec, 0, statuses.extent[0]),
                          FailureTally{statuses}, tally);
  return {tally.count, tally.first, tally.status};
}

/// Fences, and throws, say, "spikelet::symmetric_eigen: matrix 3 is not finite (1 of 8 failed)".
template <class Exec>
void throw_unless_ok(const Exec& exec, const Strided<const Status, 1>& statuses,
                     std::string_view call, std::string_view item = "system") {
  const Failures failures = tally_failures(exec, statuses);
  if (failures.count == 0) return;
  throw NumericalError(
      "spikelet::" + std::string(call) + ": " + std::string(item) + " " +
          std::to_string(failures.first) + " is " + std::string(to_string(failures.status)) + " (" +
          std::to_string(failures.count) + " of " + std::to_string(statuses.extent[0]) + " failed)",
      failures);
}

#define SPIKELET_TALLY_INSTANCES(prefix, Exec)                                           \
  prefix template Failures tally_failures(const Exec&, const Strided<const Status, 1>&); \
  prefix template void throw_unless_ok(const Exec&, const Strided<const Status, 1>&,     \
                                       std::string_view, std::string_view);
SPIKELET_EACH_SPACE(SPIKELET_TALLY_INSTANCES, extern)

}  // namespace spikelet::detail
