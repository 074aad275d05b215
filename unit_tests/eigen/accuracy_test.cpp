#include <eigen/check.hpp>
#include <eigen/families.hpp>

namespace spikelet::test::eigen {

TEMPLATE_TEST_CASE("eigen: hard families meet LAPACK's measures and its eigenvalues", "[eigen]",
                   float, double, ComplexFloat, ComplexDouble) {
  for (const int n : {1, 2, 3, 4, 5, 8, 9, 16, 17, 31, 32, 33, 64, 65}) {
    CAPTURE(n);
    const auto batch = hard_families<TestType>(n);
    const auto pairs = solve(batch);
    check_pairs(batch, pairs);

    const DeviceBatch<TestType> device(batch);
    symmetric_eigenvalues(Exec(), device.a, device.w, device.status);
    const auto values = to_host(device.w);
    CHECK(values == pairs.values);
    for (std::int64_t b = 0; b < batch.count(); ++b) {
      CAPTURE(b);
      CHECK(distance_of_values(&values[b * n], lapack_values(batch, b)) < error_bound);
    }
  }
}

TEST_CASE("eigen: hard families at n = 128", "[eigen]") {
  const auto batch = hard_families<double>(128);
  check_pairs(batch, solve(batch));
}

TEST_CASE("eigen: large matrices", "[eigen]") {
  for (const int n : {256, 257, 515}) {
    const auto batch = random_batch<double>(2, n);
    check_pairs(batch, solve(batch));
  }
  const auto single = random_batch<float>(2, 515);
  check_pairs(single, solve(single));
  const auto hermitian = random_batch<ComplexDouble>(2, 291);
  check_pairs(hermitian, solve(hermitian));
}

TEST_CASE("eigen: the error measure sees a wrong value and a wrong vector", "[eigen]") {
  for (const int n : {5, largest_measured_by_column + 1}) {
    const auto batch = random_batch<double>(1, n);
    const auto pairs = solve(batch);
    auto wrong = pairs;
    wrong.values[3] += 1e-8;
    CHECK(eigen_error(batch, wrong, 0) > error_bound);
    wrong = pairs;
    for (int i = 0; i < n; ++i) wrong.vectors[i] *= 1 + 1e-9;
    CHECK(eigen_error(batch, wrong, 0) > error_bound);
  }
}

// A device build runs these shapes in every other test.
TEST_CASE("eigen: the device's size classes give right answers on the host", "[eigen]") {
  const auto check = [](const HostBatch<double>& batch) {
    const std::vector<std::int64_t> sizes(batch.sizes.begin(), batch.sizes.end());
    const DeviceClassesDriver driver("test", Exec(), sizes, batch.n, {});
    const DeviceBatch<double> device(batch);
    const auto vectors = detail::as_output<3>(device.v);
    driver.solve(Exec(), detail::as_input<3>(device.a), detail::as_output<2>(device.w), &vectors,
                 detail::as_output<1>(device.status));
    check_pairs(batch, device.pairs());
  };
  for (const int n : {3, 8, 13, 32, 40, 70}) {
    auto batch = hard_families<double>(n);
    for (std::int64_t b = 0; b < batch.count(); b += 5) batch.sizes[b] = static_cast<int>(b % n);
    check(batch);
  }
  check(random_batch<double>(1, 270));
}

}  // namespace spikelet::test::eigen
