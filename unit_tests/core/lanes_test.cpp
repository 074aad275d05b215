#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/lanes/arch/store_run.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/lanes/simd/transpose.hpp>
#include <support/support.hpp>

#include <algorithm>
#include <numeric>

namespace spikelet::test::lanes {

using detail::Flow;
using detail::PerLane;

struct Observed {
  double broadcast, up, down, exchanged, sum, max, through_scratch, odd_size;
  std::uint64_t ballot;
  unsigned whole_max;
  int arg_max, visits;
  bool any;
};

struct Triple {
  float parts[3];
};

struct UseEveryOperation {
  const double* input;
  Observed* output;

  template <class Group>
  KOKKOS_FUNCTION void operator()(const Group& lanes, detail::GroupTask task) const {
    constexpr int width = Group::width;
    const auto value = lanes.map([&](int lane) { return input[(task.index * width) + lane]; });
    const double broadcast = lanes.broadcast(value, static_cast<int>(task.index % width));
    const auto up = lanes.shift_up(value, 1);
    const auto down = lanes.shift_down(value, 3);
    const auto exchanged = lanes.exchange(value, width / 2);
    const auto triples = lanes.map([&](int lane) { return Triple{{0, 0, float(value[lane])}}; });
    const Triple last = lanes.broadcast(triples, width - 1);
    const double sum = lanes.sum(value);
    const double max = lanes.max(value);
    const unsigned whole_max = lanes.max(lanes.map([&](int l) { return unsigned(value[l]); }));
    const int arg_max = lanes.arg_max(value);
    const auto large = lanes.map([&](int lane) { return value[lane] > 12; });
    const auto ballot = lanes.ballot(large);
    const bool any = lanes.any(large);
    auto* scratch = task.scratch.template take<double>(width);
    lanes.each([&](int lane) { scratch[lane] = value[lane]; });
    lanes.barrier();
    if (!task.active) return;
    lanes.each([&](int lane) {
      Observed& own = output[(task.index * width) + lane];
      own = {broadcast,
             up[lane],
             down[lane],
             exchanged[lane],
             sum,
             max,
             scratch[width - 1 - lane],
             last.parts[2],
             ballot,
             whole_max,
             arg_max,
             own.visits + 1,
             any};
    });
  }
};

// Group i doubles a sum i % 5 times, so neighbours in a warp take different trip counts.
template <Flow flow>
struct LoopUnevenly {
  int* output;

  template <class Group>
  KOKKOS_FUNCTION void operator()(const Group& lanes, detail::GroupTask task) const {
    int total = 0;
    for (int trip = 0; lanes.any_in_step(trip < task.index % 5); ++trip) {
      const int sum = lanes.sum(lanes.map([&](int lane) { return lane + trip; }));
      if (trip < task.index % 5) total += sum;
    }
    if (task.active) lanes.single([&] { output[task.index] = total; });
  }
};

struct RotateAcrossGroups {
  int* output;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    using Group = typename Team::Group;
    int* scratch = team.scratch().template take<int>(Team::threads);
    detail::PerGroup<Team, PerLane<Group, int>> kept;
    team.each_group([&](const Group& lanes) {
      kept[lanes] = lanes.map([&](int lane) { return (lanes.rank() * Group::width) + lane; });
    });
    bool saw_last = false;
    team.for_each(int{Team::threads}, [&](int i) {
      scratch[i] = i + static_cast<int>(team.index());
      saw_last = saw_last || i == Team::threads - 1;
    });
    const bool anyone_saw_last = team.barrier_any(saw_last);
    team.each_group([&](const Group& lanes) {
      lanes.each([&](int lane) {
        const int thread = kept[lanes][lane];
        output[(team.index() * Team::threads) + thread] =
            anyone_saw_last ? scratch[Team::threads - 1 - thread] : -1;
      });
    });
  }
};

constexpr int threads = 128;
constexpr int group_count = 131;

void compare_group(const double* value, const Observed* seen, int width, int group) {
  const double* largest = std::max_element(value, value + width);
  std::uint64_t ballot = 0;
  for (int lane = 0; lane < width; ++lane) ballot |= std::uint64_t{value[lane] > 12} << lane;
  for (int lane = 0; lane < width; ++lane) {
    CAPTURE(group, lane);
    const Observed& own = seen[lane];
    REQUIRE(own.visits == 1);
    REQUIRE(own.broadcast == value[group % width]);
    REQUIRE(own.up == value[std::max(lane - 1, 0)]);
    REQUIRE(own.down == value[lane + 3 < width ? lane + 3 : lane]);
    REQUIRE(own.exchanged == value[lane ^ (width / 2)]);
    REQUIRE(own.odd_size == value[width - 1]);
    REQUIRE(own.sum == std::accumulate(value, value + width, 0.0));
    REQUIRE(own.max == *largest);
    REQUIRE(own.whole_max == *largest);
    REQUIRE(own.arg_max == largest - value);
    REQUIRE(own.ballot == ballot);
    REQUIRE(own.any == (ballot != 0));
    REQUIRE(own.through_scratch == value[width - 1 - lane]);
  }
}

