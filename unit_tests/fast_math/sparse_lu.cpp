// The sparse LU's statuses under -ffast-math.
#include <sparse_lu/cases.hpp>

#include <cstring>

namespace spikelet::test::lu {

TEST_CASE("Sparse LU flags NaN and Inf, and nothing else, under fast math") {
  const LuEngine engine = each_engine();
  const auto bits = GENERATE(as<std::uint64_t>{}, 0x7ff8000000000000, 0x7ff0000000000000);
  Systems<double> systems = equal_grids<double>(5, 9);
  std::memcpy(&systems.values[7], &bits, sizeof(bits));
  std::memcpy(&systems.values[systems.first_entries[2] + 30], &bits, sizeof(bits));
  std::memcpy(&systems.b[systems.first_rows[5] + 3], &bits, sizeof(bits));
  std::fill_n(systems.values.begin() + systems.first_entries[7], systems.pattern(7).offsets[1], 0);
  std::fill_n(systems.b.begin() + systems.first_rows[8], 25, 0);
  std::vector<Status> expected(9, Status::ok);
  expected[0] = expected[2] = expected[5] = Status::not_finite;
  expected[7] = Status::singular;
  for (const Op op : {Op::plain, Op::transposed}) {
    for (const bool rescue : {false, true}) {
      CAPTURE(engine, bits, op, rescue);
      const Solved<double> solved = solve(systems, {{.engine = engine}, op, false, rescue});
      CHECK(solved.statuses == expected);
      check_solved(systems, solved, 1, op);
    }
  }
}

TEST_CASE("Sparse LU flags a singular system under fast math") {
  const auto systems =
      batch_of<double>({full_matrix({{1, 2, 3}, {4, 5, 6}, {7, 8, 9}})}, {1, 0, 0});
  CHECK(solve(systems, {.options = {.engine = each_engine()}, .rescue = true}).statuses[0] ==
        Status::singular);
}

TEST_CASE("Sparse LU sums a long row accurately under fast math") {
  check_all_solved(one_long_row(), {{.engine = each_engine()}});
}

}  // namespace spikelet::test::lu
