// A x = l B x: batched, with kept factors, and in a kernel.
#include <eigen/blocks.hpp>
#include <eigen/families.hpp>

namespace spikelet::test::eigen {
namespace {

template <class T>
DeviceBatch<T> with_metrics(const HostBatch<T>& batch, const HostBatch<T>& metrics) {
  DeviceBatch<T> x(batch);
  x.set_metrics(to_device(metrics.entries));
  return x;
}

template <class T>
std::vector<double> hegvd_values(const HostBatch<T>& batch, const HostBatch<T>& metrics,
                                 std::int64_t b) {
  const int n = batch.sizes[b];
  auto a = for_lapack(batch, b);
  auto metric = for_lapack(metrics, b);
  std::vector<double> values(n);
  REQUIRE(LAPACKE_zhegvd(LAPACK_COL_MAJOR, 1, 'N', 'L', n, a.data(), n, metric.data(), n,
                         values.data()) == 0);
  return values;
}

enum class KernelCall : std::uint8_t { pairs, values, factor };

struct GeneralizedInKernel {
  using T = ComplexDouble;

  DeviceBatch<T> x;
  ValuesView<T> work;
  KernelCall what;
  Triangle triangle;

  KOKKOS_FUNCTION void operator()(std::int64_t b) const { x.status(b) = call(b); }
  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<Exec>::member_type& team) const {
    const Status status = call(team.league_rank(), team);
    Kokkos::single(Kokkos::PerTeam(team), [&] { x.status(team.league_rank()) = status; });
  }

  template <class... Team>
  KOKKOS_FUNCTION Status call(std::int64_t b, const Team&... team) const {
    const auto a = Kokkos::subview(x.a, b, Kokkos::ALL, Kokkos::ALL);
    const auto metric = Kokkos::subview(x.metrics, b, Kokkos::ALL, Kokkos::ALL);
    const auto v = Kokkos::subview(x.v, b, Kokkos::ALL, Kokkos::ALL);
    const auto w = Kokkos::subview(x.w, b, Kokkos::ALL);
    const auto memory = Kokkos::subview(work, b, Kokkos::ALL);
    if (what == KernelCall::factor)
      return dense::cholesky(team..., metric, metric, memory, triangle);
    return what == KernelCall::pairs
               ? dense::generalized_eigen(team..., a, metric, w, v, memory, triangle)
               : dense::generalized_eigenvalues(team..., a, metric, w, memory, triangle);
  }
};

}  // namespace

TEMPLATE_TEST_CASE("eigen: generalized hard families meet the measures and hegvd's eigenvalues",
                   "[eigen]", float, double, ComplexFloat, ComplexDouble) {
  using T = TestType;
  constexpr double condition = 30;
  for (const int n : {1, 4, 7, 16, 27, 50}) {
    CAPTURE(n);
    Random random(n);
    const auto batch = hard_families<T>(n);
    const Metrics<T> metrics(definite_like(batch, condition, random));
    const auto x = with_metrics(batch, metrics.batch);
    generalized_eigen(Exec(), x.a, x.metrics, x.w, x.v, x.status);
    const auto pairs = x.pairs();
    check_pairs(batch, pairs, &metrics);
    generalized_eigenvalues(Exec(), x.a, x.metrics, x.w);
    CHECK(to_host(x.w) == pairs.values);
    for (std::int64_t b = 0; b < batch.count(); ++b) {
      CAPTURE(b);
      CHECK(distance_of_values(&pairs.values[b * n], hegvd_values(batch, metrics.batch, b)) <
            error_bound * condition);
    }
  }
}

TEST_CASE("eigen: a metric with the same blocks keeps each block's scale", "[eigen]") {
  for (const int n : {7, 29, 72}) {
    CAPTURE(n);
    const auto blocks = scaled_blocks<double>(n, true);
    HostBatch<double> metrics(blocks.batch.count(), n);
    for (std::int64_t k = 0; k < metrics.count() * n; ++k) metrics(k / n, k % n, k % n) = 4;
    const auto x = with_metrics(blocks.batch, metrics);
    generalized_eigen(Exec(), x.a, x.metrics, x.w, x.v, x.status);
    auto pairs = x.pairs();
    for (double& value : pairs.values) value *= 4;
    for (double& entry : pairs.vectors) entry *= 2;
    blocks.check(pairs);
  }
}

