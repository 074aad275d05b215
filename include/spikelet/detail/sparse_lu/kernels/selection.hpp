// The systems that one call works on, and the kernel that finds them.
#pragma once

#include <spikelet/detail/common/statuses.hpp>
#include <spikelet/detail/lanes/launch.hpp>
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

/// What the groups of a `Select` share. The last to finish leaves it ready for the next launch, so
/// nothing has to clear it or the stamps, and a replayed graph stays right.
struct SelectionLedger {
  std::int64_t stamp;  ///< of the last selection
  int count;           ///< likewise
  int found;
  int finished_groups;
};

/// The same systems as a list in no fixed order, and by their stamps. Null pointers stand for all.
struct Selection {
  int most;  ///< what the host knows of the count
  const int* systems = nullptr;
  const SelectionLedger* ledger = nullptr;
  const std::int64_t* stamps = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION bool is_subset() const { return ledger != nullptr; }
  KOKKOS_FORCEINLINE_FUNCTION int size() const { return is_subset() ? ledger->count : most; }
  KOKKOS_FORCEINLINE_FUNCTION int operator[](int i) const {
    return systems != nullptr ? systems[i] : i;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool has(std::int64_t system) const {
    return !is_subset() || stamps[system] == ledger->stamp;
  }
};

template <class Item>
struct Fill {
  Item* items;
  Item value;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { items[i] = value; }
};

inline constexpr int any_rescuer = -1;

/// A group takes `Rounds` of a subset's items for each lane, and lists their systems in order. A
/// system that is listed twice is selected once.
template <int Rounds>
struct Select {
  SubsetRef subset;
  std::int64_t items;
  int groups;
  int batch_size;
  int rescuer;  ///< selects only the systems that have this one
  const FactorState* states;
  SelectionLedger* ledger;
  std::int64_t* stamps;
  int* systems;
  Status* subset_status;
  std::int64_t* bad_index;

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Group& lanes, const GroupTask& task) const {
    if (!task.active) return;
    const std::int64_t stamp = Kokkos::atomic_load(&ledger->stamp) + 1;
    PerLane<Group, int> named[Rounds];
    PerLane<Group, bool> is_new[Rounds];
    SPIKELET_UNROLL
    for (int i = 0; i < Rounds; ++i) {
      named[i] = lanes.map(
          [&](int lane) { return system_of((((task.index * Rounds) + i) * Group::width) + lane); });
    }
    SPIKELET_UNROLL
    for (int i = 0; i < Rounds; ++i)
      is_new[i] = lanes.map([&](int lane) { return claim(named[i][lane], stamp); });
    int total = 0;
    SPIKELET_UNROLL
    for (int i = 0; i < Rounds; ++i) total += count_bits(lanes.ballot(is_new[i]));
    int next = lanes.broadcast(lanes.map([&](int lane) {
      return lane == 0 ? Kokkos::atomic_fetch_add(&ledger->found, total) : 0;
    }),
                               0);
    lanes.single([&] { finish(stamp); });
    SPIKELET_UNROLL
    for (int i = 0; i < Rounds; ++i) {
      const wave::Mask takers = lanes.ballot(is_new[i]);
      lanes.each([&](int lane) {
        if (is_new[i][lane])
          systems[next + count_bits(takers & ((wave::Mask{1} << lane) - 1))] = named[i][lane];
      });
      next += count_bits(takers);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static int count_bits(wave::Mask bits) {
    return Kokkos::Experimental::popcount_builtin(bits);
  }

  /// -1 for none.
  KOKKOS_FORCEINLINE_FUNCTION int system_of(std::int64_t item) const {
    if (item >= items || (subset.kind == SubsetRef::Kind::mask && subset[item] == 0)) return -1;
    const std::int64_t system = subset.kind == SubsetRef::Kind::list ? subset[item] : item;
    if (system < 0 || system >= batch_size) {
      worsen_atomically(*subset_status, Status::invalid_argument);
      Kokkos::atomic_store(bad_index, system);
      return -1;
    }
    return rescuer == any_rescuer || states[system].rescuer == rescuer ? static_cast<int>(system)
                                                                       : -1;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool claim(int system, std::int64_t stamp) const {
    if (system < 0) return false;
    if (subset.kind == SubsetRef::Kind::list)
      return Kokkos::atomic_exchange(stamps + system, stamp) != stamp;
    stamps[system] = stamp;
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(std::int64_t stamp) const {
    Kokkos::memory_fence();
    if (Kokkos::atomic_fetch_add(&ledger->finished_groups, 1) + 1 < groups) return;
    Kokkos::memory_fence();
    *ledger = SelectionLedger{stamp, Kokkos::atomic_load(&ledger->found), 0, 0};
  }
};

}  // namespace spikelet::detail::lu
