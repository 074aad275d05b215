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

 private:
  DeviceVector<char> bytes_;
};

}  // namespace spikelet::perf::lu
