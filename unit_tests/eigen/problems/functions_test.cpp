// Matrix functions, against identities that use no eigensolver.
#include <eigen/check.hpp>
#include <eigen/families.hpp>

namespace spikelet::test::eigen {
namespace {

struct Reciprocal {
  KOKKOS_FUNCTION double operator()(double x) const { return 1 / x; }
};

template <class T, class F>
std::pair<HostBatch<T>, std::vector<Status>> apply(const HostBatch<T>& batch, const F& f) {
  const DeviceBatch<T> x(batch);
  matrix_function(Exec(), x.a, f, x.a, x.status);
  HostBatch<T> result = batch;
  result.entries = to_host(x.entries);
  return {result, to_host(x.status)};
}

}  // namespace

TEMPLATE_TEST_CASE("eigen: the given functions meet their identities", "[eigen]", float,
                   ComplexDouble) {
  using T = TestType;
  constexpr double condition = 4;
  for (const int n : {1, 3, 8, 13, 30, 70}) {
    CAPTURE(n);
    Random random(n);
    const auto a = definite_like(HostBatch<T>(3, n), condition, random);
    const auto root = apply(a, SquareRoot()).first;
    const auto inverse_root = apply(a, InverseSquareRoot()).first;
    const auto again = apply(apply(a, Logarithm()).first, Exponential()).first;
    HostBatch<T> identity(3, n);
    for (int k = 0; k < 3 * n; ++k) identity(k / n, k % n, k % n) = T(1);
    for (std::int64_t b = 0; b < 3; ++b) {
      CHECK(product_error(root, root, a, b) < error_bound);
      CHECK(product_error(root, inverse_root, identity, b) < error_bound * condition);
      CHECK(product_error(again, identity, a, b) < error_bound * condition);
      CHECK(root(b, 0, n - 1) == detail::conjugate(root(b, n - 1, 0)));
    }
  }
}

TEST_CASE("eigen: an eigenvalue outside the domain gives a status", "[eigen][small]") {
  using enum Status;
  for (const int n : {3, 12, 40}) {
    CAPTURE(n);
    Random random(n);
    HostBatch<double> batch(5, n);
    const std::vector<double> first_values{1, -1e-9, 0, 1e4, detail::not_a_number<double>};
    for (std::int64_t b = 0; b < 5; ++b) {
      for (int i = 0; i < n; ++i) batch(b, i, i) = i == 0 ? first_values[b] : 1 + random.unit();
      mix(batch, b, random);
    }
    const auto [root, statuses] = apply(batch, SquareRoot());
    CHECK(statuses == std::vector{ok, outside_domain, ok, ok, not_finite});
    CHECK(all_nan(root.entries, 1, n * n));
    CHECK(product_error(root, root, batch, 2) < error_bound);
    const std::vector definite_only{ok, outside_domain, outside_domain, ok, not_finite};
    CHECK(apply(batch, InverseSquareRoot()).second == definite_only);
    CHECK(apply(batch, Logarithm()).second == definite_only);
    CHECK(apply(batch, Exponential()).second == std::vector{ok, ok, ok, not_finite, not_finite});
    CHECK(apply(batch, Reciprocal()).second == std::vector{ok, ok, outside_domain, ok, not_finite});
    const DeviceBatch<double> x(batch);
    CHECK_THROWS_WITH(matrix_function(Exec(), x.a, Logarithm(), x.v),
                      ContainsSubstring("matrix 1 is outside the function's domain"));
  }
}

TEST_CASE("eigen: a function keeps each block's scale, and a solver only queues it", "[eigen]") {
  const Exec exec;
  for (const int n : {3, 35}) {
    HostBatch<double> batch(1, n);
    for (int i = 0; i < n; ++i) batch(0, i, i) = i == 0 || i == n - 1 ? 2 : 1e300;
    batch.set(0, n - 1, 0, 1);
    const DeviceBatch<double> x(batch);
    const auto solver = solver_for(batch);
    check_only_queues_work("spikelet::eigen::",
                           [&] { solver.matrix_function(exec, x.a, Logarithm(), x.w, x.v); });
    solver.throw_on_failure(exec);
    const auto pairs = x.pairs();
    CHECK(distance_of_values(pairs.values.data(), {0, std::log(3)}) < error_bound);
    CHECK(distance_of_values(&pairs.vectors[n - 1], {std::log(3) / 2}) < error_bound);
    CHECK(pairs.vectors[1] == 0);
  }
}

}  // namespace spikelet::test::eigen
