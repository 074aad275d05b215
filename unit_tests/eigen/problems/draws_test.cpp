// Drawn metrics, ranges and functions, on drawn sizes and strides, with guards around every view.
#include <eigen/blocks.hpp>
#include <eigen/families.hpp>
#include <support/draws.hpp>
#include <support/guarded.hpp>

namespace spikelet::test::eigen {
namespace {

struct Squared {
  template <class Real>
  KOKKOS_FUNCTION Real operator()(Real x) const {
    return x * x;
  }
};

/// Some batches are large enough for a host's packs to go to the workspace.
template <class T>
HostBatch<T> draw_matrices(Random& random, bool with_blocks) {
  const bool large = random.below(long_run() ? 8 : 24) == 0;
  const auto n = static_cast<int>(random.log_uniform(1, large ? 200 : 76) - 1);
  const std::int64_t count = random.below(n > 75 ? 3 : (n < 20 || random.below(4) == 0 ? 24 : 4));
  const bool mixed = random.coin();
  BlockBatch<T> drawn(count, n);
  for (std::int64_t b = 0; b < count; ++b) {
    const int size = mixed ? static_cast<int>(random.between(0, n)) : n;
    if (with_blocks && random.coin()) {
      drawn.draw(b, size, true, random);
    } else {
      drawn.fill(b, std::vector<int>(size), {1}, random);
    }
  }
  return drawn.batch;
}

/// Outputs start as NaN, which must stay everywhere else.
template <class T>
std::int64_t written(const std::vector<T>& items) {
  return std::count_if(items.begin(), items.end(), [](const T& x) { return !all_nan(&x, 1); });
}

template <class T, class Driver>
void check_drawn_problem(Random& random) {
  using detail::as_input;
  using detail::as_output;
  using detail::eigen::Problem;
  enum Kind : std::uint8_t { standard, fused, kept, function };
  const auto kind = static_cast<Kind>(random.below(4));
  const bool generalized = kind == fused || kind == kept;
  const HostBatch<T> batch = draw_matrices<T>(random, kind != function);
  const std::int64_t count = batch.count();
  const std::int64_t n = batch.n;
  const bool upper = random.coin();
  const bool whole = kind == function || random.below(3) == 0;
  const std::int64_t first = whole || random.coin() ? 0 : random.between(0, n);
  const std::int64_t columns = whole ? n : random.between(0, n - first);
  CAPTURE(sizeof(T), detail::is_complex<T>, int{kind}, n, batch.sizes, upper, first, columns);

  const Exec exec;
  const std::vector<std::int64_t> sizes(batch.sizes.begin(), batch.sizes.end());
  const EigenOptions options{upper ? Triangle::upper : Triangle::lower, first, columns};
  Driver driver("test", exec, sizes, n, options,
                generalized ? Problem::generalized : Problem::standard);
  const Metrics<T> metrics(definite_like(batch, random.coin() ? 3 : 1000, random));
  const auto a = guarded<T, 3>(random, {count, n, n}, triangles_with_batch_fastest(batch, upper));
  const auto metric =
      guarded<T, 3>(random, {count, n, n}, triangles_with_batch_fastest(metrics.batch, upper));
  const Guarded<T, 3> v = whole && random.coin() ? (random.coin() ? a : metric)
                                                 : Guarded<T, 3>(random, {count, n, columns});
  const Guarded<RealOf<T>, 2> w(random, {count, columns});
  const Guarded<Status, 1> status(random, {count});

  const auto given = as_input<3>(metric.view);
  const auto vectors = as_output<3>(v.view);
  const auto statuses = as_output<1>(status.view);
  if (kind == kept) {
    driver.hold_factors(exec);
    driver.factor(exec, given, statuses);
  }
  if (kind == function) {
    driver.matrix_function(exec, as_input<3>(a.view), Squared(), as_output<2>(w.view), vectors,
                           statuses);
  } else {
    driver.solve(exec, as_input<3>(a.view), as_output<2>(w.view), &vectors, statuses,
                 kind == fused ? &given : nullptr);
  }

  const Eigenpairs<T> pairs{with_batch_slowest(w.download(), count),
                            with_batch_slowest(v.download(), count), status.download()};
  std::int64_t values = 0;
  std::int64_t entries = 0;
  for (const std::int64_t size : sizes) {
    values += std::clamp<std::int64_t>(size - first, 0, columns);
    entries += std::clamp<std::int64_t>(size - first, 0, columns) * size;
  }
  CHECK(written(pairs.values) == values);
  CHECK(written(pairs.vectors) == entries);
  if (kind == function) {
    HostBatch<T> square = batch;
    square.entries = pairs.vectors;
    for (std::int64_t b = 0; b < count; ++b)
      CHECK(product_error(batch, batch, square, b) < error_bound);
    return;
  }
  check_pairs(batch, pairs, generalized ? &metrics : nullptr, static_cast<int>(first));
  for (std::int64_t b = 0; b < count && !generalized; ++b) {
    if (sizes[b] <= first || columns == 0) continue;
    std::vector<double> all = lapack_values(batch, b);
    std::vector<RealOf<T>> ours(all.begin(), all.end());
    std::copy_n(&pairs.values[b * columns], std::min(columns, sizes[b] - first), &ours[first]);
    CHECK(distance_of_values(ours.data(), all) < error_bound);
  }
}

}  // namespace

TEST_CASE("eigen: drawn metrics, ranges and functions", "[eigen][draws]") {
  for_each_draw(300, [](Random& random) {
    if (random.below(6) == 0) {
      return check_drawn_problem<ComplexDouble, LargestClassDriver<ComplexDouble>>(random);
    }
    if (!on_gpu && random.coin()) return check_drawn_problem<double, DeviceClassesDriver>(random);
    with_drawn_scalar(random, [&]<class T>(T) {
      check_drawn_problem<T, detail::eigen::Driver<T, Exec>>(random);
    });
  });
}

}  // namespace spikelet::test::eigen
