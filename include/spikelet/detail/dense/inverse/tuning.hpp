// The shapes of the inverse's kernels, by back end.
#pragma once

#include <spikelet/detail/lanes/lanes.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail::inverse {

/// The room for one matrix in a tile. The padding spreads a warp's rows over all banks.
constexpr int padded_items(int size, int width) {
  return (size * (size + 1)) + (width < size ? width : 0);
}

/// A group of `Width` lanes takes a matrix of up to `Size` rows; a thread keeps `Loads` in flight.
template <int Size, int Width, int Groups, int Loads, int Resident = 0>
struct Shape : TeamShape<Width, Groups, Flow::lockstep, Resident> {
  static constexpr int size = Size;
  static constexpr int loads = Loads;
  /// Whether matrices pass through scratch memory, so that lanes read whole cache lines.
  static constexpr bool staged = Size <= 32;
  static constexpr int row_pitch = Size + 1;
  static constexpr int matrix_pitch = staged ? padded_items(Size, Width) : 0;
};

/// One shape for all sizes: a thread takes a pack of matrices.
struct HostTuning {
  static constexpr int line_bytes = 64;
  static constexpr int run_lines = 9;  ///< of an interleaved batch, read at a time
  static constexpr int runs_ahead = 4;
  using Packed = Shape<64, 1, 1, 1>;

  template <class T, int Size>
  using ShapeFor = Packed;
};

/// Two rows a lane halve the shuffles, but past `PairedSize` leave too few warps to hide latency.
template <int Wave, int PairedSize = 16>
struct DeviceTuning {
  static constexpr int width(int size) {
    return size <= PairedSize ? size / 2 : std::min(size, Wave);
  }

  static constexpr int groups(int size, std::size_t scalar_bytes) {
    if (size > 32) return 64 / Wave;
    const std::size_t fit = device_scratch_bytes / (padded_items(size, width(size)) * scalar_bytes);
    return std::min(128 / width(size), static_cast<int>(std::bit_floor(fit)));
  }

  /// The most teams on an NVIDIA multiprocessor that leave the common path its registers; 0 sets no
  /// cap. Without one, the rare examination of a matrix would set the count of registers.
  template <class T>
  static constexpr int resident(int size) {
    if (Wave != 32 || size > 32) return 0;
    // By the scalar's bytes, 4 to 16, and then by size, 4 to 32.
    constexpr int one_row[3][4] = {{10, 10, 9, 7}, {8, 8, 7, 5}, {6, 5, 4, 0}};
    constexpr int two_rows[3][4] = {{8, 10, 8, 0}, {8, 8, 5, 0}, {4, 4, 0, 0}};
    const auto& teams = size <= PairedSize ? two_rows : one_row;
    return teams[std::countr_zero(sizeof(T) / 4)][std::countr_zero(size / 4U)];
  }

  template <class T, int Size>
  using ShapeFor =
      Shape<Size, width(Size), groups(Size, sizeof(T)), Size == 32 ? 16 : 8, resident<T>(Size)>;
};

template <class Exec>
using TuningFor = std::conditional_t<is_device<Exec>, DeviceTuning<max_width<Exec>>, HostTuning>;

struct BatchLaunch {
  int matrices_per_team;
  std::int64_t teams;
  std::size_t scratch_bytes;
};

/// The one decision on a matrix: its kernel, its scratch memory and its launch all follow it.
/// Calls `body` with the narrowest of the tuning's shapes that holds `size` rows.
template <class T, class Tuning, int Size = 4, class Body>
void with_shape(int size, const Body& body) {
  if constexpr (Size < 64) {
    if (size > Size) return with_shape<T, Tuning, 2 * Size>(size, body);
  }
  body(typename Tuning::template ShapeFor<T, Size>{});
}

}  // namespace spikelet::detail::inverse
