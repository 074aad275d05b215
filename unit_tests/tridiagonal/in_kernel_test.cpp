// The forms that run inside a caller's kernel, and open slabs joined by `solve_shares`.
#include <spikelet/tridiagonal/shares.hpp>
#include <tridiagonal/solving.hpp>

namespace spikelet::test::tridiagonal {

struct SolveInKernel {
  using Array = DeviceArray<double>::View;
  using Member = Kokkos::TeamPolicy<Exec>::member_type;
  using ScratchWork =
      Kokkos::View<double*, Exec::scratch_memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  Array lower, diag, upper, b, x;
  Kokkos::View<double**, Kokkos::LayoutRight, Memory> work;
  DeviceVector<Status> statuses;
  How how;

  KOKKOS_FUNCTION void operator()(int system) const {
    const auto of = [&](const Array& array) { return Kokkos::subview(array, Kokkos::ALL, system); };
    statuses(system) = solve_tridiagonal_in_thread(of(lower), of(diag), of(upper), of(b), of(x),
                                                   Kokkos::subview(work, system, Kokkos::ALL),
                                                   how.options, how.op);
  }

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const int system = team.league_rank();
    const auto of = [&](const Array& array) { return Kokkos::subview(array, Kokkos::ALL, system); };
    const Status status = solve_tridiagonal_in_team(
        team, of(lower), of(diag), of(upper), of(b), of(x),
        ScratchWork(team.team_scratch(0), work.extent(1)), how.options, how.op);
    Kokkos::single(Kokkos::PerTeam(team), [&] { statuses(system) = status; });
  }
};

namespace {

Solved<double> solve_in_kernel(const Systems<double>& systems, const How& how, bool in_team) {
  const DeviceSystems<double> device(systems, true);
  const std::int64_t words = tridiagonal_work_size(systems.rows);
  const SolveInKernel kernel{device.lower.view,
                             device.diag.view,
                             device.upper.view,
                             device.b.view,
                             device.x.view,
                             decltype(SolveInKernel::work)("work", systems.count, words),
                             DeviceVector<Status>("statuses", systems.count),
                             how};
  if (in_team) {
    Kokkos::TeamPolicy<Exec> policy(systems.count, on_gpu ? 16 : std::min(2, Exec().concurrency()),
                                    4);
    policy.set_scratch_size(0, Kokkos::PerTeam(SolveInKernel::ScratchWork::shmem_size(words)));
    Kokkos::parallel_for(policy, kernel);
  } else {
    Kokkos::parallel_for(Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>>(0, systems.count),
                         kernel);
  }
  return {device.x.download(), to_host(kernel.statuses)};
}

/// Cuts one system at `offsets`, as ranks would hold it.
Solved<double> solve_in_shares(Systems<double> whole, const std::vector<std::int64_t>& offsets,
                               const How& how) {
  const Exec exec;
  if (!how.options.periodic) whole.lower.front() = whole.upper.back() = 0;
  const int shares = static_cast<int>(offsets.size()) - 1;
  const How open{{how.options.pivoting, true}};
  const auto pairs = detail::allocate<steps::Pair<double>>(exec, "pairs", shares);
  std::vector<DeviceSystems<double>> slabs;
  std::vector<steps::Driver<Exec, double>> drivers;
  for (int share = 0; share < shares; ++share) {
    const auto part = [&](const std::vector<double>& values) {
      return std::vector<double>(values.begin() + offsets[share],
                                 values.begin() + offsets[share + 1]);
    };
    const std::int64_t rows = offsets[share + 1] - offsets[share];
    slabs.emplace_back(Systems<double>{rows, 1, 1, part(whole.lower), part(whole.diag),
                                       part(whole.upper), part(whole.b)},
                       false);
    drivers.emplace_back(exec, TridiagonalShape{rows, 1});
    drivers.back().reduce(exec, problem_of(slabs.back(), open), pairs.data() + share);
  }
  Solved<double> solved{{}, {Status::ok}};
  for (int share = 0; share < shares; ++share) {
    auto gathered = to_host(pairs);
    steps::Ends<double> ends;
    const Status top = steps::solve_shares(gathered.data(), 1, offsets.data(), shares, share, ends);
    drivers[share].finish(exec, problem_of(slabs[share], open),
                          to_device(std::vector{ends}).data());
    solved.statuses[0] = std::max({solved.statuses[0], top, to_host(drivers[share].statuses())[0]});
    const std::vector<double> x = slabs[share].x.download();
    solved.x.insert(solved.x.end(), x.begin(), x.end());
  }
  return solved;
}

}  // namespace

TEST_CASE("tridiagonal: inside a thread and inside a team", "[tridiagonal][sanitize]") {
  for (const bool in_team : {false, true}) {
    for (const std::int64_t rows : {0, 1, 2, 9, 64, 601}) {
      for (const Pivoting pivoting : all_pivotings) {
        const auto systems = systems_for<double>(pivoting, rows, 3, 3);
        for (const How& how : {How{{pivoting}}, How{{pivoting, true}, Op::transposed}}) {
          check_solved(systems, solve_in_kernel(systems, how, in_team), how);
        }
      }
    }
    auto systems = random_systems<double>(40, 3, 3);
    std::fill_n(systems.diag.begin(), 40, 1e-8);
    systems.lower[50] = systems.diag[50] = systems.upper[50] = 0;
    systems.b.back() = detail::not_a_number<double>;
    CHECK(solve_in_kernel(systems, {{Pivoting::none}}, in_team).statuses ==
          std::vector{Status::inaccurate, Status::singular, Status::not_finite});
  }
}

TEST_CASE("tridiagonal: open slabs of any size make up a system", "[tridiagonal]") {
  const std::vector<std::vector<std::int64_t>> cuts = {{0, 1},
                                                       {0, 0, 1, 1},
                                                       {0, 1, 2},
                                                       {0, 1, 2, 3, 4, 5},
                                                       {0, 16, 16, 17, 26, 28, 29},
                                                       {0, 1, 5001, 5001, 10001, 10004}};
  for (const auto& offsets : cuts) {
    for (const Pivoting pivoting : all_pivotings) {
      for (const double scale : {1.0, 1e150}) {
        auto systems = systems_for<double>(pivoting, offsets.back(), 1, 1);
        for (auto* band : {&systems.lower, &systems.diag, &systems.upper}) {
          for (double& value : *band) value *= scale;
        }
        for (const How& how : {How{{pivoting}}, How{{pivoting, true}}}) {
          check_solved(systems, solve_in_shares(systems, offsets, how), how);
        }
      }
    }
  }
}

}  // namespace spikelet::test::tridiagonal
