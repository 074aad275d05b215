// A user's program: each job solves [2 1; 1 2] x = (3, 3), or finds its eigenvalues, 1 and 3.
#include <spikelet/banded.hpp>
#include <spikelet/block_jacobi.hpp>
#include <spikelet/eigen.hpp>
#include <spikelet/spmv.hpp>
#include <spikelet/tridiagonal.hpp>
#ifndef HEADERS_ALONE
#include <spikelet/matrix_market.hpp>
#include <spikelet/sparse_lu.hpp>
#endif
#ifdef WITH_SUNDIALS
#include <spikelet/interop/sundials.hpp>

#include <sundials/sundials_context.hpp>
#endif

#include <cmath>
#include <iostream>
#include <vector>

using Exec = Kokkos::DefaultHostExecutionSpace;

template <class T>
using Array = Kokkos::View<T, Kokkos::HostSpace>;

bool jobs_are_right() {
  const Exec exec;
  std::vector<int> offsets{0, 2, 4}, columns{0, 1, 0, 1};
  std::vector<double> entries{2, 1, 1, 2};
  const Array<double*> values(entries.data(), 4), x("x", 2), b("b", 2), ones("ones", 2),
      twos("twos", 2);
  Kokkos::deep_copy(ones, 1);
  Kokkos::deep_copy(twos, 2);
  const spikelet::CsrView A(2, Array<int*>(offsets.data(), 3), Array<int*>(columns.data(), 4),
                            values);
  const auto holds = [](const Array<double*>& found, double first, double second) {
    Kokkos::fence();
    const bool close = std::hypot(found(0) - first, found(1) - second) < 1e-14;
    Kokkos::deep_copy(found, 0);
    return close;
  };

  spikelet::spmv(exec, 1, A, ones, 0, b);
  spikelet::solve_tridiagonal(exec, ones, twos, ones, b, x);
  bool right = holds(x, 1, 1);
  std::vector<double> bands{0, 2, 1, 1, 2, 0};
  spikelet::solve_banded(exec, {1, 1}, Array<double**>(bands.data(), 2, 3), b, x);
  right &= holds(x, 1, 1);
  spikelet::BlockJacobi(exec, A).apply(exec, b, x);
  right &= holds(x, 1, 1);
  spikelet::symmetric_eigenvalues(exec, Array<double***>(entries.data(), 1, 2, 2),
                                  Array<double**>(x.data(), 1, 2));
  right &= holds(x, 1, 3);
#ifndef HEADERS_ALONE
  spikelet::solve_sparse(exec, A, values, b, x);
  right &= holds(x, 1, 1);
  right &=
      spikelet::matrix_market::parse("%%MatrixMarket vector array real general\n1\n5", "b").rows ==
      1;
#endif
#ifdef WITH_SUNDIALS
  const sundials::Context context;
  const spikelet::SundialsMatrix zeros(exec, A, 1, context);
  right &= SUNLinSolSetup(spikelet::SundialsSolver(zeros), zeros) == SUNLS_LUFACT_FAIL;
#endif
  return right;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const bool right = jobs_are_right();
  std::cout << (right ? "right" : "wrong") << '\n';
  return right ? 0 : 1;
}
