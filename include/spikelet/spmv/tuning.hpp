// The tuning constants of SpMV, by back end.
#pragma once

#include <spikelet/core/lanes.hpp>

#include <type_traits>

namespace spikelet::detail::spmv_kernels {

/// `Batch` is how many terms a lane fetches before it joins the first.
template <class TeamShapeType, int Batch>
struct KernelShape : TeamShapeType {
  static constexpr int batch = Batch;
};

template <int Width>
struct DeviceTuning {
  static constexpr int tile_entries = 1792;  ///< at most
  static constexpr int whole_row = 112;      ///< a row up to this length is never split

  using Even = KernelShape<TeamShape<Width, 128 / Width>, 8>;
  using Staged = KernelShape<TeamShape<Width, 256 / Width, Flow::lockstep, 5>, 4>;
  using Direct = KernelShape<TeamShape<Width, 256 / Width>, 2>;

  static constexpr bool stages_terms = true;
  static constexpr int stage_batch = 7;  ///< terms that a thread stages at once
  static constexpr int lane_share = 32;  ///< past this many terms a lane, its group helps
  static constexpr int conflicting_length =
      8;                                      ///< rows of a multiple of it collide in scratch banks
  static constexpr int planned_teams = 8192;  ///< on a plan's own board
  static constexpr int scatter_step = 8;      ///< positions of the merge path for one thread
};

struct HostTuning {
  static constexpr int tile_entries = 4096;
  static constexpr int whole_row = 240;

  using Even = KernelShape<TeamShape<1, 1>, 1>;
  using Staged = Even;
  using Direct = Even;

  static constexpr bool stages_terms = false;
  static constexpr int stage_batch = 1;
  static constexpr int lane_share = tile_entries;
  static constexpr int conflicting_length = tile_entries;
  static constexpr int planned_teams = 0;
  static constexpr int scatter_step = tile_entries;
};

template <class Exec>
using DefaultTuning =
    std::conditional_t<is_device<Exec>, DeviceTuning<max_width<Exec>>, HostTuning>;

}  // namespace spikelet::detail::spmv_kernels
