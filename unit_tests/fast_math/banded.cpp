#include <spikelet/banded.hpp>
#include <support/support.hpp>

#include <cmath>
#include <cstring>

namespace spikelet::test::fast_math_banded {

constexpr int rows = 9, count = 33;

/// Each row is (1, -4, diagonal, -4, 1), and b is all ones.
struct Batch {
  std::vector<double> bands, b = std::vector(rows * count, 1.0);

  explicit Batch(double diagonal) {
    for (int row = 0; row < rows * count; ++row)
      bands.insert(bands.end(), {1, -4, diagonal, -4, 1});
  }

  /// Also checks that the factors give the same statuses.
  std::vector<Status> solve(bool periodic) {
    const Exec exec;
    const auto values = to_device(bands), loads = to_device(b);
    const Kokkos::View<double***, Kokkos::LayoutRight, Memory> matrix(values.data(), count, rows,
                                                                      5);
    const Kokkos::View<double**, Kokkos::LayoutRight, Memory> side(loads.data(), count, rows),
        x("x", count, rows);
    BandedSolver solver(exec, {2, 2}, x, {.periodic = periodic, .axis = 1});
    BandedFactors factors(exec, {2, 2}, matrix, x, {.periodic = periodic, .axis = 1});
    factors.solve(exec, side, x);
    solver.solve(exec, matrix, side, x);
    CHECK(to_host(factors.status()) == to_host(solver.status()));
    b = to_host(x);
    return to_host(solver.status());
  }
};

TEST_CASE("banded: NaN and Inf are flagged in any entry") {
  std::vector expected(count, Status::ok);
  expected[0] = Status::not_finite;
  for (const std::uint64_t bits : {0x7ff8000000000000U, 0xfff8000000000000U, 0x7ff0000000000000U}) {
    for (int place = 0; place < 6 * rows; ++place) {
      const int column = (place / 5) + (place % 5) - 2;
      const bool is_corner = place < 5 * rows && (column < 0 || column >= rows);
      Batch batch(20);
      std::memcpy(place < 5 * rows ? &batch.bands[place] : &batch.b[place - (5 * rows)], &bits,
                  sizeof bits);
      CAPTURE(bits, place);
      CHECK(batch.solve(is_corner) == expected);
    }
  }
}

TEST_CASE("banded: graded rows are solved, and singular systems flagged") {
  Batch graded(20);
  for (int row = 0; row < rows * count; ++row) {
    const double scale = std::pow(10.0, 100 - (25 * (row % rows)));
    for (int j = 0; j < 5; ++j) graded.bands[(5 * row) + j] *= scale;
    graded.b[row] = 14 * scale;
  }
  CHECK(graded.solve(true) == std::vector(count, Status::ok));
  // Before its rows are scaled, the condition number is 3.
  for (const double x : graded.b) CHECK(std::abs(x - 1) <= 6 * 32 * detail::epsilon<double>);
  CHECK(Batch(6).solve(true) == std::vector(count, Status::singular));

  Batch zero_column(20);
  for (int s = 0; s < count; ++s) {
    for (int row = 0; row < 3; ++row) zero_column.bands[(5 * ((s * rows) + row)) + 2 - row] = 0;
  }
  CHECK(zero_column.solve(false) == std::vector(count, Status::singular));
}

}  // namespace spikelet::test::fast_math_banded
