// Teams that wait for each other give one answer, whichever of them give up.
#include <tridiagonal/solving.hpp>

namespace spikelet::test::tridiagonal {
namespace {

using SingleLaunch = GpuShapes::SingleLaunch;
using Solver = steps::SingleLaunchSolver<double, Exec>;

Solver solver_for(TridiagonalShape shape) {
  const steps::Choice choice = steps::choose_algorithm<GpuShapes>(shape.rows, {shape.systems}, {},
                                                                  {Exec().concurrency(), on_gpu});
  REQUIRE(choice.algorithm == steps::Algorithm::single_launch);
  return {Exec(), shape.systems, choice.workspace.segments};
}

// In place, so that a team that took over a finished segment would read its solution.
Solved<double> solve_in_place(const Solver& solver, int patience, const Systems<double>& systems,
                              const How& how = {}) {
  const DeviceSystems<double> device(systems, how.interleaved);
  const auto statuses = to_device(std::vector<Status>(systems.count, Status::not_converged));
  const auto arguments = steps::arguments_of(device.lower.view, device.diag.view, device.upper.view,
                                             device.b.view, device.b.view, how.op);
  solver.solve<SingleLaunch>(
      Exec(),
      steps::make_task("test", arguments, {"test", arguments.x, 0}, how.options, false).problem,
      statuses.data(), patience);
  return {device.b.download(), to_host(statuses)};
}

struct Arrive {
  steps::Rendezvous rendezvous;
  int* seen;

  // Team 1 gives up, team 0 adds its share and stays, and team 2 is the last.
  KOKKOS_FUNCTION void operator()(std::int64_t /*once*/) const {
    seen[0] = static_cast<int>(rendezvous.arrive(1, 3).arrival);
    Kokkos::atomic_add(rendezvous.count, std::uint64_t{steps::Rendezvous::most_teams - 2});
    const steps::Ticket last = rendezvous.arrive(2, 3);
    seen[1] = static_cast<int>(last.arrival);
    for (int team = 0; team < 3; ++team) seen[2 + team] = rendezvous.release(team, last) ? 1 : 0;
  }
};

}  // namespace

TEST_CASE("tridiagonal: the last team to arrive takes over from those that left", "[tridiagonal]") {
  const auto words = to_device(std::vector<std::uint64_t>(steps::Rendezvous::words(3)));
  const auto seen = to_device(std::vector<int>(5));
  const std::vector<int> expected{static_cast<int>(steps::Arrival::left),
                                  static_cast<int>(steps::Arrival::last), 0, 1, 0};
  for (int round = 0; round < 3; ++round) {
    detail::launch_range("arrive", Exec(), 1, Arrive{{words.data(), 3}, seen.data()});
    CHECK(to_host(seen) == expected);
  }
}

TEST_CASE("tridiagonal: patience changes no bit", "[tridiagonal][sanitize]") {
  for (const auto [rows, count] : {TridiagonalShape{1025, 1}, {2048, 3}, {5000, 2}, {16392, 1}}) {
    const Solver patient = solver_for({rows, count});
    for (const int patience : {0, 2}) {
      const Solver hasty = solver_for({rows, count});
      for (int round = 0; round < 4; ++round) {
        const auto systems = random_systems<double>(rows, count, round < 2 ? count : 1, round);
        const How how{
            {.periodic = rows % 8 == 0}, round == 3 ? Op::transposed : Op::plain, round == 1};
        const Solved<double> solved = solve_in_place(hasty, patience, systems, how);
        check_solved(systems, solved, how);
        CHECK(solved.x == solve_in_place(patient, SingleLaunch::patience, systems, how).x);
      }
    }
  }
}

TEST_CASE("tridiagonal: a failure in any segment of a single launch is flagged", "[tridiagonal]") {
  constexpr std::int64_t rows = 3100;
  const std::vector<Status> expected{Status::singular, Status::ok, Status::not_finite};
  for (const int patience : {0, +SingleLaunch::patience}) {
    const Solver solver = solver_for({rows, 3});
    for (const std::int64_t row : {0, 7, 500, 1023, 1024, 2500, 3099}) {
      auto systems = dominant_systems<double>(rows, 3, 3);
      systems.lower[row] = systems.diag[row] = systems.upper[row] = 0;
      systems.b[(2 * rows) + row] = detail::not_a_number<double>;
      const Solved<double> solved = solve_in_place(solver, patience, systems);
      CAPTURE(patience, row);
      CHECK(solved.statuses == expected);
      CHECK(backward_error(systems, solved.x, 1) <= bound<double>);
    }
  }
}

}  // namespace spikelet::test::tridiagonal
