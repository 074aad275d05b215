// The tridiagonal rows of the suite.
#include <tridiagonal/measure.hpp>

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace spikelet::perf::tridiagonal {
namespace {

/// The sizes and targets are the GPU's.
struct Benchmark {
  std::int64_t rows;
  std::int64_t count;
  bool shared;
  double must;
  double goal;
};

constexpr Benchmark benchmarks[] = {
    {4096, 1, true, 4, 8},     {1 << 20, 1, true, 3, 6},      {1 << 24, 1, true, 5, 8},
    {1 << 20, 16, true, 3, 7}, {64, 262144, false, 1.6, 2.4}, {512, 32768, false, 2, 3.3},
    {8192, 2048, false, 2, 4},
};

/// A sixteenth of the batch, or of the rows of a large system.
Benchmark for_cpu(const Benchmark& gpu) {
  constexpr std::int64_t large = 1 << 20;
  if (!gpu.shared) return {gpu.rows, gpu.count / 16, false, 1.5, 4};
  return {gpu.rows >= large ? gpu.rows / 16 : gpu.rows, gpu.count, true, 1, 2.5};
}

std::string name_of(const Benchmark& benchmark, bool interleaved) {
  const std::string rows = std::to_string(benchmark.rows);
  const std::string count = std::to_string(benchmark.count);
  if (benchmark.count == 1) return "m = " + rows;
  if (benchmark.shared) return "m = " + rows + ", " + count + " right-hand sides";
  return count + " systems of " + rows + (interleaved ? ", interleaved" : ", contiguous");
}

void run_benchmark(const Benchmark& benchmark, Report& report) {
  Systems<double> systems;
  PeerRun<double> peer;
  for (const bool interleaved : {false, true}) {
    const std::string name = name_of(benchmark, interleaved);
    if ((interleaved && benchmark.shared) || !report.wants(name)) continue;
    if (systems.b.empty()) {
      systems =
          generate<double>(benchmark.rows, benchmark.count, benchmark.shared ? 1 : benchmark.count);
      peer = run_peer(systems, report);
      if (peer.ms > 0 && peer.pivots &&
          worst_error(systems, peer.x) > std::sqrt(detail::epsilon<double>)) {
        report.fail(name + ": " + peer.name + " did not solve it");
      }
    }
    Row row =
        measure(systems, interleaved, Pivoting::partial, name, /*is_generated=*/true, report).row;
    row.peer = peer.name;
    row.peer_ms = peer.ms;
    row.must = benchmark.must;
    row.goal = benchmark.goal;
    report.add(row);
  }
}

}  // namespace

void run_suite(Report& report) {
  for (const Benchmark& benchmark : benchmarks) {
    run_benchmark(on_gpu ? benchmark : for_cpu(benchmark), report);
  }
}

}  // namespace spikelet::perf::tridiagonal
