// Solving inside a caller's kernel, and as open slabs joined by `solve_shares`.
#pragma once

#include <tridiagonal/solving.hpp>

namespace spikelet::test::tridiagonal {

struct SolveInKernel {
  using Array = DeviceArray<double>::View;
  using TeamHandle = Kokkos::TeamPolicy<Exec>::member_type;
  using ScratchWork =
      Kokkos::View<double*, Exec::scratch_memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  Array lower, diag, upper, b, x;
  Kokkos::View<double**, Kokkos::LayoutRight, Memory> work;
  DeviceVector<Status> statuses;
  How how;
  bool by_old_names;

  KOKKOS_FUNCTION void operator()(int system) const {
    const auto of = [&](const Array& array) { return Kokkos::subview(array, Kokkos::ALL, system); };
    const auto own = Kokkos::subview(work, system, Kokkos::ALL);
    statuses(system) = by_old_names
                           ? solve_tridiagonal_in_thread(of(lower), of(diag), of(upper), of(b),
                                                         of(x), own, how.options, how.op)
                           : dense::solve_tridiagonal(of(lower), of(diag), of(upper), of(b), of(x),
                                                      own, how.options, how.op);
  }

  KOKKOS_FUNCTION void operator()(const TeamHandle& team) const {
    const int system = team.league_rank();
    const auto of = [&](const Array& array) { return Kokkos::subview(array, Kokkos::ALL, system); };
    const ScratchWork own(team.team_scratch(0), work.extent(1));
    const Status status = by_old_names
                              ? solve_tridiagonal_in_team(team, of(lower), of(diag), of(upper),
                                                          of(b), of(x), own, how.options, how.op)
                              : dense::solve_tridiagonal(team, of(lower), of(diag), of(upper),
                                                         of(b), of(x), own, how.options, how.op);
    Kokkos::single(Kokkos::PerTeam(team), [&] { statuses(system) = status; });
  }
};

inline Solved<double> solve_in_kernel(const Systems<double>& systems, const How& how, bool in_team,
                                      bool by_old_names = false) {
  const DeviceSystems<double> device(systems, true);
  const std::int64_t words = tridiagonal_work_size(systems.rows);
  const SolveInKernel kernel{device.lower.view,
                             device.diag.view,
                             device.upper.view,
                             device.b.view,
                             device.x.view,
                             decltype(SolveInKernel::work)("work", systems.count, words),
                             DeviceVector<Status>("statuses", systems.count),
                             how,
                             by_old_names};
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
inline Solved<double> solve_in_shares(const Systems<double>& whole,
                                      const std::vector<std::int64_t>& offsets, const How& how) {
  const Exec exec;
  const int shares = static_cast<int>(offsets.size()) - 1;
  const auto interfaces =
      detail::allocate<steps::InterfaceRows<double>>(exec, "interfaces", shares);
  const auto profiles = detail::allocate<steps::Profile<double>>(exec, "profiles", shares);
  std::vector<DeviceSystems<double>> slabs;
  std::vector<steps::Problem<double>> problems;
  std::vector<DriverFor<double>> drivers;
  for (int share = 0; share < shares; ++share) {
    const auto part = [&](const std::vector<double>& values) {
      return std::vector<double>(values.begin() + offsets[share],
                                 values.begin() + offsets[share + 1]);
    };
    const std::int64_t rows = offsets[share + 1] - offsets[share];
    slabs.emplace_back(Systems<double>{rows, 1, 1, part(whole.lower), part(whole.diag),
                                       part(whole.upper), part(whole.b)},
                       false);
    drivers.emplace_back(exec, "test", TridiagonalShape{rows, 1}, how.options, steps::Part::slab);
    const steps::SlabPosition position{offsets[share] > 0, offsets[share + 1] < whole.rows,
                                       whole.rows - rows};
    problems.push_back(drivers.back().reduce(exec, arguments_of(slabs.back()), position,
                                             interfaces.data() + share, profiles.data() + share));
  }
  const auto nodes = detail::allocate<steps::Node<double>>(exec, "nodes", shares);
  const auto values = detail::allocate<steps::InterfaceValues<double>>(exec, "values", shares);
  const DeviceVector<Status> top("top", 1);
  const auto starts = to_device(offsets);
  DriverFor<double>::solve_tops(exec, 1,
                                {interfaces.data(), profiles.data(), nodes.data(), values.data(), 1,
                                 starts.data(), shares, top.data()});
  Solved<double> solved{{}, to_host(top)};
  for (int share = 0; share < shares; ++share) {
    drivers[share].finish(exec, problems[share], values.data() + share, profiles.data() + share);
    solved.statuses[0] = std::max(solved.statuses[0], to_host(drivers[share].statuses())[0]);
    const std::vector<double> x = slabs[share].x.download();
    solved.x.insert(solved.x.end(), x.begin(), x.end());
  }
  return solved;
}

/// From factors, with these diagonals of rank 1.
template <class T, class Tuning = Native<T>>
Solved<T> solve_factored(const Systems<T>& systems, const How& how) {
  const DeviceSystems<T> device(systems, how.interleaved);
  DriverFor<T, Tuning> driver(Exec(), "test", {systems.rows, systems.count}, how.options);
  const auto arguments =
      steps::arguments_of(device.lower.storage, device.diag.storage, device.upper.storage,
                          device.b.view, device.x.view, how.op);
  driver.factor(Exec(), arguments);
  driver.solve_factored(Exec(), arguments);
  return {device.x.download(), to_host(driver.statuses())};
}

/// Each system's right-hand side as three tracers. Returns the last.
inline Solved<double> solve_as_tracers(const Systems<double>& systems, const How& how) {
  const DeviceSystems<double> device(systems, how.interleaved);
  std::vector<double> sides;
  for (int tracer = 0; tracer < 3; ++tracer)
    sides.insert(sides.end(), systems.b.begin(), systems.b.end());
  const auto storage = to_device(sides);
  const Kokkos::View<double***, Kokkos::LayoutLeft, Memory> x(storage.data(), systems.rows,
                                                              systems.count, 3);
  const DriverFor<double, GpuShapes> driver(Exec(), "test", {systems.rows, 3 * systems.count},
                                            how.options);
  driver.solve(Exec(), steps::arguments_of(device.lower.view, device.diag.view, device.upper.view,
                                           x, x, how.op));
  sides = to_host(storage);
  return {{sides.end() - std::ssize(systems.b), sides.end()}, to_host(driver.statuses())};
}

/// Calls `check(solved)` for one system by each path that the options allow: alone, in
/// batches, as several right-hand sides, transposed, and in double also by the forms above.
template <class T, class Check>
void on_every_path(const Systems<T>& one, const TridiagonalOptions& options, const Check& check) {
  CAPTURE(sizeof(T), one.rows, options.pivoting, options.periodic);
  const auto copies = [&](std::int64_t count, std::int64_t matrices) {
    const auto repeat = [](const std::vector<T>& values, std::int64_t times) {
      std::vector<T> all;
      while (times-- > 0) all.insert(all.end(), values.begin(), values.end());
      return all;
    };
    return Systems<T>{one.rows,
                      count,
                      matrices,
                      repeat(one.lower, matrices),
                      repeat(one.diag, matrices),
                      repeat(one.upper, matrices),
                      repeat(one.b, count)};
  };
  const auto path = [&](const char* name, const Solved<T>& solved) {
    INFO(name);
    check(solved);
  };
  const How how{options};
  Systems<T> transpose = one;
  std::ranges::rotate_copy(one.upper, one.upper.end() - 1, transpose.lower.begin());
  std::ranges::rotate_copy(one.lower, one.lower.begin() + 1, transpose.upper.begin());
  path("alone", solve(one, how));
  path("transposed", solve(transpose, {options, Op::transposed}));
  path("contiguous", solve(copies(5, 5), how));
  path("interleaved", solve(copies(9, 9), {options, Op::plain, true}));
  // Factors serve only partial pivoting.
  const bool may_factor = options.pivoting == Pivoting::partial;
  if (may_factor) path("factored", solve_factored(copies(3, 1), how));
  if constexpr (std::is_same_v<T, double>) {
    if (may_factor) {
      path("a GPU's shapes, factored", solve_factored<T, GpuShapes>(copies(3, 1), how));
      path("a GPU's shapes, tracers", solve_as_tracers(copies(2, 2), how));
    }
    path("a GPU's shapes, alone", solve<T, GpuShapes>(one, how));
    path("a GPU's shapes, interleaved",
         solve<T, GpuShapes>(copies(9, 9), {options, Op::plain, true}));
    path("a GPU's shapes, one matrix", solve<T, GpuShapes>(copies(5, 1), how));
    path("partitions, one matrix", solve<T, Unswept>(copies(9, 1), how));
    path("in a thread", solve_in_kernel(one, how, false));
    if (one.rows <= 2000) path("in a team", solve_in_kernel(one, how, true));
    path("in shares", solve_in_shares(one, {0, 1, (one.rows + 2) / 3, one.rows}, how));
  }
}

}  // namespace spikelet::test::tridiagonal
