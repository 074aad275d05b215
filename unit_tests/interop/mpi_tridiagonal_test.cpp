// Every rank builds the whole problem from one seed, and hands the solver its own rows.
#include <spikelet/interop/mpi_tridiagonal.hpp>
#include <support/support.hpp>

#include <catch2/catch_session.hpp>

#include <algorithm>

namespace spikelet::test::mpi {

using Shares = std::vector<int>;

detail::Ranks world() { return detail::Ranks(MPI_COMM_WORLD); }

/// The arrays are (row, system), the system running fastest.
template <class T>
struct Problem {
  int rows = 0, first = 0, own_rows = 0, systems;
  std::vector<T> lower, diag, upper, b;

  Problem(const Shares& shares, int count, Random& random) : systems(count) {
    for (int rank = 0; rank < world().count(); ++rank) {
      const int share = shares[rank % shares.size()];
      if (rank == world().own()) first = rows, own_rows = share;
      rows += share;
    }
    for (auto* array : {&lower, &diag, &upper, &b}) *array = random.vector<T>(rows * systems);
  }

  auto own(const std::vector<T>& whole) const {
    Kokkos::View<T**, Kokkos::LayoutRight> part("part", own_rows, systems);
    const auto host = Kokkos::create_mirror_view(part);
    std::copy_n(whole.begin() + (first * systems), part.size(), host.data());
    Kokkos::deep_copy(part, host);
    return part;
  }

  std::vector<Status> solve(TridiagonalOptions options, std::vector<T>& x) const {
    const auto in_place = own(b);
    MpiTridiagonalSolver solver(Exec(), MPI_COMM_WORLD, in_place, options);
    solver.solve(Exec(), own(lower), own(diag), own(upper), in_place, in_place);
    x.assign(b.size(), T(0));
    std::ranges::copy(to_host(in_place), x.begin() + (first * systems));
    // Each value is zero on all ranks but one.
    MPI_Allreduce(MPI_IN_PLACE, x.data(), int(x.size() * sizeof(T)), MPI_BYTE, MPI_BOR,
                  MPI_COMM_WORLD);
    return to_host(solver.status());
  }

  long double backward_error(const std::vector<T>& x, int system, bool periodic) const {
    const auto at = [&](const auto& array, int row) {
      return widen(array[(((row + rows) % rows) * systems) + system]);
    };
    long double residual = 0, norm = 0, x_norm = 0, b_norm = 0;
    for (int i = 0; i < rows; ++i) {
      const Wide<T> left = periodic || i > 0 ? at(lower, i) : 0;
      const Wide<T> right = periodic || i + 1 < rows ? at(upper, i) : 0;
      const auto error = std::abs(at(b, i) - (left * at(x, i - 1)) - (at(diag, i) * at(x, i)) -
                                  (right * at(x, i + 1)));
      if (std::isnan(error)) return error;
      residual = std::max(residual, error);
      norm = std::max(norm, std::abs(left) + std::abs(at(diag, i)) + std::abs(right));
      x_norm = std::max(x_norm, std::abs(at(x, i)));
      b_norm = std::max(b_norm, std::abs(at(b, i)));
    }
    return rows == 0 ? 0 : residual / ((norm * x_norm) + b_norm);
  }

