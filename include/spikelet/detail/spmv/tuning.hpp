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
  /// For tiles with fewer rows than `Even` has threads.
  using EvenLong = KernelShape<TeamShape<Width, 64 / Width, Flow::lockstep, 10>, 14>;
  static constexpr int even_row_length = 127;   ///< the longest row that `Even` takes
  static constexpr int conflicting_length = 8;  ///< its multiples collide in the scratch banks
  static constexpr int even_entries = 2048;     ///< rows and entries of a tile, at most
  static constexpr int even_lookahead = 2048;   ///< tiles
  static constexpr bool narrows = true;

  using Staged = KernelShape<TeamShape<Width, 128 / Width, Flow::lockstep, 8>, 1>;
  using Direct = KernelShape<TeamShape<Width, 128 / Width, Flow::lockstep, 6>, 8>;
  static constexpr bool stages_terms = true;
  static constexpr int tile_entries = 1024;   ///< rows and entries of a tile, at most
  static constexpr int whole_row = 32;        ///< a row up to this length is never split
  static constexpr int stage_in_flight = 8;   ///< terms that a thread stages at once
  static constexpr int lane_share = 32;       ///< past this many terms a lane, its group helps
  static constexpr int span_tiles = 4;        ///< for one team, where no row is split
  static constexpr int planned_teams = 8192;  ///< on a plan's own grid scratch

  static constexpr int scatter_step = 8;  ///< positions of the merge path for one thread
};

struct HostTuning {
  using Even = KernelShape<TeamShape<1, 1>, 1>;
  using EvenLong = Even;
  static constexpr int even_row_length = 240;
  static constexpr int conflicting_length = even_row_length + 1;
  static constexpr int even_entries = 8192;
  static constexpr int even_lookahead = 0;
  static constexpr bool narrows = false;  ///< decoding costs a core more than the bytes save

  using Staged = Even;
  using Direct = Even;
  static constexpr bool stages_terms = false;
  static constexpr int tile_entries = 8192;
  static constexpr int whole_row = 240;
  static constexpr int stage_in_flight = 1;
  static constexpr int lane_share = tile_entries;
  static constexpr int span_tiles = 1;
  static constexpr int planned_teams = 0;  ///< the stack serves

  static constexpr int scatter_step = tile_entries;
};

/// The table that a driver's `Tuning` stands for on `Exec`.
template <class Tuning, class Exec>
using TableOn =
    TableOf<Tuning, std::conditional_t<is_device<Exec>, DeviceTuning<max_width<Exec>>, HostTuning>>;

}  // namespace spikelet::detail::spmv_kernels
