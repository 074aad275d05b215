// Checks a call's arguments, and runs what `choose_algorithm` picks.
#pragma once

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/compiled.hpp>
#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/common/tally.hpp>
#include <spikelet/detail/tridiagonal/arguments.hpp>
#include <spikelet/detail/tridiagonal/choice.hpp>
#include <spikelet/detail/tridiagonal/levels.hpp>
#include <spikelet/detail/tridiagonal/shares.hpp>
#include <spikelet/detail/tridiagonal/single_launch/solver.hpp>
#include <spikelet/detail/tridiagonal/single_row.hpp>
#include <spikelet/detail/tridiagonal/sweep/sweep.hpp>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <type_traits>

namespace spikelet::detail::tridiagonal {

/// A slab is a run of the rows of each system. Its corners couple to unknowns outside it.
enum class Part : std::uint8_t { whole, slab };

/// Owns the statuses and the workspace for problems of one shape and options, in any layout.
template <class T, class Exec, class Tuning = DefaultTuning>
class Driver {
 public:
  /// Errors start with `call`, which must outlive the driver.
  Driver(const Exec& exec, std::string_view call, TridiagonalShape shape,
         const TridiagonalOptions& options, Part part = Part::whole);

  /// For `Part::whole`; the next three are for `Part::slab`.
  void solve(const Exec& exec, const Arguments<T>& arguments) const;

  /// Reduces each system to `interfaces[system]` and `profiles[system]`, unless it has no rows.
  /// The arguments are not transposed. Returns the slab, for `finish`.
  Problem<T> reduce(const Exec& exec, const Arguments<T>& arguments, SlabPosition position,
                    InterfaceRows<T>* interfaces, Profile<RealOf<T>>* profiles) const;

  /// Solves the slab that was last reduced, given `values[system]` and the profiles of the whole
  /// systems. The statuses cover its own rows.
  void finish(const Exec& exec, const Problem<T>& slab, const InterfaceValues<T>* values,
              Profile<RealOf<T>>* profiles) const;

  /// The same from the interfaces of all slabs. `top.statuses` cover the top and this slab.
  void finish_share(const Exec& exec, const Problem<T>& slab, const SharesKernel<T>& top) const;

  /// Fences.
  void throw_on_failure(const Exec& exec) const;

  TridiagonalShape shape() const { return shape_; }
  const Buffer<Status, Exec>& statuses() const { return statuses_; }
  std::size_t bytes() const;

 private:
  Problem<T> checked_problem(const Arguments<T>& arguments, SlabPosition position) const;
  void run(const Exec& exec, const Problem<T>& problem, Above<T> top) const;

