// A batch with one pattern, as the vendors' solvers take it.
#pragma once

#include "../systems.hpp"
#include "pointer_array.hpp"

#include <harness/vendor.hpp>

#ifdef SPIKELET_HAS_VENDOR
namespace spikelet::perf::lu {

template <class T>
std::vector<T*> pointers_to(T* first, std::int64_t stride, int count) {
  std::vector<T*> pointers(count);
  for (int i = 0; i < count; ++i) pointers[i] = first + (i * stride);
  return pointers;
}

template <class T>
struct VendorInput {
  int count, rows, entries;
  DeviceVector<int> offsets, indices;
  DeviceVector<T> values, b, x;
  PointerArray<T> x_pointers;

  explicit VendorInput(const Systems<T>& systems)
      : count(systems.count()),
        rows(static_cast<int>(systems.pattern(0).rows)),
        entries(systems.pattern(0).offsets.back()),
        offsets(to_device(systems.pattern(0).offsets)),
        indices(to_device(systems.pattern(0).indices)),
        values(to_device(systems.values)),
        b(to_device(systems.b)),
        x(to_device(systems.b)),
        x_pointers(pointers_to(x.data(), rows, count)) {}
};

}  // namespace spikelet::perf::lu
#endif
