// Singular matrices are flagged and regular ones are not, however they are scaled.
#include "inverters.hpp"

#include <harness/lapack.hpp>

namespace spikelet::test::block_jacobi {

/// A matrix with rows and columns scaled by powers of ten.
template <class T>
struct Scaled {
  static constexpr double range = sizeof(RealOf<T>) == 8 ? 30 : 8;
  static constexpr int scalings = 7;
  int size;
  std::vector<long double> rows, columns;
  std::vector<T> entries;

  /// The scalings: none; wild in rows, columns or both; and graded in rows, columns or both.
  Scaled(Random& random, int n, int scaling, const std::vector<T>& plain)
      : size(n), rows(n, 1), columns(n, 1), entries(plain) {
    const double grade = random.uniform() * std::min(2.0, range / n);
    const int sides = scaling > 3 ? scaling - 3 : scaling;
    const auto scale = [&](int i) {
      return std::pow(10.0, scaling > 3 ? grade * i : range * random.uniform());
    };
    for (int i = 0; i < n; ++i) {
      if (sides % 2 == 1) rows[i] = scale(i);
      if (sides >= 2) columns[i] = scale(i);
    }
    for (int i = 0; i < n * n; ++i) entries[i] *= static_cast<RealOf<T>>(scale_of(i));
  }

  long double scale_of(int entry) const { return rows[entry % size] * columns[entry / size]; }

  Square<Wide<T>> unscaled() const {
    auto square = to_square(size, entries);
    for (int i = 0; i < size * size; ++i) square.entries[i] /= scale_of(i);
    return square;
  }

