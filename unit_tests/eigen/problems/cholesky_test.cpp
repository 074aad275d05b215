// The batched Cholesky factorization, and its test for definiteness.
#include <eigen/check.hpp>
#include <eigen/families.hpp>
#include <support/draws.hpp>
#include <support/guarded.hpp>

namespace spikelet::test::eigen {
namespace {

/// The largest entry of L L^H - B, over n eps, where |B| is 1. Infinite unless L is a lower
/// triangle with a positive diagonal.
template <class T, class Factor>
double cholesky_error(const HostBatch<T>& batch, std::int64_t b, const Factor& l) {
  long double worst = 0;
  for (int i = 0; i < batch.n; ++i) {
    if (!(detail::real_part(l(i, i)) > 0)) return detail::infinity<double>;
    for (int j = 0; j <= i; ++j) {
      if (j < i && l(j, i) != T(0)) return detail::infinity<double>;
      Wide<T> sum = -widen(batch(b, i, j));
      for (int k = 0; k <= j; ++k) sum += widen(l(i, k)) * widen(detail::conjugate(l(j, k)));
      if (!(std::abs(sum) <= worst)) worst = std::abs(sum);
    }
  }
  return static_cast<double>(worst / (std::max<std::int64_t>(batch.n, 1) * detail::epsilon<T>));
}

template <class T>
void check_cholesky(Random& random) {
  const std::int64_t n = random.log_uniform(1, random.below(10) == 0 ? 200 : 40) - 1;
  const std::int64_t count = random.below(n > 40 ? 3 : 20);
  const bool upper = random.coin();
  const std::int64_t indefinite = n > 0 ? random.below((2 * count) + 1) : -1;
  CAPTURE(sizeof(T), n, count, upper, indefinite);
  auto batch = definite_like(HostBatch<T>(count, n), 1e4, random);
  if (indefinite >= 0 && indefinite < count) batch(indefinite, n / 2, n / 2) = T(0);

  const auto a = guarded<T, 3>(random, {count, n, n}, triangles_with_batch_fastest(batch, upper));
  const Guarded<T, 3> l = random.coin() ? a : Guarded<T, 3>(random, {count, n, n});
  const Guarded<Status, 1> status(random, {count});
  dense::batched_cholesky(Exec(), a.view, l.view, status.view,
                          upper ? Triangle::upper : Triangle::lower);
  const std::vector<T> factors = with_batch_slowest(l.download(), count);
  const std::vector<Status> statuses = status.download();
  for (std::int64_t b = 0; b < count; ++b) {
    const auto entry = [&](int i, int j) {
      return upper ? detail::conjugate(factors[(((b * n) + i) * n) + j])
                   : factors[(((b * n) + j) * n) + i];
    };
    CHECK(statuses[b] == (b == indefinite ? Status::not_positive_definite : Status::ok));
    CHECK((b == indefinite ? all_nan(factors, b, n * n) : cholesky_error(batch, b, entry) < 2));
  }
}

}  // namespace

TEST_CASE("eigen: drawn Cholesky factorizations", "[eigen][draws]") {
  for_each_draw(60, [](Random& random) {
    with_drawn_scalar(random, [&]<class T>(T) { check_cholesky<T>(random); });
  });
}

TEMPLATE_TEST_CASE("eigen: a singular matrix is never definite, and scaling does not matter",
                   "[eigen]", float, ComplexDouble) {
  using T = TestType;
  Random random(1);
  for (const int n : {2, 5, 12, 40}) {
    HostBatch<T> batch(n > 12 ? 20 : 200, n);
    for (std::int64_t b = 0; b < batch.count(); ++b) {
      for (int i = 0; i < n; ++i) batch(b, i, i) = T(i > 0 ? 0.1 + random.unit() : (b % 2) * 1e-3);
      mix(batch, b, random);
      for (int i = 0; i < n; ++i) {
        const auto scale =
            detail::power_of_two<RealOf<T>>(static_cast<int>(random.between(-25, 25)));
        for (int j = 0; j < n; ++j) {
          batch(b, i, j) *= scale;
          batch(b, j, i) *= scale;
        }
      }
    }
    const DeviceBatch<T> x(batch);
    dense::batched_cholesky(Exec(), x.a, x.v, x.status);
    const auto statuses = to_host(x.status);
    for (std::int64_t b = 0; b < batch.count(); ++b) {
      CAPTURE(n, b);
      CHECK(statuses[b] == (b % 2 == 0 ? Status::not_positive_definite : Status::ok));
    }
    CHECK_THROWS_WITH(dense::batched_cholesky(Exec(), x.a, x.v),
                      ContainsSubstring("matrix 0 is not positive definite"));
  }
}

TEST_CASE("eigen: Cholesky refuses wrong extents and overlaps, and only queues work", "[eigen]") {
  const DeviceBatch<double> x(HostBatch<double>(3, 4));
  const DeviceBatch<double> wider(HostBatch<double>(3, 5));
  CHECK_THROWS_WITH(dense::batched_cholesky(Exec(), x.a, wider.v, x.status),
                    "spikelet::dense::batched_cholesky: factors has 5 rows, but needs 4");
  CHECK_THROWS_WITH(dense::batched_cholesky(Exec(), wider.a, column_major(wider.entries, 3, 5),
                                            DeviceVector<Status>("s", 2)),
                    ContainsSubstring("status has 2 entries"));
  CHECK_THROWS_WITH(
      dense::batched_cholesky(Exec(), MatricesView<double>(wider.a.data() + 1, x.a.layout()),
                              column_major(wider.entries, 3, 4), x.status),
      ContainsSubstring("factors shares memory with matrices"));
  check_only_queues_work("spikelet::cholesky::",
                         [&] { dense::batched_cholesky(Exec(), x.a, x.a, x.status); });
}

}  // namespace spikelet::test::eigen
