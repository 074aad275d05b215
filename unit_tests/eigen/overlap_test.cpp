// Which arguments may share memory.
#include <eigen/check.hpp>

#include <algorithm>
#include <utility>

namespace spikelet::test::eigen {
namespace {

using Kokkos::ALL;
using Kokkos::subview;
using Range = std::pair<int, int>;

MatricesView<double> transposed(const MatricesView<double>& a) {
  return MatricesView<double>(
      a.data(), Kokkos::LayoutStride(a.extent(0), a.stride(0), a.extent(2), a.stride(2),
                                     a.extent(1), a.stride(1)));
}

}  // namespace

TEST_CASE("eigen: an overlap that would spoil a result is refused", "[eigen][small]") {
  const Exec exec;
  const auto batch = random_batch<double>(4, 3);
  const DeviceBatch<double> x(batch);
  const ValuesView<double> e("e", 4, 2);
  const auto early = subview(x.a, Range(0, 3), ALL, ALL);
  const auto late = subview(x.a, Range(1, 4), ALL, ALL);
  const auto three_w = subview(x.w, Range(0, 3), ALL);
  const ValuesView<double> packed(x.a.data(), 4, 3);
  const DeviceVector<Status> on_values(reinterpret_cast<Status*>(x.w.data()), 4);
  const auto refused = [](const char* output, const char* other) {
    return ContainsSubstring(std::string(output) + " shares memory with " + other);
  };
  CHECK_THROWS_WITH(symmetric_eigen(exec, early, three_w, late),
                    "spikelet::symmetric_eigen: eigenvectors shares memory with matrices, so one "
                    "matrix may overwrite another");
  CHECK_THROWS_WITH(symmetric_eigen(exec, late, three_w, early),
                    refused("eigenvectors", "matrices"));
  CHECK_THROWS_WITH(symmetric_eigenvalues(exec, x.a, packed), refused("eigenvalues", "matrices"));
  CHECK_THROWS_WITH(symmetric_eigenvalues(exec, x.a, x.w, on_values),
                    refused("status", "eigenvalues"));

  const SymmetricEigenSolver<double> solver(exec, 4, 3);
  CHECK_THROWS_WITH(solver.solve(exec, x.a, subview(x.a, ALL, ALL, 2), x.a, x.status),
                    refused("eigenvectors", "eigenvalues"));
  CHECK_THROWS_WITH(solver.tred1(exec, x.a, x.w, subview(x.w, ALL, Range(1, 3)), x.a, x.status),
                    refused("off_diagonal", "diagonal"));
  CHECK_THROWS_WITH(solver.tred1(exec, x.a, packed, e, x.v), refused("diagonal", "matrices"));
  CHECK_THROWS_WITH(solver.tridiagonal_ql(exec, x.w, ValuesView<double>(x.w.data(), 4, 2), x.w),
                    refused("eigenvalues", "off_diagonal"));
  CHECK_THROWS_WITH(solver.tridiagonal_ql(exec, packed, e, x.w, x.a),
                    refused("eigenvectors", "diagonal"));
  CHECK_THROWS_WITH(solver.back_transform(exec, x.a, x.a), refused("vectors", "reflectors"));

  CHECK(to_host(x.entries) == batch.entries);
  CHECK(to_host(x.w) == std::vector(12, 0.0));
  CHECK(to_host(x.status) == std::vector(4, Status::singular));
}

TEST_CASE("eigen: a matrix's outputs may lie anywhere on its own inputs", "[eigen]") {
  const Exec exec;
  constexpr int count = 11;
  for (const int n : {3, 20, 67}) {
    CAPTURE(n);
    const auto batch = random_batch<double>(count, n);
    const auto solver = solver_for(batch);

    const DeviceBatch<double> x(batch);
    solver.solve(exec, transposed(x.a), x.w, x.a, x.status);
    check_pairs(batch, {to_host(x.w), to_host(x.entries), to_host(x.status)});

    const DeviceBatch<double> y(batch);
    solver.solve(exec, y.a, subview(y.a, ALL, ALL, 0));
    const auto columns = to_host(y.entries);
    for (std::int64_t b = 0; b < count; ++b) {
      CHECK(distance_of_values(&columns[b * n * n], lapack_values(batch, b)) < error_bound);
    }

    const DeviceBatch<double> z(batch);
    const ValuesView<double> d("d", count, n);
    const auto e = subview(z.w, ALL, Range(1, n));
    solver.tred1(exec, z.a, d, e, z.a);
    solver.tridiagonal_ql(exec, d, e, z.w, z.v, z.status);
    solver.back_transform(exec, z.a, z.v);
    check_pairs(batch, z.pairs());
  }
}

TEST_CASE("eigen: two outputs may interleave, or share what no matrix uses", "[eigen][small]") {
  constexpr int count = 5;
  constexpr int n = 4;
  auto batch = random_batch<double>(count, n);
  batch.sizes.assign(count, n - 1);
  const DeviceBatch<double> x(batch);
  solver_for(batch).solve(Exec(), x.a, subview(x.v, ALL, ALL, n - 1), x.v, x.status);
  auto pairs = x.pairs();
  for (std::int64_t b = 0; b < count; ++b) {
    std::copy_n(&pairs.vectors[((b * n) + n - 1) * n], n, &pairs.values[b * n]);
  }
  check_pairs(batch, pairs);
}

TEST_CASE("eigen: a vector may lie in the column that holds no reflector", "[eigen][small]") {
  const Exec exec;
  constexpr int n = 4;
  const auto batch = random_batch<double>(3, n);
  const DeviceBatch<double> x(batch);
  const ValuesView<double> e("e", 3, n - 1);
  const auto solver = solver_for(batch);
  solver.tred1(exec, x.a, x.w, e, x.a);
  solver.tridiagonal_ql(exec, x.w, e, x.w, x.v, x.status);
  auto memory = to_host(x.entries);
  const auto vectors = to_host(x.vectors);
  for (std::int64_t b = 0; b < 3; ++b) std::copy_n(&vectors[b * n * n], n, &memory[b * n * n]);
  const auto shared = to_device(memory);
  const auto h = column_major(shared, 3, n);
  solver.back_transform(exec, h, subview(h, ALL, ALL, Range(0, 1)));
  solver.back_transform(exec, h, subview(x.v, ALL, ALL, Range(1, n)));

  auto pairs = x.pairs();
  memory = to_host(shared);
  for (std::int64_t b = 0; b < 3; ++b)
    std::copy_n(&memory[b * n * n], n, &pairs.vectors[b * n * n]);
  check_pairs(batch, pairs);
}

}  // namespace spikelet::test::eigen
