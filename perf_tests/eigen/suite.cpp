// The eigensolver's rows of the suite: double precision, with vectors.
#include <eigen/measure.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace spikelet::perf::eigen {
namespace {

struct Target {
  std::int64_t count;
  std::int64_t n;
  double must;
  double goal;
};

std::vector<Target> targets() {
  if (on_gpu) {
    return {{16384, 3, 4, 15},  {16384, 8, 4, 15},  {16384, 16, 2, 5},
            {16384, 32, 3, 10}, {4096, 64, 1.5, 5}, {1024, 128, 1, 3}};
  }
  return {{1024, 3, 2, 6}, {1024, 8, 2, 6}, {1024, 16, 2, 6}, {1024, 32, 1, 3}, {256, 64, 1, 3}};
}

}  // namespace

void suite(Report& report) {
  for (const Target& target : targets()) {
    const std::string workload = generated_name(target.count, target.n) + ", with vectors";
    if (!report.wants(workload)) continue;
    const auto batch = random_batch<double>(target.count, target.n);
    const auto result = measure(workload, batch, report);
    report_failures(result, report,
                    [&](std::size_t b) { return workload + ": matrix " + std::to_string(b); });
    Row row = result.row;
    row.floor_ms =
        report.floor_ms(static_cast<double>(target.count) * bytes_of_problem<double>(target.n));
    add_peer(row, batch, report);
    row.must = target.must;
    row.goal = target.goal;
    report.add(row);
  }
}

}  // namespace spikelet::perf::eigen
