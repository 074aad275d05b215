// Layouts, triangles, argument checks, and what a call may not do.
#include <eigen/check.hpp>

#include <array>
#include <concepts>
#include <utility>

namespace spikelet::test::eigen {
namespace {

constexpr std::int64_t layout_count = 5;

/// Solves in place, in memory with these strides and NaN wherever the solver must not read.
template <class T>
Eigenpairs<T> solve_with_strides(const HostBatch<T>& batch, std::array<std::int64_t, 3> stride,
                                 Triangle triangle) {
  const std::int64_t n = batch.n;
  const auto each_entry = [&](const auto& body) {
    for (std::int64_t k = 0; k < layout_count * n * n; ++k) {
      const std::int64_t i = k % n;
      const std::int64_t j = k / n % n;
      body(k, i, j, (k / (n * n) * stride[0]) + (i * stride[1]) + (j * stride[2]));
    }
  };
  std::vector<T> memory(2 * (layout_count + 1) * (n + 3) * (n + 3),
                        detail::eigen::failed_value<T>());
  each_entry([&](std::int64_t k, std::int64_t i, std::int64_t j, std::int64_t at) {
    if (triangle == Triangle::upper ? i <= j : i >= j) memory[at] = batch.entries[k];
    if constexpr (detail::is_complex<T>) {
      if (i == j) memory[at].imag(detail::not_a_number<T>);
    }
  });
  const auto storage = to_device(memory);
  const MatricesView<T> a(
      storage.data(), Kokkos::LayoutStride(layout_count, stride[0], n, stride[1], n, stride[2]));
  const typename MatricesView<T>::const_type input = a;
  const DeviceBatch<T> device(batch);
  symmetric_eigen(Exec(), input, device.w, a, device.status, {.triangle = triangle});

  auto pairs = device.pairs();
  memory = to_host(storage);
  each_entry([&](std::int64_t k, std::int64_t, std::int64_t, std::int64_t at) {
    pairs.vectors[k] = std::exchange(memory[at], detail::eigen::failed_value<T>());
  });
  CHECK(all_nan(memory, 0, static_cast<std::int64_t>(memory.size())));
  return pairs;
}

template <class A, class W>
concept Solvable = requires(A a, W w) { symmetric_eigen(Exec(), a, w, a); };

static_assert(Solvable<MatricesView<ComplexFloat>, ValuesView<float>>);
static_assert(!Solvable<MatricesView<double>, ValuesView<float>>);
static_assert(!Solvable<MatricesView<int>, ValuesView<int>>);
static_assert(!Solvable<MatricesView<const double>, ValuesView<double>>);

static_assert(std::same_as<SymmetricEigenSolver<ComplexFloat>::value_type, ComplexFloat>);
static_assert(std::same_as<SymmetricEigenSolver<float>::execution_space, Exec>);

namespace both_in_scope {
using dense::symmetric_eigen;
using dense::symmetric_eigenvalues;
using spikelet::symmetric_eigen;
using spikelet::symmetric_eigenvalues;

/// No deleted twin takes a valid call, of its own kind or of the other.
template <class A, class W, class... Team>
concept InKernel = requires(A a, W w, double* pointer, double (&array)[50], Team... team) {
  symmetric_eigen(team..., a, w, a, w);
  symmetric_eigen(team..., a, w, a, w, Triangle::upper);
  symmetric_eigen(team..., a, w, a, pointer);
  symmetric_eigen(team..., a, w, a, array, Triangle::upper);
  symmetric_eigenvalues(team..., a, w, w);
  symmetric_eigenvalues(team..., a, w, w, Triangle::upper);
  symmetric_eigenvalues(team..., a, w, array);
};
template <class A, class W>
concept Batched = requires(A a, W w, DeviceVector<Status> status, EigenOptions options) {
  symmetric_eigen(Exec(), a, w, a, options);
  symmetric_eigen(Exec(), a, w, a, status);
  symmetric_eigenvalues(Exec(), a, w, options);
  symmetric_eigenvalues(Exec(), a, w, status);
};

static_assert(InKernel<ValuesView<double>, DeviceVector<double>>);
static_assert(
    InKernel<ValuesView<double>, DeviceVector<double>, Kokkos::TeamPolicy<Exec>::member_type>);
static_assert(!InKernel<ValuesView<double>, DeviceVector<float>>);
static_assert(Batched<MatricesView<double>, ValuesView<double>>);
}  // namespace both_in_scope

}  // namespace

TEMPLATE_TEST_CASE("eigen: any layout and either triangle give the same answer, in place",
                   "[eigen]", double, ComplexFloat) {
  for (const std::int64_t n : {3, 20, 67}) {
    const auto batch = random_batch<TestType>(layout_count, n);
    const auto expected = solve(batch);
    check_pairs(batch, expected);
    const std::int64_t lead = n + 3;
    using Strides = std::array<std::int64_t, 3>;
    for (const Strides& stride :
         {Strides{n * n, n, 1}, Strides{1, layout_count, layout_count * n},
          Strides{lead * lead, 1, lead}, Strides{2 * lead * n, 2 * lead, 2}}) {
      for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
        CAPTURE(n, stride, triangle);
        const auto pairs = solve_with_strides(batch, stride, triangle);
        CHECK(pairs.values == expected.values);
        CHECK(pairs.vectors == expected.vectors);
      }
    }
  }
}

