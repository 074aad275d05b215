// Numerical trouble as data: one status for each system.
#pragma once

#include <spikelet/core/allocate.hpp>
#include <spikelet/core/concepts.hpp>
#include <spikelet/core/strided.hpp>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace spikelet {

/// In rising order of severity. 32 bits wide, so that a device can take an atomic maximum.
enum class Status : std::int32_t {  // NOLINT(performance-enum-size)
  ok,                               ///< within the error bound that the job's page states
  inaccurate,                       ///< finished, but outside that bound
  not_converged,                    ///< an iteration reached its limit
  singular,                         ///< a zero pivot, or singular to working precision
  not_finite,                       ///< NaN or Inf in the input, or an overflow
};

constexpr std::string_view to_string(Status status) {
  switch (status) {
    case Status::ok: return "ok";
    case Status::inaccurate: return "inaccurate";
    case Status::not_converged: return "not converged";
    case Status::singular: return "singular";
    case Status::not_finite: return "not finite";
  }
  return "unknown";
}

struct Failures {
  std::int64_t count = 0;
  std::int64_t first = -1;     ///< the first system that is not ok, from 0
  Status status = Status::ok;  ///< that system's status
};

class NumericalError : public std::runtime_error {
 public:
  NumericalError(const std::string& message, Failures failures)
      : std::runtime_error(message), failures_(failures) {}

  const Failures& failures() const { return failures_; }

 private:
  Failures failures_;
};

namespace detail {

/// A solve that proves a condition number of this or more has given noise: it is `singular`.
template <class T>
inline constexpr RealOf<T> singular_condition = RealOf<T>(0.25) / epsilon<T>;

KOKKOS_FORCEINLINE_FUNCTION constexpr Status worse(Status a, Status b) { return a < b ? b : a; }

/// For a status that several threads write.
KOKKOS_FORCEINLINE_FUNCTION void worsen_atomically(Status& target, Status status) {
  Kokkos::atomic_max(reinterpret_cast<std::int32_t*>(&target), static_cast<std::int32_t>(status));
}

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

}  // namespace detail

/// Fences, and counts the statuses that are not ok.
template <ExecutionSpace Exec, InputView<Status, Exec, 1> Statuses>
Failures find_failures(const Exec& exec, const Statuses& statuses) {
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;
  const detail::FailureTally count{detail::as_input<1>(statuses)};
  detail::FailureTally::value_type tally{0, -1, Status::ok};
  Kokkos::parallel_reduce("spikelet::core::find_failures",
                          Policy(exec, 0, count.statuses.extent[0]), count, tally);
  return {tally.count, tally.first, tally.status};
}

/// Fences, and throws a `NumericalError` that sums up the statuses unless all are ok.
template <ExecutionSpace Exec, InputView<Status, Exec, 1> Statuses>
void throw_on_failure(const Exec& exec, const Statuses& statuses,
                      std::string_view call = "throw_on_failure",
                      std::string_view item = "system") {
  const Failures failures = find_failures(exec, statuses);
  if (failures.count == 0) return;
  throw NumericalError(
      "spikelet::" + std::string(call) + ": " + std::string(item) + " " +
          std::to_string(failures.first) + " is " + std::string(to_string(failures.status)) + " (" +
          std::to_string(failures.count) + " of " + std::to_string(statuses.extent(0)) + " failed)",
      failures);
}

}  // namespace spikelet
