// What a solve would launch fits what its solver allocated. No kernel runs.
#include <tridiagonal/solving.hpp>

#include <limits>
#include <utility>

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
bool levels_fit(const steps::Choice& choice, std::int64_t rows, std::int64_t systems,
                std::int64_t places) {
  using Upper = typename Tuning::Upper;
  bool fits = true;
  steps::with_step<Tuning>(choice.row_step, [&]<class Step>(Step) {
    fits = launch_fits<Step>(choice.levels[0].grid, steps::count_cells<Step>(rows));
  });
  std::int64_t used = 0;
  for (int i = 1; i < choice.depth; ++i) {
    const steps::Level& below = choice.levels[i - 1];
    const auto leaf = steps::make_leaf<typename Upper::Leaf>(
        steps::Link<typename Upper::Leaf::Value>{}, below.grid.segments);
    fits = fits && below.first_place == used &&
           launch_fits<Upper>(choice.levels[i].grid, leaf.cells());
    fits = fits && below.places() >= below.grid.segments * systems;
    used += below.places();
  }
  return fits && used <= places && choice.levels[choice.depth - 1].grid.segments == 1;
}

/// Whether a sweep's tile fits its stack, or all the teams of a single launch fit the card.
template <class Tuning>
bool one_kernel_fits(const steps::Choice& choice, std::int64_t rows, std::int64_t systems,
                     int segments, int multiprocessors) {
  if constexpr (std::is_void_v<typename Tuning::SingleLaunch>) {
    const int lines = choice.levels[0].grid.lines;
    return choice.algorithm == steps::Algorithm::sweep && lines >= 1 &&
           lines <= Tuning::Sweep::most_lines && lines * rows <= Tuning::Sweep::capacity;
  } else {
    using Step = typename Tuning::SingleLaunch;
    using Kernel = steps::SingleLaunchKernel<typename Tuning::Upper::Leaf::Value, Step>;
    static_assert(Kernel::scratch_bytes <= detail::device_scratch_bytes);
    return choice.algorithm == steps::Algorithm::single_launch &&
           choice.workspace.segments == segments && segments <= Step::most_segments &&
           segments * systems <= multiprocessors &&
           std::int64_t{segments} * Step::threads * steps::partition_rows >= rows;
  }
}

template <class Tuning>
bool choices_fit(std::int64_t rows, const steps::Batch& batch, steps::Traits known, int processors,
                 std::int64_t spare_systems = 0) {
  constexpr bool is_device = !Tuning::Default::is_one_thread;
  const steps::Processor processor{is_device ? 2048 * processors : processors, is_device};
  const std::int64_t systems = batch.systems() + spare_systems;
  const steps::WorkspaceSize size =
      steps::size_workspace<Tuning>({rows, systems}, known, processor);
  for (int bits = 0; bits < 8; ++bits) {
    // The last bit is a slab's corner, or else edits.
    const bool extra = (bits & 4) != 0;
    const steps::Traits traits{known.general || (extra && known.slab),
                               known.periodic,
                               known.slab,
                               (bits & 2) != 0,
                               (bits & 1) != 0,
                               extra && !known.slab,
                               known.reproducible,
                               systems};
    const steps::Choice choice = steps::choose_algorithm<Tuning>(rows, batch, traits, processor);
    const bool fits =
        choice.algorithm == steps::Algorithm::levels
            ? levels_fit<Tuning>(choice, rows, batch.systems(), size.places)
            : one_kernel_fits<Tuning>(choice, rows, systems, size.segments, processors);
    if (!fits) return false;
  }
  return true;
}

template <class T>
using Card = steps::DeviceTuning<T, 32>;

/// Whether the teams of a streamed task fit their scratch and cover the task.
template <class T>
bool tiles_fit(Random& random) {
  using Step = typename Card<T>::Streamed;
  const std::int64_t rows = random.log_uniform(2, 4096);
  const std::int64_t systems = random.log_uniform(1, 1 << 26);
  const bool interleaved = random.coin();
  steps::Task<T> task;
  task.parts = detail::is_complex<T> || random.coin() ? 1 : 2;
  task.layers.count = random.log_uniform(1, 1000);
  task.problem.batch = steps::Batch{systems};
  task.problem.x = detail::Strided<T, 3>{
      nullptr,
      {rows, systems, 1},
      {task.parts * (interleaved ? systems : 1), task.parts * (interleaved ? 1 : rows), 0}};

  task.problem.diag.stride[1] = random.below(2);
  task.problem.has_lower_corner = random.coin();
  task.problem.edits.pinned_row = random.between(-1, 0);

  steps::FactorWord factors{};
  const steps::StreamGrid grid = steps::plan_stream<Step>(task, &factors);
  bool fits = grid.lines == 0;
  steps::with_stream_method<Step>(grid.method, task, &factors, [&]<class Method>(const Method&) {
    const std::int64_t sides = std::int64_t{grid.bundles} * grid.lines * Method::planes;
    fits |= std::cmp_less_equal(grid.groups * grid.group_bytes, detail::device_scratch_bytes) &&
            grid.groups >= 1 && grid.groups <= Step::most_groups && grid.lines <= Step::width &&
            sides >= systems * task.layers.count;
  });
  using Columns = typename Card<T>::Columns;
  task.problem.has_lower_corner = false;
  const steps::ColumnGrid tile = steps::make_column_grid<Columns>(task);
  return fits &&
         (tile.lines == 0 ||
          (tile.pitch > rows && tile.scratch_bytes<T>() <= detail::device_scratch_bytes &&
           tile.sides % task.parts == 0 && tile.lines * tile.sides <= Columns::Shape::threads &&
           std::int64_t{tile.teams_across} * tile.lines >= systems &&
           tile.teams / tile.teams_across * tile.passes * tile.sides >=
               task.layers.count * task.parts));
}

}  // namespace

