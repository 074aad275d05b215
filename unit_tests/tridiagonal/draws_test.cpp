// Problems of drawn size, layout, strides, scalar and options, with guards around every array.
#include <support/draws.hpp>
#include <support/guarded.hpp>
#include <tridiagonal/solving.hpp>

namespace spikelet::test::tridiagonal {
namespace {

struct DrawnShape {
  std::int64_t rows;
  std::int64_t counts[2];
  bool must_interleave = false;
};

DrawnShape draw_shape(Random& random) {
  // Long interleaved batches need the most levels. They are dear, so few are a GPU user's size.
  if (random.below(long_run() ? 40 : 60) == 0) {
    const bool is_huge = long_run() && random.below(25) == 0;
    const std::int64_t rows = random.between(8200, is_huge ? 140000 : 20000);
    return {rows, {random.between(9, is_huge ? 170 : 20), 1}, true};
  }
  const std::int64_t values = long_run() ? 1 << (random.below(10) == 0 ? 20 : 16) : 1 << 14;
  const auto extent = [&](std::int64_t most) {
    return random.below(40) == 0 ? 0 : random.log_uniform(1, most);
  };
  // An empty axis leaves the others no more room, as a guarded array still spans them.
  const auto left_by = [](std::int64_t room, std::int64_t taken) {
    return room / std::max<std::int64_t>(taken, 1);
  };
  const std::int64_t rows = extent(values);
  const std::int64_t first = extent(left_by(values, rows));
  return {rows, {first, random.coin() ? 1 : extent(left_by(left_by(values, rows), first))}};
}

template <class T, class Tuning>
void check_drawn(Random& random) {
  const auto [rows, counts, must_interleave] = draw_shape(random);
  const std::int64_t count = counts[0] * counts[1];
  const How how{{.pivoting = random.coin() ? Pivoting::partial : all_pivotings[random.below(3)],
                 .periodic = random.below(3) == 0,
                 .check_residual = random.below(4) == 0,
                 .check_condition = random.below(4) != 0},
                random.one_of({Op::plain, Op::plain, Op::transposed, Op::conjugate_transposed})};
  const bool shared = random.below(3) == 0;
  const bool in_place = random.coin();
  auto systems = random_systems<T>(rows, count, shared ? 1 : count, random.bits());
  // In a large batch, chance makes some matrices singular to single precision.
  if (how.options.pivoting != Pivoting::partial ||
      (how.options.check_condition && sizeof(RealOf<T>) == 4)) {
    for (T& value : systems.diag) value += T(5);
  }
  std::vector<Status> expected(count, Status::ok);
  const std::int64_t bad = rows * count > 0 && random.coin() ? random.below(count) : -1;
  if (bad >= 0) {
    systems.b[(bad * rows) + random.below(rows)] = T(detail::not_a_number<T>);
    // Of the two axes that count systems, statuses run along the later.
    expected[((bad % counts[0]) * counts[1]) + (bad / counts[0])] = Status::not_finite;
  }
  CAPTURE(sizeof(T), rows, counts[0], counts[1], shared, in_place, how.op, how.options.pivoting,
          how.options.periodic, how.options.check_residual);

  const int fastest = must_interleave ? 1 : static_cast<int>(random.below(3));
  const auto field = [&](const std::vector<T>& values) {
    return guarded<T, 3>(random, {rows, counts[0], counts[1]}, values,
                         random.below(8) == 0 ? -1 : fastest);
  };
  const auto line = [&](const std::vector<T>& values) {
    return guarded<T, 1>(random, {rows}, values);
  };
  const Guarded<T, 3> b = field(systems.b);
  const Guarded<T, 3> x = in_place ? b : field(systems.b);
  const DriverFor<T, Tuning> driver(Exec(), "test", {rows, count}, how.options);
  const auto solve_with = [&](const auto& make) {
    const auto lower = make(systems.lower);
    const auto diag = make(systems.diag);
    const auto upper = make(systems.upper);
    driver.solve(Exec(),
                 steps::arguments_of(lower.view, diag.view, upper.view, b.view, x.view, how.op));
    CHECK((diag.download() == systems.diag));
  };
  shared ? solve_with(line) : solve_with(field);

  const std::vector<T> solutions = x.download();
  CHECK((to_host(driver.statuses()) == expected));
  double worst = 0;
  for (std::int64_t system = 0; system < count; ++system) {
    if (system == bad) continue;
    worst =
        std::max(worst, backward_error(systems, solutions, system, how.options.periodic, how.op));
  }
  CHECK(worst <= bound<T>);
}

}  // namespace

TEST_CASE("tridiagonal: drawn problems", "[tridiagonal][draws]") {
  for_each_draw(100, [](Random& random) {
    if (!on_gpu && random.below(3) == 0) {
      check_drawn<double, GpuShapes>(random);
      return;
    }
    with_drawn_scalar(random, [&]<class T>(T) { check_drawn<T, Native<T>>(random); });
  });
}

}  // namespace spikelet::test::tridiagonal
