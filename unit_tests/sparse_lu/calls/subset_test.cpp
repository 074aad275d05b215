// Calls on some of a batch, and the factors that each system has afterwards.
#include "../cases.hpp"

namespace spikelet::test::lu {

/// Grids that are held on chip, in microblocks, by rows or in supernodes, by back end and engine.
struct GridBatch {
  using Table = Kokkos::View<double**, Kokkos::LayoutRight, Memory>;
  static constexpr int count = 21;

  Systems<double> systems;
  int rows = static_cast<int>(systems.pattern(0).rows);
  DeviceVector<double> own_values = to_device(systems.values);
  DeviceVector<double> own_b = to_device(systems.b);
  DeviceVector<double> own_x = to_device(std::vector<double>(systems.b.size(), -7));
  Table values{own_values.data(), count, systems.values.size() / count};
  Table b{own_b.data(), count, systems.b.size() / count};
  Table x{own_x.data(), count, systems.b.size() / count};
  BatchedSparseLU<double> lu;

  GridBatch(int edge, LuEngine engine)
      : systems(equal_grids<double>(edge, count)),
        lu(Exec(),
           CsrPattern(rows, to_device(systems.pattern(0).offsets),
                      to_device(systems.pattern(0).indices)),
           values, {.engine = engine}) {}

