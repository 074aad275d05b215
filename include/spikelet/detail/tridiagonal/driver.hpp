// Checks a call's arguments, and runs what `choose_algorithm` picks.
#pragma once

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/compiled.hpp>
#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/tridiagonal/call/arguments.hpp>
#include <spikelet/detail/tridiagonal/call/last_call.hpp>
#include <spikelet/detail/tridiagonal/call/status_book.hpp>
#include <spikelet/detail/tridiagonal/choice.hpp>
#include <spikelet/detail/tridiagonal/factored/band_factor.hpp>
#include <spikelet/detail/tridiagonal/factored/band_on_host.hpp>
#include <spikelet/detail/tridiagonal/factored/column_kernel.hpp>
#include <spikelet/detail/tridiagonal/factored/kept_matrix.hpp>
#include <spikelet/detail/tridiagonal/levels.hpp>
#include <spikelet/detail/tridiagonal/shares.hpp>
#include <spikelet/detail/tridiagonal/single_launch/solver.hpp>
#include <spikelet/detail/tridiagonal/single_row.hpp>
#include <spikelet/detail/tridiagonal/sweep/parts.hpp>
#include <spikelet/detail/tridiagonal/sweep/sweep.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace spikelet::detail::tridiagonal {

/// A slab is a run of the rows of each system. Its corners couple to unknowns outside it.
enum class Part : std::uint8_t { whole, slab };

/// Owns the statuses and the workspace for problems of one shape and options, in any layout.
template <class T, class Exec, class Tuning = DefaultTuning>
class Driver {
 public:
  using Book = std::shared_ptr<StatusBook<Exec>>;

  /// Errors start with `call`, which must outlive the driver. It may share another's statuses.
  Driver(const Exec& exec, std::string_view call, TridiagonalShape shape,
         const TridiagonalOptions& options, Part part = Part::whole, Book book = nullptr);

  /// For `Part::whole`, as are the next two. A driver takes either this call or those.
  void solve(const Exec& exec, const Arguments<T>& arguments) const;

  /// Copies the diagonals, and stores the factors of a matrix that all systems share. The first
  /// call allocates, and later ones need the same extents. Of `x` it takes only the extents.
  void factor(const Exec& exec, const Arguments<T>& arguments);

  /// Takes the diagonals from the last `factor`.
  void solve_factored(const Exec& exec, Arguments<T> arguments) const;

  /// Reduces each system to `interfaces[system]` and `profiles[system]`, unless it has no rows.
  /// The arguments are not transposed. Returns the slab, for `finish`.
  Problem<T> reduce(const Exec& exec, const Arguments<T>& arguments, SlabPosition position,
                    InterfaceRows<T>* interfaces, Profile<RealOf<T>>* profiles) const;

  /// Solves the slab that was last reduced, given `values[system]` and the profiles of the whole
  /// systems. The statuses cover its own rows.
  void finish(const Exec& exec, const Problem<T>& slab, const InterfaceValues<T>* values,
              Profile<RealOf<T>>* profiles) const;

  /// For the top of systems that span slabs.
  static void solve_tops(const Exec& exec, std::int64_t systems, const SharesKernel<T>& tops);

  std::string_view call() const { return call_; }
  TridiagonalShape shape() const { return shape_; }
  const Book& book() const { return book_; }
  auto statuses() const { return book_->statuses(); }
  /// Without the book's.
  std::size_t bytes() const;

 private:
  /// The matrix and its transpose, and for complex types its conjugate transpose.
  static constexpr int ops = is_complex<T> ? 3 : 2;

  /// All that a solve works out before it launches.
  struct Plan {
    Axes axes;
    Task<T> task;
    StreamChoice streamed;
    Choice choice;  ///< unless it is streamed
  };

  std::int64_t factor_words() const { return StoredBand<T, 2>::count_words(shape_.rows); }
  Axes checked_axes(const Arguments<T>& arguments) const;
  FactorWord* stored(Op op) const;
  Plan make_plan(const Exec& exec, const Arguments<T>& arguments) const;
  Choice choose(const Exec& exec, const Problem<T>& problem) const;
  void stream(const Exec& exec, Op op) const;
  void run(const Exec& exec, const Problem<T>& problem, const Choice& choice, Above<T> top,
           Status* statuses) const;

