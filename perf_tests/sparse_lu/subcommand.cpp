// spikelet_perf lu
#include "device_systems.hpp"
#include "measure.hpp"
#include "peers/peers.hpp"
#include "workloads.hpp"

#include <harness/files.hpp>
#include <harness/job.hpp>

#include <memory>
#include <optional>

namespace spikelet::perf::lu {
namespace {

constexpr std::int64_t most_rows = std::int64_t{1} << 24;
constexpr std::int64_t most_values = std::int64_t{1} << 28;

/// The files of a batch. With one right-hand-side file, all systems take it.
struct Files {
  std::vector<MatrixFile> matrices;
  std::vector<MatrixFile> right_hand_sides;
  std::vector<std::int64_t> first_rows{0};
  std::int64_t columns = 1;
  bool is_complex = false;

  explicit Files(const Request& request) {
    const std::size_t given = request.right_hand_sides.size();
    if (given > 1 && given != request.matrices.size()) {
      throw std::invalid_argument("--rhs names " + std::to_string(given) +
                                  " files, but --matrix names " +
                                  std::to_string(request.matrices.size()));
    }
    if (given > 0) columns = 0;
    for (const std::string& path : request.right_hand_sides) {
      const MatrixFile& file = right_hand_sides.emplace_back(path);
      columns = std::max(columns, file.columns);
      is_complex = is_complex || file.is_complex();
    }
    for (const std::string& path : request.matrices) add_matrix(path);
    double values = static_cast<double>(first_rows.back() * columns);
    for (const MatrixFile& file : matrices) values += static_cast<double>(file.entries.size() + 1);
    if (request.batch && values * static_cast<double>(*request.batch) > most_values) {
      throw std::invalid_argument("--batch copies of --matrix are past the limit of 2^28 values");
    }
  }

  std::string name() const {
    const std::size_t more = matrices.size() - 1;
    return matrices[0].name() + (more > 0 ? " and " + std::to_string(more) + " more, " : ", ") +
           std::to_string(first_rows.back()) + " rows";
  }

  const MatrixFile* right_hand_side(std::size_t system) const {
    if (right_hand_sides.empty()) return nullptr;
    return &right_hand_sides[std::min(system, right_hand_sides.size() - 1)];
  }

