#include <block_jacobi/suite.hpp>

#include <block_jacobi/measure.hpp>
#include <block_jacobi/peers.hpp>
#include <block_jacobi/workloads.hpp>
#include <spikelet/block_jacobi.hpp>

#include <optional>
#include <string>

namespace spikelet::perf::jacobi {
namespace {

constexpr std::int64_t suite_rows = (std::int64_t{1} << 22) / (on_gpu ? 1 : 16);

/// The rows for one block size. They share a matrix and a peer's time, made when first wanted.
class SuiteRows {
 public:
  SuiteRows(Report& report, int size) : report_(report), size_(size) {}

  void inverse(bool interleaved) {
    Row row{.workload = name("inverse") + (interleaved ? ", interleaved" : ", contiguous")};
    if (!report_.wants(row.workload)) return;
    const bool large = size_ == 32;
    const double cpu_must = large ? 1 : 2;
    compare_with_peer(row, on_gpu ? 4 : cpu_must, on_gpu ? 10 : 3 * cpu_must);
    measure_inverse(workload(), interleaved, row, report_);
    report_.add(row);
  }

  void generate() {
    Row row{.workload = name("generate")};
    if (!report_.wants(row.workload)) return;
    compare_with_peer(row, on_gpu ? 2.5 : 0, on_gpu ? 6 : 0);
    auto preconditioner = set_up(row, 0);
    row.ms = report_.median_ms([&] { preconditioner.update(exec_, workload().csr()); });
    row.floor_ms =
        report_.floor_ms(workload().csr_bytes<double>() + workload().block_bytes<double>());
    check_and_add(row, preconditioner, BlockFormat::full);
  }

  void apply() {
    Row row{.workload = name("apply")};
    if (!report_.wants(row.workload)) return;
    const auto preconditioner = set_up(row, 0);
    row.ms = time_apply(preconditioner);
    row.floor_ms = report_.floor_ms(workload().block_bytes<double>() + vector_bytes);
    if (report_.wants_peer()) {
      row.peer = "the floor";
      row.peer_ms = row.floor_ms;
    }
    row.must = on_gpu ? 1 / 1.3 : 0;
    row.goal = on_gpu ? 1 / 1.1 : 0;
    check_and_add(row, preconditioner, BlockFormat::full);
  }

  void apply_narrow() {
    Row row{.workload = name("apply") + ", 16 bits"};
    if (!report_.wants(row.workload)) return;
    if (report_.wants_peer()) {
      row.peer = "full precision";
      row.peer_ms = time_apply(set_up(row, 0));
    }
    const auto preconditioner = set_up(row, 0.1);
    row.ms = time_apply(preconditioner);
    row.floor_ms = report_.floor_ms((workload().block_bytes<double>() / 4) + vector_bytes);
    row.must = on_gpu ? 2 : 0;
    row.goal = on_gpu ? 3.2 : 0;
    check_and_add(row, preconditioner, BlockFormat::bits16);
  }

 private:
  static constexpr double vector_bytes = 2.0 * sizeof(double) * suite_rows;

  std::string name(const std::string& step) const {
    return step + ", " + std::to_string(suite_rows / size_) + " blocks of " + std::to_string(size_);
  }

  const Workload<double>& workload() {
    if (!workload_) {
      workload_.emplace(BlockedMatrix{size_, suite_rows / size_});
      x_ = device_items<double>(suite_rows);
    }
    return *workload_;
  }

  void compare_with_peer(Row& row, double must, double goal) {
    if (!peer_) peer_ = time_inverse_peer(report_, workload());
    row.peer = peer_->name;
    row.peer_ms = peer_->ms;
    row.must = must;
    row.goal = goal;
  }

  BlockJacobi<double> set_up(Row& row, double accuracy) {
    const auto matrix = workload().csr();
    const Kokkos::Timer timer;
    BlockJacobi<double> preconditioner(exec_, matrix, {.block_size = size_, .accuracy = accuracy});
    row.setup_ms = 1000 * timer.seconds();
    row.workspace_bytes = static_cast<double>(preconditioner.bytes());
    return preconditioner;
  }

  double time_apply(const BlockJacobi<double>& preconditioner) {
    const auto& b = workload().b;
    return report_.median_ms([&] { preconditioner.apply(exec_, b, x_); });
  }

  void check_and_add(Row& row, const BlockJacobi<double>& preconditioner, BlockFormat format) {
    check_preconditioner(workload(), preconditioner, format, row);
    report_.add(row);
  }

  Report& report_;
  int size_;
  Exec exec_;
  std::optional<Workload<double>> workload_;
  DeviceVector<double> x_;
  std::optional<PeerTime> peer_;
};

}  // namespace

void suite(Report& report) {
  for (const int size : {4, 8, 16, 32}) {
    SuiteRows rows(report, size);
    rows.inverse(false);
    rows.inverse(true);
    rows.generate();
    rows.apply();
    if (size == 32) rows.apply_narrow();
  }
}

}  // namespace spikelet::perf::jacobi
