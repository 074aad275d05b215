#include <harness/report.hpp>

#include <harness/host_data.hpp>
#include <spikelet/core/lanes.hpp>
#include <spikelet/matrix_market.hpp>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <sstream>
#include <utility>

namespace spikelet::perf {
namespace {

struct CopyPairs {
  const double* from;
  double* to;

  KOKKOS_FUNCTION void operator()(std::int64_t pair) const {
    detail::store_chunk(to + (2 * pair), detail::load_chunk<2>(from + (2 * pair)));
  }
};

template <class T>
std::string array_text(std::int64_t rows, std::int64_t columns, const std::vector<T>& values) {
  std::ostringstream text;
  matrix_market::write_array(text, rows, columns, values);
  return std::move(text).str();
}

}  // namespace

double time_once(const Action& run) {
  const Exec exec;
  const std::string label = "spikelet::perf::timer";
  exec.fence(label);
  const auto start = std::chrono::steady_clock::now();
  run();
  exec.fence(label);
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

bool Report::wants(const std::string& workload) const {
  if (workload.find(filter_) == std::string::npos) return false;
  std::cerr << '[' << rows_.size() + 1 << "] " << job_ << ": " << workload << '\n';
  return true;
}

double Report::median_ms(const Action& run, const Action& restore) const {
  std::vector<double> times;
  for (int i = 0; i <= repeat_; ++i) {
    if (restore) restore();
    times.push_back(time_once(run));
  }
  std::sort(times.begin() + 1, times.end());
  return times[1 + (repeat_ / 2)];
}

double Report::floor_ms(double bytes) {
  if (bytes_per_ms_ == 0) {
    // Several times the last cache.
    constexpr std::int64_t count = std::int64_t{1} << (on_gpu ? 27 : 24);
    const DeviceVector<double> from("spikelet::perf::copy_from", count);
    const DeviceVector<double> to("spikelet::perf::copy_to", count);
    Kokkos::deep_copy(from, 0.5);
    const double ms = median_ms([&] {
      detail::launch_range("spikelet::perf::copy", Exec(), count / 2,
                           CopyPairs{from.data(), to.data()});
    });
    bytes_per_ms_ = 2.0 * count * sizeof(double) / ms;
  }
  return bytes / bytes_per_ms_;
}

void Report::add(Row row) {
  row.job = job_;
  if (!(row.error <= row.error_bound)) {
    std::ostringstream message;
    message << row.workload << ": the error, " << row.error << ", is over its bound, "
            << row.error_bound;
    fail(message.str());
  }
  rows_.push_back(std::move(row));
}

void Report::output(const std::string& path, std::int64_t rows, std::int64_t columns,
                    const std::vector<double>& values) {
  if (!path.empty()) files_.push_back({path, array_text(rows, columns, values)});
}

void Report::output(const std::string& path, std::int64_t rows, std::int64_t columns,
                    const std::vector<std::complex<double>>& values) {
  if (!path.empty()) files_.push_back({path, array_text(rows, columns, values)});
}

}  // namespace spikelet::perf
