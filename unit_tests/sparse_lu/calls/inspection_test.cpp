// The condition estimate, the pivot growth, the determinant and the factors, beside LAPACK's.
#include "../dense_oracle.hpp"

namespace spikelet::test::lu {

template <class T>
struct Facts {
  std::vector<RealOf<T>> conditions, growths, log_sizes;
  std::vector<T> signs;
};

template <class T>
Facts<T> facts_of(const DeviceSystems<T>& device, BatchedSparseLU<T>& lu) {
  const std::size_t count = lu.status().size();
  const DeviceVector<RealOf<T>> conditions("conditions", count), growths("growths", count),
      sizes("sizes", count);
  const DeviceVector<T> signs("signs", count);
  const std::vector<Status> before = to_host(lu.status());
  device.apply([&](const auto&, const auto& values, const auto&, const auto&) {
    check_only_queues_work("spikelet::sparse_lu::", [&] {
      lu.reciprocal_condition(Exec(), values, conditions);
      lu.pivot_growth(Exec(), growths);
      lu.log_determinant(Exec(), sizes, signs);
    });
  });
  CHECK(to_host(lu.status()) == before);
  return {to_host(conditions), to_host(growths), to_host(sizes), to_host(signs)};
}

/// The largest entry of L U - P R A Q, over that of |L| |U|.
template <class T>
double product_error(const SparseLuFactors<T>& factors, const DenseOracle& dense) {
  double worst = 0;
  double scale = 0;
  const auto &lower = factors.lower, &upper = factors.upper;
  for (int i = 0; i < dense.size; ++i) {
    std::vector<std::complex<double>> row(dense.size);
    std::vector<double> bounds(dense.size);
    for (int l = lower.row_offsets[i]; l < lower.row_offsets[i + 1]; ++l) {
      const int k = lower.column_indices[l];
      for (int u = upper.row_offsets[k]; u < upper.row_offsets[k + 1]; ++u) {
        if (k > i || upper.column_indices[u] < k) return 1;
        const auto term = in_double(lower.values[l]) * in_double(upper.values[u]);
        row[upper.column_indices[u]] += term;
        scale = std::max(scale, bounds[upper.column_indices[u]] += std::abs(term));
      }
    }
    const int given = factors.row_order[i];
    for (int j = 0; j < dense.size; ++j) {
      const auto wanted = dense(given, factors.column_order[j]) * double{factors.row_scales[given]};
      worst = std::max(worst, std::abs(row[j] - wanted));
    }
  }
  return worst / scale;
}

template <class T>
void check_facts(const Systems<T>& systems, LuEngine engine) {
  const DeviceSystems<T> device(systems);
  auto lu = device.analyse({.engine = engine});
  device.factor_and_solve(lu);
  device.rescue(lu);
  const Facts<T> facts = facts_of(device, lu);
  const std::vector<int> replaced = to_host(lu.replaced_pivots());
  for (int system = 0; system < systems.count(); ++system) {
    const DenseOracle dense(systems, system);
    CAPTURE(engine, system, dense.size);
    CHECK(facts.conditions[system] < 10 * dense.condition);
    CHECK(facts.conditions[system] > dense.condition / 10);
    if (replaced[system] > 0) continue;
    const SparseLuFactors<T> factors = lu.factors(Exec(), system);
    CHECK(product_error(factors, dense) <= 4 * dense.size * detail::epsilon<T>);
    RealOf<T> largest = 0;
    for (const T& value : factors.upper.values) largest = std::max(largest, Kokkos::abs(value));
    if (engine == LuEngine::one_pattern)
      CHECK(std::abs(facts.growths[system] - largest) <= 4 * detail::epsilon<T> * largest);
    const double bound = 4 * dense.size * detail::epsilon<T> *
                         ((largest / dense.condition) + std::abs(dense.log_size));
    CHECK(std::abs(facts.log_sizes[system] - dense.log_size) <= bound);
    CHECK(std::abs(in_double(facts.signs[system]) - dense.sign) <= bound);
  }
}

TEMPLATE_TEST_CASE("What the solver knows of a matrix agrees with LAPACK", "", double,
                   ComplexFloat) {
  using T = TestType;
  const LuEngine engine = each_engine();
  Random random(1);
  for (int trial = 0; trial < 24; ++trial) {
    const auto size = static_cast<int>(random.log_uniform(1, 120));
    HostCsr<T> matrix = random_matrix<T>(size, random, {trial % 3 == 0, trial % 2 == 0, true});
    if (trial % 4 == 3) {
      matrix = partly_full<T>(size, 0.2, random);
      draw_dominant_values(matrix, random);
    }
    if (trial % 5 == 0) scale_rows(matrix, random, 2);
    check_facts(neighbours_of(matrix, 3, random), engine);
  }
}

TEST_CASE("It does so for stacks, for rescued systems and for an ill-conditioned matrix") {
  check_facts(different_grids<double>(3, 9, 120), LuEngine::supernodal);
  check_facts(drifted_systems<double>(), each_engine());
  check_facts(batch_of<double>({tridiagonal_matrix<double>(150, -1, 2, -1)}), LuEngine::automatic);
}

TEST_CASE("A singular or undefined matrix gets no plausible figures") {
  const double nan = detail::not_a_number<double>;
  const DeviceSystems<double> device(
      batch_of<double>({full_matrix({{1, 2}, {3, 4}}), full_matrix({{1, 2}, {0, 0}}),
                        full_matrix({{1, 1}, {1, 1}}), full_matrix({{1, nan}, {3, 4}})},
                       {1, 2, 1, 2, 1, 2, 1, 2}));
  auto lu = device.analyse({.engine = each_engine()});
  device.factor_and_solve(lu);
  const Facts<double> before = facts_of(device, lu);
  CHECK(std::abs(before.log_sizes[0] - std::log(2.0)) < 32 * detail::epsilon<double>);
  CHECK(before.signs[0] == -1);
  CHECK(std::isnan(before.log_sizes[2]));
  device.rescue(lu);
  const Facts<double> after = facts_of(device, lu);
  for (const int system : {1, 2}) {
    CHECK(before.conditions[system] == 0);
    CHECK(after.conditions[system] == 0);
    CHECK(after.log_sizes[system] == -detail::infinity<double>);
    CHECK(after.signs[system] == 0);
  }
  CHECK((std::isnan(after.conditions[3]) && std::isnan(after.growths[3]) &&
         std::isnan(after.signs[3])));
}

TEST_CASE("Wilkinson's matrix doubles its last column at each step") {
  constexpr int size = 20;
  std::vector<std::vector<double>> rows(size, std::vector<double>(size));
  SparseLuOptions options{.engine = each_engine()};
  for (int i = 0; i < size; ++i) {
    std::fill_n(rows[i].begin(), i, -1);
    rows[i][i] = rows[i][size - 1] = 1;
    options.permutation.push_back(i);
  }
  const DeviceSystems<double> device(batch_of<double>({full_matrix(rows)}));
  auto lu = device.analyse(options);
  device.factor_and_solve(lu);
  CHECK(facts_of(device, lu).growths[0] == 1 << (size - 1));
}

}  // namespace spikelet::test::lu
