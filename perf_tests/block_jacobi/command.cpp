// spikelet_perf jacobi
#include <block_jacobi/peers.hpp>
#include <block_jacobi/reference.hpp>
#include <block_jacobi/suite.hpp>
#include <block_jacobi/workloads.hpp>
#include <harness/files.hpp>
#include <harness/host_loop.hpp>
#include <harness/job.hpp>
#include <spikelet/block_jacobi.hpp>

#include <algorithm>
#include <limits>
#include <optional>
#include <sstream>
#include <string>

namespace spikelet::perf::jacobi {
namespace {

template <class T>
struct Problem {
  std::string name;
  HostCsr<T> matrix;
  std::int64_t vectors = 1;
  std::vector<T> b{};
};

/// Refuses a problem that would not fit in memory, before any of it is made.
void require_room(const Request& request, const std::string& source, std::int64_t rows) {
  const int size = request.block_size.value_or(request.max_block_size);
  if (rows <= (std::int64_t{1} << 27) / size) return;
  throw std::invalid_argument(source + ": " + std::to_string(rows) + " rows in blocks of " +
                              std::to_string(size) + " are past the limit of 2^27 stored entries");
}

template <class T>
Problem<T> generated_problem(const Request& request) {
  const std::int64_t size = request.size.value_or(32);
  const std::int64_t blocks = request.batch.value_or(1024);
  detail::require_range("jacobi", "--size", size, 0, detail::inverse::max_size);
  const BlockedMatrix shape{static_cast<int>(size), blocks};
  require_room(request, "--size and --batch", shape.rows());
  if (shape.entries() > std::numeric_limits<int>::max()) {
    throw std::invalid_argument("--size and --batch give over 2^31 entries");
  }
  return {"generated", shape.on_host<T>(), 1, Random(1).vector<T>(shape.rows())};
}

template <class T>
Problem<T> problem_in(const MatrixFile& matrix, const std::optional<MatrixFile>& rhs) {
  if (rhs) return {matrix.name(), matrix.csr<T>(), rhs->columns, rhs->dense<T>()};
  return {matrix.name(), matrix.csr<T>(), 1, std::vector<T>(matrix.rows, T(1))};
}

/// The problem `copies` times along the diagonal.
template <class T>
Problem<T> copies_of(const Problem<T>& one, std::int64_t copies) {
  const HostCsr<T>& matrix = one.matrix;
  if (std::max({std::ssize(matrix.values), std::ssize(one.b), std::ptrdiff_t{1}}) >
      (1 << 28) / copies) {
    throw std::invalid_argument("--batch " + std::to_string(copies) +
                                " is past the limit of 2^28 values");
  }
  Problem<T> all{
      std::to_string(copies) + " of " + one.name, {.columns = matrix.rows * copies}, one.vectors};
  for (std::int64_t first = 0; first < all.matrix.columns; first += matrix.rows) {
    for (std::int64_t row = 0; row < matrix.rows; ++row) {
      for (int entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
        all.matrix.add(first + matrix.indices[entry], matrix.values[entry]);
      }
      all.matrix.end_row();
    }
  }
  for (auto b = one.b.begin(); b != one.b.end(); b += matrix.rows) {
    for (std::int64_t copy = 0; copy < copies; ++copy)
      all.b.insert(all.b.end(), b, b + matrix.rows);
  }
  return all;
}

/// With the identity in place of failed blocks set-up does not throw, so all can be named.
BlockJacobiOptions options_of(const Request& request) {
  return {.max_block_size = request.max_block_size,
          .block_size = request.block_size.value_or(0),
          .accuracy = request.accuracy.value_or(0),
          .identity_on_failure = true};
}

/// Each copy has the blocks of the matrix alone.
template <class T>
std::vector<std::int64_t> offsets_in_copies(const Request& request, const HostCsr<T>& matrix,
                                            std::int64_t copies) {
  const auto own = to_host(
      BlockJacobi<T>(Exec(), DeviceCsr<T>(matrix).view, options_of(request)).block_offsets());
  std::vector<std::int64_t> offsets{0};
  for (std::int64_t first = 0; first < copies * matrix.rows; first += matrix.rows) {
    for (std::size_t k = 1; k < own.size(); ++k) offsets.push_back(first + own[k]);
  }
  return offsets;
}

/// The first `kept` values of each column.
template <class T>
std::vector<T> first_rows(const std::vector<T>& columns, std::int64_t rows, std::int64_t kept) {
  std::vector<T> values;
  for (auto column = columns.begin(); column != columns.end(); column += rows) {
    values.insert(values.end(), column, column + kept);
  }
  return values;
}

struct Verdict {
  double error = 0;  ///< norm(x - exact) / (norm(inverse) norm(b))
  double bound = 0;
  Status status = Status::ok;
};

/// Compares one block's rows of x with an inverse in extended precision.
template <class T>
Verdict judge(const Problem<T>& problem, const std::vector<T>& x, std::int64_t first,
              std::int64_t end, BlockFormat format) {
  const auto block = diagonal_block(problem.matrix, first, end);
  const auto inverse = exact_inverse(block);
  const long double inverse_norm = inverse.norm();
  if (!std::isfinite(inverse_norm)) return {.status = Status::singular};
  Verdict verdict{
      .bound = static_cast<double>(error_bound<T>(block.size, block.norm() * inverse_norm, format) +
                                   (block.size * detail::epsilon<T>))};
  for (std::int64_t vector = 0; vector < problem.vectors; ++vector) {
    const std::int64_t start = first + (vector * problem.matrix.rows);
    long double b_norm = 0;
    long double error = 0;
    for (int i = 0; i < block.size; ++i) {
      if (!detail::is_finite(x[start + i])) return {.status = Status::not_finite};
      Wide<T> difference = widen(x[start + i]);
      for (int j = 0; j < block.size; ++j)
        difference -= inverse(i, j) * widen(problem.b[start + j]);
      // What underflows is no error.
      error = std::max(error, std::abs(difference) - detail::smallest_normal<T>);
      b_norm = std::max(b_norm, std::abs(widen(problem.b[start + i])));
    }
    if (error > 0) verdict.error = std::max<double>(verdict.error, error / (inverse_norm * b_norm));
  }
  if (verdict.error > verdict.bound) verdict.status = Status::inaccurate;
  return verdict;
}

/// Sets the row's error from the blocks that are ok, and reports the first few of the others.
void record(const std::vector<Verdict>& verdicts, const std::vector<std::int64_t>& offsets,
            const std::string& source, Row& row, Report& report) {
  constexpr int named = 10;
  std::int64_t failed = 0;
  for (std::size_t block = 0; block < verdicts.size(); ++block) {
    const Verdict& verdict = verdicts[block];
    if (verdict.status == Status::ok) {
      row.error = std::max(row.error, verdict.error);
      row.error_bound = std::max(row.error_bound, verdict.bound);
    } else if (++failed <= named) {
      std::ostringstream message;
      message << source << ": block " << block << ", rows " << offsets[block] << " to "
              << offsets[block + 1] - 1 << ", is " << to_string(verdict.status);
      report.fail(message.str());
    }
  }
  if (failed > named)
    report.fail(source + ": " + std::to_string(failed - named) + " more blocks failed");
}

template <class T>
PeerTime time_lapack_on(const Report& report, const HostCsr<T>& matrix,
                        const std::vector<std::int64_t>& offsets) {
  if (!report.wants_peer()) return {};
  using Standard = std::conditional_t<detail::is_complex<T>, std::complex<RealOf<T>>, T>;
  std::vector<Standard> blocks;
  for (std::size_t k = 0; k + 1 < offsets.size(); ++k) {
    for (const auto& entry : diagonal_block(matrix, offsets[k], offsets[k + 1]).entries) {
      blocks.push_back(static_cast<Standard>(entry));
    }
  }
  return time_lapack(report, offsets, blocks);
}

template <class T>
void run_problem(const Request& request, Problem<T> problem, Report& report) {
  using Columns =
      Kokkos::View<T**, Kokkos::LayoutLeft, Memory, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
  const Exec exec;
  const std::int64_t copies = request.matrices.empty() ? 1 : request.batch.value_or(1);
  BlockJacobiOptions options = options_of(request);
  DeviceVector<std::int64_t> given_offsets;
  if (copies > 1) {
    Problem<T> all = copies_of(problem, copies);
    given_offsets = to_device(offsets_in_copies(request, problem.matrix, copies));
    options.block_size = 0;
    problem = std::move(all);
  }
  const std::int64_t rows = problem.matrix.rows;
  const DeviceCsr<T> matrix(problem.matrix);
  const auto b = to_device(problem.b);
  const auto x = to_device(problem.b);

  const Kokkos::Timer timer;
  auto preconditioner = copies > 1 ? BlockJacobi<T>(exec, matrix.view, given_offsets, options)
                                   : BlockJacobi<T>(exec, matrix.view, options);
  Row row{.setup_ms = 1000 * timer.seconds()};
  const std::int64_t count = preconditioner.block_count();
  row.workload =
      problem.name + ", " + std::to_string(rows) + " rows, " + std::to_string(count) + " blocks";
  row.workspace_bytes = static_cast<double>(preconditioner.bytes());
  row.ms = report.median_ms([&] {
    preconditioner.update(exec, matrix.view);
    preconditioner.apply(exec, Columns(b.data(), rows, problem.vectors),
                         Columns(x.data(), rows, problem.vectors));
  });

  const auto offsets = to_host(preconditioner.block_offsets());
  const auto statuses = to_host(preconditioner.status());
  const auto formats = to_host(preconditioner.formats());
  auto result = to_host(x);
  std::vector<Verdict> verdicts(count);
  on_host_threads(count, [&](int, std::int64_t begin, std::int64_t end) {
    for (std::int64_t k = begin; k < end; ++k) {
      verdicts[k] = statuses[k] == Status::ok
                        ? judge(problem, result, offsets[k], offsets[k + 1], formats[k])
                        : Verdict{.status = statuses[k]};
      for (std::int64_t v = 0; verdicts[k].status != Status::ok && v < problem.vectors; ++v) {
        std::fill_n(&result[offsets[k] + (v * rows)], offsets[k + 1] - offsets[k],
                    T(1) * detail::not_a_number<T>);
      }
    }
  });
  record(verdicts, offsets, request.matrices.empty() ? problem.name : request.matrices[0], row,
         report);
  report.output(request.out, rows / copies, problem.vectors,
                for_output(first_rows(result, rows, rows / copies)));
  report.write_outputs();

  const PeerTime peer = time_lapack_on(report, problem.matrix, offsets);
  row.peer = peer.name;
  row.peer_ms = peer.ms;
  report.add(row);
}

void run(const Request& request, Report& report) {
  std::optional<MatrixFile> matrix;
  std::optional<MatrixFile> rhs;
  if (!request.matrices.empty()) {
    matrix.emplace(request.matrices[0]).require_square();
    require_room(request, matrix->path, matrix->rows * request.batch.value_or(1));
    if (!request.right_hand_sides.empty())
      rhs.emplace(request.right_hand_sides[0]).require_rows(matrix->rows);
  }
  const bool is_complex = (matrix && matrix->is_complex()) || (rhs && rhs->is_complex());
  with_scalar(request, is_complex, [&](auto zero) {
    using T = decltype(zero);
    run_problem(request, matrix ? problem_in<T>(*matrix, rhs) : generated_problem<T>(request),
                report);
  });
}

/// A zero on the diagonal, or a pattern's equal rows, would likely make a block singular.
bool suits(const matrix_market::Matrix& matrix) {
  const auto diagonal = std::count_if(
      matrix.entries.begin(), matrix.entries.end(),
      [](const auto& entry) { return entry.row == entry.column && entry.value != 0.0; });
  return matrix.rows == matrix.columns && diagonal == matrix.rows &&
         matrix.field != matrix_market::Field::pattern;
}

const JobRegistration registration{"jacobi", {run, suits, SPIKELET_BENCHMARKS(suite, families)}};

}  // namespace
}  // namespace spikelet::perf::jacobi
