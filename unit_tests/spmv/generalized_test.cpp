// The caller's own operations and types, and the ready semirings.
#include <spmv/matrices.hpp>

#include <limits>

namespace spikelet::test::spmv_tests {
namespace {

/// Checks the product with and without a plan against a fold in stored order. x and y hold one
/// vector after another.
template <class Z, class Value, class X, class Y, class Combine, class Reduce>
void check_generalized(const HostCsr<Value>& host, const std::vector<X>& host_x,
                       const std::vector<Y>& host_y, const Combine& combine, const Reduce& reduce) {
  const Exec exec;
  const std::int64_t vectors = std::ssize(host_y) / host.rows;
  std::vector<Z> expected;
  expected.reserve(host_y.size());
  for (const Y& item : host_y) expected.push_back(static_cast<Z>(item));
  each_entry(host, Op::plain, [&](std::int64_t i, std::int64_t j, const Value& a) {
    for (std::int64_t v = 0; v < vectors; ++v) {
      Z& sum = expected[i + (v * host.rows)];
      sum = reduce(sum, static_cast<Z>(combine(a, host_x[j + (v * host.columns)])));
    }
  });
  const DeviceCsr matrix(host);
  const auto x = to_device(host_x);
  const auto y = to_device(host_y);
  const auto xs = as_vectors(x, host.columns, vectors);
  const auto ys = as_vectors(y, host.rows, vectors);
  for (const bool planned : {false, true}) {
    CAPTURE(planned);
    const auto z = to_device(std::vector<Z>(expected.size()));
    const auto zs = as_vectors(z, host.rows, vectors);
    planned
        ? SpmvPlan(exec, matrix.view).generalized(exec, matrix.view, xs, ys, zs, combine, reduce)
        : generalized_spmv(exec, matrix.view, xs, ys, zs, combine, reduce);
    CHECK(first_difference(to_host(z), expected) == -1);
  }
  CHECK(first_difference(to_host(y), host_y) == -1);
}

struct Road {
  float length;
  std::int32_t toll;
  std::int32_t number;
};

/// Its value-initialised state is no identity of `KeepBest`.
template <int Padding>
struct Route {
  double cost = 0;
  std::int32_t road[Padding] = {};

