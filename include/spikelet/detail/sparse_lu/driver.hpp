// Checks each call, holds the engine and the results, and analyses flagged systems again.
#pragma once

#include <spikelet/detail/common/compiled.hpp>
#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/common/tally.hpp>
#include <spikelet/detail/sparse_lu/batch.hpp>
#include <spikelet/detail/sparse_lu/pick_engine.hpp>

#include <algorithm>
#include <complex>
#include <memory>
#include <vector>

namespace spikelet::detail::lu {

template <class T, class Exec, class Tuning = DefaultTuning>
class Driver {
  using Real = RealOf<T>;

 public:
  /// Copies and checks the patterns; `analyse` or `solve_once` must follow.
  template <class Index, class Offset>
  Driver(const Exec& exec, const PatternRefs<Index, Offset>& patterns, const ValuesRef<T>& values);
  Driver(Driver&&) noexcept;
  Driver& operator=(Driver&&) noexcept;
  ~Driver();

  void analyse(const Exec& exec, const ValuesRef<T>& values, const SparseLuOptions& options);
  void reanalyse(const Exec& exec, const ValuesRef<T>& values, std::int64_t representative);
  void factor(const Exec& exec, const ValuesRef<T>& values);
  void solve(const Exec& exec, const ProblemRef<T>& given);
  void rescue(const Exec& exec, const ProblemRef<T>& given);
  void solve_once(const Exec& exec, const ProblemRef<T>& given, const SparseLuOptions& options);
  void throw_on_failure(const Exec& exec, const char* call) const;

  const Buffer<Status, Exec>& status() const { return statuses_; }
  const Buffer<Real, Exec>& backward_error() const { return backward_errors_; }
  const Buffer<int, Exec>& replaced_pivots() const { return replaced_pivots_; }
  LuEngine engine() const { return picked_; }
  const SparseLuOptions& options() const { return options_; }
  MemoryUse memory_use() const;

 private:
  Analysis analyse_system(const Exec& exec, Operand<const T> values, int system,
                          const SparseLuOptions& options) const;
  void solve_flagged(const Exec& exec, const Problem<T>& problem);

  SolveSettings settings() const {
    return {options_.max_refinement_steps, options_.check_condition};
  }
  Results<Real> results() const {
    return {statuses_.data(), backward_errors_.data(), replaced_pivots_.data()};
  }

