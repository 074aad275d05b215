// Numerical trouble as data: the status of one system, and the summary of a batch's.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace spikelet {

/// What became of one system, in rising order of severity. 32 bits wide, so that a device can take
/// an atomic maximum.
enum class Status : std::int32_t {  // NOLINT(performance-enum-size)
  ok,                               ///< within the error bound that the job's page states
  inaccurate,                       ///< finished, but outside that bound
  not_converged,                    ///< an iteration reached its limit
  singular,                         ///< a zero pivot, or singular to working precision
  not_finite,                       ///< NaN or Inf in the input, or an overflow
  not_positive_definite,            ///< a matrix that must be positive definite is not
  outside_domain,    ///< an eigenvalue lies where the function asked for is not defined
  not_factored,      ///< a solve of a system that has no factors
  invalid_argument,  ///< a length or an index, read on the device, is out of range
};

/// Words for a message, such as "not converged".
constexpr std::string_view to_string(Status status) {
  switch (status) {
    case Status::ok: return "ok";
    case Status::inaccurate: return "inaccurate";
    case Status::not_converged: return "not converged";
    case Status::singular: return "singular";
    case Status::not_finite: return "not finite";
    case Status::not_positive_definite: return "not positive definite";
    case Status::outside_domain: return "outside the function's domain";
    case Status::not_factored: return "not factored";
    case Status::invalid_argument: return "out of range";
  }
  return "unknown";
}

/// A summary of a batch's statuses.
struct Failures {
  std::int64_t count = 0;      ///< the systems that are not ok
  std::int64_t first = -1;     ///< the first system that is not ok, from 0
  Status status = Status::ok;  ///< that system's status
};

/// Thrown where a call, or its caller, asks that every system be ok, and one is not.
class NumericalError : public std::runtime_error {
 public:
  /// `what()` gives `message`.
  NumericalError(const std::string& message, Failures failures)
      : std::runtime_error(message), failures_(failures) {}

  /// How many systems failed, and which was the first.
  const Failures& failures() const { return failures_; }

 private:
  Failures failures_;
};

}  // namespace spikelet
