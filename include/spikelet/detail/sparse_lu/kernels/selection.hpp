// The systems that one call works on, and the kernel that finds them.
#pragma once

#include <spikelet/detail/common/statuses.hpp>
#include <spikelet/detail/sparse_lu/operand.hpp>

#include <cstdint>

namespace spikelet::detail::lu {

struct FactorState {
  Status status;
  int small_pivots;  ///< the replaced ones included
  int replaced_pivots;
  int rescuer = 0;  ///< the number of the rescue whose factors take the place of these, or 0

  KOKKOS_FORCEINLINE_FUNCTION void merge(const FactorState& other) {
    status = worse(status, other.status);
    small_pivots += other.small_pivots;
    replaced_pivots += other.replaced_pivots;
  }
};

/// The same systems as a list in no fixed order, and as flags. Null pointers stand for all.
struct Selection {
  int most;  ///< what the host knows of `count`
  const int* count = nullptr;
  const int* systems = nullptr;
  const int* flags = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION int size() const { return count != nullptr ? *count : most; }
  KOKKOS_FORCEINLINE_FUNCTION int operator[](int i) const {
    return systems != nullptr ? systems[i] : i;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool has(std::int64_t system) const {
    return flags == nullptr || flags[system] != 0;
  }
};

template <class Item>
struct Fill {
  Item* items;
  Item value;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { items[i] = value; }
};

inline constexpr int any_rescuer = -1;

/// Runs over a subset's items. A system that is listed twice is selected once.
struct Select {
  SubsetRef subset;
  int batch_size;
  int rescuer;  ///< selects only the systems that have this one
  const FactorState* states;
  int* flags;  ///< zeros, and one more for the count
  int* systems;
  Status* subset_status;
  std::int64_t* bad_index;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    if (subset.kind == SubsetRef::Kind::mask && subset[i] == 0) return;
    const std::int64_t system = subset.kind == SubsetRef::Kind::list ? subset[i] : i;
    if (system < 0 || system >= batch_size) {
      worsen_atomically(*subset_status, Status::invalid_argument);
      Kokkos::atomic_store(bad_index, system);
      return;
    }
    if (rescuer != any_rescuer && states[system].rescuer != rescuer) return;
    if (Kokkos::atomic_exchange(flags + system, 1) != 0) return;
    systems[Kokkos::atomic_fetch_add(flags + batch_size, 1)] = static_cast<int>(system);
  }
};

}  // namespace spikelet::detail::lu
