// The tuning constants of SpMV, by back end.
#pragma once

#include <spikelet/detail/common/compiled.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace spikelet::detail::spmv_kernels {

/// `InFlight` is how many terms a lane fetches before it joins the first.
template <class TeamShapeType, int InFlight>
struct KernelShape : TeamShapeType {
  static constexpr int in_flight = InFlight;
};

/// The tables count 8-byte items. Larger ones go fewer at a time, to stay in registers.
template <int InFlight, class... Items>
inline constexpr int in_flight_of =
    std::max<int>(1, InFlight * 8 / std::max({std::size_t{8}, sizeof(Items)...}));

template <int Width>
struct DeviceTuning {
  using Even = KernelShape<TeamShape<Width, 128 / Width, Flow::lockstep, 9>, 8>;
  /// For rows that would leave half of `Even`'s last round of terms unused.
  using EvenShort = KernelShape<TeamShape<Width, 128 / Width, Flow::lockstep, 12>, 4>;
  /// For tiles with fewer rows than `Even` has threads.
  using EvenLong = KernelShape<TeamShape<Width, 64 / Width, Flow::lockstep, 10>, 14>;
  static constexpr int even_row_length = 127;   ///< the longest row that `Even` takes
  static constexpr double even_spread = 1.4;    ///< the most that it may be over the mean plus one
  static constexpr int conflicting_length = 8;  ///< its multiples collide in the scratch banks
  static constexpr int even_entries = 2048;     ///< rows and entries of a tile, at most
  static constexpr int even_lookahead = 2048;   ///< tiles
  static constexpr bool narrows = true;

  using Staged = KernelShape<TeamShape<Width, 128 / Width, Flow::lockstep, 8>, 1>;
  /// For sums of up to 4 bytes.
  using StagedSmall = KernelShape<TeamShape<Width, 128 / Width, Flow::lockstep, 12>, 1>;
  using Direct = KernelShape<TeamShape<Width, 128 / Width, Flow::lockstep, 6>, 8>;
  static constexpr bool stages_terms = true;
  static constexpr int tile_entries = 1024;  ///< rows and entries of a tile, at most
  static constexpr int whole_row = 32;       ///< a row up to this length is never split
  static constexpr int stage_in_flight = 8;  ///< terms that a thread stages at once
  static constexpr int lane_share = 32;      ///< past this many terms a lane, its group helps
  static constexpr int span_tiles = 4;       ///< for one team, where no row is split
  static constexpr int most_spans = 8192;    ///< where rows are split
  /// Of the vectors that are under way at once. It is not the card's own cache size, because a
  /// result's bits depend on it.
  static constexpr std::size_t cached_x_bytes = 6 << 20;
  static constexpr bool owns_grid_scratch = true;

  using Vectors = KernelShape<TeamShape<Width, 128 / Width, Flow::lockstep, 8>, 16>;
  /// For blocks of up to 8 bytes.
  using VectorsSmall = KernelShape<TeamShape<Width, 128 / Width, Flow::lockstep, 12>, 8>;
  /// Fewer and larger teams leave more of the first cache to x.
  using ManyVectors = KernelShape<TeamShape<Width, 256 / Width, Flow::lockstep, 4>, 16>;
  using LongVectors = KernelShape<TeamShape<Width, 256 / Width, Flow::lockstep, 4>, 8>;
  static constexpr int block_vectors = 4;  ///< that one thread multiplies at once, at most
  static constexpr int block_bytes = 32;   ///< of their sums, at most
  static constexpr int few_vectors = 2;  ///< the same where they are interleaved, or fill one block
  static constexpr int many_vectors = 40;     ///< interleaved ones from which `ManyVectors` runs
  static constexpr int set_blocks = 32;       ///< that one team multiplies
  static constexpr int long_set_blocks = 16;  ///< the same in rows that are longer than a tile
  static constexpr int long_teams = 4096;     ///< that such rows should be spread over

  using RowByRow = KernelShape<TeamShape<Width, 256 / Width, Flow::lockstep, 8>, 4>;
  static constexpr int own_share = 32;      ///< entries of a row that its thread folds
  static constexpr int group_share = 1024;  ///< in a longer row, the whole team helps
  static constexpr int rows_alone = 0;      ///< for a team of one thread

  using Blocks = KernelShape<TeamShape<Width, 128 / Width, Flow::lockstep, 9>, 8>;
  static constexpr int block_tile_bytes = 22 * 1024;
  static constexpr int most_block_tile_bytes = 30 * 1024;  ///< for one long block row
  static constexpr int block_tile_lines = 1024;            ///< rows of a tile, at most

  static constexpr bool sorts_in_parallel = true;  ///< for the transpose
  static constexpr int scatter_step = 8;           ///< positions of the merge path for one thread
};

struct HostTuning {
  using Even = KernelShape<TeamShape<1, 1>, 1>;
  using EvenShort = Even;
  using EvenLong = Even;
  static constexpr int even_row_length = 240;
  static constexpr double even_spread = 3;
  static constexpr int conflicting_length = even_row_length + 1;
  static constexpr int even_entries = 8192;
  static constexpr int even_lookahead = 0;
  static constexpr bool narrows = false;  ///< decoding costs a core more than the bytes save

  using Staged = Even;
  using StagedSmall = Even;
  using Direct = Even;
  static constexpr bool stages_terms = false;
  static constexpr int tile_entries = 8192;
  static constexpr int whole_row = 240;
  static constexpr int stage_in_flight = 1;
  static constexpr int lane_share = tile_entries;
  static constexpr int span_tiles = 1;
  static constexpr int most_spans = 2048;
  static constexpr std::size_t cached_x_bytes = 0;  ///< a launch costs too little to share it
  static constexpr bool owns_grid_scratch = false;  ///< the stack serves

  using Vectors = Even;
  using VectorsSmall = Even;
  using ManyVectors = Even;
  using LongVectors = Even;
  static constexpr int block_vectors = 4;
  static constexpr int block_bytes = 64;
  static constexpr int few_vectors = block_vectors;
  static constexpr int many_vectors = 0;
  static constexpr int set_blocks = 64;
  static constexpr int long_set_blocks = 1;
  static constexpr int long_teams = 1;

  using RowByRow = Even;
  static constexpr int own_share = 0;
  static constexpr int rows_alone = 512;

  using Blocks = Even;
  static constexpr int block_tile_bytes = 64 * 1024;
  static constexpr int most_block_tile_bytes = block_tile_bytes;
  static constexpr int block_tile_lines = 4096;

  static constexpr bool sorts_in_parallel = false;  ///< a counting sort does far less work
  static constexpr int scatter_step = tile_entries;
};

/// The table that a driver's `Tuning` stands for on `Exec`.
template <class Tuning, class Exec>
using TableOn =
    TableOf<Tuning, std::conditional_t<is_device<Exec>, DeviceTuning<max_width<Exec>>, HostTuning>>;

}  // namespace spikelet::detail::spmv_kernels
