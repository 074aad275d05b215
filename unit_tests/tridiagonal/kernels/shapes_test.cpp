// Every size, layout and option reaches the right rows.
#include <spikelet/core/validate.hpp>
#include <tridiagonal/other_forms.hpp>

namespace spikelet::test::tridiagonal {
namespace {

template <class T, class Tuning>
void check_options(std::int64_t rows, std::int64_t count, std::int64_t matrices, bool interleaved) {
  for (const Pivoting pivoting : all_pivotings) {
    const auto systems = systems_for<T>(pivoting, rows, count, matrices);
    for (const bool periodic : {false, true}) {
      for (const Op op :
           {Op::plain,
            detail::is_complex<T> && periodic ? Op::transposed : Op::conjugate_transposed}) {
        const How how{{pivoting, periodic}, op, interleaved};
        check_solved(systems, solve<T, Tuning>(systems, how), how);
      }
    }
  }
}

}  // namespace

TEMPLATE_TEST_CASE("tridiagonal: one system, around each boundary", "[tridiagonal]", Native<double>,
                   GpuShapes) {
  for (std::int64_t rows = 0; rows < 20; ++rows) check_options<double, TestType>(rows, 1, 1, false);
  for (const std::int64_t edge : {64, 256, 1024, 4096}) {
    for (const std::int64_t rows : {edge - 1, edge, edge + 1, edge + 2, edge + 9}) {
      check_options<double, TestType>(rows, 1, 1, false);
    }
  }
  const auto three_levels = random_systems<double>((1 << 20) + 1025, 1, 1);
  check_solved(three_levels, solve<double, TestType>(three_levels));
}

TEMPLATE_TEST_CASE("tridiagonal: batches and right-hand sides in both layouts", "[tridiagonal]",
                   Native<double>, Unswept, GpuShapes) {
  const TridiagonalShape shapes[] = {{0, 3},    {5, 0},    {1, 7},    {2, 300},
                                     {9, 67},   {64, 37},  {100, 2},  {129, 9},
                                     {512, 17}, {1025, 5}, {2049, 2}, {8200, 3}};
  for (const auto [rows, count] : shapes) {
    for (const bool interleaved : {false, true}) {
      check_options<double, TestType>(rows, count, count, interleaved);
      check_options<double, TestType>(rows, count, 1, interleaved);
    }
  }
  // Too many for one launch to share out, and enough for a CPU's widest tiles.
  const TridiagonalShape large[] = {{3, 70000}, {65, 1030}, {513, 520}, {1033, 70}, {2057, 45},
                                    {4096, 35}, {8192, 19}, {8200, 21}, {16384, 9}, {16385, 9}};
  for (const auto [rows, count] : large) {
    for (const std::int64_t matrices : {std::int64_t{1}, count}) {
      const auto systems = random_systems<double>(rows, count, matrices);
      for (const bool interleaved : {false, true}) {
        const How how{.interleaved = interleaved};
        check_solved(systems, solve<double, TestType>(systems, how), how);
      }
    }
  }
}

TEST_CASE("tridiagonal: enough long lines are streamed", "[tridiagonal]") {
  constexpr std::int64_t rows = GpuShapes::Streamed::short_rows + 13;
  constexpr std::int64_t count = GpuShapes::Streamed::enough_lanes + 5;
  const auto shared = random_systems<double>(rows, count, 1);
  for (const bool interleaved : {false, true}) {
    const How how{{.periodic = interleaved}, Op::plain, interleaved};
    check_solved(shared, solve_factored<double, GpuShapes>(shared, how), how);
  }
  const auto own = random_systems<double>(rows, count / 2, count / 2);
  Solved<double> solved = solve_as_tracers(own, {});
  CHECK(std::ranges::count(solved.statuses, Status::ok) == 3 * own.count);
  solved.statuses.resize(own.count);
  check_solved(own, solved);
}

TEMPLATE_TEST_CASE("tridiagonal: the other scalar types", "[tridiagonal]", float, ComplexFloat,
                   ComplexDouble) {
  for (const auto [rows, count] : {TridiagonalShape{1, 3}, {24, 35}, {1033, 1}, {1040, 5}}) {
    check_options<TestType, Native<TestType>>(rows, count, count, false);
    check_options<TestType, Native<TestType>>(rows, count, 1, true);
    check_options<TestType, Native<TestType>>(rows, count, count, true);
  }
}

TEMPLATE_TEST_CASE("tridiagonal: a few of each kernel", "[tridiagonal][sanitize]", Native<double>) {
  for (const auto [rows, count] :
       {TridiagonalShape{1, 3}, {41, 35}, {505, 9}, {4200, 3}, {1032, 70}, {4200, 30}}) {
    for (const Pivoting pivoting : {Pivoting::partial, Pivoting::diagonal}) {
      const How how{{pivoting}, Op::plain, count == 9};
      for (const std::int64_t matrices : {std::int64_t{1}, count}) {
        const auto systems = systems_for<double>(pivoting, rows, count, matrices);
        check_solved(systems, solve<double, TestType>(systems, how), how);
      }
    }
  }
}

TEMPLATE_TEST_CASE("tridiagonal: the corners are ignored unless periodic", "[tridiagonal]",
                   Native<double>, GpuShapes) {
  for (const std::int64_t rows : {1, 2, 8, 9, 64, 1500, 5000}) {
    for (const auto& [count, interleaved] : {std::pair{1, false}, {5, false}, {5, true}}) {
      auto systems = dominant_systems<double>(rows, count, count);
      for (std::int64_t start = 0; start < rows * count; start += rows) {
        systems.lower[start] = systems.upper[start + rows - 1] = detail::not_a_number<double>;
      }
      for (const Pivoting pivoting : all_pivotings) {
        for (const Op op : {Op::plain, Op::transposed}) {
          const How how{{pivoting}, op, interleaved};
          check_solved(systems, solve<double, TestType>(systems, how), how);
        }
      }
    }
  }
}

// Needs 26 GB, so it runs only when asked for by its tag.
struct FillLong {
  Kokkos::View<float*, Memory> beside, diag, x;

  KOKKOS_FUNCTION static float answer(std::int64_t i) { return static_cast<float>(i % 1021); }
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const bool is_last = i + 1 == static_cast<std::int64_t>(x.extent(0));
    beside(i) = static_cast<float>(i % 3) - 1;
    diag(i) = 4;
    x(i) = (4 * answer(i)) +
           (beside(i) * ((i > 0 ? answer(i - 1) : 0) + (is_last ? 0 : answer(i + 1))));
  }
};

struct IsWrong {
  Kokkos::View<float*, Memory> x;
  // The condition number is at most 3, and the bound counts both A x and b.
  KOKKOS_FUNCTION bool operator()(std::int64_t i) const {
    return !(Kokkos::abs(x(i) - FillLong::answer(i)) <= 6 * 1021 * bound<float>);
  }
};

TEST_CASE("tridiagonal: more than 2^31 rows", "[.][huge]") {
  const Exec exec;
  const std::int64_t rows = (std::int64_t{1} << 31) + 1001;
  const auto array = [&] { return detail::allocate<float>(exec, "array", rows); };
  const FillLong fill{array(), array(), array()};
  detail::launch_range("fill", exec, rows, fill);
  solve_tridiagonal(exec, fill.beside, fill.diag, fill.beside, fill.x, fill.x);
  CHECK(detail::find_first("check", exec, rows, IsWrong{fill.x}) == -1);
}

}  // namespace spikelet::test::tridiagonal