  void check_solved(TridiagonalOptions options) const {
    std::vector<T> x;
    CHECK(solve(options, x) == std::vector<Status>(systems, Status::ok));
    for (int system = 0; system < systems; ++system) {
      CHECK(backward_error(x, system, options.periodic) < 32 * detail::epsilon<T>);
    }
  }
};

TEMPLATE_TEST_CASE("uneven and empty shares are solved to the bound", "", double, ComplexFloat) {
  Random random(1);
  for (const Shares& shares : {Shares{16},
                               {1},
                               {0},
                               {0, 5, 0, 1},
                               {2, 0, 0, 9},
                               {1, 0, 0, 0},
                               {3, 1, 2, 0},
                               {5000, 1, 777, 64}}) {
    for (const int systems : {0, 1, 11}) {
      CAPTURE(shares, systems);
      Problem<TestType> problem(shares, systems, random);
      problem.check_solved({.periodic = true});
      if (problem.rows > 0) {
        std::fill_n(problem.lower.begin(), systems, detail::not_a_number<TestType>);
        std::fill_n(problem.upper.rbegin(), systems, detail::not_a_number<TestType>);
      }
      problem.check_solved({});
      for (TestType& entry : problem.diag) entry += 5;
      problem.check_solved({.pivoting = Pivoting::diagonal});
      problem.check_solved({.pivoting = Pivoting::none});
    }
  }
}

TEST_CASE("a regular matrix is solved although every rank's own block is singular") {
  Random random(2);
  Problem<double> problem(world().count() % 2 == 0 ? Shares{7} : Shares{8, 1, 3}, 3, random);
  std::ranges::fill(problem.diag, 0);
  problem.check_solved({});
}

TEST_CASE("a numerical failure on one rank reaches all, and spares the other systems") {
  Random random(3);
  Problem<double> problem({20, 0, 30, 9}, 3, random);
  const int last = 3 * (problem.rows - 4);
  problem.b[last] = detail::infinity<double>;
  problem.lower[last + 2] = problem.diag[last + 2] = problem.upper[last + 2] = 0;
  std::vector<double> x;
  CHECK(problem.solve({}, x) == std::vector{Status::not_finite, Status::ok, Status::singular});
  CHECK(problem.backward_error(x, 1, false) < 32 * detail::epsilon<double>);
}

TEST_CASE("a singular matrix is told from scaled rows, whichever rank holds the load") {
  Random random(4);
  Problem<double> problem({20, 0, 1, 90}, 2, random);
  const std::vector<double> springs = random.vector(problem.rows);
  for (int row = 0; row < problem.rows; ++row) {
    const int at = 2 * row;
    problem.lower[at] = -2 - springs[row];
    problem.upper[at] = -2 - springs[(row + 1) % problem.rows];
    problem.diag[at] = -(problem.lower[at] + problem.upper[at]);
    problem.b[at] = row == 3 ? 1 : 0;
    const double scale = std::pow(10.0, -row % 100);
    problem.lower[at + 1] = problem.upper[at + 1] = -scale;
    problem.diag[at + 1] = 4 * scale;
    problem.b[at + 1] = 2 * scale;
  }
  std::vector<double> x;
  CHECK(problem.solve({.periodic = true}, x) == std::vector{Status::singular, Status::ok});
  // Before its rows are scaled, the condition number is 3.
  for (int row = 0; row < problem.rows; ++row) {
    CHECK(std::abs(x[(2 * row) + 1] - 1) <= 6 * 32 * detail::epsilon<double>);
  }
}

TEST_CASE("a bad argument on one rank is thrown on all, before anything is written") {
  const Exec exec;
  const bool is_last = world().own() + 1 == world().count();
  const std::string on_last = "on rank " + std::to_string(world().count() - 1);
  const auto ones = to_device(std::vector<double>(4, 1));
  const auto fours = to_device(std::vector<double>(4, 4));
  const auto x = to_device(std::vector<double>(4, 7));

  CHECK_THROWS_WITH(MpiTridiagonalSolver(exec, MPI_COMM_WORLD, x, {.axis = is_last ? 2 : 0}),
                    ContainsSubstring("axis is 2") && ContainsSubstring(on_last));
  if (world().count() > 1) {
    const Kokkos::View<double**> uneven("uneven", 4, is_last ? 2 : 3);
    CHECK_THROWS_WITH(MpiTridiagonalSolver(exec, MPI_COMM_WORLD, uneven),
                      ContainsSubstring("systems is 3 on rank 0, but 2 " + on_last));
  }
  MpiTridiagonalSolver solver(exec, MPI_COMM_WORLD, x, {.periodic = true});
  const DeviceVector<double> diag = is_last ? DeviceVector<double>("short", 3) : fours;
  CHECK_THROWS_WITH(solver.solve(exec, ones, diag, ones, ones, x),
                    ContainsSubstring("diag has 3 rows") && ContainsSubstring(on_last));
  const auto five = to_device(std::vector<double>(5, 1));
  const auto from = [&](int first) { return Kokkos::subview(five, std::pair(first, first + 4)); };
  CHECK_THROWS_WITH(solver.solve(exec, ones, fours, ones, from(0), from(is_last ? 1 : 0)),
                    ContainsSubstring("x shares memory with b") && ContainsSubstring(on_last));
  CHECK(to_host(five) == std::vector<double>(5, 1));
  CHECK(to_host(x) == std::vector<double>(4, 7));

  solver.solve(exec, ones, fours, ones, ones, x);
  CHECK_NOTHROW(solver.throw_on_failure(exec));
  for (const double value : to_host(x))
    CHECK(std::abs((6 * value) - 1) < 32 * detail::epsilon<double>);
}

TEST_CASE("a rank's memory does not grow with the ranks") {
  const Kokkos::View<double**> x("x", 16, 8400);
  const MpiTridiagonalSolver all(Exec(), MPI_COMM_WORLD, x);
  const MpiTridiagonalSolver one(Exec(), MPI_COMM_SELF, x);
  CHECK(all.bytes() <= one.bytes() + (one.bytes() / 100));
  CHECK_THROWS_WITH(
      MpiTridiagonalSolver(Exec(), MPI_COMM_WORLD, x, {.pinned_row = 0}, MpiBuffers::device),
      ContainsSubstring("do not work over ranks"));
}

TEST_CASE("the solver has the common members and regions") {
  const Exec exec;
  const DeviceVector<double> zeros("zeros", 4);
  const DeviceVector<double> x("x", 4);
  MpiTridiagonalSolver solver(exec, MPI_COMM_WORLD, x);
  STATIC_CHECK(std::is_same_v<decltype(solver)::value_type, double>);
  STATIC_CHECK(std::is_same_v<decltype(solver)::execution_space, Exec>);
  // For each rank 25 values, 8 bytes and a row offset, and on a GPU 10 values on the host; then 2
  // statuses and the last offset.
  CHECK(solver.bytes() == (std::size_t{on_gpu ? 296 : 216} * world().count()) + 16);

  static std::vector<std::string> regions;
  Kokkos::Tools::Experimental::set_push_region_callback(
      [](const char* name) { regions.emplace_back(name); });
  solver.solve(exec, zeros, zeros, zeros, zeros, x);
  Kokkos::Tools::Experimental::set_push_region_callback(nullptr);
  CHECK(std::ranges::count(regions, "spikelet::MpiTridiagonalSolver::solve") == 1);
  CHECK(std::ranges::count(regions, "spikelet::mpi::exchange") == 5);
  CHECK_THROWS_WITH(solver.throw_on_failure(exec),
                    ContainsSubstring("MpiTridiagonalSolver: system 0 is singular"));
  CHECK_THROWS_AS(solver.check(exec), NumericalError);
}

}  // namespace spikelet::test::mpi

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(Kokkos::InitializationSettings().set_disable_warnings(true));
  const int failures = Catch::Session().run(argc, argv);
  Kokkos::finalize();
  MPI_Finalize();
  return failures;
}
