// How a CSR view takes the caller's arrays.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/detail/common/arguments/checks.hpp>

#include <string>

namespace spikelet::detail {

template <class View>
concept FlatView = Kokkos::is_view_v<View> && (static_cast<int>(View::rank) == 1);

template <class View>
concept IndexView = FlatView<View> && IndexType<ValueOf<View>>;

template <class Space, class View>
const ValueOf<View>* csr_array(const char* argument, const View& view) {
  static_assert(Kokkos::SpaceAccessibility<typename Space::execution_space,
                                           typename View::memory_space>::accessible,
                "the arrays of a CSR matrix must be in the same memory");
  if (view.extent(0) > 1 && view.stride(0) != 1) {
    throw_invalid("CsrView", std::string(argument) + " has stride " +
                                 std::to_string(view.stride(0)) + ", but must be contiguous");
  }
  return view.data();
}

/// A share in a View's allocation, whatever the View's type. Kokkos has no public name for it.
using SharedOwner = Kokkos::Impl::SharedAllocationTracker;

template <class View>
SharedOwner owner_of([[maybe_unused]] const View& view) {
  if constexpr (View::memory_traits::is_unmanaged) {
    return {};
  } else {
    return view.impl_track();
  }
}

}  // namespace spikelet::detail