 private:
  void add_matrix(const std::string& path) {
    const MatrixFile& file = matrices.emplace_back(path);
    file.require_square();
    if (file.rows > most_rows) file.refuse(file.shape() + " is past the limit of 2^24 rows");
    const MatrixFile* b = right_hand_side(matrices.size() - 1);
    if (b != nullptr) b->require_rows(file.rows);
    first_rows.push_back(first_rows.back() + file.rows);
    if (first_rows.back() * columns > most_values) {
      (b != nullptr ? *b : file).refuse("the solutions are past the limit of 2^28 values");
    }
    is_complex = is_complex || file.is_complex();
  }
};

// Narrower right-hand sides are padded with zeros, and so then are their solutions.
template <class T>
Systems<T> gather(const Files& files, const std::vector<int>& chosen, std::int64_t copies = 1) {
  std::vector<HostCsr<T>> matrices;
  matrices.reserve(chosen.size());
  for (const int file : chosen) matrices.push_back(files.matrices[file].csr<T>());
  Systems<T> systems;
  for (std::int64_t copy = 0; copy < copies; ++copy) {
    for (const HostCsr<T>& matrix : matrices) systems.add(matrix);
  }
  systems.columns = files.columns;
  systems.b.assign(systems.rows() * files.columns, T(files.right_hand_sides.empty() ? 1 : 0));
  for (int system = 0; system < systems.count(); ++system) {
    const MatrixFile* b = files.right_hand_side(chosen[system % chosen.size()]);
    if (b == nullptr) break;
    for (const auto& entry : b->entries) {
      systems.b[systems.first_rows[system] + entry.row + (entry.column * systems.rows())] =
          b->value_of<T>(entry);
    }
  }
  return systems;
}

SparseLuOptions options_for(const Request& request) {
  if (request.engine == "automatic") return {};
  return {.engine = request.engine == "supernodal" ? LuEngine::supernodal : LuEngine::one_pattern};
}

template <class T>
struct Outcome {
  Row row;
  bool needs_rescue = false;
  std::vector<T> x{};
  std::vector<std::string> failures{};  ///< by system; empty where it is solved
};

// The time includes the new analyses where the shared one does not suit every system.
template <class T>
Outcome<T> solve(const Request& request, Report& report, const Systems<T>& systems,
                 const std::string& name) {
  const DeviceSystems<T> device(systems);
  Outcome<T> outcome{{.workload = name, .error_bound = checked_bound<T>}};
  Row& row = outcome.row;
  std::unique_ptr<BatchedSparseLU<T>> lu;
  row.setup_ms = time_once(
      [&] { lu = std::make_unique<BatchedSparseLU<T>>(device.analyse(options_for(request))); });
  device.factor_and_solve(*lu);
  outcome.needs_rescue = find_failures(Exec(), lu->status()).count > 0;
  row.ms = report.median_ms([&] {
    device.factor_and_solve(*lu);
    if (outcome.needs_rescue) device.rescue(*lu);
  });
  row.workspace_bytes = static_cast<double>(lu->bytes());
  row.floor_ms = report.floor_ms(traffic(systems));

  outcome.x = device.solution();
  outcome.failures.resize(systems.count());
  const std::vector<Status> statuses = to_host(lu->status());
  for (int system = 0; system < systems.count(); ++system) {
    const double error = backward_error(systems, system, outcome.x);
    if (statuses[system] != Status::ok) {
      outcome.failures[system] = to_string(statuses[system]);
    } else if (error > row.error_bound) {
      outcome.failures[system] = "outside its error bound";
    } else {
      row.error = std::max(row.error, error);
    }
  }
  return outcome;
}

template <class T>
void add_row(Report& report, [[maybe_unused]] const Systems<T>& systems,
             const Outcome<T>& outcome) {
  report.write_outputs();
  Row row = outcome.row;
  if constexpr (std::is_same_v<T, double>) {
    if (report.wants_peer() && !outcome.needs_rescue && !systems.b.empty()) {
      // At its own tolerance KLU may pivot on a dense border, and then its factors fill up.
      constexpr double pivot_tolerance = 1e-8;
      const PeerRun peer = run_klu(report, systems, Work::factor_and_solve, pivot_tolerance);
      row.peer = peer.name;
      row.peer_ms = peer.ms;
    }
  }
  report.add(row);
}

template <class T>
T failed_value() {
  constexpr RealOf<T> nan = detail::not_a_number<T>;
  if constexpr (detail::is_complex<T>) {
    return T(nan, nan);
  } else {
    return nan;
  }
}

void fail_file(Report& report, const Files& files, int file, const std::string& cause) {
  report.fail("system " + std::to_string(file) + " (" + files.matrices[file].path + ") is " +
              cause);
}

// A structurally singular pattern fails only the systems that have it, which leave `chosen`.
template <class T>
std::optional<Outcome<T>> solve_chosen(const Request& request, Report& report, const Files& files,
                                       std::vector<int>& chosen) {
  while (!chosen.empty()) {
    const Systems<T> systems = gather<T>(files, chosen);
    try {
      return solve(request, report, systems, files.name());
    } catch (const StructurallySingular& refusal) {
      const auto [begin, end] = std::ranges::equal_range(systems.pattern_numbers,
                                                         systems.pattern_numbers[refusal.system()]);
      const auto first = chosen.begin() + (begin - systems.pattern_numbers.begin());
      for (auto file = first; file != first + (end - begin); ++file) {
        fail_file(report, files, *file,
                  "structurally singular: rank " + std::to_string(refusal.rank()) + " of " +
                      std::to_string(files.matrices[*file].rows));
      }
      chosen.erase(first, first + (end - begin));
    }
  }
  return std::nullopt;
}

template <class T>
void time_file_copies(const Request& request, Report& report, const Files& files,
                      const std::vector<int>& chosen, const Outcome<T>& once, std::int64_t copies) {
  const std::string name = std::to_string(copies) + " copies of " + files.name();
  const Systems<T> systems = gather<T>(files, chosen, copies);
  const Outcome<T> outcome = solve(request, report, systems, name);
  for (std::size_t system = 0; system < outcome.failures.size(); ++system) {
    if (outcome.failures[system].empty() || !once.failures[system % chosen.size()].empty())
      continue;
    fail_file(report, files, chosen[system % chosen.size()],
              outcome.failures[system] + " in a copy");
    break;
  }
  add_row(report, systems, outcome);
}

template <class T>
void solve_files(const Request& request, Report& report, const Files& files) {
  const std::int64_t rows = files.first_rows.back();
  std::vector<int> chosen(files.matrices.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  const std::optional<Outcome<T>> outcome = solve_chosen<T>(request, report, files, chosen);
  const Systems<T> systems = gather<T>(files, chosen);
  std::vector<T> result(rows * files.columns, failed_value<T>());
  for (int system = 0; outcome && system < systems.count(); ++system) {
    if (!outcome->failures[system].empty()) {
      fail_file(report, files, chosen[system], outcome->failures[system]);
      continue;
    }
    for (std::int64_t column = 0; column < files.columns; ++column) {
      std::copy_n(outcome->x.begin() + systems.first_rows[system] + (column * systems.rows()),
                  systems.pattern(system).rows,
                  result.begin() + files.first_rows[chosen[system]] + (column * rows));
    }
  }
  report.output(request.out, rows, files.columns, for_output(result));
  if (!outcome) return;
  if (request.batch) {
    time_file_copies(request, report, files, chosen, *outcome, *request.batch);
  } else {
    add_row(report, systems, *outcome);
  }
}

template <class T>
void solve_generated(const Request& request, Report& report) {
  const std::int64_t edge = request.size.value_or(12);
  const std::int64_t count = request.batch.value_or(on_gpu ? 4096 : 256);
  if (static_cast<double>(count) * ((9.0 * edge * edge) + 1) > most_values || edge > 4096) {
    throw std::invalid_argument("--size and --batch are past the limit of 2^28 entries");
  }
  const auto systems = equal_grids<T>(static_cast<int>(edge), static_cast<int>(count));
  Outcome<T> outcome = solve(
      request, report, systems,
      std::to_string(count) + " of 9-point " + std::to_string(edge) + " x " + std::to_string(edge));
  for (int system = 0; system < systems.count(); ++system) {
    if (outcome.failures[system].empty()) continue;
    report.fail("system " + std::to_string(system) + " is " + outcome.failures[system]);
    std::fill_n(outcome.x.begin() + systems.first_rows[system], edge * edge, failed_value<T>());
  }
  report.output(request.out, systems.rows(), 1, for_output(outcome.x));
  add_row(report, systems, outcome);
}

void run(const Request& request, Report& report) {
  const Files files(request);
  with_scalar(request, files.is_complex, [&]<class T>(T) {
    if (!files.matrices.empty()) {
      solve_files<T>(request, report, files);
    } else if constexpr (!detail::is_complex<T>) {
      solve_generated<T>(request, report);
    }
  });
}

// Square, and neither structurally nor exactly singular.
bool suits(const matrix_market::Matrix& matrix) {
  if (matrix.rows != matrix.columns || matrix.rows > most_rows ||
      std::ssize(matrix.entries) < matrix.rows) {
    return false;
  }
  detail::lu::Lists<> rows;
  rows.offsets.resize(matrix.rows + 1);
  std::vector<std::complex<double>> values;
  for (const auto& entry : matrix.entries) {
    ++rows.offsets[entry.row + 1];
    rows.items.push_back(entry.column);
    values.push_back(entry.value);
  }
  std::partial_sum(rows.offsets.begin(), rows.offsets.end(), rows.offsets.begin());
  try {
    return detail::lu::analyse(std::make_shared<detail::lu::Pattern>(std::move(rows), 0), values,
                               {.pivot_threshold = 0.1}, {}, 0)
               .source != detail::lu::PivotSource::singular_factorization;
  } catch (const StructurallySingular&) {
    return false;
  }
}

const JobRegistration registration{"lu", {run, suits, SPIKELET_BENCHMARKS(run_suite, families)}};

}  // namespace
}  // namespace spikelet::perf::lu