template <int Width, Flow flow>
void check_width() {
  CAPTURE(Width, flow == Flow::lockstep);
  using Shape = detail::TeamShape<Width, threads / Width, flow>;
  Random random(Width);
  std::vector<double> values(group_count * Width);
  for (double& value : values) value = static_cast<double>(random.below(16));
  const auto input = to_device(values);
  const auto output = to_device(std::vector<Observed>(values.size()));
  detail::launch_groups<Shape>("operations", Exec(), group_count, Width * sizeof(double),
                               UseEveryOperation{input.data(), output.data()});
  const auto seen = to_host(output);
  for (int group = 0; group < group_count; ++group) {
    compare_group(&values[group * Width], &seen[group * Width], Width, group);
  }

  const auto numbers = to_device(std::vector<int>(3 * threads));
  detail::launch_groups<Shape>("loops", Exec(), group_count, 0, LoopUnevenly<flow>{numbers.data()});
  const auto totals = to_host(numbers);
  for (int group = 0; group < group_count; ++group) {
    const int trips = group % 5;
    REQUIRE(totals[group] == ((trips * Width * (Width - 1)) + (Width * trips * (trips - 1))) / 2);
  }

  detail::launch_teams<Shape>("teams", Exec(), 3, threads * sizeof(int),
                              RotateAcrossGroups{numbers.data()});
  const auto rotated = to_host(numbers);
  for (int i = 0; i < 3 * threads; ++i) {
    REQUIRE(rotated[i] == threads - 1 - (i % threads) + (i / threads));
  }

  if constexpr (Width < detail::max_width<Exec>) check_width<2 * Width, flow>();
}

TEST_CASE("lane groups in lockstep, at every width") { check_width<1, Flow::lockstep>(); }

TEST_CASE("independent lane groups, at every width") { check_width<1, Flow::independent>(); }

struct FindLargest {
  const double* input;
  int* output;

  template <class Group>
  KOKKOS_FUNCTION void operator()(const Group& lanes, detail::GroupTask task) const {
    const auto value = lanes.map([&](int lane) { return input[(task.index * 4) + lane]; });
    const int found = lanes.arg_max(value);
    if (task.active) lanes.each([&](int lane) { output[(task.index * 4) + lane] = found; });
  }
};

TEST_CASE("all lanes agree on the largest where some hold NaN") {
  const double nan = detail::not_a_number<double>;
  const auto input = to_device(std::vector<double>{nan, 1, 2, nan, nan, nan, nan, nan});
  const auto output = to_device(std::vector<int>(8));
  detail::launch_groups<detail::TeamShape<4, 16>>("nan", Exec(), 2, 0,
                                                  FindLargest{input.data(), output.data()});
  CHECK(to_host(output) == std::vector<int>{2, 2, 2, 2, 0, 0, 0, 0});
}

TEST_CASE("a launch with scratch memory only queues work, and too much scratch is refused") {
  const Exec exec;
  const auto output = to_device(std::vector<int>(threads));
  const auto launch = [&](std::size_t bytes) {
    const detail::Region region("spikelet::test");
    detail::launch_teams<detail::TeamShape<4, threads / 4>>("spikelet::test", exec, 1, bytes,
                                                            RotateAcrossGroups{output.data()});
  };
  check_only_queues_work("spikelet::test", [&] { launch(detail::max_scratch_bytes<Exec>); });
  CHECK_THROWS_AS(launch(detail::max_scratch_bytes<Exec> + 1), std::length_error);
}

struct CountVisits {
  int* visits;
  KOKKOS_FUNCTION void operator()(std::int64_t i) const { ++visits[i]; }
};

TEST_CASE("a range that is too long for one launch is cut into pieces") {
  const auto visits = to_device(std::vector<int>(1001));
  const Activity activity = watch([&] {
    detail::launch_range("spikelet::test", Exec(), 1001, CountVisits{visits.data()}, 250);
  });
  CHECK(activity.kernels.size() == 5);
  CHECK(to_host(visits) == std::vector<int>(1001, 1));
}

TEST_CASE("a launch bound holds a team, and stays within what a multiprocessor holds") {
  for (const int most : {1024, 1536, 2048}) {
    for (int team = 64; team <= 1024; team += 64) {
      for (int resident = 0; resident <= 32; ++resident) {
        CAPTURE(most, team, resident);
        const detail::LaunchBound bound = detail::launch_bound(team, resident, most);
        REQUIRE(bound.threads >= team);
        REQUIRE(bound.threads <= 1024);
        REQUIRE(bound.threads * bound.teams <= most);
      }
    }
  }
}

