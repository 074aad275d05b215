// Layouts, triangles, argument checks, and what a call may not do.
#include <eigen/check.hpp>

#include <array>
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
                    ContainsSubstring("eigenvectors has 2 batch members, but needs 4"));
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
      if (n <= 32) symmetric_eigen(exec, x.a, x.w, x.v, x.status);
    });
  }
}

TEST_CASE("eigen: the workspace is nothing up to 32, and then no more than the input", "[eigen]") {
  const auto bytes = [](std::int64_t count, std::int64_t n) {
    return SymmetricEigenSolver<double>(Exec(), count, n).workspace_bytes();
  };
  CHECK(bytes(1'000'000, 32) == 0);
  CHECK(SymmetricEigenSolver<ComplexDouble>(Exec(), 1000, 32).workspace_bytes() == 0);
  for (const std::int64_t n : {64, 128}) {
    CHECK(bytes(1, n) <= n * n * sizeof(double));
    CHECK(bytes(1024, n) <= 1024 * n * n * sizeof(double));
  }
  CHECK(bytes(1'000'000, 64) == bytes(100'000, 64));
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
