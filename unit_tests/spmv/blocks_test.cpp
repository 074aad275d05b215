// Block CSR, against the same matrix written out in CSR.
#include <spmv/kernels.hpp>
#include <support/draws.hpp>

namespace spikelet::test::spmv_tests {
namespace {

template <class T>
struct DrawnBlocks {
  HostCsr<T> points;
  BsrView<T, int, int, Memory> view;

  template <class Draw>
  DrawnBlocks(Random& random, const Draw& draw) {
    const std::int64_t size =
        random.below(4) == 0 ? random.log_uniform(1, 150) : random.between(1, 9);
    const Shape shape = draw_shape(random, 16 + ((long_run() ? 600000 : 60000) / (size * size)));
    UNSCOPED_INFO(shape.name << ", blocks of " << size);
    const auto pattern = make_matrix<char>(shape, random, [] { return 0; });
    std::vector<T> values(pattern.indices.size() * size * size);
    for (T& value : values) value = draw();
    points.columns = pattern.columns * size;
    for (std::int64_t row = 0; row < pattern.rows * size; ++row) {
      for (int k = pattern.offsets[row / size]; k < pattern.offsets[(row / size) + 1]; ++k) {
        for (int j = 0; j < size; ++j) {
          points.add((pattern.indices[k] * size) + j,
                     values[(((k * size) + (row % size)) * size) + j]);
        }
      }
      points.end_row();
    }
    view = BsrView(pattern.columns, to_device(pattern.offsets), to_device(pattern.indices),
                   to_device(values), size);
  }
};

template <class Tuning>
void check_block_kernel(Random& random) {
  const DrawnBlocks<Word> matrix(random, [&] { return random.bits(); });
  const auto blocks = detail::ref_of(matrix.view);
  const steps::PatternPlan<Exec, int, int, Tuning> plan(Exec(), blocks.blocks, {.transpose = true});
  check_in_words<Tuning>(random, matrix.points, blocks, random.one_of({1, 1, 3}), plan,
                         random.one_of({Op::plain, Op::plain, Op::transposed}));
}

TEST_CASE("spmv: drawn products of block matrices", "[spmv][draws]") {
  for_each_draw(200, [](Random& random) {
    if (random.coin()) return check_block_kernel<Warps>(random);
    with_drawn_scalar(random, [&](auto scalar) {
      using T = decltype(scalar);
      const DrawnBlocks<T> matrix(random, [&] { return random.uniform<T>(); });
      check_drawn_options(random, matrix.points, matrix.view, random.one_of({0, 1, 1, 1, 3}));
    });
  });
}

TEST_CASE("spmv: a block size that does not fit is refused before any work", "[spmv]") {
  const Exec exec;
  const auto offsets = to_device<int>({0, 1, 2});
  const auto columns = to_device<int>({1, 0});
  const DeviceVector<double> values("values", 8);
  check_refused("values has 8 items for blocks of size 3, but needs 18",
                [&] { BsrView(2, offsets, columns, values, 3); });
  check_refused("the block size is 0", [&] { BsrView(2, offsets, columns, values, 0); });

  const BsrView a(2, offsets, columns, values, 2);
  const SpmvPlan plan(exec, a);
  const DeviceVector<double> x("x", 4);
  const DeviceVector<double> y("y", 4);
  const DeviceVector<double> five("five", 5);
  check_refused("x has 5 rows, but needs 4", [&] { spmv(exec, 1, a, five, 0, y); });
  check_refused("y shares memory with the matrix's values",
                [&] { spmv(exec, 1, a, x, 0, DeviceVector<double>(values.data() + 4, 4)); });
  const BsrView narrow(1, offsets, columns, values, 2);
  check_refused("the pattern of the blocks has 1 columns, but needs 2",
                [&] { plan.apply(exec, 1, narrow, x, 0, y); });
  CHECK_THROWS_WITH(validate(exec, narrow), ContainsSubstring("column_indices[0]"));
  check_only_queues_work("spikelet::spmv::", [&] { plan.apply(exec, 1, a, x, 0, y); });
}

}  // namespace
}  // namespace spikelet::test::spmv_tests
