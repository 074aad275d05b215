// The subcommand `eigen`.
#include <eigen/input.hpp>
#include <eigen/measure.hpp>
#include <harness/job.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace spikelet::perf::eigen {
namespace {

constexpr std::int64_t default_size = 16;
constexpr std::int64_t default_batch = on_gpu ? 16384 : 1024;

// Larger inputs take seconds in the demo, or for the peer's repeated runs.
constexpr std::int64_t largest_in_demo = 1200;
constexpr std::int64_t largest_with_peer = on_gpu ? 4096 : 256;
constexpr double longest_with_peer_ms = on_gpu ? 250 : 30;

/// Stacks the matrices' results. A failed one's rows are NaN, padding included.
template <class T>
void write_results(const Request& request, const HostBatch<T>& batch, const Measurement<T>& result,
                   Report& report) {
  if (request.out.empty() && request.vectors.empty()) return;
  const std::int64_t rows =
      std::accumulate(batch.sizes.begin(), batch.sizes.end(), std::int64_t{0});
  const std::int64_t pairs = request.lowest.value_or(batch.n);
  const std::int64_t columns = request.vectors.empty() ? 0 : pairs;
  std::vector<RealOf<T>> values;
  std::vector<T> vectors(rows * columns);
  std::int64_t row = 0;
  for (std::int64_t b = 0; b < batch.count(); ++b) {
    const bool ok = result.pairs.status[b] == Status::ok && result.errors[b] <= error_bound;
    for (std::int64_t i = 0; i < batch.sizes[b]; ++i, ++row) {
      if (i < pairs)
        values.push_back(ok ? result.pairs.values[(b * pairs) + i] : detail::not_a_number<T>);
      for (std::int64_t j = 0; j < columns; ++j) {
        vectors[(j * rows) + row] = ok ? result.pairs.vectors[(((b * pairs) + j) * batch.n) + i]
                                       : detail::eigen::failed_value<T>();
      }
    }
  }
  report.output(request.out, std::ssize(values), 1, for_output(values));
  report.output(request.vectors, rows, columns, for_output(vectors));
}

template <class T>
HostBatch<T> generated_batch(const Request& request) {
  const std::int64_t n = request.size.value_or(default_size);
  require_within_limits("--size", 1, n);
  // Without --batch, the work stays that of the default size.
  const std::int64_t growth =
      std::max(n * n * n / (default_size * default_size * default_size), std::int64_t{1});
  const std::int64_t count = request.batch.value_or(detail::divide_up(default_batch, growth));
  require_within_limits("--batch", count, n);
  return random_batch<T>(count, n);
}

template <class T>
HostBatch<T> copies_of(const HostBatch<T>& batch, std::int64_t copies) {
  HostBatch<T> all(copies * batch.count(), batch.n);
  for (std::int64_t copy = 0; copy < copies; ++copy) {
    std::copy(batch.sizes.begin(), batch.sizes.end(), all.sizes.begin() + (copy * batch.count()));
    std::copy(batch.entries.begin(), batch.entries.end(),
              all.entries.begin() + (copy * std::ssize(batch.entries)));
  }
  return all;
}

/// One file serves all the matrices.
template <class T>
std::optional<Metrics<T>> metrics_for(const HostBatch<T>& batch,
                                      const std::vector<MatrixFile>& overlaps) {
  if (overlaps.empty()) return std::nullopt;
  if (overlaps.size() > 1 && std::ssize(overlaps) != batch.count()) {
    throw std::invalid_argument("--overlap needs one file, or one for each of the " +
                                std::to_string(batch.count()) + " matrices");
  }
  const HostBatch<T> given = batch_of<T>(overlaps);
  for (std::int64_t b = 0; b < batch.count(); ++b) {
    const MatrixFile& file = overlaps[b % given.count()];
    if (file.rows == batch.sizes[b]) continue;
    file.refuse("the overlap has " + std::to_string(file.rows) + " rows, but its matrix has " +
                std::to_string(batch.sizes[b]));
  }
  return Metrics<T>(copies_of(given, batch.count() / given.count()));
}

template <class T>
void run_as(const Request& request, const std::vector<MatrixFile>& files,
            const std::vector<MatrixFile>& overlaps, Report& report) {
  HostBatch<T> batch = files.empty() ? generated_batch<T>(request) : batch_of<T>(files);
  std::optional<Metrics<T>> metrics = metrics_for(batch, overlaps);
  if (request.lowest > batch.n) {
    throw std::invalid_argument("--lowest asks for more pairs than the " + std::to_string(batch.n) +
                                " of the largest matrix");
  }
  const bool copied = !files.empty() && request.batch.has_value();
  const std::int64_t copies = request.batch.value_or(1);
  if (copied) require_within_limits("--batch", copies * batch.count(), batch.n);
  std::string workload = generated_name(batch.count(), batch.n);
  if (!files.empty()) {
    workload = files[0].name() +
               (files.size() > 1 ? " and " + std::to_string(files.size() - 1) + " more" : "") +
               (batch.is_uniform() ? ", n = " : ", n up to ") + std::to_string(batch.n);
  }
  if (metrics) workload += ", with overlap";
  if (request.lowest) workload += ", lowest " + std::to_string(*request.lowest);
  Measurement<T> result = measure(workload, batch, report, metrics, request.lowest);
  report_failures(result, report, [&](std::size_t b) {
    return "matrix " + std::to_string(b) + (files.empty() ? "" : " (" + files[b].path + ")");
  });
  write_results(request, batch, result, report);
  report.write_outputs();

  if (copied) {
    batch = copies_of(batch, copies);
    if (metrics) metrics.emplace(copies_of(metrics->batch, copies));
    result = measure(std::to_string(copies) + " copies of " + workload, batch, report, metrics,
                     request.lowest);
    if (report.failures().empty()) {
      report_failures(result, report, [](std::size_t b) { return "copy " + std::to_string(b); });
    }
  }
  const auto solved =
      std::count(result.pairs.status.begin(), result.pairs.status.end(), Status::ok);
  if (!metrics && !request.lowest && !batch.entries.empty() && batch.is_uniform() &&
      solved == batch.count() && batch.n <= largest_with_peer &&
      result.row.ms <= longest_with_peer_ms) {
    add_peer(result.row, batch, report);
  }
  report.add(result.row);
}

void run(const Request& request, Report& report) {
  const std::vector<MatrixFile> files(request.matrices.begin(), request.matrices.end());
  const std::vector<MatrixFile> overlaps(request.overlaps.begin(), request.overlaps.end());
  const bool is_complex = std::ranges::any_of(files, &MatrixFile::is_complex) ||
                          std::ranges::any_of(overlaps, &MatrixFile::is_complex);
  with_scalar(request, is_complex,
              [&]<class T>(T) { run_as<T>(request, files, overlaps, report); });
}

bool suits(const matrix_market::Matrix& matrix) {
  const bool is_complex = matrix.field == matrix_market::Field::complex;
  return matrix.rows == matrix.columns && matrix.rows <= largest_in_demo / (is_complex ? 2 : 1) &&
         !find_asymmetry(matrix, detail::epsilon<double>);
}

const JobRegistration registration{"eigen", {run, suits, SPIKELET_BENCHMARKS(suite, families)}};

}  // namespace
}  // namespace spikelet::perf::eigen
