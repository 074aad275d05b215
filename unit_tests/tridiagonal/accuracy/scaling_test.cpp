// Scaled rows or columns cost no digits that LAPACK keeps.
#include <tridiagonal/other_forms.hpp>

namespace spikelet::test::tridiagonal {
namespace {

/// The largest distance from 1 of any unknown, once multiplied by its column's scale.
template <class T>
double distance_from_ones(const std::vector<T>& x, const std::vector<double>& column_scales) {
  double worst = detail::epsilon<T>;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const long double scale = column_scales[i % column_scales.size()];
    const auto error = static_cast<double>(std::abs((widen(x[i]) * scale) - 1.0L));
    if (!(error <= worst)) worst = std::isnan(error) ? detail::infinity<double> : error;
  }
  return worst;
}

template <class T>
std::vector<T> by_lapack(Systems<T> one) {
  lapack_solve(one.rows, 1, one.lower.data(), one.diag.data(), one.upper.data(), one.b.data());
  return one.b;
}

template <class T>
Systems<T> solved_by_ones(Systems<T> one) {
  one.lower.front() = one.upper.back() = T(0);
  for (std::int64_t i = 0; i < one.rows; ++i) one.b[i] = one.lower[i] + one.diag[i] + one.upper[i];
  return one;
}

/// Within 100 times LAPACK's error. A dominant matrix must match its error before the scaling,
/// which it does not itself do when rows rise.
template <class T>
void check_scaled(const Systems<T>& matrix, bool is_dominant, Random& random) {
  const Systems<T> plain = solved_by_ones(matrix);
  const double unscaled = distance_from_ones(by_lapack(plain), {1});
  int kind = 0;
  for (const auto& scales : gradings(plain.rows, safe_decades<T>, random)) {
    for (const Side side : {Side::rows, Side::columns}) {
      CAPTURE(kind, side, is_dominant);
      const Systems<T> one = scaled(plain, side, scales);
      const auto column_scales = side == Side::columns ? scales : std::vector{1.0};
      const double lapack =
          is_dominant ? unscaled
                      : std::max(unscaled, distance_from_ones(by_lapack(one), column_scales));
      for (const Pivoting pivoting : all_pivotings) {
        if (pivoting != Pivoting::partial && !(is_dominant && side == Side::rows)) continue;
        on_every_path(one, {pivoting}, [&](const Solved<T>& solved) {
          CHECK(distance_from_ones(solved.x, column_scales) <= 100 * lapack);
        });
      }
    }
    ++kind;
  }
}

}  // namespace

TEMPLATE_TEST_CASE("tridiagonal: graded rows and columns", "[tridiagonal]", double, float,
                   ComplexDouble) {
  Random random(1);
  for (const std::int64_t rows : {2, 7, 20, 32, 100, 500, 1100}) {
    check_scaled(constant_system<TestType>(rows, -1, 4, -1), true, random);
    check_scaled(constant_system<TestType>(rows, -1.7, 2.3, -0.3), true, random);
    check_scaled(dominant_systems<TestType>(rows, 1, 1), true, random);
    check_scaled(random_systems<TestType>(rows, 1, 1), false, random);
  }
}

TEST_CASE("tridiagonal: factors of scaled and of hard rings", "[tridiagonal]") {
  Random random(3);
  const How how{{.periodic = true}};
  for (int set = 0; set < 100; ++set) {
    const std::int64_t rows = random.log_uniform(2, 1000);
    const double diag = random.one_of({1e-8, 2 * random.uniform(), 2 * random.uniform()});
    const auto hard =
        constant_system<double>(rows, 1, diag, random.one_of({-1.0, 1.0, random.uniform()}));
    check_solved(hard, solve_factored(hard, how), how);

    auto plain = dominant_systems<double>(rows, 1, 1);
    for (std::int64_t i = 0; i < rows; ++i)
      plain.b[i] = plain.lower[i] + plain.diag[i] + plain.upper[i];
    const auto scales = gradings(rows, safe_decades<double>, random)[set % 5];
    CAPTURE(set, rows);
    // The condition number is at most 7 before the scaling.
    CHECK(distance_from_ones(solve_factored(scaled(plain, Side::rows, scales), how).x, {1}) <=
          14 * bound<double>);
    CHECK(distance_from_ones(solve_factored(scaled(plain, Side::columns, scales), how).x, scales) <=
          14 * bound<double>);
  }
}

TEST_CASE("tridiagonal: scaled hard families keep the bound", "[tridiagonal]") {
  Random random(2);
  for (int set = 0; set < 150; ++set) {
    const std::int64_t rows = random.between(2, 200);
    const double diag = random.one_of({0.0, 1e-8, random.uniform(), random.uniform()});
    const auto plain = set % 3 == 0
                           ? random_systems<double>(rows, 1, 1, set)
                           : constant_system<double>(rows, 1, diag, random.one_of({-1, 1}));
    for (const auto& scales : gradings(rows, random.one_of({8, 40, 200}), random)) {
      for (const Side side : {Side::rows, Side::columns}) {
        const auto one = scaled(plain, side, scales);
        for (const auto& solved : {solve(one), solve<double, GpuShapes>(one)}) {
          CAPTURE(set, rows, side, diag);
          // A zero diagonal of odd length is singular.
          if (diag == 0 && rows % 2 == 1) continue;
          check_solved(one, solved);
        }
      }
    }
  }
}

}  // namespace spikelet::test::tridiagonal
