// Scaling must not spoil an answer that LAPACK gets right.
#include "../cases.hpp"

#include <harness/lapack.hpp>

namespace spikelet::test::lu {

inline int gesv(int n, float* a, int* pivots, float* b) {
  return LAPACKE_sgesv(LAPACK_COL_MAJOR, n, 1, a, n, pivots, b, n);
}
inline int gesv(int n, double* a, int* pivots, double* b) {
  return LAPACKE_dgesv(LAPACK_COL_MAJOR, n, 1, a, n, pivots, b, n);
}

/// Solves R op(A) C x = b for x = 1 / C, and compares each unknown at its own scale. LAPACK gets
/// the system without R and C, which it solves best. The pivots are chosen for `representative`.
template <class T>
void check_against_lapack(const HostCsr<T>& representative, const HostCsr<T>& plain,
                          const std::vector<double>& equations, const std::vector<double>& unknowns,
                          LuEngine engine, Op op) {
  const auto size = static_cast<int>(plain.rows);
  HostCsr<T> matrix = plain;
  std::vector<T> dense(size * size), reference(size), b(2 * size);
  each_entry(matrix, [&](int row, int column, T& value) {
    if (op != Op::plain) std::swap(row, column);
    dense[row + (column * size)] = value;
    reference[row] += value;
    value = static_cast<T>(value * equations[row] * unknowns[column]);
  });
  for (int i = 0; i < size; ++i) b[size + i] = static_cast<T>(reference[i] * equations[i]);
  std::vector<int> pivots(size);
  REQUIRE(gesv(size, dense.data(), pivots.data(), reference.data()) == 0);
  const auto systems = batch_of<T>({representative.rows > 0 ? representative : matrix, matrix}, b);
  const Solved<T> solved =
      solve(systems, {.options = {.engine = engine}, .op = op, .rescue = true});
  check_solved(systems, solved, 1, op);
  double ours = 0;
  double lapacks = detail::epsilon<T>;
  for (int i = 0; i < size; ++i) {
    ours = std::max(ours, std::abs((solved.x[size + i] * unknowns[i]) - 1));
    lapacks = std::max(lapacks, std::abs(reference[i] - 1.0));
  }
  CHECK(ours <= 100 * lapacks);
}

TEMPLATE_TEST_CASE("Graded rows and columns lose no digit", "", float, double) {
  using T = TestType;
  Random random(1);
  for (int trial = 0; trial < 120; ++trial) {
    const auto engine = random.one_of({LuEngine::one_pattern, LuEngine::supernodal});
    const auto op = random.one_of({Op::plain, Op::transposed});
    const int size = sizeof(T) == 4 ? 14 : random.one_of({20, 32, 100});
    const int kind = trial % 3;
    const int scaling = 1 + (trial / 3 % 3);
    const HostCsr<T> matrix = kind == 0 ? tridiagonal_matrix<T>(size, -1, 4, -1)
                                        : random_matrix<T>(size, random, {kind == 2, false, true});
    const auto graded = [&](bool wanted) {
      const double ratio = wanted ? random.one_of({0.1, 10.0}) : 1;
      std::vector<double> scales(size);
      for (int i = 0; i < size; ++i) scales[i] = std::pow(ratio, i);
      return scales;
    };
    const std::vector<double> equations = graded(scaling % 2 == 1);
    const std::vector<double> unknowns = graded(scaling / 2 == 1);
    CAPTURE(trial, engine, op, size, kind, scaling);
    check_against_lapack({}, matrix, equations, unknowns, engine, op);
  }
}

TEMPLATE_TEST_CASE("Each diagonal block is solved to its own scale", "", float, double) {
  using T = TestType;
  Random random(2);
  for (int trial = 0; trial < 120; ++trial) {
    const auto engine = random.one_of({LuEngine::one_pattern, LuEngine::supernodal});
    const auto op = random.one_of({Op::plain, Op::transposed});
    const HostCsr<T> first = tridiagonal_matrix<T>(10, -1, 4, -1);
    HostCsr<T> second = nine_point_grid<T>(6, 6, random);
    const HostCsr<T> dominant = block_diagonal(first, second);
    // In two trials of three, the shared pivots do not suit the second block.
    const int drift = trial % 3;
    const double shrink = drift == 1 ? 1 : std::pow(detail::epsilon<T>, 2 * random.unit());
    each_entry(second, [&](int row, int column, T& value) {
      if (drift > 0) value = static_cast<T>(random.uniform() * (row == column ? shrink : 1));
    });
    const double far = sizeof(T) == 4 ? 1e12 : 1e30;
    std::vector<double> equations(46, 1), unknowns(46, 1);
    std::fill_n(equations.begin(), 10, random.one_of({1 / far, 1.0, far}));
    std::fill_n(unknowns.begin(), 10, random.one_of({1 / far, 1.0, far}));
    CAPTURE(trial, engine, op, shrink, equations[0], unknowns[0]);
    check_against_lapack(dominant, block_diagonal(first, second), equations, unknowns, engine, op);
  }
}

}  // namespace spikelet::test::lu
