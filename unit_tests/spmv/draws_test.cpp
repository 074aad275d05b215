// Drawn matrices, vectors, layouts, scalars and options.
#include <spmv/kernels.hpp>
#include <support/draws.hpp>

namespace spikelet::test::spmv_tests {
namespace {

std::int64_t draw_vector_count(Random& random) {
  return random.coin() ? 1 : random.log_uniform(1, 20) - 1;
}

/// Even rows, ragged ones, or short ones with a few that are very long.
Shape draw_shape(Random& random, std::int64_t most_entries) {
  const std::int64_t work = random.coin() ? random.log_uniform(1, most_entries)
                                          : random.log_uniform(most_entries / 16, most_entries);
  const std::int64_t length = random.log_uniform(1, random.below(4) == 0 ? work : 300);
  const std::int64_t rows = random.below(30) == 0 ? 0 : 1 + (work / (length + 1));
  const std::int64_t columns = random.log_uniform(1, 1 + work) - 1;
  const std::int64_t kind = columns == 0 ? -1 : random.below(4);
  const auto row_length = [=](std::int64_t, Random& own) -> std::int64_t {
    switch (kind) {
      case 0: return length;
      case 1: return own.below(2 * length);
      case 2: return own.below(rows) < 2 ? own.below(work) : own.below(length + 1);
      case 3: return own.below(50) == 0 ? 50 * length % work : 0;
      default: return 0;
    }
  };
  const std::string name = std::to_string(rows) + " x " + std::to_string(columns) + ", kind " +
                           std::to_string(kind) + ", length " + std::to_string(length);
  return {name,
          rows,
          columns,
          row_length,
          random.coin() ? random.log_uniform(1, 500) : 0,
          random.below(rows + 1) / 2};
}

template <class T, class Index = int, class Offset = int>
void check_drawn_product(Random& random, const Shape& shape, std::int64_t vectors) {
  const Exec exec;
  const auto host =
      make_matrix<T, Index, Offset>(shape, random, [&] { return random.uniform<T>(); });
  const auto matrix = DeviceCsr(host).view;
  const Op op = random.one_of({Op::plain, Op::plain, Op::transposed, Op::conjugate_transposed});
  const bool planned = random.coin();
  const T alpha = random.one_of({T(0), T(1), random.uniform<T>(), random.uniform<T>()});
  const T beta = random.one_of({T(0), T(1), random.uniform<T>()});
  CAPTURE(shape.name, vectors, sizeof(T), op, planned);

  const std::int64_t x_rows = op == Op::plain ? host.columns : host.rows;
  const std::int64_t y_rows = op == Op::plain ? host.rows : host.columns;
  const auto host_x = random.vector<T>(x_rows * vectors);
  const auto before = random.vector<T>(y_rows * vectors);
  Guarded<T, 2> x(random, {x_rows, vectors});
  Guarded<T, 2> y(random, {y_rows, vectors});
  x.upload(host_x);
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

TEST_CASE("spmv: drawn products", "[spmv][draws]") {
  for_each_draw(400, [](Random& random) {
    const std::int64_t vectors = draw_vector_count(random);
    // A few draws have more tiles than borrowed grid scratch has places.
    const std::int64_t long_entries = random.below(100) == 0 ? 8000000 : 600000;
    const Shape shape = draw_shape(random, (long_run() ? long_entries : 60000) / (vectors + 1));
    switch (random.below(8)) {
      case 0: return check_drawn_product<double>(random, shape, vectors);
      case 1: return check_drawn_product<float, std::int64_t, std::int64_t>(random, shape, vectors);
      case 2: return check_drawn_product<ComplexFloat>(random, shape, vectors);
      case 3: return check_drawn_product<ComplexDouble>(random, shape, vectors);
      case 4: return check_kernels<detail::DefaultTuning>(shape, vectors, random.bits());
      case 5: return check_kernels<Warps>(shape, vectors, random.bits());
      case 6: return check_kernels<Wavefronts>(shape, vectors, random.bits());
      default: return check_kernels<TinyTiles>(shape, vectors, random.bits());
    }
  });
}

}  // namespace
}  // namespace spikelet::test::spmv_tests
