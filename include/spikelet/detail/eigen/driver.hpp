// Checks a call's arguments, owns the workspace, and launches the kernel of the batch's size class,
// which `SizeClasses::choose` picks.
#pragma once

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/compiled.hpp>
#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/common/tally.hpp>
#include <spikelet/detail/eigen/argument_check.hpp>
#include <spikelet/detail/eigen/kernels/back_transform.hpp>
#include <spikelet/detail/eigen/kernels/function.hpp>
#include <spikelet/detail/eigen/tuning.hpp>
#include <spikelet/eigen/options.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace spikelet::detail {
namespace eigen {

enum class Problem : std::uint8_t { standard, generalized };

/// Where `vectors` is a pointer, null asks for eigenvalues only. Where `metrics` is, null asks for
/// the standard problem, or for the kept factors of a generalized one.
template <class T, class Exec, class Tuning = DefaultTuning>
class Driver {
 public:
  using Real = RealOf<T>;

  /// Allocates nothing but the workspace, which small matrices do without.
  Driver(const char* call, const Exec& exec, std::int64_t count, std::int64_t n,
         EigenOptions options, Problem problem = Problem::standard);
  /// Fences.
  Driver(const char* call, const Exec& exec, const std::vector<std::int64_t>& sizes, std::int64_t n,
         EigenOptions options, Problem problem = Problem::standard);
  /// `sizes` are in `Exec`'s memory. Fences.
  template <class Integer>
  Driver(const char* call, const Exec& exec, Strided<const Integer, 1> sizes, std::int64_t n,
         EigenOptions options, Problem problem = Problem::standard);

  /// Set-up and `solve`. With a null `status` it fences, and throws if a matrix has failed.
  static void solve_once(const char* call, const Exec& exec, Strided<const T, 3> matrices,
                         const Strided<const T, 3>* metrics, Strided<Real, 2> values,
                         const Strided<T, 3>* vectors, const Strided<Status, 1>* status,
                         EigenOptions options);

  void solve(const Exec& exec, Strided<const T, 3> matrices, Strided<Real, 2> values,
             const Strided<T, 3>* vectors, Strided<Status, 1> status,
             const Strided<const T, 3>* metrics = nullptr) const;
  void factor(const Exec& exec, Strided<const T, 3> metrics, Strided<Status, 1> status) const;
  /// `result` = f(`matrices`), and `values` = f of their eigenvalues.
  template <class Function>
  void matrix_function(const Exec& exec, Strided<const T, 3> matrices, const Function& f,
                       Strided<Real, 2> values, Strided<T, 3> result,
                       Strided<Status, 1> status) const {
    start_function(exec, matrices, values, result, status);
    launch_range("spikelet::eigen::function", exec, sizes_.count,
                 ApplyToSpectrum<T, Function>{f, sizes_, values, result, status});
    finish_function(exec, values, result, status);
  }
  void tred1(const Exec& exec, Strided<const T, 3> matrices, Strided<Real, 2> diagonal,
             Strided<Real, 2> off_diagonal, Strided<T, 3> reflectors,
             Strided<Status, 1> status) const;
  void tridiagonal_ql(const Exec& exec, Strided<const Real, 2> diagonal,
                      Strided<const Real, 2> off_diagonal, Strided<Real, 2> values,
                      const Strided<T, 3>* vectors, Strided<Status, 1> status) const;
  void back_transform(const Exec& exec, Strided<const T, 3> reflectors,
                      Strided<T, 3> vectors) const;

  /// Allocates `statuses()`, all ok, for a caller that has none of its own to pass.
  void hold_statuses(const Exec& exec);
  /// Allocates room to keep the metrics' factors, which start as not factored.
  void hold_factors(const Exec& exec);
  const Buffer<Status, Exec>& statuses() const { return statuses_; }
  /// Fences.
  void throw_on_failure(const Exec& exec) const;

  /// No known input reaches the usual limit, so a test of `not_converged` lowers it.
  void set_sweep_limit(int sweeps) { sweep_limit_ = sweeps; }

  std::size_t workspace_bytes() const { return workspace_.size() * sizeof(T); }
  std::size_t bytes() const {
    return workspace_bytes() + (each_size_.size() * sizeof(int)) +
           (statuses_.size() * sizeof(Status)) + (factors_.size() * sizeof(T));
  }

