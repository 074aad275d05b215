// Times a job's runs, and collects its rows, failures and result files.
#pragma once

#include <harness/request.hpp>
#include <harness/row.hpp>

#include <complex>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace spikelet::perf {

using Action = std::function<void()>;

/// The fenced time of one call.
double time_once(const Action& run);

struct OutputFile {
  std::string path;
  std::string text;
};

class Report {
 public:
  explicit Report(const Request& request)
      : repeat_(request.repeat), wants_peer_(!request.no_peer), filter_(request.filter) {}

  void start_job(const std::string& job) { job_ = job; }

  /// Names a sweep's draw in the rows and failures that follow, and shows it as progress.
  void start_draw(const std::string& family, const std::string& draw);

  /// Whether `--filter` lets a suite workload run; if so, shows it as progress.
  bool wants(const std::string& workload) const;

  /// The median of the fenced runs after a warm-up. `restore` comes before each, untimed.
  double median_ms(const Action& run, const Action& restore = {}) const;

  /// The time to move `bytes` at the copy bandwidth measured in this run.
  double floor_ms(double bytes);

  /// A row without a peer's time loses its targets.
  void add(Row row);

  /// False under `--no-peer`.
  bool wants_peer() const { return wants_peer_; }

  /// Writes the results kept so far. Call it before timing a peer, which may never return.
  void write_outputs();

  /// Records a numerical failure, which makes the exit status 1. Name the system.
  void fail(const std::string& message);

  /// Keeps a line to print under the table.
  void note(const std::string& line) { notes_.push_back(line); }

  /// Keeps a column-major result, to be written when the job is done; no path, no file.
  void output(const std::string& path, std::int64_t rows, std::int64_t columns,
              const std::vector<double>& values);
  void output(const std::string& path, std::int64_t rows, std::int64_t columns,
              const std::vector<std::complex<double>>& values);

  const std::vector<Row>& rows() const { return rows_; }
  const std::vector<std::string>& failures() const { return failures_; }
  const std::vector<std::string>& notes() const { return notes_; }
  const std::vector<OutputFile>& files() const { return files_; }

 private:
  int repeat_;
  bool wants_peer_;
  std::string filter_;
  std::string job_;
  std::string family_;
  std::string draw_;
  double bytes_per_ms_ = 0;
  std::vector<Row> rows_;
  std::vector<std::string> failures_;
  std::vector<std::string> notes_;
  std::vector<OutputFile> files_;
};

}  // namespace spikelet::perf
