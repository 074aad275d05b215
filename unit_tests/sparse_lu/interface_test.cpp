// Arguments, limits, and what a call may do once set-up is over.
#include "cases.hpp"

namespace spikelet::test::lu {

using Matrix2 = Kokkos::View<double**, Kokkos::LayoutRight, Memory>;
using IntPattern = CsrPattern<int, int, Memory>;

static_assert(LuPatternsFor<IntPattern, Matrix2, Exec>);
static_assert(LuPatternsFor<std::vector<IntPattern>, DeviceVector<double>, Exec>);
static_assert(!LuPatternsFor<std::vector<IntPattern>, Matrix2, Exec>);
static_assert(!LuPatternsFor<IntPattern, DeviceVector<int>, Exec>);
static_assert(!LuInputFor<DeviceVector<double>, Matrix2, Exec>);
static_assert(!LuOutputFor<DeviceVector<const double>, DeviceVector<double>, Exec>);
static_assert(std::same_as<BatchedSparseLU<float>::value_type, float>);
static_assert(std::same_as<BatchedSparseLU<float>::execution_space, Exec>);
static_assert(std::is_move_assignable_v<BatchedSparseLU<double>>);
static_assert(!std::is_copy_constructible_v<BatchedSparseLU<double>>);
static_assert(!std::is_constructible_v<BatchedSparseLU<float>, Exec, IntPattern, Matrix2>);

template <class Values>
concept CanFactor =
    requires(BatchedSparseLU<double> lu, Values values) { lu.factor(Exec(), values); };
static_assert(CanFactor<Matrix2> && !CanFactor<DeviceVector<float>>);

/// Three copies of [2 1; 1 2], whose solution for b = (3, 3) is (1, 1).
struct SmallBatch {
  DeviceCsr<double> matrix{full_matrix({{2, 1}, {1, 2}})};
  DeviceVector<double> items = to_device(std::vector<double>{2, 1, 1, 2, 2, 1, 1, 2, 2, 1, 1, 2});
  Matrix2 values{items.data(), 3, 4};
  BatchedSparseLU<double> lu{Exec(), matrix.view, values};
};

TEST_CASE("x may be b or lie between its items, but overlaps nothing in part") {
  using Vectors = Kokkos::View<double**, Kokkos::LayoutStride, Memory>;
  const Exec exec;
  SmallBatch batch;
  const DeviceVector<double> memory = to_device(std::vector<double>(14, 3));
  const auto every_other = [](double* first) {
    return Vectors(first, Kokkos::LayoutStride(3, 4, 2, 2));
  };
  const Vectors b = every_other(memory.data());
  const Vectors shifted = every_other(memory.data() + 2);
  const Vectors in_values = every_other(batch.values.data());
  batch.lu.factor(exec, batch.values);
  for (const auto& [x, other] : {std::pair(shifted, "b"), std::pair(in_values, "values")}) {
    const Vectors given = x;
    const auto names_both = ContainsSubstring(std::string("x shares memory with ") + other);
    CHECK_THROWS_WITH(batch.lu.solve(exec, batch.values, b, given), names_both);
    CHECK_THROWS_WITH(batch.lu.rescue(exec, batch.values, b, given), names_both);
    CHECK_THROWS_WITH(solve_sparse(exec, batch.matrix.view, batch.values, b, given), names_both);
  }
  CHECK(to_host(memory) == std::vector<double>(14, 3));

  const Vectors between = every_other(memory.data() + 1);
  batch.lu.solve(exec, batch.values, b, between);
  batch.lu.rescue(exec, batch.values, b, between);
  batch.lu.solve(exec, batch.values, b, b);
  // Each step of this solve is exact, but for the reciprocal of 1.5.
  const std::vector<double> found = to_host(memory);
  for (int i = 0; i < 12; ++i) CHECK(std::abs(found[i] - 1) <= 4 * detail::epsilon<double>);
}

TEST_CASE("A solver throws for its first failed system") {
  SmallBatch batch;
  batch.lu.factor(Exec(), batch.values);
  CHECK_NOTHROW(batch.lu.throw_on_failure(Exec()));
  batch.lu.factor(Exec(), Matrix2("zeros", 3, 4));
  CHECK_THROWS_WITH(batch.lu.throw_on_failure(Exec()),
                    "spikelet::BatchedSparseLU: system 0 is singular (3 of 3 failed)");
}

TEST_CASE("Each call and phase has a region") {
  const Exec exec;
  const SmallBatch batch;
  const Matrix2 b("b", 3, 2);
  const Matrix2 x("x", 3, 2);
  const SparseLuOptions options{.engine = each_engine()};
  const Activity activity = watch([&] {
    BatchedSparseLU lu(exec, batch.matrix.view, batch.values);
    lu.analyse(exec, batch.values, options);
    lu.reanalyse(exec, batch.values);
    lu.factor(exec, batch.values);
    lu.solve(exec, batch.values, b, x);
    lu.rescue(exec, batch.values, b, x);
    solve_sparse(exec, batch.matrix.view, batch.values, b, x);
  });
  const std::vector<std::pair<std::string, std::string>> expected{
      {"BatchedSparseLU::BatchedSparseLU", "copy_patterns"},
      {"BatchedSparseLU::analyse", "choose_pivots"},
      {"BatchedSparseLU::reanalyse", "plan"},
      {"BatchedSparseLU::factor", "factor"},
      {"BatchedSparseLU::solve", "solve"},
      {"BatchedSparseLU::rescue", "rescue"},
      {"solve_sparse", "solve"}};
  for (const auto& names : expected) {
    const std::string region =
        "spikelet::" + names.first + " > spikelet::sparse_lu::" + names.second;
    CAPTURE(region);
    CHECK(std::ranges::count(activity.regions, region) == 1);
  }
}

TEST_CASE("Factor and solve only queue work, and give the same bits each time") {
  const DeviceSystems<double> device(equal_grids<double>(14, 10));
  auto lu = device.analyse({.engine = each_engine()});
  device.factor_and_solve(lu);
  const std::vector<double> first = device.solution();
  check_only_queues_work("spikelet::sparse_lu::", [&] { device.factor_and_solve(lu); });
  CHECK(device.solution() == first);
}

TEST_CASE("The engine is picked by the batch") {
  const auto engine = [](const Systems<double>& systems) {
    return DeviceSystems<double>(systems).analyse().engine();
  };
  CHECK(engine(equal_grids<double>(8, 16)) == LuEngine::one_pattern);
  CHECK(engine(equal_grids<double>(40, 1)) == LuEngine::supernodal);
  CHECK(engine(equal_grids<double>(80, 4)) == LuEngine::supernodal);
  CHECK(engine(different_grids<double>(5, 20, 90)) == LuEngine::supernodal);
}

TEST_CASE("A batch too large for memory gets a clear error") {
  // A full row and column, eliminated first, fill the factors: 18 MB for each system.
  constexpr int size = 1500;
  HostCsr<double> arrow{.columns = size};
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < size; column += row == 0 ? 1 : row) {
      if (row == 0 || column <= row) arrow.add(column, column == row ? size : 1);
    }
    arrow.end_row();
  }
  const DeviceCsr<double> matrix(arrow);
  const Kokkos::View<double**, Kokkos::LayoutStride, Memory> values(
      matrix.values.data(), Kokkos::LayoutStride(500000, 0, matrix.values.size(), 1));
  SparseLuOptions options{.permutation = std::vector<int>(size)};
  std::iota(options.permutation.begin(), options.permutation.end(), 0);
  CHECK_THROWS_WITH(BatchedSparseLU(Exec(), matrix.view, values, options),
                    ContainsSubstring("the batch is too large"));
}

