// The workers of a team whose size a plan has chosen, so that one kernel serves many sizes.
#pragma once

#include <spikelet/detail/lanes/lanes.hpp>

namespace spikelet::detail::eigen {

inline constexpr int group_width = 32;

/// The first `groups` groups of a `Team`: see `launch_teams`.
template <class TeamType>
struct SizedTeam {
  using Group = typename TeamType::Group;
  template <class T>
  using PerThread = PerGroup<TeamType, PerLane<Group, T>>;
  static_assert(Group::width == group_width && Group::may_branch);

  TeamType team;
  int groups;
  void* mailbox;  ///< scratch memory for the result of `single_broadcast`

  /// Runs `body(lanes)` in the first `count` groups.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void first_groups(int count, const Body& body) const {
    team.each_group([&](const Group& lanes) {
      if (lanes.rank() < count) body(lanes);
    });
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int count, const Body& body) const {
    team.each_thread([&](int thread) {
      if (thread >= groups * group_width) return;
      SPIKELET_NO_UNROLL
      for (int i = thread; i < count; i += groups * group_width) body(i);
    });
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void single(const Body& body) const {
    TeamWorkers<TeamType>{team}.single(body);
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION auto single_broadcast(const Body& body) const {
    return TeamWorkers<TeamType>{team, mailbox}.single_broadcast(body);
  }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { team.barrier(); }
  KOKKOS_FORCEINLINE_FUNCTION bool barrier_any(bool vote) const { return team.barrier_any(vote); }

  KOKKOS_FORCEINLINE_FUNCTION friend auto apart(const SizedTeam& sized) {
    auto own = apart(sized.team);
    return SizedTeam<decltype(own)>{own, sized.groups, sized.mailbox};
  }
};

/// Adds up one value of each group, which lie `stride` apart.
template <class TeamType, class T>
KOKKOS_FORCEINLINE_FUNCTION T sum_over_groups(const SizedTeam<TeamType>& team, const T* values,
                                              int stride) {
  T sum = values[0];
  for (int group = 1; group < team.groups; ++group) sum += values[group * stride];
  return sum;
}

}  // namespace spikelet::detail::eigen
