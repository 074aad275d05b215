// Turns exceptions into error codes at the edge of the library.
#pragma once

#include <spikelet/spikelet.h>
#include <spikelet/detail/common/arguments/checks.hpp>
#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/lanes/arch/runtime/device.hpp>

#include <cfenv>
#include <stdexcept>
#include <string>
#include <string_view>

namespace spikelet::detail::c {

using Exec = Kokkos::DefaultExecutionSpace;

/// Stands for the call in a message, until `record_error` puts the C function's name there.
inline constexpr const char* call = "C";

struct Error : std::runtime_error {
  spikelet_error code;

  Error(spikelet_error error, const std::string& cause) : std::runtime_error(cause), code(error) {}
};

[[noreturn]] inline void refuse(const std::string& cause) {
  throw Error(SPIKELET_INVALID_ARGUMENT, cause);
}

template <class T>
T* not_null(std::string_view name, T* pointer) {
  if (pointer == nullptr) throw Error(SPIKELET_NULL_POINTER, std::string(name) + " is null");
  return pointer;
}

/// Keeps the message of the exception that is being handled, and gives its code.
spikelet_error record_error(const char* function) noexcept;

/// Throws unless `spikelet_initialize` is in force.
void require_started();

/// Kernels divide by zero on purpose, and report through statuses. Fortran programs often trap
/// that.
class QuietArithmetic {
 public:
  QuietArithmetic() { std::feholdexcept(&callers_); }
  QuietArithmetic(const QuietArithmetic&) = delete;
  QuietArithmetic& operator=(const QuietArithmetic&) = delete;
  ~QuietArithmetic() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
};

template <class Body>
spikelet_error guarded_before_start(const char* function, const Body& body) noexcept {
  const QuietArithmetic quiet;
  try {
    if (!may_launch_here()) {
      throw Error(SPIKELET_UNSUPPORTED,
                  "it is called inside an OpenMP parallel region: give it the whole batch outside");
    }
    body();
    return SPIKELET_SUCCESS;
  } catch (...) {
    return record_error(function);
  }
}

template <class Body>
spikelet_error guarded(const char* function, const Body& body) noexcept {
  return guarded_before_start(function, [&] {
    require_started();
    const Region region(function);
    body();
  });
}

}  // namespace spikelet::detail::c
