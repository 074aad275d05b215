// Checks each call, holds the engines and the results, and gives each engine its systems.
#pragma once

#include <spikelet/detail/common/compiled.hpp>
#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/common/tally.hpp>
#include <spikelet/detail/sparse_lu/batch.hpp>
#include <spikelet/detail/sparse_lu/in_kernel/solver.hpp>
#include <spikelet/detail/sparse_lu/inspection/condition.hpp>
#include <spikelet/detail/sparse_lu/inspection/export.hpp>
#include <spikelet/detail/sparse_lu/kernels/bookkeeping.hpp>
#include <spikelet/detail/sparse_lu/pick_engine.hpp>
#include <spikelet/detail/sparse_lu/selector.hpp>

#include <algorithm>
#include <complex>
#include <map>
#include <memory>
#include <set>
#include <vector>

namespace spikelet::detail::lu {

template <class T, class Exec, class Tuning = DefaultTuning>
class Driver {
  using Real = RealOf<T>;
  using AnyEngine = Engine<T, Exec>;

 public:
  /// Copies and checks the patterns; `analyse` or `solve_once` must follow.
  template <class Index, class Offset>
  Driver(const Exec& exec, const PatternRefs<Index, Offset>& patterns, const ValuesRef<T>& values);
  Driver(Driver&&) noexcept;
  Driver& operator=(Driver&&) noexcept;
  ~Driver();

  void analyse(const Exec& exec, const ValuesRef<T>& values, const SparseLuOptions& options);
  void reanalyse(const Exec& exec, const ValuesRef<T>& values, std::int64_t representative);
  void factor(const Exec& exec, const ValuesRef<T>& values, const SubsetRef& subset = {});
  void solve(const Exec& exec, const ProblemRef<T>& given, const SubsetRef& subset = {});
  void factor_and_solve(const Exec& exec, const ProblemRef<T>& given, const SubsetRef& subset = {});
  void rescue(const Exec& exec, const ProblemRef<T>& given, const SubsetRef& subset = {});
  void solve_once(const Exec& exec, const ProblemRef<T>& given, const SparseLuOptions& options);
  void throw_on_failure(const Exec& exec, const char* call) const;

  void reciprocal_condition(const Exec& exec, const ValuesRef<T>& values,
                            const Strided<Real, 1>& conditions);
  void pivot_growth(const Exec& exec, const Strided<Real, 1>& growths) const;
  void log_determinant(const Exec& exec, const Strided<Real, 1>& log_sizes,
                       const Strided<T, 1>& signs) const;
  SparseLuFactors<T> factors(const Exec& exec, std::int64_t system) const;
  InKernelSolver<T, Exec> in_kernel(const Exec& exec) const;

  const Status* subset_status() const { return selector_.status(); }
  const Buffer<Status, Exec>& status() const { return statuses_; }
  const Buffer<Real, Exec>& backward_error() const { return backward_errors_; }
  const Buffer<int, Exec>& replaced_pivots() const { return replaced_pivots_; }
  LuEngine engine() const { return picked_; }
  const SparseLuOptions& options() const { return options_; }
  MemoryUse memory_use() const;

 private:
  Analysis analyse_system(const Exec& exec, Operand<const T> values, int system,
                          const SparseLuOptions& options) const;
  template <class Given>
  auto check_call(const char* call, const Given& given, const SubsetRef& subset) const {
    const auto operands = batch_.checked(call, given);
    selector_.check(call, subset);
    return operands;
  }
  void require_analysis(const char* call) const;
  void require_factors(const char* call) const;
  void note_factored(const SubsetRef& subset);
  void solve_with(const Exec& exec, const AnyEngine& engine, Problem<T> problem,
                  SolveSettings chosen, const Selection& selection, Results<Real> outputs) const;
  void solve_flagged(const Exec& exec, const Problem<T>& problem, const SubsetRef& subset);
  void inspect(const Exec& exec, const Inspection<T>& wanted, const SubsetRef& subset = {}) const;
  void drop_factors(const Exec& exec, const Selection& selection, int rescuer) const {
    launch_range("spikelet::sparse_lu::drop_factors", exec, selection.most,
                 DropFactors{selection, engine_->states, rescuer});
  }

