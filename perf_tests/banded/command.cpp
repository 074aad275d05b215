// spikelet_perf banded
#include <banded/measure.hpp>
#include <harness/files.hpp>
#include <harness/job.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace spikelet::perf::banded {
namespace {

/// The host keeps several copies of each array.
void require_room(const Sizes& sizes, std::int64_t sides = 1) {
  constexpr double most_values = 1 << 29;
  const auto at_least_one = [](std::int64_t n) { return std::max(static_cast<double>(n), 1.0); };
  const double systems = at_least_one(sizes.systems) * at_least_one(sides);
  const double matrices = sizes.shares_matrix ? 1 : systems;
  if ((matrices * at_least_one(sizes.matrix_values())) +
          (2 * systems * at_least_one(sizes.unknowns())) <=
      most_values) {
    return;
  }
  throw std::invalid_argument(std::to_string(sizes.systems) + " x " + std::to_string(sides) +
                              " systems of " + std::to_string(sizes.unknowns()) +
                              " rows are past the limit of 2^29 values");
}

/// How many block diagonals above the main one an entry lies: in a periodic matrix, by the shorter
/// way round.
std::int64_t offset_of(const matrix_market::Entry& entry, const Sizes& sizes) {
  const std::int64_t offset =
      (entry.column / sizes.block_rows()) - (entry.row / sizes.block_rows());
  if (!sizes.periodic || 2 * std::abs(offset) <= sizes.rows) return offset;
  return offset > 0 ? offset - sizes.rows : offset + sizes.rows;
}

/// The narrowest band that holds the matrix, periodic if no other does. Stored zeros, such as an
/// array file's, do not count.
Sizes sizes_of(const MatrixFile& matrix, int block) {
  matrix.require_square();
  Sizes sizes{.block = block};
  if (matrix.rows % sizes.block_rows() != 0) {
    matrix.refuse("its " + std::to_string(matrix.rows) + " rows are no multiple of --block-size");
  }
  sizes.rows = matrix.rows / sizes.block_rows();
  const auto find_stray = [&] {
    return std::find_if(matrix.entries.begin(), matrix.entries.end(), [&](const auto& entry) {
      return entry.value != 0.0 &&
             std::abs(offset_of(entry, sizes)) > (block > 0 ? 1 : max_bandwidth);
    });
  };
  sizes.periodic = find_stray() != matrix.entries.end();
  if (const auto stray = find_stray(); stray != matrix.entries.end()) {
    matrix.refuse((block > 0
                       ? "the matrix is not block-tridiagonal"
                       : "the bandwidth is past the limit of " + std::to_string(max_bandwidth)) +
                  ": entry (" + std::to_string(stray->row + 1) + ", " +
                  std::to_string(stray->column + 1) + ") is not zero");
  }
  if (block > 0) return sizes;
  sizes.widths = Bandwidths{};
  for (const auto& entry : matrix.entries) {
    if (entry.value == 0.0) continue;
    const auto offset = static_cast<int>(offset_of(entry, sizes));
    sizes.widths.lower = std::max(sizes.widths.lower, -offset);
    sizes.widths.upper = std::max(sizes.widths.upper, offset);
  }
  return sizes;
}

/// `sides` are column-major, and repeat through the batch.
template <class T>
void upload(const MatrixFile& file, const std::vector<T>& sides, const Systems<T>& systems) {
  const Sizes& sizes = systems.sizes;
  const int n = sizes.block_rows();
  std::vector<T> entries(systems.matrix_storage.size());
  auto matrix = systems.matrix;
  matrix.data = entries.data();
  for (const auto& entry : file.entries) {
    if (entry.value == 0.0) continue;
    const T value = file.value_of<T>(entry);
    for (std::int64_t s = 0; s < std::min(sizes.matrices(), sizes.systems); ++s) {
      matrix(s, entry.row / n, offset_of(entry, sizes) + sizes.widths.lower, entry.row % n,
             entry.column % n) = value;
    }
  }
  std::vector<T> loads(systems.b_storage.size());
  auto b = systems.b;
  b.data = loads.data();
  for (std::int64_t k = 0; k < std::ssize(loads); ++k) {
    b(k / sizes.unknowns(), k % sizes.unknowns() / n, k % n) = sides[k % sides.size()];
  }
  Kokkos::deep_copy(systems.matrix_storage, to_device(entries));
  Kokkos::deep_copy(systems.b_storage, to_device(loads));
}

/// The first `count` solutions, one after another; NaN for a failed system.
template <class T>
std::vector<T> solutions(const Systems<T>& systems, const std::vector<Status>& statuses,
                         std::int64_t count) {
  const std::int64_t rows = systems.sizes.unknowns();
  const int n = systems.sizes.block_rows();
  std::vector<T> stored = to_host(systems.x_storage);
  auto x = systems.x;
  x.data = stored.data();
  std::vector<T> values(rows * count, T(detail::not_a_number<T>));
  for (std::int64_t k = 0; k < rows * count; ++k) {
    if (statuses[k / rows] == Status::ok) values[k] = x(k / rows, k % rows / n, k % n);
  }
  return values;
}

/// `--out` gets `columns` columns, each of `stacked` solutions.
template <class T>
void finish(const Request& request, const Systems<T>& systems, Measurement& result,
            std::int64_t stacked, std::int64_t columns, Report& report) {
  if (!request.out.empty()) {
    report.output(request.out, systems.sizes.unknowns() * stacked, columns,
                  for_output(solutions(systems, result.statuses, stacked * columns)));
    report.write_outputs();
  }
  add_peer(systems, report, result.row);
  report.add(result.row);
}

template <class T>
void solve_generated(const Request& request, Report& report) {
  const Sizes sizes{.systems = request.batch.value_or(request.size ? 1 : 1024),
                    .rows = request.size.value_or(128),
                    .widths = request.block_size ? Bandwidths{1, 1} : Bandwidths{2, 2},
                    .block = request.block_size.value_or(0),
                    .interleaved = request.layout == "interleaved"};
  require_room(sizes);
  const Systems<T> systems(sizes);
  Random random(1);
  systems.fill(random);
  Measurement result = measure(systems, report);
  result.row.workload = "random, " + sizes.name();
  judge_random<T>(sizes, result, report);
  finish(request, systems, result, sizes.systems, 1, report);
}

/// In a batch, each right-hand side has a matrix of its own.
template <class T>
void solve_files(const Request& request, const MatrixFile& matrix, Sizes sizes,
                 const std::optional<MatrixFile>& rhs, Report& report) {
  const std::int64_t columns = rhs ? rhs->columns : 1;
  sizes.systems = request.batch.value_or(1);
  sizes.shares_matrix = sizes.systems == 1;
  sizes.interleaved = request.layout == "interleaved";
  require_room(sizes, columns);
  sizes.systems *= columns;
  const Systems<T> systems(sizes);
  upload(matrix, rhs ? rhs->dense<T>() : std::vector<T>(matrix.rows, T(1)), systems);
  Measurement result = measure(systems, report);
  result.row.workload = matrix.name() + ", " + sizes.name();
  report_failures(result.statuses, matrix.path, report);
  finish(request, systems, result, 1, columns, report);
}

void run(const Request& request, Report& report) {
  if (request.matrices.empty()) {
    request.precision == "single" ? solve_generated<float>(request, report)
                                  : solve_generated<double>(request, report);
    return;
  }
  const MatrixFile matrix(request.matrices[0]);
  const Sizes sizes = sizes_of(matrix, request.block_size.value_or(0));
  std::optional<MatrixFile> rhs;
  if (!request.right_hand_sides.empty()) {
    rhs.emplace(request.right_hand_sides[0]).require_rows(matrix.rows);
  }
  with_scalar(request, matrix.is_complex() || (rhs && rhs->is_complex()),
              [&]<class T>(T) { solve_files<T>(request, matrix, sizes, rhs, report); });
}

const JobRegistration registration{"banded", {run, nullptr, nullptr, families}};

}  // namespace
}  // namespace spikelet::perf::banded
