// The public calls: what they take, what they refuse, and what they do not do.
#include <banded/cases.hpp>

namespace spikelet::test::banded {
namespace {

template <class Data>
using Right = Kokkos::View<Data, Kokkos::LayoutRight, Memory>;

constexpr int rows = 12, count = 35;

/// The same batch of tridiagonal matrices of 2 x 2 blocks, as bands and as blocks.
struct Batch {
  Random random{1};
  Case<double> problem{{{3, 3}}, rows, count};
  DeviceVector<double> values, parts, loads, unknowns{"x", count* rows};

  Batch() {
    problem.fill(random);
    problem.set_matrix([&](int row, int column, int) {
      return std::abs((row / 2) - (column / 2)) > 1 ? 0 : random.uniform();
    });
    std::vector<double> all(3 * count * rows * 2);
    for (int s = 0; s < count; ++s) {
      problem.each_term(s, [&](int row, int column, double value) {
        const int part = (column / 2) - (row / 2) + 1;
        if (value != 0) all[((((part * count) + s) * rows) + row) * 2 + (column % 2)] = value;
      });
    }
    values = to_device(problem.matrix);
    parts = to_device(all);
    loads = to_device(problem.b);
  }

  Right<const double***> bands() const {
    return Right<const double***>(values.data(), count, rows, 7);
  }
  Right<double****> part(int k) const {
    return Right<double****>(parts.data() + (k * count * rows * 2), count, rows / 2, 2, 2);
  }
  static Right<double**> flat(const DeviceVector<double>& side) {
    return Right<double**>(side.data(), count, rows);
  }
  static Right<double***> paired(const DeviceVector<double>& side) {
    return Right<double***>(side.data(), count, rows / 2, 2);
  }

