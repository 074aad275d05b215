// Turns exceptions into error codes at the edge of the library.
#pragma once

#include "quiet_arithmetic.hpp"

#include <spikelet/spikelet.h>
#include <spikelet/detail/common/arguments/checks.hpp>
#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/lanes/arch/runtime/device.hpp>
#include <spikelet/detail/lanes/arch/runtime/threads.hpp>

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

/// Whether this call gives a device plain host memory. That may be a Fortran compiler's temporary,
/// which is gone when the call returns, so the call waits.
inline thread_local bool has_pageable_array = false;

/// Throws unless `spikelet_initialize` is in force.
void require_started();

template <class Body>
spikelet_error guarded_before_start(const char* function, const Body& body) noexcept {
  try {
    if (launches_on_callers_threads && is_in_parallel_region()) {
      throw Error(SPIKELET_UNSUPPORTED,
                  "it is called inside an OpenMP parallel region: give it the whole batch outside");
    }
    const QuietArithmetic quiet;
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
    has_pageable_array = false;
    body();
    if (has_pageable_array) Kokkos::fence("spikelet::c::pageable");
  });
}

}  // namespace spikelet::detail::c
