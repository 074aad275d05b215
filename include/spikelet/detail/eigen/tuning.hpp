// The size classes of each back end, smallest first. The largest matrix picks a batch's class.
#pragma once

#include <spikelet/detail/eigen/kernels/complex_pack.hpp>
#include <spikelet/detail/eigen/kernels/in_scratch.hpp>
#include <spikelet/detail/eigen/kernels/in_workspace.hpp>
#include <spikelet/detail/eigen/size_classes.hpp>

#include <algorithm>
#include <type_traits>

namespace spikelet::detail::eigen {

/// Complex double takes twice the memory and registers, so half as many threads share them.
template <class T>
inline constexpr int bulk = sizeof(T) > 8 ? 2 : 1;

/// QL's chain is latency, which only other matrices can hide, so registers are capped to keep 1024
/// threads on a multiprocessor. A team is at least a wavefront of 64.
template <class T, int Largest, int Width, int Groups, class Blocks>
using GroupClass =
    InScratch<Largest, T,
              TeamShape<Width, std::max(Groups / bulk<T>, 64 / Width), Flow::lockstep,
                        1024 / std::max((Width * Groups), 64 * bulk<T>)>,
              Blocks>;

/// 512 threads a multiprocessor, a quarter of its concurrency: more would push each other's
/// matrices out of the cache.
template <class T, int Largest, int Threads>
using TeamClass =
    InWorkspace<Largest, T,
                TeamShape<32, Threads / 32, Flow::lockstep, std::max(512 / bulk<T> / Threads, 1)>,
                Blocking<8, 8 / bulk<T>, 8 / bulk<T>>, 4 * bulk<T> * Threads, device_scratch_bytes>;

template <class Exec, class T>
using DeviceTuning = SizeClasses<
    GroupClass<T, 4, 1, 64, Blocking<1, 1, 1>>, GroupClass<T, 8, 4, 32, Blocking<1, 1, 2>>,
    GroupClass<T, 16, 16, 8, Blocking<2, 2, 4>>,
    GroupClass<T, 32, 32, 4, Blocking<2, 4 / bulk<T>, 4>>, TeamClass<T, 64, max_width<Exec>>,
    TeamClass<T, 256, 128>, TeamClass<T, max_size, 512>>;

/// A pack of matrices is faster than one matrix across a pack, for as long as the stack holds it.
template <class V>
inline constexpr int largest_on_stack = sizeof(V) <= 32 ? 64 : (sizeof(V) == 64 ? 56 : 40);

template <class Exec, class T, class V = AnyPackOf<Exec, T>>
using HostTuning = SizeClasses<
    InScratch<largest_on_stack<V>, V, TeamShape<1, 1>, Blocking<2, 2, 1>>,
    InWorkspace<max_size, V, TeamShape<1, 1>, Blocking<4, 4, 1>, 1, fast_scratch_bytes<Exec>>>;

template <class Exec, class T>
using NativeTuning =
    std::conditional_t<is_device<Exec>, DeviceTuning<Exec, T>, HostTuning<Exec, T>>;

}  // namespace spikelet::detail::eigen
