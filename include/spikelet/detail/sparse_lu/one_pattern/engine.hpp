// Many small systems with one pattern: one task list, one kernel to factor and one to solve.
#pragma once

#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/sparse_lu/engine.hpp>
#include <spikelet/detail/sparse_lu/kernels/interleaved_team.hpp>
#include <spikelet/detail/sparse_lu/one_pattern/staged.hpp>
#include <spikelet/detail/sparse_lu/one_pattern/substitute.hpp>
#include <spikelet/detail/sparse_lu/refinement/refine.hpp>

#include <type_traits>

namespace spikelet::detail::lu {

template <class Tuning>
struct InterleavedBatch {
  using V = typename Tuning::Pack;
  static constexpr int packs = Tuning::OnePatternTeam::packs;
  using Systems = SystemGroup<V, packs>;

  MatrixIndex<const int*> index;
  int systems;
  int microblock_size;
  V* factors;
  V* vectors;
  FactorState* states;

  KOKKOS_FORCEINLINE_FUNCTION Systems system_group(std::int64_t number) const {
    const std::int64_t first = number * Systems::capacity;
    return {{first, 0, 0},
            Kokkos::min(+Systems::capacity, static_cast<int>(systems - first)),
            index.padded_rows,
            factors + (number * packs * index.factor_entries),
            vectors + (number * packs * vectors_per_system * index.padded_rows),
            states + first};
  }

  /// Memory is fastest in rising order, which is not the order of the task lists.
  KOKKOS_FORCEINLINE_FUNCTION void stream_factors([[maybe_unused]] const Systems& own) const {
    if constexpr (Tuning::streams_factors) {
      constexpr int line = 64 / sizeof(V);
      for (std::int64_t i = 0; i < index.factor_entries; i += line) prefetch(own.factor_data + i);
    }
  }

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

template <class T, class Tuning>
struct FactorMicroblocks {
  using Pack = typename Tuning::Pack;

  InterleavedBatch<Tuning> batch;
  TaskListIndex list;
  const int* fill;
  Results<RealOf<T>> results;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team, int number,
                                              const Operand<const T>& source) const {
    using Systems = typename InterleavedBatch<Tuning>::Systems;
    const Systems systems = batch.system_group(number);
    batch.stream_factors(systems);
    team.each_worker([&](int pack, int worker) {
      team.pipelined_for(
          worker, batch.index.factor_entries - batch.index.entries, [&](int i) { return fill[i]; },
          [&](int, int place) { systems.factors(pack)[place] = Pack{}; });
    });
    load_matrices(team, batch.index, systems, source);
    batch.with_microblock_size([&](auto size) {
      factor_microblocks<decltype(size)::value, Tuning::strip>(team, systems, list,
                                                               batch.index.rows);
    });
    each_system<Systems>(team, [&](int pack, int slot) {
      systems.publish(results, (pack * Systems::slots) + slot, systems.state(pack, slot).status,
                      RealOf<T>(0));
    });
  }
};

template <class T, class Tuning>
struct SolveMicroblocks {
  using Pack = typename Tuning::Pack;

  InterleavedBatch<Tuning> batch;
  TaskListIndex list;
  Problem<T> problem;
  SolveSettings settings;
  Results<RealOf<T>> results;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team, int number,
                                              const Operand<const T>& source) const {
    const auto systems = batch.system_group(number);
    const Problem<T> own{source, problem.b, problem.x, problem.columns, problem.op};
    batch.stream_factors(systems);
    Refinement(team, batch.index, systems, own).run(settings, results, [&](bool) {
      batch.with_microblock_size([&](auto size) {
        substitute_microblocks<decltype(size)::value>(team, systems, list, problem.op != Op::plain);
      });
    });
  }
};

template <class T, class Exec, class Tuning>
class OnePatternEngine final : public Engine<T, Exec> {
  using Shape = typename Tuning::OnePatternTeam;

 public:
  /// Only lays out the memory, so that its size can be asked for first. `allocate` must
  /// follow while the analysis and the plan live.
  OnePatternEngine(const Analysis& analysis, const MicroblockPlan& plan, int systems)
      : sizing_(size_microblocks<T, Tuning>(
            {plan.placement.factor_entries, plan.padded_rows, plan.factor.phases.offsets.back(),
             plan.factor.phases.size()},
            systems, Tuning::resident_threads)) {
    batch_.systems = systems;
    batch_.microblock_size = plan.microblock_size;
    index_matrix(arena_, analysis, plan.placement, plan.padded_rows, batch_.index);
    arena_.copy(plan.fill, fill_);
    index_tasks(plan.factor, factor_);
    index_tasks(plan.solve, solve_);
    index_tasks(plan.transposed_solve, transposed_solve_);
    arena_.reserve(sizing_.factor_packs, batch_.factors);
    arena_.reserve(sizing_.vector_packs, batch_.vectors);
    arena_.reserve(sizing_.states, batch_.states);
  }

  void allocate(const Exec& exec) { arena_.commit(exec, "spikelet::sparse_lu::factors"); }

  void factor(const Exec& exec, const Operand<const T>& values,
              const Results<RealOf<T>>& results) const override {
    const Region region("spikelet::sparse_lu::factor");
    launch_staged<Shape>("spikelet::sparse_lu::factor_microblocks", exec, sizing_.factor,
                         FactorMicroblocks<T, Tuning>{batch_, factor_, fill_, results}, values);
  }

  void solve(const Exec& exec, const Problem<T>& problem, SolveSettings settings,
             const Results<RealOf<T>>& results) const override {
    const Region region("spikelet::sparse_lu::solve");
    const TaskListIndex& list = problem.op == Op::plain ? solve_ : transposed_solve_;
    launch_staged<Shape>("spikelet::sparse_lu::solve_microblocks", exec, sizing_.solve,
                         SolveMicroblocks<T, Tuning>{batch_, list, problem, settings, results},
                         problem.values);
  }

  MemoryUse memory_use() const override {
    return {sizing_.factor_packs * std::int64_t{sizeof(typename Tuning::Pack)}, arena_.bytes()};
  }

  LuEngine kind() const override { return LuEngine::one_pattern; }

 private:
  void index_tasks(const TaskList& list, TaskListIndex& index) {
    index.phases = list.phases.size();
    arena_.copy(list.phases.offsets, index.phase_offsets);
    arena_.copy(list.phases.items, index.tasks);
    arena_.copy(list.products, index.products);
  }

  MicroblockSizing sizing_;
  InterleavedBatch<Tuning> batch_{};
  TaskListIndex factor_{}, solve_{}, transposed_solve_{};
  const int* fill_ = nullptr;
  Arena<Exec> arena_;
};

}  // namespace spikelet::detail::lu
