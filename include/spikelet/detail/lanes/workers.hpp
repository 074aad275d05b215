// The threads that share one problem, for steps that are written once for all kinds of them.
#pragma once

#include <spikelet/detail/lanes/team.hpp>

namespace spikelet::detail {

/// Code outside these calls is run by all the workers, with the same values.
///   for_each(count, body)  runs body(0) .. body(count - 1), shared out among the workers
///   single(body)           runs body in one worker, always the same one
///   barrier()              makes each worker's writes visible to the others
/// All but `GroupWorkers` also have
///   single_broadcast(body) `single` and `barrier`, which gives every worker what body returned
template <class W>
concept Workers = requires(const W& workers, void (&step)(int), void (&alone)()) {
  workers.for_each(0, step);
  workers.single(alone);
  workers.barrier();
};

struct SerialWorkers {
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int count, const Body& body) const {
    for (int i = 0; i < count; ++i) body(i);
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void single(const Body& body) const {
    body();
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION auto single_broadcast(const Body& body) const {
    return body();
  }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const {}
};

/// The lanes of one group.
template <class Group>
struct GroupWorkers {
  Group lanes;

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int count, const Body& body) const {
    lanes.each([&](int lane) {
      SPIKELET_NO_UNROLL
      for (int i = lane; i < count; i += Group::width) body(i);
    });
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void single(const Body& body) const {
    lanes.single(body);
  }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { lanes.barrier(); }
};

/// All of a `Team`.
template <class TeamType>
struct TeamWorkers {
  TeamType team;
  void* mailbox = nullptr;  ///< scratch memory for the result of `single_broadcast`

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int count, const Body& body) const {
    team.each_thread([&](int thread) {
      SPIKELET_NO_UNROLL
      for (int i = thread; i < count; i += TeamType::threads) body(i);
    });
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void single(const Body& body) const {
    team.each_thread([&](int thread) {
      if (thread == 0) body();
    });
  }
  /// A barrier must stand between two of these.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION auto single_broadcast(const Body& body) const {
    auto* shared = static_cast<decltype(body())*>(mailbox);
    single([&] { *shared = body(); });
    barrier();
    return *shared;
  }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { team.barrier(); }
};

/// The team of a user's `Kokkos::TeamPolicy`.
template <class TeamHandle>
struct KokkosTeamWorkers {
  const TeamHandle& team;

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int count, const Body& body) const {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, count), body);
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void single(const Body& body) const {
    Kokkos::single(Kokkos::PerTeam(team), body);
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION auto single_broadcast(const Body& body) const {
    using Result = decltype(body());
    Result shared{};
    Kokkos::single(Kokkos::PerTeam(team), [&](Result& result) { result = body(); }, shared);
    barrier();
    return shared;
  }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { team.team_barrier(); }
};

/// The condition for a branch that holds a barrier. The workers of one problem have one `vote`.
template <Workers W>
KOKKOS_FORCEINLINE_FUNCTION bool any_in_step(const W& /*workers*/, bool vote) {
  return vote;
}
template <class Group>
KOKKOS_FORCEINLINE_FUNCTION bool any_in_step(const GroupWorkers<Group>& workers, bool vote) {
  return workers.lanes.any_in_step(vote);
}

/// The workers for a step whose barriers depend on the data: it cannot run in a convoy.
template <class W>
KOKKOS_FORCEINLINE_FUNCTION W apart(const W& workers) {
  return workers;
}

}  // namespace spikelet::detail
