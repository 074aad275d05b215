// The one-pattern engine on a device, for small systems that fill in: one kernel reads the values
// or the factors into scratch memory, and factors, solves and refines there.
#pragma once

#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/sparse_lu/on_chip/deinterleave.hpp>
#include <spikelet/detail/sparse_lu/on_chip/held_rows.hpp>
#include <spikelet/detail/sparse_lu/on_chip/steps.hpp>

#include <type_traits>

namespace spikelet::detail::lu {

/// Each system's `on_chip_items` lie together, so a subset reads no others'.
template <class T>
struct DenseBatch {
  DenseIndex index;
  T* items;
  FactorState* states;

  KOKKOS_FORCEINLINE_FUNCTION T* items_of(std::int64_t system) const {
    return items + (system * on_chip_items(index.matrix.rows));
  }

  KOKKOS_FUNCTION StoredFactors<T> stored(int system) const {
    const T* const own = items_of(system);
    return {index.matrix,  {system, 0, 0}, own, own + index.matrix.factor_entries, 1,
            states[system]};
  }

  template <class Body>
  KOKKOS_FUNCTION void each_entry(int /*system*/, int worker, int workers, const Body& body) const {
    const int height = leading_dimension(index.matrix.rows);
    for (int i = worker; i < index.matrix.factor_entries; i += workers) {
      body(i % height, i / height, i, false);
    }
  }
};

template <class T, class Shape>
struct OnChipKernel {
  using Systems = SystemGroup<T, Shape::packs>;
  static constexpr int packs = Shape::packs;

  DenseBatch<T> batch;
  Problem<T> problem;
  SolveSettings settings;
  bool solves;
  Selection selection;
  Results<RealOf<T>> results;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    Scratch scratch = team.scratch();
    const DenseArrays<T, packs> arrays(scratch, batch.index.matrix);
    Systems systems{{}, arrays.vectors, batch.index.matrix.rows};
    const auto in_scratch = [&](int pack, int system) { return arrays.assignment(pack, system); };
    if (!assign_packs(team, selection, problem.sides, scratch, systems, in_scratch)) return;
    const bool holds = Shape::holds_rows && solves && settings.has_matrix;
    if (settings.factors_first || holds) {
      batch.index.template load_values<Shape>(team, systems, arrays.items, problem.values);
    }
    const auto held = hold_rows(team, arrays, holds);
    if (settings.factors_first) {
      batch.index.template factor<Shape>(team, systems, arrays.items);
      keep_factors(team, systems, arrays.items);
    } else {
      load_factors(team, systems, arrays.items);
    }
    if (solves) {
      batch.index.template solve<Shape>(team, systems, arrays.items, problem, settings, results,
                                        scratch, held);
    }
  }

 private:
  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION auto hold_rows([[maybe_unused]] const TeamType& team,
                                             [[maybe_unused]] const DenseArrays<T, packs>& arrays,
                                             [[maybe_unused]] bool wanted) const {
    if constexpr (Shape::holds_rows) {
      static_assert(Vector::solution == Vector{});
      HeldRows<T, Shape, TeamType> held(arrays.vectors, batch.index.matrix.rows);
      team.each_group([&](const auto& lanes) {
        if (wanted) held.read(lanes, batch.index.matrix, arrays.items, problem.op != Op::plain);
      });
      team.barrier();
      return held;
    } else {
      return NothingHeld{};
    }
  }

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void load_factors(const TeamType& team, const Systems& systems,
                                                T* items) const {
    team.each_worker([&](int pack, int worker) {
      const int system = systems.assignment(pack).system;
      const T* const kept = batch.items_of(system);
      if (worker == 0) systems.state(pack, 0) = batch.states[system];
      pipelined_for<loads_at_once<T>>(
          worker, on_chip_items(batch.index.matrix.rows), Shape::workers_per_group,
          [&](int i) { return pair_of(i, load<Reuse::once>(kept + i)); },
          [&](const Fetched<int, T>& item) { items[(item.first * packs) + pack] = item.second; });
    });
    team.barrier();
  }