TEST_CASE("One matrix with 64-bit indices is a batch of one") {
  const auto systems = equal_grids<double>(6, 1);
  const HostCsr<double>& narrow = systems.pattern(0);
  const DeviceCsr<double, std::int64_t, std::size_t> matrix(
      {36,
       36,
       {narrow.offsets.begin(), narrow.offsets.end()},
       {narrow.indices.begin(), narrow.indices.end()},
       systems.values});
  const DeviceVector<const double> b = to_device(systems.b);
  const DeviceVector<double> x("x", 36);
  solve_sparse(Exec(), matrix.view, matrix.values, b, x);
  CHECK(backward_error(systems, 0, to_host(x)) < 1e-15);
}

TEST_CASE("Size zero is valid") {
  const LuEngine engine = each_engine();
  check_all_solved(equal_grids<double>(0, 3), {{.engine = engine}});
  Systems<double> no_columns = equal_grids<double>(3, 2);
  no_columns.columns = 0;
  no_columns.b.clear();
  check_all_solved(no_columns, {{.engine = engine}});
  CHECK(solve(Systems<double>()).statuses.empty());
  const DeviceCsr<double> matrix(full_matrix({{1, 2}, {3, 4}}));
  const Matrix2 none("none", 0, 2);
  CHECK_NOTHROW(
      solve_sparse(Exec(), matrix.view, Matrix2("values", 0, 4), none, none, {.engine = engine}));
}

