// What the adapters for other languages and libraries must ask of the default device's runtime.
#pragma once

#include <spikelet/detail/lanes/arch/backend.hpp>

#include <optional>

#if defined(KOKKOS_ENABLE_CUDA)
#define SPIKELET_RUNTIME(name) cuda##name
#elif defined(KOKKOS_ENABLE_HIP)
#define SPIKELET_RUNTIME(name) hip##name
#endif

namespace spikelet::detail {

/// Who can read the memory at an address.
struct Reach {
  bool by_host;
  bool by_back_end;
  bool is_pageable = false;  ///< plain host memory, in a build with a device
};

#ifdef SPIKELET_RUNTIME

/// Kokkos aborts where it starts with none.
inline bool has_device() {
  int count = 0;
  return SPIKELET_RUNTIME(GetDeviceCount)(&count) == SPIKELET_RUNTIME(Success) && count > 0;
}

inline std::optional<Kokkos::DefaultExecutionSpace> instance_on(void* stream) {
  return Kokkos::DefaultExecutionSpace(static_cast<SPIKELET_RUNTIME(Stream_t)>(stream));
}

inline Reach reach_of(const void* address) {
#ifdef KOKKOS_ENABLE_CUDA
  cudaPointerAttributes found{};
  constexpr auto pageable_access = cudaDevAttrPageableMemoryAccess;
#else
  hipPointerAttribute_t found{};
  constexpr auto pageable_access = hipDeviceAttributePageableMemoryAccess;
#endif
  static const int device = Kokkos::device_id();
  static const bool reads_pageable = [] {
    int can = 0;
    static_cast<void>(SPIKELET_RUNTIME(DeviceGetAttribute)(&can, pageable_access, device));
    return can != 0;
  }();
  if (SPIKELET_RUNTIME(PointerGetAttributes)(&found, address) != SPIKELET_RUNTIME(Success)) {
    static_cast<void>(SPIKELET_RUNTIME(GetLastError)());  // or Kokkos' next launch reports it
    return {true, reads_pageable, true};
  }
  if (found.type == SPIKELET_RUNTIME(MemoryTypeDevice)) return {false, found.device == device};
  const bool is_pageable = found.type == SPIKELET_RUNTIME(MemoryTypeUnregistered);
  return {true, !is_pageable || reads_pageable, is_pageable};
}

#undef SPIKELET_RUNTIME
#else

inline bool has_device() { return false; }

/// Nothing where the back end has no streams.
inline std::optional<Kokkos::DefaultExecutionSpace> instance_on(void* /*stream*/) { return {}; }

inline Reach reach_of(const void* /*address*/) { return {true, true}; }

#endif

}  // namespace spikelet::detail
