// Every method of a device's sweep, in both directions and with its carries in either place. A
// solver would give batches as small as these to other kernels.
#include <support/draws.hpp>
#include <support/guarded.hpp>
#include <tridiagonal/solving.hpp>

#include <set>

namespace spikelet::test::tridiagonal {
namespace {

template <class T>
struct AnyBatch : steps::StreamStep<T, detail::max_width<Exec>> {
  static constexpr int enough_lanes = 0;
  static constexpr int roomy_bytes = 6 * 1024;
};

struct Taken {
  std::set<steps::StreamMethod> methods;
  int along = 0;
  int carried_in_x = 0;
};

/// The diagonals and shifts are real. `X` is the scalar of b and x, whose last axis counts layers.
template <class T, class X>
void check_streamed(Random& random, Taken& taken) {
  const std::int64_t rows = random.log_uniform(2, 400);
  const std::int64_t lines = random.log_uniform(1, 150);
  const std::int64_t layers = random.coin() ? 1 : random.between(2, 9);
  const bool is_shared = random.coin();
  const bool is_stored = is_shared && random.coin();
  // Chance makes some lines singular to single precision.
  const TridiagonalOptions options{.periodic = is_stored && random.coin(),
                                   .check_condition = false};
  const Op op = random.one_of({Op::plain, Op::transposed});
  const int fastest = static_cast<int>(random.below(2));
  CAPTURE(sizeof(T), sizeof(X), rows, lines, layers, is_shared, is_stored, options.periodic, op,
          fastest);

  const auto matrices = random_systems<T>(rows, 0, is_shared ? 1 : lines, random.bits());
  const std::vector<T> shifts = is_stored ? std::vector<T>(lines) : random.vector<T>(lines);
  const std::vector<X> sides = random.vector<X>(rows * lines * layers);
  const auto field = [&] { return guarded<X, 3>(random, {rows, lines, layers}, sides, fastest); };
  const auto b = field();
  const auto x = random.coin() ? b : field();
  const auto device_shifts = to_device(shifts);
  const DeviceVector<Status> statuses("statuses", lines * layers);
  const DeviceVector<steps::FactorWord> factors("factors",
                                                steps::StoredBand<T, 2>::count_words(rows));
  steps::StreamGrid grid;
  const auto solve_with = [&](const auto& lower, const auto& diag, const auto& upper) {
    auto arguments = steps::arguments_of(lower.view, diag.view, upper.view, b.view, x.view, op);
    if (!is_stored) arguments.shifts = steps::input_of(device_shifts);
    const steps::Axes axes("test", arguments.x, 0);
    steps::Task<T> task = steps::make_task("test", arguments, axes, options, true);
    task.statuses = statuses.data();
    steps::FactorWord* words = is_stored ? factors.data() : nullptr;
    grid = steps::plan_stream<AnyBatch<T>>(task, words);
    if (grid.lines == 0) return;
    if (is_stored) steps::launch_band_factor(Exec(), task.problem, words);
    steps::launch_stream<AnyBatch<T>>(Exec(), task, grid, words);
    Exec().fence();
  };
  const auto solve_by = [&](const auto& band) {
    solve_with(band(matrices.lower), band(matrices.diag), band(matrices.upper));
  };
  if (is_shared) {
    solve_by([&](const auto& items) { return guarded<T, 1>(random, {rows}, items); });
  } else {
    solve_by(
        [&](const auto& items) { return guarded<T, 2>(random, {rows, lines}, items, fastest); });
  }
  if (grid.lines == 0) return;
  taken.methods.insert(grid.method);
  taken.along += grid.sides_along ? 1 : 0;
  taken.carried_in_x += grid.carries_in_x ? 1 : 0;

  Systems<X> all{rows, lines * layers, lines * layers, {}, {}, {}, sides};
  for (std::int64_t item = 0; item < std::ssize(sides); ++item) {
    const std::int64_t line = item / rows % lines;
    const std::int64_t entry = matrices.matrix_start(line) + (item % rows);
    all.lower.push_back(X(matrices.lower[entry]));
    all.diag.push_back(X(matrices.diag[entry] + shifts[line]));
    all.upper.push_back(X(matrices.upper[entry]));
  }
  check_solved(all, {x.download(), to_host(statuses)}, {options, op});
}

}  // namespace

TEMPLATE_TEST_CASE("tridiagonal: drawn streams", "[tridiagonal][draws]", float, double) {
  Taken taken;
  int draws = 0;
  for_each_draw(150, [&](Random& random) {
    ++draws;
    random.below(3) == 0 ? check_streamed<TestType, Kokkos::complex<TestType>>(random, taken)
                         : check_streamed<TestType, TestType>(random, taken);
  });
  if (draws < 150) return;  // one draw was asked for
  CHECK(taken.methods.size() == 1 + static_cast<std::size_t>(steps::StreamMethod::many_layers));
  CHECK(taken.along > 0);
  CHECK(taken.carried_in_x > 0);
}

}  // namespace spikelet::test::tridiagonal
