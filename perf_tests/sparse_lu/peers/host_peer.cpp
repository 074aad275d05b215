#include "klu.hpp"
#include "peers.hpp"

#include <atomic>
#include <memory>

namespace spikelet::perf::lu {

PeerRun run_klu(const Report& report, const Systems<double>& systems, Work work,
                double pivot_tolerance) {
  const bool refactors = work == Work::factor_and_solve;
  // One pattern needs one factorization for each thread; else each system has its own.
  const bool shared = refactors && systems.has_one_pattern();
  const auto values = [&](std::int64_t i) {
    return systems.values.data() + systems.first_entries[i];
  };
  std::vector<std::unique_ptr<Klu>> solvers(shared ? host_threads() : systems.count());
  on_host_threads(std::ssize(solvers), [&](int, std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      solvers[i] = std::make_unique<Klu>(systems.pattern(shared ? 0 : i), values(shared ? 0 : i),
                                         pivot_tolerance);
    }
  });
  if (!std::ranges::all_of(solvers, &Klu::is_regular)) return {};

  PeerRun run{refactors ? "KLU refactor + solve" : "KLU solve"};
  const auto solve = [&](Klu& klu, std::int64_t system) {
    if (refactors) klu.refactor(values(system));
    klu.solve(run.x.data() + systems.first_rows[system], systems.columns, systems.rows());
  };
  run.ms = report.median_ms(
      [&] {
        std::atomic<int> next = 0;
        on_host_threads(systems.count(), [&](int thread, std::int64_t begin, std::int64_t end) {
          if (shared) {
            for (std::int64_t i = begin; i < end; ++i) solve(*solvers[thread], i);
          } else {
            for (int i = next++; i < systems.count(); i = next++) solve(*solvers[i], i);
          }
        });
      },
      [&] { run.x = systems.b; });
  return run;
}

}  // namespace spikelet::perf::lu