TEST_CASE("eigen: empty batches and empty matrices are valid", "[eigen][small]") {
  for (const int n : {0, 3, 70}) CHECK(solve(HostBatch<double>(0, n)).status.empty());
  CHECK(solve(HostBatch<double>(3, 0)).status == std::vector(3, Status::ok));
}

TEST_CASE("eigen: the forms without a status throw, naming the matrix", "[eigen]") {
  auto batch = random_batch<double>(4, 3);
  const DeviceBatch<double> good(batch);
  symmetric_eigen(Exec(), good.a, good.w, good.v);
  CHECK(eigen_error(batch, good.pairs(), 3) < error_bound);
  CHECK(to_host(good.entries) == batch.entries);

  batch(2, 1, 0) = detail::infinity<double>;
  const DeviceBatch<double> bad(batch);
  CHECK_THROWS_AS(symmetric_eigen(Exec(), bad.a, bad.w, bad.v), NumericalError);
  CHECK_THROWS_WITH(symmetric_eigenvalues(Exec(), bad.a, bad.w),
                    ContainsSubstring("matrix 2 is not finite (1 of 4 failed)"));
}

TEST_CASE("eigen: wrong extents are refused, naming the argument and both sizes", "[eigen]") {
  const Exec exec;
  const DeviceBatch<double> x(HostBatch<double>(4, 3));
  const DeviceBatch<double> wider(HostBatch<double>(4, 5));
  const DeviceBatch<double> fewer(HostBatch<double>(2, 3));
  const Kokkos::View<double***, Memory> oblong("oblong", 4, 3, 2);
  CHECK_THROWS_WITH(symmetric_eigen(exec, oblong, x.w, x.v, x.status),
                    "spikelet::symmetric_eigen: matrices has 2 columns, but needs 3");
  CHECK_THROWS_WITH(symmetric_eigen(exec, x.a, wider.w, x.v, x.status),
                    ContainsSubstring("eigenvalues has 5 entries for each matrix, but needs 3"));
  CHECK_THROWS_WITH(symmetric_eigen(exec, x.a, x.w, fewer.v, x.status),
                    ContainsSubstring("eigenvectors has 2 items in its batch, but needs 4"));
  CHECK_THROWS_WITH(symmetric_eigen(exec, x.a, x.w, x.v, fewer.status),
                    ContainsSubstring("status has 2 entries, but needs 4"));

  using Solver = SymmetricEigenSolver<double>;
  const Solver solver(exec, 4, 3);
  CHECK_THROWS_WITH(solver.solve(exec, wider.a, x.w, x.status),
                    ContainsSubstring("matrices has 5 rows, but needs 3"));
  CHECK_THROWS_WITH(solver.tred1(exec, x.a, x.w, x.w, x.v, x.status),
                    ContainsSubstring("off_diagonal has 3 entries for each matrix, but needs 2"));
  CHECK_THROWS_WITH(Solver(exec, 4, -1), ContainsSubstring("the matrix size is -1"));
  CHECK_THROWS_WITH(Solver(exec, -4, 1), ContainsSubstring("the batch count is -4"));
  CHECK_THROWS_WITH(Solver(exec, to_device(std::vector<std::int64_t>{2, 4}), 3),
                    ContainsSubstring("sizes[1] is 4, but must be from 0 to 3"));
  CHECK_THROWS_WITH(Solver(exec, to_device(std::vector{-1}), 3),
                    ContainsSubstring("sizes[0] is -1"));
  CHECK(to_host(x.status) == std::vector(4, Status::singular));
}

