// How a team finds the tiles of its span.
#pragma once

#include <spikelet/detail/lanes/arch/grid_scratch.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/spmv/sizing.hpp>
#include <spikelet/detail/spmv/tiles/merge_path.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>

namespace spikelet::detail::spmv_kernels {

/// A matrix's tiles. The defaults are for a product without a plan.
template <class Offset>
struct Tiling {
  MergePath<Offset> path;
  const Cut* cuts = nullptr;  ///< null: the kernel searches for them
  std::int64_t longest_row = std::numeric_limits<std::int64_t>::max();
  bool scattered = false;      ///< few entries have a neighbour that reads the same part of x
  GridScratch grid_scratch{};  ///< without memory: one is borrowed
  GridScratchSize grid_scratch_size = borrowed_grid_scratch;

  template <class Tuning>
  KOKKOS_FORCEINLINE_FUNCTION Cut cut(std::int64_t tile) const {
    return cuts != nullptr ? cuts[tile] : path.template cut<Tuning>(tile);
  }
};

/// Tiles whose cuts are found at once, a thread each.
inline constexpr int cut_round = 31;
inline constexpr std::size_t cut_bytes = Scratch::bytes<Cut>(cut_round + 1);

/// Calls `body(from, to, opens_span, closes_span)` for each tile. `Apart` puts a barrier between
/// two calls. `cuts` has `cut_bytes` of scratch memory.
template <class Tuning, bool Apart, class TeamType, class Offset, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_tile(const TeamType& team, const Tiling<Offset>& tiling,
                                               const TileLaunch& launch, int span, Cut* cuts,
                                               const Body& body) {
  const int first = span * launch.span_tiles;
  const int count = Kokkos::min(launch.span_tiles, launch.tiles - first);
  SPIKELET_NO_UNROLL
  for (int done = 0, place = 0; done < count;
       ++done, place = place + 1 < cut_round ? place + 1 : 0) {
    if (done > 0 && (Apart || place == 0)) team.barrier();
    if (place == 0) {
      team.for_each(Kokkos::min(+cut_round, count - done) + 1,
                    [&](int i) { cuts[i] = tiling.template cut<Tuning>(first + done + i); });
      team.barrier();
    }
    body(cuts[place], cuts[place + 1], done == 0, done == count - 1);
  }
}

/// Launches a kernel whose `tiling` then has the grid scratch that `size` asks for.
template <class Exec, class Kernel>
void launch_spans(const char* label, const Exec& exec, const TileLaunch& size, std::int64_t teams,
                  Kernel kernel) {
  const auto launch = [&](const GridScratch& grid_scratch) {
    kernel.tiling.grid_scratch = grid_scratch;
    launch_teams<typename Kernel::Shape>(label, exec, teams, Kernel::scratch_bytes, kernel);
  };
  if (size.uses_grid_scratch && kernel.tiling.grid_scratch.data == nullptr) {
    borrow_grid_scratch(exec, static_cast<int>(size.posts()), launch);
  } else {
    launch(kernel.tiling.grid_scratch);
  }
}

}  // namespace spikelet::detail::spmv_kernels
