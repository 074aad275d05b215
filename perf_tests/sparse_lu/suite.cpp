// The sparse LU rows of the suite.
#include "device_systems.hpp"
#include "measure.hpp"
#include "peers/klu.hpp"
#include "peers/peers.hpp"
#include "public_batch.hpp"
#include "workloads.hpp"

#include <filesystem>
#include <iostream>
#include <memory>

namespace spikelet::perf::lu {
namespace {

struct Target {
  PeerRun peer;
  double must;
  double goal;
};

// The peers do not refine, so this only shows that each was called rightly.
PeerRun checked(Report& report, const Systems<double>& systems, PeerRun run) {
  const double error = run.ms > 0 ? worst_backward_error(systems, run.x) : 0;
  std::cerr << "    " << run.name << ": " << run.ms << " ms, error " << error << '\n';
  if (!(error < 1e-8)) report.fail("the peer " + run.name + " gave a wrong answer");
  return run;
}

Row measure(Report& report, const Systems<double>& systems, const std::string& name,
            bool interleaved) {
  const DeviceSystems<double> device(systems, interleaved);
  Row row{.workload = name, .error_bound = checked_bound<double>};
  std::unique_ptr<BatchedSparseLU<double>> lu;
  row.setup_ms =
      time_once([&] { lu = std::make_unique<BatchedSparseLU<double>>(device.analyse()); });
  row.ms = report.median_ms([&] { device.factor_and_solve(*lu); });
  row.floor_ms = report.floor_ms(traffic(systems));
  row.error = worst_backward_error(systems, device.solution());
  row.workspace_bytes = static_cast<double>(lu->bytes());
  const Failures failures = find_failures(Exec(), lu->status());
  if (failures.count > 0) {
    report.fail(name + ": system " + std::to_string(failures.first) + " is " +
                std::string(to_string(failures.status)));
  }
  return row;
}

void add_rows(Report& report, Row row, const std::vector<Target>& targets) {
  if (targets.empty()) report.add(row);
  for (const Target& target : targets) {
    row.peer = target.peer.name;
    row.peer_ms = target.peer.ms;
    row.must = target.must;
    row.goal = target.goal;
    report.add(row);
  }
}

// `qr_must` is 0 where the sparse QR is no peer.
std::vector<Target> time_peers(Report& report, const Systems<double>& systems,
                               [[maybe_unused]] double qr_must, [[maybe_unused]] double qr_goal) {
  std::vector<Target> targets;
  if (!report.wants_peer()) return targets;
  if (!on_gpu) targets.push_back({checked(report, systems, run_klu(report, systems)), 1.5, 4});
#ifdef KOKKOS_ENABLE_CUDA
  if (qr_must > 0) {
    targets.push_back(
        {checked(report, systems, run_batched_qr(report, systems)), qr_must, qr_goal});
  }
#endif
#ifdef KOKKOS_ENABLE_HIP
  const PeerRun csrrf = run_csrrf(report, systems);
  if (csrrf.ms > 0) targets.push_back({checked(report, systems, csrrf), 1.5, 4});
#endif
  if constexpr (on_gpu) {
    targets.push_back({checked(report, systems, run_dense_lu(report, systems)), 1.5, 4});
  }
#ifdef SPIKELET_HAS_CUDSS
  targets.push_back({checked(report, systems, run_cudss(report, systems)), 1.5, 4});
#endif
  return targets;
}

void time_one_pattern(Report& report, const std::string& name, const Systems<double>& systems,
                      double qr_must = 0, double qr_goal = 0) {
  const std::vector<Target> targets = time_peers(report, systems, qr_must, qr_goal);
  add_rows(report, measure(report, systems, name + ", contiguous", false), targets);
  add_rows(report, measure(report, systems, name + ", interleaved", true), targets);
}

void time_grids(Report& report, int edge, int count, double qr_must, double qr_goal) {
  const std::string name =
      std::to_string(count) + " of 9-point " + std::to_string(edge) + " x " + std::to_string(edge);
  if (!report.wants(name)) return;
  time_one_pattern(report, name, equal_grids<double>(edge, count), qr_must, qr_goal);
}

void time_chemistry(Report& report, const std::string& mechanism, int count) {
  const std::string name = std::to_string(count) + " of " + mechanism;
  if (!report.wants(name)) return;
  const std::filesystem::path folder = data_folder() / "batches" / mechanism;
  if (!std::filesystem::is_directory(folder)) {
    std::cerr << "    left out: " << folder << " is absent; set SPIKELET_DATA_DIR\n";
    return;
  }
  time_one_pattern(report, name, read_batch(folder, count));
}

// Only a GPU has a target here.
void time_different_patterns(Report& report, int count) {
  const std::string name = std::to_string(count) + " different patterns, 500 to 5000 rows";
  if (!report.wants(name)) return;
  const auto systems = different_grids<double>(count, 500, 5000);
  std::vector<Target> targets;
  if (report.wants_peer()) {
    targets.push_back(
        {checked(report, systems, run_klu(report, systems)), on_gpu ? 1.5 : 0, on_gpu ? 5.0 : 0});
  }
  add_rows(report, measure(report, systems, name, false), targets);
}

// The time is that of the whole constructor, and the error that of a solve with its analysis.
void time_analysis(Report& report, int edge) {
  const std::string name =
      "analysis of one 9-point " + std::to_string(edge) + " x " + std::to_string(edge);
  if (!report.wants(name)) return;
  const auto system = equal_grids<double>(edge, 1);
  const DeviceSystems<double> device(system);
  Row row = measure(report, system, name, false);
  std::unique_ptr<BatchedSparseLU<double>> lu;
  row.ms =
      report.median_ms([&] { lu = std::make_unique<BatchedSparseLU<double>>(device.analyse()); },
                       [&] { lu.reset(); });
  row.setup_ms = row.floor_ms = 0;
  if (!report.wants_peer()) return report.add(row);
  std::unique_ptr<Klu> klu;
  const double klu_ms = report.median_ms(
      [&] { klu = std::make_unique<Klu>(system.pattern(0), system.values.data()); },
      [&] { klu.reset(); });
  add_rows(report, row, {{{"klu_analyze + klu_factor", klu_ms}, 1.0 / 3, 0}});
}

}  // namespace

void run_suite(Report& report) {
  time_grids(report, 12, 4096 / batch_divisor, 5, 20);
  time_grids(report, 32, 1024 / batch_divisor, 10, 30);
  for (const char* mechanism : mechanisms) {
    time_chemistry(report, mechanism, 16384 / batch_divisor);
  }
  time_different_patterns(report, 256 / batch_divisor);
  for (const int edge : {32, 100}) time_analysis(report, edge);
}

}  // namespace spikelet::perf::lu
