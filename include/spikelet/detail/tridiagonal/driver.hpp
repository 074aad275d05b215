// The levels of a solve: up from the rows to the top pair, and down again.
#pragma once

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/tridiagonal/plan.hpp>
#include <spikelet/detail/tridiagonal/single_launch/launch.hpp>
#include <spikelet/detail/tridiagonal/single_row.hpp>
#include <spikelet/detail/tridiagonal/spike/kernel.hpp>
#include <spikelet/detail/tridiagonal/spike/quick_kernel.hpp>
#include <spikelet/detail/tridiagonal/sweep/sweep.hpp>
#include <spikelet/detail/tridiagonal/tuning.hpp>

#include <cstddef>
#include <cstdint>
#include <stdexcept>

namespace spikelet::detail::tridiagonal {

/// Owns the statuses and the workspace for problems of one shape, in any layout.
template <class Exec, class T, class Tuning = TuningFor<Exec, T>>
class Driver {
  using Upper = typename Tuning::Upper;

 public:
  Driver(const Exec& exec, TridiagonalShape shape)
      : statuses_(Kokkos::view_alloc(exec, "spikelet::tridiagonal::statuses"), shape.systems),
        one_launch_(exec, shape) {
    const std::int64_t places = most_places<Tuning>(shape, exec.concurrency());
    if (places == 0) return;
    levels_ = allocate<T>(exec, "spikelet::tridiagonal::levels", places * place_words);
    profiles_ = allocate<Profile<RealOf<T>>>(exec, "spikelet::tridiagonal::profiles", places);
    residuals_ =
        allocate<Residual<RealOf<T>>>(exec, "spikelet::tridiagonal::residuals", shape.systems);
  }

  void solve(const Exec& exec, const Problem<T>& problem) const {
    if (sweep<typename Tuning::Sweep>(exec, problem, statuses_.data())) return;
    if (!one_launch_.solve(exec, problem, statuses_.data())) run(exec, problem, {});
  }

  /// Reduces each system of an open slab, whose corners couple to unknowns outside it, to
  /// `pairs[system]` and `profiles[system]`. The problem is not transposed. No rows give no pairs.
  void reduce(const Exec& exec, const Problem<T>& slab, Pair<T>* pairs,
              Profile<RealOf<T>>* profiles) const {
    run(exec, slab, {.pairs = {reinterpret_cast<T*>(pairs), pair_words, 1}, .profiles = profiles});
  }

  /// Solves the slab that was last reduced, given `ends[system]` and the profiles of the whole
  /// systems. The statuses cover its own rows.
  void finish(const Exec& exec, const Problem<T>& slab, const Ends<T>* ends,
              Profile<RealOf<T>>* profiles) const {
    run(exec, slab,
        {.ends = {reinterpret_cast<const T*>(ends), ends_words, 1}, .profiles = profiles});
  }

  const Buffer<Status, Exec>& statuses() const { return statuses_; }

  std::size_t bytes() const {
    return (statuses_.size() * sizeof(Status)) + (levels_.size() * sizeof(T)) +
           (profiles_.size() * sizeof(Profile<RealOf<T>>)) +
           (residuals_.size() * sizeof(Residual<RealOf<T>>)) + one_launch_.bytes();
  }

 private:
  static constexpr int place_words = pair_words + ends_words;

  void run(const Exec& exec, const Problem<T>& problem, Above<T> top) const {
    const TridiagonalShape shape{problem.rows(), problem.batch.systems()};
    if (shape.rows == 0 || shape.systems == 0) return;
    if (shape.rows == 1) {
      launch_range("spikelet::tridiagonal::single_row", exec, shape.systems,
                   SingleRowKernel<T>{problem, top, statuses_.data()});
      return;
    }
    const Plan plan = make_plan<Tuning>(
        shape.rows, problem.batch,
        {problem.needs_general_leaf(), problem.shares_matrix(), problem.is_interleaved()},
        exec.concurrency());
    if (plan.places > static_cast<std::int64_t>(profiles_.size())) {
      throw std::logic_error("spikelet::tridiagonal: the workspace was made for another shape");
    }
    const bool judged_last = problem.checked && plan.depth > 1 && !top.takes_pairs();
    const Outcome<T> outcome{statuses_.data(), judged_last ? residuals_.data() : nullptr};
    with_step<Tuning>(plan.row_step, [&]<class Step>(Step) {
      run_level<Step>(exec, make_leaf<typename Step::Leaf>(problem), plan, 0, top, outcome);
    });
    if (judged_last) {
      launch_range("spikelet::tridiagonal::judge", exec, shape.systems, JudgeKernel<T>{outcome});
    }
  }

  /// Runs a level and those above it.
  template <class Step>
  void run_level(const Exec& exec, const typename Step::Leaf& leaf, const Plan& plan, int index,
                 Above<T> top, Outcome<T> outcome) const {
    const Level& level = plan.levels[index];
    if (index + 1 == plan.depth) {
      launch<Step>(exec, leaf, level.grid, top, outcome);
      return;
    }
    const std::int64_t places = level.places();
    T* words = levels_.data() + (level.first_place * place_words);
    const Link<T> link{{words, 1, places},
                       {words + (places * pair_words), 1, places},
                       profiles_.data() + level.first_place};
    if (!top.gives_ends()) {
      launch<Step>(exec, leaf, level.grid, {.pairs = link.pairs, .profiles = link.profiles},
                   outcome);
    }
    run_level<Upper>(exec, make_leaf<typename Upper::Leaf>(link, level.grid.segments), plan,
                     index + 1, top, outcome);
    if (!top.takes_pairs()) {
      launch<Step>(exec, leaf, level.grid,
                   {.ends = {link.ends.data, 1, places}, .profiles = link.profiles}, outcome);
    }
  }

  template <class Step>
  static void launch(const Exec& exec, const typename Step::Leaf& leaf, const Grid& grid,
                     Above<T> above, Outcome<T> outcome) {
    using Leaf = typename Step::Leaf;
    const char* label =
        above.takes_pairs() ? "spikelet::tridiagonal::reduce" : "spikelet::tridiagonal::finish";
    const auto start = [&]<class Shape, class Careful>(Shape, const Careful& careful) {
      using Kernel = KernelFor<Step, Careful>;
      constexpr std::size_t bytes = Kernel::scratch_bytes(Step::threads);
      static_assert(bytes <= max_scratch_bytes<Exec>);
      launch_teams<Shape>(label, exec, grid.teams, bytes, Kernel{careful});
    };
    if constexpr (Step::reduces_apart) {
      if (above.takes_pairs()) {
        start(typename Step::ReducingShape{},
              TileKernel<Leaf, false, Step::looks_ahead>{leaf, grid, above, outcome});
        return;
      }
    }
    start(typename Step::Shape{},
          TileKernel<Leaf, true, Step::looks_ahead>{leaf, grid, above, outcome});
  }

  Buffer<Status, Exec> statuses_;
  OneLaunch<Exec, T, typename Tuning::Few> one_launch_;
  Buffer<T, Exec> levels_;
  Buffer<Profile<RealOf<T>>, Exec> profiles_;
  Buffer<Residual<RealOf<T>>, Exec> residuals_;
};

}  // namespace spikelet::detail::tridiagonal
