// The size classes of each back end, smallest first. The largest matrix picks a batch's class.
#pragma once

#include <spikelet/eigen/in_scratch.hpp>
#include <spikelet/eigen/in_workspace.hpp>

#include <type_traits>

namespace spikelet::detail::eigen {

template <class... Classes>
struct SizeClasses {
  /// Calls `body` with the first class that takes size `n`.
  template <class Body>
  static void choose(int n, const Body& body) {
    static_cast<void>(((n <= Classes::largest && (body(Classes{}), true)) || ...));
  }
};

// One lane of a group runs QL's chain, so groups are as narrow as scratch memory allows.
template <class T, int Largest, int Width, class Blocks>
using GroupClass =
    InScratch<Largest, T,
              TeamShape<(sizeof(T) > 8 ? 2 * Width : Width), (sizeof(T) > 8 ? 32 : 64) / Width>,
              Blocks>;

// The chain is latency, which only other matrices can hide: 1024 threads stay on a multiprocessor.
template <class T, int Largest, int Threads, class Blocks>
using TeamClass =
    InWorkspace<Largest, T,
                TeamShape<32, Threads / 32, Flow::lockstep, (sizeof(T) > 8 ? 512 : 1024) / Threads>,
                Blocks, (sizeof(T) > 8 ? 4 : 2) * Threads>;

template <class T>
using DeviceTuning = SizeClasses<
    GroupClass<T, 8, 4, Blocking<1, 1, 2>>, GroupClass<T, 16, 8, Blocking<1, 2, 4>>,
    GroupClass<T, 32, 16, Blocking<2, 2, 4>>, TeamClass<T, 64, 64, Blocking<8, 4, 4>>,
    TeamClass<T, 256, 128, Blocking<8, 4, 4>>,
    InWorkspace<max_size, T, TeamShape<32, 16, Flow::lockstep, 1>, Blocking<8, 8, 8>, 2048>>;

template <class Exec, class T>
using HostTuning =
    SizeClasses<InScratch<32, PackOf<Exec, T>, TeamShape<1, 1>, Blocking<1, 1, 1>>,
                InWorkspace<max_size, PackOf<Exec, T>, TeamShape<1, 1>, Blocking<4, 4, 1>, 1>>;

template <class Exec, class T>
using Tuning = std::conditional_t<is_device<Exec>, DeviceTuning<T>, HostTuning<Exec, T>>;

}  // namespace spikelet::detail::eigen