 private:
  void set_extents(std::int64_t count, std::int64_t n, Problem problem);
  void make_plan(const Exec& exec);
  void start_function(const Exec& exec, Strided<const T, 3> matrices, Strided<Real, 2> values,
                      Strided<T, 3> result, Strided<Status, 1> status) const;
  void finish_function(const Exec& exec, Strided<Real, 2> values, Strided<T, 3> result,
                       Strided<Status, 1> status) const;
  Triangles<T> triangles_of(Strided<const T, 3> matrices) const;
  void add_spectrum(Batch<T>& batch, Strided<Real, 2> values, const Strided<T, 3>* vectors) const;
  void launch(const char* label, const Exec& exec, Batch<T>& batch,
              Strided<Status, 1> status) const;

  const char* call_;
  EigenOptions options_;
  Sizes sizes_;
  PairRange pairs_;
  Plan plan_;
  int sweep_limit_ = 0;
  Buffer<int, Exec> each_size_;
  Buffer<T, Exec> workspace_;
  Buffer<T, Exec> factors_;
  Buffer<Status, Exec> statuses_;
};

template <class Integer>
struct WidenSizes {
  Strided<const Integer, 1> sizes;
  std::int64_t* wide;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    wide[i] = static_cast<std::int64_t>(sizes(i));
  }
};

/// Fences.
template <class Exec, class Integer>
std::vector<std::int64_t> download_sizes(const Exec& exec, Strided<const Integer, 1> sizes) {
  constexpr const char* label = "spikelet::eigen::copy_sizes";
  const Region region(label);
  const auto wide = allocate<std::int64_t>(exec, "spikelet::eigen::given_sizes", sizes.extent[0]);
  launch_range(label, exec, sizes.extent[0], WidenSizes<Integer>{sizes, wide.data()});
  return download(exec, wide.data(), sizes.extent[0]);
}

template <class T, class Exec, class Tuning>
Driver<T, Exec, Tuning>::Driver(const char* call, const Exec& exec, std::int64_t count,
                                std::int64_t n, EigenOptions options, Problem problem)
    : call_(call), options_(options) {
  set_extents(count, n, problem);
  sizes_.largest = sizes_.extent;
  make_plan(exec);
}

template <class T, class Exec, class Tuning>
Driver<T, Exec, Tuning>::Driver(const char* call, const Exec& exec,
                                const std::vector<std::int64_t>& sizes, std::int64_t n,
                                EigenOptions options, Problem problem)
    : call_(call), options_(options) {
  set_extents(static_cast<std::int64_t>(sizes.size()), n, problem);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] < 0 || sizes[i] > n) {
      require_range(call, "sizes[" + std::to_string(i) + "]", sizes[i], 0, n);
    }
    sizes_.largest = std::max(sizes_.largest, static_cast<int>(sizes[i]));
  }
  each_size_ = upload(exec, "spikelet::eigen::sizes", std::vector<int>(sizes.begin(), sizes.end()));
  sizes_.each = each_size_.data();
  make_plan(exec);
}

