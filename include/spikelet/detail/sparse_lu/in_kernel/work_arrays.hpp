// One system in a caller's work array, with the interface of a `SystemGroup`.
#pragma once

#include <spikelet/detail/sparse_lu/kernels/system_group.hpp>

namespace spikelet::detail::lu {

template <class T>
struct StridedArray {
  T* data;
  std::int64_t stride;

  KOKKOS_FORCEINLINE_FUNCTION T& operator[](int i) const { return data[i * stride]; }
  KOKKOS_FORCEINLINE_FUNCTION StridedArray from(int i) const { return {&(*this)[i], stride}; }
};

/// The row scales, the vectors and the factors, in that order. Each lane has its own state.
template <class T>
struct WorkArrays {
  using Pack = T;
  static constexpr int slots = 1;
  static constexpr int capacity = 1;

  StridedArray<T> items;
  int padded_rows;
  FactorState& own;

  KOKKOS_FORCEINLINE_FUNCTION StridedArray<T> row_scales(int /*pack*/) const { return items; }
  KOKKOS_FORCEINLINE_FUNCTION StridedArray<T> vector(Vector which, int /*pack*/) const {
    return items.from((1 + static_cast<int>(which)) * padded_rows);
  }
  KOKKOS_FORCEINLINE_FUNCTION StridedArray<T> factors(int /*pack*/) const {
    return items.from((1 + vectors_per_system) * padded_rows);
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool is_live(int /*pack*/, int /*slot*/) { return true; }
  KOKKOS_FORCEINLINE_FUNCTION static bool live(int /*pack*/) { return true; }
  KOKKOS_FORCEINLINE_FUNCTION FactorState& state(int /*pack*/, int /*slot*/) const { return own; }
  KOKKOS_FORCEINLINE_FUNCTION void flag(int /*pack*/, int /*slot*/, Status status) const {
    own.merge({status, 0, 0});
  }
  KOKKOS_FORCEINLINE_FUNCTION void count_small_pivot(int /*pack*/, int /*slot*/,
                                                     bool replaced) const {
    own.merge({Status::ok, 1, replaced ? 1 : 0});
  }

  template <class Item>
  KOKKOS_FORCEINLINE_FUNCTION static PackColumn<T, Item> entries(const Operand<Item>& values,
                                                                 int /*pack*/) {
    return {{values.data}, values.stride, false};
  }
  template <class Item>
  KOKKOS_FORCEINLINE_FUNCTION static PackColumn<T, Item> rows(const Operand<Item>& vector, int pack,
                                                              std::int64_t /*column*/) {
    return entries(vector, pack);
  }

  KOKKOS_FORCEINLINE_FUNCTION void publish(const Results<RealOf<T>>& results, int /*pack*/,
                                           int /*slot*/, Status status,
                                           RealOf<T> backward_error) const {
    results.set(0, status, backward_error, own.replaced_pivots);
  }
};

}  // namespace spikelet::detail::lu
