// The levels of a solve: up from the rows to the top pair, and down again.
#pragma once

#include <spikelet/core/allocate.hpp>
#include <spikelet/tridiagonal/kernel.hpp>
#include <spikelet/tridiagonal/single_row.hpp>
#include <spikelet/tridiagonal/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// Owns the statuses and the workspace for problems of one shape, in any layout.
template <class Exec, class T, class Tuning = TuningFor<Exec, T>>
class Driver {
  using Own = typename Tuning::Own;
  using Long = typename Tuning::Long;
  using Shared = typename Tuning::Shared;
  using Upper = typename Tuning::Upper;

 public:
  Driver(const Exec& exec, TridiagonalShape shape)
      : statuses_(Kokkos::view_alloc(exec, "spikelet::tridiagonal::statuses"), shape.systems) {
    const std::int64_t pairs = most_pairs(shape) * shape.systems;
    if (pairs == 0) return;
    pairs_ = allocate<Pair<T>>(exec, "spikelet::tridiagonal::pairs", pairs);
    ends_ = allocate<Ends<T>>(exec, "spikelet::tridiagonal::ends", pairs);
    residuals_ =
        allocate<Residual<RealOf<T>>>(exec, "spikelet::tridiagonal::residuals", shape.systems);
  }

  void solve(const Exec& exec, const Problem<T>& problem) const { run(exec, problem, {}); }

  /// Reduces each system of an open slab, whose corners couple to unknowns outside it, to
  /// `pairs[system]`. The problem has corners and is not transposed. No rows give no pairs.
  void reduce(const Exec& exec, const Problem<T>& slab, Pair<T>* pairs) const {
    run(exec, slab, {pairs, nullptr});
  }

  /// Solves the slab that was last reduced, given `ends[system]`. The statuses cover its own rows.
  void finish(const Exec& exec, const Problem<T>& slab, const Ends<T>* ends) const {
    run(exec, slab, {nullptr, ends});
  }

  const Buffer<Status, Exec>& statuses() const { return statuses_; }

  std::size_t bytes() const {
    return (statuses_.size() * sizeof(Status)) + (pairs_.size() * sizeof(Pair<T>)) +
           (ends_.size() * sizeof(Ends<T>)) + (residuals_.size() * sizeof(Residual<RealOf<T>>));
  }

 private:
  template <class Step>
  static std::int64_t cells_for(std::int64_t rows) {
    return divide_up(rows, Step::Leaf::cell_rows);
  }

  /// Calls `body` with the step that takes the caller's rows.
  template <class Body>
  static void choose_step(TridiagonalShape shape, bool shared, bool interleaved, const Body& body) {
    using Leaf = typename Shared::Leaf;
    if (shared && 2 * shape.systems > Leaf::columns * pack_size<typename Leaf::Value>) {
      body(Shared{});
    } else if (!fits_one_team<Own>(cells_for<Own>(shape.rows), shape.systems, interleaved) &&
               fits_one_team<Long>(cells_for<Long>(shape.rows), shape.systems, interleaved)) {
      body(Long{});
    } else {
      body(Own{});
    }
  }

  /// The pairs of one system on all levels, in the layout that needs the most.
  static std::int64_t most_pairs(TridiagonalShape shape) {
    if (shape.rows < 2 || shape.systems == 0) return 0;
    std::int64_t segments = 1;
    for (const bool shared : {false, true}) {
      for (const bool interleaved : {false, true}) {
        choose_step(shape, shared, interleaved, [&]<class Step>(Step) {
          const auto cut =
              cut_into_segments<Step>(cells_for<Step>(shape.rows), shape.systems, interleaved);
          segments = std::max(segments, cut.segments);
        });
      }
    }
    std::int64_t pairs = 0;
    for (; segments > 1;
         segments = divide_up(upper_leaf(nullptr, nullptr, segments, 1).cells(), Upper::threads)) {
      pairs += segments;
    }
    return pairs;
  }

