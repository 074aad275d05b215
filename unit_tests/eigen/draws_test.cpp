// Drawn sizes, batches, strides, scalars, triangles and calls, with guards around every view.
#include <eigen/blocks.hpp>
#include <support/draws.hpp>
#include <support/guarded.hpp>

namespace spikelet::test::eigen {
namespace {

/// A batch holds copies of a few matrices. The host measures each of those once, and its copies
/// must have the same bits.
template <class T>
struct DrawnBatch {
  BlockBatch<T> originals;
  std::vector<std::int64_t> original_of;
  std::int64_t spoilt = -1;  ///< the original that holds a NaN or Inf
};

template <class T>
DrawnBatch<T> draw_batch(Random& random, bool scattered) {
  const std::int64_t most_rows = random.below(16) == 0 ? 300 : (long_run() ? 130 : 80);
  const auto n = static_cast<int>(random.log_uniform(1, most_rows + 1) - 1);
  const std::int64_t most_values =
      !long_run() ? 1 << 14 : (random.below(16) == 0 ? 1 << 22 : 1 << 18);
  const std::int64_t most_matrices = std::max<std::int64_t>(most_values / ((n * n) + 4), 2);
  const std::int64_t count = random.log_uniform(1, most_matrices + 1) - 1;
  const std::int64_t kinds = std::min<std::int64_t>(count, n > 32 ? 2 : 7);
  const bool mixed = random.coin();

  DrawnBatch<T> drawn{BlockBatch<T>(kinds, n), std::vector<std::int64_t>(count)};
  for (std::int64_t k = 0; k < kinds; ++k) {
    const int size = mixed && random.below(4) > 0 ? static_cast<int>(random.between(0, n)) : n;
    if (random.coin()) {
      drawn.originals.fill(k, std::vector<int>(size), {1}, random);
    } else {
      drawn.originals.draw(k, size, scattered, random);
    }
    if (size > 0 && drawn.spoilt < 0 && random.below(12) == 0) {
      drawn.spoilt = k;
      const T bad(random.one_of({detail::not_a_number<T>, -detail::infinity<T>}));
      const std::int64_t row = random.below(size);
      drawn.originals.batch.set(k, row, random.below(size), bad);
    }
  }
  for (std::int64_t b = 0; b < count; ++b)
    drawn.original_of[b] = b < kinds ? b : random.below(kinds);
  return drawn;
}

/// From `items`, which have the batch fastest, those of the originals, one original after another.
template <class Item>
std::vector<Item> of_originals(const std::vector<Item>& items,
                               const std::vector<std::int64_t>& original_of, std::int64_t kinds) {
  const std::int64_t count = std::ssize(original_of);
  const std::int64_t each = std::ssize(items) / std::max<std::int64_t>(count, 1);
  std::vector<Item> kept(kinds * each);
  std::int64_t copies_differ = 0;
  for (std::int64_t i = 0; i < each; ++i) {
    const Item* across = &items[i * count];
    for (std::int64_t k = 0; k < kinds; ++k) kept[(k * each) + i] = across[k];
    for (std::int64_t b = kinds; b < count; ++b) {
      if (!same_bits(&across[b], &across[original_of[b]], 1)) ++copies_differ;
    }
  }
  CHECK(copies_differ == 0);
  return kept;
}

/// Outputs start as NaN, which must stay outside each matrix's size and fill a spoilt one.
template <class T>
void check_drawn_pairs(const DrawnBatch<T>& drawn, const Eigenpairs<T>& pairs) {
  const std::int64_t n = drawn.originals.batch.n;
  for (std::int64_t k = 0; k < drawn.originals.batch.count(); ++k) {
    CAPTURE(k);
    const bool ok = k != drawn.spoilt;
    const int size = ok ? drawn.originals.batch.sizes[k] : 0;
    CHECK(pairs.status[k] == (ok ? Status::ok : Status::not_finite));
    if (ok) CHECK(drawn.originals.error(pairs, k) < error_bound);
    bool outside_is_nan = all_nan(pairs.values.data() + (k * n) + size, n - size);
    for (int column = 0; column < n; ++column) {
      const int rows = column < size ? size : 0;
      outside_is_nan &= all_nan(pairs.vectors.data() + (((k * n) + column) * n) + rows, n - rows);
    }
    CHECK(outside_is_nan);
  }
}

template <class T, class Driver>
void check_draw(Random& random) {
  using Real = RealOf<T>;
  using detail::as_input;
  using detail::as_output;
  const bool in_steps = random.below(4) == 0;
  const bool upper = random.coin();
  const bool in_place = random.coin();
  const DrawnBatch<T> drawn = draw_batch<T>(random, !in_steps);
  const HostBatch<T>& originals = drawn.originals.batch;
  const std::int64_t count = std::ssize(drawn.original_of);
  const std::int64_t n = originals.n;
  CAPTURE(sizeof(T), detail::is_complex<T>, count, n, originals.sizes, in_steps, upper, in_place);

  const Exec exec;
  std::vector<std::int64_t> sizes(count);
  for (std::int64_t b = 0; b < count; ++b) sizes[b] = originals.sizes[drawn.original_of[b]];
  const EigenOptions options{.triangle = upper ? Triangle::upper : Triangle::lower};
  const Driver driver = originals.is_uniform() ? Driver("test", exec, count, n, options)
                                               : Driver("test", exec, sizes, n, options);

  Guarded<T, 3> a(random, {count, n, n});
  const Guarded<T, 3> v = in_place && !in_steps ? a : Guarded<T, 3>(random, {count, n, n});
  const Guarded<Real, 2> w(random, {count, n});
  const Guarded<Real, 2> w_alone(random, {count, n});
  const Guarded<Real, 2> e(random, {count, std::max<std::int64_t>(n - 1, 0)});
  const Guarded<Status, 1> status(random, {count});
  const std::vector<T> entries = triangles_with_batch_fastest(originals, upper, drawn.original_of);
  a.upload(entries);

  const auto vectors = as_output<3>(v.view);
  const auto statuses = as_output<1>(status.view);
  if (in_steps) {
    const Guarded<T, 3> h = in_place ? a : Guarded<T, 3>(random, {count, n, n});
    driver.tred1(exec, as_input<3>(a.view), as_output<2>(w.view), as_output<2>(e.view),
                 as_output<3>(h.view), statuses);
    driver.tridiagonal_ql(exec, as_input<2>(w.view), as_input<2>(e.view),
                          as_output<2>(w_alone.view), nullptr, statuses);
    driver.tridiagonal_ql(exec, as_input<2>(w.view), as_input<2>(e.view), as_output<2>(w.view),
                          &vectors, statuses);
    driver.back_transform(exec, as_input<3>(h.view), vectors);
    h.download();
    e.download();
  } else {
    driver.solve(exec, as_input<3>(a.view), as_output<2>(w_alone.view), nullptr, statuses);
    driver.solve(exec, as_input<3>(a.view), as_output<2>(w.view), &vectors, statuses);
  }

  const std::vector<Real> values = w.download();
  CHECK(same_bits(values.data(), w_alone.download().data(), count * n));
  if (!in_place) CHECK(same_bits(entries.data(), a.download().data(), count * n * n));
  const std::int64_t kinds = originals.count();
  check_drawn_pairs(drawn, {of_originals(values, drawn.original_of, kinds),
                            of_originals(v.download(), drawn.original_of, kinds),
                            of_originals(status.download(), drawn.original_of, kinds)});
}

}  // namespace

TEST_CASE("eigen: drawn problems", "[eigen][draws]") {
  for_each_draw(300, [](Random& random) {
    if (random.below(8) == 0) return check_draw<double, LargestClassDriver<double>>(random);
    if (!on_gpu && random.below(3) == 0) return check_draw<double, DeviceClassesDriver>(random);
    with_drawn_scalar(random,
                      [&]<class T>(T) { check_draw<T, detail::eigen::Driver<T, Exec>>(random); });
  });
}

}  // namespace spikelet::test::eigen