  std::string_view call_;
  TridiagonalShape shape_;
  TridiagonalOptions options_;
  Part part_;
  Buffer<Status, Exec> statuses_;
  SingleLaunchSolver<T, Exec> single_launch_;
  Buffer<T, Exec> levels_;
  Buffer<Profile<RealOf<T>>, Exec> profiles_;
  Buffer<Residual<RealOf<T>>, Exec> residuals_;
};

template <class T, class Exec, class Tuning>
Driver<T, Exec, Tuning>::Driver(const Exec& exec, std::string_view call, TridiagonalShape shape,
                                const TridiagonalOptions& options, Part part)
    : call_(call), shape_(shape), options_(options), part_(part) {
  constexpr std::int64_t most_values = std::int64_t{1} << 48;
  require_range(call, "axis", options.axis, 0, 2);
  require_range(call, "rows", shape.rows, 0, most_values);
  require_range(call, "systems", shape.systems, 0, most_values / (shape.rows > 0 ? shape.rows : 1));

  const Region region("spikelet::tridiagonal::allocate");
  const bool checked = measures_residual(options);
  const Traits known{needs_general_leaf(shape.rows, checked, options.periodic), options.periodic,
                     part == Part::slab};
  const WorkspaceSize size = size_workspace<TableOf<Tuning, TuningFor<Exec, T>>>(
      shape, known, {exec.concurrency(), is_device<Exec>});
  statuses_ = Buffer<Status, Exec>(Kokkos::view_alloc(exec, "spikelet::tridiagonal::statuses"),
                                   shape.systems);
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
  run(exec, checked_problem(arguments, {}), {});
}

template <class T, class Exec, class Tuning>
Problem<T> Driver<T, Exec, Tuning>::reduce(const Exec& exec, const Arguments<T>& arguments,
                                           SlabPosition position, InterfaceRows<T>* interfaces,
                                           Profile<RealOf<T>>* profiles) const {
  const Problem<T> slab = checked_problem(arguments, position);
  run(exec, slab,
      {.interfaces = {reinterpret_cast<T*>(interfaces), interface_words, 1}, .profiles = profiles});
  return slab;
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::finish(const Exec& exec, const Problem<T>& slab,
                                     const InterfaceValues<T>* values,
                                     Profile<RealOf<T>>* profiles) const {
  run(exec, slab,
      {.values = {reinterpret_cast<const T*>(values), value_words, 1}, .profiles = profiles});
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::finish_share(const Exec& exec, const Problem<T>& slab,
                                           const SharesKernel<T>& top) const {
  const Region region("spikelet::tridiagonal::finish_share");
  launch_range("spikelet::mpi::solve_top", exec, shape_.systems, top);
  finish(exec, slab, top.values, top.profiles);
  launch_range("spikelet::mpi::statuses", exec, shape_.systems,
               WorsenKernel{top.statuses, statuses_.data()});
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::throw_on_failure(const Exec& exec) const {
  throw_unless_ok(exec, as_input<1>(statuses_), call_);
}

template <class T, class Exec, class Tuning>
std::size_t Driver<T, Exec, Tuning>::bytes() const {
  return (statuses_.size() * sizeof(Status)) + (levels_.size() * sizeof(T)) +
         (profiles_.size() * sizeof(Profile<RealOf<T>>)) +
         (residuals_.size() * sizeof(Residual<RealOf<T>>)) + single_launch_.bytes();
}

template <class T, class Exec, class Tuning>
Problem<T> Driver<T, Exec, Tuning>::checked_problem(const Arguments<T>& arguments,
                                                    SlabPosition position) const {
  const TridiagonalShape given = shape_of(call_, arguments.x, options_.axis);
  require_extent(call_, "x", "rows", given.rows, shape_.rows);
  require_extent(call_, "x", "systems", given.systems, shape_.systems);
  return make_problem(call_, arguments, options_, position);
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::run(const Exec& exec, const Problem<T>& problem, Above<T> top) const {
  using Steps = TableOf<Tuning, TuningFor<Exec, T>>;
  const Traits traits{needs_general_leaf(problem.rows(), problem.checked, problem.has_upper_corner),
                      options_.periodic, part_ == Part::slab, problem.shares_matrix(),
                      problem.is_interleaved()};
  const Choice choice = choose_algorithm<Steps>(problem.rows(), problem.batch, traits,
                                                {exec.concurrency(), is_device<Exec>});
  if (choice.workspace.places > static_cast<std::int64_t>(profiles_.size()) ||
      choice.workspace.segments > single_launch_.segments()) {
    throw std::logic_error(
        "spikelet::tridiagonal: the workspace was made for another kind of device");
  }
  switch (choice.algorithm) {
    case Algorithm::none: break;
    case Algorithm::sweep:
      if constexpr (!std::is_void_v<typename Steps::Sweep>) {
        const Region region("spikelet::tridiagonal::sweep");
        launch_sweep<typename Steps::Sweep>(exec, problem, choice.levels[0].grid, statuses_.data());
      }
      break;
    case Algorithm::single_launch:
      if constexpr (!std::is_void_v<typename Steps::SingleLaunch>) {
        const Region region("spikelet::tridiagonal::single_launch");
        single_launch_.template solve<typename Steps::SingleLaunch>(exec, problem,
                                                                    statuses_.data());
      }
      break;
    case Algorithm::single_row: {
      const Region region("spikelet::tridiagonal::single_row");
      launch_range("spikelet::tridiagonal::single_row", exec, shape_.systems,
                   SingleRowKernel<T>{problem, top, statuses_.data()});
      break;
    }
    case Algorithm::levels: {
      const Region region("spikelet::tridiagonal::levels");
      const bool judged_last = problem.checked && choice.depth > 1 && !top.takes_interfaces();
      const Outcome<T> outcome{statuses_.data(), judged_last ? residuals_.data() : nullptr};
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
