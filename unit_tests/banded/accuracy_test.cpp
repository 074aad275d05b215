// What ok promises, on the matrices that strain it.
#include <banded/cases.hpp>

#include <numbers>

namespace spikelet::test::banded {
namespace {

/// Enough for a GPU's quick kernels, in a number that fills no team evenly.
int batch_for(const Form& form) { return form.diagonals() * form.size() > 15 ? 9 : 34; }

/// Calls `body(problem, way, random)` with an unfilled batch of each typical form. It has an even
/// number of block rows, or a zero diagonal would make it singular.
template <class T, class Body>
void for_each_form(int rows, const Body& body) {
  Random random(rows);
  for (const Form& form : typical_forms()) {
    for (const Way way : both_ways) {
      Case<T> problem{form, rows / form.size() / 2 * 2, batch_for(form), false, draw_op(random)};
      CAPTURE(form, way.keeps_factors, problem.op);
      body(problem, way, random);
    }
  }
}

/// The geometric mean over the systems of the largest error of an unknown over its `scale`. In one
/// ill-conditioned system, either of two solvers may be lucky by any factor.
template <class T>
double mean_error(const std::vector<T>& found, const std::vector<T>& x, int rows,
                  const std::vector<double>& scale) {
  double logarithms = 0;
  for (std::size_t first = 0; first < x.size(); first += rows) {
    double error = detail::epsilon<T>;
    for (int i = 0; i < rows; ++i) {
      error = std::max(error, Kokkos::abs(found[first + i] - x[first + i]) / scale[i]);
    }
    logarithms += std::log(error);
  }
  return std::exp(logarithms * rows / static_cast<double>(x.size()));
}

template <class T>
double mean_error_of_lapack(const Case<T>& problem, const std::vector<T>& x) {
  std::vector<T> found;
  for (int s = 0; s < problem.systems; ++s) {
    for (const T& value : problem.solve_by_lapack(s)) found.push_back(value);
  }
  return mean_error(found, x, problem.rows(), std::vector(problem.rows(), 1.0));
}

TEMPLATE_TEST_CASE("diagonals, and whole diagonal blocks, from zero to huge", "", double,
                   ComplexDouble) {
  for (const double factor : {0.0, 1e-8, 1e8}) {
    CAPTURE(factor);
    for_each_form<TestType>(96, [&](auto& problem, Way way, Random& random) {
      const int n = problem.form.size();
      problem.set_matrix([&](int row, int column, int) {
        return random.uniform<TestType>() * (row / n == column / n ? factor : 1.0);
      });
      const auto x = random.vector<TestType>(std::ssize(problem.b));
      problem.set_solution(x);
      const auto solved = solve_on_any_kernel(problem, way, random);
      check_all_ok(problem, solved);
      CHECK(mean_error(solved.x, x, problem.rows(), std::vector(96, 1.0)) <=
            10 * mean_error_of_lapack(problem, x));
    });
  }
}

TEMPLATE_TEST_CASE("rows or columns of very unlike scale cost no accuracy", "", float, double) {
  using T = TestType;
  constexpr int rows = 48;
  const double decades = sizeof(T) == 4 ? 24 : 200;
  for (const bool scales_rows : {true, false}) {
    for (const double shift : {0, 2}) {
      for (const int pattern : {0, 1, 2}) {
        CAPTURE(scales_rows, shift, pattern);
        for_each_form<T>(rows, [&](Case<T>& problem, Way way, Random& random) {
          problem.fill(random, shift);
          std::vector<T> x = random.vector<T>(std::ssize(problem.b));
          problem.set_solution(x);
          const double unscaled = mean_error_of_lapack(problem, x);

          // Jumps at random, a ramp, and one that stands out.
          std::vector<double> scale(rows, 1), x_scale(rows, 1);
          for (int i = 0; i < rows; ++i) {
            const double place[] = {random.unit(), double(i) / rows, i == rows / 3 ? 1 : 0.5};
            scale[i] = std::pow(10, decades * (place[pattern] - 0.5));
            if (!scales_rows) x_scale[i] = 1 / scale[i];
          }
          for (int s = 0; s < problem.systems; ++s) {
            problem.each_entry(s, [&](int row, int column, int place) {
              problem.matrix[place] *=
                  scale[scales_rows == (problem.op == Op::plain) ? row : column];
            });
            for (int i = 0; i < problem.rows(); ++i) x[(s * problem.rows()) + i] *= x_scale[i];
          }
          problem.set_solution(x);
          const auto solved = solve_on_any_kernel(problem, way, random);
          check_all_ok(problem, solved);
          CHECK(mean_error(solved.x, x, problem.rows(), x_scale) <= 10 * unscaled);
        });
      }
    }
  }
}

TEST_CASE("whole matrices near the ends of the range") {
  for (const double scale : {1e-300, 1e300}) {
    for_each_form<double>(32, [&](auto& problem, Way way, Random& random) {
      problem.set_matrix([&](int, int, int) { return scale * random.uniform(); });
      problem.set_solution(random.vector(std::ssize(problem.b)));
      check_all_ok(problem, solve_on_any_kernel(problem, way, random));
    });
  }
}

TEST_CASE("long lines of constant coefficients keep the bound") {
  using Stencil = std::array<double, 5>;
  Random random(1);
  // Biharmonic, Helmholtz, a central first derivative, and drawn ones that are symmetric.
  std::vector<Stencil> stencils{{1, -4, 6.001, -4, 1}, {-1, 16, -20, 16, -1}, {1, -8, 0.01, 8, -1}};
  for (int k = 0; k < 10; ++k) {
    const double far = random.uniform(), near = random.uniform();
    stencils.push_back({far, near, random.uniform(), near, far});
  }
  for (const Stencil& stencil : stencils) {
    for (const bool periodic : {false, true}) {
      CAPTURE(stencil, periodic);
      const bool is_quick = &stencil == &stencils[1] && !periodic;
      Case<double> problem{{{2, 2}, 0, periodic}, 4000, is_quick ? 32 : 1, false, draw_op(random)};
      problem.fill(random);
      problem.set_matrix([&](int, int, int k) { return stencil[k + 2]; });
      for (const Way way : both_ways) {
        check_all_ok(problem, solve(problem, way, random));
        check_all_ok(problem, solve<double, DeviceKernels>(problem, way, random));
      }
    }
  }
}

TEST_CASE("a periodic matrix whose corner makes gbsv's pivots grow is solved") {
  // Wright's multiple shooting matrix.
  const double step[2][2] = {{0.994, 0.29}, {0.29, 0.994}};
  Random random(1);
  Case<double> problem{blocks(2, true), 200, 3};
  problem.fill(random);
  problem.set_matrix([&](int row, int column, int k) {
    if (k + (row % 2) >= 0) return k == 0 ? 1.0 : 0.0;
    return row < 2 ? double(row == column % 2) : -step[row % 2][column % 2];
  });
  for (const Way way : both_ways) check_all_ok(problem, solve_on_any_kernel(problem, way, random));
  CHECK(problem.backward_error(0, problem.solve_by_lapack(0)) > steps::error_bound);
}

TEST_CASE("growth is flagged") {
  // Each diagonal block is Wilkinson's matrix, whose last column doubles in each step.
  constexpr int n = 16;
  Random random(1);
  Case<double> problem{blocks(n), 3, 2};
  problem.fill(random);
  problem.set_matrix([&](int row, int column, int) {
    if (row / n != column / n) return 0.0;
    if (column == row || column % n == n - 1) return 1.0;
    return column < row ? -0.99 : 0.0;
  });
  for (const Way way : both_ways) {
    CHECK(solve_on_any_kernel(problem, way, random).statuses == std::vector(2, Status::inaccurate));
  }
}

TEMPLATE_TEST_CASE("singular systems are never ok", "", float, double, ComplexFloat) {
  using T = TestType;
  // A zero row, a zero column, rows that sum to zero, columns that do, and a drawn null vector.
  for (const int kind : {0, 1, 2, 3, 4}) {
    CAPTURE(kind);
    for_each_form<T>(96, [&](Case<T>& problem, Way way, Random& random) {
      problem.op = Op::plain;
      problem.b.assign(problem.b.size(), T(1));
      std::vector<double> null(problem.rows(), 1);
      if (kind == 4) std::generate(null.begin(), null.end(), [&] { return 1 + random.unit(); });
      problem.set_matrix([&](int row, int column, int k) {
        return (kind == 0 ? row : column) == 17 && kind < 2 ? 0
                                                            : (k == 0 ? 50 : -1 - random.unit());
      });
      for (int s = 0; s < problem.systems && kind >= 2; ++s) {
        std::vector<double> sums(problem.rows());
        problem.each_entry(s, [&](int row, int column, int place) {
          if (row == column) return;
          sums[kind == 3 ? column : row] += detail::real_part(problem.matrix[place]) * null[column];
        });
        problem.each_entry(s, [&](int row, int column, int place) {
          if (row == column) problem.matrix[place] = T(-sums[row] / null[row]);
        });
      }
      CHECK(solve_on_any_kernel(problem, way, random).statuses ==
            std::vector(problem.systems, Status::singular));
    });
  }
}

TEST_CASE("check_condition = false lets inverse iteration have its x") {
  constexpr int rows = 50;
  const double eigenvalue = 2 - (2 * std::cos(std::numbers::pi / (rows + 1)));
  Random random(1);
  Case<double> problem{{{2, 2}}, rows, 34};
  problem.set_matrix(
      [&](int, int, int k) { return k == 0 ? 2 - eigenvalue : (k * k == 1 ? -1 : 0); });
  problem.b.assign(problem.b.size(), 1);
  for (const bool keeps_factors : {false, true}) {
    for (const Op op : {Op::plain, Op::transposed}) {
      problem.op = op;
      CHECK(solve_on_any_kernel(problem, {keeps_factors}, random).statuses ==
            std::vector(34, Status::singular));
      check_all_ok(problem, solve_on_any_kernel(problem, {keeps_factors, false}, random));
    }
  }
}

TEST_CASE("a system with scaled columns leaves its neighbours as they would be") {
  for_each_form<double>(48, [&](Case<double>& problem, Way way, Random& random) {
    problem.fill(random);
    Random same = random;
    const auto alone = solve_on_any_kernel(problem, way, same);
    problem.each_entry(0, [&](int row, int column, int place) {
      if ((problem.op == Op::plain ? column : row) == 20) problem.matrix[place] *= 1e30;
    });
    const auto solved = solve_on_any_kernel(problem, way, random);
    check_all_ok(problem, solved);
    CHECK(std::equal(solved.x.begin() + problem.rows(), solved.x.end(),
                     alone.x.begin() + problem.rows()));
  });
}

}  // namespace
}  // namespace spikelet::test::banded
