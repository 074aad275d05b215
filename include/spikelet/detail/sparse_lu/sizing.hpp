// The one decision of each engine: its launches, and the memory that they use. No kernel runs here.
#pragma once

#include <spikelet/detail/sparse_lu/crew.hpp>
#include <spikelet/detail/sparse_lu/refinement/refine.hpp>
#include <spikelet/detail/sparse_lu/supernodal/forest.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

namespace spikelet::detail::lu {

/// What sizes depend on in a `TilePlan`.
struct TileCounts {
  int factor_entries;
  int padded_rows;
  int tasks;
  int phases;
};

struct TileSizing {
  CrewLaunch factor, solve;  ///< a crew for each bundle
  std::int64_t factor_packs, vector_packs, states;
};

/// Small teams waste the fewest workers at barriers, so they grow only to fill the device. The
/// factorization reads its tiles many times, and keeps more in the cache with fewer, larger teams.
template <class T, class Tuning>
TileSizing size_tiles(const TileCounts& counts, int systems, int resident_threads) {
  using Shape = typename Tuning::TileCrew;
  using BundleType = Bundle<typename Tuning::Pack, Shape::members>;
  const int bundles = divide_up(systems, +BundleType::capacity);
  const int to_fill =
      std::min(counts.tasks, resident_threads / std::max(1, bundles) / Shape::members);
  const int solve_groups = groups_for<Shape>(to_fill);
  const int factor_groups =
      groups_for<Shape>(std::max(to_fill, counts.tasks / std::max(1, counts.phases)));
  const std::int64_t packs = std::int64_t{bundles} * Shape::members;
  return {{bundles, factor_groups, 0},
          {bundles, solve_groups, Tallies<T, BundleType>::bytes(solve_groups)},
          packs * counts.factor_entries,
          packs * vectors_per_system * counts.padded_rows,
          packs * BundleType::slots};
}

inline constexpr int most_staged_bundles = 8;

/// See staging.hpp.
struct StagingSizing {
  CrewLaunch launch;
  int together;               ///< the bundles of one crew; 1 reads the values where they are
  std::size_t copies_offset;  ///< in the scratch, after the kernel's own
};

/// `bundle_bytes` is the size of one bundle's values, or 0 if they need no copy.
inline StagingSizing size_staging(const CrewLaunch& direct, std::size_t bundle_bytes, int threads,
                                  std::size_t most_scratch_bytes) {
  const std::size_t offset = divide_up(direct.scratch_bytes, host_cache_line) * host_cache_line;
  const std::size_t fitting = bundle_bytes > 0 ? (most_scratch_bytes - offset) / bundle_bytes : 0;
  const auto together = static_cast<int>(std::bit_floor(std::clamp<std::size_t>(
      std::min<std::size_t>(direct.crews / threads, fitting), 1, most_staged_bundles)));
  return {
      {divide_up(direct.crews, together), 1, offset + (together > 1 ? together * bundle_bytes : 0)},
      together,
      offset};
}

/// The supernodal engine's launches with a crew for each system.
struct SystemSizing {
  CrewLaunch load, solve;
};

template <class T, class Tuning>
SystemSizing size_systems(int systems, std::int64_t rows) {
  const int groups = groups_for<typename Tuning::SystemCrew>(rows / std::max(1, systems));
  return {{systems, groups, 0}, {systems, groups, Tallies<T, Bundle<T, 1>>::bytes(groups)}};
}

/// A launch of no crews is left out.
struct StageSizing {
  std::size_t diagonal_scratch_bytes = 0;  ///< for each entry: its block, and one more column
  CrewLaunch panels{};
  int panel_parts = 1;  ///< the crews that share an entry
  CrewLaunch updates{};
  int blocks_per_crew = 1;
  int update_parts = 1;  ///< the crews that share those blocks
};

template <class T, class Tuning>
StageSizing size_stage(const Stage& stage) {
  using PanelCrew = typename Tuning::PanelCrew;
  const auto [size, rows, columns] = stage.extent;
  StageSizing sizing{sizeof(T) * size * (size + 1)};
  if (stage.blocks == 0) return sizing;

  // A wide stage gives each entry one small crew; a narrow one gives it several large ones.
  const std::int64_t lines = std::int64_t{rows} + columns;
  const int crews_to_spare = divide_up(+Tuning::teams_to_fill, stage.entries);
  const int groups = groups_for<PanelCrew>(crews_to_spare > 1 ? lines : lines / 4);
  sizing.panel_parts = static_cast<int>(
      std::min<std::int64_t>(crews_to_spare, divide_up(lines, groups * PanelCrew::width)));
  sizing.panels = CrewLaunch{stage.entries * sizing.panel_parts, groups, 0};
  if (rows == 0 || columns == 0) return sizing;

  // Each warp of a crew reads the same indices, so crews are small and share a panel only where the
  // device would stand idle.
  sizing.blocks_per_crew = std::clamp(stage.blocks / Tuning::update_teams, 1, 64);
  sizing.update_parts = std::clamp(Tuning::teams_to_fill / 2 / stage.blocks, 1, 8);
  const int longest = std::max(rows, columns);
  sizing.updates = CrewLaunch{divide_up(stage.blocks, sizing.blocks_per_crew) * sizing.update_parts,
                              groups_for<typename Tuning::UpdateCrew>(
                                  stage.blocks < Tuning::teams_to_fill ? longest : longest / 2),
                              0};
  return sizing;
}

}  // namespace spikelet::detail::lu
