// Many small systems with one pattern: one task list, one kernel to factor and one to solve.
#pragma once

#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/sparse_lu/one_pattern/staged.hpp>
#include <spikelet/detail/sparse_lu/one_pattern/steps.hpp>

namespace spikelet::detail::lu {

/// Factors and row scales are interleaved over a system group's worth of consecutive systems.
/// Vectors belong to teams.
template <class Tuning>
struct InterleavedBatch {
  using V = typename Tuning::Pack;
  using T = ElementOf<V>;
  static constexpr int packs = Tuning::OnePatternTeam::packs;
  using Systems = SystemGroup<V, packs>;

  MicroblockIndex index;
  int systems;
  V* factors;
  V* row_scales;
  V* vectors;
  FactorState* states;

  /// Of the pack that holds `system`.
  KOKKOS_FORCEINLINE_FUNCTION Assignment<V> home(int system) const {
    const std::int64_t first = std::int64_t{system / Systems::capacity} * packs;
    const int pack = system / Systems::slots % packs;
    return {factors + (first * index.matrix.factor_entries) + pack,
            row_scales + (first * index.matrix.padded_rows) + pack, states + system, system};
  }

  KOKKOS_FORCEINLINE_FUNCTION Systems with_vectors(std::int64_t number) const {
    const int rows = index.matrix.padded_rows;
    return {{}, vectors + (number * packs * vectors_per_system * rows), rows};
  }

  /// A CPU's one pack keeps its consecutive systems, and leaves alone those not selected.
  KOKKOS_FORCEINLINE_FUNCTION Systems neighbours(int number, const Selection& selection) const {
    Systems own = with_vectors(number);
    Assignment<V>& assignment = own.assignments = home(number * Systems::slots);
    assignment.count = Kokkos::min(+Systems::slots, systems - assignment.system);
    assignment.live = 0;
    for (int slot = 0; slot < assignment.count; ++slot) {
      if (selection.has(assignment.system + slot)) assignment.live |= 1U << slot;
    }
    return own;
  }

  /// Runs `body(systems, scratch)` for a team's system group, if it has anything to do.
  template <class TeamType, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void with_systems(const TeamType& team, int number,
                                                const Selection& selection,
                                                [[maybe_unused]] int sides,
                                                const Body& body) const {
    Scratch scratch = team.scratch();
    if constexpr (packs == 1) {
      const Systems own = neighbours(number, selection);
      if (own.assignments.live == 0) return;
      // Memory is fastest in rising order, which is not the order of the task lists.
      constexpr int line = host_cache_line / sizeof(V);
      for (int i = 0; i < index.matrix.factor_entries; i += line)
        prefetch(own.assignments.factors + i);
      body(own, scratch);
    } else {
      Systems own = with_vectors(number);
      const auto at_home = [&](int, int system) { return home(system); };
      if (assign_packs(team, selection, sides, scratch, own, at_home)) body(own, scratch);
    }
  }

  KOKKOS_FUNCTION StoredFactors<T> stored(int system) const {
    const Assignment<V> own = home(system);
    const int slot = system % Systems::slots;
    return {index.matrix,
            {system, 0, 0},
            reinterpret_cast<const T*>(own.factors) + slot,
            reinterpret_cast<const T*>(own.row_scales) + slot,
            Systems::capacity,
            states[system]};
  }

  template <class Body>
  KOKKOS_FUNCTION void each_entry(int /*system*/, int worker, int workers, const Body& body) const {
    const int size = index.microblock_size;
    for (int i = worker; i < index.matrix.factor_entries; i += workers) {
      const Product corner = index.corners[i / (size * size)];
      body(corner.left + (i / size % size), corner.right + (i % size), i, false);
    }
  }
};

template <class T, class Tuning>
struct FactorMicroblocks {
  using Pack = typename Tuning::Pack;
  using Systems = typename InterleavedBatch<Tuning>::Systems;

  InterleavedBatch<Tuning> batch;
  Selection selection;
  Results<RealOf<T>> results;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team, int number,
                                              const Operand<const T>& source) const {
    batch.with_systems(team, number, selection, 1, [&](const Systems& systems, Scratch) {
      batch.index.template factor<Tuning::rows_at_once>(team, systems, source);
      each_system<Systems>(team, [&](int pack, int slot) {
        systems.publish(results, pack, slot, systems.state(pack, slot).status, RealOf<T>(0));
      });
    });
  }
};

template <class T, class Tuning>
struct SolveMicroblocks {
  using Pack = typename Tuning::Pack;
  using Systems = typename InterleavedBatch<Tuning>::Systems;

