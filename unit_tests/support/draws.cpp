#include <support/draws.hpp>

#include <support/guard_pages.hpp>

namespace spikelet::test {

DrawSettings& draw_settings() {
  static DrawSettings settings;
  return settings;
}

void for_each_draw(std::int64_t quick_count, const std::function<void(Random&)>& check) {
  const DrawSettings& settings = draw_settings();
  const std::int64_t count = long_run() ? settings.count : quick_count;
  for (std::int64_t draw = settings.first; draw < settings.first + count; ++draw) {
    INFO("--draw-seed " << settings.seed << " --first-draw " << draw);
    Random random = Random::of_draw(settings.seed, draw);
    CHECK(count_overruns([&] { check(random); }) == 0);
  }
}

}  // namespace spikelet::test
