// Every rank builds the whole problem from one seed, and hands the solver its own rows.
#include <harness/lapack.hpp>
#include <spikelet/interop/mpi_tridiagonal.hpp>
#include <support/support.hpp>

#include <catch2/catch_session.hpp>

#include <algorithm>
#include <complex>
#include <cstdlib>

namespace spikelet::test::mpi {

using Shares = std::vector<int>;

detail::Ranks world() { return detail::Ranks(MPI_COMM_WORLD); }

/// Only an MPI that knows of the GPU takes its memory.
MpiBuffers buffers() {
  return std::getenv("SPIKELET_TEST_MPI_ON_DEVICE") != nullptr ? MpiBuffers::device
                                                               : MpiBuffers::host;
}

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

  /// The first system's, as a view of rank 1.
  auto own_line(const std::vector<T>& whole) const {
    std::vector<T> part(own_rows);
    for (int row = 0; row < own_rows && systems > 0; ++row)
      part[row] = whole[(first + row) * systems];
    return to_device(part);
  }

  /// Gives all systems the matrix of the first.
  void share_matrix() {
    for (auto* band : {&lower, &diag, &upper}) {
      for (int i = 0; i < rows * systems; ++i) (*band)[i] = (*band)[i - (i % systems)];
    }
  }

  /// With op(A) written out as its matrix.
  Problem applying(Op op) const {
    Problem other = *this;
    if (op == Op::plain) return other;
    const int size = rows * systems;
    const auto entry = [&](const std::vector<T>& band, int i) {
      return op == Op::transposed ? band[i % size] : detail::conjugate(band[i % size]);
    };
    for (int i = 0; i < size; ++i) {
      other.lower[i] = entry(upper, i + size - systems);
      other.diag[i] = entry(diag, i);
      other.upper[i] = entry(lower, i + systems);
    }
    return other;
  }

  std::vector<T> gathered(const std::vector<T>& part) const {
    std::vector<T> x(b.size(), T(0));
    std::ranges::copy(part, x.begin() + (first * systems));
    // Each value is zero on all ranks but one.
    MPI_Allreduce(MPI_IN_PLACE, x.data(), int(x.size() * sizeof(T)), MPI_BYTE, MPI_BOR,
                  MPI_COMM_WORLD);
    return x;
  }

  std::vector<Status> solve(TridiagonalOptions options, std::vector<T>& x,
                            bool factored = false) const {
    const auto in_place = own(b);
    const auto results = [&](const auto& object) {
      x = gathered(to_host(in_place));
      return to_host(object.status());
    };
    if (factored) {
      MpiTridiagonalFactors factors(Exec(), MPI_COMM_WORLD, own(lower), own(diag), own(upper),
                                    in_place, options, buffers());
      factors.solve(Exec(), in_place, in_place);
      return results(factors);
    }
    MpiTridiagonalSolver solver(Exec(), MPI_COMM_WORLD, in_place, options, buffers());
    solver.solve(Exec(), own(lower), own(diag), own(upper), in_place, in_place);
    return results(solver);
  }

