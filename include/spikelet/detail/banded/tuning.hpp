// The kernels, size classes and tile sizes of each kind of back end.
#pragma once

#include <spikelet/detail/banded/quick/block_line.hpp>
#include <spikelet/detail/banded/quick/pentadiagonal.hpp>
#include <spikelet/detail/banded/size_class.hpp>

#include <cstddef>
#include <type_traits>

namespace spikelet::detail::banded {

/// The first that suits a problem takes it.
template <class... Kinds>
struct FirstOf {};

/// `Wave` threads move in step.
template <class T, int Wave = 32>
struct DeviceTuning {
  template <int Width, int Seats, int Words>
  using Class = SizeClass<T, Width, Seats, Words, (Width <= 2 ? Wave : 64) / Width>;
  /// Large blocks leave few warps to hide latency. With tiny ones, so many systems run at once that
  /// a cache line does not last from one round to the next.
  template <int N>
  using Blocks = BlockLine<T, N, 64, (N * sizeof(T) > 48 ? 3 : 2), (N * sizeof(T) > 8 ? 64 : 128)>;

  /// Of the general kernels. The last holds any staircase.
  using Classes = std::conditional_t<
      is_complex<T>, FirstOf<Class<1, 3, 6>, Class<4, 2, 14>, Class<16, 1, 26>, Class<32, 1, 50>>,
      FirstOf<Class<1, 3, 6>, Class<2, 3, 10>, Class<4, 2, 16>, Class<8, 2, 28>, Class<32, 1, 50>>>;
  using Quick =
      std::conditional_t<is_complex<T>, FirstOf<>,
                         FirstOf<Pentadiagonal<T, Wave, 2048 / Wave / sizeof(T), 3>, Blocks<2>,
                                 Blocks<3>, Blocks<4>, Blocks<5>, Blocks<6>, Blocks<7>, Blocks<8>>>;

  static constexpr std::size_t tile_bytes_of_thread = 320;
  static constexpr std::size_t most_scratch_bytes = device_scratch_bytes;
  /// The rows of a tile in a solve with kept factors.
  static constexpr int side_rows = 128 / sizeof(T);
  /// A launch has at most this many threads for each multiprocessor, which share out the batch.
  static constexpr int threads_of_processor = 16384;
};

/// A team is a thread, with as many packs as fill two cache lines of an interleaved array.
template <class V>
struct HostTuning {
  using Classes = FirstOf<SizeClass<V, 1, 3, 6, 4>, SizeClass<V, 1, 32, 49, 4, Loops::sized>>;
  using Quick = FirstOf<>;

  static constexpr std::size_t tile_bytes_of_thread = 4096;
  static constexpr std::size_t most_scratch_bytes = std::size_t{256} * 1024;
  static constexpr int side_rows = 64;
  static constexpr int threads_of_processor = 4;
};

template <class Exec, class T>
using TuningFor = std::conditional_t<is_device<Exec>, DeviceTuning<T, max_width<Exec>>,
                                     HostTuning<PackOf<Exec, T, 32>>>;

}  // namespace spikelet::detail::banded
