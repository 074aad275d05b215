// A range of the eigenpairs.
#include <eigen/check.hpp>
#include <eigen/families.hpp>

namespace spikelet::test::eigen {

TEMPLATE_TEST_CASE("eigen: a range has heevr's eigenvalues, and orthogonal vectors", "[eigen]",
                   float, ComplexDouble) {
  for (const int n : {4, 15, 33, 66}) {
    const auto batch = hard_families<TestType>(n);
    for (const int first : {0, n / 3}) {
      const int count = (n / 4) + 1;
      const auto pairs = solve(batch, {.first = first, .count = count});
      CAPTURE(n, first);
      check_pairs<TestType>(batch, pairs, nullptr, first);
      for (std::int64_t b = 0; b < batch.count(); ++b) {
        auto a = for_lapack(batch, b);
        const double norm = LAPACKE_zlange(LAPACK_COL_MAJOR, '1', n, n, a.data(), n);
        std::vector<double> values(n);
        std::vector<lapack_int> supports(2 * values.size());
        lapack_int found = 0;
        REQUIRE(LAPACKE_zheevr(LAPACK_COL_MAJOR, 'N', 'I', 'L', n, a.data(), n, 0, 0, first + 1,
                               first + count, 0, &found, values.data(), nullptr, 1,
                               supports.data()) == 0);
        const double bound = error_bound * n * detail::epsilon<TestType> *
                             std::max<double>(norm, detail::smallest_normal<TestType>);
        CAPTURE(b);
        for (int k = 0; k < count; ++k)
          CHECK(std::abs(pairs.values[(b * count) + k] - values[k]) < bound);
      }
    }
  }
}

TEST_CASE("eigen: tridiagonal_ql takes the range, and tred1 does not", "[eigen]") {
  const Exec exec;
  for (const int n : {6, 40}) {
    const auto batch = random_batch<double>(3, n);
    const DeviceBatch<double> x(batch, n - 2);
    const ValuesView<double> d("d", 3, n);
    const ValuesView<double> e("e", 3, n - 1);
    const auto solver = solver_for(batch, {.first = 2});
    solver.tred1(exec, x.a, d, e, x.a);
    solver.tridiagonal_ql(exec, d, e, x.w, x.v, x.status);
    solver.back_transform(exec, x.a, x.v);
    check_pairs(batch, x.pairs());
    CHECK(to_host(x.w)[0] == solve(batch).values[2]);
  }
}

TEST_CASE("eigen: a range outside the matrix, or outputs of another size, are refused", "[eigen]") {
  const DeviceBatch<double> x(HostBatch<double>(2, 5));
  const DeviceBatch<double> two(HostBatch<double>(2, 5), 2);
  CHECK_THROWS_WITH(symmetric_eigen(Exec(), x.a, x.w, x.v, {.first = -1}),
                    ContainsSubstring("options.first is -1, but must be from 0 to 5"));
  CHECK_THROWS_WITH(symmetric_eigen(Exec(), x.a, two.w, two.v, {.first = 4, .count = 2}),
                    ContainsSubstring("options.count is 2, but must be from 0 to 1"));
  CHECK_THROWS_WITH(symmetric_eigen(Exec(), x.a, x.w, two.v, {.count = 2}),
                    ContainsSubstring("eigenvalues has 5 entries for each matrix, but needs 2"));
  CHECK_THROWS_WITH(symmetric_eigen(Exec(), x.a, two.w, x.v, {.count = 2}),
                    ContainsSubstring("eigenvectors has 5 columns, but needs 2"));
  CHECK_THROWS_WITH(matrix_function(Exec(), x.a, Exponential(), x.v, {.count = 2}),
                    ContainsSubstring("needs all the eigenpairs"));
}

}  // namespace spikelet::test::eigen
