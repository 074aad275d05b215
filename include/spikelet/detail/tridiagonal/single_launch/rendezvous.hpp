// How the teams of one launch wait for each other, with no way to hang. Nothing promises that they
// all run at once, so a team that runs out of patience leaves, and the last to arrive does its
// work.
#pragma once

#include <spikelet/detail/lanes/arch/ordered_atomics.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

enum class Arrival : std::uint8_t {
  stayed,  ///< all have arrived
  last,    ///< likewise, and this team must `release` each of the others
  left,    ///< the last team will do this one's work
};

struct Ticket {
  std::uint64_t full;  ///< the count at which this launch's teams have all arrived
  Arrival arrival;
};

/// The words start as zeros, and count on from launch to launch.
struct Rendezvous {
  /// A launch adds this much to the count, so that its round is found with no division.
  static constexpr int most_teams = 256;
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int words(int teams) { return teams + 1; }

  std::uint64_t* count;  ///< each team's claim follows
  int teams;

  /// For one thread of each team. Unless it has left, it then sees what each wrote before arriving.
  KOKKOS_FORCEINLINE_FUNCTION Ticket arrive(int team, int patience) const {
    const std::uint64_t share = team == 0 ? most_teams - (teams - 1) : 1;
    const std::uint64_t earlier = fetch_add_acquire_release(count, share);
    const std::uint64_t full = (earlier | (most_teams - 1)) + 1;
    return {full, earlier + share == full ? Arrival::last : wait(team, full, patience)};
  }

  /// Whether `team` has left.
  KOKKOS_FORCEINLINE_FUNCTION bool release(int team, Ticket last) const {
    return claims_second(team, last.full);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Arrival wait(int team, std::uint64_t full, int patience) const {
    SPIKELET_NO_UNROLL
    for (int poll = 0; poll < patience; ++poll) {
      if (load_acquire(count) == full) return Arrival::stayed;
    }
    if (!claims_second(team, full)) return Arrival::left;
    Kokkos::memory_fence();
    return Arrival::stayed;
  }

  /// A team that gives up and the last team both claim its work. The second to do so has it.
  KOKKOS_FORCEINLINE_FUNCTION bool claims_second(int team, std::uint64_t full) const {
    return Kokkos::atomic_exchange(count + 1 + team, full) == full;
  }
};

}  // namespace spikelet::detail::tridiagonal
