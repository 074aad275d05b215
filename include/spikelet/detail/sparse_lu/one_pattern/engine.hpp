// Many small systems with one pattern: one schedule, one kernel to factor and one to solve.
#pragma once

#include <spikelet/detail/sparse_lu/crew.hpp>
#include <spikelet/detail/sparse_lu/engine.hpp>
#include <spikelet/detail/sparse_lu/one_pattern/staging.hpp>
#include <spikelet/detail/sparse_lu/one_pattern/substitute.hpp>
#include <spikelet/detail/sparse_lu/refinement/refine.hpp>

#include <type_traits>

namespace spikelet::detail::lu {

template <class Tuning>
struct TiledBatch {
  using V = typename Tuning::Pack;
  static constexpr int members = Tuning::TileCrew::members;
  using BundleType = Bundle<V, members>;

  MatrixIndex<const int*> index;
  int systems;
  int tile_size;
  V* factors;
  V* vectors;
  FactorState* states;

  KOKKOS_FORCEINLINE_FUNCTION BundleType bundle(std::int64_t number) const {
    const std::int64_t first = number * BundleType::capacity;
    return {{first, 0, 0},
            Kokkos::min(+BundleType::capacity, static_cast<int>(systems - first)),
            index.padded_rows,
            factors + (number * members * index.factor_entries),
            vectors + (number * members * vectors_per_system * index.padded_rows),
            states + first};
  }

  /// Memory is fastest in rising order, which is not the order of the schedules.
  KOKKOS_FORCEINLINE_FUNCTION void stream_factors([[maybe_unused]] const BundleType& own) const {
    if constexpr (Tuning::streams_factors) {
      constexpr int line = 64 / sizeof(V);
      for (std::int64_t i = 0; i < index.factor_entries; i += line) prefetch(own.factor_data + i);
    }
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void with_tile_size(const Body& body) const {
    if (tile_size == 4) {
      body(std::integral_constant<int, 4>());
    } else if (tile_size == 2) {
      body(std::integral_constant<int, 2>());
    } else {
      body(std::integral_constant<int, 1>());
    }
  }
};

template <class T, class Tuning>
struct FactorTiled {
  using Pack = typename Tuning::Pack;

  TiledBatch<Tuning> batch;
  ScheduleIndex schedule;
  const int* fill;
  Operand<const T> values;
  Results<RealOf<T>> results;

  template <class CrewType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const CrewType& crew) const {
    run(crew, crew.index(), values);
  }

  template <class CrewType>
  KOKKOS_FORCEINLINE_FUNCTION void run(const CrewType& crew, int number,
                                       const Operand<const T>& source) const {
    using BundleType = typename TiledBatch<Tuning>::BundleType;
    const BundleType bundle = batch.bundle(number);
    batch.stream_factors(bundle);
    crew.each_worker([&](int member, int worker) {
      crew.walk_share(
          worker, batch.index.factor_entries - batch.index.entries, [&](int i) { return fill[i]; },
          [&](int, int place) { bundle.factors(member)[place] = Pack{}; });
    });
    load_matrices(crew, batch.index, bundle, source);
    batch.with_tile_size([&](auto size) {
      factor_tiles<decltype(size)::value, Tuning::strip>(crew, bundle, schedule, batch.index.rows);
    });
    each_system<BundleType>(crew, [&](int member, int slot) {
      bundle.publish(results, (member * BundleType::slots) + slot,
                     bundle.state(member, slot).status, RealOf<T>(0));
    });
  }
};

template <class T, class Tuning>
struct SolveTiled {
  using Pack = typename Tuning::Pack;

  TiledBatch<Tuning> batch;
  ScheduleIndex schedule;
  Problem<T> problem;
  SolveSettings settings;
  Results<RealOf<T>> results;

  template <class CrewType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const CrewType& crew) const {
    run(crew, crew.index(), problem.values);
  }

  template <class CrewType>
  KOKKOS_FORCEINLINE_FUNCTION void run(const CrewType& crew, int number,
                                       const Operand<const T>& source) const {
    const auto bundle = batch.bundle(number);
    const Problem<T> own{source, problem.b, problem.x, problem.columns, problem.op};
    batch.stream_factors(bundle);
    Refinement(crew, batch.index, bundle, own).run(settings, results, [&](bool) {
      batch.with_tile_size([&](auto size) {
        substitute_tiles<decltype(size)::value>(crew, bundle, schedule, problem.op != Op::plain);
      });
    });
  }
};

template <class T, class Exec, class Tuning>
class OnePatternEngine final : public Engine<T, Exec> {
  using Shape = typename Tuning::TileCrew;

 public:
  /// Only lays out the memory, so that the footprint can be asked for first. `allocate` must follow
  /// while the analysis and the plan live.
  OnePatternEngine(const Analysis& analysis, const TilePlan& plan, int systems)
      : sizing_(
            size_tiles<T, Tuning>({plan.placement.factor_entries, plan.padded_rows,
                                   plan.factor.phases.offsets.back(), plan.factor.phases.size()},
                                  systems, Tuning::resident_threads)) {
    batch_.systems = systems;
    batch_.tile_size = plan.tile_size;
    index_matrix(arena_, analysis, plan.placement, plan.padded_rows, batch_.index);
    arena_.copy(plan.fill, fill_);
    index_schedule(plan.factor, factor_);
    index_schedule(plan.solve, solve_);
    index_schedule(plan.transposed_solve, transposed_solve_);
    arena_.reserve(sizing_.factor_packs, batch_.factors);
    arena_.reserve(sizing_.vector_packs, batch_.vectors);
    arena_.reserve(sizing_.states, batch_.states);
  }

  void allocate(const Exec& exec) { arena_.commit(exec, "spikelet::sparse_lu::factors"); }

  void factor(const Exec& exec, const Operand<const T>& values,
              const Results<RealOf<T>>& results) const override {
    launch("spikelet::sparse_lu::factor_tiles", exec, sizing_.factor,
           FactorTiled<T, Tuning>{batch_, factor_, fill_, values, results}, values);
  }

  void solve(const Exec& exec, const Problem<T>& problem, SolveSettings settings,
             const Results<RealOf<T>>& results) const override {
    const ScheduleIndex& schedule = problem.op == Op::plain ? solve_ : transposed_solve_;
    launch("spikelet::sparse_lu::solve_tiles", exec, sizing_.solve,
           SolveTiled<T, Tuning>{batch_, schedule, problem, settings, results}, problem.values);
  }

  Footprint footprint() const override {
    return {sizing_.factor_packs * std::int64_t{sizeof(typename Tuning::Pack)}, arena_.bytes()};
  }

 private:
  template <class Kernel>
  void launch(const char* label, const Exec& exec, const CrewLaunch& crews, const Kernel& kernel,
              [[maybe_unused]] const Operand<const T>& values) const {
    if constexpr (Shape::threads == 1) {
      launch_staged<Shape>(label, exec, crews, kernel, values);
    } else {
      launch_crews<Shape>(label, exec, crews, kernel);
    }
  }

  void index_schedule(const Schedule& schedule, ScheduleIndex& index) {
    index.phases = schedule.phases.size();
    arena_.copy(schedule.phases.offsets, index.phase_offsets);
    arena_.copy(schedule.phases.items, index.tasks);
    arena_.copy(schedule.products, index.products);
  }

  TileSizing sizing_;
  TiledBatch<Tuning> batch_{};
  ScheduleIndex factor_{}, solve_{}, transposed_solve_{};
  const int* fill_ = nullptr;
  Arena<Exec> arena_;
};

}  // namespace spikelet::detail::lu
