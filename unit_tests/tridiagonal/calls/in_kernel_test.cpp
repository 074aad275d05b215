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

/// By the sweep alone, on the host, with x in the place of b.
template <class T>
Solved<T> sweep_in_place(const Systems<T>& one, const How& how) {
  Solved<T> solved{one.b, {Status::invalid_argument}};
  std::vector<T> work(tridiagonal_work_size(one.rows));
  const auto view = [](auto& values) {
    using Item = std::remove_reference_t<decltype(values[0])>;
    return Kokkos::View<Item*, Kokkos::HostSpace>(values.data(), values.size());
  };
  const auto problem =
      steps::problem_in_kernel(view(one.lower), view(one.diag), view(one.upper), view(solved.x),
                               view(solved.x), view(work), how.options, how.op);
  CHECK(steps::try_sweep(problem, how.options, work.data(), solved.statuses[0]));
  return solved;
}

TEMPLATE_TEST_CASE("tridiagonal: one thread's sweep, wherever its two ends meet", "[tridiagonal]",
                   double, float) {
  using T = TestType;
  for (const std::int64_t rows : {2, 3, 4, 5, 512, 513, 514, 515, 1300}) {
    for (const Pivoting pivoting : {Pivoting::partial, Pivoting::none}) {
      auto one = systems_for<T>(pivoting, rows, 1, 1);
      one.lower.front() = one.upper.back() = detail::not_a_number<T>;
      for (const Op op : {Op::plain, Op::transposed}) {
        const How how{{pivoting}, op};
        check_solved(one, sweep_in_place(one, how), how);
      }
    }
  }
  for (const std::int64_t rows : {6, 7}) {
    // A zero diagonal needs exchanges, and is singular in an odd number of rows.
    const auto hollow = constant_system<T>(rows, 1, 0, 1);
    CHECK(sweep_in_place(hollow, {}).statuses[0] == (rows == 6 ? Status::ok : Status::singular));
    for (std::int64_t place = 1; place < 4 * rows; ++place) {
      if (place == (3 * rows) - 1) continue;
      for (const T bad : {detail::not_a_number<T>, detail::infinity<T>}) {
        auto one = random_systems<T>(rows, 1, 1);
        std::vector<T>* arrays[] = {&one.lower, &one.diag, &one.upper, &one.b};
        (*arrays[place / rows])[place % rows] = bad;
        CAPTURE(rows, place, bad);
        CHECK(sweep_in_place(one, {}).statuses[0] == Status::not_finite);
      }
    }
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
