// Batches: mixed sizes, failures, and what one matrix may do to another.
#include <eigen/check.hpp>
#include <eigen/families.hpp>

namespace spikelet::test::eigen {

TEMPLATE_TEST_CASE("eigen: sizes may differ, and nothing outside them is touched", "[eigen][small]",
                   float, double, ComplexDouble) {
  using T = TestType;
  for (const int n : {4, 7, 15, 30, 45, 67}) {
    CAPTURE(n);
    auto batch = random_batch<T>(19, n);
    Random random(n);
    for (std::int64_t b = 0; b < batch.count(); ++b) {
      batch.sizes[b] = b == 0 ? n : b == 1 ? 0 : static_cast<int>(random.below(n + 1));
      for (int i = batch.sizes[b]; i < n; ++i) {
        for (int j = 0; j <= i; ++j) batch.set(b, i, j, T(detail::not_a_number<T>));
      }
    }
    const DeviceBatch<T> device(batch);
    Kokkos::deep_copy(device.vectors, T(7));
    Kokkos::deep_copy(device.w, 7);
    const auto solver = solver_for(batch);
    solver.solve(Exec(), device.a, device.w, device.v, device.status);
    const auto pairs = device.pairs();
    check_pairs(batch, pairs);

    std::int64_t spare_values = 0;
    std::int64_t spare_entries = 0;
    for (const int size : batch.sizes) {
      spare_values += n - size;
      spare_entries += (n * n) - (size * size);
    }
    CHECK(std::count(pairs.values.begin(), pairs.values.end(), 7) == spare_values);
    CHECK(std::count(pairs.vectors.begin(), pairs.vectors.end(), T(7)) == spare_entries);
  }
}

TEMPLATE_TEST_CASE("eigen: a matrix's bits do not depend on its neighbours", "[eigen]", float,
                   double, ComplexDouble) {
  using T = TestType;
  for (const int n : {3, 8, 14, 27, 67}) {
    auto batch = hard_families<T>(n);
    for (std::int64_t b = 1; b < batch.count(); b += 4)
      batch.sizes[b] = n - 1 - static_cast<int>(b % 3);
    const auto together = solve(batch);
    for (const int parity : {0, 1}) {
      auto other = batch;
      for (std::int64_t b = 1 - parity; b < batch.count(); b += 2) {
        other.sizes[b] = b < 2 ? n : 1;
        for (int i = 0; i < n; ++i) other.set(b, i, 0, T(0.25F * static_cast<float>(i)));
      }
      const auto apart = solve(other);
      for (std::int64_t b = parity; b < batch.count(); b += 2) {
        CAPTURE(n, b);
        CHECK(same_bits(together.values, apart.values, b, n));
        CHECK(same_bits(together.vectors, apart.vectors, b, n * n));
      }
    }
  }
}

// On a GPU this many fill the card, so teams are their largest, and run in convoys.
TEMPLATE_TEST_CASE("eigen: hard families in a crowd keep their bits beside any neighbour",
                   "[eigen]", float, double, ComplexFloat) {
  using T = TestType;
  const std::int64_t count = on_gpu ? (Exec().concurrency() / 48) + 3 : 60;
  for (const int n : {11, 19, 37}) {
    Random random(n);
    const auto originals = hard_families<T>(n);
    const Metrics<T> metrics(definite_like(originals, 30, random));
    const std::int64_t kinds = originals.count();
    std::vector<std::int64_t> picks(count);
    for (std::int64_t b = 0; b < count; ++b) picks[b] = b < kinds ? b : random.below(kinds);
    const auto crowd_of = [&](const HostBatch<T>& few) {
      HostBatch<T> crowd(count, n);
      for (std::int64_t b = 0; b < count; ++b)
        std::copy_n(&few(picks[b], 0, 0), n * n, &crowd(b, 0, 0));
      return crowd;
    };
    const auto check_crowd = [&](Eigenpairs<T> pairs, const Metrics<T>* given) {
      CAPTURE(n, given != nullptr);
      std::int64_t copies_differ = 0;
      for (std::int64_t b = kinds; b < count; ++b) {
        const bool is_same =
            same_bits(&pairs.values[b * n], &pairs.values[picks[b] * n], n) &&
            same_bits(&pairs.vectors[b * n * n], &pairs.vectors[picks[b] * n * n], n * n);
        if (!is_same || pairs.status[b] != Status::ok) ++copies_differ;
      }
      CHECK(copies_differ == 0);
      pairs.values.resize(kinds * n);
      pairs.vectors.resize(kinds * n * n);
      check_pairs(originals, pairs, given);
    };
    DeviceBatch<T> x(crowd_of(originals));
    symmetric_eigen(Exec(), x.a, x.w, x.v, x.status);
    check_crowd(x.pairs(), nullptr);
    x.set_metrics(to_device(crowd_of(metrics.batch).entries));
    generalized_eigen(Exec(), x.a, x.metrics, x.w, x.v, x.status);
    check_crowd(x.pairs(), &metrics);
  }
}

TEMPLATE_TEST_CASE("eigen: NaN, Inf and overflow are flagged, and spoil no neighbour",
                   "[eigen][small]", float, double, ComplexFloat, ComplexDouble) {
  using T = TestType;
  for (const int n : {2, 8, 16, 32, 35, 66}) {
    const auto clean = random_batch<T>(11, n);
    auto batch = clean;
    batch(1, n - 1, 0) = T(detail::not_a_number<T>);
    batch(4, 1, 1) = T(-detail::infinity<T>);
    if constexpr (detail::is_complex<T>) batch(4, 1, 1) = T(1);
    if constexpr (detail::is_complex<T>) batch(4, 1, 0) = T(0, detail::infinity<T>);
    std::fill_n(&batch(7, 0, 0), n * n, T(detail::largest_finite<T>));
    std::fill_n(&batch(10, 0, 0), n * n, T(detail::not_a_number<T>));
    const auto expected = solve(clean);
    const auto pairs = solve(batch);
    for (std::int64_t b = 0; b < batch.count(); ++b) {
      CAPTURE(n, b);
      if (b % 3 == 1) {
        CHECK(pairs.status[b] == Status::not_finite);
        CHECK(all_nan(pairs.values, b, n));
        CHECK(all_nan(pairs.vectors, b, n * n));
      } else {
        CHECK(pairs.status[b] == Status::ok);
        CHECK(same_bits(pairs.values, expected.values, b, n));
        CHECK(same_bits(pairs.vectors, expected.vectors, b, n * n));
      }
    }
  }
}

TEST_CASE("eigen: a matrix that runs out of sweeps is not converged", "[eigen]") {
  // A device runs QL on these sizes, whatever their spectrum.
  for (const int n : {12, on_gpu ? 16 : 68}) {
    HostBatch<double> batch = random_batch<double>(2, n);
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < i; ++j) batch.set(1, i, j, 0);
    }
    const DeviceBatch<double> device(batch);
    detail::eigen::Driver<double, Exec> driver("test", Exec(), 2, n, {});
    driver.set_sweep_limit(3);
    driver.solve(Exec(), detail::as_input<3>(device.a), detail::as_output<2>(device.w), nullptr,
                 detail::as_output<1>(device.status));
    const auto pairs = device.pairs();
    CHECK(pairs.status == std::vector{Status::not_converged, Status::ok});
    CHECK(all_nan(pairs.values, 0, n));
    CHECK(distance_of_values(&pairs.values[n], lapack_values(batch, 1)) < error_bound);
  }
}

TEST_CASE("eigen: three million matrices", "[eigen]") {
  const auto batch = random_batch<float>(3'000'001, 2);
  const auto pairs = solve(batch);
  std::int64_t wrong = 0;
  for (std::int64_t b = 0; b < batch.count(); ++b) {
    const double mean = (double{batch(b, 0, 0)} + batch(b, 1, 1)) / 2;
    const double radius = std::hypot(batch(b, 0, 0) - mean, double{batch(b, 1, 0)});
    const double bound = error_bound * 2 * detail::epsilon<float> * (std::abs(mean) + radius);
    const bool right = std::abs(pairs.values[2 * b] - (mean - radius)) <= bound &&
                       std::abs(pairs.values[(2 * b) + 1] - (mean + radius)) <= bound;
    if (!right || pairs.status[b] != Status::ok) ++wrong;
  }
  CHECK(wrong == 0);
  CHECK(eigen_error(batch, pairs, batch.count() - 1) < error_bound);
}

}  // namespace spikelet::test::eigen
