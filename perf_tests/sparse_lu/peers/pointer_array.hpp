// An array of pointers on the device. The tests use it too.
#pragma once

#include <harness/host_data.hpp>

namespace spikelet::perf::lu {

/// A View would take `T*` for a second axis, so the pointers travel as bytes.
template <class T>
class PointerArray {
 public:
  explicit PointerArray(const std::vector<T*>& pointers)
      : bytes_("spikelet::perf::pointers", pointers.size() * sizeof(T*)) {
    detail::copy_bytes_and_wait<Memory, Kokkos::HostSpace>(
        Exec(), bytes_.data(), static_cast<const void*>(pointers.data()), bytes_.size());
  }

  T** data() const { return reinterpret_cast<T**>(bytes_.data()); }

  static std::vector<T*> read(T* const* array, std::size_t count) {
    std::vector<T*> pointers(count);
    detail::copy_bytes_and_wait<Kokkos::HostSpace, Memory>(
        Exec(), static_cast<void*>(pointers.data()), static_cast<const void*>(array),
        count * sizeof(T*));
    return pointers;
  }

 private:
  DeviceVector<char> bytes_;
};

}  // namespace spikelet::perf::lu
