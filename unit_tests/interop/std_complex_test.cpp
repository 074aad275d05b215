// Every job takes views of std::complex, and gives the bits that it gives for Kokkos::complex.
#include <spikelet/banded.hpp>
#include <spikelet/block_jacobi.hpp>
#include <spikelet/eigen.hpp>
#include <spikelet/sparse_lu.hpp>
#include <spikelet/spmv.hpp>
#include <spikelet/tridiagonal.hpp>
#include <support/support.hpp>

#include <complex>

namespace spikelet::test::std_complex {
namespace {

using Standard = std::complex<double>;

template <class Data>
using Array = Kokkos::View<Data, Kokkos::LayoutRight, Memory>;

/// Each job's result, as pairs of reals, for a matrix of 2 x 2 that is positive definite.
template <class T>
std::vector<std::vector<double>> results() {
  const Exec exec;
  const auto values = to_device(std::vector<T>{{4, 0}, {1, 2}, {1, -2}, {5, 0}});
  const auto bands = to_device(std::vector<T>{{}, {4, 0}, {1, 2}, {1, -2}, {5, 0}, {}});
  const DeviceVector<const T> b = to_device(std::vector<T>{{1, 2}, {3, -1}});
  const CsrView A(2, to_device<int>({0, 2, 4}), to_device<int>({0, 1, 0, 1}), values);
  const Array<T***> matrices(values.data(), 1, 2, 2);
  const auto output = to_device(std::vector<T>(4));
  const Array<T*> x(output.data(), 2);
  const Array<T***> squares(output.data(), 1, 2, 2);
  const Array<double**> w("w", 1, 2);
  const Array<double*> real_diag(w.data(), 2);

  std::vector<std::vector<double>> all;
  const auto keep = [&] {
    all.push_back(detail::download(exec, reinterpret_cast<const double*>(output.data()), 8));
  };
  spmv(exec, T(2, 1), A, b, T(0), x, Op::conjugate_transposed);
  keep();
  SpmvPlan(exec, A).apply(exec, 1, A, b, 1, x);
  keep();
  spmv(exec, 1, CsrTranspose(exec, A, Op::conjugate_transposed).view(), b, 0, x);
  keep();
  BlockJacobi(exec, A).apply(exec, T(0, 1), b, T(0), x);
  keep();
  solve_sparse(exec, A, values, b, x);
  keep();
  BatchedSparseLU lu(exec, A, values);
  lu.factor_and_solve(exec, values, b, x, Op::transposed);
  keep();
  solve_banded(exec, {1, 1}, Array<T**>(bands.data(), 2, 3), b, x);
  keep();
  solve_block_tridiagonal(exec, matrices, matrices, matrices, Array<const T**>(b.data(), 1, 2),
                          Array<T**>(x.data(), 1, 2));
  keep();
  batched_inverse(exec, matrices, squares);
  keep();
  dense::batched_cholesky(exec, matrices, squares);
  keep();
  matrix_function(exec, matrices, SquareRoot{}, squares);
  keep();
  generalized_eigen(exec, matrices, matrices, w, squares);
  keep();
  symmetric_eigen(exec, matrices, w, squares);
  keep();
  solve_tridiagonal(exec, b, b, b, b, x, {.pinned_row = 0});
  keep();
  TridiagonalFactors(exec, real_diag, real_diag, real_diag, x, {.pinned_row = 0}).solve(exec, b, x);
  keep();
  return all;
}

TEST_CASE("views of std::complex give the same results") {
  const auto wanted = results<ComplexDouble>();
  CHECK(results<Standard>() == wanted);
  CHECK(wanted[0] == std::vector<double>{5, 35, 45, 10, 0, 0, 0, 0});
}

TEST_CASE("a std::complex that is not aligned is refused, and nothing is written") {
  if (alignof(ComplexDouble) == alignof(Standard)) SKIP("this Kokkos does not align its complex");
  const auto reals = to_device(std::vector<double>(5, 1));
  const Array<Standard*> odd(reinterpret_cast<Standard*>(reals.data() + 1), 1);
  const auto even = to_device(std::vector<Standard>{{2, 0}});
  const auto cause = ContainsSubstring("std::complex must start at a multiple of 16 bytes");
  CHECK_THROWS_WITH(solve_tridiagonal(Exec(), even, even, even, even, odd), cause);
  const CsrView A(1, to_device<int>({0, 1}), to_device<int>({0}), odd);
  CHECK_THROWS_WITH(BlockJacobi(Exec(), A), cause);
  CHECK(to_host(reals) == std::vector<double>(5, 1));
}

#if !defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_HIP)
TEST_CASE("a generalized product hands its functors std::complex, conjugated if asked") {
  const auto value = to_device(std::vector<Standard>{{1, 2}}), z = to_device<Standard>({0});
  const CsrView A(1, to_device<int>({0, 1}), to_device<int>({0}), value);
  const auto times = [](const std::same_as<Standard> auto& a, const Standard& x) { return a * x; };
  SpmvPlan(Exec(), A, {.transpose = true})
      .generalized(Exec(), A, value, z, z, times, std::plus<>(), Op::conjugate_transposed);
  CHECK(to_host(z)[0] == 5.0);
}
#endif

}  // namespace
}  // namespace spikelet::test::std_complex
