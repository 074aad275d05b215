// Some systems of a batch, named by a mask or a list that stays on the device.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/detail/common/arguments/wrong_type.hpp>
#include <spikelet/detail/common/strided.hpp>
#include <spikelet/detail/sparse_lu/operand.hpp>

#include <concepts>

namespace spikelet {

/// The last argument of a call on some of a batch: what `masked` or `listed` gives, or `{}` for
/// all. It points into that view, which the call's kernels read.
template <class MemorySpace>
struct Subset {
  detail::lu::SubsetRef ref{};  ///< for the library

  /// To a space that can reach this one, such as from managed memory.
  template <class Other>
    requires(static_cast<bool>(Kokkos::SpaceAccessibility<Other, MemorySpace>::accessible))
  operator Subset<Other>() const {
    return {ref};
  }
};

namespace detail::lu {

template <class View>
concept MaskView = Kokkos::is_view_v<View> && (static_cast<int>(View::rank) == 1) &&
                   std::integral<ValueOf<View>> && (sizeof(ValueOf<View>) != 2);

template <class View>
Subset<typename View::memory_space> subset_of(SubsetRef::Kind kind, const View& view) {
  const auto items = as_input<1>(view);
  return {{kind, items.data, sizeof(ValueOf<View>), items.extent[0], items.stride[0]}};
}

}  // namespace detail::lu

/// The systems whose item of `mask` is not zero. It has an item for each system: a `bool`, or an
/// integer of 8, 32 or 64 bits.
template <detail::lu::MaskView Mask>
Subset<typename Mask::memory_space> masked(const Mask& mask) {
  return detail::lu::subset_of(detail::lu::SubsetRef::Kind::mask, mask);
}

/// The systems in `list`, as 32- or 64-bit indices in any order. A repeat counts once. An index
/// outside the batch is passed over, and shows in `subset_status()`.
template <detail::lu::MaskView List>
  requires IndexType<ValueOf<List>>
Subset<typename List::memory_space> listed(const List& list) {
  return detail::lu::subset_of(detail::lu::SubsetRef::Kind::list, list);
}

namespace detail::argument {
struct list;
struct mask;
}  // namespace detail::argument

// These name a wrong type: see detail/common/arguments/wrong_type.hpp.
template <class Mask, class Cause = detail::FirstCause<detail::CheckInput<
                          detail::argument::mask, Mask, bool, detail::InKernel, 1>>>
  requires(!detail::lu::MaskView<Mask>)
void masked(const Mask&) = delete;
template <class List,
          class Cause = detail::FirstCause<detail::CheckInput<
              detail::argument::list, List, detail::Integer32Or64, detail::InKernel, 1>>>
void listed(const List&) = delete;

}  // namespace spikelet