// Thread i writes its run at a place of its own, which is aligned to 16 bytes and no more.
struct StoreRuns {
  static constexpr int length = 8;
  static constexpr int spacing = 10;
  double* values;
  int writers;

  KOKKOS_FUNCTION static int start_of(int thread) { return (thread * 7 % threads) * spacing; }

  template <class TeamType>
  KOKKOS_FUNCTION void operator()(const TeamType& team) const {
    team.each_thread([&](int thread) {
      if (thread >= writers) return;
      detail::Chunk<double, 2> chunks[length / 2];
      for (int k = 0; k < length; ++k) chunks[k / 2].items[k % 2] = (thread * length) + k;
      detail::store_run(values + start_of(thread), chunks);
    });
  }
};

TEST_CASE("each thread's run is stored at its own address, in whole warps and in parts") {
  for (const int writers : {threads, threads - 3}) {
    std::vector<double> expected(std::size_t{threads} * StoreRuns::spacing, -1);
    const auto values = to_device(expected);
    detail::launch_teams<detail::TeamShape<4, threads / 4>>("store_runs", Exec(), 1, 0,
                                                            StoreRuns{values.data(), writers});
    for (int thread = 0; thread < writers; ++thread) {
      std::iota(&expected[StoreRuns::start_of(thread)],
                &expected[StoreRuns::start_of(thread) + StoreRuns::length],
                thread * StoreRuns::length);
    }
    CHECK(to_host(values) == expected);
  }
}

struct FastMath {
  double* values;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const auto pair = detail::load_chunk<2, detail::Reuse::once>(values + (2 * i));
    detail::store_chunk(values + (2 * i),
                        detail::Chunk<double, 2>{{detail::fast_reciprocal(pair.items[0]),
                                                  detail::fast_rsqrt(pair.items[1])}});
  }
};

TEST_CASE("fast reciprocals and roots keep their bounds") {
  Random random(1);
  std::vector<double> values(20000);
  for (double& value : values)
    value = std::ldexp(1 + random.unit(), int(random.below(2000)) - 1000);
  const auto device = to_device(values);
  detail::launch_range("fast_math", Exec(), 10000, FastMath{device.data()});
  const auto results = to_host(device);
  for (std::size_t i = 0; i < values.size(); i += 2) {
    REQUIRE(std::abs((widen(results[i]) * values[i]) - 1) <= detail::epsilon<double>);
    REQUIRE(std::abs((results[i + 1] * std::sqrt(widen(values[i + 1]))) - 1) <=
            2 * detail::epsilon<double>);
  }
}

TEMPLATE_TEST_CASE("a pack works slot by slot", "", float, double) {
  using V = detail::PackOf<Kokkos::DefaultHostExecutionSpace, TestType>;
  using Kokkos::copysign;
  using Kokkos::sqrt;
  const auto values = Random(2).vector<TestType>(detail::pack_size<V>);
  const V x = detail::load_pack<V>(values.data());
  const V root = copysign(sqrt(detail::magnitude(x)), x);
  const V chosen = detail::select(x < V(0) && detail::is_finite(x), -x / V(4), x * V(2));
  for (int slot = 0; slot < detail::pack_size<V>; ++slot) {
    const TestType value = values[slot];
    CHECK(detail::element(root, slot) == std::copysign(std::sqrt(std::abs(value)), value));
    CHECK(detail::element(chosen, slot) == (value < 0 ? -value / 4 : value * 2));
  }
  CHECK(detail::any_of(x == V(values.back())));
  CHECK_FALSE(detail::any_of(x > V(1) || detail::is_finite(x * V(detail::infinity<TestType>))));
}

template <class V>
void check_transpose() {
  constexpr int size = detail::pack_size<V>;
  if constexpr (size > 1) {
    V rows[size];
    V columns[size];
    for (int i = 0; i < size; ++i)
      rows[i] = detail::make_pack<V>([&](int j) { return (i * size) + j; });
    detail::transpose(rows, columns);
    for (int i = 0; i < size * size; ++i) CHECK(detail::element(columns[i % size], i / size) == i);
  } else {
    SKIP("this compiler has no packs");
  }
}

TEMPLATE_TEST_CASE("a square of packs is transposed", "", float, double) {
  check_transpose<detail::PackOf<Kokkos::DefaultHostExecutionSpace, TestType, 16>>();
  check_transpose<detail::PackOf<Kokkos::DefaultHostExecutionSpace, TestType>>();
}

}  // namespace spikelet::test::lanes