  InterleavedBatch<Tuning> batch;
  Problem<T> problem;
  SolveSettings settings;
  Selection selection;
  Results<RealOf<T>> results;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team, int number,
                                              const Operand<const T>& source) const {
    const Problem<T> own{source, problem.b, problem.x, problem.columns, problem.op};
    batch.with_systems(team, number, selection, problem.sides,
                       [&](const Systems& systems, Scratch scratch) {
                         batch.index.solve(team, systems, own, settings, results, scratch);
                       });
  }
};

template <class T, class Exec, class Tuning>
class OnePatternEngine final : public Engine<T, Exec> {
  using Shape = typename Tuning::OnePatternTeam;
  using V = typename Tuning::Pack;

 public:
  OnePatternEngine(const Exec& exec, const Analysis& analysis, int systems, int allowed_sides) {
    const MicroblockPlan plan = plan_microblocks(analysis, Tuning::run);
    counts_ = MicroblockCounts{plan.placement.factor_entries, plan.padded_rows,
                               plan.factor.phases.offsets.back(), plan.factor.phases.size()};
    if (Shape::packs > 1) {
      const std::int64_t vectors = std::int64_t{systems} * vectors_per_system;
      this->most_sides = size_sides<Tuning>(
          allowed_sides, systems, vectors * plan.padded_rows * std::int64_t{sizeof(T)}, 0);
    }
    const MicroblockSizing sizing = size_for(systems);
    batch_.systems = systems;
    batch_.index.copy_from(analysis, plan, arena_);
    arena_.reserve(sizing.factor_packs, batch_.factors);
    arena_.reserve(sizing.scale_packs, batch_.row_scales);
    arena_.reserve(size_for(systems * this->most_sides).vector_packs, batch_.vectors);
    arena_.reserve(sizing.states, batch_.states);
    arena_.commit(exec, "spikelet::sparse_lu::factors");
    if (pack_size<V> > 1 && systems > 0) clear_last_pack(exec);
    this->memory_use = MemoryUse{sizing.factor_packs * std::int64_t{sizeof(V)}, arena_.bytes()};
    this->states = batch_.states;
  }

  void factor(const Exec& exec, const Operand<const T>& values, const Selection& selection,
              const Results<RealOf<T>>& results) const override {
    const Region region("spikelet::sparse_lu::factor");
    launch_staged<Shape>("spikelet::sparse_lu::factor_microblocks", exec,
                         size_for(selection, 1).factor,
                         FactorMicroblocks<T, Tuning>{batch_, selection, results}, values);
  }

  void solve(const Exec& exec, const Problem<T>& problem, SolveSettings settings,
             const Selection& selection, const Results<RealOf<T>>& results) const override {
    const Region region("spikelet::sparse_lu::solve");
    launch_staged<Shape>(
        "spikelet::sparse_lu::solve_microblocks", exec, size_for(selection, problem.sides).solve,
        SolveMicroblocks<T, Tuning>{batch_, problem, settings, selection, results}, problem.values);
  }

  void inspect(const Exec& exec, const Inspection<T>& wanted,
               const Selection& selection) const override {
    launch_inspection<typename Tuning::SystemTeam>(exec, batch_, batch_.systems,
                                                   counts_.padded_rows, wanted, selection);
  }

 private:
  MicroblockSizing size_for(int systems) const {
    return size_microblocks<T, Tuning>(counts_, systems, Tuning::resident_threads);
  }
  MicroblockSizing size_for(const Selection& selection, int sides) const {
    if (Shape::packs == 1) return size_for(batch_.systems);
    // The host cannot count a mask, so its teams are as large as suits an eighth of the batch.
    const bool is_mask = selection.is_subset() && selection.most == batch_.systems;
    return size_microblocks<T, Tuning>(counts_, selection.most * sides,
                                       Tuning::resident_threads * (is_mask ? 8 : 1));
  }

  // Nothing writes its surplus slots, where stray subnormal numbers would slow a CPU down.
  void clear_last_pack(const Exec& exec) const {
    const Assignment<V> last = batch_.home(batch_.systems - 1);
    const char* label = "spikelet::sparse_lu::clear";
    launch_range(label, exec, counts_.factor_entries, Fill<V>{last.factors, V{}});
    launch_range(label, exec, counts_.padded_rows, Fill<V>{last.row_scales, V{}});
  }

  MicroblockCounts counts_{};
  InterleavedBatch<Tuning> batch_{};
  Arena<Exec> arena_;
};

}  // namespace spikelet::detail::lu
