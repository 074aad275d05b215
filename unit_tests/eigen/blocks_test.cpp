// Each block of a matrix is solved at its own scale.
#include <eigen/blocks.hpp>

namespace spikelet::test::eigen {

TEMPLATE_TEST_CASE("eigen: each block has its own scale, wherever its rows are", "[eigen][small]",
                   float, double, ComplexFloat, ComplexDouble) {
  for (const int n : {3, 7, 12, 29, 66}) {
    CAPTURE(n);
    const auto blocks = scaled_blocks<TestType>(n, true);
    blocks.check(solve(blocks.batch));
  }
}

TEST_CASE("eigen: the device's size classes keep each block's scale", "[eigen]") {
  for (const int n : {18, 45, 75}) {
    CAPTURE(n);
    const auto blocks = scaled_blocks<double>(n, true);
    blocks.check(solve_with_device_classes(blocks.batch));
  }
}

TEMPLATE_TEST_CASE("eigen: the three steps keep each block's scale", "[eigen]", float, double,
                   ComplexDouble) {
  for (const int n : {3, 14, 66}) {
    CAPTURE(n);
    const auto blocks = scaled_blocks<TestType>(n, false);
    blocks.check(solve_in_steps(blocks.batch));
    const auto scattered = scaled_blocks<TestType>(n, true).batch;
    check_pairs(scattered, solve_in_steps(scattered));
  }
}

// With a coupling of 1 the penalty moves the other eigenvalues by 1 / penalty: under rounding.
TEMPLATE_TEST_CASE("eigen: [[2, 1], [1, 2]] keeps 1 and 3 beside a penalty row", "[eigen][small]",
                   float, double) {
  using T = TestType;
  const auto check = [](const Eigenpairs<T>& pairs, T penalty) {
    CHECK(distance_of_values(pairs.values.data(), {1, 3}) < error_bound);
    CHECK(pairs.values[2] == penalty);
  };
  for (const T penalty : {T(1e17), T(1e30), detail::largest_finite<T>}) {
    for (const T coupling : {T(0), T(1)}) {
      for (const int row : {0, 1, 2}) {
        CAPTURE(penalty, coupling, row);
        HostBatch<T> batch(1, 3);
        batch.entries = {2, 1, 1, 1, 2, 1, 1, 1, 2};
        for (int j = 0; j < 3; ++j) {
          batch.set(0, row, j, j == row ? penalty : std::abs(j - row) == 1 ? coupling : 0);
        }
        check(solve(batch), penalty);
        if (row != 1 && coupling == 0) check(solve_in_steps(batch), penalty);
        if (row == 1) continue;
        const DeviceBatch<T> x(batch);
        const auto d = to_device(std::vector{batch(0, 0, 0), batch(0, 1, 1), batch(0, 2, 2)});
        const auto e = to_device(std::vector{batch(0, 1, 0), batch(0, 2, 1)});
        solver_for(batch).tridiagonal_ql(Exec(), ValuesView<T>(d.data(), 1, 3),
                                         ValuesView<T>(e.data(), 1, 2), x.w, x.status);
        check(x.pairs(), penalty);
      }
    }
  }
}

TEST_CASE("eigen: a block that overflows is flagged beside one that just fits", "[eigen]") {
  constexpr double most = detail::largest_finite<double>;
  HostBatch<double> batch(1, 3);
  batch.entries = {most, most, 0, most, most, 0, 0, 0, most};
  CHECK(solve(batch).status[0] == Status::not_finite);
}

}  // namespace spikelet::test::eigen