  Batch batch_;
  SparseLuOptions options_;
  LuEngine picked_ = LuEngine::supernodal;
  Buffer<Status, Exec> statuses_;
  Buffer<Real, Exec> backward_errors_;
  Buffer<int, Exec> replaced_pivots_;
  std::unique_ptr<Engine<T, Exec>> engine_;
  bool factored_ = false;
};

template <class Item, class Exec>
Buffer<Item, Exec> allocate_zeros(const Exec& exec, const std::string& label, int count) {
  return Buffer<Item, Exec>(Kokkos::view_alloc(exec, label), count);
}

template <class T, class Exec>
Buffer<T, Exec> contiguous_copy(const Exec& exec, const Operand<const T>& from,
                                std::int64_t systems, std::int64_t length, std::int64_t columns) {
  const std::int64_t count = systems * length * columns;
  auto to = allocate<T>(exec, "spikelet::sparse_lu::copy", count);
  launch_range("spikelet::sparse_lu::copy", exec, count,
               CopyOperand<T>{from, length, columns, to.data()});
  return to;
}

template <class T, class Exec, class Tuning>
template <class Index, class Offset>
Driver<T, Exec, Tuning>::Driver(const Exec& exec, const PatternRefs<Index, Offset>& patterns,
                                const ValuesRef<T>& values)
    : batch_(describe_batch(exec, patterns, values)),
      statuses_(allocate_zeros<Status>(exec, "spikelet::sparse_lu::status", batch_.systems)),
      backward_errors_(
          allocate_zeros<Real>(exec, "spikelet::sparse_lu::backward_error", batch_.systems)),
      replaced_pivots_(
          allocate_zeros<int>(exec, "spikelet::sparse_lu::replaced_pivots", batch_.systems)) {}

template <class T, class Exec, class Tuning>
Driver<T, Exec, Tuning>::Driver(Driver&&) noexcept = default;

template <class T, class Exec, class Tuning>
Driver<T, Exec, Tuning>& Driver<T, Exec, Tuning>::operator=(Driver&&) noexcept = default;

template <class T, class Exec, class Tuning>
Driver<T, Exec, Tuning>::~Driver() = default;

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::analyse(const Exec& exec, const ValuesRef<T>& values,
                                      const SparseLuOptions& options) {
  const Operand<const T> checked = batch_.checked("BatchedSparseLU::analyse", values);
  batch_.check_options(options);
  std::vector<Analysis> analyses;
  for (int pattern = 0; pattern < std::ssize(batch_.patterns); ++pattern) {
    const int system = pattern + static_cast<int>(options.representative);
    analyses.push_back(analyse_system(exec, checked, system, options));
  }
  options_ = options;
  // The old factors go first, so that a batch which fills the device can be analysed again.
  factored_ = false;
  engine_.reset();
  engine_ =
      pick_engine<T, TableOf<Tuning, TuningFor<T, Exec>>>(exec, batch_, analyses, options.engine);
  picked_ = engine_->kind();
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::reanalyse(const Exec& exec, const ValuesRef<T>& values,
                                        std::int64_t representative) {
  SparseLuOptions kept = options_;
  kept.representative = representative;
  analyse(exec, values, kept);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::factor(const Exec& exec, const ValuesRef<T>& values) {
  const char* call = "BatchedSparseLU::factor";
  const Operand<const T> checked = batch_.checked(call, values);
  if (!engine_) throw_invalid(call, "the last analysis failed");
  engine_->factor(exec, checked, results());
  factored_ = true;
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::solve(const Exec& exec, const ProblemRef<T>& given) {
  const char* call = "BatchedSparseLU::solve";
  const Problem<T> problem = batch_.checked(call, given);
  if (!factored_) throw_invalid(call, "factor must be called first");
  engine_->solve(exec, problem, settings(), results());
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::rescue(const Exec& exec, const ProblemRef<T>& given) {
  const char* call = "BatchedSparseLU::rescue";
  const Problem<T> problem = batch_.checked(call, given);
  if (!factored_) throw_invalid(call, "factor and solve must be called first");
  require_apart(call, Footprint("x", given.x), Footprint("b", given.b),
                ": where x is b, the solve has overwritten the right-hand sides");
  solve_flagged(exec, problem);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::solve_once(const Exec& exec, const ProblemRef<T>& given,
                                         const SparseLuOptions& options) {
  const char* call = "solve_sparse";
  Problem<T> problem = batch_.checked(call, given);
  analyse(exec, given.values, options);
  // A rescue reads b again.
  Buffer<T, Exec> kept;
  if (problem.b.data == problem.x.data) {
    const std::int64_t rows = batch_.first_rows.back();
    kept = contiguous_copy(exec, problem.b, batch_.stacked ? 1 : batch_.systems, rows,
                           problem.columns);
    problem.b = Operand<const T>{kept.data(), batch_.stacked ? 0 : rows * problem.columns, 1, rows};
  }
  factor(exec, given.values);
  engine_->solve(exec, problem, settings(), results());
  solve_flagged(exec, problem);
  throw_on_failure(exec, call);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::throw_on_failure(const Exec& exec, const char* call) const {
  throw_unless_ok(exec, as_input<1>(statuses_), call);
}

template <class T, class Exec, class Tuning>
MemoryUse Driver<T, Exec, Tuning>::memory_use() const {
  MemoryUse bytes = engine_ ? engine_->memory_use() : MemoryUse{};
  for (const std::int64_t size : {sizeof(Status), sizeof(Real), sizeof(int)}) {
    bytes.total += allocated_bytes(batch_.systems * size);
  }
  return bytes;
}

// A batch with no systems has its pattern analysed as if it held ones.
template <class T, class Exec, class Tuning>
Analysis Driver<T, Exec, Tuning>::analyse_system(const Exec& exec, Operand<const T> values,
                                                 int system, const SparseLuOptions& options) const {
  const Region region("spikelet::sparse_lu::choose_pivots");
  const auto& pattern = batch_.patterns[batch_.pattern_of(system)];
  const Place place = batch_.place(system);
  std::vector<std::complex<double>> host(pattern->entries(), 1.0);
  if (system < batch_.systems) {
    values.data += (system * values.system_stride) + (place.first_entry * values.stride);
    Buffer<T, Exec> own;
    if (values.stride != 1) own = contiguous_copy(exec, values, 1, pattern->entries(), 1);
    const T* entries = values.stride == 1 ? values.data : own.data();
    std::ranges::transform(download(exec, entries, pattern->entries()), host.begin(),
                           [](const T& value) {
                             return std::complex<double>(real_part(value), imaginary_part(value));
                           });
  }
  std::span<const int> permutation(options.permutation);
  if (!permutation.empty()) permutation = permutation.subspan(place.first_row, pattern->size());
  return lu::analyse(pattern, host, options, permutation, system);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::solve_flagged(const Exec& exec, const Problem<T>& problem) {
  const Region region("spikelet::sparse_lu::rescue");
  // Sparse factors first; partial pivoting for what is left.
  for (const double threshold : {0.1, 1.0}) {
    SparseLuOptions options = options_;
    options.pivot_threshold = threshold;
    const std::vector<Status> statuses = download(exec, statuses_.data(), batch_.systems);
    std::vector<Analysis> analyses;
    std::vector<PlannedSystem> flagged;
    for (int system = 0; system < batch_.systems; ++system) {
      if (statuses[system] == Status::ok || statuses[system] == Status::singular) continue;
      flagged.push_back({batch_.place(system), static_cast<int>(analyses.size())});
      analyses.push_back(analyse_system(exec, problem.values, system, options));
    }
    if (flagged.empty()) return;
    const SupernodalEngine<T, Exec, TableOf<Tuning, TuningFor<T, Exec>>> engine(exec, analyses,
                                                                                flagged);
    engine.factor(exec, problem.values, results());
    engine.solve(exec, problem, settings(), results());
    exec.fence("spikelet::sparse_lu::rescue");
  }
}

}  // namespace spikelet::detail::lu

namespace spikelet::detail {

#define SPIKELET_SPARSE_LU_CONSTRUCTOR(prefix, T, Exec, Offset)                                 \
  prefix template lu::Driver<T, Exec>::Driver(const Exec&, const lu::PatternRefs<int, Offset>&, \
                                              const lu::ValuesRef<T>&);
#define SPIKELET_SPARSE_LU_INSTANCES(prefix, T, Exec)  \
  prefix template class lu::Driver<T, Exec>;           \
  SPIKELET_SPARSE_LU_CONSTRUCTOR(prefix, T, Exec, int) \
  SPIKELET_SPARSE_LU_CONSTRUCTOR(prefix, T, Exec, std::size_t)
SPIKELET_EACH_SCALAR_AND_SPACE(SPARSE_LU)

}  // namespace spikelet::detail
