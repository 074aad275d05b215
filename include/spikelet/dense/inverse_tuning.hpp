// The shapes of the inverse's kernels, by back end.
#pragma once

#include <spikelet/core/lanes.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <type_traits>

namespace spikelet::detail::inverse {

/// When matrices pass through scratch memory, so that a team reads and writes whole cache lines.
enum class Staging : std::uint8_t { never, when_interleaved, always };

/// Scratch elements for one matrix. The padding spreads a warp's rows over all banks.
constexpr int tile_elements(int size, int width) {
  return (size * (size + 1)) + (width < size ? width : 0);
}

/// A group of `Width` lanes takes a matrix of up to `Size` rows; a thread keeps `Loads` in flight.
template <int Size, int Width, int Groups, Staging When, int Loads, int Resident = 0>
struct Shape : TeamShape<Width, Groups, Flow::lockstep, Resident> {
  static constexpr int size = Size;
  static constexpr Staging staging = When;
  static constexpr int loads = Loads;
  static constexpr int tile_pitch = Size + 1;
  static constexpr int tile = tile_elements(Size, Width);
};

/// The lanes of a group are the SIMD lanes, and a team spans a cache line of an interleaved batch.
struct HostTuning {
  template <class T, int Size>
  using ShapeFor =
      Shape<Size, Size, 64 / sizeof(T), Size <= 32 ? Staging::when_interleaved : Staging::never, 1>;
};

template <int Wave>
struct DeviceTuning {
  /// Shuffles bound the speed, and two rows a lane halve them, where the registers allow.
  static constexpr int width(int size, std::size_t scalar_bytes) {
    return size > 32 ? Wave : size / (scalar_bytes <= 8 ? 2 : 1);
  }

  static constexpr int groups(int size, std::size_t scalar_bytes) {
    const int lanes = width(size, scalar_bytes);
    if (size > 32) return 64 / lanes;
    const std::size_t fit = device_scratch_bytes / (tile_elements(size, lanes) * scalar_bytes);
    return std::min(128 / lanes, static_cast<int>(std::bit_floor(fit)));
  }

  template <class T, int Size>
  using ShapeFor = Shape<Size, width(Size, sizeof(T)), groups(Size, sizeof(T)),
                         Size <= 32 ? Staging::always : Staging::never, Size <= 8 ? Size : 16>;
};

template <class Exec>
using TuningFor = std::conditional_t<is_device<Exec>, DeviceTuning<max_width<Exec>>, HostTuning>;

/// Calls `body` with the narrowest of the tuning's five shapes that holds `size` rows.
template <class T, class Tuning, int Size = 4, class Body>
void with_shape(int size, const Body& body) {
  if constexpr (Size < 64) {
    if (size > Size) return with_shape<T, Tuning, 2 * Size>(size, body);
  }
  body(typename Tuning::template ShapeFor<T, Size>{});
}

}  // namespace spikelet::detail::inverse
