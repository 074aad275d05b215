// The public calls: views, axes, errors, and the promises about memory and queueing.
#include <tridiagonal/solving.hpp>

#include <array>

namespace spikelet::test::tridiagonal {
namespace {

template <class Layout>
void check_axes(const std::array<std::int64_t, 3>& extents) {
  using Field = Kokkos::View<double***, Layout, Memory>;
  const Exec exec;
  const std::int64_t size = extents[0] * extents[1] * extents[2];
  const auto field = [&](const DeviceVector<double>& values) {
    return Field(values.data(), extents[0], extents[1], extents[2]);
  };
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t rows = extents[axis];
    const int slow = axis == 0 ? 1 : 0;
    const int fast = axis == 2 ? 1 : 2;
    for (const std::int64_t matrices : {std::int64_t{1}, size / rows}) {
      auto systems = random_systems<double>(rows, size / rows, matrices);
      const std::int64_t bad = systems.count - 2;
      systems.b[bad * rows] = detail::not_a_number<double>;
      const auto x = detail::allocate<double>(exec, "x", size);
      const auto place = [&](std::int64_t i) {
        const Field view = field(x);
        return ((i % rows) * view.stride(axis)) + ((i / rows % extents[fast]) * view.stride(fast)) +
               ((i / rows / extents[fast]) * view.stride(slow));
      };
      const auto spread = [&](const std::vector<double>& values) {
        std::vector<double> placed(size);
        for (std::int64_t i = 0; i < size; ++i) placed[place(i)] = values[i];
        return to_device(placed);
      };
      const auto b = spread(systems.b);
      TridiagonalSolver solver(exec, field(b), {.axis = axis});
      if (matrices == 1) {
        solver.solve(exec, to_device(systems.lower), to_device(systems.diag),
                     to_device(systems.upper), field(b), field(b));
      } else {
        solver.solve(exec, field(spread(systems.lower)), field(spread(systems.diag)),
                     field(spread(systems.upper)), field(b), field(b));
      }
      const std::vector<double> placed = to_host(b);
      std::vector<double> solutions(size);
      for (std::int64_t i = 0; i < size; ++i) solutions[i] = placed[place(i)];
      double worst = 0;
      for (std::int64_t system = 0; system < systems.count; ++system) {
        if (system != bad) worst = std::max(worst, backward_error(systems, solutions, system));
      }
      CAPTURE(axis, matrices);
      CHECK(worst <= bound<double>);
      const Failures failures = find_failures(exec, solver.status());
      CHECK(failures.count == 1);
      CHECK(failures.first == bad);
    }
  }
}

template <class X>
constexpr bool can_solve_into = requires(const DeviceVector<double>& a, const X& x) {
  solve_tridiagonal(Exec(), a, a, a, a, x);
};

namespace both_namespaces {
using dense::solve_tridiagonal;
using spikelet::solve_tridiagonal;

template <class Line>
constexpr bool can_call_each_form = requires(const Line& a, TridiagonalOptions options,
                                             const Kokkos::TeamPolicy<Exec>::member_type& team) {
  solve_tridiagonal(Exec(), a, a, a, a, a);
  solve_tridiagonal(Exec(), a, a, a, a, a, options, Op::plain);
  solve_tridiagonal(a, a, a, a, a, a);
  solve_tridiagonal(a, a, a, a, a, a, options);
  solve_tridiagonal(team, a, a, a, a, a, a);
};
}  // namespace both_namespaces

}  // namespace

TEST_CASE("tridiagonal: any axis of a rank-3 view, in place", "[tridiagonal]") {
  for (const auto& extents : {std::array<std::int64_t, 3>{13, 24, 7}, {3, 1100, 6}}) {
    check_axes<Kokkos::LayoutLeft>(extents);
    check_axes<Kokkos::LayoutRight>(extents);
  }
}

TEST_CASE("tridiagonal: one call takes const subviews and throws on failure", "[tridiagonal]") {
  const Exec exec;
  const auto storage = to_device<double>({9, 2, 1, 3, 1, 2, 1, 4, 1, 2, 9, 3});
  const Kokkos::View<const double**, Kokkos::LayoutRight, Memory> table(storage.data(), 3, 4);
  const auto column = [&](int j) { return Kokkos::subview(table, Kokkos::ALL, j); };
  const auto x = to_device<double>({0, 0, 0});
  solve_tridiagonal(exec, column(0), column(1), column(2), column(3), x);
  // The condition number is 8.
  for (const double value : to_host(x)) CHECK(std::abs(value - 1) <= 16 * bound<double>);

  const auto zero = to_device<double>({0, 0, 0});
  CHECK_THROWS_WITH(solve_tridiagonal(exec, zero, zero, zero, column(3), x),
                    ContainsSubstring("system 0 is singular"));
  TridiagonalSolver solver(exec, x);
  solver.solve(exec, zero, zero, zero, column(3), x);
  CHECK_THROWS_AS(solver.check(exec), NumericalError);
  CHECK_THROWS_WITH(solver.throw_on_failure(exec),
                    ContainsSubstring("TridiagonalSolver: system 0 is singular"));
  solver.solve(exec, column(0), column(1), column(2), column(3), x);
  CHECK_NOTHROW(solver.throw_on_failure(exec));
}

