// Lets arrays of `std::complex` stand for `Kokkos::complex`, which is aligned more strictly.
#pragma once

#include <spikelet/core/scalar.hpp>
#include <spikelet/detail/lanes/arch/memory.hpp>

#include <stdexcept>
#include <string>
#include <type_traits>

namespace spikelet::detail {

template <class T>
T* aligned_as(const void* data) {
  if (!is_aligned(data, alignof(T))) {
    throw std::invalid_argument("spikelet: an array of std::complex must start at a multiple of " +
                                std::to_string(alignof(T)) +
                                " bytes, as Kokkos::complex does, but one does not");
  }
  // The compiler may not assume that the two types' accesses are apart.
  asm volatile("" : : "r"(data) : "memory");
  return static_cast<T*>(const_cast<void*>(data));
}

/// `T` is `Item` or its `AsScalar`. Calls inside a kernel take no `std::complex`.
template <class T, class Item>
KOKKOS_FORCEINLINE_FUNCTION T* data_as(Item* data) {
  if constexpr (std::is_convertible_v<Item*, T*>) {
    return data;
  } else {
    T* scalars = nullptr;
    KOKKOS_IF_ON_HOST((scalars = aligned_as<T>(data);))
    return scalars;
  }
}

}  // namespace spikelet::detail
