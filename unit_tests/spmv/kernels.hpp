// Every kernel on one matrix, in integers: a term lost or taken twice cannot hide.
#pragma once

#include <spmv/matrices.hpp>
#include <support/guarded.hpp>

namespace spikelet::test::spmv_tests {

namespace steps = detail::spmv_kernels;
using Word = std::uint64_t;

/// Tiles so small that a test matrix has many cuts and long spans.
struct TinyTiles : steps::DeviceTuning<detail::max_width<Exec>> {
  static constexpr int tile_entries = 64;
  static constexpr int whole_row = 9;
  static constexpr int even_entries = 256;
  using Even =
      steps::KernelShape<detail::TeamShape<4, on_gpu ? 16 : 2, detail::Flow::independent>, 2>;
  using Staged = steps::KernelShape<detail::TeamShape<on_gpu ? detail::max_width<Exec> : 4, 2>, 2>;
  using Direct = Staged;
  using EvenLong = Even;
  static constexpr int stage_in_flight = 2;
  static constexpr int lane_share = 2;
};

// On the host, both widths of a GPU; on a GPU, the one that it has.
using Warps = steps::DeviceTuning<on_gpu ? detail::max_width<Exec> : 32>;
using Wavefronts = steps::DeviceTuning<detail::max_width<Exec>>;

template <class Tuning>
void check_kernels(const Shape& shape, std::int64_t vectors, std::uint64_t seed = 0) {
  CAPTURE(shape.name, vectors);
  const Exec exec;
  Random random(seed + shape.rows + vectors);
  const auto host = make_matrix<Word>(shape, random, [&] { return random.bits(); });
  const DeviceCsr matrix(host);
  const auto csr = detail::ref_of(matrix.view);

  const auto check = [&](const char* path, const auto& plan, auto op) {
    CAPTURE(path);
    const std::int64_t x_rows = op == Op::plain ? host.columns : host.rows;
    const std::int64_t z_rows = op == Op::plain ? host.rows : host.columns;
    std::vector<Word> host_x(x_rows * vectors);
    std::vector<Word> expected(z_rows * vectors);
    for (Word& item : host_x) item = random.bits();
    for (Word& item : expected) item = random.bits();
    Guarded<Word, 2> x(random, {x_rows, vectors});
    Guarded<Word, 2> z(random, {z_rows, vectors});
    x.upload(host_x);
    z.upload(expected);
    each_entry(host, op, [&](std::int64_t i, std::int64_t j, Word a) {
      for (std::int64_t v = 0; v < vectors; ++v) {
        expected[i + (v * z_rows)] += a * host_x[j + (v * x_rows)];
      }
    });
    const PlusTimes<Word> ring;
    steps::Driver<Word, Exec, Tuning>::template generalized<true>(
        exec, plan, csr, detail::as_input<2>(x.view), detail::as_input<2>(z.view),
        detail::as_output<2>(z.view), ring.combine, ring.reduce, op);
    CHECK(first_difference(z.download(), expected) == -1);
  };
  using Plan = steps::PatternPlan<Exec, int, int, Tuning>;
  const Plan with_transpose(exec, csr, {.transpose = true});
  check("no plan", steps::NoPlan{}, steps::Plain{});
  check("plan", with_transpose, Op::plain);
  check("transposed", with_transpose, Op::transposed);
  check("narrow", Plan(exec, csr, {.narrow_indices = true}), Op::plain);
}

}  // namespace spikelet::test::spmv_tests