TEST_CASE("tridiagonal: bad arguments are refused by name", "[tridiagonal]") {
  const Exec exec;
  const DeviceVector<double> five("five", 5);
  const DeviceVector<double> x("x", 4);
  const DeviceVector<double> a("a", 4);
  CHECK_THROWS_WITH(solve_tridiagonal(exec, a, five, a, a, x),
                    ContainsSubstring("diag has 5 rows, but needs 4"));
  CHECK_THROWS_WITH(solve_tridiagonal(exec, a, a, a, a, x, {.axis = 1}),
                    ContainsSubstring("axis is 1"));
  CHECK_THROWS_WITH(solve_tridiagonal(exec, x, a, a, a, x, {}, Op::transposed),
                    ContainsSubstring("x shares memory with lower"));
  CHECK_THROWS_WITH(TridiagonalSolver<double>(exec, {-1, 1}), ContainsSubstring("rows is -1"));
  TridiagonalSolver<double> solver(exec, {4, 0});
  CHECK_THROWS_WITH(solver.solve(exec, a, a, a, a, x),
                    ContainsSubstring("x has 1 systems, but needs 0 or fewer"));
  STATIC_CHECK(!TridiagonalSolution<DeviceVector<const double>, Exec>);
  STATIC_CHECK(!TridiagonalBand<DeviceVector<float>, DeviceVector<double>, Exec>);
}

TEST_CASE("tridiagonal: a solve only queues work, and repeats its bits", "[tridiagonal]") {
  const Exec exec;
  for (const Pivoting pivoting : all_pivotings) {
    const DeviceSystems<double> device(systems_for<double>(pivoting, 9000, 3, 3), false);
    TridiagonalSolver solver(exec, device.x.view, {pivoting});
    const auto run = [&] {
      solver.solve(exec, device.lower.view, device.diag.view, device.upper.view, device.b.view,
                   device.x.view);
    };
    run();
    const std::vector<double> once = device.x.download();
    check_only_queues_work("spikelet::tridiagonal::", run);
    CHECK(device.x.download() == once);
  }
}

TEST_CASE("tridiagonal: the workspace is under half a word a row", "[tridiagonal]") {
  for (const auto [rows, count] :
       {TridiagonalShape{2, 5000}, {130, 999}, {300, 1}, {8192, 64}, {1 << 22, 1}}) {
    const TridiagonalSolver<double> solver(Exec(), {rows, count});
    CHECK(solver.bytes() <= rows * count * sizeof(double) / 2);
    CHECK(solver.bytes() >= count * sizeof(Status));
    CHECK(solver.workspace_bytes() == solver.bytes());
  }
}

TEST_CASE("tridiagonal: each call and phase has a region", "[tridiagonal]") {
  const Exec exec;
  const DeviceSystems<double> device(dominant_systems<double>(40, 1, 1), false);
  const Activity activity = watch([&] {
    TridiagonalSolver solver(exec, device.x.view);
    solver.solve(exec, device.lower.view, device.diag.view, device.upper.view, device.b.view,
                 device.x.view);
    solver.throw_on_failure(exec);
    solve_tridiagonal(exec, device.lower.view, device.diag.view, device.upper.view, device.b.view,
                      device.x.view);
  });
  for (const char* region :
       {"spikelet::TridiagonalSolver::TridiagonalSolver > spikelet::tridiagonal::allocate",
        "spikelet::TridiagonalSolver::solve > spikelet::tridiagonal::levels",
        "spikelet::TridiagonalSolver::throw_on_failure",
        "spikelet::solve_tridiagonal > spikelet::tridiagonal::levels"}) {
    CAPTURE(region);
    CHECK(std::ranges::count(activity.regions, region) == 1);
  }
}

TEST_CASE("tridiagonal: the types of a solver and its calls", "[tridiagonal]") {
  using Line = DeviceVector<double>;
  STATIC_CHECK(std::is_same_v<TridiagonalSolver<float>::value_type, float>);
  STATIC_CHECK(std::is_same_v<TridiagonalSolver<float, Exec>::execution_space, Exec>);
  STATIC_CHECK(can_solve_into<Line>);
  STATIC_CHECK(!can_solve_into<DeviceVector<const double>>);
  STATIC_CHECK(!can_solve_into<DeviceVector<float>>);
  STATIC_CHECK(both_namespaces::can_call_each_form<Line>);
}

}  // namespace spikelet::test::tridiagonal
