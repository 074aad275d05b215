// Argument checks. `call` is the public name that the user wrote, such as "spmv".
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace spikelet::detail {

[[noreturn]] inline void throw_invalid(std::string_view call, std::string_view cause) {
  throw std::invalid_argument(std::string("spikelet::").append(call).append(": ").append(cause));
}

/// Throws, for example, "spikelet::spmv: x has 5 rows, but needs 7".
template <class Actual, class Needed>
void require_extent(std::string_view call, std::string_view argument, std::string_view unit,
                    Actual actual, Needed needed) {
  if (static_cast<std::int64_t>(actual) == static_cast<std::int64_t>(needed)) return;
  throw_invalid(call, std::string(argument) + " has " + std::to_string(actual) + " " +
                          std::string(unit) + ", but needs " + std::to_string(needed));
}

inline void require_range(std::string_view call, std::string_view argument, std::int64_t value,
                          std::int64_t least, std::int64_t most) {
  if (least <= value && value <= most) return;
  throw_invalid(call, std::string(argument) + " is " + std::to_string(value) +
                          ", but must be from " + std::to_string(least) + " to " +
                          std::to_string(most));
}

}  // namespace spikelet::detail
