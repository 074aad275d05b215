// A microblock plan on the device, and the two steps that run it, in a batch or a caller's kernel.
#pragma once

#include <spikelet/detail/sparse_lu/engine.hpp>
#include <spikelet/detail/sparse_lu/one_pattern/substitute.hpp>
#include <spikelet/detail/sparse_lu/refinement/refine.hpp>

#include <type_traits>

namespace spikelet::detail::lu {

struct MicroblockIndex {
  MatrixIndex matrix;
  int microblock_size;
  const int* fill;
  const Product* corners;
  TaskListIndex factor_tasks, solve_tasks, transposed_tasks;

  /// The arena's `commit` must follow while the analysis and the plan live.
  template <class Exec>
  void copy_from(const Analysis& analysis, const MicroblockPlan& plan, Arena<Exec>& arena) {
    microblock_size = plan.microblock_size;
    index_matrix(arena, analysis, plan.placement, plan.padded_rows, matrix);
    arena.copy(plan.fill, fill);
    arena.copy(plan.corners, corners);
    const auto copy_tasks = [&](const TaskList& list, TaskListIndex& index) {
      index.phases = list.phases.size();
      arena.copy(list.phases.offsets, index.phase_offsets);
      arena.copy(list.phases.items, index.tasks);
      arena.copy(list.products, index.products);
    };
    copy_tasks(plan.factor, factor_tasks);
    copy_tasks(plan.solve, solve_tasks);
    copy_tasks(plan.transposed_solve, transposed_tasks);
  }

  template <int RowsAtOnce, class TeamType, class Systems, class T>
  KOKKOS_FORCEINLINE_FUNCTION void factor(const TeamType& team, const Systems& systems,
                                          const Operand<const T>& values) const {
    team.each_worker([&](int pack, int worker) {
      const auto live = systems.live(pack);
      const auto factors = systems.factors(pack);
      team.pipelined_for(
          worker, matrix.factor_entries - matrix.entries, [&](int i) { return fill[i]; },
          [&](int, int place) { put(live, factors[place], typename Systems::Pack{}); });
    });
    load_matrices(team, matrix, systems, values);
    with_microblock_size([&](auto size) {
      factor_microblocks<decltype(size)::value, RowsAtOnce>(team, systems, factor_tasks,
                                                            matrix.rows);
    });
  }

  template <class TeamType, class Systems, class T>
  KOKKOS_FORCEINLINE_FUNCTION void solve(const TeamType& team, const Systems& systems,
                                         const Problem<T>& problem, SolveSettings settings,
                                         const Results<RealOf<T>>& results, Scratch scratch) const {
    const bool transposed = problem.op != Op::plain;
    const TaskListIndex list = transposed ? transposed_tasks : solve_tasks;
    Refinement(team, matrix, systems, problem, scratch).run(settings, results, [&](bool) {
      with_microblock_size([&](auto size) {
        substitute_microblocks<decltype(size)::value>(team, systems, list, transposed);
      });
    });
  }

 private:
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void with_microblock_size(const Body& body) const {
    if (microblock_size == 4) {
      body(std::integral_constant<int, 4>());
    } else if (microblock_size == 2) {
      body(std::integral_constant<int, 2>());
    } else {
      body(std::integral_constant<int, 1>());
    }
  }
};

}  // namespace spikelet::detail::lu
