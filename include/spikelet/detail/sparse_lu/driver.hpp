// Picks an engine, holds the results, and analyses flagged systems again.
#pragma once

#include <spikelet/detail/sparse_lu/one_pattern/engine.hpp>
#include <spikelet/detail/sparse_lu/supernodal/engine.hpp>
#include <spikelet/detail/sparse_lu/tuning.hpp>
#include <spikelet/sparse_lu/arguments.hpp>

#include <algorithm>
#include <complex>
#include <memory>
#include <utility>
#include <vector>

namespace spikelet::detail::lu {

/// Copies a caller's view to contiguous memory: `length` items of each column of each system.
template <class T>
struct CopyOperand {
  Operand<const T> from;
  std::int64_t length;
  std::int64_t columns;
  T* to;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const std::int64_t line = i / length;
    to[i] = from.data[(line / columns * from.system_stride) +
                      (line % columns * from.column_stride) + (i % length * from.stride)];
  }
};

inline void check_options(const Batch& batch, const SparseLuOptions& options) {
  const char* call = "BatchedSparseLU";
  require_range(call, "representative", options.representative, 0,
                batch.has_one_pattern() ? std::max(0, batch.systems - 1) : 0);
  require_range(call, "max_refinement_steps", options.max_refinement_steps, 0, 1000);
  if (!is_finite(options.pivot_threshold) || options.pivot_threshold < 0 ||
      options.pivot_threshold > 1) {
    throw_invalid(call, "pivot_threshold is " + std::to_string(options.pivot_threshold) +
                            ", but must be from 0 to 1");
  }
  if (!options.permutation.empty()) {
    require_extent(call, "permutation", "items", options.permutation.size(),
                   batch.first_rows.back());
  }
  if (options.engine == LuEngine::one_pattern) {
    require_extent(call, "a batch for the one-pattern engine", "patterns", batch.patterns.size(),
                   1);
  }
}

template <class T, class Exec, class Tuning = TuningFor<T, Exec>>
class Solver {
  using Real = RealOf<T>;
  using Interleaving = OnePatternEngine<T, Exec, Tuning>;

 public:
  Solver(const Exec& exec, Batch batch)
      : batch_(std::move(batch)),
        statuses_(zeros<Status>(exec, "spikelet::sparse_lu::status")),
        backward_errors_(zeros<Real>(exec, "spikelet::sparse_lu::backward_error")),
        replaced_pivots_(zeros<int>(exec, "spikelet::sparse_lu::replaced_pivots")) {}

  void analyse(const Exec& exec, const Operand<const T>& values, const SparseLuOptions& options) {
    check_options(batch_, options);
    std::vector<Analysis> analyses;
    for (int pattern = 0; pattern < std::ssize(batch_.patterns); ++pattern) {
      const int system = pattern + static_cast<int>(options.representative);
      analyses.push_back(analyse_system(exec, values, system, options));
    }
    options_ = options;
    // The old factors go first, so that a batch which fills the device can be analysed again.
    factored_ = false;
    engine_.reset();
    engine_ = interleave(exec, analyses, options.engine);
    chosen_ = engine_ ? LuEngine::one_pattern : LuEngine::supernodal;
    if (!engine_) {
      std::vector<Member> members(batch_.systems);
      for (int i = 0; i < batch_.systems; ++i) members[i] = {batch_.place(i), batch_.pattern_of(i)};
      engine_ = std::make_unique<SupernodalEngine<T, Exec, Tuning>>(exec, analyses, members);
    }
  }

  void factor(const Exec& exec, const Operand<const T>& values) {
    if (!engine_) throw_invalid("BatchedSparseLU::factor", "the last analysis failed");
    engine_->factor(exec, values, results());
    factored_ = true;
  }

  void solve(const Exec& exec, const Problem<T>& problem) {
    if (!factored_) throw_invalid("BatchedSparseLU::solve", "factor must be called first");
    engine_->solve(exec, problem, settings(), results());
  }

  void rescue(const Exec& exec, const Problem<T>& problem) {
    if (!factored_)
      throw_invalid("BatchedSparseLU::rescue", "factor and solve must be called first");
    if (problem.b.data == problem.x.data && batch_.first_rows.back() * problem.columns > 0 &&
        batch_.systems > 0) {
      throw_invalid("BatchedSparseLU::rescue",
                    "x is b, so the solve has overwritten the right-hand sides");
    }
    // Sparse factors first; partial pivoting for what is left.
    for (const double threshold : {0.1, 1.0}) {
      SparseLuOptions options = options_;
      options.pivot_threshold = threshold;
      const std::vector<Status> statuses = download(exec, statuses_.data(), batch_.systems);
      std::vector<Analysis> analyses;
      std::vector<Member> members;
      for (int system = 0; system < batch_.systems; ++system) {
        if (statuses[system] == Status::ok || statuses[system] == Status::singular) continue;
        members.push_back({batch_.place(system), static_cast<int>(analyses.size())});
        analyses.push_back(analyse_system(exec, problem.values, system, options));
      }
      if (members.empty()) return;
      const SupernodalEngine<T, Exec, Tuning> engine(exec, analyses, members);
      engine.factor(exec, problem.values, results());
      engine.solve(exec, problem, settings(), results());
      exec.fence("spikelet::sparse_lu::rescue");
    }
  }