  Square<Wide<T>> unscaled_inverse(const std::vector<T>& inverse) const {
    auto square = to_square(size, inverse);
    for (int i = 0; i < size * size; ++i) square.entries[i] *= columns[i % size] * rows[i / size];
    return square;
  }
};

template <class T, class Entry>
std::vector<T> tabulate(int n, const Entry& entry) {
  std::vector<T> entries(n * n);
  for (int i = 0; i < n * n; ++i) entries[i] = entry(i % n, i / n);
  return entries;
}

/// A chain of springs with no support, a product of rank n - 1, and a matrix with too many zeros.
template <class T>
Matrices<T> singular_matrices(Random& random, int n) {
  std::vector<T> springs(n + 1);
  for (int i = 1; i < n; ++i) springs[i] = random.uniform<T>() + RealOf<T>(2);
  const auto left = random.vector<T>(n * n);
  const auto right = random.vector<T>(n * n);
  const auto kept = static_cast<int>(random.below(n));
  return {tabulate<T>(n,
                      [&](int i, int j) {
                        if (i == j) return T(springs[i] + springs[i + 1]);
                        return std::abs(i - j) == 1 ? T(-springs[std::max(i, j)]) : T{};
                      }),
          tabulate<T>(n,
                      [&](int i, int j) {
                        T sum{};
                        for (int k = 0; k + 1 < n; ++k)
                          sum += left[i + (k * n)] * right[j + (k * n)];
                        return sum;
                      }),
          tabulate<T>(n, [&](int i, int j) {
            return i >= n - kept - 1 && j >= kept ? T{} : random.uniform<T>();
          })};
}

/// Dense, tridiagonal, lower and upper triangular, each with a small condition number.
template <class T>
Matrices<T> regular_matrices(Random& random, int n) {
  const auto dominant_where = [&](const auto& is_stored) {
    return tabulate<T>(n, [&](int i, int j) {
      return i == j ? T(RealOf<T>(2 * n)) : is_stored(i, j) ? random.uniform<T>() : T{};
    });
  };
  return {
      dominant_where([](int, int) { return true; }),
      tabulate<T>(n, [](int i, int j) { return T(i == j                 ? 4
                                                 : std::abs(i - j) == 1 ? -1
                                                                        : 0); }),
      dominant_where(std::greater()), dominant_where(std::less())};
}

TEMPLATE_TEST_CASE("scaling hides no singular matrix and fails no regular one", "", float, double,
                   ComplexFloat, ComplexDouble) {
  using T = TestType;
  Random random(12);
  for (int size = 1; size <= 64; ++size) {
    Matrices<T> matrices;
    std::vector<Status> expected;
    const auto add = [&](const Matrices<T>& plain, Status status) {
      for (const auto& matrix : plain) {
        for (int scaling = size > 16 ? size % 3 : 0; scaling < Scaled<T>::scalings;
             scaling += size > 16 ? 3 : 1) {
          matrices.push_back(Scaled<T>(random, size, scaling, matrix).entries);
          expected.push_back(status);
        }
      }
    };
    add(singular_matrices<T>(random, size), Status::singular);
    add(regular_matrices<T>(random, size), Status::ok);
    const auto all = inverters<T>(size);
    for (std::size_t way = 0; way < all.size(); ++way) {
      if (size > 9 && way != size % all.size()) continue;
      CAPTURE(size, all[way].name);
      CHECK(all[way].invert(random, size, matrices, true).statuses == expected);
    }
  }
}

TEST_CASE("scaled rows and columns lose no more than 100 times what LAPACK does") {
  Random random(13);
  for (const int size : {2, 3, 6, 9, 20, 32, 64}) {
    std::vector<Scaled<double>> problems;
    Matrices<double> matrices;
    std::vector<Square<long double>> exact;
    std::vector<long double> bounds;
    for (const auto& plain : regular_matrices<double>(random, size)) {
      for (int scaling = 0; scaling < Scaled<double>::scalings; ++scaling) {
        const auto& problem = problems.emplace_back(random, size, scaling, plain);
        auto peer = matrices.emplace_back(problem.entries);
        std::vector<lapack_int> pivots(size);
        REQUIRE(LAPACKE_dgetrf(LAPACK_COL_MAJOR, size, size, peer.data(), size, pivots.data()) ==
                0);
        REQUIRE(LAPACKE_dgetri(LAPACK_COL_MAJOR, size, peer.data(), size, pivots.data()) == 0);
        const auto& truth = exact.emplace_back(exact_inverse(problem.unscaled()));
        bounds.push_back(100 * std::max(distance(problem.unscaled_inverse(peer), truth),
                                        truth.norm() * detail::epsilon<double>));
      }
    }
    for (const auto& way : inverters<double>(size)) {
      const auto inverses = way.invert(random, size, matrices, true).inverses;
      for (std::size_t k = 0; k < problems.size(); ++k) {
        CAPTURE(size, way.name, k);
        CHECK(distance(problems[k].unscaled_inverse(inverses[k]), exact[k]) <= bounds[k]);
      }
    }
  }
}

TEST_CASE("a triangular matrix with entries of any size is inverted as by substitution") {
  Random random(14);
  for (const int size : {3, 6, 9, 16, 35}) {
    const auto upper = tabulate<double>(size, [&](int i, int j) {
      // With these signs substitution never cancels, so each entry of the inverse is accurate.
      return (i == j ? 1 : i < j ? -1 : 0) * std::pow(10.0, 120 * random.uniform() / size);
    });
    const auto lower = tabulate<double>(size, [&](int i, int j) { return upper[j + (i * size)]; });
    const auto exact = exact_inverse(to_square(size, upper));
    for (const auto& way : inverters<double>(size)) {
      CAPTURE(size, way.name);
      const auto result = way.invert(random, size, {upper, lower}, true);
      CHECK(result.statuses == std::vector(2, Status::ok));
      int wrong = 0;
      for (int i = 0; i < size * size; ++i) {
        const long double truth = exact(i / size, i % size);
        if (std::abs(result.inverses[1][i] - truth) > truth * error_bound<double>(size, 1)) ++wrong;
      }
      CHECK(wrong == 0);
    }
  }
}

TEST_CASE("the condition test changes the status and not the inverse, and can be turned off") {
  Random random(15);
  const Matrices<double> matrices{
      {1, 4, 7, 2, 5, 8, 3, 6, 9},           {.1, .4, .7, .2, .5, .8, .3, .6, .9},
      {1e30, -1, 0, -1, 2, -1, 0, -1, 1e30}, {1e-30, 0, 0, 0, 1, 0, 0, 0, 1},
      {1, 1, 0, 1, 1 + 0x1p-52, 0, 0, 0, 1}, {1, 1, 0, 1, 1 + 0x1p-46, 0, 0, 0, 1}};
  for (const auto& way : inverters<double>(3)) {
    CAPTURE(way.name);
    using enum Status;
    const auto checked = way.invert(random, 3, matrices, true);
    const auto unchecked = way.invert(random, 3, matrices, false);
    CHECK(checked.statuses == std::vector{singular, singular, ok, ok, singular, ok});
    CHECK(unchecked.statuses[4] == ok);
    CHECK(checked.inverses[4] == unchecked.inverses[4]);
    CHECK(checked.inverses[4][4] == 0x1p52);
  }
}

// In a batch, a neighbour's trouble would send a matrix to the guarded inversion anyway.
TEST_CASE("a bad pivot is flagged in a matrix that is alone") {
  Random random(16);
  const double huge = detail::largest_finite<double>;
  const std::pair<std::vector<double>, Status> cases[] = {
      {{1, 2, 2, 4}, Status::singular},
      {{0, 0, 0, 0}, Status::singular},
      {{1, 1e-10, 1, detail::make_infinity<double>()}, Status::not_finite},
      {{1, detail::make_nan<double>(), 0, 1}, Status::not_finite}};
  for (const auto& way : inverters<double>(2)) {
    CAPTURE(way.name);
    for (const auto& [matrix, status] : cases) {
      CHECK(way.invert(random, 2, {matrix}, true).statuses == std::vector{status});
    }
    // The second pivot overflows, and leaves a small, finite and wrong inverse until rows are
    // scaled.
    const auto mended = way.invert(random, 2, {{huge / 16, -huge / 16, huge, huge}}, true);
    CHECK(mended.statuses == std::vector{Status::ok});
    CHECK(std::abs((mended.inverses[0][0] * huge) - 8) <= 8 * error_bound<double>(2, 1));
  }
}

TEST_CASE("set-up throws for a block that is singular to working precision, or replaces it") {
  const DeviceCsr<double> matrix(pairs_matrix({2, 0, 0, 4, 1, 1, 1, 1 + 0x1p-52}));
  CHECK_THROWS_WITH(BlockJacobi(Exec(), matrix.view, {.block_size = 2}),
                    ContainsSubstring("block 1, rows 2 to 3, is singular"));
  CHECK_NOTHROW(BlockJacobi(Exec(), matrix.view, {.block_size = 2, .check_condition = false}));
  const Contents<double> seen(
      BlockJacobi(Exec(), matrix.view, {.block_size = 2, .identity_on_failure = true}));
  CHECK(seen.statuses == std::vector{Status::ok, Status::singular});
  CHECK(seen.inverse.values == std::vector<double>{0.5, 0, 0, 0.25, 1, 0, 0, 1});
}

}  // namespace spikelet::test::block_jacobi
