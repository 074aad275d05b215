// Small teams of a long kernel drift apart, and push each other's instructions out of the cache. In
// a convoy a few of them share a block and wait for each other at their barriers, so one fetch
// serves them all. They must reach the same barriers, unless they work `apart` or have ended.
#pragma once

#include <spikelet/detail/lanes/arch/wave.hpp>
#include <spikelet/detail/lanes/launch.hpp>
#include <spikelet/detail/lanes/workers.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace spikelet::detail {

struct Convoy {
  int teams;
  int groups;  ///< of each team; a group is a warp
};

/// The team at `place` in its convoy. `Apart`, its barriers are its own.
template <class Exec, class Shape, bool Apart = false>
class ConvoyTeam : public Team<Exec, Shape> {
 public:
  KOKKOS_FORCEINLINE_FUNCTION ConvoyTeam(const Team<Exec, Shape>& team, Convoy convoy, int place)
      : Team<Exec, Shape>(team), convoy_(convoy), place_(place) {}

  KOKKOS_FORCEINLINE_FUNCTION friend auto apart(const ConvoyTeam& team) {
    return ConvoyTeam<Exec, Shape, true>(team, team.convoy_, team.place_);
  }

  KOKKOS_FORCEINLINE_FUNCTION void barrier() const {
    if constexpr (Apart) {
      barrier_any(false);
    } else {
      Team<Exec, Shape>::barrier();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION bool barrier_any(bool vote) const {
    if (convoy_.groups > 1) return wave::numbered_any(place_, convoy_.groups * Shape::width, vote);
    wave::sync(all_lanes);
    return wave::ballot(all_lanes, vote) != 0;
  }

 private:
  static constexpr wave::Mask all_lanes = ~wave::Mask{0};

  Convoy convoy_;
  int place_;
};

template <class Exec, class Shape, class Body>
struct ConvoyKernel {
  Body body;
  std::int64_t count;
  Convoy convoy;
  int scratch_bytes;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team<Exec, Shape>& block) const {
    block.each_group([&]<class Group>(const Group& lanes) {
      const int rank = wave::uniform(lanes.rank());
      const int place = rank / convoy.groups;
      const std::int64_t index = (block.index() * convoy.teams) + place;
      if (index >= count) return;
      const Scratch scratch(block.scratch().template take<char>(0) + (place * scratch_bytes));
      const Group own(rank - (place * convoy.groups), wave::lane());
      body(ConvoyTeam<Exec, Shape>({index, scratch, own}, convoy, place));
    });
  }
};

/// The longest that a block of `most_groups` holds.
constexpr Convoy fit_convoy(int groups, int most_groups, std::size_t scratch_bytes) {
  const auto by_scratch = static_cast<int>(device_scratch_bytes / scratch_bytes);
  const int teams = std::max(std::min(most_groups / groups, by_scratch), 1);
  if (groups == 1) return {teams, 1};
  // Three teams of two warps would load the four schedulers unevenly.
  const auto even = static_cast<int>(std::bit_floor(static_cast<unsigned>(teams)));
  return {std::min(even, wave::numbered_barriers), groups};
}

/// `launch_teams`, in convoys where the back end has them.
template <class Shape, class Exec, class Body>
void launch_convoys(const char* label, const Exec& exec, std::int64_t count,
                    std::size_t scratch_bytes, const Body& body, int groups) {
  if constexpr (wave::has_numbered_barriers<Exec>) {
    static_assert(Shape::width == max_width<Exec>);
    const std::size_t bytes = Scratch::bytes<char>(scratch_bytes);
    const Convoy convoy = fit_convoy(groups, Shape::groups, bytes);
    launch_teams<Shape>(
        label, exec, divide_up(count, convoy.teams), convoy.teams * bytes,
        ConvoyKernel<Exec, Shape, Body>{body, count, convoy, static_cast<int>(bytes)},
        convoy.teams * convoy.groups);
  } else {
    launch_teams<Shape>(label, exec, count, scratch_bytes, body, groups);
  }
}

}  // namespace spikelet::detail
