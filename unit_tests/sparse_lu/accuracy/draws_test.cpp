// Drawn batches, layouts, scalars and options, with guards around every array.
#include "../cases.hpp"
#include "../sparse_patterns.hpp"

#include <support/draws.hpp>
#include <support/guarded.hpp>

namespace spikelet::test::lu {

template <class T>
HostCsr<T> draw_matrix(int most_rows, Random& random) {
  const auto size = static_cast<int>(random.log_uniform(1, most_rows + 1) - 1);
  switch (random.below(4)) {
    case 0: {
      const auto height = static_cast<int>(random.log_uniform(1, std::max(1, size)));
      return nine_point_grid<T>(height, size / height, random);
    }
    case 1: {
      HostCsr<T> matrix = partly_full<T>(std::min(size, 70), random.unit(), random);
      draw_dominant_values(matrix, random);
      return matrix;
    }
    case 2:
      return linked_matrix<T>(size, 1, random.coin(), random,
                              [&](int row) { return random.below(row + 1); });
    default:
      return random_matrix<T>(std::min(size, 200), random, {random.coin(), random.coin(), true});
  }
}

template <class T>
Systems<T> draw_systems(bool stacked, Random& random) {
  const int most_rows = long_run() ? 2000 : 150;
  const std::int64_t most_entries = random.log_uniform(1000, long_run() ? 200000 : 8000);
  const auto columns = random.one_of({0, 1, 1, 1, 1, 2, 3, 5});
  const std::int64_t most_systems = long_run() && !stacked ? 20000 : 150;
  const std::int64_t wanted = random.log_uniform(1, most_systems);
  HostCsr<T> matrix = draw_matrix<T>(most_rows, random);
  if (!stacked) {
    const std::int64_t fitting = 1 + (most_entries / (1 + std::ssize(matrix.values)));
    return neighbours_of(matrix, static_cast<int>(std::min(wanted, fitting)), random, columns);
  }
  Systems<T> systems;
  while (systems.count() < wanted - 1 && std::ssize(systems.values) < most_entries / 8) {
    systems.add(matrix);
    matrix = draw_matrix<T>(most_rows, random);
  }
  systems.draw_right_hand_sides(random, columns);
  return systems;
}

template <class T>
SparseLuOptions draw_options(const Systems<T>& systems, bool stacked, Random& random) {
  SparseLuOptions options;
  options.engine = random.one_of({LuEngine::automatic, LuEngine::supernodal,
                                  stacked ? LuEngine::automatic : LuEngine::one_pattern});
  if (!stacked) options.representative = random.below(systems.count());
  options.pivot_threshold = random.one_of({0.0, 0.0, 0.0, 0.1, 1.0});
  options.max_refinement_steps = random.one_of({2, 10});
  options.check_condition = random.coin();
  // A random order fills the factors.
  const bool is_small =
      std::ranges::all_of(systems.patterns, [](const auto& one) { return one.rows < 80; });
  if (is_small && random.below(4) == 0) {
    for (int system = 0; system < (stacked ? systems.count() : 1); ++system) {
      std::ranges::copy(shuffled(static_cast<int>(systems.pattern(system).rows), random),
                        std::back_inserter(options.permutation));
    }
  }
  return options;
}

/// Transposes each layer, which has `height` runs of `width` items.
template <class T>
std::vector<T> transposed_layers(const std::vector<T>& items, std::int64_t height,
                                 std::int64_t width) {
  std::vector<T> result(items.size());
  for (std::int64_t i = 0; i < std::ssize(items); ++i) {
    const std::int64_t within = i % (height * width);
    result[i - within + (within % width * height) + (within / width)] = items[i];
  }
  return result;
}

/// `Rank` is that of the values: 1 for a stack.
template <class T, class Tuning, int Rank>
void check_drawn_batch(Random& random) {
  constexpr bool stacked = Rank == 1;
  Systems<T> systems = draw_systems<T>(stacked, random);
  const SparseLuOptions options = draw_options(systems, stacked, random);
  const Op op = random.one_of({Op::plain, Op::transposed, Op::conjugate_transposed});
  const bool in_place = random.below(4) == 0;
  const std::int64_t count = systems.count();
  std::int64_t spoiled = count > 0 && random.below(4) == 0 ? random.below(count) : -1;
  if (spoiled >= 0 &&
      (systems.pattern(spoiled).rows == 0 || (!stacked && spoiled == options.representative)))
    spoiled = -1;
  if (spoiled >= 0) systems.values[systems.first_entries[spoiled]] = detail::not_a_number<T>;
  CAPTURE(stacked, count, systems.rows(), systems.columns, options.engine, op, in_place, spoiled);

  const std::int64_t runs = stacked ? 1 : count;
  const std::int64_t entries = std::ssize(systems.values) / runs;
  const std::int64_t rows = systems.rows() / runs;
  typename Guarded<T, Rank>::Extents matrix_extents;
  typename Guarded<T, Rank + 1>::Extents vector_extents;
  matrix_extents[0] = vector_extents[0] = count;
  matrix_extents[Rank - 1] = entries;
  vector_extents[Rank - 1] = rows;
  vector_extents[Rank] = systems.columns;
  Guarded<T, Rank> values(random, matrix_extents);
  Guarded<T, Rank + 1> b(random, vector_extents);
  const Guarded<T, Rank + 1> apart(random, vector_extents);
  const Guarded<T, Rank + 1>& x = in_place ? b : apart;
  values.upload(transposed_layers(systems.values, runs, entries));
  b.upload(transposed_layers(systems.b, runs, rows));

  std::vector<CsrPattern<int, int, Memory>> patterns;
  for (int system = 0; system < (stacked ? count : 1); ++system) {
    const HostCsr<T>& host = systems.pattern(system);
    patterns.emplace_back(host.columns, to_device(host.offsets), to_device(host.indices));
  }
  const auto problem = detail::lu::problem_ref(values.view, b.view, x.view, op);
  detail::lu::Driver<T, Exec, Tuning> driver(Exec(), detail::lu::pattern_refs(patterns),
                                             problem.values);
  driver.analyse(Exec(), problem.values, options);
  driver.factor(Exec(), problem.values);
  driver.solve(Exec(), problem);
  if (!in_place && random.coin()) driver.rescue(Exec(), problem);

  const std::vector<T> solution = transposed_layers(x.download(), rows, runs);
  const std::vector<Status> statuses = to_host(driver.status());
  if (!in_place) CHECK(transposed_layers(b.download(), rows, runs) == systems.b);
  std::vector<Status> expected(count, Status::ok);
  double error = 0;
  for (int system = 0; system < count; ++system) {
    if (system == spoiled) {
      expected[system] = Status::not_finite;
    } else {
      error = std::max(error, backward_error(systems, system, solution, op));
    }
  }
  CHECK(statuses == expected);
  CHECK(error <= checked_bound<T>);
}

template <class T, class Tuning>
void check_drawn_batch(Random& random) {
  (random.below(3) == 0 ? check_drawn_batch<T, Tuning, 1>
                        : check_drawn_batch<T, Tuning, 2>)(random);
}

TEST_CASE("Drawn batches are solved within their arrays", "[draws]") {
  for_each_draw(300, [](Random& random) {
    // A device's shapes; on the host, with the width of an AMD wavefront.
    using Wavefronts = detail::lu::DeviceTuning<double, detail::max_width<Exec>>;
    if (!on_gpu && random.below(3) == 0) {
      // A GPU's compiled driver has those already.
      return check_drawn_batch<double,
                               std::conditional_t<on_gpu, detail::DefaultTuning, Wavefronts>>(
          random);
    }
    with_drawn_scalar(random,
                      [&]<class T>(T) { check_drawn_batch<T, detail::DefaultTuning>(random); });
  });
}

}  // namespace spikelet::test::lu
