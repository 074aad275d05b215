// Applies tred1's reflectors to vectors, one thread a vector.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/arithmetic.hpp>
#include <spikelet/detail/eigen/batch.hpp>

#include <cstdint>

namespace spikelet::detail::eigen {

template <class T>
struct BackTransform {
  Sizes sizes;
  Strided<const T, 3> reflectors;
  Strided<T, 3> vectors;

  KOKKOS_FUNCTION void operator()(std::int64_t task) const {
    // Neighbouring threads take neighbouring addresses.
    const std::int64_t columns = vectors.extent[2];
    const bool interleaved = vectors.stride[0] < vectors.stride[2];
    const std::int64_t index = interleaved ? task % sizes.count : task / columns;
    const std::int64_t column = interleaved ? task / sizes.count : task % columns;
    const int n = sizes[index];
    if (sizes.each != nullptr && column >= n) return;

    for (int i = 1; i < n; ++i) {
      T weight(0);
      for (int row = 0; row < i; ++row) {
        weight =
            add_product(weight, conjugate(reflectors(index, row, i)), vectors(index, row, column));
      }
      weight *= -reflectors(index, i, i);
      for (int row = 0; row < i; ++row) {
        T& entry = vectors(index, row, column);
        entry = add_product(entry, weight, reflectors(index, row, i));
      }
    }
  }
};

}  // namespace spikelet::detail::eigen
