// Drawn batches, layouts, scalars and options, with guards around every array.
#include "../dense_oracle.hpp"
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
  const auto columns = random.one_of({0, 1, 1, 1, 1, 2, 3, 5, 19});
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
  options.max_concurrent_sides = random.one_of({1, 3, 8, 256});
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

/// All systems, or some by a mask or by a list with repeats.
struct DrawnSubset {
  std::vector<int> flags;
  DeviceVector<int> items;
  detail::lu::SubsetRef ref;

  DrawnSubset(std::int64_t count, Random& random) : flags(count, 1) {
    if (random.coin()) return;
    std::vector<int> list(count == 0 ? 0 : random.below(2 * count));
    std::ranges::fill(flags, 0);
    for (int& system : list) flags[system = static_cast<int>(random.below(count))] = 1;
    const bool by_mask = random.coin();
    items = to_device(by_mask ? flags : list);
    ref = (by_mask ? masked(items) : listed(items)).ref;
  }
};

/// Each system's determinant is known, and its growth and condition are plausible.
template <class Driver, class T>
void check_inspection(Driver& driver, const detail::lu::ValuesRef<T>& values,
                      const std::vector<Status>& expected, const std::vector<int>& factored,
                      Random& random) {
  const std::int64_t count = std::ssize(expected);
  const Guarded<RealOf<T>, 1> conditions(random, {count}), growths(random, {count}),
      sizes(random, {count});
  const Guarded<T, 1> signs(random, {count});
  driver.reciprocal_condition(Exec(), values, detail::as_output<1>(conditions.view));
  driver.pivot_growth(Exec(), detail::as_output<1>(growths.view));
  driver.log_determinant(Exec(), detail::as_output<1>(sizes.view),
                         detail::as_output<1>(signs.view));
  const auto condition = conditions.download(), growth = growths.download(),
             size = sizes.download();
  const auto sign = signs.download();
  int wrong = 0;
  for (int i = 0; i < count; ++i) {
    const bool is_known = factored[i] != 0 && expected[i] == Status::ok;
    const bool all_known = condition[i] > 0 && condition[i] < 2 && growth[i] >= 0 &&
                           detail::is_finite(size[i]) && detail::is_finite(sign[i]);
    const bool none_known =
        std::isnan(condition[i]) && std::isnan(growth[i]) && std::isnan(size[i]);
    wrong += (is_known ? all_known : none_known) ? 0 : 1;
  }
  CHECK(wrong == 0);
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
  const auto values =
      guarded<T, Rank>(random, matrix_extents, transposed_layers(systems.values, runs, entries));
  const auto b =
      guarded<T, Rank + 1>(random, vector_extents, transposed_layers(systems.b, runs, rows));
  const Guarded<T, Rank + 1> apart(random, vector_extents);
  const Guarded<T, Rank + 1>& x = in_place ? b : apart;

  std::vector<CsrPattern<int, int, Memory>> patterns;
  for (int system = 0; system < (stacked ? count : 1); ++system) {
    const HostCsr<T>& host = systems.pattern(system);
    patterns.emplace_back(host.columns, to_device(host.offsets), to_device(host.indices));
  }
  const auto problem = detail::lu::problem_ref(values.view, b.view, x.view, op);
  detail::lu::Driver<T, Exec, Tuning> driver(Exec(), detail::lu::pattern_refs(patterns),
                                             problem.values);
  driver.analyse(Exec(), problem.values, options);
  const DrawnSubset subset(count, random);
  const bool fused = random.below(3) == 0;
  const bool unchecked = !fused && random.below(4) == 0;
  CAPTURE(subset.ref.kind, fused, unchecked, options.max_concurrent_sides);
  if (fused) {
    driver.factor_and_solve(Exec(), problem, subset.ref);
  } else {
    driver.factor(Exec(), problem.values, subset.ref);
    driver.solve(Exec(), unchecked ? detail::lu::problem_ref(b.view, x.view, op) : problem,
                 subset.ref);
  }
  if (!in_place && random.coin()) driver.rescue(Exec(), problem, subset.ref);

  const std::vector<T> solution = transposed_layers(x.download(), rows, runs);
  const std::vector<Status> statuses = to_host(driver.status());
  if (!in_place) CHECK(transposed_layers(b.download(), rows, runs) == systems.b);
  std::vector<Status> expected(count, Status::ok);
  double error = 0;
  int touched = 0;
  for (int system = 0; system < count; ++system) {
    if (subset.flags[system] == 0) {
      for (std::int64_t i = 0; i < systems.pattern(system).rows * systems.columns; ++i) {
        const std::int64_t size = systems.pattern(system).rows;
        const std::int64_t at =
            systems.first_rows[system] + (i % size) + (i / size * systems.rows());
        touched +=
            (in_place ? solution[at] == systems.b[at] : !detail::is_finite(solution[at])) ? 0 : 1;
      }
    } else if (system == spoiled) {
      expected[system] = Status::not_finite;
    } else {
      error = std::max(error, backward_error(systems, system, solution, op));
    }
  }
  CHECK(statuses == expected);
  CHECK(touched == 0);
  // Unrefined, each of a row's terms may add a rounding.
  CHECK(error <= checked_bound<T> + (unchecked ? rows * detail::epsilon<T> : 0));
  if (!fused && random.below(4) == 0)
    check_inspection(driver, problem.values, expected, subset.flags, random);
}

