// The eigensolver's families of the sweep: with vectors, real or complex.
#include <eigen/measure.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace spikelet::perf::eigen {
namespace {

/// Any thread can make any entry of any matrix, in any layout.
template <class T>
struct FillHermitian {
  MatricesView<T> a;
  std::uint64_t start;

  KOKKOS_FUNCTION void operator()(std::int64_t k) const {
    const std::int64_t n = a.extent_int(1);
    const std::int64_t b = k / (n * n);
    const std::int64_t i = k % n;
    const std::int64_t j = k / n % n;
    const std::int64_t place = (((b * n) + Kokkos::min(i, j)) * n) + Kokkos::max(i, j);
    const T x = Random::at(start + (2 * place)).uniform<T>();
    a(b, i, j) = i == j ? T(detail::real_part(x)) : i > j ? x : detail::conjugate(x);
  }
};

template <class T>
void fill_hermitian(const MatricesView<T>& a, std::uint64_t start) {
  detail::launch_range("spikelet::perf::fill", Exec(), static_cast<std::int64_t>(a.size()),
                       FillHermitian<T>{a, start});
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
    HostBatch<T> matrix(1, n);
    matrix.entries = matrix_on_host(problem.a, b);
    const Eigenpairs<T> pairs{
        detail::download(Exec(), problem.w.data() + (b * n), n), matrix_on_host(problem.v, b), {}};
    worst = std::max(worst, eigen_error(matrix, pairs, 0));
  }
  return worst;
}

enum class Count : std::uint8_t { many, few };

template <class T>
Row run_drawn(Count kind, Draw& draw, Report& report) {
  const bool few = kind == Count::few;
  const std::int64_t n = few ? draw.random.log_uniform(16, 256) : draw.random.log_uniform(9, 128);
  const std::int64_t filling = draw.batch(bytes_of_problem<T>(n));
  // A CPU keeps within the draw's bytes, or one draw would take minutes.
  const std::int64_t count =
      few ? draw.random.log_uniform(8, on_gpu ? 256 : std::clamp<std::int64_t>(filling, 8, 256))
          : filling;
  const std::uint64_t start = draw.random.bits();

  const DeviceVector<T> entries("spikelet::perf::matrices", count * n * n);
  DeviceProblem<T> problem(entries, count, n);
  if (draw.interleaved) {
    const Kokkos::LayoutStride layout(count, 1, n, count, n, count * n);
    problem.a = MatricesView<T>(entries.data(), layout);
    problem.v = MatricesView<T>(problem.vectors.data(), layout);
  }
  fill_hermitian(problem.a, start);

  const std::string workload = generated_name(count, n) + ", " +
                               (detail::is_complex<T> ? "complex " : "") + draw.scalar() + ", " +
                               draw.layout();
  Row row = time_solver(workload, problem, report, count);
  throw_on_failure(Exec(), problem.status, workload, "matrix");
  row.error = sampled_error(problem, draw.random);
  row.floor_ms = report.floor_ms(static_cast<double>(count) * bytes_of_problem<T>(n));

  // The peers take only contiguous matrices.
  fill_hermitian(column_major(entries, peer_count(count, n), n), start);
  add_peer(row, PeerInput<T>{entries, count, n, HostPeer::syevd}, report);
  return row;
}

template <Count Kind>
Row run_family(Draw& draw, Report& report) {
  if (draw.random.coin()) {
    return draw.single ? run_drawn<Kokkos::complex<float>>(Kind, draw, report)
                       : run_drawn<Kokkos::complex<double>>(Kind, draw, report);
  }
  return draw.single ? run_drawn<float>(Kind, draw, report) : run_drawn<double>(Kind, draw, report);
}

}  // namespace

std::vector<Family> families() {
  return {{"many", run_family<Count::many>, Targets{Measure::ratio, {6, 2.2}, {10, 4}},
           Targets{Measure::ratio, {3, 1.3}, {6, 3}}},
          {"few", run_family<Count::few>, Targets{Measure::ratio, {1.3, 0.8}, {3, 1.5}}}};
}

}  // namespace spikelet::perf::eigen
