#include <spikelet/interop/sundials.hpp>
#include <support/draws.hpp>

#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sundials/sundials_context.hpp>

#include <limits>
#include <memory>

namespace spikelet::test::sundials_solver {
namespace {

// A serial vector is on the host.
using Host = Kokkos::DefaultHostExecutionSpace;
using Matrix = SundialsMatrix<Host>;
using Vector = std::shared_ptr<_generic_N_Vector>;

constexpr double epsilon = std::numeric_limits<double>::epsilon();

Vector vector_of(const std::vector<double>& items, SUNContext context) {
  Vector vector(N_VNew_Serial(static_cast<sunindextype>(items.size()), context), N_VDestroy);
  std::ranges::copy(items, N_VGetArrayPointer(vector.get()));
  return vector;
}

auto pattern_of(const std::vector<int>& offsets, const std::vector<int>& indices) {
  return CsrPattern(std::ssize(offsets) - 1, detail::upload(Host(), "offsets", offsets),
                    detail::upload(Host(), "indices", indices));
}

Matrix two_by_two(int cells, SUNContext context, std::initializer_list<double> entries) {
  Matrix matrix(Host(), pattern_of({0, 2, 4}, {0, 1, 0, 1}), cells, context);
  for (int entry = 0; entry < 4; ++entry) {
    Kokkos::deep_copy(Kokkos::subview(Matrix::values_of(matrix), Kokkos::ALL, entry),
                      entries.begin()[entry]);
  }
  return matrix;
}

TEST_CASE("SUNDIALS: I - gamma J is built, applied and solved on drawn cells", "[draws]") {
  const sundials::Context context;
  for_each_draw(12, [&](Random& random) {
    const auto rows = random.between(1, 12), cells = random.log_uniform(1, 70);
    HostCsr<double> shape;
    for (int row = 0; row < rows; ++row) {
      for (auto column = rows - 1; column >= 0; --column) {
        if (column == row || random.coin()) shape.add(column, 0);
      }
      shape.end_row();
    }
    const bool interleaved = random.coin();
    const auto at = [&](auto cell, auto row) {
      return interleaved ? (row * cells) + cell : (cell * rows) + row;
    };
    const Matrix matrix(Host(), pattern_of(shape.offsets, shape.indices), cells, context,
                        interleaved ? CellOrder::interleaved : CellOrder::contiguous);
    const std::shared_ptr<_generic_SUNMatrix> clone(SUNMatClone(matrix), SUNMatDestroy);
    const auto jacobian = Matrix::values_of(clone.get());
    std::generate_n(jacobian.data(), jacobian.size(), [&] { return random.uniform(); });

    // (-gamma / 2) (J + J) + I, which is dominant.
    const double gamma = 0.5 / static_cast<double>(rows);
    REQUIRE(SUNMatCopy(clone.get(), matrix) == 0);
    REQUIRE(SUNMatScaleAdd(1, matrix, clone.get()) == 0);
    REQUIRE(SUNMatScaleAddI(-gamma / 2, matrix) == 0);
    const auto wanted = random.vector(cells * rows);
    const Vector x = vector_of(wanted, context), b = vector_of(wanted, context);
    REQUIRE(SUNMatMatvec(matrix, x.get(), b.get()) == 0);
    const double bound = 4 * static_cast<double>(rows + 2) * epsilon;
    for (int cell = 0; cell < cells; ++cell) {
      for (int row = 0; row < rows; ++row) {
        long double sum = wanted[at(cell, row)];
        for (int entry = shape.offsets[row]; entry < shape.offsets[row + 1]; ++entry) {
          sum -= gamma * widen(jacobian(cell, entry)) * wanted[at(cell, shape.indices[entry])];
        }
        REQUIRE(std::abs(sum - N_VGetArrayPointer(b.get())[at(cell, row)]) <= bound);
      }
    }

    const SundialsSolver solver(matrix);
    N_VConst(0, x.get());
    N_Vector solution = random.coin() ? x.get() : b.get();
    REQUIRE(SUNLinSolSetup(solver, matrix) == 0);
    REQUIRE(SUNLinSolSolve(solver, matrix, solution, b.get(), 0) == 0);
    for (int i = 0; i < cells * rows; ++i) {
      REQUIRE(std::abs(N_VGetArrayPointer(solution)[i] - wanted[i]) <= 6 * bound);
    }
    REQUIRE(SUNMatZero(clone.get()) == 0);
    CHECK(std::count(jacobian.data(), jacobian.data() + jacobian.size(), 0) ==
          std::ssize(shape.indices) * cells);
  });
}

TEST_CASE("SUNDIALS: a singular cell is recoverable, and stale pivots are mended") {
  const sundials::Context context;
  const Matrix matrix = two_by_two(3, context, {4, 1, 1, 4});
  const SundialsSolver solver(matrix);
  const Vector b = vector_of({5, 5, 1, 2, 5, 5}, context);
  const Vector x = vector_of(std::vector<double>(6), context);
  const auto solution = matrix.cells_of(x.get());
  const auto solve_with = [&](std::initializer_list<double> second_cell) {
    for (int i = 0; i < 4; ++i) Matrix::values_of(matrix)(1, i) = second_cell.begin()[i];
    const int flag = SUNLinSolSetup(solver, matrix);
    if (flag != 0) return flag;
    SUNLinSolSolve(solver, matrix, x.get(), vector_of({5, 5, 0, 0, 5, 5}, context).get(), 0);
    return SUNLinSolSolve(solver, matrix, x.get(), b.get(), 0);
  };

  CHECK(solve_with({1, 1, 1, 1}) == SUNLS_LUFACT_FAIL);
  CHECK(SUNLinSolLastFlag(solver) == SUNLS_LUFACT_FAIL);
  CHECK_THAT(solver.last_error(), ContainsSubstring("cell 1 is singular (1 of 3 failed)"));
  CHECK_THROWS_AS(solver.throw_on_failure(Host()), NumericalError);
  CHECK(std::abs(solution(2, 0) - 1) <= 8 * epsilon);
  CHECK(solve_with({0, 0, 1, 1}) == SUNLS_LUFACT_FAIL);
  CHECK(solve_with({std::numeric_limits<double>::quiet_NaN(), 0, 1, 1}) == SUNLS_LUFACT_FAIL);

  for (const double tiny : {0.0, 1e-30, 1e-14, 1e-7}) {
    CAPTURE(tiny);
    REQUIRE(solve_with({tiny, 1, 1, tiny}) == 0);
    CHECK(std::abs(solution(1, 0) - ((2 - tiny) / (1 - (tiny * tiny)))) <= 64 * epsilon);
    CHECK(std::abs(solution(1, 1) - ((1 - (2 * tiny)) / (1 - (tiny * tiny)))) <= 64 * epsilon);
  }
}

// y' = y, from a first step of 1: backward Euler's matrix is then zero.
TEST_CASE("SUNDIALS: CVODE cuts a step whose matrix is singular") {
  const sundials::Context context;
  const Matrix matrix(Host(), pattern_of({0, 1}, {0}), 2, context);
  const SundialsSolver solver(matrix);
  const Vector y = vector_of({1, 2}, context);
  void* cvode = CVodeCreate(CV_BDF, context);
  const auto growth = [](sunrealtype, N_Vector state, N_Vector change, void*) {
    N_VScale(1, state, change);
    return 0;
  };
  const auto ones = [](sunrealtype, N_Vector, N_Vector, SUNMatrix result, void*, N_Vector, N_Vector,
                       N_Vector) {
    Kokkos::deep_copy(Matrix::values_of(result), 1);
    return 0;
  };
  CVodeInit(cvode, growth, 0, y.get());
  CVodeSStolerances(cvode, 1e-9, 1e-12);
  CVodeSetLinearSolver(cvode, solver, matrix);
  CVodeSetJacFn(cvode, ones);
  CVodeSetInitStep(cvode, 1);
  CVodeSetMaxErrTestFails(cvode, 20);
  sunrealtype time = 0;
  long cut_steps = 0;
  CHECK(CVode(cvode, 2, y.get(), &time, CV_NORMAL) == CV_SUCCESS);
  CVodeGetNumStepSolveFails(cvode, &cut_steps);
  CVodeFree(&cvode);
  CHECK(cut_steps >= 1);
  CHECK_THAT(solver.last_error(), ContainsSubstring("cell 0 is singular"));
  CHECK(std::abs((N_VGetArrayPointer(y.get())[1] / (2 * std::exp(2.0))) - 1) < 1e-6);
}

TEST_CASE("SUNDIALS: wrong arguments name their cause, and nothing is written") {
  const sundials::Context context;
  CHECK_THROWS_WITH(Matrix(Host(), pattern_of({0, 1, 2}, {0, 0}), 1, context),
                    ContainsSubstring("row 1 has no entry on the diagonal"));
  CHECK_THROWS_WITH(Matrix(Host(), pattern_of({0, 1}, {3}), 1, context),
                    ContainsSubstring("column_indices[0]"));
  CHECK_THROWS_WITH(Matrix(Host(), pattern_of({0, 1}, {0}), -1, context),
                    ContainsSubstring("cells is -1"));
  CHECK_THROWS_WITH(Matrix(Host(), pattern_of({0, 1}, {0}), 1, nullptr),
                    ContainsSubstring("context is null"));
  CHECK_THROWS_AS(Matrix::values_of(nullptr), std::invalid_argument);

  const Matrix matrix = two_by_two(1, context, {4, 1, 1, 4});
  const Matrix other = two_by_two(1, context, {4, 1, 1, 4});
  const SundialsSolver solver(matrix);
  const Vector x = vector_of({7, 7}, context), too_long = vector_of({1, 1, 1}, context);
  CHECK(SUNLinSolSolve(solver, matrix, x.get(), x.get(), 0) == SUN_ERR_ARG_INCOMPATIBLE);
  CHECK_THAT(solver.last_error(), ContainsSubstring("SUNLinSolSetup must be called first"));
  CHECK(SUNLinSolSetup(solver, other) == SUN_ERR_ARG_INCOMPATIBLE);
  CHECK_THAT(solver.last_error(), ContainsSubstring("not clones"));
  REQUIRE(SUNLinSolSetup(solver, matrix) == 0);
  CHECK(SUNLinSolSolve(solver, matrix, x.get(), too_long.get(), 0) == SUN_ERR_ARG_INCOMPATIBLE);
  CHECK_THAT(solver.last_error(), ContainsSubstring("b has 3 items, but needs 2"));
  CHECK(SUNMatMatvec(matrix, x.get(), x.get()) == SUN_ERR_ARG_INCOMPATIBLE);
  CHECK_THAT(matrix.last_error(), ContainsSubstring("y shares memory with x"));
  CHECK(N_VMin(x.get()) == 7);
}

}  // namespace
}  // namespace spikelet::test::sundials_solver
