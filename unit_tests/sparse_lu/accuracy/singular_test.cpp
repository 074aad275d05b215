// Singular systems are flagged, however they are scaled; regular ones are not.
#include "../cases.hpp"

#include <harness/files.hpp>

namespace spikelet::test::lu {

template <class T>
HostCsr<T> unsupported_springs(int size, Random& random) {
  HostCsr<T> matrix{.columns = size};
  T left{};
  for (int row = 0; row < size; ++row) {
    const T right = row + 1 < size ? T(1) + (random.uniform<T>() * T(0.7)) : T{};
    if (row > 0) matrix.add(row - 1, -left);
    matrix.add(row, left + right);
    if (row + 1 < size) matrix.add(row + 1, -right);
    matrix.end_row();
    left = right;
  }
  return matrix;
}

/// Scales the equations of op(A) x = b, its unknowns, both or neither.
template <class T>
Systems<T> scaled_system(HostCsr<T> matrix, std::vector<T> b, Op op, int which, Random& random) {
  const int most = sizeof(RealOf<T>) == 4 ? 12 : 60;
  std::vector<RealOf<T>> equations(b.size(), 1), unknowns(b.size(), 1);
  for (std::size_t i = 0; i < b.size(); ++i) {
    if (which % 2 == 1) equations[i] = std::exp2(most * random.uniform());
    if (which / 2 == 1) unknowns[i] = std::exp2(most * random.uniform());
    b[i] *= equations[i];
  }
  each_entry(matrix, [&](int row, int column, T& value) {
    if (op != Op::plain) std::swap(row, column);
    value *= equations[row] * unknowns[column];
  });
  return batch_of<T>({matrix}, b);
}

/// The statuses after `solve`, after `rescue`, and with the host's pivots from the start.
template <class T>
std::vector<Status> statuses_by_path(const Systems<T>& systems, LuEngine engine, Op op) {
  return {solve(systems, {{.engine = engine}, op}).statuses[0],
          solve(systems, {.options = {.engine = engine}, .op = op, .rescue = true}).statuses[0],
          solve(systems, {{.engine = engine, .pivot_threshold = 0.1}, op}).statuses[0]};
}

TEMPLATE_TEST_CASE("A singular system with an inconsistent b is never ok", "", float, double,
                   ComplexFloat, ComplexDouble) {
  using T = TestType;
  Random random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    const auto engine = random.one_of({LuEngine::one_pattern, LuEngine::supernodal});
    const auto op = random.one_of({Op::plain, Op::transposed, Op::conjugate_transposed});
    const int kind = trial % 5;
    const int scaling = trial / 5 % 4;
    const auto size = static_cast<int>(kind == 0 ? 3 : random.log_uniform(2, 400));
    HostCsr<T> matrix = kind == 0 ? full_matrix<T>({{1, 2, 3}, {4, 5, 6}, {7, 8, 9}})
                                  : unsupported_springs<T>(size, random);
    std::vector<T> b(size, T(kind <= 1 ? 0 : 1));
    if (kind <= 1) b[random.below(size)] = 1;
    if (kind >= 3) {
      // An island, whose load is as large as the rest's, or far smaller.
      matrix = block_diagonal(matrix, nine_point_grid<T>(5, 6, random));
      b.resize(matrix.rows, T(kind == 3 ? 1 : 10 / detail::epsilon<T>));
    }
    CAPTURE(trial, engine, op, kind, scaling, size);
    const auto statuses =
        statuses_by_path(scaled_system(matrix, b, op, scaling, random), engine, op);
    CAPTURE(statuses);
    CHECK(std::ranges::count(statuses, Status::ok) == 0);
  }
}

TEST_CASE("The one-call form throws for a singular system, and writes x") {
  const DeviceSystems<double> device(
      batch_of<double>({full_matrix({{1, 2, 3}, {4, 5, 6}, {7, 8, 9}})}, {1, 0, 0}));
  device.apply([&](const auto& pattern, const auto& values, const auto& b, const auto& x) {
    CHECK_THROWS_WITH(solve_sparse(Exec(), pattern, values, b, x), ContainsSubstring("singular"));
  });
  CHECK(std::abs(device.solution()[0]) > 1e7);
}

