// Drawn matrices, vectors, layouts, scalars and options.
#include <spmv/kernels.hpp>
#include <support/draws.hpp>

namespace spikelet::test::spmv_tests {
namespace {

std::int64_t draw_vector_count(Random& random) {
  return random.coin() ? 1 : random.log_uniform(1, 150) - 1;
}

template <class T, class Index = int, class Offset = int>
void check_drawn_product(Random& random, const Shape& shape, std::int64_t vectors) {
  CAPTURE(shape.name);
  const auto host =
      make_matrix<T, Index, Offset>(shape, random, [&] { return random.uniform<T>(); });
  check_drawn_options(random, host, DeviceCsr(host).view, vectors);
}

TEST_CASE("spmv: drawn products", "[spmv][draws]") {
  for_each_draw(400, [](Random& random) {
    const std::int64_t vectors = draw_vector_count(random);
    // A few draws have more tiles than borrowed grid scratch has places.
    const std::int64_t long_entries = random.below(100) == 0 ? 8000000 : 600000;
    const Shape shape = draw_shape(
        random, (long_run() ? long_entries : 60000) / std::min<std::int64_t>(vectors + 1, 20));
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
