// A crew is the threads that share one matrix. Every step is written once against this interface:
//   spread(count, body)  runs body(0) .. body(count - 1), shared out among the threads
//   once(body)           runs body in one thread, always the same one
//   lead(body)           does that, syncs, and gives every thread the Span that body returned
//   sync()               makes each thread's writes visible to the others
// Code outside these is run by all threads with the same values.
#pragma once

#include <spikelet/core/lanes.hpp>

namespace spikelet::detail::eigen {

/// The indices `first` to `last`, both included.
struct Span {
  int first;
  int last;
};

struct OneThread {
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void spread(int count, const Body& body) const {
    for (int i = 0; i < count; ++i) body(i);
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void once(const Body& body) const {
    body();
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION Span lead(const Body& body) const {
    return body();
  }
  KOKKOS_FORCEINLINE_FUNCTION void sync() const {}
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

template <class TeamType>
struct TeamCrew {
  TeamType team;
  Span* mailbox;

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void spread(int count, const Body& body) const {
    team.each_thread([&](int thread) {
      SPIKELET_NO_UNROLL
      for (int i = thread; i < count; i += TeamType::threads) body(i);
    });
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void once(const Body& body) const {
    team.each_thread([&](int thread) {
      if (thread == 0) body();
    });
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION Span lead(const Body& body) const {
    once([&] { *mailbox = body(); });
    sync();
    return *mailbox;
  }
  KOKKOS_FORCEINLINE_FUNCTION void sync() const { team.barrier(); }
};

/// The team of a user's `Kokkos::TeamPolicy`.
template <class Member>
struct MemberCrew {
  const Member& member;

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void spread(int count, const Body& body) const {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(member, count), body);
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void once(const Body& body) const {
    Kokkos::single(Kokkos::PerTeam(member), body);
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION Span lead(const Body& body) const {
    Span span{};
    Kokkos::single(Kokkos::PerTeam(member), [&](Span& result) { result = body(); }, span);
    sync();
    return span;
  }
  KOKKOS_FORCEINLINE_FUNCTION void sync() const { member.team_barrier(); }
};

}  // namespace spikelet::detail::eigen
