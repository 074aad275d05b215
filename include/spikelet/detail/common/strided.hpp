// The one form that every View takes before a kernel, so that layouts add no instantiations.
#pragma once

#include <spikelet/detail/common/arguments/scalar_data.hpp>

#include <cstdint>
#include <type_traits>

namespace spikelet::detail {

template <class T, int Rank>
struct Strided {
  T* data = nullptr;
  std::int64_t extent[Rank] = {};
  std::int64_t stride[Rank] = {};

  template <class... Indices>
    requires(sizeof...(Indices) == Rank)
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Indices... indices) const {
    const std::int64_t at[Rank] = {static_cast<std::int64_t>(indices)...};
    std::int64_t offset = 0;
    for (int axis = 0; axis < Rank; ++axis) {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
      if (at[axis] < 0 || at[axis] >= extent[axis]) Kokkos::abort("spikelet: index out of bounds");
#endif
      offset += at[axis] * stride[axis];
    }
    return data[offset];
  }
};

/// Axes past the view's own rank get extent 1 and stride 0.
template <int Rank, class T, class View>
KOKKOS_INLINE_FUNCTION Strided<T, Rank> strided_as(const View& view) {
  constexpr int view_rank = static_cast<int>(View::rank);
  static_assert(view_rank <= Rank);
  Strided<T, Rank> result;
  result.data = data_as<T>(view.data());
  for (int axis = 0; axis < Rank; ++axis) result.extent[axis] = 1;
  if constexpr (view_rank > 0) {
    for (int axis = 0; axis < view_rank; ++axis) {
      result.extent[axis] = static_cast<std::int64_t>(view.extent(axis));
      result.stride[axis] = static_cast<std::int64_t>(view.stride(axis));
    }
  }
  return result;
}

template <int Rank, class View>
KOKKOS_INLINE_FUNCTION auto as_input(const View& view) {
  return strided_as<Rank, AsScalar<typename View::const_value_type>>(view);
}

template <int Rank, class View>
KOKKOS_INLINE_FUNCTION auto as_output(const View& view) {
  return strided_as<Rank, AsScalar<typename View::value_type>>(view);
}

}  // namespace spikelet::detail