  void check(Op op) {
    problem.op = op;
    check_all_ok(problem, {to_host(unknowns), std::vector(count, Status::ok)});
    Kokkos::deep_copy(unknowns, 0);
  }
};

constexpr BandedOptions along{.axis = 1};

TEST_CASE("each public call solves, and the objects only queue work") {
  const Exec exec;
  Batch batch;
  const auto bands = batch.bands();
  const auto lower = batch.part(0), diag = batch.part(1), upper = batch.part(2);
  const auto b = batch.flat(batch.loads), x = batch.flat(batch.unknowns);
  const auto b2 = batch.paired(batch.loads), x2 = batch.paired(batch.unknowns);
  BandedSolver solver(exec, {3, 3}, x, along);
  BandedFactors factors(exec, {3, 3}, bands, x, along);
  BlockTridiagonalSolver block_solver(exec, x2, along);
  BlockTridiagonalFactors block_factors(exec, lower, diag, upper, x2, along);
  for (const Op op : {Op::plain, Op::transposed}) {
    const auto check = [&](const auto& object, const std::function<void()>& call) {
      check_only_queues_work("spikelet::banded::", call);
      object.throw_on_failure(exec);
      CHECK(object.status().size() == count);
      batch.check(op);
    };
    check(solver, [&] { solver.solve(exec, bands, b, x, op); });
    check(block_solver, [&] { block_solver.solve(exec, lower, diag, upper, b2, x2, op); });
    check(factors, [&] {
      factors.solve(exec, b, x, op);
      factors.factor(exec, bands);
    });
    check(block_factors, [&] {
      block_factors.solve(exec, b2, x2, op);
      block_factors.factor(exec, lower, diag, upper);
    });
    solve_banded(exec, {3, 3}, bands, b, x, along, op);
    batch.check(op);
    solve_block_tridiagonal(exec, lower, diag, upper, b2, x2, along, op);
    batch.check(op);
  }
}

TEST_CASE("factors outlive their matrix, take a new one, and keep its status") {
  const Exec exec;
  const Right<double**> bands("bands", 3, 1), x("x", 3, 2);
  Kokkos::deep_copy(bands, 2);
  Kokkos::deep_copy(x, 8);
  BandedFactors factors(exec, {0, 0}, bands, x);
  Kokkos::deep_copy(bands, 0);
  factors.solve(exec, x, x);
  CHECK(to_host(x) == std::vector(6, 4.0));

  factors.factor(exec, bands);
  CHECK(to_host(factors.status()) == std::vector(2, Status::singular));
  factors.solve(exec, x, x);
  CHECK_THROWS_WITH(factors.throw_on_failure(exec),
                    "spikelet::BandedFactors: system 0 is singular (2 of 2 failed)");
  CHECK_THROWS_AS(solve_banded(exec, {0, 0}, bands, x, x), NumericalError);

  Kokkos::deep_copy(bands, 4);
  Kokkos::deep_copy(x, 8);
  factors.factor(exec, bands);
  factors.solve(exec, x, x);
  factors.throw_on_failure(exec);
  CHECK(to_host(x) == std::vector(6, 2.0));
  CHECK_THROWS_WITH(factors.factor(exec, Right<double***>("bands", 3, 2, 1)),
                    ContainsSubstring("made for one matrix"));
}

TEST_CASE("bad arguments are named, and nothing is written") {
  const Exec exec;
  const Batch batch;
  const auto bands = batch.bands();
  const auto diag = batch.part(1);
  const auto x = batch.flat(batch.loads);
  const auto x2 = batch.paired(batch.loads);
  const Right<double**> shorter("x", count, rows - 1);
  const auto refuses = [&](const char* cause, const std::function<void()>& call) {
    CHECK_THROWS_AS(call(), std::invalid_argument);
    CHECK_THROWS_WITH(call(), ContainsSubstring(cause));
    CHECK(to_host(batch.loads) == batch.problem.b);
  };
  refuses("solve_banded: the lower bandwidth is 9, but must be from 0 to 8",
          [&] { solve_banded(exec, {9, 0}, bands, x, x, along); });
  refuses("the upper bandwidth is -1", [&] { BandedSolver(exec, {0, -1}, x); });
  refuses("bands has 7 diagonals, but needs 5",
          [&] { solve_banded(exec, {2, 2}, bands, x, x, along); });
  refuses("bands has 7 diagonals, but needs 5",
          [&] { BandedFactors(exec, {2, 2}, bands, x, along); });
  refuses("axis is 2", [&] { solve_banded(exec, {3, 3}, bands, x, x, {.axis = 2}); });
  refuses("b has 11 entries along axis 1, but needs 12",
          [&] { solve_banded(exec, {3, 3}, bands, shorter, x, along); });
  refuses("bands has 5 rows, but needs 12",
          [&] { solve_banded(exec, {3, 3}, Right<double**>("bands", 5, 7), x, x, along); });
  refuses("x has 12 entries along axis 1, but needs 11",
          [&] { BandedSolver(exec, {3, 3}, shorter, along).solve(exec, bands, x, x); });
  refuses("x has 12 entries along axis 1, but needs 11", [&] {
    BandedFactors(exec, {0, 0}, Right<double**>("bands", 11, 1), shorter, along).solve(exec, x, x);
  });
  refuses("x shares memory with bands",
          [&] { solve_banded(exec, {3, 3}, Right<double**>(x.data(), rows, 7), x, x, along); });
  refuses("x shares memory with b, but is not the same view", [&] {
    solve_banded(exec, {0, 0}, Right<double**>("bands", 4, 1), Right<double**>(x.data() + 1, 4, 2),
                 Right<double**>(x.data(), 4, 2));
  });
  refuses("the block size is 17, but must be from 1 to 16",
          [&] { BlockTridiagonalSolver(exec, Right<double**>("x", 3, 17)); });
  refuses("the block size of a periodic matrix is 9",
          [&] { BlockTridiagonalSolver(exec, Right<double**>("x", 3, 9), {.periodic = true}); });
  refuses("upper has 3 columns in a block, but needs 2", [&] {
    solve_block_tridiagonal(exec, diag, diag, Right<double***>("upper", rows / 2, 2, 3), x2, x2,
                            along);
  });
}

TEST_CASE("no rows or no systems") {
  Random random(1);
  for (const Form& form : typical_forms()) {
    for (const Way way : both_ways) {
      Case<double> no_rows{form, 0, 40}, no_systems{form, 5, 0};
      check_all_ok(no_rows, solve_on_any_kernel(no_rows, way, random));
      check_all_ok(no_systems, solve_on_any_kernel(no_systems, way, random));
    }
  }
}

TEST_CASE("bytes() is what was allocated, and a solver needs no more than gbtrf") {
  const Exec exec;
  const Right<double**> x("x", 1024, 100);
  for (const Bandwidths widths : {Bandwidths{2, 2}, {8, 8}, {0, 3}}) {
    std::size_t bytes = 0;
    const Activity seen = watch([&] { bytes = BandedSolver(exec, widths, x, along).bytes(); });
    CHECK(bytes == seen.allocated_bytes);
    const LapackBand band{100, widths.lower, widths.upper};
    CHECK(bytes <= 1024 * ((band.values() * sizeof(double)) + (100 * sizeof(int))));
  }
}

}  // namespace
}  // namespace spikelet::test::banded