  std::vector<double> solution(int system) const {
    return detail::download(Exec(), own_x.data() + (system * rows), rows);
  }
  bool is_solved(int system) const {
    return backward_error(systems, system, to_host(own_x)) <= checked_bound<double>;
  }
};

TEST_CASE("Idle systems keep their factors, their status and their x") {
  const Exec exec;
  const LuEngine engine = each_engine();
  GridBatch batch(GENERATE(4, 30), engine);
  const GridBatch::Table zeros("zeros", GridBatch::count, batch.values.extent(1));
  const auto some = to_device(std::vector<std::int64_t>{20, 3, 3, 9});
  std::vector<std::uint8_t> flags(GridBatch::count, 1);
  flags[20] = flags[3] = flags[9] = 0;
  const auto others = to_device(flags);
  batch.lu.factor(exec, batch.values);
  check_only_queues_work("spikelet::sparse_lu::", [&] {
    batch.lu.factor(exec, zeros, listed(some));
    batch.lu.solve(exec, batch.values, batch.b, batch.x, Op::plain, masked(others));
  });
  const std::vector<Status> statuses = to_host(batch.lu.status());
  for (int system = 0; system < GridBatch::count; ++system) {
    CAPTURE(engine, batch.rows, system);
    CHECK(statuses[system] == (flags[system] != 0 ? Status::ok : Status::singular));
    CHECK((flags[system] != 0 ? batch.is_solved(system)
                              : batch.solution(system) == std::vector<double>(batch.rows, -7)));
  }
}

TEST_CASE("A subset of interleaved systems that fill a GPU's tiles is solved") {
  constexpr int rows = 90, count = 100;
  Random random(1);
  HostCsr<double> matrix = partly_full<double>(rows, 0.5, random);
  draw_dominant_values(matrix, random);
  const auto systems = neighbours_of(matrix, count, random);
  const DeviceSystems<double> device(systems, true);
  auto lu = device.analyse();
  std::vector<int> chosen = shuffled(count, random);
  chosen.resize(41);
  const auto list = to_device(chosen);
  device.apply([&](const auto&, const auto& values, const auto& b, const auto& x) {
    lu.factor_and_solve(Exec(), values, b, x, Op::plain, listed(list));
  });
  const Solved<double> solved = read_results(device, lu);
  for (const int system : chosen) check_solved(systems, solved, system);
}

TEST_CASE("A system with no factors is flagged, and keeps its x") {
  const Exec exec;
  const LuEngine engine = each_engine();
  GridBatch batch(GENERATE(4, 30), engine);
  batch.lu.factor(exec, batch.values, listed(to_device(std::vector{1, 2})));
  batch.lu.factor_and_solve(exec, batch.values, batch.b, batch.x, Op::plain,
                            listed(to_device(std::vector{2})));
  CHECK(batch.is_solved(2));
  batch.lu.solve(exec, batch.values, batch.b, batch.x);
  batch.lu.rescue(exec, batch.values, batch.b, batch.x);
  std::vector<Status> expected(GridBatch::count, Status::not_factored);
  expected[1] = Status::ok;
  CHECK(to_host(batch.lu.status()) == expected);
  CHECK(batch.is_solved(1));
  CHECK(batch.solution(0) == std::vector<double>(batch.rows, -7));
  CHECK_THROWS_WITH(batch.lu.factors(exec, 2), ContainsSubstring("system 2 has no factors"));
}

TEST_CASE("Each selection from a large batch holds its own systems once, and none of the last") {
  constexpr int count = 5000;
  Random random(1);
  const detail::lu::Selector<Exec> selector(Exec(), count);
  for (const int length : {9000, 0, 3000, 1, 700}) {
    std::vector<int> list(length), flags(count);
    for (int& system : list) flags[system = static_cast<int>(random.below(count))] = 1;
    const auto listed_items = to_device(list), mask = to_device(flags);
    for (const auto& subset : {listed(listed_items).ref, masked(mask).ref}) {
      const auto selection = selector.select(Exec(), subset);
      const int found = detail::download(Exec(), selection.ledger, 1)[0].count;
      REQUIRE(found == std::ranges::count(flags, 1));
      CHECK(selector.members(Exec(), subset) == std::vector<bool>(flags.begin(), flags.end()));
    }
  }
}

TEST_CASE("A bad index is passed over and reported once; a short mask is refused") {
  const Exec exec;
  GridBatch batch(4, each_engine());
  const int bad = GENERATE(-1, +GridBatch::count);
  const auto list = to_device(std::vector{5, bad});
  const auto names_it =
      ContainsSubstring("held the index " + std::to_string(bad) + ", but the batch has 21");
  batch.lu.factor_and_solve(exec, batch.values, batch.b, batch.x, Op::plain, listed(list));
  CHECK(batch.is_solved(5));
  CHECK(find_failures(exec, batch.lu.subset_status()).status == Status::invalid_argument);
  CHECK_THROWS_WITH(batch.lu.throw_on_failure(exec), names_it);
  CHECK_NOTHROW(batch.lu.throw_on_failure(exec));
  CHECK_THROWS_WITH(batch.lu.rescue(exec, batch.values, batch.b, batch.x, Op::plain, listed(list)),
                    names_it);
  CHECK_THROWS_WITH(batch.lu.factor(exec, batch.values, masked(list)),
                    ContainsSubstring("mask has 2 items, but needs 21"));
}

TEST_CASE("Rescued factors serve later solves, until the system is factored again") {
  const Exec exec;
  const auto systems = drifted_systems<double>();
  const DeviceSystems<double> device(systems);
  auto lu = device.analyse({.engine = each_engine()});
  device.factor_and_solve(lu);
  const Failures stale = find_failures(exec, lu.status());
  REQUIRE(stale.count > 1);
  const auto first = to_device(std::vector{stale.first});
  device.apply([&](const auto&, const auto& values, const auto& b, const auto& x) {
    lu.rescue(exec, values, b, x, Op::plain, listed(first));
    CHECK(find_failures(exec, lu.status()).count == stale.count - 1);
    lu.rescue(exec, values, b, x);
    const std::int64_t held = lu.bytes();
    detail::copy_bytes_and_wait<Memory, Memory>(exec, x.data(), b.data(),
                                                b.size() * sizeof(double));
    check_only_queues_work("spikelet::sparse_lu::", [&] { lu.solve(exec, values, x, x); });
    for (int i = 0; i < systems.count(); ++i) check_solved(systems, read_results(device, lu), i);

    lu.factor(exec, values, listed(first));
    lu.solve(exec, values, b, x);
    CHECK(find_failures(exec, lu.status()).count == 1);
    lu.rescue(exec, values, b, x);
    CHECK(lu.bytes() == held);
  });
  device.factor_and_solve(lu);
  CHECK(find_failures(exec, lu.status()).count == stale.count);
}

TEST_CASE("A solve without the matrix doubts small pivots and flags what is not finite") {
  const auto regular = full_matrix({{4, 1}, {1, 4}});
  const auto systems = batch_of<double>(
      {regular, full_matrix({{0, 1}, {1, 0}}), full_matrix({{1, 1}, {1, 1 + 1e-10}}), regular},
      {5, 5, 1, 1, 1, 1, 1, detail::infinity<double>});
  const DeviceSystems<double> device(systems);
  auto lu = device.analyse({.engine = each_engine()});
  device.apply([&](const auto&, const auto& values, const auto& b, const auto& x) {
    lu.factor(Exec(), values);
    lu.substitute(Exec(), b, x);
  });
  CHECK(to_host(lu.status()) ==
        std::vector{Status::ok, Status::inaccurate, Status::inaccurate, Status::not_finite});
  CHECK(backward_error(systems, 0, device.solution()) <= checked_bound<double>);
}

TEST_CASE("The worst of many right-hand sides gives the status") {
  Random random(1);
  const LuEngine engine = each_engine();
  const int edge = GENERATE(4, 30);
  const int at_once = GENERATE(8, 256);
  Systems<double> systems =
      neighbours_of(nine_point_grid<double>(edge, edge, random), 2, random, 37);
  const Run run{{.engine = engine, .max_concurrent_sides = at_once}};
  check_all_solved(systems, run);
  systems.b[(17 * systems.rows()) + 1] = detail::not_a_number<double>;
  const Solved<double> solved = solve(systems, run);
  CHECK(solved.statuses[0] == Status::not_finite);
  check_solved(systems, solved, 1);
}

}  // namespace spikelet::test::lu