  /// Runs `body(engine, selection)` for each engine that may hold factors of the subset.
  template <class Body>
  void each_engine(const Exec& exec, const SubsetRef& subset, const Body& body) const {
    body(*engine_, selector_.select(exec, subset, has_rescued_ ? 0 : any_rescuer, engine_->states));
    if (!has_rescued_) return;
    for (const auto& [number, engine] : rescuers_) {
      body(*engine, selector_.select(exec, subset, number, engine_->states));
    }
  }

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
  Selector<Exec> selector_;
  ConditionStep<T> condition_{};
  Arena<Exec> condition_memory_;
  Analysis shared_analysis_;  ///< of a batch with one pattern
  std::unique_ptr<AnyEngine> engine_;
  std::map<int, std::unique_ptr<AnyEngine>> rescuers_;  ///< by number, from 1
  bool factored_ = false;
  bool has_rescued_ = false;  ///< since the whole batch was last factored
};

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
          allocate_zeros<int>(exec, "spikelet::sparse_lu::replaced_pivots", batch_.systems)),
      selector_(exec, batch_.systems) {
  condition_.stacked = batch_.stacked;
  condition_memory_.copy(batch_.first_rows, condition_.first_rows);
  condition_memory_.reserve(batch_.first_rows.back() * (batch_.stacked ? 1 : batch_.systems),
                            condition_.probes);
  condition_memory_.reserve(batch_.systems, condition_.estimates);
  condition_memory_.reserve(batch_.systems, condition_.solved.statuses);
  condition_memory_.reserve(batch_.systems, condition_.solved.backward_errors);
  condition_memory_.reserve(batch_.systems, condition_.solved.replaced_pivots);
  condition_memory_.commit(exec, "spikelet::sparse_lu::condition");
}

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
  factored_ = has_rescued_ = false;
  engine_.reset();
  rescuers_.clear();
  engine_ = pick_engine<T, TableOf<Tuning, TuningFor<T, Exec>>>(exec, batch_, analyses, options);
  picked_ = engine_->kind;
  drop_factors(exec, {batch_.systems}, 0);
  if (batch_.has_one_pattern()) shared_analysis_ = std::move(analyses[0]);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::reanalyse(const Exec& exec, const ValuesRef<T>& values,
                                        std::int64_t representative) {
  SparseLuOptions kept = options_;
  kept.representative = representative;
  analyse(exec, values, kept);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::factor(const Exec& exec, const ValuesRef<T>& values,
                                     const SubsetRef& subset) {
  const char* call = "BatchedSparseLU::factor";
  const Operand<const T> checked = check_call(call, values, subset);
  require_analysis(call);
  engine_->factor(exec, checked, selector_.select(exec, subset), results());
  note_factored(subset);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::solve(const Exec& exec, const ProblemRef<T>& given,
                                    const SubsetRef& subset) {
  const char* call = given.has_matrix ? "BatchedSparseLU::solve" : "BatchedSparseLU::substitute";
  const Problem<T> problem = check_call(call, given, subset);
  require_factors(call);
  SolveSettings chosen = settings();
  chosen.has_matrix = given.has_matrix;
  each_engine(exec, subset, [&](const AnyEngine& engine, const Selection& selection) {
    solve_with(exec, engine, problem, chosen, selection, results());
  });
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::factor_and_solve(const Exec& exec, const ProblemRef<T>& given,
                                               const SubsetRef& subset) {
  const char* call = "BatchedSparseLU::factor_and_solve";
  const Problem<T> problem = check_call(call, given, subset);
  require_analysis(call);
  const Selection selection = selector_.select(exec, subset);
  SolveSettings chosen = settings();
  chosen.factors_first = engine_->fuses;
  if (!engine_->fuses) engine_->factor(exec, problem.values, selection, results());
  solve_with(exec, *engine_, problem, chosen, selection, results());
  // Every engine drops them, so that a program does the same on every back end.
  if (!engine_->fuses) drop_factors(exec, selection, 0);
  note_factored(subset);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::rescue(const Exec& exec, const ProblemRef<T>& given,
                                     const SubsetRef& subset) {
  const char* call = "BatchedSparseLU::rescue";
  const Problem<T> problem = check_call(call, given, subset);
  if (!factored_) throw_invalid(call, "factor and solve must be called first");
  require_apart(call, Footprint("x", given.x), Footprint("b", given.b),
                ": where x is b, the solve has overwritten the right-hand sides");
  solve_flagged(exec, problem, subset);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::solve_once(const Exec& exec, const ProblemRef<T>& given,
                                         const SparseLuOptions& options) {
  const char* call = "solve_sparse";
  Problem<T> problem = batch_.checked(call, given);
  SparseLuOptions needed = options;
  if (problem.columns <= 1) needed.max_concurrent_sides = std::min(1, options.max_concurrent_sides);
  analyse(exec, given.values, needed);
  // A rescue reads b again.
  Buffer<T, Exec> kept;
  if (problem.b.data == problem.x.data) {
    const std::int64_t rows = batch_.first_rows.back();
    kept = contiguous_copy(exec, problem.b, batch_.stacked ? 1 : batch_.systems, rows,
                           problem.columns);
    problem.b = Operand<const T>{kept.data(), batch_.stacked ? 0 : rows * problem.columns, 1, rows};
  }
  factor(exec, given.values);
  solve_with(exec, *engine_, problem, settings(), {batch_.systems}, results());
  solve_flagged(exec, problem, {});
  throw_on_failure(exec, call);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::throw_on_failure(const Exec& exec, const char* call) const {
  selector_.throw_if_bad(exec, call);
  throw_unless_ok(exec, as_input<1>(statuses_), call);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::reciprocal_condition(const Exec& exec, const ValuesRef<T>& values,
                                                   const Strided<Real, 1>& conditions) {
  const char* call = "BatchedSparseLU::reciprocal_condition";
  const Operand<const T> checked = batch_.checked(call, values);
  batch_.check_results(call, "condition", conditions);
  require_apart(call, Footprint("condition", conditions), Footprint("values", values.view));
  require_factors(call);
  inspect(exec, Inspection<T>{.norms = conditions, .values = checked});
  ConditionStep<T> step = condition_;
  step.conditions = conditions;
  const std::int64_t stride = batch_.stacked ? 0 : batch_.first_rows.back();
  Problem<T> problem{
      checked, {step.probes, stride, 1, 0}, {step.probes, stride, 1, 0}, 1, Op::plain};
  for (step.solves_done = 0;; ++step.solves_done) {
    launch_groups<typename TableOf<Tuning, TuningFor<T, Exec>>::DiagonalShape>(
        "spikelet::sparse_lu::condition", exec, batch_.systems, 0, step);
    if (step.solves_done == condition_solves) break;
    problem.op = is_gradient(step.solves_done) ? Op::conjugate_transposed : Op::plain;
    each_engine(exec, {}, [&](const AnyEngine& engine, const Selection& selection) {
      engine.solve(exec, problem, {options_.max_refinement_steps, false}, selection, step.solved);
    });
  }
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::pivot_growth(const Exec& exec,
                                           const Strided<Real, 1>& growths) const {
  const char* call = "BatchedSparseLU::pivot_growth";
  batch_.check_results(call, "growth", growths);
  require_factors(call);
  inspect(exec, Inspection<T>{.growths = growths});
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::log_determinant(const Exec& exec, const Strided<Real, 1>& log_sizes,
                                              const Strided<T, 1>& signs) const {
  const char* call = "BatchedSparseLU::log_determinant";
  batch_.check_results(call, "log_size", log_sizes);
  batch_.check_results(call, "sign", signs);
  require_apart(call, Footprint("sign", signs), Footprint("log_size", log_sizes));
  require_factors(call);
  inspect(exec, Inspection<T>{.log_sizes = log_sizes, .signs = signs});
}

// The first pass counts the entries, and the second lists them.
template <class T, class Exec, class Tuning>
SparseLuFactors<T> Driver<T, Exec, Tuning>::factors(const Exec& exec, std::int64_t system) const {
  const char* call = "BatchedSparseLU::factors";
  require_range(call, "system", system, 0, batch_.systems - 1);
  require_factors(call);
  const FactorState state = download(exec, engine_->states + system, 1)[0];
  if (state.status == Status::not_factored && state.rescuer == 0) {
    throw_invalid(call, "system " + std::to_string(system) + " has no factors");
  }
  const std::string label = "spikelet::sparse_lu::copy";
  const int rows = batch_.patterns[batch_.pattern_of(static_cast<int>(system))]->size();
  const auto numbers = upload(exec, label, std::vector<int>{static_cast<int>(system), 0, 0});
  const SubsetRef only{SubsetRef::Kind::list, numbers.data(), sizeof(int), 1, 1};
  const auto placed = allocate<PlacedRow<T>>(exec, label, rows);
  inspect(exec, Inspection<T>{.entry_count = numbers.data() + 1, .rows = placed.data()}, only);
  const int count = download(exec, numbers.data() + 1, 1)[0];
  const auto entries = allocate<FactorEntry<T>>(exec, label, count);
  inspect(exec, Inspection<T>{.entry_count = numbers.data() + 2, .entries = entries.data()}, only);
  return assemble_factors(download(exec, entries.data(), count),
                          download(exec, placed.data(), rows));
}

template <class T, class Exec, class Tuning>
InKernelSolver<T, Exec> Driver<T, Exec, Tuning>::in_kernel(const Exec& exec) const {
  const char* call = "BatchedSparseLU::in_kernel";
  require_extent(call, "the batch", "patterns", batch_.patterns.size(), 1);
  require_analysis(call);
  return {exec, shared_analysis_, settings()};
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::require_analysis(const char* call) const {
  if (!engine_) throw_invalid(call, "the last analysis failed");
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::require_factors(const char* call) const {
  if (!factored_) throw_invalid(call, "factor must be called first");
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::note_factored(const SubsetRef& subset) {
  factored_ = true;
  if (subset.kind == SubsetRef::Kind::all) has_rescued_ = false;
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::inspect(const Exec& exec, const Inspection<T>& wanted,
                                      const SubsetRef& subset) const {
  each_engine(exec, subset, [&](const AnyEngine& engine, const Selection& selection) {
    engine.inspect(exec, wanted, selection);
  });
}

// Where the engine has room, right-hand sides go side by side, in rounds.
template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::solve_with(const Exec& exec, const AnyEngine& engine,
                                         Problem<T> problem, SolveSettings chosen,
                                         const Selection& selection, Results<Real> outputs) const {
  const std::int64_t columns = problem.columns;
  if (columns <= 1 || engine.most_sides == 1)
    return engine.solve(exec, problem, chosen, selection, outputs);
  launch_range("spikelet::sparse_lu::clear_results", exec, selection.most,
               ClearResults<Real>{selection, outputs});
  outputs.merges = true;
  problem.columns = 1;
  for (std::int64_t first = 0; first < columns; first += engine.most_sides) {
    problem.sides = static_cast<int>(std::min<std::int64_t>(engine.most_sides, columns - first));
    Problem<T> round = problem;
    round.b.data += first * problem.b.column_stride;
    round.x.data += first * problem.x.column_stride;
    engine.solve(exec, round, chosen, selection, outputs);
  }
}

template <class T, class Exec, class Tuning>
MemoryUse Driver<T, Exec, Tuning>::memory_use() const {
  MemoryUse bytes = engine_ ? engine_->memory_use : MemoryUse{};
  for (const auto& rescuer : rescuers_) {
    bytes.factors += rescuer.second->memory_use.factors;
    bytes.total += rescuer.second->memory_use.total;
  }
  bytes.total += selector_.bytes() + condition_memory_.bytes();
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
void Driver<T, Exec, Tuning>::solve_flagged(const Exec& exec, const Problem<T>& problem,
                                            const SubsetRef& subset) {
  const Region region("spikelet::sparse_lu::rescue");
  const std::vector<bool> wanted = selector_.members(exec, subset);
  if (subset.kind != SubsetRef::Kind::all) selector_.throw_if_bad(exec, "BatchedSparseLU::rescue");
  // Sparse factors first; partial pivoting for what is left.
  for (const double threshold : {0.1, 1.0}) {
    SparseLuOptions options = options_;
    options.pivot_threshold = threshold;
    const std::vector<Status> statuses = download(exec, statuses_.data(), batch_.systems);
    std::vector<Analysis> analyses;
    std::vector<PlannedSystem> flagged;
    std::vector<int> systems;
    for (int system = 0; system < batch_.systems; ++system) {
      const bool may_help =
          statuses[system] == Status::inaccurate || statuses[system] == Status::not_finite;
      if (!wanted[system] || !may_help) continue;
      flagged.push_back({batch_.place(system), static_cast<int>(analyses.size())});
      systems.push_back(system);
      analyses.push_back(analyse_system(exec, problem.values, system, options));
    }
    if (flagged.empty()) break;
    auto engine = std::make_unique<SupernodalEngine<T, Exec, TableOf<Tuning, TuningFor<T, Exec>>>>(
        exec, analyses, flagged, problem.columns > 1 ? options.max_concurrent_sides : 1);
    const auto list = upload(exec, "spikelet::sparse_lu::rescued", systems);
    const Selection all_its_own{static_cast<int>(systems.size()), list.data()};
    const int number = rescuers_.empty() ? 1 : rescuers_.rbegin()->first + 1;
    const AnyEngine& kept = *(rescuers_[number] = std::move(engine));
    has_rescued_ = true;
    drop_factors(exec, all_its_own, number);
    kept.factor(exec, problem.values, all_its_own, results());
    solve_with(exec, kept, problem, settings(), all_its_own, results());
    exec.fence("spikelet::sparse_lu::rescue");
  }
  if (rescuers_.empty()) return;
  std::set<int> in_use;
  for (const FactorState& state : download(exec, engine_->states, batch_.systems))
    in_use.insert(state.rescuer);
  std::erase_if(rescuers_, [&](const auto& rescuer) { return !in_use.contains(rescuer.first); });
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
