#include <spikelet/tridiagonal.hpp>
#include <support/support.hpp>

#include <array>
#include <cmath>
#include <cstring>

namespace spikelet::test::fast_math_tridiagonal {

using Bands = std::array<std::vector<double>, 4>;

/// tridiag(-1, 4, -1) and b = A times ones, for each system in turn.
Bands dominant(int rows, int count) {
  const auto all = [&](double value) { return std::vector(std::size_t(rows) * count, value); };
  Bands bands{all(-1), all(4), all(-1), all(2)};
  for (int start = 0; start < rows * count; start += rows) {
    bands[3][start] += 1;
    bands[3][start + rows - 1] += 1;
  }
  return bands;
}

std::vector<Status> solve(Bands& bands, int rows, const TridiagonalOptions& options) {
  const DeviceVector<double> arrays[] = {to_device(bands[0]), to_device(bands[1]),
                                         to_device(bands[2]), to_device(bands[3])};
  const auto view = [&](int i) {
    return Kokkos::View<double**, Kokkos::LayoutLeft, Memory>(arrays[i].data(), rows,
                                                              arrays[i].size() / rows);
  };
  TridiagonalSolver solver(Exec(), view(3), options);
  solver.solve(Exec(), view(0), view(1), view(2), view(3), view(3));
  bands[3] = to_host(arrays[3]);
  return to_host(solver.status());
}

constexpr TridiagonalOptions all_options[] = {
    {}, {.check_residual = true}, {Pivoting::diagonal}, {Pivoting::none}};

TEST_CASE("tridiagonal: NaN and Inf are flagged in any array and row") {
  for (const std::uint64_t bits : {0x7ff8000000000000U, 0xfff8000000000000U, 0x7ff0000000000000U}) {
    for (const auto& options : all_options) {
      for (const auto [rows, count] : {std::pair{1, 2}, {19, 1}, {19, 6}, {1100, 1}}) {
        for (int place = 0; place < 4 * rows; place += rows > 100 ? 97 : 1) {
          if (place == 0 || place == (3 * rows) - 1) continue;
          Bands bands = dominant(rows, count);
          std::memcpy(&bands[place / rows][place % rows], &bits, sizeof bits);
          std::vector expected(count, Status::ok);
          expected[0] = Status::not_finite;
          CAPTURE(bits, options.pivoting, rows, count, place);
          CHECK(solve(bands, rows, options) == expected);
        }
      }
    }
  }
}

TEST_CASE("tridiagonal: graded rows are solved, and singular systems flagged") {
  constexpr int rows = 100;
  for (const auto& options : all_options) {
    for (const int count : {1, 6}) {
      CAPTURE(options.pivoting, count);
      Bands graded = dominant(rows, count);
      Bands neumann = dominant(rows, count);
      for (int i = 0; i < rows * count; ++i) {
        const int row = i % rows;
        for (auto& band : graded) band[i] *= std::pow(10.0, 200 - (4 * row));
        neumann[1][i] = row == 0 || row == rows - 1 ? 1 : 2;
      }
      CHECK(solve(graded, rows, options) == std::vector(count, Status::ok));
      // Before its rows are scaled, the condition number is 3.
      for (const double x : graded[3]) CHECK(std::abs(x - 1) <= 6 * 32 * detail::epsilon<double>);
      CHECK(solve(neumann, rows, options) == std::vector(count, Status::singular));
    }
  }
}

}  // namespace spikelet::test::fast_math_tridiagonal
