// tred1, the tridiagonal QL and the back-transformation, each by itself.
#include <eigen/check.hpp>
#include <eigen/families.hpp>
#include <support/draws.hpp>

#include <fstream>

namespace spikelet::test::eigen {

TEMPLATE_TEST_CASE("eigen: the three steps make a whole solver", "[eigen]", float, double,
                   ComplexDouble) {
  for (const int n : {1, 2, 7, 24, 67}) {
    CAPTURE(n);
    auto batch = hard_families<TestType>(n);
    if (n == 7 || n == 67) batch.sizes[0] = n - 2;
    check_pairs(batch, solve_in_steps(batch));
  }
}

TEST_CASE("eigen: tred1 gives what LAPACK's zhetrd gives for the upper triangle", "[eigen]") {
  for (const int n : {6, 35}) {
    const auto batch = random_batch<ComplexDouble>(1, n);
    const DeviceBatch<ComplexDouble> x(batch);
    const ValuesView<double> off_diagonal("e", 1, n - 1);
    const auto solver = solver_for(batch);
    solver.tred1(Exec(), x.a, x.w, off_diagonal, x.v, x.status);
    const auto ours = x.pairs();
    const auto our_e = to_host(off_diagonal);

    auto a = for_lapack(batch, 0);
    std::vector<std::complex<double>> tau(n);
    std::vector<double> d(n);
    std::vector<double> e(n - 1);
    REQUIRE(LAPACKE_zhetrd(LAPACK_COL_MAJOR, 'U', n, a.data(), n, d.data(), e.data(), &tau[1]) ==
            0);
    // These are forward errors, which may be n times the backward ones.
    CHECK(distance_of_values(ours.values.data(), d) < error_bound * n);
    CHECK(distance_of_values(our_e.data(), e) < error_bound * n);
    double worst = 0;
    for (int j = 0; j < n; ++j) {
      for (int i = 0; i < n; ++i) {
        const auto expected = i > j ? 0.0 : i == j ? tau[j] : i == j - 1 ? 1.0 : a[(j * n) + i];
        worst = std::max(worst, Kokkos::abs(ours.vectors[(j * n) + i] - ComplexDouble(expected)));
      }
    }
    CHECK(worst < error_bound * n * n * detail::epsilon<double>);
  }
}

TEST_CASE("eigen: the back-transformation takes a few columns, in any layout", "[eigen]") {
  constexpr std::int64_t n = 9;
  const Exec exec;
  const auto batch = random_batch<double>(3, n);
  const DeviceBatch<double> x(batch);
  const ValuesView<double> e("e", 3, n - 1);
  const Kokkos::View<double***, Kokkos::LayoutLeft, Memory> z("z", 3, n, n);
  const auto solver = solver_for(batch);
  solver.tred1(exec, x.a, x.w, e, x.a, x.status);
  solver.tridiagonal_ql(exec, x.w, e, x.w, z, x.status);
  for (const auto& columns : {std::pair{0, 2}, std::pair{2, 9}}) {
    solver.back_transform(exec, x.a, Kokkos::subview(z, Kokkos::ALL, Kokkos::ALL, columns));
  }
  auto pairs = x.pairs();
  const auto interleaved = to_host(z);
  for (std::int64_t k = 0; k < 3 * n * n; ++k)
    pairs.vectors[(k % 3 * n * n) + (k / 3)] = interleaved[k];
  check_pairs(batch, pairs);
}

TEST_CASE("eigen: each step flags what is not finite", "[eigen][small]") {
  const Exec exec;
  for (const int n : {5, 66}) {
    auto batch = random_batch<double>(3, n);
    batch(0, 2, 1) = detail::not_a_number<double>;
    std::fill_n(&batch(2, 0, 0), n * n, detail::largest_finite<double>);
    const DeviceBatch<double> x(batch);
    const ValuesView<double> e("e", 3, n - 1);
    const auto solver = solver_for(batch);
    const std::vector expected{Status::not_finite, Status::ok, Status::not_finite};
    solver.tred1(exec, x.a, x.w, e, x.v, x.status);
    CHECK(to_host(x.status) == expected);
    CHECK(all_nan(to_host(e), 2, n - 1));
    Kokkos::deep_copy(x.w, 1);
    solver.tridiagonal_ql(exec, x.w, e, x.w, x.v, x.status);
    CHECK(to_host(x.status) == expected);
    CHECK(all_nan(to_host(x.vectors), 0, n * n));
  }
}

TEST_CASE("eigen: the STCollection's matrices have their reference eigenvalues", "[eigen]") {
  constexpr int largest_in_short_run = 500;
  constexpr double reference_accuracy = 1e-13;
  int files = 0;
  for (const auto& file : std::filesystem::directory_iterator(data_path("tridiagonal"))) {
    if (file.path().extension() != ".dat") continue;
    ++files;
    CAPTURE(file.path());
    std::ifstream matrix(file.path());
    std::ifstream answers(std::filesystem::path(file.path()).replace_extension(".eig"));
    int n = 0;
    int row = 0;
    matrix >> n;
    answers >> row;
    std::vector<double> d(n);
    std::vector<double> e(n);
    std::vector<double> reference(n);
    for (int i = 0; i < n; ++i) {
      matrix >> row >> d[i] >> e[i];
      answers >> reference[i];
    }
    REQUIRE((matrix && answers));
    const double bound = error_bound + (reference_accuracy / (n * detail::epsilon<double>));

    const auto diagonal = to_device(d);
    const auto off_diagonal = to_device(e);
    const ValuesView<double> w(diagonal.data(), 1, n);
    const DeviceVector<Status> status("status", 1);
    const SymmetricEigenSolver<double> solver(Exec(), 1, n);
    solver.tridiagonal_ql(Exec(), w, ValuesView<double>(off_diagonal.data(), 1, n - 1), w, status);
    CHECK(distance_of_values(to_host(w).data(), reference) < bound);

    if (n > largest_in_short_run && !long_run()) continue;
    HostBatch<double> dense(1, n);
    for (int i = 0; i < n; ++i) {
      dense.set(0, i, i, d[i]);
      if (i > 0) dense.set(0, i, i - 1, e[i - 1]);
    }
    check_pairs(dense, solve(dense));
    if (n > largest_in_short_run) continue;
    const auto pairs = solve_with_device_classes(dense);
    check_pairs(dense, pairs);
    CHECK(distance_of_values(pairs.values.data(), reference) < bound);
  }
  CHECK(files > 0);
}

}  // namespace spikelet::test::eigen
