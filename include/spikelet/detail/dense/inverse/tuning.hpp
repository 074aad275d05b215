// The shapes of the inverse's kernels, by back end.
#pragma once

#include <spikelet/detail/lanes/lanes.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail::inverse {

inline constexpr int class_count = 14;

/// The most rows in a size class: 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 40, 48, 56 and 64.
KOKKOS_FORCEINLINE_FUNCTION constexpr int class_size(int size_class) {
  if (size_class < 2) return size_class + 1;
  return size_class < 10 ? (3 + (size_class % 2)) << ((size_class / 2) - 1) : 8 * (size_class - 5);
}

/// The narrowest class that holds `size` rows.
KOKKOS_FORCEINLINE_FUNCTION constexpr int class_of_size(int size) {
  int size_class = 0;
  SPIKELET_UNROLL
  for (int c = 0; c + 1 < class_count; ++c) size_class += size > class_size(c) ? 1 : 0;
  return size_class;
}

/// On a GPU, larger matrices go in patches.
inline constexpr int most_rows_in_groups = 32;

/// The room for one matrix in a tile. The padding spreads a warp's rows over all banks.
constexpr int padded_items(int size, int width) {
  const int items = size * (size | 1);
  return items + ((width - items) & ((2 * width) - 1) & 31);
}

/// A group of `Width` lanes takes `Rounds` matrices of up to `Size` rows, one after another.
template <int Size, int Width, int Groups, int Resident = 0, int Rounds = 1>
struct Shape : TeamShape<Width, Groups, Width == 1 ? Flow::independent : Flow::lockstep, Resident> {
  static constexpr bool in_patches = false;
  static constexpr int size = Size;
  static constexpr int rounds = Rounds;
  static constexpr int matrices = Groups * Rounds;
  /// Whether matrices pass through scratch memory, so that lanes read whole cache lines.
  static constexpr bool staged = Size <= most_rows_in_groups;
  static constexpr int row_pitch = Size | 1;
  static constexpr int matrix_pitch = staged ? padded_items(Size, Width) : 0;
};

/// `Parts` groups share the columns of each of a team's `Matrices`, which have up to `Size` rows.
template <int Size, int Parts, int Matrices, int Resident = 0>
struct PatchShape : TeamShape<32, Parts * Matrices, Flow::independent, Resident> {
  static constexpr bool in_patches = true;
  static constexpr int size = Size;
  static constexpr int parts = Parts;
  static constexpr int matrices = Matrices;
  static constexpr int row_lanes = 8;
  static constexpr int column_lanes = 4;  ///< in one group
  static constexpr int column_spacing = column_lanes * Parts;
  static constexpr int patch_rows = Size / row_lanes;
  static constexpr int patch_columns = divide_up(Size, column_spacing);
};

/// One shape for all sizes: a thread takes a pack of matrices.
struct HostTuning {
  static constexpr int line_bytes = 64;
  static constexpr int run_lines = 9;  ///< of an interleaved batch, read at a time
  static constexpr int runs_ahead = 4;
  using Packed = Shape<64, 1, 1>;

  template <class T, int Size>
  using ShapeFor = Packed;
};

/// A row of a GPU's table.
struct Choice {
  int lanes;     ///< that hold one matrix
  int matrices;  ///< that a team holds at a time
  /// The most teams on an NVIDIA multiprocessor that leave the common path its registers; 0 sets no
  /// cap. Without one, the rare examination of a matrix would set the count of registers.
  int resident;
  int rounds = 1;
};

/// The shapes of a table, whose `choices` go by size class and then by the scalar's 4 to 16 bytes.
template <class Table, int Wave>
struct ShapesOf {
  template <class T, int Size>
  struct Row {
    static constexpr Choice choice =
        Table::choices[class_of_size(Size)][std::countr_zero(sizeof(T) / 4)];
    static constexpr int resident = Wave == 32 ? choice.resident : 0;
    using type =
        std::conditional_t<(Size > most_rows_in_groups),
                           PatchShape<Size, choice.lanes / 32, choice.matrices, resident>,
                           Shape<Size, choice.lanes, choice.matrices, resident, choice.rounds>>;
  };

  template <class T, int Size>
  using ShapeFor = typename Row<T, Size>::type;
  using Suspects = Shape<64, Wave, 64 / Wave>;
};

/// Several rows a lane save shuffles, until their registers leave too few warps to hide latency.
/// A team reads at least 16 neighbouring bytes of an interleaved batch.
struct BatchTable {
  static constexpr Choice choices[class_count][3] = {
      {{1, 128, 0, 16}, {1, 128, 0, 8}, {1, 128, 0, 4}},  // 1
      {{1, 128, 0, 4}, {1, 128, 8, 2}, {1, 128, 0}},      // 2
      {{1, 128, 8, 2}, {1, 128, 6}, {1, 128, 4}},         // 3
      {{1, 128, 7}, {1, 128, 5}, {1, 64, 6}},             // 4
      {{2, 64, 8}, {2, 64, 6}, {4, 32, 5}},               // 6
      {{4, 32, 10}, {4, 32, 8}, {4, 32, 4}},              // 8
      {{4, 32, 7}, {4, 16, 8}, {8, 8, 6}},                // 12
      {{8, 16, 8}, {8, 16, 5}, {16, 8, 4}},               // 16
      {{8, 8, 8}, {8, 8, 0}, {32, 4, 3}},                 // 24
      {{16, 8, 4}, {32, 4, 5}, {32, 2, 0}},               // 32
      {{32, 4, 4}, {32, 4, 3}, {64, 2, 0}},               // 40
      {{32, 4, 3}, {32, 4, 0}, {64, 2, 0}},               // 48
      {{32, 4, 3}, {64, 2, 3}, {128, 1, 0}},              // 56
      {{32, 4, 0}, {64, 2, 0}, {128, 1, 0}}};             // 64
};

template <int Wave>
using DeviceTuning = ShapesOf<BatchTable, Wave>;

template <class Exec>
using TuningFor = std::conditional_t<is_device<Exec>, DeviceTuning<max_width<Exec>>, HostTuning>;

struct BatchLaunch {
  int matrices_per_team;
  std::int64_t teams;
  std::size_t scratch_bytes;
};

/// The one decision on a matrix: its kernel, its scratch memory and its launch all follow it.
/// Calls `body` with the tuning's shape for the narrowest class that holds `size` rows.
template <class T, class Tuning, int Class = 0, class Body>
void with_shape(int size, const Body& body) {
  if constexpr (Class + 1 < class_count) {
    if (size > class_size(Class)) return with_shape<T, Tuning, Class + 1>(size, body);
  }
  body(typename Tuning::template ShapeFor<T, class_size(Class)>{});
}

}  // namespace spikelet::detail::inverse
