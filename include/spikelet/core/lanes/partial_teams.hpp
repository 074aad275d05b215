// Teams whose size is chosen at run time, so that one compiled kernel serves problems of all sizes.
#pragma once

#include <spikelet/core/lanes/launch.hpp>

namespace spikelet::detail {

/// Like `launch_teams` with a few bytes of scratch, but a device starts only the first `groups`
/// groups of each team. The host runs them all, so `body` must pass over the rest by itself.
template <class Shape, class Exec, class Body>
void launch_partial_teams(const char* label, const Exec& exec, int count,
                          [[maybe_unused]] int groups, std::size_t scratch_bytes,
                          const Body& body) {
  if constexpr (is_device<Exec>) {
    static_assert(Shape::width == max_width<Exec>, "a team is made of whole warps");
    if (count <= 0) return;
    using Policy = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<Shape::threads, Shape::resident>>;
    Policy policy(exec, count, groups, Shape::width);
    policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes + Scratch::alignment));
    Kokkos::parallel_for(label, light_weight(policy),
                         DeviceTeamKernel<Exec, Shape, Body>{body, scratch_bytes});
  } else {
    launch_teams<Shape>(label, exec, count, scratch_bytes, body);
  }
}

}  // namespace spikelet::detail
