// The size classes and tile sizes of each kind of back end.
#pragma once

#include <spikelet/detail/banded/size_class.hpp>

#include <cstddef>
#include <type_traits>

namespace spikelet::detail::banded {

/// The first class that holds a staircase takes it. The last holds all.
template <class... Classes>
struct SizeClasses {};

/// `Wave` threads move in step.
template <class T, int Wave = 32>
struct DeviceTuning {
  template <int Width, int Seats, int Words>
  using Class = SizeClass<T, Width, Seats, Words, (Width <= 2 ? Wave : 64) / Width>;

  using Classes = std::conditional_t<
      is_complex<T>, SizeClasses<Class<1, 3, 6>, Class<4, 2, 14>, Class<16, 1, 26>, Class<32, 1, 50>>,
      SizeClasses<Class<1, 3, 6>, Class<1, 4, 8>, Class<2, 3, 10>, Class<4, 2, 14>, Class<4, 3, 16>,
                  Class<4, 3, 20>, Class<8, 2, 26>, Class<32, 1, 50>>>;

  static constexpr int buffers = 2;
  static constexpr std::size_t tile_bytes_of_thread = 600;
  static constexpr std::size_t most_scratch_bytes = device_scratch_bytes;
  /// The rows of a tile in a solve with kept factors.
  static constexpr int side_rows = 128 / sizeof(T);
  /// The teams of a launch that share out the batch, for each 2048 threads that the card can run.
  static constexpr int teams_of_processor = 64;
};

/// A team is a thread, with as many packs as fill two cache lines of an interleaved array.
template <class V>
struct HostTuning {
  using Classes = SizeClasses<SizeClass<V, 1, 3, 6, 4>, SizeClass<V, 1, 32, 49, 4, 0, Loops::sized>>;

  static constexpr int buffers = 1;
  static constexpr std::size_t tile_bytes_of_thread = 4096;
  static constexpr std::size_t most_scratch_bytes = std::size_t{256} * 1024;
  static constexpr int side_rows = 64;
  static constexpr int teams_of_processor = 1;
};

template <class Exec, class T>
using TuningFor = std::conditional_t<is_device<Exec>, DeviceTuning<T, max_width<Exec>>,
                                     HostTuning<PackOf<Exec, T, 32>>>;

}  // namespace spikelet::detail::banded
