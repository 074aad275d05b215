// Built with -ffast-math: NaN, Inf and overflow stay flagged, and good input stays right.
#include <spikelet/eigen.hpp>
#include <support/support.hpp>

#include <cmath>
#include <numbers>

namespace spikelet::test {
namespace {

constexpr std::uint64_t nan_bits = 0x7ff8000000000000U;
constexpr std::uint64_t infinity_bits = 0x7ff0000000000000U;
constexpr std::uint64_t largest_bits = infinity_bits - 1;

using Matrices = Kokkos::View<double***, Kokkos::LayoutRight, Memory>;
using Values = Kokkos::View<double**, Kokkos::LayoutRight, Memory>;

struct SolveInKernel {
  Matrices a;
  Values w;
  Matrices v;
  Values work;
  DeviceVector<Status> status;

  KOKKOS_FUNCTION void operator()(std::int64_t b) const {
    using Kokkos::ALL;
    using Kokkos::subview;
    status(b) = dense::symmetric_eigen(subview(a, b, ALL, ALL), subview(w, b, ALL),
                                       subview(v, b, ALL, ALL), &work(b, 0));
  }
};

/// Five copies of tridiag(-1, 2, -1). The second has a pad of 1e300 in its last row; the others
/// after it have a NaN, an Inf, and entries whose eigenvalue overflows.
DeviceVector<std::uint64_t> bits_of_matrices(int n) {
  std::vector<std::uint64_t> bits(5 * n * n);
  const auto at = [&](int b, int i, int j) -> auto& { return bits[(((b * n) + i) * n) + j]; };
  for (int b = 0; b < 5; ++b) {
    for (int i = 0; i < n; ++i) {
      at(b, i, i) = Kokkos::bit_cast<std::uint64_t>(2.0);
      if (i > 0) at(b, i, i - 1) = Kokkos::bit_cast<std::uint64_t>(-1.0);
    }
  }
  at(1, n - 1, n - 1) = Kokkos::bit_cast<std::uint64_t>(1e300);
  at(1, n - 1, n - 2) = 0;
  at(2, n - 1, 0) = nan_bits;
  at(3, 1, 1) = infinity_bits;
  at(4, 0, 0) = at(4, 1, 0) = at(4, 1, 1) = largest_bits;
  return to_device(bits);
}

void check_spectra(const Values& w, const DeviceVector<Status>& status) {
  const int n = w.extent_int(1);
  const auto values = to_host(w);
  CHECK(to_host(status) == std::vector{Status::ok, Status::ok, Status::not_finite,
                                       Status::not_finite, Status::not_finite});
  for (const int b : {0, 1}) {
    for (int k = 0; k < n - b; ++k) {
      const double exact = 2 - (2 * std::cos((k + 1) * std::numbers::pi / (n - b + 1)));
      CHECK(detail::is_finite(values[(b * n) + k]));
      CHECK(std::abs(values[(b * n) + k] - exact) < 20 * n * detail::epsilon<double> * 4);
    }
  }
  CHECK(values[(2 * n) - 1] == 1e300);
  for (int k = 2 * n; k < 5 * n; ++k) CHECK(!detail::is_finite(values[k]));
}

}  // namespace

TEST_CASE("eigen: fast math keeps the statuses and the answers", "[eigen][fast_math]") {
  const Exec exec;
  for (const int n : {3, 20, 70}) {
    CAPTURE(n);
    const auto bits = bits_of_matrices(n);
    const Matrices a(reinterpret_cast<double*>(bits.data()), 5, n, n);
    const Matrices v("v", 5, n, n);
    const Values w("w", 5, n);
    const Values e("e", 5, n - 1);
    const DeviceVector<Status> status("status", 5);
    const SymmetricEigenSolver<double> solver(exec, 5, n);
    solver.solve(exec, a, w, v, status);
    check_spectra(w, status);

    solver.tred1(exec, a, w, e, v, status);
    CHECK(to_host(status)[2] == Status::not_finite);
    solver.tridiagonal_ql(exec, w, e, w, status);
    check_spectra(w, status);

    GeneralizedEigenSolver<double> generalized(exec, 5, n);
    generalized.factor(exec, a, status);
    CHECK(to_host(status) == std::vector{Status::ok, Status::ok, Status::not_finite,
                                         Status::not_finite, Status::not_positive_definite});
    solver.matrix_function(exec, a, Exponential(), w, v, status);
    CHECK(to_host(status)[0] == Status::ok);
    CHECK(to_host(status)[1] == Status::not_finite);
    Kokkos::deep_copy(v, 1);
    solver.matrix_function(exec, v, Logarithm(), w, v, status);
    CHECK(to_host(status) == std::vector(5, Status::outside_domain));

    const Values work("work", 5, dense::symmetric_eigen_work_size<double>(n));
    detail::launch_range("test", exec, 5, SolveInKernel{a, w, v, work, status});
    check_spectra(w, status);
  }
}

}  // namespace spikelet::test
