// The SpMV rows of the suite.
#include <spmv/job.hpp>
#include <spmv/peer.hpp>
#include <spmv/reference.hpp>
#include <spmv/workloads.hpp>

#include <optional>
#include <string>
#include <vector>

namespace spikelet::perf::spmv_job {
namespace {

/// One matrix with its vectors, and the peer's time on it.
class Bench {
 public:
  Bench(Report& report, const Pattern& pattern)
      : report_(report),
        matrix_(generate<double>(pattern)),
        host_(host_copy(matrix_)),
        x_(uniform_vector<double>(Stream::x, host_.rows)),
        y_(uniform_vector<double>(Stream::y, host_.rows)),
        z_("spikelet::perf::z", host_.rows),
        host_x_(to_host(x_)),
        zeros_(host_.rows),
        peer_(time_peer(report, matrix_, x_, z_)) {
    if (peer_.ms == 0) return;
    const Verdict verdict = check(Semiring::plus_times, zeros_);
    if (!(verdict.error <= verdict.bound)) report.fail(std::string(peer_.name) + " is wrong");
  }

  /// y = A x beside the peer; without `options`, with no plan.
  void ordinary(Row row, const std::optional<SpmvOptions>& options) {
    Kokkos::deep_copy(z_, detail::not_a_number<double>);
    if (options) {
      const auto plan = timed_plan(matrix_.view, *options, row);
      row.ms = report_.median_ms([&] { plan.apply(Exec(), 1, matrix_.view, x_, 0, z_); });
    } else {
      row.ms = report_.median_ms([&] { spmv(Exec(), 1, matrix_.view, x_, 0, z_); });
    }
    row.peer = peer_.name;
    row.peer_ms = peer_.ms;
    add(row, 1, check(Semiring::plus_times, zeros_));
  }

  void min_plus(Row row) {
    const auto plan = timed_plan(matrix_.view, {}, row);
    const auto time_with = [&](auto semiring) {
      return report_.median_ms(
          [&] { plan.generalized(Exec(), matrix_.view, x_, y_, z_, semiring); });
    };
    if (report_.wants_peer()) {
      row.peer = "our plus-times";
      row.peer_ms = time_with(PlusTimes<double>{});
    }
    row.ms = time_with(MinPlus<double>{});
    add(row, 2, check(Semiring::min_plus, to_host(y_)));
  }

 private:
  Verdict check(Semiring semiring, const std::vector<double>& y) const {
    return check_product(semiring, host_, host_x_.data(), y.data(), to_host(z_).data());
  }

  void add(Row row, int passes, const Verdict& verdict) {
    row.floor_ms = report_.floor_ms(traffic(matrix_, x_.size(), z_.size(), passes));
    row.error = verdict.error;
    row.error_bound = verdict.bound;
    report_.add(row);
  }

  Report& report_;
  DeviceCsr<double> matrix_;
  HostCsr<double> host_;
  DeviceVector<double> x_;
  DeviceVector<double> y_;
  DeviceVector<double> z_;
  std::vector<double> host_x_;
  std::vector<double> zeros_;
  PeerTime peer_;
};

void add_rows(Report& report, const std::string& name, const Pattern& pattern) {
  std::optional<Bench> made;
  const auto bench = [&]() -> Bench& { return made ? *made : made.emplace(report, pattern); };
  const bool has_targets = pattern.is_stencil() || pattern.kind == Pattern::Kind::power_law;
  const double must = on_gpu ? 1.0 : 0.95;
  const double goal = on_gpu && pattern.is_stencil() ? 1.5 : 1.3;

  if (has_targets && report.wants(name)) {
    bench().ordinary({.workload = name, .must = must, .goal = goal}, SpmvOptions{});
  }
  if (const auto narrow = name + ", narrow indices";
      on_gpu && pattern.is_stencil() && report.wants(narrow)) {
    bench().ordinary({.workload = narrow, .must = must, .goal = goal},
                     SpmvOptions{.narrow_indices = true});
  }
  if (const auto unplanned = name + ", no plan"; report.wants(unplanned)) {
    bench().ordinary({.workload = unplanned}, std::nullopt);
  }
  if (const auto paths = name + ", min-plus"; on_gpu && has_targets && report.wants(paths)) {
    bench().min_plus({.workload = paths, .must = 0.95, .goal = 1.0});
  }
}

}  // namespace

void suite(Report& report) {
  using Kind = Pattern::Kind;
  // A CPU gets a sixteenth of the rows, as nearly as a cube can.
  const std::int64_t edge7 = on_gpu ? 200 : 79;
  const std::int64_t edge27 = on_gpu ? 128 : 51;
  const int exponent = on_gpu ? 22 : 18;
  const std::int64_t rows = std::int64_t{1} << exponent;
  const std::string size = ", 2^" + std::to_string(exponent) + " rows";
  add_rows(report, "7-point, " + std::to_string(edge7) + "^3", {Kind::stencil7, edge7});
  add_rows(report, "27-point, " + std::to_string(edge27) + "^3", {Kind::stencil27, edge27});
  add_rows(report, "power law" + size, {Kind::power_law, rows});
  add_rows(report, "one long row" + size, {Kind::long_row, rows});
  add_rows(report, "empty runs" + size, {Kind::empty_runs, rows});
}

}  // namespace spikelet::perf::spmv_job
