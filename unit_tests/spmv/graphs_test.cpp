// Masks, patterns, positions and early exits.
#include <spmv/kernels.hpp>
#include <support/draws.hpp>

namespace spikelet::test::spmv_tests {
namespace {

/// Tells every entry from every other, and a row from a column.
struct Locate {
  KOKKOS_FUNCTION Word operator()(Word a, Word x, std::int64_t row, std::int64_t column) const {
    return (a * x) + (1000003 * static_cast<Word>(row)) + (a * static_cast<Word>(column));
  }
};

template <class Tuning>
void check_masked(Random& random, const Shape& shape) {
  const Exec exec;
  const auto host = make_matrix<Word>(shape, random, [&] { return random.bits(); });
  const DeviceCsr matrix(host);
  const Op op = random.one_of({Op::plain, Op::transposed});
  const std::int64_t vectors = random.one_of({0, 1, 1, 1, 3});
  const bool complemented = random.coin();
  const bool in_place = random.coin();
  CAPTURE(shape.name, op, vectors, complemented, in_place);
  const std::int64_t x_rows = op == Op::plain ? host.columns : host.rows;
  const std::int64_t z_rows = op == Op::plain ? host.rows : host.columns;

  std::vector<Word> host_x(x_rows * vectors);
  std::vector<Word> expected(z_rows * vectors);
  std::vector<int> host_flags(z_rows);
  for (Word& item : host_x) item = random.bits();
  for (Word& item : expected) item = random.bits();
  const std::int64_t rarity = random.log_uniform(1, 100);
  for (int& flag : host_flags) flag = random.below(rarity) == 0 ? 256 : 0;
  const auto x = guarded<Word, 2>(random, {x_rows, vectors}, host_x);
  const auto y = guarded<Word, 2>(random, {z_rows, vectors}, expected);
  Guarded<Word, 2> other(random, {z_rows, vectors});
  const auto flags = guarded<int, 1>(random, {z_rows}, host_flags);
  each_entry(host, op, [&](std::int64_t i, std::int64_t j, Word a) {
    if ((host_flags[i] == 0) != complemented) return;
    for (std::int64_t v = 0; v < vectors; ++v) {
      expected[i + (v * z_rows)] += Locate{}(a, host_x[j + (v * x_rows)], i, j);
    }
  });

  const auto& z = in_place ? y : other;
  const auto csr = detail::ref_of(matrix.view);
  const steps::PatternPlan<Exec, int, int, Tuning> plan(exec, csr, {.transpose = op != Op::plain});
  steps::Driver<Word, Exec, Tuning>::template generalized<true>(
      exec, plan, csr, detail::as_input<2>(x.view), detail::as_input<2>(y.view),
      detail::as_output<2>(z.view), Locate{}, steps::Plus<Word>{}, op,
      steps::selection_of(complemented ? except_rows(flags.view) : only_rows(flags.view)));
  CHECK(first_difference(z.download(), expected) == -1);
}

/// A parent is a neighbour in the frontier, and each row that has one gets one.
template <class Tuning>
void check_parents(Random& random, const Shape& shape) {
  CAPTURE(shape.name);
  const auto host = make_matrix<Word>(shape, random, [] { return 0; });
  const DeviceCsr matrix(host);
  std::vector<char> frontier(host.columns);
  std::vector<int> before(host.rows);
  const std::int64_t rarity = random.log_uniform(1, 3000);
  for (char& flag : frontier) flag = random.below(rarity) == 0 ? 1 : 0;
  for (int& parent : before) parent = random.below(4) == 0 ? 7 : -1;
  const auto x = to_device(frontier);
  const auto z = to_device(before);
  const AnyParent<int> parents;
  steps::Driver<int, Exec, Tuning>::template generalized<false>(
      Exec(), steps::NoPlan{}, steps::matrix_ref(matrix.view.pattern()), detail::as_input<2>(x),
      detail::as_input<2>(z), detail::as_output<2>(z), parents.combine, parents.reduce,
      steps::Plain{});
  const std::vector<int> after = to_host(z);
  std::vector<int> expected = before;
  each_entry(host, Op::plain, [&](std::int64_t i, std::int64_t j, Word /*a*/) {
    if (before[i] < 0 && frontier[j] != 0 && (expected[i] < 0 || j == after[i])) expected[i] = j;
  });
  CHECK(first_difference(after, expected) == -1);
}

TEST_CASE("spmv: drawn masks and searches", "[spmv][draws]") {
  for_each_draw(120, [](Random& random) {
    const Shape shape = draw_shape(random, long_run() ? 300000 : 30000);
    switch (random.below(4)) {
      case 0: return check_masked<detail::DefaultTuning>(random, shape);
      case 1: return check_masked<Wavefronts>(random, shape);
      case 2: return check_parents<detail::DefaultTuning>(random, shape);
      default: return check_parents<Warps>(random, shape);
    }
  });
}

/// [1 1 .]
/// [. . .]
/// [1 1 1]
DeviceCsr<double> three_nodes() {
  return DeviceCsr(HostCsr<double>{3, 3, {0, 2, 2, 5}, {0, 1, 2, 1, 0}, {0, 0, 0, 0, 0}});
}

TEST_CASE("spmv: the entries of a pattern count as 1", "[spmv]") {
  const Exec exec;
  const auto pattern = three_nodes().view.pattern();
  const SpmvPlan plan(exec, pattern, {.transpose = true});
  const auto x = to_device<double>({1, 10, 100});
  const DeviceVector<double> y("y", 3);
  spmv(exec, 2, pattern, x, 0, y);
  CHECK(to_host(y) == std::vector<double>{22, 0, 222});
  plan.apply(exec, 1, pattern, x, 1, y);
  CHECK(to_host(y) == std::vector<double>{33, 0, 333});
  plan.apply(exec, 1, pattern, x, 0, y, Op::transposed);
  CHECK(to_host(y) == std::vector<double>{101, 101, 100});
  const MinPlus<double> hops;
  ordered_spmv(exec, pattern, x, y, y, hops.combine, hops.reduce);
  CHECK(to_host(y) == std::vector<double>{2, 101, 2});
}

TEST_CASE("spmv: a mask may be z, and is checked before any work", "[spmv]") {
  const Exec exec;
  const auto pattern = three_nodes().view.pattern();
  const SpmvPlan plan(exec, pattern, {.transpose = true});
  const auto x = to_device<int>({1, 10, 100});
  const auto room = to_device<int>({5, 0, 0, 0});
  const DeviceVector<int> z(room.data(), 3);
  const PlusTimes<int> ring;
  check_only_queues_work("spikelet::spmv::",
                         [&] { generalized_spmv(exec, pattern, x, z, z, ring, except_rows(z)); });
  CHECK(to_host(z) == std::vector<int>{5, 0, 111});
  plan.generalized(exec, pattern, x, z, z, ring, only_rows(z));
  CHECK(to_host(z) == std::vector<int>{16, 0, 222});
  plan.generalized(exec, pattern, x, z, z, ring, except_rows(z), Op::transposed);
  CHECK(to_host(z) == std::vector<int>{16, 101, 222});

  check_refused("the mask has 4 rows, but needs 3",
                [&] { generalized_spmv(exec, pattern, x, z, z, ring, only_rows(room)); });
  const DeviceVector<int> shifted(room.data() + 1, 3);
  check_refused("z shares memory with the mask",
                [&] { plan.generalized(exec, pattern, x, z, z, ring, only_rows(shifted)); });
}

struct CountedAnd {
  int* calls;

  KOKKOS_FUNCTION int operator()(int a, int x) const {
    Kokkos::atomic_inc(calls);
    return a * x;
  }
};

TEST_CASE("spmv: a row stops at a terminal value, and a hidden row is not read", "[spmv]") {
  Random random(5);
  const DeviceCsr matrix(make_matrix<int>(shape_named("rows of 700"), random, [] { return 1; }));
  const auto x = to_device(std::vector<int>(matrix.view.columns, 1));
  const auto calls_with = [&](const auto& mask, int result) {
    const DeviceVector<int> calls("calls", 1);
    const DeviceVector<int> z("z", matrix.view.rows);
    generalized_spmv(Exec(), matrix.view, x, z, z, CountedAnd{calls.data()}, OrAnd<int>{}.reduce,
                     mask);
    CHECK(to_host(z) == std::vector<int>(z.size(), result));
    return to_host(calls)[0];
  };
  CHECK(calls_with(AllRows{}, 1) <= 8 * matrix.view.rows);
  CHECK(calls_with(only_rows(DeviceVector<bool>("flags", matrix.view.rows)), 0) == 0);
}

}  // namespace
}  // namespace spikelet::test::spmv_tests
