#include <harness/report.hpp>

#include <harness/host_data.hpp>
#include <harness/write_files.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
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

double median_of(int repeat, const Action& run, const Action& restore = {}) {
  const auto one_run = [&] {
    if (restore) restore();
    return time_once(run);
  };
  // The first run loads code; short runs then go on until an idle processor has woken up.
  constexpr double warm_up_ms = 5;
  constexpr int most_warm_ups = 200;
  double spent = one_run();
  for (int i = 0; i < most_warm_ups && spent < warm_up_ms; ++i) spent += one_run();

  std::vector<double> times(repeat);
  std::generate(times.begin(), times.end(), one_run);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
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

void Report::start_draw(const std::string& family, const std::string& draw) {
  family_ = family;
  draw_ = draw + ": ";
  std::cerr << '[' << rows_.size() + 1 << "] " << job_ << ' ' << family << ", " << draw << '\n';
}

bool Report::wants(const std::string& workload) const {
  if (workload.find(filter_) == std::string::npos) return false;
  std::cerr << '[' << rows_.size() + 1 << "] " << job_ << ": " << workload << '\n';
  return true;
}

double Report::median_ms(const Action& run, const Action& restore) const {
  return median_of(repeat_, run, restore);
}

double Report::floor_ms(double bytes) {
  if (bytes_per_ms_ == 0) {
    // Several times the last cache.
    constexpr std::int64_t count = std::int64_t{1} << (on_gpu ? 27 : 24);
    const DeviceVector<double> from("spikelet::perf::copy_from", count);
    const DeviceVector<double> to("spikelet::perf::copy_to", count);
    Kokkos::deep_copy(from, 0.5);
    const double ms = median_of(on_gpu ? 20 : 3, [&] {
      detail::launch_range("spikelet::perf::copy", Exec(), count / 2,
                           CopyPairs{from.data(), to.data()});
    });
    bytes_per_ms_ = 2.0 * count * sizeof(double) / ms;
  }
  return bytes / bytes_per_ms_;
}

void Report::add(Row row) {
  row.job = job_;
  row.family = family_;
  if (row.peer_ms == 0) row.must = row.goal = 0;
  if (!(row.error <= row.error_bound)) {
    std::ostringstream message;
    message << row.workload << ": the error, " << row.error << ", is over its bound, "
            << row.error_bound;
    fail(message.str());
  }
  row.workload.insert(0, draw_);
  rows_.push_back(std::move(row));
}

void Report::fail(const std::string& message) {
  failures_.push_back(job_ + (family_.empty() ? "" : " " + family_) + ": " + draw_ + message);
}

void Report::write_outputs() { write_files(std::exchange(files_, {})); }

void Report::output(const std::string& path, std::int64_t rows, std::int64_t columns,
                    const std::vector<double>& values) {
  if (!path.empty()) files_.push_back({path, array_text(rows, columns, values)});
}

void Report::output(const std::string& path, std::int64_t rows, std::int64_t columns,
                    const std::vector<std::complex<double>>& values) {
  if (!path.empty()) files_.push_back({path, array_text(rows, columns, values)});
}

}  // namespace spikelet::perf