TEST_CASE("eigen: a solver's calls only queue work", "[eigen]") {
  const Exec exec;
  for (const int n : {5, 70}) {
    const DeviceBatch<double> x(random_batch<double>(6, n));
    const ValuesView<double> e("e", 6, n - 1);
    const SymmetricEigenSolver<double> solver(exec, 6, n);
    check_only_queues_work("spikelet::eigen::", [&] {
      solver.solve(exec, x.a, x.w, x.v, x.status);
      solver.tred1(exec, x.a, x.w, e, x.a, x.status);
      solver.tridiagonal_ql(exec, x.w, e, x.w, x.v, x.status);
      solver.back_transform(exec, x.a, x.v);
      solver.solve(exec, x.a, x.w, x.v);
      CHECK(solver.status().extent(0) == 6);
      if (n > 32) return;
      symmetric_eigen(exec, x.a, x.w, x.v, x.status);
      symmetric_eigenvalues(exec, x.a, x.w, x.status);
    });
  }
}

TEST_CASE("eigen: the workspace is nothing up to 32, and then at most twice the input", "[eigen]") {
  const auto bytes = [](std::int64_t count, std::int64_t n) {
    return SymmetricEigenSolver<double>(Exec(), count, n).workspace_bytes();
  };
  CHECK(bytes(1'000'000, 32) == 0);
  CHECK(SymmetricEigenSolver<ComplexDouble>(Exec(), 1000, 32).workspace_bytes() == 0);
  for (const std::int64_t n : {64, 128}) {
    CHECK(bytes(1, n) <= 2 * n * n * sizeof(double));
    CHECK(bytes(1024, n) <= n * n * 2 * 1024 * sizeof(double));
  }
  CHECK(bytes(1'000'000, 64) == bytes(100'000, 64));
}

TEST_CASE("eigen: bytes() is all that a solver allocates and keeps", "[eigen]") {
  for (const int n : {5, 70}) {
    const SymmetricEigenSolver<double> uniform(Exec(), 6, n);
    CHECK(uniform.bytes() == uniform.workspace_bytes() + (6 * sizeof(Status)));
    const SymmetricEigenSolver<double> mixed(Exec(), to_device(std::vector(6, n)), n);
    CHECK(mixed.bytes() == uniform.bytes() + (6 * sizeof(int)));
  }
}

TEST_CASE("eigen: a solver's calls with no status report through its own", "[eigen]") {
  const Exec exec;
  const auto good = random_batch<double>(3, 4);
  auto bad = good;
  bad(1, 2, 0) = detail::infinity<double>;
  const SymmetricEigenSolver<double> solver(exec, 3, 4);
  const auto statuses = [&] { return detail::download(exec, solver.status().data(), 3); };
  const std::vector all_ok(3, Status::ok);
  CHECK(statuses() == all_ok);

  const ValuesView<double> e("e", 3, 3);
  for (int form = 0; form < 4; ++form) {
    CAPTURE(form);
    const auto run = [&](const HostBatch<double>& batch) {
      const DeviceBatch<double> x(batch);
      if (form == 0) solver.solve(exec, x.a, x.w, x.v);
      if (form == 1) solver.solve(exec, x.a, x.w);
      if (form == 2) {
        solver.tred1(exec, x.a, x.w, e, x.a);
        CHECK((statuses() == all_ok) == (&batch == &good));
        solver.tridiagonal_ql(exec, x.w, e, x.w, x.v);
        solver.back_transform(exec, x.a, x.v);
      }
      if (form == 3) {
        solver.tred1(exec, x.a, x.w, e, x.a, x.status);
        solver.tridiagonal_ql(exec, x.w, e, x.w);
      }
      const auto pairs = x.pairs();
      CHECK(distance_of_values(pairs.values.data(), lapack_values(good, 0)) < error_bound);
      if (form % 2 == 0) CHECK(eigen_error(good, pairs, 0) < error_bound);
    };
    run(bad);
    CHECK(statuses() == std::vector{Status::ok, Status::not_finite, Status::ok});
    const DeviceBatch<double> other(good);
    solver.solve(exec, other.a, other.w, other.status);
    CHECK_THROWS_WITH(solver.throw_on_failure(exec),
                      "spikelet::SymmetricEigenSolver: matrix 1 is not finite (1 of 3 failed)");
    run(good);
    CHECK_NOTHROW(solver.throw_on_failure(exec));
  }
}

TEST_CASE("eigen: each call and each of its phases opens a region", "[eigen]") {
  const Exec exec;
  const DeviceBatch<double> x(random_batch<double>(2, 3));
  const ValuesView<double> e("e", 2, 2);
  const auto sizes = to_device(std::vector{3, 2});
  const Activity activity = watch([&] {
    const SymmetricEigenSolver<double> solver(exec, sizes, 3);
    solver.solve(exec, x.a, x.w, x.v);
    solver.tred1(exec, x.a, x.w, e, x.v);
    solver.tridiagonal_ql(exec, x.w, e, x.w);
    solver.back_transform(exec, x.v, x.a);
    solver.throw_on_failure(exec);
    symmetric_eigen(exec, x.a, x.w, x.v, x.status);
    symmetric_eigenvalues(exec, x.a, x.w);
  });
  std::vector<std::string> expected;
  const auto expect = [&](const std::string& call, std::initializer_list<std::string> phases) {
    const std::string outer = "spikelet::" + call;
    expected.push_back(outer);
    for (const std::string& phase : phases) {
      expected.push_back(std::string(outer).append(" > spikelet::").append(phase));
    }
  };
  expect("SymmetricEigenSolver::SymmetricEigenSolver", {"eigen::copy_sizes", "eigen::plan"});
  for (const std::string call : {"solve", "tred1", "tridiagonal_ql", "back_transform"}) {
    expect("SymmetricEigenSolver::" + call, {"eigen::" + call});
  }
  expect("SymmetricEigenSolver::throw_on_failure", {"find_failures"});
  expect("symmetric_eigen", {"eigen::plan", "eigen::solve"});
  expect("symmetric_eigenvalues", {"eigen::plan", "eigen::solve", "find_failures"});
  CHECK(activity.regions == expected);
}

TEST_CASE("eigen: two solvers run on two instances", "[eigen]") {
  if (Exec().concurrency() < 2) SKIP("one thread cannot be split");
  const auto instances = Kokkos::Experimental::partition_space(Exec(), std::vector{1, 1});
  const std::array batches{random_batch<double>(9, 70, 1), random_batch<double>(9, 70, 2)};
  const std::array data{DeviceBatch(batches[0]), DeviceBatch(batches[1])};
  const std::array solvers{SymmetricEigenSolver<double>(instances[0], 9, 70),
                           SymmetricEigenSolver<double>(instances[1], 9, 70)};
  Kokkos::fence();
  for (const int i : {0, 1})
    solvers[i].solve(instances[i], data[i].a, data[i].w, data[i].v, data[i].status);
  Kokkos::fence();
  for (const int i : {0, 1}) check_pairs(batches[i], data[i].pairs());
}

}  // namespace spikelet::test::eigen
