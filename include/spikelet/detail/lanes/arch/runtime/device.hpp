// What the adapters for other languages and libraries must ask of the default device's runtime.
#pragma once

#include <spikelet/detail/lanes/arch/backend.hpp>

#include <iterator>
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

struct Allocation {
  bool is_known = false;  ///< to the runtime, as plain host memory is not
  int only_device = -1;   ///< none for managed and pinned memory
};

#ifdef KOKKOS_ENABLE_CUDA
inline constexpr auto pageable_access = cudaDevAttrPageableMemoryAccess;

/// A C call asks this for each array, and the driver answers in half of the runtime's time.
inline Allocation allocation_at(const void* address) {
  unsigned type = 0, is_managed = 0;
  int device = -1;
  CUpointer_attribute questions[]{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                  CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  void* answers[]{&type, &is_managed, &device};
  if (cuPointerGetAttributes(std::size(questions), questions, answers,
                             reinterpret_cast<CUdeviceptr>(address)) != CUDA_SUCCESS)
    return {};
  return {type != 0, type == CU_MEMORYTYPE_DEVICE && is_managed == 0 ? device : -1};
}
#else
inline constexpr auto pageable_access = hipDeviceAttributePageableMemoryAccess;

inline Allocation allocation_at(const void* address) {
  hipPointerAttribute_t found{};
  if (hipPointerGetAttributes(&found, address) != hipSuccess) {
    static_cast<void>(hipGetLastError());  // or Kokkos' next launch reports it
    return {};
  }
  return {found.type != hipMemoryTypeUnregistered,
          found.type == hipMemoryTypeDevice ? found.device : -1};
}
#endif

inline Reach reach_of(const void* address) {
  static const int device = Kokkos::device_id();
  static const bool reads_pageable = [] {
    int can = 0;
    static_cast<void>(SPIKELET_RUNTIME(DeviceGetAttribute)(&can, pageable_access, device));
    return can != 0;
  }();
  const Allocation found = allocation_at(address);
  if (found.only_device >= 0) return {false, found.only_device == device};
  return {true, found.is_known || reads_pageable, !found.is_known};
}

#undef SPIKELET_RUNTIME
#else

inline bool has_device() { return false; }

/// Nothing where the back end has no streams.
inline std::optional<Kokkos::DefaultExecutionSpace> instance_on(void* /*stream*/) { return {}; }

inline Reach reach_of(const void* /*address*/) { return {true, true}; }

#endif

}  // namespace spikelet::detail
