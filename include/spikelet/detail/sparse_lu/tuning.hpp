// The sparse LU's tuning constants, by back end.
#pragma once

#include <spikelet/detail/common/arithmetic.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

namespace spikelet::detail::lu {

/// A team interleaves `Packs` packs of systems, and `RowLanes` lanes share a row of a matrix.
template <class TeamShapeType, int Packs, int RowLanes, int Depth>
struct InterleavedShape : TeamShapeType {
  using Team = TeamShapeType;
  static constexpr int packs = Packs;
  static constexpr int row_lanes = RowLanes;
  static constexpr int depth = Depth;  ///< see `pipelined_for`
  static constexpr int workers_per_group = TeamShapeType::width / Packs;
};

template <class T, int Width>
struct DeviceTuning {
  // The one-pattern engine.
  using Pack = T;
  using OnePatternTeam =
      InterleavedShape<TeamShape<Width, 512 / Width, Flow::lockstep, 1>, 8, 1, 4>;
  static constexpr int run = 4;                        ///< see `plan_microblocks`
  static constexpr int strip = sizeof(T) > 8 ? 2 : 4;  ///< a microblock's rows in registers at once
  static constexpr bool streams_factors = false;
  static constexpr int resident_threads = 64 * 1024;  ///< about what a large card holds

  // The supernodal engine.
  using SystemTeam = InterleavedShape<TeamShape<Width, 512 / Width, Flow::lockstep, 1>, 1, 4, 4>;
  using DiagonalShape = TeamShape<Width, 64 / Width, Flow::independent>;
  using PanelTeam = InterleavedShape<TeamShape<Width, 256 / Width>, 1, 1, 4>;
  static constexpr int teams_to_fill = 2048;  ///< a level with fewer supernodes splits them
  using UpdateTeam = InterleavedShape<TeamShape<Width, 256 / Width, Flow::lockstep, 3>, 1, 1, 4>;
  static constexpr int update_teams = 16 * 1024;  ///< past this many blocks, a team takes several
};

/// Named by its pack, so that the kernels of two SIMD widths never share a symbol.
template <class V>
struct HostTuning {
  using Pack = V;
  using OnePatternTeam = InterleavedShape<TeamShape<1, 1>, 1, 1, 1>;
  static constexpr int run = 0;
  static constexpr int strip = 2;
  static constexpr bool streams_factors = true;  ///< into the cache, ahead of their use
  static constexpr int resident_threads = 1;

  using SystemTeam = OnePatternTeam;
  using DiagonalShape = TeamShape<1, 1>;
  using PanelTeam = OnePatternTeam;
  static constexpr int teams_to_fill = 64;
  using UpdateTeam = OnePatternTeam;
  static constexpr int update_teams = 256;
};

template <class T, class Exec>
using TuningFor = std::conditional_t<is_device<Exec>, DeviceTuning<T, max_width<Exec>>,
                                     HostTuning<PackOf<Exec, T>>>;

/// `automatic` takes the one-pattern engine for at least this many systems...
inline constexpr int fewest_interleaved_systems = 4;
/// ...if one takes at most this many multiplications, since only one team works on it...
inline constexpr double most_interleaved_multiplications = 4e6;
/// ...and if it holds at most twice its factors, this many vectors a system, and these bytes.
inline constexpr int most_vectors = 8;
inline constexpr int small_bytes = 512;

}  // namespace spikelet::detail::lu
