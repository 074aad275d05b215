// Kernel launches. None allocates or fences.
#pragma once

#include <spikelet/detail/lanes/arch/opaque.hpp>
#include <spikelet/detail/lanes/team.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <string>

namespace spikelet::detail {

template <class Integer>
KOKKOS_FORCEINLINE_FUNCTION constexpr Integer divide_up(Integer count,
                                                        std::type_identity_t<Integer> step) {
  return (count + step - 1) / step;
}

// Without the hint, a large functor goes through constant memory, which makes the host wait.
template <class Policy>
auto light_weight(const Policy& policy) {
  return Kokkos::Experimental::require(policy,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

/// Kokkos 4.5 numbers a device's threads in 32 bits.
template <class Exec>
inline constexpr std::int64_t most_in_range =
    is_device<Exec> ? std::int64_t{1} << 31 : std::numeric_limits<std::int64_t>::max();

/// Runs `body(i)` for i = 0 .. count - 1, in launches of up to `piece`.
template <class Exec, class Body>
void launch_range(const char* label, const Exec& exec, std::int64_t count, const Body& body,
                  std::int64_t piece = most_in_range<Exec>) {
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;
  for (std::int64_t first = 0, end = 0; first < count; first = end) {
    end = first + std::min(piece, count - first);
    Kokkos::parallel_for(label, light_weight(Policy(exec, first, end)), body);
  }
}

struct LaunchBound {
  int threads;
  int teams;
};

/// Kokkos refuses a launch if the resident teams' scratch does not fit the card, so a shape's cap
/// on registers is stated as the fewest and largest teams.
constexpr LaunchBound launch_bound(int threads, int resident, int most = most_resident_threads) {
  const int capped = std::min(threads * resident, most / threads * threads);
  const int teams = (capped + 1023) / 1024;
  return {teams == 0 ? threads : capped / teams, teams};
}

template <class Exec, class Shape, class Body>
struct DeviceTeamKernel {
  Body body;

  template <class TeamHandle>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamHandle& handle) const {
    using TeamType = Team<Exec, Shape>;
    body(TeamType(
        handle.league_rank(), Scratch(wave::scratch()),
        typename TeamType::Group(handle.team_rank(), Shape::width > 1 ? wave::lane() : 0)));
    wave::leave(handle.league_size());
  }
};

// Scratch comes from the stack: Kokkos would allocate its own on the first launch that needs it.
template <class Exec, class Shape, class Body>
struct HostTeamKernel {
  Body body;
  std::size_t scratch_bytes;

  void operator()(std::int64_t index) const {
    constexpr std::uint64_t guard = 0x5ca7c4ed6a4d5afe;
    // A compiler takes this address to be aligned, which under the address sanitizer it is not.
    char* scratch = opaque(
        static_cast<char*>(__builtin_alloca(host_cache_line + scratch_bytes + sizeof(guard))));
    scratch += -reinterpret_cast<std::uintptr_t>(scratch) % host_cache_line;
    std::memcpy(scratch + scratch_bytes, &guard, sizeof(guard));
    body(Team<Exec, Shape>(index, Scratch(scratch)));
    if (std::memcmp(opaque(scratch) + scratch_bytes, &guard, sizeof(guard)) != 0) {
      Kokkos::abort("spikelet: a team wrote past its scratch memory");
    }
  }
};

/// Runs `body(team)` in `count` teams, each with `scratch_bytes` of scratch memory. A device can
/// start just the first `groups` of each team, if they make whole warps, so that one kernel serves
/// problems of all sizes. The host runs them all, so `body` must pass over the rest.
template <class Shape, class Exec, class Body>
void launch_teams(const char* label, const Exec& exec, std::int64_t count,
                  std::size_t scratch_bytes, const Body& body,
                  [[maybe_unused]] int groups = Shape::groups) {
  if (count <= 0) return;
  if (scratch_bytes > max_scratch_bytes<Exec>) {
    throw std::length_error(std::string(label) + ": too much scratch memory for one team");
  }
  if constexpr (is_device<Exec>) {
    static_assert(Shape::threads % max_width<Exec> == 0, "a team is made of whole warps");
    if (count > std::numeric_limits<int>::max()) {
      throw std::length_error(std::string(label) + ": too many teams for one launch");
    }
    constexpr LaunchBound bound = launch_bound(Shape::threads, Shape::resident);
    using Policy = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<bound.threads, bound.teams>>;
    Policy policy(exec, static_cast<int>(count), groups, Shape::width);
    policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes));
    Kokkos::parallel_for(label, light_weight(policy), DeviceTeamKernel<Exec, Shape, Body>{body});
  } else {
    launch_range(label, exec, count, HostTeamKernel<Exec, Shape, Body>{body, scratch_bytes});
  }
}

/// What one group is to do. To stay in lockstep, the surplus groups of the last team run too:
/// they get the last index and are not `active`, so they must write nothing but their scratch.
struct GroupTask {
  std::int64_t index;
  bool active;
  Scratch scratch;
};

template <class Body>
struct GroupKernel {
  Body body;
  std::int64_t count;
  std::size_t group_bytes;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    team.each_group([&](const typename TeamType::Group& lanes) {
      const std::int64_t index = (team.index() * TeamType::groups) + lanes.rank();
      const bool active = index < count;
      char* scratch = team.scratch().template take<char>(0);
      if constexpr (is_device<typename TeamType::execution_space>) {
        scratch += lanes.rank() * static_cast<int>(group_bytes);
      } else if (!active) {
        return;
      }
      body(lanes, GroupTask{active ? index : count - 1, active, Scratch(scratch)});
    });
  }
};

/// Runs `body(lanes, task)` in `count` groups that need no barrier between them.
template <class Shape, class Exec, class Body>
void launch_groups(const char* label, const Exec& exec, std::int64_t count,
                   std::size_t group_scratch_bytes, const Body& body) {
  const std::size_t group_bytes = Scratch::bytes<char>(group_scratch_bytes);
  launch_teams<Shape>(label, exec, divide_up(count, Shape::groups),
                      group_bytes * (is_device<Exec> ? Shape::groups : 1),
                      GroupKernel<Body>{body, count, group_bytes});
}

}  // namespace spikelet::detail