  static auto upper_leaf(const Pair<T>* pairs, Ends<T>* ends, std::int64_t segments,
                         std::int64_t systems) {
    return make_leaf<typename Upper::Leaf>(PairLeaf<T>{pairs, ends, segments, systems});
  }

  void run(const Exec& exec, const Problem<T>& problem, Above<T> top) const {
    const TridiagonalShape shape{problem.rows(), problem.batch.systems()};
    if (shape.rows == 0 || shape.systems == 0) return;
    if (shape.rows == 1) {
      launch_range("spikelet::tridiagonal::single_row", exec, shape.systems,
                   SingleRowKernel<T>{problem, top, statuses_.data()});
      return;
    }
    const bool interleaved = problem.is_interleaved();
    choose_step(shape, problem.shares_matrix(), interleaved, [&]<class Step>(Step) {
      using Leaf = typename Step::Leaf;
      const auto leaf = make_leaf<Leaf>(RowLeaf<typename Leaf::Value, Leaf::columns>{problem});
      const Grid grid = make_grid<Step>(leaf.cells(), problem.batch, interleaved);
      const bool judged_last = problem.checked && grid.segments > 1 && top.pairs == nullptr;
      const Outcome<T> outcome{statuses_.data(), judged_last ? residuals_.data() : nullptr};
      run_level<Step>(exec, leaf, grid, top, outcome, 0);
      if (judged_last) {
        launch_range("spikelet::tridiagonal::judge", exec, shape.systems, JudgeKernel<T>{outcome});
      }
    });
  }

  /// Runs a level and those above it. The levels below have `used` the start of the workspace.
  template <class Step>
  void run_level(const Exec& exec, const typename Step::Leaf& leaf, const Grid& grid, Above<T> top,
                 Outcome<T> outcome, std::int64_t used) const {
    if (grid.segments == 1) {
      launch<Step>(exec, leaf, grid, top, outcome);
      return;
    }
    Pair<T>* pairs = pairs_.data() + used;
    Ends<T>* ends = ends_.data() + used;
    const std::int64_t systems = grid.batch.systems();
    if (top.ends == nullptr) launch<Step>(exec, leaf, grid, {pairs, nullptr}, outcome);
    const auto upper = upper_leaf(pairs, ends, grid.segments, systems);
    run_level<Upper>(exec, upper, make_grid<Upper>(upper.cells(), Batch{systems}, false), top,
                     outcome, used + (grid.segments * systems));
    if (top.pairs == nullptr) launch<Step>(exec, leaf, grid, {nullptr, ends}, outcome);
  }

  template <class Step>
  static void launch(const Exec& exec, const typename Step::Leaf& leaf, const Grid& grid,
                     Above<T> above, Outcome<T> outcome) {
    using Kernel = TileKernel<typename Step::Leaf, true>;
    constexpr std::size_t bytes = Kernel::scratch_bytes(Step::threads);
    static_assert(bytes <= max_scratch_bytes<Exec>);
    const bool reducing = above.pairs != nullptr;
    const char* label =
        reducing ? "spikelet::tridiagonal::reduce" : "spikelet::tridiagonal::finish";
    if constexpr (Step::reduces_apart) {
      if (reducing) {
        launch_teams<typename Step::ReducingShape>(
            label, exec, grid.teams, bytes,
            TileKernel<typename Step::Leaf, false>{leaf, grid, above, outcome});
        return;
      }
    }
    launch_teams<typename Step::Shape>(label, exec, grid.teams, bytes,
                                       Kernel{leaf, grid, above, outcome});
  }

  Buffer<Status, Exec> statuses_;
  Buffer<Pair<T>, Exec> pairs_;
  Buffer<Ends<T>, Exec> ends_;
  Buffer<Residual<RealOf<T>>, Exec> residuals_;
};

}  // namespace spikelet::detail::tridiagonal
