// The shapes of the block-Jacobi kernels, by back end.
#pragma once

#include <spikelet/detail/dense/inverse/tuning.hpp>

#include <type_traits>

namespace spikelet::detail::jacobi {

struct HostTuning {
  using Inverse = inverse::HostTuning;
  static constexpr int chunk_bytes = 1;  ///< plain columns, which SIMD lanes run down
  static constexpr int apply_rows = 64;  ///< a thread takes a whole block
  static constexpr int apply_width = 1;
  static constexpr int apply_threads = 1;
  static constexpr int apply_loads = 1;
};

template <int Wave>
struct DeviceTuning {
  using Inverse = inverse::DeviceTuning<Wave, 0>;  ///< gathering wants a lane for each row
  static constexpr int chunk_bytes = 16;           ///< a thread's widest load
  static constexpr int apply_rows =
      2;  ///< with one, finding a small block costs more than using it
  static constexpr int apply_width = Wave;
  static constexpr int apply_threads = 128;
  static constexpr int apply_loads = 2;  ///< chunks in flight for each row
};

/// Vectors that share one pass over a block, where there are several.
inline constexpr int vectors_per_pass = 4;

template <class Exec>
using TuningFor = std::conditional_t<is_device<Exec>, DeviceTuning<max_width<Exec>>, HostTuning>;

}  // namespace spikelet::detail::jacobi
