// What the checks that run on the device have in common.
#pragma once

#include <harness/host_data.hpp>

#include <cstdint>

namespace spikelet::perf {

using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;

/// Item i is `shift` plus a `Drawn` from `Random::at(first + i)`, with each part in (-1, 1).
template <class T, class Drawn = T>
struct FillUniform {
  T* items;
  std::uint64_t first;
  T shift = 0;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    items[i] = T(Random::at(first + i).template uniform<Drawn>()) + shift;
  }
};

/// A maximum would drop a NaN.
KOKKOS_INLINE_FUNCTION double finite_or_infinity(double error) {
  return detail::is_finite(error) ? error : double{detail::infinity<double>};
}

/// `raise(i, largest)` raises `largest` to the error of item i.
template <class Raise>
double largest_over(std::int64_t count, const Raise& raise) {
  double largest = 0;
  Kokkos::parallel_reduce("spikelet::perf::largest", Range(0, count), raise,
                          Kokkos::Max<double>(largest));
  return largest;
}

}  // namespace spikelet::perf
