// spikelet_perf spmv
#include <harness/files.hpp>
#include <spmv/job.hpp>
#include <spmv/peer.hpp>
#include <spmv/reference.hpp>
#include <spmv/workloads.hpp>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace spikelet::perf::spmv_job {
namespace {

struct Files {
  std::optional<MatrixFile> matrix;
  std::optional<MatrixFile> x;
  std::optional<MatrixFile> y;

  explicit Files(const Request& request) {
    if (request.matrices.empty()) return;
    const MatrixFile& a = matrix.emplace(request.matrices[0]);
    if (!request.x.empty())
      x.emplace(request.x).require_rows(request.transpose ? a.rows : a.columns);
    if (!request.y.empty())
      y.emplace(request.y).require_rows(request.transpose ? a.columns : a.rows);
    if (x && y && x->columns != y->columns) {
      y->refuse("it has " + std::to_string(y->columns) + " columns, but x has " +
                std::to_string(x->columns));
    }
    constexpr std::int64_t limit = std::int64_t{1} << 28;
    if (std::max(a.rows, a.columns) * vectors() > limit) {
      a.refuse(std::to_string(vectors()) + " vectors for it are past the limit of 2^28 values");
    }
  }

  std::int64_t vectors() const { return x ? x->columns : y ? y->columns : 1; }

  const MatrixFile* first_complex() const {
    for (const auto* file : {&matrix, &x, &y}) {
      if (file->has_value() && (*file)->is_complex()) return &**file;
    }
    return nullptr;
  }
};

Semiring semiring_of(const Request& request) {
  return std::map<std::string, Semiring>{{"plus-times", Semiring::plus_times},
                                         {"min-plus", Semiring::min_plus},
                                         {"max-times", Semiring::max_times},
                                         {"or-and", Semiring::or_and}}
      .at(request.semiring);
}

Pattern pattern_of(const Request& request) {
  if (request.pattern == "power-law")
    return {Pattern::Kind::power_law, request.size.value_or(65536)};
  if (request.pattern == "stencil27") return {Pattern::Kind::stencil27, request.size.value_or(40)};
  return {Pattern::Kind::stencil7, request.size.value_or(64)};
}

/// Calls `body(ready)` with the library's form of the semiring.
template <class T, class Body>
void with_semiring(Semiring semiring, const Body& body) {
  if (semiring == Semiring::plus_times) body(PlusTimes<T>{});
  if (semiring == Semiring::or_and) body(OrAnd<T>{});
  if constexpr (!detail::is_complex<T>) {
    if (semiring == Semiring::min_plus) body(MinPlus<T>{});
    if (semiring == Semiring::max_times) body(MaxTimes<T>{});
  }
}

template <class T>
void run_in(const Request& request, const Files& files, Report& report) {
  const Semiring semiring = semiring_of(request);
  const DeviceCsr<T> matrix =
      files.matrix ? DeviceCsr<T>(files.matrix->csr<T>()) : generate<T>(pattern_of(request));
  const std::int64_t x_rows = request.transpose ? matrix.view.rows : matrix.view.columns;
  const std::int64_t z_rows = request.transpose ? matrix.view.columns : matrix.view.rows;
  const std::int64_t vectors = files.vectors();
  T identity{};
  with_semiring<T>(semiring, [&](auto ready) { identity = ready.identity(); });
  const auto host_x = files.x ? files.x->dense<T>() : std::vector<T>(x_rows * vectors, T(1));
  const auto host_y = files.y ? files.y->dense<T>() : std::vector<T>(z_rows * vectors, identity);
  const auto x = to_device(host_x);
  const auto y = to_device(host_y);
  const DeviceVector<T> z("spikelet::perf::z", y.size());

  const std::string input = files.matrix ? files.matrix->name() : request.pattern;
  Row row{.workload = input + (request.transpose ? " transposed, " : ", ") +
                      std::to_string(z_rows) + " rows, " + std::to_string(matrix.view.entries) +
                      " entries, " + request.semiring};

  // A vector at a time: the kernels for many would double this file's compile time.
  const auto plan = timed_plan(matrix.view, {.transpose = request.transpose}, row);
  const Op op = request.transpose ? Op::transposed : Op::plain;
  using Vector = detail::Borrowed<T, Memory>;
  row.ms = report.median_ms([&] {
    for (std::int64_t vector = 0; vector < vectors; ++vector) {
      with_semiring<T>(semiring, [&](auto ready) {
        plan.generalized(Exec(), matrix.view, Vector(x.data() + (vector * x_rows), x_rows),
                         Vector(y.data() + (vector * z_rows), z_rows),
                         Vector(z.data() + (vector * z_rows), z_rows), ready, op);
      });
    }
  });
  row.floor_ms = report.floor_ms(traffic(matrix, x.size(), z.size(), 2));

  const HostCsr<T> host = request.transpose ? transposed(host_copy(matrix)) : host_copy(matrix);
  std::vector<T> host_z = to_host(z);
  for (std::int64_t vector = 0; vector < vectors; ++vector) {
    const Verdict verdict =
        check_product(semiring, host, host_x.data() + (vector * x_rows),
                      host_y.data() + (vector * z_rows), host_z.data() + (vector * z_rows));
    row.error = std::max(row.error, verdict.error);
    row.error_bound = std::max(row.error_bound, verdict.bound);
    if (verdict.error > verdict.bound) {
      report.fail("system " + std::to_string(vector) + " (" + input + ") is inaccurate");
      std::fill_n(host_z.begin() + (vector * z_rows), z_rows, T(detail::not_a_number<T>));
    }
  }
  report.output(request.out, z_rows, vectors, for_output(host_z));
  report.write_outputs();
  if (semiring == Semiring::plus_times && !request.transpose && vectors == 1) {
    const PeerTime peer = time_peer(report, matrix, x, z);
    row.peer = peer.name;
    row.peer_ms = peer.ms;
  }
  report.add(row);
}

void run(const Request& request, Report& report) {
  const Files files(request);
  const MatrixFile* complex = files.first_complex();
  const Semiring semiring = semiring_of(request);
  if (complex != nullptr && (semiring == Semiring::min_plus || semiring == Semiring::max_times)) {
    complex->refuse("it is complex, but " + request.semiring + " needs values that have an order");
  }
  with_scalar(request, complex != nullptr,
              [&](auto scalar) { run_in<decltype(scalar)>(request, files, report); });
}

bool suits(const matrix_market::Matrix& /*matrix*/) { return true; }

const JobRegistration registration{"spmv", {run, suits, SPIKELET_BENCHMARKS(suite, families)}};

}  // namespace
}  // namespace spikelet::perf::spmv_job
