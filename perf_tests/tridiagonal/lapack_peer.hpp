// LAPACK's gtsv, the peer on the CPU.
#pragma once

#include <harness/host_loop.hpp>
#include <harness/lapack.hpp>
#include <harness/report.hpp>
#include <tridiagonal/peer.hpp>
#include <tridiagonal/systems.hpp>

#include <complex>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace spikelet::perf::tridiagonal {

/// Overwrites the matrix, and `x` from the right-hand sides to the solutions.
template <class T>
void lapack_solve(std::int64_t rows, std::int64_t columns, T* lower, T* diag, T* upper, T* x) {
  using Scalar = std::conditional_t<detail::is_complex<T>, std::complex<RealOf<T>>, T>;
  const auto cast = [](T* values) { return reinterpret_cast<Scalar*>(values); };
  form_for<T>(LAPACKE_sgtsv_work, LAPACKE_dgtsv_work, LAPACKE_cgtsv_work, LAPACKE_zgtsv_work)(
      LAPACK_COL_MAJOR, rows, columns, cast(lower + 1), cast(diag), cast(upper), cast(x), rows);
}

/// A matrix is one call. The threads share out a batch, which is contiguous whatever Spikelet's
/// layout is.
template <class T>
PeerRun<T> run_lapack(const Systems<T>& systems, const Report& report) {
  Systems<T> copy;
  const std::int64_t columns = systems.count / systems.matrices;
  const auto solve_share = [&](int /*thread*/, std::int64_t begin, std::int64_t end) {
    for (std::int64_t start = begin * copy.rows; start < end * copy.rows; start += copy.rows) {
      lapack_solve(copy.rows, columns, &copy.lower[start], &copy.diag[start], &copy.upper[start],
                   &copy.b[start * columns]);
    }
  };
  const double ms = report.median_ms(
      [&] {
        copy.matrices == 1 ? solve_share(0, 0, 1) : on_host_threads(copy.matrices, solve_share);
      },
      [&] { copy = systems; });
  return {std::string(form_for<T>("s", "d", "c", "z")) + "gtsv", ms, copy.b};
}

}  // namespace spikelet::perf::tridiagonal
