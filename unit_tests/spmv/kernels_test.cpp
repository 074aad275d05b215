// Every kernel on every shape of matrix.
#include <spmv/kernels.hpp>

namespace spikelet::test::spmv_tests {
namespace {

TEMPLATE_TEST_CASE("spmv: each kernel takes each entry once", "[spmv][kernels]",
                   detail::DefaultTuning, Warps, Wavefronts, TinyTiles) {
  for (const Shape& shape : shapes()) {
    for (const std::int64_t vectors : {1, 6}) check_kernels<TestType>(shape, vectors);
  }
}

TEST_CASE("spmv: spans of many tiles, and more blocks of vectors than fit the grid scratch",
          "[spmv]") {
  check_kernels<TinyTiles>(shape_named("half in one row"), 160);
  const Shape small{"small", 6, 9, [](std::int64_t, Random& random) { return random.below(60); }};
  for (const std::int64_t vectors : {0, 2, 4, 4200}) check_kernels<TinyTiles>(small, vectors);
}

TEMPLATE_TEST_CASE("spmv: contiguous vectors of a scattered matrix share launches", "[spmv]", Warps,
                   TinyTiles) {
  const Exec exec;
  Random random(4);
  for (const std::int64_t longest : {9, 5000}) {
    const Shape shape{"scattered", 900, 30000, [=](std::int64_t row, Random& lengths) {
                        return row % 400 == 7 ? longest : lengths.below(6);
                      }};
    const auto host = make_matrix<Word>(shape, random, [&] { return random.bits(); });
    const DeviceCsr matrix(host);
    const auto csr = detail::ref_of(matrix.view);
    const steps::PatternPlan<Exec, int, int, TestType> plan(exec, csr, {});
    for (const std::int64_t vectors : {2, 5, 70}) {
      CAPTURE(longest, vectors);
      const Activity activity =
          watch([&] { check_in_words<TestType>(random, host, csr, vectors, plan, Op::plain, 0); });
      const auto launches = std::ranges::count(activity.kernels, "spikelet::spmv::staged_tiles");
      CHECK(launches > 0);
      CHECK(launches < vectors);
    }
  }
}

TEST_CASE("spmv: rows that end at every distance from a cut", "[spmv]") {
  for (std::int64_t length = 1; length < 60; ++length) {
    check_kernels<TinyTiles>({"alike", 50, 50, [=](std::int64_t, Random&) { return length; }}, 1);
  }
}

TEST_CASE("spmv: a plan picks its kernel from the row lengths", "[spmv]") {
  const Exec exec;
  Random random(1);
  for (const auto& [name, even] : {std::pair{"band of 7", true},
                                   {"short and ragged", !on_gpu},
                                   {"power law", false},
                                   {"half in one row", false}}) {
    const DeviceCsr matrix(uniform_matrix<double>(name, random));
    const SpmvPlan plan(exec, matrix.view);
    const DeviceVector<double> x("x", matrix.view.columns);
    const DeviceVector<double> y("y", matrix.view.rows);
    const Activity activity = watch([&] { plan.apply(exec, 1, matrix.view, x, 0, y); });
    REQUIRE(activity.kernels.size() == 1);
    CHECK((activity.kernels[0] == "spikelet::spmv::even_rows") == even);
  }
}

TEST_CASE("spmv: a plan with a GPU's tiles borrows no grid scratch on its own instance", "[spmv]") {
  const Exec exec;
  Random random(3);
  for (const std::int64_t length : {1000, 3000, 200000}) {
    const Shape shape{"one row", 1, 9, [=](std::int64_t, Random&) { return length; }};
    const DeviceCsr matrix(make_matrix<Word>(shape, random, [] { return 1; }));
    const auto path = steps::merge_path(detail::ref_of(matrix.view));
    const steps::TilePlan<Warps, Exec> tiles(exec, path, matrix.indices.data());
    CHECK(tiles.tiling(exec, path).grid_scratch.data != nullptr);
  }
}

TEST_CASE("spmv: narrow indices are kept only where they serve", "[spmv]") {
  const auto extra_bytes = [](const Shape& shape) {
    Random random(2);
    const DeviceCsr matrix(make_matrix<Word>(shape, random, [] { return 1; }));
    using Plan = steps::PatternPlan<Exec, int, int, Warps>;
    return Plan(Exec(), detail::ref_of(matrix.view), {.narrow_indices = true}).bytes() -
           Plan(Exec(), detail::ref_of(matrix.view), {}).bytes();
  };
  CHECK(extra_bytes(shape_named("band of 7")) >= 2 * 7 * 5000);
  CHECK(extra_bytes(shape_named("partly scattered")) >= 2 * 7 * 5000);
  CHECK(extra_bytes(shape_named("even and scattered")) == 0);
  CHECK(extra_bytes(shape_named("power law")) == 0);
}

}  // namespace
}  // namespace spikelet::test::spmv_tests
