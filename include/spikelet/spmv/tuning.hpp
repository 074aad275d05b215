// The tuning constants of SpMV, by back end.
#pragma once

#include <spikelet/core/lanes.hpp>

#include <type_traits>

namespace spikelet::detail::spmv_kernels {

template <int Width>
struct DeviceTuning {
  using Shape = TeamShape<Width, 256 / Width>;
  static constexpr int entries_per_thread = 8;  ///< in one tile, at most
  static constexpr int stage_batch = 8;         ///< entries that a thread stages at once
  static constexpr int fold_batch = 4;          ///< terms that a lane fetches at once
  static constexpr int whole_row = 112;         ///< a row up to this length is never split
  static constexpr int lane_share = 32;         ///< more terms a lane, and the whole group helps
  static constexpr bool stages_by_default = true;
  static constexpr bool prefetches_rows = true;
};

struct HostTuning {
  using Shape = TeamShape<1, 1>;
  static constexpr int entries_per_thread = 4096;
  static constexpr int stage_batch = 1;
  static constexpr int fold_batch = 1;
  static constexpr int whole_row = 240;
  static constexpr int lane_share = entries_per_thread;
  static constexpr bool stages_by_default = false;
  static constexpr bool prefetches_rows = false;
};

template <class Exec>
using DefaultTuning =
    std::conditional_t<is_device<Exec>, DeviceTuning<max_width<Exec>>, HostTuning>;

}  // namespace spikelet::detail::spmv_kernels
