// Every kernel on every shape of matrix, in integers: a term lost or taken twice cannot hide.
#include <spmv/matrices.hpp>

namespace spikelet::test::spmv_tests {
namespace {

namespace steps = detail::spmv_kernels;
using Word = std::uint64_t;

/// Tiles so small that a test matrix has many cuts, long spans and a plan's own board.
struct TinyTiles : steps::DeviceTuning<detail::max_width<Exec>> {
  static constexpr int tile_entries = 64;
  static constexpr int whole_row = 9;
  static constexpr int even_entries = 256;
  using Even =
      steps::KernelShape<detail::TeamShape<4, on_gpu ? 16 : 2, detail::Flow::independent>, 2>;
  using Staged = steps::KernelShape<detail::TeamShape<on_gpu ? detail::max_width<Exec> : 4, 2>, 2>;
  using Direct = Staged;
  using EvenLong = Even;
  static constexpr int stage_batch = 2;
  static constexpr int lane_share = 2;
};

// On the host, both widths of a GPU; on a GPU, the one that it has.
using Warps = steps::DeviceTuning<on_gpu ? detail::max_width<Exec> : 32>;
using Wavefronts = steps::DeviceTuning<detail::max_width<Exec>>;

template <class Tuning>
void check_kernels(const Shape& shape, std::int64_t vectors) {
  CAPTURE(shape.name, vectors);
  const Exec exec;
  Random random(shape.rows + vectors);
  const auto host = make_matrix<Word>(shape, random, [&] { return random.bits(); });
  const DeviceCsr matrix(host);
  using Plan = steps::Plan<Tuning, Exec, int, int>;
  const Plan plan(exec, matrix.view.pattern(), {.transpose = true});
  const Plan narrow(exec, matrix.view.pattern(), {.narrow_indices = true});

  const auto check = [&](const char* path, Op op, const auto& multiply) {
    CAPTURE(path);
    const std::int64_t x_rows = op == Op::plain ? host.columns : host.rows;
    const std::int64_t z_rows = op == Op::plain ? host.rows : host.columns;
    std::vector<Word> host_x(x_rows * vectors);
    std::vector<Word> expected(z_rows * vectors);
    for (Word& item : host_x) item = random.bits();
    for (Word& item : expected) item = random.bits();
    const auto x = to_device(host_x);
    const auto z = to_device(expected);
    each_entry(host, op, [&](std::int64_t i, std::int64_t j, Word a) {
      for (std::int64_t v = 0; v < vectors; ++v) {
        expected[i + (v * z_rows)] += a * host_x[j + (v * x_rows)];
      }
    });
    const PlusTimes<Word> ring;
    const auto in_place = as_vectors(z, z_rows, vectors);
    multiply(steps::generalized_form("test", op, matrix.view, as_vectors(x, x_rows, vectors),
                                     in_place, in_place, ring.combine, ring.reduce));
    CHECK(first_difference(to_host(z), expected) == -1);
  };
  check("no plan", Op::plain, [&](const auto& form) {
    steps::multiply_without_plan<Tuning, true>(exec, matrix.view, form);
  });
  for (const Op op : {Op::plain, Op::transposed}) {
    check(op == Op::plain ? "plan" : "transposed", op,
          [&](const auto& form) { plan.template multiply<true>(exec, op, matrix.view, form); });
  }
  check("narrow", Op::plain, [&](const auto& form) {
    narrow.template multiply<true>(exec, Op::plain, matrix.view, form);
  });
}

TEMPLATE_TEST_CASE("spmv: each kernel takes each entry once", "[spmv][kernels]",
                   steps::DefaultTuning<Exec>, Warps, Wavefronts, TinyTiles) {
  for (const Shape& shape : shapes()) {
    for (const std::int64_t vectors : {1, 6}) check_kernels<TestType>(shape, vectors);
  }
}

TEST_CASE("spmv: spans of many tiles, and more blocks of vectors than fit the board", "[spmv]") {
  check_kernels<TinyTiles>(shape_named("half in one row"), 160);
  const Shape small{"small", 6, 9, [](std::int64_t, Random& random) { return random.below(60); }};
  for (const std::int64_t vectors : {0, 2, 4, 4200}) check_kernels<TinyTiles>(small, vectors);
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
                                   {"short and ragged", true},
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

TEST_CASE("spmv: narrow indices are kept only where they serve", "[spmv]") {
  const auto extra_bytes = [](const Shape& shape) {
    Random random(2);
    const DeviceCsr matrix(make_matrix<Word>(shape, random, [] { return 1; }));
    using Plan = steps::Plan<Warps, Exec, int, int>;
    return Plan(Exec(), matrix.view.pattern(), {.narrow_indices = true}).bytes() -
           Plan(Exec(), matrix.view.pattern(), {}).bytes();
  };
  CHECK(extra_bytes(shape_named("band of 7")) >= 2 * 7 * 5000);
  CHECK(extra_bytes(shape_named("partly scattered")) >= 2 * 7 * 5000);
  CHECK(extra_bytes(shape_named("even and scattered")) == 0);
  CHECK(extra_bytes(shape_named("power law")) == 0);
}

}  // namespace
}  // namespace spikelet::test::spmv_tests