  // A fused call keeps none.
  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void keep_factors(const TeamType& team, const Systems& systems,
                                                const T* items) const {
    team.each_worker([&](int pack, int worker) {
      if (!systems.is_live(pack, 0)) return;
      const int system = systems.assignment(pack).system;
      const FactorState state = systems.state(pack, 0);
      if (worker == 0 && systems.assignment(pack).side == 0)
        batch.states[system] = solves ? FactorState{Status::not_factored, 0, 0} : state;
      if (solves) return;
      if (worker == 0) systems.publish(results, pack, 0, state.status, RealOf<T>(0));
      T* const kept = batch.items_of(system);
      for (int i = worker; i < on_chip_items(batch.index.matrix.rows);
           i += Shape::workers_per_group) {
        kept[i] = items[(i * packs) + pack];
      }
    });
  }
};

template <class T, class Exec, class Tuning, class Shape>
class OnChipEngine final : public Engine<T, Exec> {
  using Kernel = OnChipKernel<T, Shape>;
  static constexpr bool deinterleaves = Shape::packs * sizeof(T) <= 8;

 public:
  /// Whether interleaved values cost a copy, and each residual a pass over it.
  static constexpr bool rereads_a_copy = deinterleaves && !Shape::holds_rows;

  static bool holds(int rows) {
    return rows <= Shape::most_rows &&
           DenseIndex::scratch_bytes<T, Shape::packs>(rows) <= device_scratch_bytes;
  }

  OnChipEngine(const Exec& exec, const Analysis& analysis, int systems, int most_sides)
      : systems_(systems) {
    const int rows = analysis.pattern->size();
    const Placement placement = place_densely(analysis, leading_dimension(rows));
    batch_.index.copy_from(analysis, placement, arena_);
    const std::int64_t items = std::int64_t{systems} * on_chip_items(rows);
    arena_.reserve(items, batch_.items);
    arena_.reserve(deinterleaves ? std::int64_t{systems} * analysis.pattern->entries() : 0,
                   copies_);
    arena_.reserve(systems, batch_.states);
    arena_.commit(exec, "spikelet::sparse_lu::factors");
    this->memory_use = MemoryUse{items * std::int64_t{sizeof(T)}, arena_.bytes()};
    this->states = batch_.states;
    this->most_sides = most_sides;
    this->fuses = true;
  }

  void factor(const Exec& exec, const Operand<const T>& values, const Selection& selection,
              const Results<RealOf<T>>& results) const override {
    const Region region("spikelet::sparse_lu::factor");
    launch("spikelet::sparse_lu::factor_on_chip", exec,
           {batch_,
            {values, {}, {}, 0, Op::plain},
            {0, false, true, true},
            false,
            selection,
            results});
  }

  void solve(const Exec& exec, const Problem<T>& problem, SolveSettings settings,
             const Selection& selection, const Results<RealOf<T>>& results) const override {
    const Region region("spikelet::sparse_lu::solve");
    launch("spikelet::sparse_lu::solve_on_chip", exec,
           {batch_, problem, settings, true, selection, results});
  }

  void inspect(const Exec& exec, const Inspection<T>& wanted,
               const Selection& selection) const override {
    launch_inspection<typename Tuning::SystemTeam>(exec, batch_, systems_, batch_.index.matrix.rows,
                                                   wanted, selection);
  }

 private:
  void launch(const char* label, const Exec& exec, Kernel kernel) const {
    Operand<const T>& values = kernel.problem.values;
    if constexpr (deinterleaves) {
      if (values.is_interleaved() && kernel.selection.flags == nullptr) {
        const Deinterleave<T> copy{values, systems_, batch_.index.matrix.entries, copies_};
        launch_teams<typename Tuning::PanelTeam::Team>("spikelet::sparse_lu::deinterleave", exec,
                                                       copy.tiles(), copy.scratch_bytes, copy);
        values = Operand<const T>{copies_, copy.entries, 1, 0};
      }
    }
    const int teams = divide_up(kernel.selection.most * kernel.problem.sides, +Shape::packs);
    launch_interleaved_teams<Shape>(
        label, exec,
        {teams, 1, DenseIndex::scratch_bytes<T, Shape::packs>(batch_.index.matrix.rows)}, kernel);
  }

  int systems_;
  DenseBatch<T> batch_{};
  T* copies_ = nullptr;
  Arena<Exec> arena_;
};

}  // namespace spikelet::detail::lu