  std::string_view call_;
  TridiagonalShape shape_;
  TridiagonalOptions options_;
  Part part_;
  Book book_;
  KeptMatrix<T, Exec> matrix_;
  Buffer<FactorWord, Exec> factors_;
  SingleLaunchSolver<T, Exec> single_launch_;
  Buffer<T, Exec> levels_;
  Buffer<Profile<RealOf<T>>, Exec> profiles_;
  Buffer<Residual<RealOf<T>>, Exec> residuals_;
  mutable LastCall<T> last_call_;
  mutable Plan plan_;  ///< that of the last call
};

template <class T, class Exec, class Tuning>
Driver<T, Exec, Tuning>::Driver(const Exec& exec, std::string_view call, TridiagonalShape shape,
                                const TridiagonalOptions& options, Part part, Book book)
    : call_(call), shape_(shape), options_(options), part_(part), book_(std::move(book)) {
  using Steps = TableOf<Tuning, TuningFor<Exec, T>>;
  constexpr std::int64_t most_values = std::int64_t{1} << 48;
  require_range(call, "axis", options.axis, 0, most_axes - 1);
  require_range(call, "shared_axis", options.shared_axis, -1, most_axes - 1);
  require_range(call, "rows", shape.rows, 0, most_values);
  require_range(call, "systems", shape.systems, 0, most_values / (shape.rows > 0 ? shape.rows : 1));
  require_range(call, "pinned_row", options.pinned_row, -1, shape.rows - 1);

  const Region region("spikelet::tridiagonal::allocate");
  const bool checked = measures_residual(options);
  const Traits known{
      .general = options.reproducible || needs_general_leaf(shape.rows, checked, options.periodic),
      .periodic = options.periodic,
      .slab = part == Part::slab,
      .reproducible = options.reproducible};
  const WorkspaceSize size =
      size_workspace<Steps>(shape, known, {exec.concurrency(), is_device<Exec>});
  if (!book_)
    book_ = std::make_shared<StatusBook<Exec>>(exec, shape.systems, options.accumulate_status);
  if (part == Part::whole && allows_factors(options, shape.rows) && pays_to_store<Steps>(shape)) {
    factors_ = allocate<FactorWord>(exec, "spikelet::tridiagonal::factors", factor_words());
  }
  if (size.segments > 0) {
    single_launch_ = SingleLaunchSolver<T, Exec>(exec, shape.systems, size.segments);
  }
  if (size.places == 0) return;
  levels_ = allocate<T>(exec, "spikelet::tridiagonal::levels", size.places * place_words);
  profiles_ = allocate<Profile<RealOf<T>>>(exec, "spikelet::tridiagonal::profiles", size.places);
  if (!checked) return;
  residuals_ =
      allocate<Residual<RealOf<T>>>(exec, "spikelet::tridiagonal::residuals", shape.systems);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::solve(const Exec& exec, const Arguments<T>& arguments) const {
  const int concurrency = exec.concurrency();
  if (last_call_.is_repeated_by(arguments, concurrency)) {
    point_at(arguments, plan_.task.problem);
  } else {
    plan_ = make_plan(exec, arguments);
    last_call_ = LastCall<T>(arguments, concurrency);
  }
  const Task<T>& task = plan_.task;
  book_->start(plan_.axes);
  if (plan_.axes.systems == 0) return;
  if (plan_.streamed.stream != Stream::none) {
    stream(exec, arguments.op);
    return;
  }
  if (task.layers.count * task.parts == 1 && !task.accumulates && arguments.lengths.rank == 0) {
    run(exec, task.problem, plan_.choice, {}, task.statuses);
    return;
  }
  for (std::int64_t layer = 0; layer < task.layers.count; ++layer) {
    for (int part = 0; part < task.parts; ++part) {
      run(exec, task.layer(layer, part), plan_.choice, {}, book_->spare());
      launch_range("spikelet::tridiagonal::report", exec, task.problem.batch.systems(),
                   ReportKernel<T>{task, shape_.rows > 0 ? book_->spare() : nullptr, layer, part});
    }
  }
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::factor(const Exec& exec, const Arguments<T>& arguments) {
  const Axes axes = checked_axes(arguments);
  const Broadcast to_x(call_, axes, options_.shared_axis);
  to_x.band("lower", arguments.lower);
  to_x.band("diag", arguments.diag);
  to_x.band("upper", arguments.upper);
  const bool is_first = matrix_.is_empty();
  matrix_.keep(exec, call_, arguments);
  if (!matrix_.is_one() || !allows_factors(options_, shape_.rows)) return;
  if (is_first) {
    factors_ = allocate<FactorWord>(exec, "spikelet::tridiagonal::factors", ops * factor_words());
    last_call_ = LastCall<T>();
  }
  for (int op = 0; op < ops; ++op) {
    Problem<T> problem = matrix_.one();
    problem.choose(options_, static_cast<Op>(op));
    launch_band_factor(exec, problem, stored(static_cast<Op>(op)));
  }
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::solve_factored(const Exec& exec, Arguments<T> arguments) const {
  matrix_.lend(arguments);
  solve(exec, arguments);
}

template <class T, class Exec, class Tuning>
Problem<T> Driver<T, Exec, Tuning>::reduce(const Exec& exec, const Arguments<T>& arguments,
                                           SlabPosition position, InterfaceRows<T>* interfaces,
                                           Profile<RealOf<T>>* profiles) const {
  const Axes axes = checked_axes(arguments);
  require_extent(call_, "x", "systems", axes.systems, shape_.systems);
  const Problem<T> slab = make_task(call_, arguments, axes, options_, false, position).problem;
  if (shape_.rows == 0) book_->reset(exec);
  book_->start(axes);
  run(exec, slab, choose(exec, slab),
      {.interfaces = Table<T>::of_records(reinterpret_cast<T*>(interfaces), interface_words),
       .profiles = profiles},
      book_->data());
  return slab;
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::finish(const Exec& exec, const Problem<T>& slab,
                                     const InterfaceValues<T>* values,
                                     Profile<RealOf<T>>* profiles) const {
  run(exec, slab, choose(exec, slab),
      {.values = Table<const T>::of_records(reinterpret_cast<const T*>(values), value_words),
       .profiles = profiles},
      book_->data());
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::solve_tops(const Exec& exec, std::int64_t systems,
                                         const SharesKernel<T>& tops) {
  launch_range("spikelet::mpi::solve_top", exec, systems, tops);
}

template <class T, class Exec, class Tuning>
std::size_t Driver<T, Exec, Tuning>::bytes() const {
  return matrix_.bytes() + (factors_.size() * sizeof(FactorWord)) + (levels_.size() * sizeof(T)) +
         (profiles_.size() * sizeof(Profile<RealOf<T>>)) +
         (residuals_.size() * sizeof(Residual<RealOf<T>>)) + single_launch_.bytes();
}

template <class T, class Exec, class Tuning>
Axes Driver<T, Exec, Tuning>::checked_axes(const Arguments<T>& arguments) const {
  const Axes axes(call_, arguments.x, options_.axis);
  require_extent(call_, "x", "rows", axes.extent[axes.along], shape_.rows);
  if (axes.systems > shape_.systems) {
    throw_invalid(call_, "x has " + std::to_string(axes.systems) + " systems, but needs " +
                             std::to_string(shape_.systems) + " or fewer");
  }
  return axes;
}

template <class T, class Exec, class Tuning>
FactorWord* Driver<T, Exec, Tuning>::stored(Op op) const {
  const int slot = std::min(static_cast<int>(op), ops - 1);
  return factors_.data() + (slot * factor_words());
}

template <class T, class Exec, class Tuning>
typename Driver<T, Exec, Tuning>::Plan Driver<T, Exec, Tuning>::make_plan(
    const Exec& exec, const Arguments<T>& arguments) const {
  using Steps = TableOf<Tuning, TuningFor<Exec, T>>;
  Plan plan;
  plan.axes = checked_axes(arguments);
  if (!matrix_.is_empty()) {
    const Broadcast to_x(call_, plan.axes, options_.shared_axis);
    for (const auto* band : {&arguments.lower, &arguments.diag, &arguments.upper})
      to_x.require_x_to_fit(*band);
  }
  const auto task_by = [&](bool sides) {
    Task<T> task = make_task(call_, arguments, plan.axes, options_, sides);
    task.statuses = book_->data();
    task.accumulates = options_.accumulate_status;
    return task;
  };
  const bool may_stream = allows_factors(options_, shape_.rows);
  const bool by_sides = may_stream && Steps::Streamed::is_for_device;
  plan.task = task_by(by_sides);
  if (plan.axes.systems == 0) return plan;
  if (may_stream) plan.streamed = choose_stream<Steps>(plan.task, factors_.data());
  if (plan.streamed.stream != Stream::none) return plan;
  if (by_sides && plan.task.layers.count > 1) plan.task = task_by(false);
  plan.choice = choose(exec, plan.task.problem);
  return plan;
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::stream(const Exec& exec, Op op) const {
  using Steps = TableOf<Tuning, TuningFor<Exec, T>>;
  using Streamed = typename Steps::Streamed;
  const Task<T>& task = plan_.task;
  const StreamChoice& choice = plan_.streamed;
  switch (choice.stream) {
    case Stream::none: break;
    case Stream::stored: {
      const Region region("spikelet::tridiagonal::substitute");
      const bool is_factored = matrix_.is_one();
      FactorWord* factors = stored(is_factored ? op : Op::plain);
      if (!is_factored) launch_band_factor(exec, task.problem, factors);
      if constexpr (Streamed::is_for_device) {
        launch_stream<Streamed>(exec, task, choice.grid, factors);
      } else {
        launch_band_on_host<Streamed>(exec, task, factors);
      }
      break;
    }
    case Stream::columns:
      if constexpr (!std::is_void_v<typename Steps::Columns>) {
        const Region region("spikelet::tridiagonal::columns");
        launch_columns<typename Steps::Columns>(exec, task, choice.columns);
      }
      break;
    case Stream::eliminated:
      if constexpr (Streamed::is_for_device) {
        const Region region("spikelet::tridiagonal::stream");
        launch_stream<Streamed>(exec, task, choice.grid, nullptr);
      }
      break;
    case Stream::parts:
      if constexpr (!std::is_void_v<typename Steps::Parts>) {
        const Region region("spikelet::tridiagonal::sweep_parts");
        launch_sweep_parts<typename Steps::Parts>(exec, task);
      }
      break;
  }
}

template <class T, class Exec, class Tuning>
Choice Driver<T, Exec, Tuning>::choose(const Exec& exec, const Problem<T>& problem) const {
  using Steps = TableOf<Tuning, TuningFor<Exec, T>>;
  const Traits traits{options_.reproducible || needs_general_leaf(problem.rows(), problem.checked,
                                                                  problem.has_upper_corner),
                      options_.periodic,
                      part_ == Part::slab,
                      problem.shares_matrix(),
                      problem.is_interleaved(),
                      problem.edits.any(),
                      options_.reproducible,
                      shape_.systems};
  Choice choice = choose_algorithm<Steps>(problem.rows(), problem.batch, traits,
                                          {exec.concurrency(), is_device<Exec>});
  if (choice.workspace.places > static_cast<std::int64_t>(profiles_.size()) ||
      choice.workspace.segments > single_launch_.segments()) {
    throw std::logic_error(
        "spikelet::tridiagonal: the workspace was made for another kind of device");
  }
  return choice;
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::run(const Exec& exec, const Problem<T>& problem, const Choice& choice,
                                  Above<T> top, Status* statuses) const {
  using Steps = TableOf<Tuning, TuningFor<Exec, T>>;
  switch (choice.algorithm) {
    case Algorithm::none: break;
    case Algorithm::sweep:
      if constexpr (!std::is_void_v<typename Steps::Sweep>) {
        const Region region("spikelet::tridiagonal::sweep");
        launch_sweep<typename Steps::Sweep>(exec, problem, choice.levels[0].grid, statuses);
      }
      break;
    case Algorithm::single_launch:
      if constexpr (!std::is_void_v<typename Steps::SingleLaunch>) {
        const Region region("spikelet::tridiagonal::single_launch");
        single_launch_.template solve<typename Steps::SingleLaunch>(exec, problem, statuses);
      }
      break;
    case Algorithm::single_row: {
      const Region region("spikelet::tridiagonal::single_row");
      launch_range("spikelet::tridiagonal::single_row", exec, problem.batch.systems(),
                   SingleRowKernel<T>{problem, top, statuses});
      break;
    }
    case Algorithm::levels: {
      const Region region("spikelet::tridiagonal::levels");
      const bool judged_last = problem.checked && choice.depth > 1 && !top.takes_interfaces();
      const Outcome<T> outcome{statuses, judged_last ? residuals_.data() : nullptr};
      Levels<T, Exec, Steps>{exec, choice, levels_.data(), profiles_.data(), top, outcome}.run(
          problem);
      break;
    }
  }
}

}  // namespace spikelet::detail::tridiagonal

namespace spikelet::detail {

#define SPIKELET_TRIDIAGONAL_INSTANCES(prefix, T, Exec) \
  prefix template class tridiagonal::Driver<T, Exec>;
SPIKELET_EACH_SCALAR_AND_SPACE(TRIDIAGONAL)

}  // namespace spikelet::detail
