// The forms that run inside a caller's kernel, and open slabs joined by `solve_shares`.
#include <tridiagonal/other_forms.hpp>

namespace spikelet::test::tridiagonal {

TEST_CASE("tridiagonal: inside a thread and inside a team", "[tridiagonal][sanitize]") {
  for (const bool in_team : {false, true}) {
    for (const std::int64_t rows : {0, 1, 2, 9, 64, 601}) {
      for (const Pivoting pivoting : all_pivotings) {
        const auto systems = systems_for<double>(pivoting, rows, 3, 3);
        for (const How& how : {How{{pivoting}}, How{{pivoting, true}, Op::transposed}}) {
          check_solved(systems, solve_in_kernel(systems, how, in_team), how);
          check_solved(systems, solve_in_kernel(systems, how, in_team, true), how);
        }
      }
    }
    auto systems = random_systems<double>(40, 3, 3);
    std::fill_n(systems.diag.begin(), 40, 1e-8);
    systems.lower[50] = systems.diag[50] = systems.upper[50] = 0;
    systems.b.back() = detail::not_a_number<double>;
    CHECK(solve_in_kernel(systems, {{Pivoting::none}}, in_team).statuses ==
          std::vector{Status::inaccurate, Status::singular, Status::not_finite});
  }
}

TEST_CASE("tridiagonal: open slabs of any size make up a system", "[tridiagonal]") {
  const std::vector<std::vector<std::int64_t>> cuts = {{0, 1},
                                                       {0, 0, 1, 1},
                                                       {0, 1, 2},
                                                       {0, 1, 2, 3, 4, 5},
                                                       {0, 16, 16, 17, 26, 28, 29},
                                                       {0, 1, 5001, 5001, 10001, 10004}};
  for (const auto& offsets : cuts) {
    for (const Pivoting pivoting : all_pivotings) {
      for (const double scale : {1.0, 1e150}) {
        auto systems = systems_for<double>(pivoting, offsets.back(), 1, 1);
        for (auto* band : {&systems.lower, &systems.diag, &systems.upper}) {
          for (double& value : *band) value *= scale;
        }
        for (const How& how : {How{{pivoting}}, How{{pivoting, true}}}) {
          check_solved(systems, solve_in_shares(systems, offsets, how), how);
        }
      }
    }
  }
}

}  // namespace spikelet::test::tridiagonal
