// The one decision of each engine: its launches, and the memory that they use. No kernel runs here.
#pragma once

#include <spikelet/detail/sparse_lu/kernels/interleaved_team.hpp>
#include <spikelet/detail/sparse_lu/refinement/refine.hpp>
#include <spikelet/detail/sparse_lu/supernodal/forest.hpp>
#include <spikelet/detail/sparse_lu/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

namespace spikelet::detail::lu {

/// How many right-hand sides of each system to solve at once: whole packs, or one. `side_bytes` is
/// what one of all systems takes.
template <class Tuning>
int size_sides(int allowed, int systems, std::int64_t side_bytes, int threads) {
  constexpr int slots = pack_size<typename Tuning::Pack>;
  const int sharing = std::max(1, systems);
  const std::int64_t wanted = Tuning::wanted_sides > 0
                                  ? Tuning::wanted_sides / sharing
                                  : slots * divide_up<std::int64_t>(threads, sharing);
  const std::int64_t fitting = most_side_bytes / std::max<std::int64_t>(1, side_bytes);
  return std::max(
      1, static_cast<int>(std::min({wanted, fitting, std::int64_t{allowed}})) / slots * slots);
}

/// What sizes depend on in a `MicroblockPlan`.
struct MicroblockCounts {
  int factor_entries;
  int padded_rows;
  int tasks;
  int phases;
};

struct MicroblockSizing {
  TeamLaunch factor, solve;  ///< a team for each system group
  std::int64_t factor_packs, scale_packs, vector_packs, states;
};

/// Small teams waste the fewest workers at barriers, so they grow only to fill the device. The
/// factorization reads its microblocks many times, and keeps more in the cache with fewer, larger
/// teams.
template <class T, class Tuning>
MicroblockSizing size_microblocks(const MicroblockCounts& counts, int systems,
                                  int resident_threads) {
  using Shape = typename Tuning::OnePatternTeam;
  using Systems = SystemGroup<typename Tuning::Pack, Shape::packs>;
  const int system_groups = divide_up(systems, +Systems::capacity);
  const int to_fill =
      std::min(counts.tasks, resident_threads / std::max(1, system_groups) / Shape::packs);
  const int solve_groups = groups_for<Shape>(to_fill);
  const int factor_groups =
      groups_for<Shape>(std::max(to_fill, counts.tasks / std::max(1, counts.phases)));
  const std::int64_t packs = std::int64_t{system_groups} * Shape::packs;
  constexpr std::size_t assignments = assignment_bytes<Shape::packs>;
  return {{system_groups, factor_groups, assignments},
          {system_groups, solve_groups, assignments + Tallies<T, Systems>::bytes(solve_groups)},
          packs * counts.factor_entries,
          packs * counts.padded_rows,
          packs * vectors_per_system * counts.padded_rows,
          packs * Systems::slots};
}

/// The most system groups whose values one thread copies at once.
inline constexpr int most_staged = 8;

/// See staged.hpp.
struct StagingSizing {
  TeamLaunch launch;
  int together;               ///< the system groups of one team; 1 reads the values where they are
  std::size_t copies_offset;  ///< in the scratch, after the kernel's own
};

/// `values_bytes` is the size of one system group's values, or 0 if they need no copy.
inline StagingSizing size_staging(const TeamLaunch& direct, std::size_t values_bytes, int threads,
                                  std::size_t most_scratch_bytes) {
  const std::size_t offset = divide_up(direct.scratch_bytes, host_cache_line) * host_cache_line;
  const std::size_t fitting = values_bytes > 0 ? (most_scratch_bytes - offset) / values_bytes : 0;
  const auto together = static_cast<int>(std::bit_floor(std::clamp<std::size_t>(
      std::min<std::size_t>(direct.teams / threads, fitting), 1, most_staged)));
  if (together == 1) return {direct, 1, direct.scratch_bytes};
  return {
      {divide_up(direct.teams, together), 1, offset + (together * values_bytes)}, together, offset};
}

/// The supernodal engine's launches with a team for each system.
struct SystemSizing {
  TeamLaunch load, solve;
};

template <class T, class Tuning>
SystemSizing size_systems(int systems, std::int64_t rows) {
  const int groups = groups_for<typename Tuning::SystemTeam>(rows / std::max(1, systems));
  using Widest = SystemGroup<typename Tuning::Pack, 1, T>;
  return {{systems, groups, 0}, {systems, groups, Tallies<T, Widest>::bytes(groups)}};
}

/// The teams that share the clearing of one system's factors.
template <class Tuning>
int size_clearing(int systems, std::int64_t factor_entries) {
  constexpr std::int64_t entries_per_team = 16 * 1024;
  return static_cast<int>(std::clamp<std::int64_t>(factor_entries / systems / entries_per_team, 1,
                                                   divide_up(4 * Tuning::teams_to_fill, systems)));
}

/// A launch of no teams is left out.
struct StageSizing {
  std::size_t diagonal_scratch_bytes = 0;  ///< for each entry: its block, and one more column
  TeamLaunch panels{};
  int panel_parts = 1;  ///< the teams that share an entry
  TeamLaunch updates{};
  int blocks_per_team = 1;
  int update_parts = 1;  ///< the teams that share those blocks
};

template <class T, class Tuning>
StageSizing size_stage(const Stage& stage) {
  using PanelTeam = typename Tuning::PanelTeam;
  const auto [size, rows, columns] = stage.extent;
  StageSizing sizing{sizeof(T) * size * (size + 1)};
  if (stage.blocks == 0) return sizing;

  // A wide stage gives each entry one small team; a narrow one gives it several large ones.
  const std::int64_t lines = std::int64_t{rows} + columns;
  const int teams_to_spare = divide_up(+Tuning::teams_to_fill, stage.entries);
  const int groups = groups_for<PanelTeam>(teams_to_spare > 1 ? lines : lines / 4);
  sizing.panel_parts = static_cast<int>(
      std::min<std::int64_t>(teams_to_spare, divide_up(lines, groups * PanelTeam::width)));
  sizing.panels = TeamLaunch{stage.entries * sizing.panel_parts, groups, 0};
  if (rows == 0 || columns == 0) return sizing;

  // Each warp of a team reads the same indices, so teams are small and share a panel only where the
  // device would stand idle.
  sizing.blocks_per_team = std::clamp(stage.blocks / Tuning::update_teams, 1, 64);
  sizing.update_parts = std::clamp(Tuning::teams_to_fill / 2 / stage.blocks, 1, 8);
  const int longest = std::max(rows, columns);
  sizing.updates = TeamLaunch{divide_up(stage.blocks, sizing.blocks_per_team) * sizing.update_parts,
                              groups_for<typename Tuning::UpdateTeam>(
                                  stage.blocks < Tuning::teams_to_fill ? longest : longest / 2),
                              0};
  return sizing;
}

}  // namespace spikelet::detail::lu
