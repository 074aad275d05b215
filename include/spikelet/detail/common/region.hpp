// A Kokkos Tools region for a public call or one of its phases.
#pragma once

#include <Kokkos_Core.hpp>

namespace spikelet::detail {

/// Lasts to the end of its scope. Where no tool listens, it does not even build the name's string.
class Region {
 public:
  explicit Region(const char* name) : open_(Kokkos::Tools::profileLibraryLoaded()) {
    if (open_) Kokkos::Profiling::pushRegion(name);
  }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() {
    if (open_) Kokkos::Profiling::popRegion();
  }

 private:
  bool open_;
};

}  // namespace spikelet::detail