TEST_CASE("eigen: a solver keeps its metrics' factors and their statuses", "[eigen]") {
  const Exec exec;
  for (const int n : {3, 14, 24, 72}) {
    CAPTURE(n);
    Random random(n);
    const auto batch = random_batch<double>(5, n);
    const Metrics<double> metrics(definite_like(batch, 100, random));
    const auto x = with_metrics(batch, metrics.batch);
    GeneralizedEigenSolver<double> solver(exec, 5, n);
    const auto statuses = [&] { return detail::download(exec, solver.status().data(), 5); };
    CHECK(solver.bytes() == solver.workspace_bytes() + (5 * (sizeof(Status) + (4 * n * (n + 1)))));
    solver.solve(exec, x.a, x.w, x.v);
    CHECK(statuses() == std::vector(5, Status::not_factored));
    CHECK(all_nan(to_host(x.vectors), 0, 5 * n * n));

    check_only_queues_work("spikelet::eigen::", [&] {
      solver.factor_and_solve(exec, x.a, x.metrics, x.w);
      solver.solve(exec, x.a, x.w, x.v, x.status);
    });
    const auto good = x.pairs();
    check_pairs(batch, good, &metrics);

    auto spoilt = metrics.batch;
    spoilt(1, n - 1, n - 1) = -1;
    spoilt(3, n - 1, 0) = detail::not_a_number<double>;
    const auto y = with_metrics(batch, spoilt);
    const std::vector expected{Status::ok, Status::not_positive_definite, Status::ok,
                               Status::not_finite, Status::ok};
    solver.factor(exec, y.metrics);
    CHECK(statuses() == expected);
    CHECK_THROWS_WITH(
        solver.throw_on_failure(exec),
        "spikelet::GeneralizedEigenSolver: matrix 1 is not positive definite (2 of 5 failed)");
    CHECK_THROWS_AS(generalized_eigen(exec, y.a, y.metrics, y.w, y.v), NumericalError);
    Kokkos::deep_copy(y.metric_entries, 0);
    solver.solve(exec, y.a, y.w, y.v, y.status);
    const auto pairs = y.pairs();
    CHECK(pairs.status == expected);
    for (std::int64_t b = 0; b < 5; ++b) {
      CHECK((b % 2 == 0 ? same_bits(pairs.vectors, good.vectors, b, n * n)
                        : all_nan(pairs.vectors, b, n * n) && all_nan(pairs.values, b, n)));
    }
  }
}

TEST_CASE("eigen: a metric's wrong extents and overlaps are refused", "[eigen]") {
  const DeviceBatch<double> x(HostBatch<double>(4, 3));
  const DeviceBatch<double> wider(HostBatch<double>(4, 5));
  CHECK_THROWS_WITH(generalized_eigen(Exec(), x.a, wider.a, x.w, x.v, x.status),
                    "spikelet::generalized_eigen: metrics has 5 rows, but needs 3");
  CHECK_THROWS_WITH(
      generalized_eigenvalues(Exec(), x.a, x.v, ValuesView<double>(x.v.data(), 4, 3), x.status),
      ContainsSubstring("eigenvalues shares memory with metrics"));
  CHECK(to_host(x.status) == std::vector(4, Status::singular));
}

TEST_CASE("eigen: one thread or a team solves a generalized problem", "[eigen][team]") {
  using T = ComplexDouble;
  constexpr int n = 7;
  Random random(1);
  const auto batch = random_batch<T>(3, n);
  const Metrics<T> metrics(definite_like(batch, 10, random));
  auto given = metrics.batch;
  given(1, 2, 2) = -1;
  const ValuesView<T> work("work", 3, dense::symmetric_eigen_work_size<T>(n));
  CHECK(dense::cholesky_work_size(n) <= work.extent_int(1));
  for (int form = 0; form < 12; ++form) {
    CAPTURE(form);
    const auto x = with_metrics(batch, given);
    const GeneralizedInKernel kernel{x, work, static_cast<KernelCall>(form / 4),
                                     form % 2 == 0 ? Triangle::lower : Triangle::upper};
    const DeviceBatch<T> factors(given);
    dense::batched_cholesky(Exec(), factors.a, factors.v, factors.status, kernel.triangle);
    if (form % 4 < 2) {
      detail::launch_range("test", Exec(), 3, kernel);
    } else {
      const int threads = on_gpu ? 5 : std::min(2, Exec().concurrency());
      Kokkos::parallel_for("test", Kokkos::TeamPolicy<Exec>(3, threads, on_gpu ? 2 : 1), kernel);
    }
    const auto pairs = x.pairs();
    CHECK(pairs.status == std::vector{Status::ok, Status::not_positive_definite, Status::ok});
    CHECK(same_bits(to_host(x.metric_entries), to_host(factors.vectors), 2, n * n));
    if (kernel.what == KernelCall::factor) continue;
    CHECK(all_nan(pairs.values, 1, n));
    CHECK(distance_of_values(pairs.values.data(), hegvd_values(batch, given, 0)) <
          error_bound * 10);
    if (kernel.what == KernelCall::pairs)
      CHECK(eigen_error(batch, pairs, 2, &metrics) < error_bound);
  }
}

}  // namespace spikelet::test::eigen
