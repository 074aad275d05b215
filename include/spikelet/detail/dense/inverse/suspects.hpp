// The hand-over of doubtful matrices from a kernel that gives up on them to one that examines them.
#pragma once

#include <spikelet/core/failures.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

#include <algorithm>
#include <cstdint>

namespace spikelet::detail::inverse {

/// A matrix's status between the two kernels.
inline constexpr Status suspect_mark = Status::not_converged;

/// Each group looks through a run of statuses. Long runs find no suspect soonest, but must leave
/// enough groups to fill a card if all are suspects.
struct SuspectRuns {
  static constexpr int enough_groups = 2048;
  static constexpr int longest = 32;

  std::int64_t count;
  int length = static_cast<int>(std::clamp<std::int64_t>(count / enough_groups, 1, longest));

  std::int64_t groups() const { return divide_up(count, length); }

  /// Calls `examine(i)` in the whole group, for each i of its run whose `status(i)` is the mark.
  template <class Group, class StatusOf, class Examine>
  KOKKOS_FORCEINLINE_FUNCTION void each(const Group& lanes, GroupTask task, const StatusOf& status,
                                        const Examine& examine) const {
    static_assert(Group::may_branch && Group::width >= longest);
    if (!task.active) return;
    const std::int64_t first = task.index * length;
    wave::Mask marked = lanes.ballot(lanes.map([&](int lane) {
      return lane < length && first + lane < count && status(first + lane) == suspect_mark;
    }));
    SPIKELET_NO_UNROLL
    for (; marked != 0; marked &= marked - 1) examine(first + wave::lowest_bit(marked));
  }
};

}  // namespace spikelet::detail::inverse
