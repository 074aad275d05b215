// The size classes of each back end, smallest first.
#pragma once

#include <spikelet/detail/eigen/across_teams/across_teams.hpp>
#include <spikelet/detail/eigen/bisection/by_bisection.hpp>
#include <spikelet/detail/eigen/kernels/complex_pack.hpp>
#include <spikelet/detail/eigen/kernels/in_scratch.hpp>
#include <spikelet/detail/eigen/kernels/in_workspace.hpp>
#include <spikelet/detail/eigen/size_classes.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <type_traits>

namespace spikelet::detail::eigen {

/// Complex double takes twice the memory and registers, so half as many threads share them.
template <class T>
inline constexpr int bulk = sizeof(T) > 8 ? 2 : 1;

/// QL's chain is latency, which only other matrices can hide, so registers are capped to keep 1024
/// threads on a multiprocessor. A team has up to `Groups`.
template <class T, int Largest, int Width, int Groups, class Blocks>
using GroupClass =
    InScratch<Largest, T,
              TeamShape<Width, Groups, Flow::lockstep, 1024 / (Width * Groups * bulk<T>)>, Blocks,
              device_scratch_bytes>;

/// A thread for each row, and more to share the columns where the card has room for them.
template <class Exec, class T>
struct TeamSizing {
  /// Past this size, blocking and several teams repay a launch for each row.
  static constexpr int largest = 256;

  static int groups(int n, MatrixPlace place, bool crowded) {
    constexpr int in_wave = max_width<Exec> / group_width;
    // Smaller teams are more, and push each other's matrices out of the cache.
    constexpr std::size_t cached_for_each_group = std::size_t{16} * 1024;
    const int strips = divide_up(n, group_width);
    int count = 4 * strips;
    if (crowded && place == MatrixPlace::scratch) count = strips > 2 ? 2 * strips : strips;
    if (crowded && place == MatrixPlace::workspace) {
      const auto to_fill = std::bit_ceil(divide_up(sizeof(T) * n * n, cached_for_each_group));
      count = std::max(strips, static_cast<int>(to_fill));
    }
    return divide_up(count, in_wave) * in_wave;
  }
};

template <class T>
using LargestClass = AcrossTeams<TeamShape<group_width, 16, Flow::independent, 1>,
                                 Blocking<8, 1, 8 / bulk<T>>, 16 / bulk<T>>;

/// Bisection's steps wait on latency, so in scratch memory they take as few registers as they can.
template <class Exec, class T>
using DeviceTuning = SizeClasses<
    GroupClass<T, 4, 1, 64, Blocking<1, 1, 1>>, GroupClass<T, 8, 4, 32, Blocking<1, 1, 2>>,
    GroupClass<T, 16, 16, 16, Blocking<2, 2, 4>>,
    ByBisection<TeamShape<group_width, 8, Flow::independent, sizeof(T) == 4 ? 4 : 4 - bulk<T>>,
                Blocking<2, 1, 4>, MatrixPlace::scratch, TeamSizing<Exec, T>>,
    ByBisection<TeamShape<group_width, 16, Flow::independent, 1>, Blocking<2, 1, 8 / bulk<T>>,
                MatrixPlace::workspace, TeamSizing<Exec, T>>,
    LargestClass<T>>;

/// A pack of matrices is faster than one matrix across a pack, for as long as the caches hold it.
template <class Exec, class T, class V = AnyPackOf<Exec, T>>
using HostTuning =
    SizeClasses<InScratch<128, V, TeamShape<1, 1>, Blocking<2, 2, 1>, fast_scratch_bytes<Exec>>,
                InWorkspace<V, Blocking<4, 4, 1>, fast_scratch_bytes<Exec>>>;

template <class Exec, class T>
using NativeTuning =
    std::conditional_t<is_device<Exec>, DeviceTuning<Exec, T>, HostTuning<Exec, T>>;

}  // namespace spikelet::detail::eigen
