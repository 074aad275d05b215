// spikelet_perf tridiagonal
#include <harness/files.hpp>
#include <harness/job.hpp>
#include <tridiagonal/measure.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <string>

namespace spikelet::perf::tridiagonal {
namespace {

/// The host keeps several copies of each array.
constexpr std::int64_t most_values = std::int64_t{1} << 28;

Pivoting pivoting_of(const Request& request) {
  if (request.pivoting == "diagonal") return Pivoting::diagonal;
  return request.pivoting == "none" ? Pivoting::none : Pivoting::partial;
}

/// Stored zeros, such as an array file's, do not count.
const matrix_market::Entry* find_stray_entry(const matrix_market::Matrix& matrix) {
  const auto stray =
      std::find_if(matrix.entries.begin(), matrix.entries.end(), [](const auto& entry) {
        return std::abs(entry.row - entry.column) > 1 && entry.value != 0.0;
      });
  return stray == matrix.entries.end() ? nullptr : &*stray;
}

bool suits(const matrix_market::Matrix& matrix) {
  return matrix.rows == matrix.columns && matrix.rows <= most_values &&
         find_stray_entry(matrix) == nullptr;
}

void require_tridiagonal(const MatrixFile& matrix) {
  matrix.require_square();
  if (matrix.rows > most_values) matrix.refuse(matrix.shape() + " is past the limit of 2^28 rows");
  if (const auto* stray = find_stray_entry(matrix)) {
    matrix.refuse("the matrix is not tridiagonal: entry (" + std::to_string(stray->row + 1) + ", " +
                  std::to_string(stray->column + 1) + ") is not zero");
  }
}

template <class T>
Systems<T> from_files(const MatrixFile& matrix, const std::optional<MatrixFile>& rhs) {
  Systems<T> systems{.rows = matrix.rows, .count = rhs ? rhs->columns : 1};
  systems.b = rhs ? rhs->dense<T>() : std::vector<T>(matrix.rows, T(1));
  systems.lower = systems.diag = systems.upper = std::vector<T>(matrix.rows);
  for (const auto& entry : matrix.entries) {
    const std::int64_t offset = entry.column - entry.row;
    if (offset == -1) systems.lower[entry.row] = matrix.value_of<T>(entry);
    if (offset == 0) systems.diag[entry.row] = matrix.value_of<T>(entry);
    if (offset == 1) systems.upper[entry.row] = matrix.value_of<T>(entry);
  }
  return systems;
}

void require_room(std::int64_t rows, std::int64_t copies, std::int64_t sides) {
  const auto at_least_one = [](std::int64_t n) { return std::max<std::int64_t>(n, 1); };
  if (at_least_one(rows) <= most_values / at_least_one(copies) / at_least_one(sides)) return;
  throw std::invalid_argument(std::to_string(copies) + " x " + std::to_string(sides) +
                              " systems of " + std::to_string(rows) +
                              " rows are past the limit of 2^28 values");
}

/// In a batch, each right-hand side has a matrix of its own.
template <class T>
Systems<T> copies_of(Systems<T> systems, std::int64_t copies) {
  if (copies == 1) return systems;
  require_room(systems.rows, copies, systems.count);
  systems.matrices = systems.count *= copies;
  for (auto* band : {&systems.lower, &systems.diag, &systems.upper}) {
    *band = repeated(*band, systems.matrices);
  }
  systems.b = repeated(systems.b, copies);
  return systems;
}

/// Only partial pivoting is for any matrix, so the others get a dominant one.
template <class T>
Systems<T> from_sizes(const Request& request) {
  const std::int64_t batch = request.batch.value_or(1);
  const std::int64_t rows = request.size.value_or(request.batch ? 512 : 1 << 18);
  if (batch != 1 && request.rhs_count != 1) {
    throw std::invalid_argument("--rhs-count is for one matrix, but --batch is " +
                                std::to_string(batch));
  }
  require_room(rows, batch, request.rhs_count);
  Systems<T> systems = generate<T>(rows, batch * request.rhs_count, batch);
  if (pivoting_of(request) != Pivoting::partial) {
    for (T& value : systems.diag) value += T(4);
  }
  return systems;
}

template <class T>
void solve(const Request& request, const Systems<T>& systems, const std::string& source,
           const std::string& name, Report& report) {
  const bool interleaved = request.layout == "interleaved";
  const bool has_file = !request.matrices.empty();
  auto [row, x] = measure(systems, interleaved, pivoting_of(request), source, !has_file, report);
  const bool is_batch = systems.matrices != 1;
  row.workload = name + ", m = " + std::to_string(systems.rows);
  if (systems.count != 1) {
    row.workload += ", " + std::to_string(systems.count) +
                    (is_batch ? " systems" : " right-hand sides") +
                    (interleaved ? ", interleaved" : "");
  }
  if (!request.out.empty()) {
    const std::int64_t kept = systems.count / (has_file ? request.batch.value_or(1) : 1);
    const bool is_stacked = is_batch && !has_file;
    x.resize(systems.rows * kept);
    report.output(request.out, systems.rows * (is_stacked ? kept : 1), is_stacked ? 1 : kept,
                  for_output(x));
    report.write_outputs();
  }
  const PeerRun<T> peer = run_peer(systems, report);
  row.peer = peer.name;
  row.peer_ms = peer.ms;
  report.add(row);
}

void run(const Request& request, Report& report) {
  if (request.matrices.empty()) {
    with_scalar(request, false, [&]<class T>(T) {
      const std::string name = pivoting_of(request) == Pivoting::partial ? "random" : "dominant";
      solve(request, from_sizes<T>(request), name, name, report);
    });
    return;
  }
  const MatrixFile matrix(request.matrices[0]);
  require_tridiagonal(matrix);
  std::optional<MatrixFile> rhs;
  if (!request.right_hand_sides.empty()) {
    const MatrixFile& file = rhs.emplace(request.right_hand_sides[0]);
    file.require_rows(matrix.rows);
    if (file.columns > most_values) file.refuse("it is past the limit of 2^28 columns");
  }
  with_scalar(request, matrix.is_complex() || (rhs && rhs->is_complex()), [&]<class T>(T) {
    solve(request, copies_of(from_files<T>(matrix, rhs), request.batch.value_or(1)), matrix.path,
          matrix.name(), report);
  });
}

const JobRegistration registration{"tridiagonal",
                                   {run, suits, SPIKELET_BENCHMARKS(run_suite, families)}};

}  // namespace
}  // namespace spikelet::perf::tridiagonal
