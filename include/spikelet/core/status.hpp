// The calls that read a batch's statuses.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/core/failures.hpp>
#include <spikelet/detail/common/arguments/wrong_type.hpp>
#include <spikelet/detail/common/tally.hpp>

#include <string_view>

namespace spikelet {

/// Fences, and counts the statuses that are not ok.
template <ExecutionSpace Exec, InputView<Status, Exec, 1> Statuses>
Failures find_failures(const Exec& exec, const Statuses& statuses) {
  return detail::tally_failures(exec, detail::as_input<1>(statuses));
}

/// Fences, and throws a `NumericalError` that sums up the statuses unless all are ok. Its message
/// starts with `call`, and calls a system an `item`.
template <ExecutionSpace Exec, InputView<Status, Exec, 1> Statuses>
void throw_on_failure(const Exec& exec, const Statuses& statuses,
                      std::string_view call = "throw_on_failure",
                      std::string_view item = "system") {
  detail::throw_unless_ok(exec, detail::as_input<1>(statuses), call, item);
}

// These name a wrong type: see detail/common/arguments/wrong_type.hpp.
template <class Exec, class Statuses, class Cause = detail::WrongStatuses<Exec, Statuses>>
void find_failures(const Exec&, const Statuses&) = delete;
template <class Exec, class Statuses, class Cause = detail::WrongStatuses<Exec, Statuses>>
void throw_on_failure(const Exec&, const Statuses&, std::string_view = {},
                      std::string_view = {}) = delete;

}  // namespace spikelet
