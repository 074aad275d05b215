#include <eigen/check.hpp>
#include <eigen/families.hpp>
#include <support/draws.hpp>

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

TEMPLATE_TEST_CASE("eigen: hard families where a GPU has several teams to a matrix", "[eigen]",
                   double, ComplexFloat) {
  if (!on_gpu && !long_run()) SKIP("slow on a CPU: give --draws");
  const auto batch = hard_families<TestType>(600);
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
  const auto single_hermitian = random_batch<ComplexFloat>(1, 515);
  check_pairs(single_hermitian, solve(single_hermitian));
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

TEST_CASE("eigen: the device's size classes give right answers on the host", "[eigen]") {
  for (const int n : {3, 8, 13, 17, 32, 40, 70}) {
    CAPTURE(n);
    auto batch = hard_families<double>(n);
    check_pairs(batch, solve_with_device_classes(batch));
    check_pairs(batch, solve_with_device_classes<LargestClassDriver<double>>(batch));
    for (std::int64_t b = 0; b < batch.count(); b += 5) batch.sizes[b] = static_cast<int>(b % n);
    check_pairs(batch, solve_with_device_classes(batch));
  }
  for (const int n : {270, 513}) {
    const auto batch = random_batch<double>(1, n);
    check_pairs(batch, solve_with_device_classes(batch));
  }
}

TEST_CASE("eigen: vectors stay orthogonal in clusters of any size and width", "[eigen][draws]") {
  for_each_draw(60, [](Random& random) {
    const auto n = static_cast<int>(random.log_uniform(17, 100));
    const auto size = static_cast<int>(random.log_uniform(2, 20));
    const double width = random.coin() ? 0 : std::pow(detail::epsilon<float>, 2.3 * random.unit());
    CAPTURE(n, size, width);
    const auto batch = clustered<double>(n, size, width, random);
    check_pairs(batch, solve_with_device_classes(batch));
    const auto single = clustered<ComplexFloat>(n, size, width, random);
    check_pairs(single, solve(single));
  });
}

TEST_CASE("eigen: bisection leaves only large clusters to QL", "[eigen]") {
  Random random(1);
  const auto status_with_no_sweeps = [&](int size) {
    return solve_with_device_classes(clustered<double>(40, size, 0, random), 0).status[0];
  };
  CHECK(status_with_no_sweeps(1) == Status::ok);
  CHECK(status_with_no_sweeps(2) == Status::ok);
  HostBatch<double> glued(1, 60);
  const auto entry = wilkinson<double>(3, 1e-15);
  for (int i = 0; i < glued.n; ++i) {
    for (int j = 0; j <= i; ++j) glued.set(0, i, j, entry(i, j));
  }
  CHECK(solve_with_device_classes(glued, 0).status[0] == Status::not_converged);
  check_pairs(glued, solve_with_device_classes(glued));
  check_pairs(glued, solve_with_device_classes<LargestClassDriver<double>>(glued));
}

}  // namespace spikelet::test::eigen
