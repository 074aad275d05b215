// The shapes of the block-Jacobi kernels, by back end.
#pragma once

#include <spikelet/detail/common/arithmetic.hpp>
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
  static constexpr int scan_width = 1;
  static constexpr int scan_threads = 1;
  static constexpr int scan_loads = 1;

  /// Uniform blocks of up to this size are applied by loops of constant length.
  template <class T>
  static constexpr int uniform_rows = is_complex<T> ? 8 : 16;
};

/// Gathering wants a lane for each row. A team takes one block in patches, as their sizes differ.
struct GenerateTable {
  static constexpr inverse::Choice choices[inverse::class_count][3] = {
      {{1, 128, 10}, {1, 128, 8}, {1, 128, 6}},  // 1
      {{2, 64, 10}, {2, 64, 8}, {2, 64, 6}},     // 2
      {{4, 32, 10}, {4, 32, 8}, {4, 32, 6}},     // 3
      {{4, 32, 10}, {4, 32, 8}, {4, 32, 6}},     // 4
      {{8, 16, 10}, {8, 16, 8}, {8, 16, 5}},     // 6
      {{8, 16, 10}, {8, 16, 8}, {8, 16, 5}},     // 8
      {{16, 8, 9}, {16, 8, 8}, {16, 8, 4}},      // 12
      {{16, 8, 9}, {16, 8, 7}, {16, 8, 4}},      // 16
      {{8, 8, 8}, {32, 4, 5}, {32, 4, 3}},       // 24
      {{32, 4, 7}, {32, 4, 5}, {32, 2, 0}},      // 32
      {{64, 1, 10}, {64, 1, 8}, {64, 1, 0}},     // 40
      {{64, 1, 8}, {64, 1, 6}, {64, 1, 0}},      // 48
      {{64, 1, 8}, {64, 1, 0}, {128, 1, 0}},     // 56
      {{64, 1, 6}, {64, 1, 0}, {128, 1, 0}}};    // 64
};

template <int Wave>
struct DeviceTuning {
  using Inverse = inverse::ShapesOf<GenerateTable, Wave>;
  static constexpr int chunk_bytes = 16;  ///< a thread's widest load
  static constexpr int apply_rows =
      2;  ///< with one, finding a small block costs more than using it
  static constexpr int apply_width = Wave;
  static constexpr int apply_threads = 128;
  static constexpr int apply_loads = 2;  ///< chunks in flight for each row
  static constexpr int scan_width = Wave;
  static constexpr int scan_threads = 128;
  static constexpr int scan_loads = 8;  ///< neighbouring column indices, which share a sector

  template <class T>
  static constexpr int uniform_rows = 0;
};

/// The entries that a lane has in flight while it gathers a block, by size class. Each costs its
/// instructions even where the rows have run out.
template <int Size>
inline constexpr int gather_loads = Size > 16   ? 16
                                    : Size == 8 ? 6
                                                : 8;

/// Vectors that share one pass over a block, where there are several.
inline constexpr int vectors_per_pass = 4;

template <class Exec>
using TuningFor = std::conditional_t<is_device<Exec>, DeviceTuning<max_width<Exec>>, HostTuning>;

}  // namespace spikelet::detail::jacobi
