// An array of pointers on the device. The tests use it too.
#pragma once

#include <harness/host_data.hpp>

namespace spikelet::perf::lu {

/// A View would take `double*` for a second axis, so the pointers travel as bytes.
class PointerArray {
 public:
  explicit PointerArray(const std::vector<double*>& pointers)
      : bytes_("spikelet::perf::pointers", pointers.size() * sizeof(double*)) {
    detail::copy_bytes_and_wait<Memory, Kokkos::HostSpace>(
        Exec(), bytes_.data(), static_cast<const void*>(pointers.data()), bytes_.size());
  }

  double** data() const { return reinterpret_cast<double**>(bytes_.data()); }

  static std::vector<double*> read(double* const* array, std::size_t count) {
    std::vector<double*> pointers(count);
    detail::copy_bytes_and_wait<Kokkos::HostSpace, Memory>(
        Exec(), static_cast<void*>(pointers.data()), static_cast<const void*>(array),
        count * sizeof(double*));
    return pointers;
  }

 private:
  DeviceVector<char> bytes_;
};

}  // namespace spikelet::perf::lu