TEST_CASE("Inverse iteration needs the test off, and gets the same x either way") {
  constexpr int size = 50;
  const double angle = std::acos(-1.0) / (size + 1);
  const auto systems =
      batch_of<double>({tridiagonal_matrix<double>(size, -1, 2 * std::cos(angle), -1)});
  SparseLuOptions options{.engine = each_engine(), .pivot_threshold = 1};
  const Solved<double> checked = solve(systems, {options});
  CHECK(checked.statuses[0] == Status::singular);
  options.check_condition = false;
  const Solved<double> unchecked = solve(systems, {options});
  check_solved(systems, unchecked, 0);
  CHECK(unchecked.x == checked.x);
  // The eigenvector's condition is the matrix's norm over the gap, which is about 3 angle^2.
  constexpr int middle = size / 2;
  for (int i = 0; i < size; ++i) {
    CHECK(std::abs((unchecked.x[i] / unchecked.x[middle] * std::sin((middle + 1) * angle)) -
                   std::sin((i + 1) * angle)) < 32 * size * size * detail::epsilon<double>);
  }
}

TEMPLATE_TEST_CASE("A regular system stays ok, however it is scaled", "", float, double,
                   ComplexFloat, ComplexDouble) {
  using T = TestType;
  Random random(2);
  for (int trial = 0; trial < 160; ++trial) {
    const auto engine = random.one_of({LuEngine::one_pattern, LuEngine::supernodal});
    const auto op = random.one_of({Op::plain, Op::transposed});
    const int kind = trial % 5;
    const int scaling = kind == 2 ? 0 : trial / 5 % 4;
    HostCsr<T> matrix = kind == 1 ? random_matrix<T>(80, random, {false, random.coin(), true})
                                  : tridiagonal_matrix<T>(1000, -1, 2, -1);
    std::vector<T> b(matrix.rows, T(kind >= 3 ? 0 : 1));
    if (kind == 2) matrix.values.front() = matrix.values.back() = b.back() = T(1e30);
    if (kind == 3) b[random.below(matrix.rows)] = 1;
    CAPTURE(trial, engine, op, kind, scaling);
    check_all_solved(scaled_system(matrix, b, op, scaling, random), {{.engine = engine}, op});
  }
}

TEST_CASE("The test turns at a condition number of about 0.25 / epsilon") {
  const SparseLuOptions options{.engine = each_engine()};
  const auto nearly_singular = [&](double gap) {
    const auto systems = batch_of<double>({full_matrix({{1, 1}, {1, 1 + gap}})}, {1, 2});
    return solve(systems, {.options = options, .rescue = true}).statuses[0];
  };
  CHECK(nearly_singular(64 * detail::epsilon<double>) == Status::ok);
  CHECK(nearly_singular(4 * detail::epsilon<double>) == Status::singular);
  // No pivot is small here, but the condition number is 4 / pi^2 times the size squared.
  CHECK(
      solve(batch_of<float>({tridiagonal_matrix<float>(4000, -1, 2, -1)}), {options}).statuses[0] ==
      Status::singular);
}

TEST_CASE("A singular system with a consistent b stays ok") {
  Random random(3);
  std::vector<double> b(200);
  b[0] = 1;
  b[150] = -1;
  const auto systems = batch_of<double>({unsupported_springs<double>(200, random)}, b);
  const LuEngine engine = each_engine();
  CHECK(statuses_by_path(systems, engine, Op::plain) == std::vector<Status>(3, Status::ok));
}

// A DC power flow: bus 0 is the slack, and each system lacks one line.
TEST_CASE("Just the outages that cut a grid in two are flagged") {
  const HostCsr<double> grid = MatrixFile(data_path("sparse/1138_bus.mtx")).csr<double>();
  const auto size = static_cast<int>(grid.rows);
  Systems<double> systems;
  std::vector<bool> is_cut;
  each_entry(grid, [&](int from, int to, double) {
    if (from >= to) return;
    HostCsr<double> matrix = grid;
    std::vector<double> sums(size);
    std::vector<int> leaders(size);
    std::iota(leaders.begin(), leaders.end(), 0);
    const auto leader = [&](int bus) {
      while (leaders[bus] != bus) bus = leaders[bus] = leaders[leaders[bus]];
      return bus;
    };
    each_entry(matrix, [&](int row, int column, double& value) {
      if (row == column || (std::min(row, column) == from && std::max(row, column) == to))
        value = 0;
      sums[row] -= value;
      if (value != 0) leaders[leader(row)] = leader(column);
    });
    each_entry(matrix, [&](int row, int column, double& value) {
      if (row == column) value = sums[row] + (row == 0 ? 1 : 0);
    });
    systems.add(matrix);
    is_cut.push_back(leader(from) != leader(to));
  });
  REQUIRE(std::ranges::count(is_cut, true) == 473);
  Random random(4);
  systems.draw_right_hand_sides(random);
  const LuEngine engine = each_engine();
  const Solved<double> solved = solve(systems, {.options = {.engine = engine}, .rescue = true});
  for (int system = 0; system < systems.count(); ++system) {
    CAPTURE(engine, system);
    CHECK((solved.statuses[system] != Status::ok) == is_cut[system]);
  }
}

}  // namespace spikelet::test::lu
