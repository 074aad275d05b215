// The one decision about a solve by levels: which kernel takes the rows, how each level is cut into
// teams, and where its pairs lie in the workspace. Both the allocation and the launches follow it.
#pragma once

#include <spikelet/detail/tridiagonal/spike/grid.hpp>
#include <spikelet/detail/tridiagonal/spike/leaves.hpp>

#include <algorithm>
#include <array>
#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// What a plan depends on that a solver is not told at set-up.
struct Traits {
  bool general = false;
  bool shared = false;
  bool interleaved = false;
};

inline constexpr Traits all_traits[] = {{false, false, false}, {false, false, true},
                                        {false, true, false},  {false, true, true},
                                        {true, false, false},  {true, false, true}};

enum class RowStep : std::uint8_t { own, longer, shared, general };

struct Level {
  Grid grid;
  std::int64_t first_place = 0;

  /// A place holds one segment's pair, ends and profile. The top level needs none.
  std::int64_t places() const {
    return grid.segments > 1 ? grid.segments * grid.batch.systems() : 0;
  }
};

struct Plan {
  /// Enough for 2^48 rows, as each level has under a thirtieth of the cells of the one below.
  static constexpr int most_levels = 10;

  RowStep row_step = RowStep::own;
  int depth = 0;
  std::array<Level, most_levels> levels;  ///< from the caller's rows to the top
  std::int64_t places = 0;
};

/// Calls `body` with the step that takes the caller's rows.
template <class Tuning, class Body>
void with_step(RowStep step, const Body& body) {
  switch (step) {
    case RowStep::own: return body(typename Tuning::Own{});
    case RowStep::longer: return body(typename Tuning::Long{});
    case RowStep::shared: return body(typename Tuning::Shared{});
    case RowStep::general: return body(typename Tuning::General{});
  }
}

template <class Step>
std::int64_t count_cells(std::int64_t rows) {
  return divide_up(rows, Step::Leaf::cell_rows);
}

template <class Tuning>
RowStep choose_row_step(std::int64_t rows, std::int64_t systems, Traits traits) {
  using SharedLeaf = typename Tuning::Shared::Leaf;
  const auto fits = [&]<class Step>(Step) {
    return fits_one_team<Step>(count_cells<Step>(rows), systems, traits.interleaved);
  };
  if (traits.general) return RowStep::general;
  if (traits.shared && 2 * systems > SharedLeaf::columns * pack_size<typename SharedLeaf::Value>) {
    return RowStep::shared;
  }
  const bool fills_pack = 2 * systems > pack_size<typename Tuning::Own::Leaf::Value>;
  return fills_pack && !fits(typename Tuning::Own{}) && fits(typename Tuning::Long{})
             ? RowStep::longer
             : RowStep::own;
}

/// For two rows or more, and one system or more.
template <class Tuning>
Plan make_plan(std::int64_t rows, const Batch& batch, Traits traits, int concurrency) {
  using Upper = typename Tuning::Upper;
  Plan plan;
  const auto add_level = [&](const Grid& grid) {
    plan.levels.at(plan.depth) = {grid, plan.places};
    plan.places += plan.levels[plan.depth++].places();
  };
  plan.row_step = choose_row_step<Tuning>(rows, batch.systems(), traits);
  with_step<Tuning>(plan.row_step, [&]<class Step>(Step) {
    add_level(make_grid<Step>(count_cells<Step>(rows), batch, traits.interleaved, concurrency));
  });
  while (plan.levels[plan.depth - 1].grid.segments > 1) {
    const auto leaf = make_leaf<typename Upper::Leaf>(Link<typename Upper::Leaf::Value>{},
                                                      plan.levels[plan.depth - 1].grid.segments);
    add_level(make_grid<Upper>(leaf.cells(), Batch{batch.systems()}, false, concurrency));
  }
  return plan;
}

/// The places that serve every plan for a shape.
template <class Tuning>
std::int64_t most_places(TridiagonalShape shape, int concurrency) {
  if (shape.rows < 2 || shape.systems == 0) return 0;
  std::int64_t places = 0;
  for (const Traits traits : all_traits) {
    places = std::max(
        places, make_plan<Tuning>(shape.rows, Batch{shape.systems}, traits, concurrency).places);
  }
  return places;
}

}  // namespace spikelet::detail::tridiagonal