  /// |x - LAPACK's x| / |LAPACK's x| over the condition number, in the maximum norm.
  double distance_from_lapack(const std::vector<T>& x, int system, bool periodic) const {
    using Complex = std::complex<double>;
    const auto at = [&](const std::vector<T>& array, int row) {
      return Complex(widen(array[(row * systems) + system]));
    };
    std::vector<Complex> dense(std::size_t(rows) * rows), expected(rows);
    for (int i = 0; i < rows; ++i) {
      if (periodic || i > 0) dense[i + (rows * ((i + rows - 1) % rows))] += at(lower, i);
      dense[i + (rows * i)] += at(diag, i);
      if (periodic || i + 1 < rows) dense[i + (rows * ((i + 1) % rows))] += at(upper, i);
      expected[i] = at(b, i);
    }
    const double norm = LAPACKE_zlange(LAPACK_COL_MAJOR, 'I', rows, rows, dense.data(), rows);
    std::vector<lapack_int> pivots(rows);
    CHECK(LAPACKE_zgesv(LAPACK_COL_MAJOR, rows, 1, dense.data(), rows, pivots.data(),
                        expected.data(), rows) == 0);
    double inverse_condition = 0, distance = 0, size = 0;
    LAPACKE_zgecon(LAPACK_COL_MAJOR, 'I', rows, dense.data(), rows, norm, &inverse_condition);
    for (int i = 0; i < rows; ++i) {
      distance = std::max(distance, std::abs(at(x, i) - expected[i]));
      size = std::max(size, std::abs(expected[i]));
    }
    return distance / size * inverse_condition;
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

  void check_solved(TridiagonalOptions options, bool factored = false) const {
    std::vector<T> x;
    CHECK(solve(options, x, factored) == std::vector<Status>(systems, Status::ok));
    for (int system = 0; system < systems; ++system) {
      CHECK(backward_error(x, system, options.periodic) < 32 * detail::epsilon<T>);
    }
  }
};

std::vector<Shares> uneven_shares() {
  return {{16},         {1},          {0},          {0, 5, 0, 1},
          {2, 0, 0, 9}, {1, 0, 0, 0}, {3, 1, 2, 0}, {5000, 1, 777, 64}};
}

TEMPLATE_TEST_CASE("uneven and empty shares are solved to the bound", "", double, ComplexFloat) {
  Random random(1);
  for (const Shares& shares : uneven_shares()) {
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

/// One object takes new values, and then each `Op` and layout in turn.
template <class T>
void check_factors(const Problem<T>& problem, bool periodic, bool is_one) {
  constexpr double bound = 32 * detail::epsilon<T>;
  const auto b = problem.own(problem.b);
  const Kokkos::View<T**, Kokkos::LayoutLeft> other("other", problem.own_rows, problem.systems);
  const auto factor = [&](const auto& lower, const auto& diag, const auto& upper) {
    MpiTridiagonalFactors factors(Exec(), MPI_COMM_WORLD, diag, diag, diag, b,
                                  {.periodic = periodic});
    factors.factor(Exec(), lower, diag, upper);
    Kokkos::deep_copy(diag, T(0));
    return factors;
  };
  auto factors = is_one ? factor(problem.own_line(problem.lower), problem.own_line(problem.diag),
                                 problem.own_line(problem.upper))
                        : factor(problem.own(problem.lower), problem.own(problem.diag),
                                 problem.own(problem.upper));
  for (const auto& [op, is_contiguous] : {std::pair(Op::plain, true),
                                          {Op::transposed, false},
                                          {Op::conjugate_transposed, true},
                                          {Op::plain, false}}) {
    CAPTURE(op, is_contiguous);
    const auto in_place = problem.own(problem.b);
    if (is_contiguous) {
      factors.solve(Exec(), b, other, op);
      Kokkos::deep_copy(in_place, other);
    } else {
      factors.solve(Exec(), in_place, in_place, op);
    }
    CHECK(to_host(factors.status()) == std::vector<Status>(problem.systems, Status::ok));
    const std::vector<T> x = problem.gathered(to_host(in_place));
    const Problem<T> applied = problem.applying(op);
    for (int system = 0; system < problem.systems; ++system) {
      CHECK(applied.backward_error(x, system, periodic) < bound);
      // Each of the two is within twice its backward error, times the condition number. A ring of
      // one or two rows adds its entries up, which may cancel.
      if (problem.rows < (periodic ? 3 : 1) || problem.rows > 100) continue;
      CHECK(applied.distance_from_lapack(x, system, periodic) < 4 * bound);
    }
  }
}

TEMPLATE_TEST_CASE("factors agree with LAPACK", "", double, ComplexFloat) {
  Random random(5);
  for (const Shares& shares : uneven_shares()) {
    for (const int systems : {0, 1, 11}) {
      // Each message may wait for a time slice, where ranks outnumber cores.
      if (systems < 11 && shares != Shares{3, 1, 2, 0}) continue;
      for (const bool is_one : {false, true}) {
        CAPTURE(shares, systems, is_one);
        Problem<TestType> problem(shares, systems, random);
        if (is_one) problem.share_matrix();
        check_factors(problem, true, is_one);
        if (problem.rows > 0) {
          std::fill_n(problem.lower.begin(), systems, detail::not_a_number<TestType>);
          std::fill_n(problem.upper.rbegin(), systems, detail::not_a_number<TestType>);
        }
        check_factors(problem, false, is_one);
      }
    }
  }
}

TEST_CASE("factors keep the bound on constant coefficients, and their digits on scaled rows") {
  Random random(7);
  for (const bool periodic : {false, true}) {
    // Rows that enter from one end would grow their spikes exponentially.
    Problem<double> constant({300, 41}, 40, random);
    for (auto* band : {&constant.lower, &constant.diag, &constant.upper}) {
      for (std::size_t i = constant.systems; i < band->size(); ++i)
        (*band)[i] = (*band)[i - constant.systems];
    }
    std::vector<double> x;
    const auto statuses = constant.solve({.periodic = periodic, .check_condition = false}, x, true);
    for (int system = 0; system < constant.systems; ++system) {
      // A band that is not a ring may have an inverse that overflows.
      if (!periodic && statuses[system] != Status::ok) continue;
      CHECK(constant.backward_error(x, system, periodic) < 32 * detail::epsilon<double>);
    }

    Problem<double> scaled({30, 1, 17}, 40, random);
    for (int i = 0; i < scaled.rows * scaled.systems; ++i) {
      const int row = i / scaled.systems;
      const double scale = std::pow(10.0, 50 * random.uniform());
      scaled.lower[i] *= periodic || row > 0 ? scale : 0;
      scaled.upper[i] *= periodic || row + 1 < scaled.rows ? scale : 0;
      scaled.diag[i] = (scaled.diag[i] + 5) * scale;
      scaled.b[i] = scaled.lower[i] + scaled.diag[i] + scaled.upper[i];
    }
    CHECK(scaled.solve({.periodic = periodic}, x, true) == std::vector(scaled.systems, Status::ok));
    // Before its rows are scaled, the condition number is at most 4.
    for (const double value : x) CHECK(std::abs(value - 1) <= 8 * 32 * detail::epsilon<double>);
  }
}

TEST_CASE("factors take the lines of a grid, and send only right-hand sides") {
  const Exec exec;
  Random random(6);
  Problem<double> problem({9, 4}, 15, random);
  const auto as_grid = [&](const auto& lines) {
    Kokkos::View<double***, Kokkos::LayoutLeft> grid("grid", 3, problem.own_rows, 5);
    const Kokkos::View<double***, Kokkos::LayoutStride> same(
        lines.data(), Kokkos::LayoutStride(3, 5, problem.own_rows, 15, 5, 1));
    Kokkos::deep_copy(grid, same);
    return grid;
  };
  const auto x = as_grid(problem.own(problem.b));
  MpiTridiagonalFactors factors(exec, MPI_COMM_WORLD, as_grid(problem.own(problem.lower)),
                                as_grid(problem.own(problem.diag)),
                                as_grid(problem.own(problem.upper)), x, {.axis = 1});
  static std::vector<std::string> kernels;
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(
      [](const char* name, std::uint32_t, std::uint64_t*) { kernels.emplace_back(name); });
  factors.solve(exec, x, x);
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(nullptr);
  // A rank whose slice is empty has no top to solve.
  std::erase(kernels, "spikelet::mpi::substitute_top");
  CHECK(kernels == std::vector<std::string>(2, "spikelet::mpi::substitute"));
  CHECK_NOTHROW(factors.throw_on_failure(exec));
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
  std::vector<double> part(x.size());
  for (int i = 0; i < std::ssize(part); ++i) part[i] = host(i % 15 / 5, i / 15, i % 5);
  const std::vector<double> whole = problem.gathered(part);
  for (int system = 0; system < 15; ++system)
    CHECK(problem.backward_error(whole, system, false) < 32 * detail::epsilon<double>);
}

TEST_CASE("factors refuse a bad argument on all ranks, and stay as they were") {
  const Exec exec;
  const bool is_last = world().own() + 1 == world().count();
  const std::string on_last = "on rank " + std::to_string(world().count() - 1);
  const auto ones = to_device(std::vector<double>(4, 1));
  const auto fours = to_device(std::vector<double>(4, 4));
  const auto x = to_device(std::vector<double>(4, 6));
  const DeviceVector<double> uneven("uneven", is_last ? 3 : 4);
  const Kokkos::View<double**> sheet("sheet", 4, 1);
  CHECK_THROWS_WITH(
      MpiTridiagonalFactors(exec, MPI_COMM_WORLD, ones, fours, ones, x, {Pivoting::none}),
      ContainsSubstring("factors need Pivoting::partial"));
  MpiTridiagonalFactors factors(exec, MPI_COMM_WORLD, ones, fours, ones, x, {.periodic = true});
  CHECK_THROWS_WITH(factors.factor(exec, fours, uneven, ones),
                    ContainsSubstring("diag has 3 rows") && ContainsSubstring(on_last));
  CHECK_THROWS_WITH(factors.factor(exec, sheet, fours, ones), ContainsSubstring("need rank 1"));
  CHECK_THROWS_WITH(factors.solve(exec, uneven, uneven),
                    ContainsSubstring("x has 3 entries") && ContainsSubstring(on_last));
  if (world().count() > 1) {
    CHECK_THROWS_WITH(factors.solve(exec, x, x, is_last ? Op::transposed : Op::plain),
                      ContainsSubstring("op is 0 on rank 0, but 1 " + on_last));
  }
  factors.solve(exec, x, x);
  for (const double value : to_host(x)) CHECK(std::abs(value - 1) < 32 * detail::epsilon<double>);
}

TEST_CASE("a regular matrix is solved although every rank's own block is singular") {
  Random random(2);
  // A zero diagonal is singular in an odd number of rows, and regular in an even one.
  Shares shares(world().count(), 7);
  shares.back() = 1;
  shares.front() += world().count() % 2;
  Problem<double> problem(shares, 3, random);
  std::ranges::fill(problem.diag, 0);
  for (const bool factored : {false, true}) problem.check_solved({}, factored);
}

TEST_CASE("a numerical failure on one rank reaches all, and spares the other systems") {
  Random random(3);
  Problem<double> problem({20, 0, 30, 9}, 3, random);
  const int last = 3 * (problem.rows - 4);
  problem.b[last] = detail::infinity<double>;
  problem.lower[last + 2] = problem.diag[last + 2] = problem.upper[last + 2] = 0;
  std::vector<double> x;
  for (const bool factored : {false, true}) {
    CHECK(problem.solve({}, x, factored) ==
          std::vector{Status::not_finite, Status::ok, Status::singular});
    CHECK(problem.backward_error(x, 1, false) < 32 * detail::epsilon<double>);
  }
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
  for (const bool factored : {false, true}) {
    CHECK(problem.solve({.periodic = true}, x, factored) ==
          std::vector{Status::singular, Status::ok});
    // Before its rows are scaled, the condition number is 3.
    for (int row = 0; row < problem.rows; ++row) {
      CHECK(std::abs(x[(2 * row) + 1] - 1) <= 6 * 32 * detail::epsilon<double>);
    }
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
  const auto bytes_of_factors = [&](MPI_Comm ranks) {
    return MpiTridiagonalFactors(Exec(), ranks, x, x, x, x).bytes();
  };
  CHECK(bytes_of_factors(MPI_COMM_WORLD) <= bytes_of_factors(MPI_COMM_SELF) * 101 / 100);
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