template <class T, class Tuning>
void check_drawn_batch(Random& random) {
  (random.below(3) == 0 ? check_drawn_batch<T, Tuning, 1>
                        : check_drawn_batch<T, Tuning, 2>)(random);
}

/// A device's shapes, which a GPU's compiled driver has already; on the host, with the width of an
/// AMD wavefront.
using DeviceShapes = std::conditional_t<on_gpu, detail::DefaultTuning,
                                        detail::lu::DeviceTuning<double, detail::max_width<Exec>>>;

TEST_CASE("Drawn batches are solved within their arrays", "[draws]") {
  for_each_draw(300, [](Random& random) {
    if (!on_gpu && random.below(3) == 0) return check_drawn_batch<double, DeviceShapes>(random);
    with_drawn_scalar(random,
                      [&]<class T>(T) { check_drawn_batch<T, detail::DefaultTuning>(random); });
  });
}

/// A sound system, and then one each with a row of zeros, an infinity, two equal rows, a row of the
/// least numbers that are not zero, and nothing on the diagonal.
template <class T>
Systems<T> troubled_full_systems(int size, Random& random) {
  HostCsr<T> matrix = partly_full<T>(size, 2, random);
  draw_dominant_values(matrix, random);
  Systems<T> systems = neighbours_of(matrix, 6, random, 2);
  const auto row = static_cast<int>(random.below(size));
  const auto line = [&](int system, int i) {
    return systems.values.begin() + systems.first_entries[system] + (i * size);
  };
  std::fill_n(line(1, row), size, T{});
  line(2, row)[random.below(size)] = detail::infinity<T>;
  std::copy_n(line(3, (row + 1) % size), size, line(3, row));
  std::fill_n(line(4, row), size, T(std::numeric_limits<RealOf<T>>::denorm_min()));
  for (int i = 0; i < size; ++i) line(5, i)[i] = T{};
  return systems;
}

template <class T>
void check_full_systems(int size, Random& random) {
  const Systems<T> systems = troubled_full_systems<T>(size, random);
  const DeviceSystems<T> device(systems, random.coin());
  const Op op = random.one_of({Op::plain, Op::transposed, Op::conjugate_transposed});
  CAPTURE(size, op);
  device.apply([&](const auto& patterns, const auto& values, const auto& b, const auto& x) {
    const auto problem = detail::lu::problem_ref(values, b, x, op);
    detail::lu::Driver<T, Exec, DeviceShapes> driver(Exec(), detail::lu::pattern_refs(patterns),
                                                     problem.values);
    driver.analyse(Exec(), problem.values, {.engine = LuEngine::one_pattern});
    driver.factor(Exec(), problem.values);
    CHECK(to_host(driver.status()) == std::vector{Status::ok, Status::singular, Status::not_finite,
                                                  Status::ok, Status::ok, Status::ok});
    CHECK(to_host(driver.replaced_pivots())[5] > 0);
    const DeviceVector<RealOf<T>> log_sizes("log_sizes", 6);
    const DeviceVector<T> signs("signs", 6);
    driver.log_determinant(Exec(), detail::as_output<1>(log_sizes), detail::as_output<1>(signs));
    const double wanted = DenseOracle(systems, 0).log_size;
    CHECK(std::abs(to_host(log_sizes)[0] - wanted) <=
          4 * (std::abs(wanted) + (size * size)) * detail::epsilon<T>);
    for (const bool fused : {false, true}) {
      fused ? driver.factor_and_solve(Exec(), problem) : driver.solve(Exec(), problem);
      const Solved<T> solved = read_results(device, driver);
      check_solved(systems, solved, 0, op);
      CHECK(solved.statuses[3] != Status::ok);
      if (solved.statuses[5] == Status::ok) check_solved(systems, solved, 5, op);
    }
  });
}

TEST_CASE("Full systems at the edges of each size class are solved, or flagged") {
  Random random(1);
  for (const int size : {2, 12, 13, 16, 17, 24, 25, 32, 33, 48, 49, 64, 87, 144}) {
    check_full_systems<double>(size, random);
    if constexpr (on_gpu) {
      check_full_systems<std::conditional_t<on_gpu, float, double>>(size, random);
      check_full_systems<std::conditional_t<on_gpu, ComplexDouble, double>>(size, random);
    }
  }
}

}  // namespace spikelet::test::lu