TEST_CASE("tridiagonal: streamed tiles fit a team", "[tridiagonal]") {
  Random random(2);
  for (int shape = 0; shape < 20000; ++shape) {
    if (!(tiles_fit<float>(random) && tiles_fit<double>(random) &&
          tiles_fit<ComplexDouble>(random)))
      FAIL(shape);
  }
}

TEST_CASE("tridiagonal: a divisor's quotients are exact", "[tridiagonal]") {
  Random random(3);
  std::int64_t wrong = 0;
  for (int draw = 0; draw < 100000; ++draw) {
    const std::int64_t divisor = random.log_uniform(1, std::int64_t{1} << 33);
    const std::int64_t multiple = random.log_uniform(1, std::int64_t{1} << 34) / divisor * divisor;
    for (const std::int64_t number :
         {multiple, multiple + divisor - 1, (std::int64_t{1} << 31) - 1})
      wrong += steps::Divisor(divisor).quotient(number) != number / divisor ? 1 : 0;
  }
  CHECK(wrong == 0);
}

TEST_CASE("tridiagonal: every choice fits its workspace", "[tridiagonal]") {
  CHECK(choices_fit<Card<double>>(100000, {167}, {}, 132));
  CHECK(steps::choose_algorithm<GpuShapes>(100000, {167}, {.interleaved = true}, {1, true}).depth ==
        3);

  Random random(1);
  constexpr std::int64_t most_values = std::int64_t{1} << 36;
  for (int shape = 0; shape < 600000; ++shape) {
    const std::int64_t rows = random.log_uniform(2, most_values);
    const std::int64_t inner = random.log_uniform(1, most_values / rows);
    const steps::Batch batch{inner,
                             random.coin() ? 1 : random.log_uniform(1, most_values / rows / inner)};
    const int processors = random.one_of({1, 14, 40, 80, 108, 132, 304});
    steps::Traits known{random.below(4) == 0, random.coin(), random.coin()};
    known.reproducible = known.general && random.coin();
    const std::int64_t spare = random.coin() ? 0 : random.log_uniform(1, most_values / rows);
    bool fits = false;
    switch (shape % 5) {
      case 0: fits = choices_fit<Card<float>>(rows, batch, known, processors, spare); break;
      case 1: fits = choices_fit<Card<double>>(rows, batch, known, processors, spare); break;
      case 2: fits = choices_fit<Card<ComplexFloat>>(rows, batch, known, processors, spare); break;
      case 3: fits = choices_fit<Card<ComplexDouble>>(rows, batch, known, processors, spare); break;
      default: fits = choices_fit<Native<double>>(rows, batch, known, processors, spare);
    }
    if (!fits) FAIL(shape << ": " << rows << " rows, " << inner << " x " << batch.outer);
  }
}

TEST_CASE("tridiagonal: the longest system has its levels", "[tridiagonal]") {
  constexpr TridiagonalShape shape{std::int64_t{1} << 48, 1};
  for (const bool general : {false, true}) {
    CHECK(steps::size_workspace<Card<ComplexDouble>>(shape, {general}, {1, true}).places <
          shape.rows / 64);
    CHECK(steps::size_workspace<Native<double>>(shape, {general}, {1, on_gpu}).places <
          shape.rows / 64);
  }
}

TEST_CASE("tridiagonal: set-up sizes only the algorithm that its options take", "[tridiagonal]") {
  const auto size = [](bool general) {
    return steps::size_workspace<Card<double>>({5000, 2}, {general}, {2048 * 132, true});
  };
  CHECK(size(false).segments == 5);
  // Shifts and lengths go by levels.
  CHECK(size(false).places == size(true).places);
  CHECK(size(true).segments == 0);
  CHECK(size(true).places > 0);
}

}  // namespace spikelet::test::tridiagonal
