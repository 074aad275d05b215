// The public calls of a time loop: factors, views for each system, statuses and repeatable bits.
#include <tridiagonal/solving.hpp>

#include <array>

namespace spikelet::test::tridiagonal {

TEST_CASE("tridiagonal: factors agree with LAPACK, and keep their matrix", "[tridiagonal]") {
  const Exec exec;
  for (const std::int64_t matrices : {1, 70}) {
    auto systems = dominant_systems<double>(101, 70, matrices);
    const DeviceSystems<double> device(systems, true);
    const auto check_with = [&](const auto& lower, const auto& diag, const auto& upper) {
      TridiagonalFactors factors(exec, diag, diag, diag, device.x.view);
      check_only_queues_work("spikelet::tridiagonal::",
                             [&] { factors.factor(exec, lower, diag, upper); });
      Kokkos::deep_copy(device.diag.storage, 0.0);
      check_only_queues_work("spikelet::tridiagonal::",
                             [&] { factors.solve(exec, device.b.view, device.x.view); });
      CHECK_NOTHROW(factors.throw_on_failure(exec));
      CHECK(factors.bytes() >= 3 * systems.diag.size() * sizeof(double));
      CHECK_THROWS_WITH(factors.factor(exec, lower, DeviceVector<double>("short", 5), upper),
                        ContainsSubstring("diag has 5 rows, but needs 101"));
    };
    if (matrices == 1) {
      check_with(device.lower.storage, device.diag.storage, device.upper.storage);
    } else {
      check_with(device.lower.view, device.diag.view, device.upper.view);
      TridiagonalFactors each(exec, device.lower.view, device.diag.view, device.upper.view,
                              device.x.view);
      const auto fewer = Kokkos::subview(device.x.view, Kokkos::ALL, std::pair(0, 5));
      CHECK_THROWS_WITH(each.solve(exec, fewer, fewer),
                        ContainsSubstring("x has 5 entries along axis 1, but needs 70"));
    }
    const std::vector<double> x = device.x.download();
    double worst = 0;
    for (std::int64_t system = 0; system < systems.count; ++system) {
      Systems<double> copy = systems;
      const std::int64_t start = systems.matrix_start(system);
      double* expected = copy.b.data() + (system * copy.rows);
      lapack_solve(copy.rows, 1, &copy.lower[start], &copy.diag[start], &copy.upper[start],
                   expected);
      for (std::int64_t i = 0; i < copy.rows; ++i) {
        worst = std::max(worst, std::abs(x[(system * copy.rows) + i] - expected[i]));
      }
    }
    // The condition number is at most 7, and |x| at most 1.
    CHECK(worst <= 4 * 7 * bound<double>);
  }
}

TEST_CASE("tridiagonal: the pinned mode of a Neumann problem is regular", "[tridiagonal]") {
  const Exec exec;
  auto one = constant_system<double>(30, -1, 2, -1);
  one.diag.front() = one.diag.back() = 1;
  const auto beside = to_device(one.lower);
  const auto diag = to_device(one.diag);
  const auto shifts = to_device<double>({0.5, 0, 2});
  const Kokkos::View<ComplexDouble**, Memory> b("b", 30, 3);
  const Kokkos::View<ComplexDouble**, Memory> x("x", 30, 3);
  Kokkos::deep_copy(b, ComplexDouble(0, 1));
  TridiagonalSolver solver(exec, x);
  solver.solve(exec, beside, diag, beside, b, x, Op::plain, {.shifts = shifts});
  CHECK(to_host(solver.status()) == std::vector{Status::ok, Status::singular, Status::ok});
  CHECK_NOTHROW(solve_tridiagonal(exec, beside, diag, beside, b, x, {.pinned_row = 0}, Op::plain,
                                  {.shifts = shifts}));
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
  // x[i] = i (59 - i) / 2, and the condition number is under 2000.
  CHECK(Kokkos::abs(host(29, 1) - ComplexDouble(0, 435)) <= 435 * 4000 * bound<double>);
  CHECK(Kokkos::abs(host(7, 2) - ComplexDouble(0, 0.5)) <= 3 * bound<double>);
}

TEMPLATE_TEST_CASE("tridiagonal: each of many modes gets its own status", "[tridiagonal]", double,
                   float) {
  using T = TestType;
  // The systems fill no whole number of packs, whatever their width.
  constexpr int rows = 30;
  constexpr int systems = 37;
  Random random(1);
  auto one = constant_system<T>(rows, 0, 0, 0);
  for (int i = 1; i < rows; ++i) one.lower[i] = one.upper[i - 1] = -2 + random.uniform<T>();
  for (int i = 0; i < rows; ++i) one.diag[i] = -(one.lower[i] + one.upper[i]);
  std::vector<T> shifts(systems, 1);
  std::vector expected(systems, Status::ok);
  for (const int system : {3, 22, 31, 36}) {
    shifts[system] = 0;
    expected[system] = Status::singular;
  }
  const auto on_device = to_device(shifts);
  const auto check_in = [&](const auto& x) {
    Kokkos::deep_copy(x, Kokkos::complex<T>(0, 1));
    TridiagonalSolver solver(Exec(), x);
    solver.solve(Exec(), to_device(one.lower), to_device(one.diag), to_device(one.upper), x, x,
                 Op::plain, {.shifts = on_device});
    CHECK(to_host(solver.status()) == expected);
  };
  check_in(Kokkos::View<Kokkos::complex<T>**, Kokkos::LayoutLeft, Memory>("x", rows, systems));
  check_in(Kokkos::View<Kokkos::complex<T>**, Kokkos::LayoutRight, Memory>("x", rows, systems));
}

TEST_CASE("tridiagonal: statuses accumulate, and name a place in the grid", "[tridiagonal]") {
  const Exec exec;
  const auto beside = to_device(std::vector<double>(5, 1));
  const auto diag = to_device(std::vector<double>(5, 4));
  using Field = Kokkos::View<double****, Kokkos::LayoutLeft, Memory>;
  const Field good("good", 3, 5, 4, 2);
  std::vector<double> values(good.size(), 1);
  values[2 + (3 * (4 + (5 * (1 + 4))))] = detail::not_a_number<double>;
  const auto storage = to_device(values);
  const Field bad(storage.data(), 3, 5, 4, 2);
  TridiagonalSolver solver(exec, good, {.axis = 1, .accumulate_status = true});
  solver.solve(exec, beside, diag, beside, bad, good);
  Kokkos::deep_copy(good, 1.0);
  solver.solve(exec, beside, diag, beside, good, good);
  CHECK_THROWS_WITH(
      solver.throw_on_failure(exec),
      ContainsSubstring("system 19 is not finite (1 of 24 failed), at x(2, :, 1, 1)"));
  CHECK(solver.index_of(19) == std::array<std::int64_t, 4>{2, 0, 1, 1});
  solver.reset_status(exec);
  CHECK_NOTHROW(solver.throw_on_failure(exec));
}

TEST_CASE("tridiagonal: wrong views for each system are refused by name", "[tridiagonal]") {
  const Exec exec;
  const DeviceVector<double> a("a", 4);
  const Kokkos::View<double***, Memory> x("x", 4, 3, 2);
  const Kokkos::View<double**, Memory> sheet("sheet", 4, 2);
  const DeviceVector<std::int64_t> lengths("lengths", 3);
  const auto solve_with = [&](const auto& diag, TridiagonalOptions options,
                              const PerSystem<double, Exec>& views) {
    solve_tridiagonal(exec, a, diag, a, x, x, options, Op::plain, views);
  };
  CHECK_NOTHROW(solve_with(a, {}, {.lengths = lengths}));
  CHECK_THROWS_WITH(solve_with(a, {.periodic = true}, {.lengths = lengths}),
                    ContainsSubstring("cannot have lengths"));
  CHECK_THROWS_WITH(solve_with(a, {}, {.shifts = a}),
                    ContainsSubstring("shifts has 4 entries along axis 0, but needs 3"));
  CHECK_THROWS_WITH(solve_with(a, {}, {.shifts = Kokkos::subview(x, 0, Kokkos::ALL, Kokkos::ALL)}),
                    ContainsSubstring("x shares memory with shifts"));
  CHECK_THROWS_WITH(solve_with(sheet, {}, {}),
                    ContainsSubstring("diag has 2 entries along axis 1, but needs 3"));
  CHECK_THROWS_WITH(solve_with(sheet, {.shared_axis = 0}, {}),
                    ContainsSubstring("shared_axis is the axis of the rows"));
  CHECK_THROWS_WITH(solve_with(a, {.pinned_row = 4}, {}), ContainsSubstring("pinned_row is 4"));
}

TEMPLATE_TEST_CASE("tridiagonal: reproducible bits do not depend on the batch", "[tridiagonal]",
                   Native<double>, GpuShapes) {
  const How how{{.reproducible = true}};
  for (const std::int64_t rows : {3, 60, 700, 9001}) {
    auto batch = random_systems<double>(rows, 21, 21);
    // A graded neighbour.
    for (auto* band : {&batch.lower, &batch.diag, &batch.upper}) (*band)[(4 * rows) + 1] *= 1e9;
    const auto x = solve<double, TestType>(batch, how).x;
    CHECK((solve<double, TestType>(batch, {how.options, Op::plain, true}).x == x));
    for (const std::int64_t system : {0, 4, 5, 20}) {
      const auto own = solve<double, TestType>(alone(batch, system), how).x;
      CHECK(std::equal(own.begin(), own.end(), x.begin() + (system * rows)));
    }
  }
}

}  // namespace spikelet::test::tridiagonal
