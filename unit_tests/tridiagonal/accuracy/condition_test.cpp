// Singular systems are flagged on every path, and regular ones are not, however they are scaled.
#include <tridiagonal/other_forms.hpp>

namespace spikelet::test::tridiagonal {
namespace {

template <class T>
void check_status(const Systems<T>& one, Status expected, const TridiagonalOptions& options = {}) {
  on_every_path(one, options, [&](const Solved<T>& solved) {
    CHECK(solved.statuses == std::vector(solved.statuses.size(), expected));
  });
}

/// A chain or a ring of springs with no support, whose stiffness varies by `spread` about 1.
template <class T>
Systems<T> free_springs(std::int64_t rows, bool periodic, double spread, Random& random) {
  Systems<T> one = constant_system<T>(rows, 0, 0, 0);
  for (std::int64_t i = periodic ? 0 : 1; i < rows; ++i) {
    one.lower[i] = one.upper[(i + rows - 1) % rows] =
        T(static_cast<RealOf<T>>(-1 + (spread * random.uniform())));
  }
  for (std::int64_t i = 0; i < rows; ++i) one.diag[i] = -(one.lower[i] + one.upper[i]);
  return one;
}

template <class T>
Systems<T> with_point_load(Systems<T> one, std::int64_t row) {
  for (std::int64_t i = 0; i < one.rows; ++i) one.b[i] = T(i == row ? 1 : 0);
  return one;
}

}  // namespace

TEMPLATE_TEST_CASE("tridiagonal: a Laplacian with no support is singular", "[tridiagonal]", double,
                   float, ComplexDouble) {
  Random random(1);
  for (const std::int64_t rows : {2, 5, 16, 64, 100, 256, 1100, 4200}) {
    for (const bool periodic : {false, true}) {
      for (const double spread : {0.0, 0.7}) {
        CAPTURE(spread);
        const auto one = free_springs<TestType>(rows, periodic, spread, random);
        for (const Pivoting pivoting : all_pivotings)
          check_status(one, Status::singular, {pivoting, periodic});
        check_status(with_point_load(one, rows / 3), Status::singular, {.periodic = periodic});
        const auto scales = gradings(rows, safe_decades<TestType> / 4, random)[random.below(5)];
        for (const Side side : {Side::rows, Side::columns}) {
          CAPTURE(side);
          check_status(scaled(one, side, scales), Status::singular, {.periodic = periodic});
        }
      }
    }
  }
}

TEST_CASE("tridiagonal: a ring of one row can be singular", "[tridiagonal]") {
  check_status(constant_system<double>(1, -0.1, 0.3, -0.2), Status::singular, {.periodic = true});
}

TEST_CASE("tridiagonal: a singular stretch is found in a regular system", "[tridiagonal]") {
  Random random(2);
  for (const std::int64_t length : {4, 11, 300}) {
    for (const std::int64_t start : {0, 2, 13, 1020}) {
      CAPTURE(length, start);
      auto one = constant_system<double>(start + length + 40, -1, 4, -1);
      const auto stretch = free_springs<double>(length, false, 0.5, random);
      std::ranges::copy(stretch.lower, one.lower.begin() + start);
      std::ranges::copy(stretch.diag, one.diag.begin() + start);
      std::ranges::copy(stretch.upper, one.upper.begin() + start);
      check_status(one, Status::singular);
    }
  }
}

TEST_CASE("tridiagonal: inverse iteration gets its vector", "[tridiagonal]") {
  constexpr std::int64_t rows = 100;
  auto one = constant_system<double>(rows, -1, 2, -1);
  one.diag.front() = 1 + (8 * detail::epsilon<double>);
  one.diag.back() = 1;
  for (const bool check_condition : {false, true}) {
    on_every_path(one, {.check_condition = check_condition}, [&](const Solved<double>& solved) {
      CHECK(solved.statuses[0] == (check_condition ? Status::singular : Status::ok));
      // The null vector is constant, and the next eigenvalue is about 10 / rows^2.
      const auto [least, most] = std::minmax_element(solved.x.begin(), solved.x.begin() + rows);
      CHECK(*most - *least < rows * rows * bound<double> * std::abs(*most));
    });
  }
}

TEMPLATE_TEST_CASE("tridiagonal: bad scaling is not singularity", "[tridiagonal]", double, float) {
  using T = TestType;
  Random random(3);
  for (const std::int64_t rows : {1, 20, 100, 1100}) {
    const auto plain = constant_system<T>(rows, -1, 4, -1);
    for (const std::int64_t loaded : {std::int64_t{-1}, std::int64_t{0}, rows / 2, rows - 1}) {
      CAPTURE(loaded);
      const auto one = with_point_load(plain, loaded);
      for (const auto& scales : gradings(rows, safe_decades<T>, random)) {
        check_status(scaled(one, Side::rows, scales), Status::ok);
        check_status(scaled(one, Side::columns, scales), Status::ok);
      }
    }
    for (const double sign : {-1, 1}) {
      const std::vector scales(rows, std::pow(10.0, sign * safe_decades<T>));
      check_status(scaled(plain, Side::rows, scales), Status::ok);
      check_status(scaled(plain, Side::columns, scales), Status::ok);
    }
    for (const T held_at : {T(0), T(3)}) {
      auto penalised = constant_system<T>(rows, -1, 2, -1);
      for (const std::int64_t row : {std::int64_t{0}, rows / 2, rows - 1}) {
        penalised.diag[row] = T(1e30);
        penalised.b[row] = T(1e30) * held_at;
      }
      for (const Pivoting pivoting : all_pivotings) check_status(penalised, Status::ok, {pivoting});
    }
  }
}

TEST_CASE("tridiagonal: Poisson's matrix is regular while it keeps a digit", "[tridiagonal]") {
  check_status(constant_system<float>(1000, -1, 2, -1), Status::ok);
  constexpr std::int64_t rows = 1 << 24;
  const auto all = [](double value) {
    const auto values = detail::allocate<double>(Exec(), "values", rows);
    Kokkos::deep_copy(values, value);
    return values;
  };
  const auto beside = all(-1);
  const auto x = all(1);
  CHECK_NOTHROW(solve_tridiagonal(Exec(), beside, all(2), beside, x, x));
}

}  // namespace spikelet::test::tridiagonal
