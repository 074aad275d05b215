// Systems that are singular, not finite, or unsuited to the shared pivots.
#include "../cases.hpp"

#include <sparse_lu/peers/klu.hpp>

namespace spikelet::test::lu {

TEST_CASE("A structurally singular pattern is refused with its rank") {
  HostCsr<double> matrix{.columns = 5};
  for (const auto& row : std::vector<std::vector<int>>{{0, 1}, {1, 0}, {0}, {4, 2, 3}, {}}) {
    for (const int column : row) matrix.add(column, 1);
    matrix.end_row();
  }
  try {
    solve(batch_of<double>({full_matrix({{1}}), matrix}));
    FAIL("nothing was thrown");
  } catch (const StructurallySingular& refusal) {
    CHECK(refusal.system() == 1);
    CHECK(refusal.rank() == 3);
    CHECK_THAT(refusal.what(), ContainsSubstring("rank 3 of 5"));
  }
}

TEST_CASE("A bad system is flagged, and changes no bit of the others") {
  const Run run{{.engine = each_engine()}};
  Systems<double> systems = equal_grids<double>(5, 12);
  const Solved<double> clean = solve(systems, run);
  systems.values[systems.first_entries[0] + 7] = detail::not_a_number<double>;
  systems.values[systems.first_entries[2] + 30] = detail::infinity<double>;
  systems.b[systems.first_rows[5] + 3] = detail::not_a_number<double>;
  std::fill_n(systems.values.begin() + systems.first_entries[9], systems.pattern(9).offsets[1], 0);
  const std::map<int, Status> bad{{0, Status::not_finite},
                                  {2, Status::not_finite},
                                  {5, Status::not_finite},
                                  {9, Status::singular}};
  for (const bool rescue : {false, true}) {
    const Solved<double> solved = solve(systems, {.options = run.options, .rescue = rescue});
    for (int system = 0; system < 12; ++system) {
      CAPTURE(system, rescue);
      CHECK(solved.statuses[system] == (bad.contains(system) ? bad.at(system) : Status::ok));
      if (bad.contains(system)) continue;
      const auto first = solved.x.begin() + (25 * system);
      CHECK(std::equal(first, first + 25, clean.x.begin() + (25 * system)));
    }
  }
}

TEMPLATE_TEST_CASE("A zero pivot is replaced and counted", "", double, ComplexFloat) {
  const auto systems = batch_of<TestType>(
      {full_matrix<TestType>({{4, 1}, {1, 4}}), full_matrix<TestType>({{0, 1}, {1, 0}})});
  const auto solved = solve(systems, {{.engine = each_engine()}});
  CHECK(solved.replaced == std::vector<int>{0, 1});
  check_solved(systems, solved, 1);
}

TEST_CASE("Replaced pivots do not pass off an inconsistent system as solved") {
  const LuEngine engine = each_engine();
  const std::vector<std::pair<HostCsr<double>, std::vector<double>>> cases{
      {full_matrix({{1, 1}, {1, 1}}), {1, 2}},
      {full_matrix({{49, 49}, {49, 49}}), {1, 1 + 1e-9}},
      {full_matrix({{1e-20, 1e-20, 0}, {1e-20, 1e-20, 0}, {0, 0, 1}}), {1e-20, 2e-20, 1}},
      {full_matrix({{1, -1, 0}, {-1, 2, -1}, {0, -1, 1}}), {1, 1, 1}},
      // Two replaced pivots in a chain make x about 1 / epsilon.
      {full_matrix({{1, 1, 0, 0}, {1, 1, 1, 0}, {0, 0, 1, 1}, {0, 0, 1, 1}}), {1, 1, 1, 2}}};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    CAPTURE(engine, i);
    const auto systems = batch_of<double>({cases[i].first}, cases[i].second);
    const Solved<double> first = solve(systems, {{.engine = engine}});
    CHECK(first.replaced[0] > 0);
    CHECK(first.statuses[0] == Status::inaccurate);
    CHECK(solve(systems, {.options = {.engine = engine}, .rescue = true}).statuses[0] ==
          Status::singular);
  }
}

TEMPLATE_TEST_CASE("A system that does not suit the shared pivots is flagged, then rescued", "",
                   double, ComplexDouble) {
  const Op op = GENERATE(Op::plain, Op::conjugate_transposed);
  const auto systems = drifted_systems<TestType>();
  const DeviceSystems<TestType> device(systems);
  auto lu = device.analyse({.engine = each_engine()});
  device.factor_and_solve(lu, op);
  const auto stale = read_results(device, lu);
  CHECK(std::ranges::count(stale.statuses, Status::inaccurate) > 0);
  for (int system = 0; system < systems.count(); ++system) {
    if (stale.statuses[system] == Status::ok) check_solved(systems, stale, system, op);
  }
  device.rescue(lu, op);
  const auto rescued = read_results(device, lu);
  for (int system = 0; system < systems.count(); ++system)
    check_solved(systems, rescued, system, op);
}

TEST_CASE("A stale analysis can be redone from another representative") {
  const auto systems = drifted_systems<double>();
  const DeviceSystems<double> device(systems);
  const LuEngine engine = each_engine();
  auto lu = device.analyse({.engine = engine, .max_refinement_steps = 7});
  device.factor_and_solve(lu);
  const Failures failures = find_failures(Exec(), lu.status());
  REQUIRE(failures.count > 0);
  device.apply([&](const auto&, const auto& values, const auto&, const auto&) {
    lu.reanalyse(Exec(), values, failures.first);
  });
  CHECK(lu.engine() == engine);
  CHECK(lu.options().max_refinement_steps == 7);
  CHECK(lu.options().representative == failures.first);
  device.factor_and_solve(lu);
  check_solved(systems, read_results(device, lu), static_cast<int>(failures.first));
}

TEST_CASE("Exact cancellation under the matching's pivots is rescued") {
  // With entries of 1 and -1, every matching has the same product and many pivots cancel.
  int flagged = 0;
  int regular = 0;
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    HostCsr<double> matrix = nine_point_grid<double>(12, 12, random);
    for (double& value : matrix.values) value = random.below(2) == 0 ? 1 : -1;
    Klu klu(matrix, matrix.values.data());
    if (!klu.is_regular()) continue;
    klu_condest(matrix.offsets.data(), matrix.values.data(), klu.symbolic, klu.numeric,
                &klu.common);
    if (klu.common.condest > 1e12) continue;
    CAPTURE(seed);
    ++regular;
    const auto systems = batch_of<double>({matrix});
    flagged += solve(systems).statuses[0] == Status::ok ? 0 : 1;
    check_all_solved(systems, {.rescue = true});
  }
  CHECK(regular > 10);
  CHECK(flagged > 0);
}

TEST_CASE("The one-call form solves in place what it can, and throws for the rest") {
  Systems<double> systems = drifted_systems<double>();
  systems.values[systems.first_entries[4]] = detail::infinity<double>;
  const DeviceSystems<double> device(systems, GENERATE(false, true));
  device.apply([&](const auto& pattern, const auto& values, const auto& b, const auto& x) {
    detail::copy_bytes_and_wait<Memory, Memory>(Exec(), x.data(), b.data(),
                                                b.size() * sizeof(double));
    CHECK_THROWS_WITH(solve_sparse(Exec(), pattern, values, x, x),
                      ContainsSubstring("system 4 is not finite (1 of 6 failed)"));
  });
  for (const int system : {0, 1, 2, 3, 5}) {
    CHECK(backward_error(systems, system, device.solution()) < 1e-14);
  }
}

}  // namespace spikelet::test::lu