TEST_CASE("Bad arguments are refused by name") {
  const Exec exec;
  const DeviceCsr<double> matrix(full_matrix({{1, 2}, {3, 4}}));
  const Matrix2 values("values", 3, 4);
  const Matrix2 b("b", 3, 2);
  const auto analyse = [&](const SparseLuOptions& options) {
    return BatchedSparseLU(exec, matrix.view, values, options);
  };
  CHECK_THROWS_WITH(analyse({.representative = 3}), ContainsSubstring("representative is 3"));
  CHECK_THROWS_WITH(analyse({.pivot_threshold = 2}), ContainsSubstring("pivot_threshold"));
  CHECK_THROWS_WITH(analyse({.max_refinement_steps = -1}), ContainsSubstring("refinement_steps"));
  CHECK_THROWS_WITH(analyse({.permutation = {0}}), ContainsSubstring("has 1 items, but needs 2"));
  CHECK_THROWS_WITH(analyse({.permutation = {1, 1}}), ContainsSubstring("each of 0 to 1 once"));

  auto lu = analyse({});
  CHECK_THROWS_WITH(lu.solve(exec, values, b, b), ContainsSubstring("factor must be called first"));
  CHECK_THROWS_WITH(lu.factor(exec, b), ContainsSubstring("values has 2 entries, but needs 4"));
  CHECK_THROWS_WITH(lu.factor(exec, matrix.values), ContainsSubstring("has 1 axes, but needs 2"));
  lu.factor(exec, values);
  CHECK_THROWS_WITH(lu.solve(exec, values, values, b),
                    ContainsSubstring("b has 4 rows, but needs 2"));
  CHECK_THROWS_WITH(lu.solve(exec, values, b, Matrix2("x", 1, 2)),
                    ContainsSubstring("x has 1 systems, but needs 3"));
  CHECK_THROWS_WITH(lu.rescue(exec, values, b, b), ContainsSubstring("x is b"));

  const auto refusal = [](std::vector<int> indices, std::int64_t columns) {
    solve(batch_of<double>({{2, columns, {0, 2, 3}, std::move(indices), {1, 1, 1}}}));
  };
  CHECK_THROWS_WITH(refusal({0, 1, 1}, 3), ContainsSubstring("has 3 columns, but needs 2"));
  CHECK_THROWS_WITH(refusal({0, 2, 1}, 2), ContainsSubstring("column_indices[1]"));
  CHECK_THROWS_WITH(refusal({0, 0, 1}, 2), ContainsSubstring("holds column 0 twice"));
  CHECK_THROWS_WITH(solve(different_grids<double>(2, 9, 40), {{.engine = LuEngine::one_pattern}}),
                    ContainsSubstring("has 2 patterns, but needs 1"));
}

}  // namespace spikelet::test::lu
