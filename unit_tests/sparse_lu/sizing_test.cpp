// The engines' sizing, with a GPU's tuning and no kernel run.
#include "cases.hpp"

namespace spikelet::test::lu {

using detail::lu::most_entries;
using detail::lu::TeamLaunch;

template <class Shape>
bool can_launch(const TeamLaunch& launch) {
  return launch.teams >= 0 && launch.groups >= 1 && launch.groups <= Shape::groups &&
         launch.scratch_bytes <= detail::device_scratch_bytes;
}

/// Whether the pieces that a solve takes from its scratch end within it.
template <class T, class SystemGroupType>
bool holds_tallies(const TeamLaunch& launch, std::size_t taken = 0) {
  alignas(16) static char scratch[2 * detail::device_scratch_bytes];
  const detail::lu::Tallies<T, SystemGroupType> tallies(detail::Scratch(scratch + taken),
                                                        launch.groups);
  return reinterpret_cast<char*>(tallies.progress + SystemGroupType::capacity) <=
         scratch + launch.scratch_bytes;
}

inline int draw_count(Random& random, int most = most_entries) {
  return static_cast<int>(random.below(16) == 0 ? most : random.log_uniform(1, most));
}

template <class T, class Tuning>
bool microblocks_fit(Random& random) {
  using Shape = typename Tuning::OnePatternTeam;
  const int systems = draw_count(random) - 1;
  const int entries = draw_count(random);
  const int tasks = draw_count(random, entries);
  const detail::lu::MicroblockCounts counts{entries, draw_count(random, std::min(entries, 1 << 29)),
                                            tasks, draw_count(random, tasks)};
  const int multiprocessors = random.one_of({1, 14, 80, 132, 304});
  const auto sizing =
      detail::lu::size_microblocks<T, Tuning>(counts, systems, 512 * multiprocessors);
  const std::int64_t lanes = std::int64_t{sizing.solve.teams} * Shape::packs;
  return can_launch<Shape>(sizing.factor) && can_launch<Shape>(sizing.solve) &&
         sizing.factor.teams == sizing.solve.teams && lanes >= systems &&
         lanes - Shape::packs < systems && sizing.states >= lanes &&
         sizing.scale_packs >= lanes * counts.padded_rows &&
         sizing.factor_packs >= lanes * entries &&
         sizing.vector_packs >= lanes * detail::lu::vectors_per_system * counts.padded_rows &&
         holds_tallies<T, detail::lu::SystemGroup<T, Shape::packs>>(
             sizing.solve, detail::lu::assignment_bytes<Shape::packs>);
}

template <class T, class Tuning>
bool stage_fits(Random& random) {
  const int systems = draw_count(random);
  const auto whole =
      detail::lu::size_systems<T, Tuning>(systems, std::int64_t{systems} * draw_count(random));
  const detail::lu::Stage stage{
      0,
      0,
      1,
      draw_count(random),
      draw_count(random),
      {draw_count(random, detail::lu::widest_supernode), draw_count(random), draw_count(random)}};
  const auto sizing = detail::lu::size_stage<T, Tuning>(stage);
  const std::int64_t updating = sizing.updates.teams / sizing.update_parts;
  return can_launch<typename Tuning::SystemTeam>(whole.solve) && whole.solve.teams == systems &&
         holds_tallies<T, detail::lu::SystemGroup<T, 1>>(whole.solve) &&
         sizing.diagonal_scratch_bytes >= sizeof(T) * stage.extent.size * (stage.extent.size + 1) &&
         sizing.diagonal_scratch_bytes * Tuning::DiagonalShape::groups <=
             detail::device_scratch_bytes &&
         can_launch<typename Tuning::PanelTeam>(sizing.panels) && sizing.panel_parts >= 1 &&
         sizing.panels.teams == std::int64_t{stage.entries} * sizing.panel_parts &&
         can_launch<typename Tuning::UpdateTeam>(sizing.updates) &&
         updating * sizing.blocks_per_team >= stage.blocks &&
         (updating - 1) * sizing.blocks_per_team < stage.blocks;
}

template <class Tuning>
bool sides_fit(Random& random) {
  const int allowed = draw_count(random);
  const int systems = draw_count(random) - 1;
  const std::int64_t bytes = std::int64_t{systems} * draw_count(random);
  const int sides =
      detail::lu::size_sides<Tuning>(allowed, systems, bytes, draw_count(random, 512));
  const int parts = detail::lu::size_clearing<Tuning>(systems + 1, bytes);
  return parts >= 1 && std::int64_t{parts} * systems <= std::numeric_limits<int>::max() &&
         (sides == 1 ||
          (sides > 1 && sides <= allowed && sides * bytes <= detail::lu::most_side_bytes &&
           sides % detail::pack_size<typename Tuning::Pack> == 0));
}

/// Whether the lanes past the last row, which read on from the last column, stay in the scratch.
template <class T, class Shape>
bool on_chip_fits() {
  using detail::lu::DenseIndex;
  bool all = true;
  for (int rows = 1; rows <= Shape::most_rows; ++rows) {
    const int last_column =
        (detail::lu::padded_size(rows) - 1) * DenseIndex::height_for(rows, true);
    const int reach =
        (Shape::in_scratch ? last_column * Shape::packs : 0) + (Shape::tiers * Shape::width);
    all = all && reach * sizeof(T) <= detail::lu::on_chip_scratch_bytes<T, Shape>(rows);
  }
  return all;
}

template <class T, class... Shapes>
bool on_chip_fits(std::tuple<Shapes...> /*shapes*/) {
  return (on_chip_fits<T, Shapes>() && ...);
}

inline bool staging_fits(Random& random) {
  constexpr std::size_t most = detail::max_scratch_bytes<Kokkos::DefaultHostExecutionSpace>;
  const TeamLaunch direct{draw_count(random) - 1, 1, static_cast<std::size_t>(random.below(2000))};
  const std::size_t bytes = std::size_t{16} * (draw_count(random) - 1);
  const auto sizing = detail::lu::size_staging(direct, bytes, draw_count(random, 512), most);
  const std::size_t copies = sizing.together > 1 ? sizing.together * bytes : 0;
  return sizing.together <= detail::lu::most_staged &&
         std::int64_t{sizing.launch.teams} * sizing.together >= direct.teams &&
         sizing.copies_offset >= direct.scratch_bytes &&
         sizing.copies_offset + copies <= sizing.launch.scratch_bytes &&
         sizing.launch.scratch_bytes <= most;
}

TEMPLATE_TEST_CASE("Every launch fits its memory and the device", "", float, double, ComplexFloat,
                   ComplexDouble) {
  using Warps = detail::lu::DeviceTuning<TestType, 32>;
  using Wavefronts = detail::lu::DeviceTuning<TestType, 64>;
  for (int shape = 0; shape < 200000; ++shape) {
    Random random = Random::of_draw(sizeof(TestType), shape);
    if (!(microblocks_fit<TestType, Warps>(random) &&
          microblocks_fit<TestType, Wavefronts>(random) && stage_fits<TestType, Warps>(random) &&
          stage_fits<TestType, Wavefronts>(random) && staging_fits(random) &&
          sides_fit<Warps>(random) &&
          sides_fit<detail::lu::TuningFor<TestType, Kokkos::DefaultHostExecutionSpace>>(random))) {
      FAIL("shape " << shape);
    }
  }
  CHECK(on_chip_fits<TestType>(typename Warps::OnChipShapes()));
  CHECK(on_chip_fits<TestType>(typename Wavefronts::OnChipShapes()));
}

}  // namespace spikelet::test::lu