  Route() = default;
  KOKKOS_FUNCTION explicit Route(double start, std::int32_t number = -1) : cost(start) {
    road[Padding - 1] = number;
  }
  bool operator==(const Route&) const = default;
};

template <int Padding>
struct TakeRoad {
  double toll_weight;
  KOKKOS_FUNCTION Route<Padding> operator()(const Road& road, float so_far) const {
    return Route<Padding>(so_far + road.length + (toll_weight * road.toll), road.number);
  }
};

struct KeepBest {
  template <int Padding>
  KOKKOS_FUNCTION Route<Padding> operator()(const Route<Padding>& a,
                                            const Route<Padding>& b) const {
    if (a.cost != b.cost) return a.cost < b.cost ? a : b;
    return a.road[Padding - 1] < b.road[Padding - 1] ? a : b;
  }
};

TEST_CASE("spmv: structs as values, and a reduce with no identity", "[spmv]") {
  Random random(11);
  for (const char* name : {"short and ragged", "power law"}) {
    CAPTURE(name);
    const auto draw = [&] { return static_cast<std::int32_t>(1 + random.below(999)); };
    const auto host = make_matrix<Road>(shape_named(name), random, [&] {
      return Road{static_cast<float>(draw()), draw(), draw()};
    });
    for (const std::int64_t vectors : {1, 3}) {
      CAPTURE(vectors);
      std::vector<float> x(host.columns * vectors);
      for (float& item : x) item = static_cast<float>(draw());
      const std::vector<double> y(host.rows * vectors, 1500);
      check_generalized<Route<2>>(host, x, y, TakeRoad<2>{0.5}, KeepBest{});
      check_generalized<Route<8>>(host, x, y, TakeRoad<8>{2}, KeepBest{});
    }
  }
}

}  // namespace

// nvcc takes a lambda only from a function whose address can be named.
void count_stored_zeros() {
  Random random(12);
  const auto host = make_matrix<double>(shape_named("power law"), random, [] { return 0.0; });
  check_generalized<short>(
      host, random.vector(host.columns), std::vector<int>(host.rows, 7),
      KOKKOS_LAMBDA(double, double) { return 1; },
      KOKKOS_LAMBDA(short a, short b) { return static_cast<short>(a + b); });
}

namespace {

TEST_CASE("spmv: lambdas, which see stored zeros too", "[spmv]") { count_stored_zeros(); }

TEST_CASE("spmv: the ready semirings on a small graph", "[spmv]") {
  const Exec exec;
  const double inf = detail::infinity<double>;
  // [2 . 0]
  // [. . .]
  // [-1 3 .]
  const DeviceCsr matrix(HostCsr<double>{3, 3, {0, 2, 2, 4}, {2, 0, 0, 1}, {0, 2, -1, 3}});
  const SpmvPlan plan(exec, matrix.view, {.transpose = true});
  const auto x = to_device<double>({5, 0, 4});
  const auto result = [&](auto semiring, const auto&... op) {
    const auto z = to_device(std::vector<double>(3, semiring.identity()));
    if constexpr (sizeof...(op) == 0) {
      generalized_spmv(exec, matrix.view, x, z, z, semiring);
    } else {
      plan.generalized(exec, matrix.view, x, z, z, semiring, op...);
    }
    return to_host(z);
  };
  CHECK(result(PlusTimes<double>{}) == std::vector<double>{10, 0, -5});
  CHECK(result(MinPlus<double>{}) == std::vector<double>{4, inf, 3});
  CHECK(result(MaxTimes<double>{}) == std::vector<double>{10, -inf, 0});
  CHECK(result(MinPlus<double>{}, Op::transposed) == std::vector<double>{3, 7, 5});

  const DeviceVector<bool> reached("reached", 3);
  generalized_spmv(exec, matrix.view, to_device<double>({0, 1, 1}), reached, reached, OrAnd{});
  const detail::Borrowed<char, Memory> bytes(reinterpret_cast<char*>(reached.data()), 3);
  CHECK(to_host(bytes) == std::vector<char>{0, 0, 1});
}

TEST_CASE("spmv: min and max pass a NaN on from either side", "[spmv]") {
  const double nan = detail::not_a_number<double>;
  for (const auto& [a, b] : {std::pair{nan, 1.0}, {1.0, nan}}) {
    CHECK(std::isnan(MinPlus<double>{}.reduce(a, b)));
    CHECK(std::isnan(MaxTimes<double>{}.reduce(a, b)));
  }
}

TEST_CASE("spmv: integer path lengths do not overflow", "[spmv]") {
  const MinPlus<int> paths;
  const int far = std::numeric_limits<int>::max();
  const int least = std::numeric_limits<int>::lowest();
  CHECK(paths.identity() == far);
  CHECK(paths.combine(-5, far) == far);
  CHECK(paths.combine(far - 1, 2) == far);
  CHECK(paths.combine(least + 1, -2) == least);
  CHECK(paths.combine(3, -7) == -4);
  CHECK(MinPlus<unsigned>{}.combine(3, 0) == 3);
}

/// Neither associative nor commutative.
struct AppendDigit {
  KOKKOS_FUNCTION std::uint64_t operator()(std::uint64_t number, std::uint64_t digit) const {
    return (31 * number) + digit;
  }
};

TEST_CASE("spmv: the ordered form folds from y in stored order", "[spmv]") {
  Random random(13);
  const auto host =
      make_matrix<std::uint64_t>(shape_named("power law"), random, [&] { return random.bits(); });
  const DeviceCsr matrix(host);
  std::vector<std::uint64_t> host_x(host.columns * 2);
  std::vector<std::uint64_t> expected(host.rows * 2);
  for (auto& item : host_x) item = random.bits();
  for (auto& item : expected) item = random.bits();
  const auto x = to_device(host_x);
  const auto z = to_device(expected);
  each_entry(host, Op::plain, [&](std::int64_t i, std::int64_t j, std::uint64_t a) {
    for (int v = 0; v < 2; ++v) {
      auto& sum = expected[i + (v * host.rows)];
      sum = AppendDigit{}(sum, a * host_x[j + (v * host.columns)]);
    }
  });
  check_only_queues_work("spikelet::spmv::", [&] {
    ordered_spmv(Exec(), matrix.view, as_vectors(x, host.columns, 2), as_vectors(z, host.rows, 2),
                 as_vectors(z, host.rows, 2), PlusTimes<std::uint64_t>{}.combine, AppendDigit{});
  });
  CHECK(first_difference(to_host(z), expected) == -1);
}

}  // namespace
}  // namespace spikelet::test::spmv_tests
