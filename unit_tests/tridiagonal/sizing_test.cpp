// What a solve would launch fits what its solver allocated. No kernel runs.
#include <tridiagonal/solving.hpp>

#include <limits>

namespace spikelet::test::tridiagonal {
namespace {

/// Whether the teams cover `cells` in each system, and the kernel can count and hold a tile.
template <class Step>
bool launch_fits(const steps::Grid& grid, std::int64_t cells) {
  using Leaf = typename Step::Leaf;
  using Kernel = steps::KernelFor<Step, steps::TileKernel<Leaf, true, Step::looks_ahead>>;
  static_assert(Step::is_one_thread ||
                Kernel::scratch_bytes(Step::threads) <= detail::device_scratch_bytes);
  const std::int64_t lines = grid.teams_across * grid.lines * Leaf::columns;
  return grid.lines >= 1 && grid.threads() <= Step::threads && lines >= grid.packs &&
         grid.last_lines >= 1 && grid.last_lines <= grid.lines && grid.last_length >= 1 &&
         grid.last_length <= grid.length &&
         ((grid.segments - 1) * grid.length) + grid.last_length == cells &&
         grid.teams <= std::numeric_limits<int>::max();
}

template <class Tuning>
bool plans_fit(std::int64_t rows, const steps::Batch& batch, int concurrency) {
  using Upper = typename Tuning::Upper;
  const std::int64_t workspace = steps::most_places<Tuning>({rows, batch.systems()}, concurrency);
  bool fits = true;
  for (int bits = 0; bits < 8; ++bits) {
    const steps::Traits traits{(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0};
    const steps::Plan plan = steps::make_plan<Tuning>(rows, batch, traits, concurrency);
    steps::with_step<Tuning>(plan.row_step, [&]<class Step>(Step) {
      fits = fits && launch_fits<Step>(plan.levels[0].grid, steps::count_cells<Step>(rows));
    });
    std::int64_t used = 0;
    for (int i = 1; i < plan.depth; ++i) {
      const steps::Level& below = plan.levels[i - 1];
      const auto leaf = steps::make_leaf<typename Upper::Leaf>(
          steps::Link<typename Upper::Leaf::Value>{}, below.grid.segments);
      fits = fits && below.first_place == used &&
             launch_fits<Upper>(plan.levels[i].grid, leaf.cells());
      used += below.grid.segments * batch.systems();
    }
    fits = fits && used <= workspace && plan.levels[plan.depth - 1].grid.segments == 1;
  }
  return fits;
}

template <class T>
bool device_fits(std::int64_t rows, const steps::Batch& batch, int multiprocessors) {
  using Tuning = steps::DeviceTuning<T, 32>;
  using Few = typename Tuning::Few;
  static_assert(steps::OneLaunchKernel<T, Few>::scratch_bytes <= detail::device_scratch_bytes);
  const int teams = steps::plan_one_launch<Few>({rows, batch.systems()}, multiprocessors);
  const bool one_launch_fits =
      teams == 0 || (teams <= Few::most_segments && teams * batch.systems() <= multiprocessors &&
                     std::int64_t{teams} * Few::threads * steps::partition_rows >= rows);
  return one_launch_fits && plans_fit<Tuning>(rows, batch, 2048 * multiprocessors);
}

}  // namespace

TEST_CASE("tridiagonal: every plan fits its workspace", "[tridiagonal]") {
  CHECK(device_fits<double>(100000, {167}, 132));
  CHECK(steps::make_plan<GpuShapes>(100000, {167}, {.interleaved = true}, 1).depth == 3);

  Random random(1);
  constexpr std::int64_t most_values = std::int64_t{1} << 36;
  // Each shape is planned in eight ways.
  for (int shape = 0; shape < 1000000; ++shape) {
    const std::int64_t rows = random.log_uniform(2, most_values);
    const std::int64_t inner = random.log_uniform(1, most_values / rows);
    const steps::Batch batch{inner,
                             random.coin() ? 1 : random.log_uniform(1, most_values / rows / inner)};
    const int processors = random.one_of({1, 14, 40, 80, 108, 132, 304});
    bool fits = false;
    switch (shape % 5) {
      case 0: fits = device_fits<float>(rows, batch, processors); break;
      case 1: fits = device_fits<double>(rows, batch, processors); break;
      case 2: fits = device_fits<ComplexFloat>(rows, batch, processors); break;
      case 3: fits = device_fits<ComplexDouble>(rows, batch, processors); break;
      default: fits = plans_fit<Native<double>>(rows, batch, processors);
    }
    if (!fits) FAIL(shape << ": " << rows << " rows, " << inner << " x " << batch.outer);
  }
}

TEST_CASE("tridiagonal: the longest system has a plan", "[tridiagonal]") {
  constexpr std::int64_t rows = std::int64_t{1} << 48;
  CHECK(steps::most_places<steps::DeviceTuning<ComplexDouble, 32>>({rows, 1}, 1) < rows / 64);
  CHECK(steps::most_places<Native<double>>({rows, 1}, 1) < rows / 64);
}

}  // namespace spikelet::test::tridiagonal