template <class T, class Exec, class Tuning>
template <class Integer>
Driver<T, Exec, Tuning>::Driver(const char* call, const Exec& exec, Strided<const Integer, 1> sizes,
                                std::int64_t n, EigenOptions options, Problem problem)
    : Driver(call, exec, download_sizes(exec, sizes), n, options, problem) {}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::solve_once(const char* call, const Exec& exec,
                                         Strided<const T, 3> matrices,
                                         const Strided<const T, 3>* metrics,
                                         Strided<Real, 2> values, const Strided<T, 3>* vectors,
                                         const Strided<Status, 1>* status, EigenOptions options) {
  Driver driver(call, exec, matrices.extent[0], matrices.extent[1], options,
                metrics == nullptr ? Problem::standard : Problem::generalized);
  if (status == nullptr) {
    driver.hold_statuses(exec);
    driver.solve(exec, matrices, values, vectors, as_output<1>(driver.statuses_), metrics);
    driver.throw_on_failure(exec);
  } else {
    driver.solve(exec, matrices, values, vectors, *status, metrics);
    if (driver.workspace_bytes() > 0) exec.fence("spikelet::eigen::free_workspace");
  }
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::solve(const Exec& exec, Strided<const T, 3> matrices,
                                    Strided<Real, 2> values, const Strided<T, 3>* vectors,
                                    Strided<Status, 1> status,
                                    const Strided<const T, 3>* metrics) const {
  const ArgumentCheck check(call_, sizes_);
  const Footprint a = check.matrices("matrices", matrices);
  const Footprint b = metrics == nullptr ? a : check.matrices("metrics", *metrics);
  check.overlaps({a, b}, {check.eigenvalues(values, pairs_), check.eigenvectors(vectors, pairs_),
                          check.statuses(status)});
  Batch<T> batch{.task = Task::solve};
  batch.matrices = triangles_of(matrices);
  if (sizes_.generalized) batch.metric = metrics == nullptr ? Metric::kept : Metric::given;
  if (metrics != nullptr) batch.metrics = triangles_of(*metrics);
  add_spectrum(batch, values, vectors);
  launch("spikelet::eigen::solve", exec, batch, status);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::factor(const Exec& exec, Strided<const T, 3> metrics,
                                     Strided<Status, 1> status) const {
  const ArgumentCheck check(call_, sizes_);
  const Footprint input = check.matrices("metrics", metrics);
  check.overlaps({input}, {check.statuses(status)});
  Batch<T> batch{.task = Task::factor, .metric = Metric::given};
  batch.metrics = triangles_of(metrics);
  launch("spikelet::eigen::factor", exec, batch, status);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::start_function(const Exec& exec, Strided<const T, 3> matrices,
                                             Strided<Real, 2> values, Strided<T, 3> result,
                                             Strided<Status, 1> status) const {
  if (pairs_.count < sizes_.extent) {
    throw_invalid(call_,
                  "a matrix function needs all the eigenpairs, but the options give a range");
  }
  const ArgumentCheck check(call_, sizes_);
  const Footprint input = check.matrices("matrices", matrices);
  check.overlaps({input}, {check.matrices("result", result), check.values("values", values),
                           check.statuses(status)});
  solve(exec, matrices, values, &result, status);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::finish_function(const Exec& exec, Strided<Real, 2> values,
                                              Strided<T, 3> result,
                                              Strided<Status, 1> status) const {
  Batch<T> batch{.task = Task::recombine};
  add_spectrum(batch, values, &result);
  launch("spikelet::eigen::recombine", exec, batch, status);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::tred1(const Exec& exec, Strided<const T, 3> matrices,
                                    Strided<Real, 2> diagonal, Strided<Real, 2> off_diagonal,
                                    Strided<T, 3> reflectors, Strided<Status, 1> status) const {
  const ArgumentCheck check(call_, sizes_);
  const Footprint input = check.matrices("matrices", matrices);
  check.overlaps({input},
                 {check.values("diagonal", diagonal), check.values("off_diagonal", off_diagonal, 1),
                  check.matrices("reflectors", reflectors), check.statuses(status)});
  Batch<T> batch{.task = Task::tred1, .pairs = PairRange{0, sizes_.extent}};
  batch.matrices = triangles_of(matrices);
  batch.values_out = diagonal;
  batch.off_diagonal_out = off_diagonal;
  batch.matrices_out = reflectors;
  launch("spikelet::eigen::tred1", exec, batch, status);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::tridiagonal_ql(const Exec& exec, Strided<const Real, 2> diagonal,
                                             Strided<const Real, 2> off_diagonal,
                                             Strided<Real, 2> values, const Strided<T, 3>* vectors,
                                             Strided<Status, 1> status) const {
  const ArgumentCheck check(call_, sizes_);
  const Footprint d = check.values("diagonal", diagonal);
  const Footprint e = check.values("off_diagonal", off_diagonal, 1);
  check.overlaps({d, e}, {check.eigenvalues(values, pairs_), check.eigenvectors(vectors, pairs_),
                          check.statuses(status)});
  Batch<T> batch{.task = Task::tridiagonal_ql};
  batch.diagonal = diagonal;
  batch.off_diagonal = off_diagonal;
  add_spectrum(batch, values, vectors);
  launch("spikelet::eigen::tridiagonal_ql", exec, batch, status);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::back_transform(const Exec& exec, Strided<const T, 3> reflectors,
                                             Strided<T, 3> vectors) const {
  const ArgumentCheck check(call_, sizes_);
  const Footprint input = check.reflectors(reflectors);
  require_apart(call_, check.vectors("vectors", vectors), input);
  constexpr const char* label = "spikelet::eigen::back_transform";
  const Region region(label);
  launch_range(label, exec, sizes_.count * vectors.extent[2],
               BackTransform<T>{sizes_, reflectors, vectors});
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::hold_statuses(const Exec& exec) {
  static_assert(Status{} == Status::ok);
  statuses_ = Buffer<Status, Exec>(Kokkos::view_alloc(exec, std::string("spikelet::eigen::status")),
                                   static_cast<std::size_t>(sizes_.count));
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::hold_factors(const Exec& exec) {
  const std::int64_t size = PackedFactor<T>::size(sizes_.largest);
  require_range(call_, "the batch count", sizes_.count, 0,
                std::numeric_limits<std::int64_t>::max() / size / std::int64_t{sizeof(T)});
  factors_ = Buffer<T, Exec>(Kokkos::view_alloc(exec, std::string("spikelet::eigen::factors")),
                             static_cast<std::size_t>(sizes_.count * size));
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::throw_on_failure(const Exec& exec) const {
  throw_unless_ok(exec, as_input<1>(statuses_), call_, "matrix");
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::set_extents(std::int64_t count, std::int64_t n, Problem problem) {
  require_range(call_, "the batch count", count, 0, std::numeric_limits<std::int64_t>::max());
  require_range(call_, "the matrix size", n, 0, max_size);
  require_range(call_, "options.first", options_.first, 0, n);
  const std::int64_t pairs = options_.count.value_or(n - options_.first);
  require_range(call_, "options.count", pairs, 0, n - options_.first);
  pairs_ = PairRange{static_cast<int>(options_.first), static_cast<int>(pairs)};
  sizes_.generalized = problem == Problem::generalized;
  sizes_.count = count;
  sizes_.extent = static_cast<int>(n);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::make_plan(const Exec& exec) {
  using Classes = TableOf<Tuning, NativeTuning<Exec, T>>;
  const Region region("spikelet::eigen::plan");
  plan_ = Classes::template choose<T>(sizes_, exec.concurrency());
  sweep_limit_ = sweeps_per_eigenvalue * sizes_.largest;
  const std::int64_t size = plan_.workspace_size();
  if (size > 0) workspace_ = allocate<T>(exec, "spikelet::eigen::workspace", size);
}

/// Loads run down the columns, so a row-major matrix is read as its transpose.
template <class T, class Exec, class Tuning>
Triangles<T> Driver<T, Exec, Tuning>::triangles_of(Strided<const T, 3> matrices) const {
  const bool transposed = matrices.stride[2] < matrices.stride[1];
  if (transposed) std::swap(matrices.stride[1], matrices.stride[2]);
  return {matrices, (options_.triangle == Triangle::upper) != transposed, transposed};
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::add_spectrum(Batch<T>& batch, Strided<Real, 2> values,
                                           const Strided<T, 3>* vectors) const {
  batch.pairs = pairs_;
  batch.values_out = values;
  batch.vectors = vectors != nullptr;
  if (batch.vectors) batch.matrices_out = *vectors;
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::launch(const char* label, const Exec& exec, Batch<T>& batch,
                                     Strided<Status, 1> status) const {
  using Classes = TableOf<Tuning, NativeTuning<Exec, T>>;
  const Region region(label);
  batch.sizes = sizes_;
  batch.status = status;
  batch.sweep_limit = sweep_limit_;
  const std::int64_t factor_size = PackedFactor<T>::size(sizes_.largest);
  batch.factors = Strided<T, 2>{factors_.data(), {sizes_.count, factor_size}, {factor_size, 1}};
  Classes::launch(label, exec, plan_, batch, workspace_.data());
}

}  // namespace eigen

#define SPIKELET_EIGEN_INSTANCES(prefix, T, Exec)                                                 \
  prefix template class eigen::Driver<T, Exec>;                                                   \
  prefix template eigen::Driver<T, Exec>::Driver(const char*, const Exec&, Strided<const int, 1>, \
                                                 std::int64_t, EigenOptions, eigen::Problem);
SPIKELET_EACH_SCALAR_AND_SPACE(EIGEN)

}  // namespace spikelet::detail