  void solve_once(const Exec& exec, Problem<T> problem, const SparseLuOptions& options) {
    analyse(exec, problem.values, options);
    Buffer<T, Exec> kept;
    if (problem.b.data == problem.x.data) {
      const std::int64_t rows = batch_.first_rows.back();
      kept = copy(exec, problem.b, batch_.stacked ? 1 : batch_.systems, rows, problem.columns);
      problem.b = {kept.data(), batch_.stacked ? 0 : rows * problem.columns, 1, rows};
    }
    factor(exec, problem.values);
    solve(exec, problem);
    rescue(exec, problem);
  }

  const Batch& batch() const { return batch_; }
  const Buffer<Status, Exec>& status() const { return statuses_; }
  const Buffer<Real, Exec>& backward_error() const { return backward_errors_; }
  const Buffer<int, Exec>& replaced_pivots() const { return replaced_pivots_; }
  LuEngine engine() const { return chosen_; }
  const SparseLuOptions& options() const { return options_; }

  Footprint footprint() const {
    Footprint footprint = engine_ ? engine_->footprint() : Footprint{};
    for (const std::int64_t size : {sizeof(Status), sizeof(Real), sizeof(int)}) {
      footprint.total += allocated_bytes(batch_.systems * size);
    }
    return footprint;
  }

 private:
  // Null where the supernodal engine is to be taken. A few systems may not pay for a schedule.
  std::unique_ptr<Interleaving> interleave(const Exec& exec, const std::vector<Analysis>& analyses,
                                           LuEngine choice) const {
    const bool suits = choice == LuEngine::automatic && batch_.has_one_pattern() &&
                       batch_.systems >= fewest_interleaved_systems &&
                       analyses[0].multiplications() <= most_interleaved_multiplications;
    if (!suits && choice != LuEngine::one_pattern) return nullptr;
    const TilePlan plan = plan_tiles(analyses[0], Tuning::run);
    auto engine = std::make_unique<Interleaving>(analyses[0], plan, batch_.systems);
    const Footprint bytes = engine->footprint();
    const std::int64_t vector = batch_.first_rows.back() * batch_.systems * std::int64_t{sizeof(T)};
    if (suits && bytes.total > (2 * bytes.factors) + (most_vectors * vector) + small_bytes) {
      return nullptr;
    }
    engine->allocate(exec);
    return engine;
  }

  template <class Item>
  Buffer<Item, Exec> zeros(const Exec& exec, const std::string& label) const {
    return Buffer<Item, Exec>(Kokkos::view_alloc(exec, label), batch_.systems);
  }

  SolveSettings settings() const {
    return {options_.max_refinement_steps, options_.check_condition};
  }

  Results<Real> results() const {
    return {statuses_.data(), backward_errors_.data(), replaced_pivots_.data()};
  }

  static Buffer<T, Exec> copy(const Exec& exec, const Operand<const T>& from, std::int64_t systems,
                              std::int64_t length, std::int64_t columns) {
    const std::int64_t count = systems * length * columns;
    auto to = allocate<T>(exec, "spikelet::sparse_lu::copy", count);
    launch_range("spikelet::sparse_lu::copy", exec, count,
                 CopyOperand<T>{from, length, columns, to.data()});
    return to;
  }

  // A batch with no systems has its pattern analysed as if it held ones.
  Analysis analyse_system(const Exec& exec, Operand<const T> values, int system,
                          const SparseLuOptions& options) const {
    const auto& pattern = batch_.patterns[batch_.pattern_of(system)];
    const Place place = batch_.place(system);
    std::vector<std::complex<double>> host(pattern->entries(), 1.0);
    if (system < batch_.systems) {
      values.data += (system * values.system_stride) + (place.first_entry * values.stride);
      Buffer<T, Exec> own;
      if (values.stride != 1) own = copy(exec, values, 1, pattern->entries(), 1);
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

  Batch batch_;
  SparseLuOptions options_;
  LuEngine chosen_ = LuEngine::supernodal;
  Buffer<Status, Exec> statuses_;
  Buffer<Real, Exec> backward_errors_;
  Buffer<int, Exec> replaced_pivots_;
  std::unique_ptr<Engine<T, Exec>> engine_;
  bool factored_ = false;
};

}  // namespace spikelet::detail::lu
