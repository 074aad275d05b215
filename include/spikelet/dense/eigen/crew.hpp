// The crews that only the eigensolver has. core/lanes/crews.hpp has the others, and the interface.
#pragma once

#include <spikelet/core/lanes.hpp>

namespace spikelet::detail::eigen {

/// The indices `first` to `last`, both included.
struct Span {
  int first;
  int last;
};

/// It has no `lead`: one warp runs the chains of all of a team's groups.
template <class Group>
struct GroupCrew {
  Group lanes;

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void spread(int count, const Body& body) const {
    lanes.each([&](int lane) {
      SPIKELET_NO_UNROLL
      for (int i = lane; i < count; i += Group::width) body(i);
    });
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void once(const Body& body) const {
    lanes.once(body);
  }

  KOKKOS_FORCEINLINE_FUNCTION void sync() const { lanes.sync(); }
};

/// The condition for a branch that holds a `sync`. All threads of one crew have the same `vote`.
template <class Crew>
KOKKOS_FORCEINLINE_FUNCTION bool any_in_step(const Crew& /*crew*/, bool vote) {
  return vote;
}
template <class Group>
KOKKOS_FORCEINLINE_FUNCTION bool any_in_step(const GroupCrew<Group>& crew, bool vote) {
  return crew.lanes.any_in_step(vote);
}

template <class TeamType>
struct TeamCrew : WholeTeam<TeamType> {
  Span* mailbox;

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION Span lead(const Body& body) const {
    this->once([&] { *mailbox = body(); });
    this->sync();
    return *mailbox;
  }
};

}  // namespace spikelet::detail::eigen
