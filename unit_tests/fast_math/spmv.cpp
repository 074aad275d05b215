#include <spikelet/spmv.hpp>
#include <support/support.hpp>

namespace spikelet::test::fast_math_spmv {

using detail::is_nan;

/// A row of five ones, and an empty one.
auto matrix() {
  return DeviceCsr(HostCsr<double>{2, 5, {0, 5, 5}, {0, 1, 2, 3, 4}, {1, 1, 1, 1, 1}}).view;
}

template <class Semiring>
std::vector<double> product(const std::vector<double>& x) {
  const auto z = to_device(std::vector(2, Semiring::identity()));
  generalized_spmv(Exec(), matrix(), to_device(x), z, z, Semiring{});
  return to_host(z);
}

TEST_CASE("an infinite identity stays infinite, and loses to every number") {
  const auto bits = [](double x) {
    return detail::opaque_bits(Kokkos::bit_cast<std::uint64_t>(x));
  };
  const double infinity = detail::make_infinity<double>();
  const auto least = product<MinPlus<double>>({infinity, 7, infinity, 3, infinity});
  CHECK(least[0] == 4);
  CHECK(bits(least[1]) == 0x7ff0000000000000U);
  CHECK(bits(product<MinPlus<double>>(std::vector(5, infinity))[0]) == 0x7ff0000000000000U);
  const auto most = product<MaxTimes<double>>({-9, -7, -8, -3, -5});
  CHECK(most[0] == -3);
  CHECK(bits(most[1]) == 0xfff0000000000000U);
}

TEST_CASE("a NaN comes through from any place") {
  const double nan = detail::make_nan<double>();
  const auto scaled = [](double alpha, const std::vector<double>& x, double beta, double start) {
    const auto y = to_device(std::vector(2, start));
    spmv(Exec(), alpha, matrix(), to_device(x), beta, y);
    return to_host(y)[0];
  };
  for (int place = 0; place < 5; ++place) {
    std::vector<double> x(5);
    x[place] = nan;
    CHECK(is_nan(product<MinPlus<double>>(x)[0]));
    CHECK(is_nan(product<MaxTimes<double>>(x)[0]));
    CHECK(product<OrAnd<double>>(x)[0] == 1);
    CHECK(is_nan(scaled(1, x, 0, 0)));
  }
  const std::vector<double> ones(5, 1);
  CHECK(is_nan(scaled(nan, ones, 0, 0)));
  CHECK(is_nan(scaled(1, ones, nan, 1)));
  CHECK(!is_nan(scaled(1, ones, 0, nan)));
}

}  // namespace spikelet::test::fast_math_spmv
