// The eigensolver's families of the sweep: with vectors, real or complex.
#include <eigen/measure.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace spikelet::perf::eigen {
namespace {

/// Any thread can make any entry of any matrix, in any layout.
template <class T>
struct FillHermitian {
  MatricesView<T> a;
  std::uint64_t start;
  RealOf<T> shift;

  KOKKOS_FUNCTION void operator()(std::int64_t k) const {
    const std::int64_t n = a.extent_int(1);
    const std::int64_t b = k / (n * n);
    const std::int64_t i = k % n;
    const std::int64_t j = k / n % n;
    const std::int64_t place = (((b * n) + Kokkos::min(i, j)) * n) + Kokkos::max(i, j);
    const T x = Random::at(start + (2 * place)).uniform<T>();
    a(b, i, j) = i == j ? T(detail::real_part(x) + shift) : i > j ? x : detail::conjugate(x);
  }
};

template <class T>
void fill_hermitian(const MatricesView<T>& a, std::uint64_t start, RealOf<T> shift = 0) {
  detail::launch_range("spikelet::perf::fill", Exec(), static_cast<std::int64_t>(a.size()),
                       FillHermitian<T>{a, start, shift});
}

template <class T>
struct CopyMatrix {
  MatricesView<T> from;
  std::int64_t b;
  T* to;

  KOKKOS_FUNCTION void operator()(std::int64_t k) const {
    to[k] = from(b, k % from.extent_int(1), k / from.extent_int(1));
  }
};

/// Column-major.
template <class T>
std::vector<T> matrix_on_host(const MatricesView<T>& matrices, std::int64_t b) {
  const std::int64_t size = matrices.extent_int(1) * matrices.extent_int(2);
  const DeviceVector<T> copy("spikelet::perf::sample", size);
  detail::launch_range("spikelet::perf::sample", Exec(), size,
                       CopyMatrix<T>{matrices, b, copy.data()});
  return to_host(copy);
}

/// The worst error of the last matrix and a sample of the others: fewer as they grow.
template <class T>
double sampled_error(const DeviceProblem<T>& problem, Random& random) {
  const std::int64_t count = problem.a.extent_int(0);
  const std::int64_t n = problem.a.extent_int(1);
  const std::int64_t samples = std::clamp<std::int64_t>((1 << 20) / (n * n * n), 2, 64);
  double worst = 0;
  for (std::int64_t sample = 0; sample < samples; ++sample) {
    const std::int64_t b = sample == 0 ? count - 1 : random.below(count);
    const auto of_sample = [&](const MatricesView<T>& matrices) {
      HostBatch<T> matrix(1, n);
      matrix.entries = matrix_on_host(matrices, b);
      return matrix;
    };
    std::optional<Metrics<T>> metric;
    if (problem.metrics.size() > 0) metric.emplace(of_sample(problem.metrics));
    const std::int64_t columns = problem.w.extent_int(1);
    const Eigenpairs<T> pairs{detail::download(Exec(), problem.w.data() + (b * columns), columns),
                              matrix_on_host(problem.v, b),
                              {}};
    worst =
        std::max(worst, eigen_error(of_sample(problem.a), pairs, 0, metric ? &*metric : nullptr));
  }
  return worst;
}

enum class Kind : std::uint8_t { many, few, generalized, lowest };

template <class T>
DeviceProblem<T> in_drawn_layout(const Draw& draw, const DeviceVector<T>& entries,
                                 std::int64_t count, std::int64_t n, std::int64_t columns) {
  DeviceProblem<T> problem(entries, count, n, columns);
  if (draw.interleaved) {
    problem.a =
        MatricesView<T>(entries.data(), Kokkos::LayoutStride(count, 1, n, count, n, count * n));
    problem.v = MatricesView<T>(problem.vectors.data(),
                                Kokkos::LayoutStride(count, 1, n, count, columns, count * n));
  }
  return problem;
}

template <class T>
Row run_drawn(Kind kind, Draw& draw, Report& report) {
  const bool few = kind == Kind::few;
  const bool lowest = kind == Kind::lowest;
  const std::int64_t n = few      ? draw.random.log_uniform(16, 256)
                         : lowest ? draw.random.log_uniform(32, 256)
                                  : draw.random.log_uniform(9, 128);
  const std::int64_t columns =
      lowest ? detail::divide_up(n * draw.random.log_uniform(100, 1000), 10000) : n;
  const std::int64_t filling = draw.batch(bytes_of_problem<T>(n));
  // A CPU keeps within the draw's bytes, or one draw would take minutes.
  const std::int64_t count =
      few ? draw.random.log_uniform(8, on_gpu ? 256 : std::clamp<std::int64_t>(filling, 8, 256))
          : filling;
  const std::uint64_t start = draw.random.bits();

  const DeviceVector<T> entries("spikelet::perf::matrices", count * n * n);
  DeviceProblem<T> problem = in_drawn_layout(draw, entries, count, n, columns);
  fill_hermitian(problem.a, start);
  if (kind == Kind::generalized) {
    problem.set_metrics(DeviceVector<T>("spikelet::perf::metrics", entries.size()));
    fill_hermitian(problem.metrics, draw.random.bits(), static_cast<RealOf<T>>(2 * n));
  }

  const std::string workload =
      generated_name(count, n) + ", " + (lowest ? "lowest " + std::to_string(columns) + ", " : "") +
      (detail::is_complex<T> ? "complex " : "") + draw.scalar() + ", " + draw.layout();
  const auto checked = [&](const DeviceProblem<T>& x) {
    Row row = time_solver(workload, x, report, count);
    throw_on_failure(Exec(), x.status, workload, "matrix");
    row.error = sampled_error(x, draw.random);
    return row;
  };
  Row row = checked(problem);
  row.floor_ms = report.floor_ms(static_cast<double>(count) * bytes_of_problem<T>(n));

  if (kind == Kind::many || few) {
    // The peers take only contiguous matrices.
    fill_hermitian(column_major(entries, peer_count(count, n), n), start);
    add_peer(row, PeerInput<T>{entries, count, n, HostPeer::syevd}, report);
  } else if (report.wants_peer()) {
    const Row whole = checked(in_drawn_layout(draw, entries, count, n, n));
    row.peer = lowest ? "our whole solve" : "our standard solve";
    row.peer_ms = whole.ms;
    row.error = std::max(row.error, whole.error);
  }
  return row;
}

template <Kind Drawn>
Row run_family(Draw& draw, Report& report) {
  if (draw.random.coin()) {
    return draw.single ? run_drawn<Kokkos::complex<float>>(Drawn, draw, report)
                       : run_drawn<Kokkos::complex<double>>(Drawn, draw, report);
  }
  return draw.single ? run_drawn<float>(Drawn, draw, report)
                     : run_drawn<double>(Drawn, draw, report);
}

}  // namespace

std::vector<Family> families() {
  return {{"many", run_family<Kind::many>, Targets{Measure::ratio, {6, 2.2}, {10, 4}},
           Targets{Measure::ratio, {3, 1.3}, {6, 3}}},
          {"few", run_family<Kind::few>, Targets{Measure::ratio, {1.3, 0.8}, {3, 1.5}}},
          {"generalized", run_family<Kind::generalized>,
           Targets{Measure::ratio, {0.67, 0.5}, {0.8, 0.7}}},
          {"lowest", run_family<Kind::lowest>, Targets{Measure::ratio, {1.5, 1}, {3, 2}}}};
}

}  // namespace spikelet::perf::eigen
