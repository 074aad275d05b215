// Each job on a batch that fills no SIMD width evenly, for files with different compiler flags.
#pragma once

#include <spikelet/banded.hpp>
#include <spikelet/block_jacobi.hpp>
#include <spikelet/eigen.hpp>
#include <spikelet/sparse_lu.hpp>
#include <spikelet/spmv.hpp>
#include <spikelet/tridiagonal.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cmath>
#include <limits>
#include <numbers>

namespace spikelet::test {

/// Matrix s is (s + 1) tridiag(-1, 4, -1), and each solution is all ones. Each file gives its own
/// `Traits`, so that no two share an instance of a public call.
template <class Traits>
void check_every_job() {
  using Vector = Kokkos::View<double*, Traits>;
  using Vectors = Kokkos::View<double**, Traits>;
  using Matrices = Kokkos::View<double***, Traits>;
  constexpr int count = 37, n = 11, entries = (3 * n) - 2, rows = count * n;
  // The condition number is under 3.
  constexpr double bound = 3 * n * std::numeric_limits<double>::epsilon();
  const Kokkos::DefaultExecutionSpace exec;

  const Kokkos::View<int*> offsets("offsets", rows + 1), columns("columns", count * entries);
  const Vectors values("values", count, entries), diag("diag", count, n),
      beside("beside", count, n), b("b", count, n), x("x", count, n);
  const Matrices dense("dense", count, n, n), bands("bands", count, n, 3);
  for (int row = 0, entry = 0; row < rows; offsets(++row) = entry) {
    const int s = row / n, i = row % n;
    beside(s, i) = -(s + 1);
    diag(s, i) = 4 * (s + 1);
    for (int j = std::max(i - 1, 0); j < std::min(i + 2, n); ++j, ++entry) {
      columns(entry) = (s * n) + j;
      bands(s, i, j - i + 1) = dense(s, i, j) = values.data()[entry] =
          i == j ? diag(s, i) : beside(s, i);
    }
  }
  const Vector flat_b(b.data(), rows), flat_x(x.data(), rows);
  const CsrView all(rows, offsets, columns, Vector(values.data(), count * entries));
  const CsrPattern first(n, Kokkos::subview(offsets, std::pair(0, n + 1)),
                         Kokkos::subview(columns, std::pair(0, entries)));
  const auto check_x = [&](const char* job, const auto& expected) {
    CAPTURE(job);
    exec.fence();
    for (int row = 0; row < rows; ++row) {
      const double value = expected(row / n, row % n);
      REQUIRE(std::abs(flat_x(row) - value) <= bound * value);
      flat_x(row) = 0;
    }
  };
  const auto one = [](int, int) { return 1.0; };

  Kokkos::deep_copy(x, 1);
  spmv(exec, 1, all, flat_x, 0, flat_b);
  check_x("spmv", one);
  solve_tridiagonal(exec, beside, diag, beside, b, x, {.axis = 1});
  check_x("tridiagonal", one);
  solve_banded(exec, {1, 1}, bands, b, x, {.axis = 1});
  check_x("banded", one);
  BlockJacobi(exec, all, {.block_size = n}).apply(exec, flat_b, flat_x);
  check_x("block-Jacobi", one);
  solve_sparse(exec, first, values, b, x);
  check_x("sparse LU", one);
  symmetric_eigenvalues(exec, dense, x);
  check_x("eigen", [](int s, int k) {
    return (s + 1) * (4 - (2 * std::cos((k + 1) * std::numbers::pi / (n + 1))));
  });
}

}  // namespace spikelet::test
