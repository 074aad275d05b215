// Every kernel on one matrix, in integers: a term lost or taken twice cannot hide.
#pragma once

#include <spmv/matrices.hpp>
#include <support/guarded.hpp>

namespace spikelet::test::spmv_tests {

namespace steps = detail::spmv_kernels;
using Word = std::uint64_t;

/// Tiles so small that a test matrix has many cuts and long spans.
struct TinyTiles : steps::DeviceTuning<detail::max_width<Exec>> {
  static constexpr int tile_entries = on_gpu ? 2 * detail::max_width<Exec> : 64;  // one a thread
  static constexpr int whole_row = 9;
  static constexpr int even_entries = 256;
  using Even =
      steps::KernelShape<detail::TeamShape<4, on_gpu ? 16 : 2, detail::Flow::independent>, 2>;
  using Staged = steps::KernelShape<detail::TeamShape<on_gpu ? detail::max_width<Exec> : 4, 2>, 2>;
  using Direct = Staged;
  using EvenShort = Even;
  using EvenLong = Even;
  using StagedSmall = Staged;
  using Vectors = Staged;
  using VectorsSmall = Staged;
  using ManyVectors = Staged;
  using LongVectors = Staged;
  static constexpr int set_blocks = 5;
  static constexpr int long_set_blocks = 3;
  static constexpr int long_teams = 1;
  static constexpr int stage_in_flight = 2;
  static constexpr int lane_share = 2;
};

// On the host, both widths of a GPU; on a GPU, the one that it has.
using Warps = steps::DeviceTuning<on_gpu ? detail::max_width<Exec> : 32>;
using Wavefronts = steps::DeviceTuning<detail::max_width<Exec>>;

/// An ordinary product with drawn options. `host` holds the same matrix in CSR.
template <class T, class Index, class Offset, class Matrix>
void check_drawn_options(Random& random, const HostCsr<T, Index, Offset>& host,
                         const Matrix& matrix, std::int64_t vectors) {
  const Exec exec;
  const Op op = random.one_of({Op::plain, Op::plain, Op::transposed, Op::conjugate_transposed});
  const bool planned = random.coin();
  const T alpha = random.one_of({T(0), T(1), random.uniform<T>(), random.uniform<T>()});
  const T beta = random.one_of({T(0), T(1), random.uniform<T>()});
  CAPTURE(vectors, sizeof(T), op, planned);

  const std::int64_t x_rows = op == Op::plain ? host.columns : host.rows;
  const std::int64_t y_rows = op == Op::plain ? host.rows : host.columns;
  const auto host_x = random.vector<T>(x_rows * vectors);
  const auto before = random.vector<T>(y_rows * vectors);
  const auto x = guarded<T, 2>(random, {x_rows, vectors}, host_x);
  Guarded<T, 2> y(random, {y_rows, vectors});
  if (beta != T(0)) y.upload(before);  // else it holds NaN
  if (planned) {
    const SpmvPlan plan(exec, matrix,
                        {.transpose = op != Op::plain, .narrow_indices = random.coin()});
    plan.apply(exec, alpha, matrix, x.view, beta, y.view, op);
  } else {
    spmv(exec, alpha, matrix, x.view, beta, y.view, op);
  }
  const auto after = y.download();
  for (std::int64_t v = 0; v < vectors; ++v) {
    const auto vector_of = [&](const std::vector<T>& all, std::int64_t rows) {
      return std::vector<T>(all.begin() + (v * rows), all.begin() + ((v + 1) * rows));
    };
    check_scaled(host, op, alpha, vector_of(host_x, x_rows), beta, vector_of(before, y_rows),
                 vector_of(after, y_rows));
  }
}

template <class Tuning, class Matrix, class Plan, class OpOrPlain>
void check_in_words(Random& random, const HostCsr<Word>& host, const Matrix& matrix,
                    std::int64_t vectors, const Plan& plan, OpOrPlain op, int fastest_axis = -1) {
  const std::int64_t x_rows = op == Op::plain ? host.columns : host.rows;
  const std::int64_t z_rows = op == Op::plain ? host.rows : host.columns;
  std::vector<Word> host_x(x_rows * vectors);
  std::vector<Word> expected(z_rows * vectors);
  for (Word& item : host_x) item = random.bits();
  for (Word& item : expected) item = random.bits();
  const auto x = guarded<Word, 2>(random, {x_rows, vectors}, host_x, fastest_axis);
  const auto z = guarded<Word, 2>(random, {z_rows, vectors}, expected);
  each_entry(host, op, [&](std::int64_t i, std::int64_t j, Word a) {
    for (std::int64_t v = 0; v < vectors; ++v) {
      expected[i + (v * z_rows)] += a * host_x[j + (v * x_rows)];
    }
  });
  const PlusTimes<Word> ring;
  steps::Driver<Word, Exec, Tuning>::template generalized<true>(
      Exec(), plan, matrix, detail::as_input<2>(x.view), detail::as_input<2>(z.view),
      detail::as_output<2>(z.view), ring.combine, ring.reduce, op);
  CHECK(first_difference(z.download(), expected) == -1);
}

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
    check_in_words<Tuning>(random, host, csr, vectors, plan, op);
  };
  using Plan = steps::PatternPlan<Exec, int, int, Tuning>;
  const Plan with_transpose(exec, csr, {.transpose = true});
  check("no plan", steps::NoPlan{}, steps::Plain{});
  check("plan", with_transpose, Op::plain);
  check("transposed", with_transpose, Op::transposed);
  check("narrow", Plan(exec, csr, {.narrow_indices = true}), Op::plain);
}

}  // namespace spikelet::test::spmv_tests
