// The engines' sizing, with a GPU's tuning and no kernel run.
#include "cases.hpp"

namespace spikelet::test::lu {

using detail::lu::CrewLaunch;
using detail::lu::most_entries;

template <class Shape>
bool can_launch(const CrewLaunch& launch) {
  return launch.crews >= 0 && launch.groups >= 1 && launch.groups <= Shape::groups &&
         launch.scratch_bytes <= detail::device_scratch_bytes;
}

/// Whether the pieces that a solve takes from its scratch end within it.
template <class T, class BundleType>
bool holds_tallies(const CrewLaunch& launch) {
  alignas(16) static char scratch[2 * detail::device_scratch_bytes];
  const detail::lu::Tallies<T, BundleType> tallies(detail::Scratch(scratch), launch.groups);
  return reinterpret_cast<char*>(tallies.progress + BundleType::capacity) <=
         scratch + launch.scratch_bytes;
}

inline int draw_count(Random& random, int most = most_entries) {
  return static_cast<int>(random.below(16) == 0 ? most : random.log_uniform(1, most));
}

template <class T, class Tuning>
bool tiles_fit(Random& random) {
  using Shape = typename Tuning::TileCrew;
  const int systems = draw_count(random) - 1;
  const int entries = draw_count(random);
  const int tasks = draw_count(random, entries);
  const detail::lu::TileCounts counts{entries, draw_count(random, std::min(entries, 1 << 29)),
                                      tasks, draw_count(random, tasks)};
  const int multiprocessors = random.one_of({1, 14, 80, 132, 304});
  const auto sizing = detail::lu::size_tiles<T, Tuning>(counts, systems, 512 * multiprocessors);
  const std::int64_t lanes = std::int64_t{sizing.solve.crews} * Shape::members;
  return can_launch<Shape>(sizing.factor) && can_launch<Shape>(sizing.solve) &&
         sizing.factor.crews == sizing.solve.crews && lanes >= systems &&
         lanes - Shape::members < systems && sizing.states >= lanes &&
         sizing.factor_packs >= lanes * entries &&
         sizing.vector_packs >= lanes * detail::lu::vectors_per_system * counts.padded_rows &&
         holds_tallies<T, detail::lu::Bundle<T, Shape::members>>(sizing.solve);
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
  const std::int64_t updating = sizing.updates.crews / sizing.update_parts;
  return can_launch<typename Tuning::SystemCrew>(whole.solve) && whole.solve.crews == systems &&
         holds_tallies<T, detail::lu::Bundle<T, 1>>(whole.solve) &&
         sizing.diagonal_scratch_bytes >= sizeof(T) * stage.extent.size * (stage.extent.size + 1) &&
         sizing.diagonal_scratch_bytes * Tuning::DiagonalShape::groups <=
             detail::device_scratch_bytes &&
         can_launch<typename Tuning::PanelCrew>(sizing.panels) && sizing.panel_parts >= 1 &&
         sizing.panels.crews == std::int64_t{stage.entries} * sizing.panel_parts &&
         can_launch<typename Tuning::UpdateCrew>(sizing.updates) &&
         updating * sizing.blocks_per_crew >= stage.blocks &&
         (updating - 1) * sizing.blocks_per_crew < stage.blocks;
}

inline bool staging_fits(Random& random) {
  constexpr std::size_t most = detail::max_scratch_bytes<Kokkos::DefaultHostExecutionSpace>;
  const CrewLaunch direct{draw_count(random) - 1, 1, static_cast<std::size_t>(random.below(2000))};
  const std::size_t bytes = std::size_t{16} * (draw_count(random) - 1);
  const auto sizing = detail::lu::size_staging(direct, bytes, draw_count(random, 512), most);
  const std::size_t copies = sizing.together > 1 ? sizing.together * bytes : 0;
  return sizing.together <= detail::lu::most_staged_bundles &&
         std::int64_t{sizing.launch.crews} * sizing.together >= direct.crews &&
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
    if (!(tiles_fit<TestType, Warps>(random) && tiles_fit<TestType, Wavefronts>(random) &&
          stage_fits<TestType, Warps>(random) && stage_fits<TestType, Wavefronts>(random) &&
          staging_fits(random))) {
      FAIL("shape " << shape);
    }
  }
  SUCCEED();
}

}  // namespace spikelet::test::lu
