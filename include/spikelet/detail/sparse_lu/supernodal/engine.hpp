// Systems of any size and pattern: for each level, marshall, factor, divide and update.
#pragma once

#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/sparse_lu/engine.hpp>
#include <spikelet/detail/sparse_lu/kernels/interleaved_team.hpp>
#include <spikelet/detail/sparse_lu/refinement/refine.hpp>
#include <spikelet/detail/sparse_lu/sizing.hpp>
#include <spikelet/detail/sparse_lu/supernodal/level_kernels.hpp>
#include <spikelet/detail/sparse_lu/supernodal/schur_update.hpp>
#include <spikelet/detail/sparse_lu/supernodal/substitute.hpp>

#include <stdexcept>
#include <utility>
#include <vector>

namespace spikelet::detail::lu {

template <class T>
struct ClearFactors {
  T* factors;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { factors[i] = T{}; }
};

template <class T>
struct LoadTree {
  ForestIndex<T> forest;
  Operand<const T> values;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const MatrixIndex<BitPackedIndices> index = forest.plan(team.index()).matrix;
    load_matrices(team, index, forest.system_group(team.index()), values);
  }
};

template <class T>
struct PublishTree {
  ForestIndex<T> forest;
  Results<RealOf<T>> results;

  KOKKOS_FUNCTION void operator()(std::int64_t tree) const {
    forest.system_group(tree).publish(results, 0, forest.states[tree].status, RealOf<T>(0));
  }
};

template <class T>
struct SolveTree {
  ForestIndex<T> forest;
  Problem<T> problem;
  SolveSettings settings;
  Results<RealOf<T>> results;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const PlanIndex& plan = forest.plan(team.index());
    const auto systems = forest.system_group(team.index());
    Refinement(team, plan.matrix, systems, problem).run(settings, results, [&](bool is_first) {
      T* const work = systems.vector(Vector::work, 0).data;
      T* const sums = is_first ? systems.vector(Vector::solution, 0).data : work;
      SupernodalSubstitution(team, plan, systems.factor_data, work, sums, problem.op != Op::plain)
          .run();
    });
  }
};

template <class T, class Exec, class Tuning>
class SupernodalEngine final : public Engine<T, Exec> {
  using Pack = typename Tuning::Pack;
  using SystemTeam = typename Tuning::SystemTeam;
  using PanelTeam = typename Tuning::PanelTeam;
  using UpdateTeam = typename Tuning::UpdateTeam;

 public:
  SupernodalEngine(const Exec& exec, const std::vector<Analysis>& analyses,
                   const std::vector<PlannedSystem>& systems)
      : trees_(static_cast<int>(systems.size())) {
    std::vector<SupernodePlan> plans;
    plans.reserve(analyses.size());
    for (const Analysis& analysis : analyses) plans.push_back(plan_supernodes(analysis));
    Forest forest(plans, systems);
    allocate_numbers(exec, forest);
    forest.grow(plans);
    std::vector<PlanIndex> indices(plans.size());
    for (std::size_t i = 0; i < plans.size(); ++i) index_plan(analyses[i], plans[i], indices[i]);
    upload_forest(exec, forest, indices);
    sizing_ = size_systems<T, Tuning>(trees_, forest.totals.first_row);
    stages_ = std::move(forest.stages);
    for (const Stage& stage : stages_) {
      if (stage.entries > forest.widest_stage) {
        throw std::logic_error("spikelet::BatchedSparseLU: a stage outgrows its workspace");
      }
    }
  }

  void factor(const Exec& exec, const Operand<const T>& values,
              const Results<RealOf<T>>& results) const override {
    const Region region("spikelet::sparse_lu::factor");
    launch_range("spikelet::sparse_lu::clear", exec, factor_entries_,
                 ClearFactors<T>{forest_.factors});
    launch_interleaved_teams<SystemTeam>("spikelet::sparse_lu::load", exec, sizing_.load,
                                         LoadTree<T>{forest_, values});
    for (const Stage& stage : stages_) factor_stage(exec, stage);
    launch_range("spikelet::sparse_lu::publish", exec, trees_, PublishTree<T>{forest_, results});
  }

  void solve(const Exec& exec, const Problem<T>& problem, SolveSettings settings,
             const Results<RealOf<T>>& results) const override {
    const Region region("spikelet::sparse_lu::solve");
    launch_interleaved_teams<SystemTeam>("spikelet::sparse_lu::solve_supernodes", exec,
                                         sizing_.solve,
                                         SolveTree<T>{forest_, problem, settings, results});
  }

  MemoryUse memory_use() const override {
    return {factor_entries_ * static_cast<std::int64_t>(sizeof(T)),
            numbers_.bytes() + lists_.bytes()};
  }

  LuEngine kind() const override { return LuEngine::supernodal; }

 private:
  void allocate_numbers(const Exec& exec, const Forest& forest) {
    factor_entries_ = forest.totals.first_factor;
    forest_.rows = forest.totals.first_row;
    numbers_.reserve(factor_entries_, forest_.factors);
    numbers_.reserve(trees_, forest_.states);
    numbers_.reserve(forest_.rows * vectors_per_system, forest_.vectors);
    numbers_.reuse(forest_.rows * static_cast<std::int64_t>(sizeof(T)));
    marshall_.reserve(numbers_, forest.widest_stage);
    numbers_.commit(exec, "spikelet::sparse_lu::factors");
  }

  void index_plan(const Analysis& analysis, const SupernodePlan& plan, PlanIndex& index) {
    index_matrix(lists_, analysis, plan.placement, analysis.pattern->size(), index.matrix);
    index.levels = static_cast<int>(plan.extents.size());
    lists_.copy(plan.level_offsets, index.level_offsets);
    lists_.copy(plan.owners, index.owners);
    lists_.copy(plan.firsts, index.firsts);
    lists_.copy_twins(plan.sizes, index.sizes, plan.heights, index.heights);
    lists_.copy(plan.panels, index.panels);
    const auto both_sides = [&](auto from, auto to) {
      lists_.copy_twins(plan.lower.*from, index.lower.*to, plan.upper.*from, index.upper.*to);
    };
    using From = SideLists<std::vector<int>>;
    using To = SideLists<BitPackedIndices>;
    both_sides(&From::offsets, &To::offsets);
    both_sides(&From::positions, &To::positions);
    both_sides(&From::level_blocks, &To::level_blocks);
    both_sides(&From::sources, &To::sources);
    both_sides(&From::begins, &To::begins);
    both_sides(&From::lengths, &To::lengths);
    both_sides(&From::tails, &To::tails);
    both_sides(&From::opens, &To::opens);
  }

  void upload_forest(const Exec& exec, const Forest& forest, const std::vector<PlanIndex>& plans) {
    lists_.copy(forest.shares.trees, forest_.shares.trees);
    lists_.copy(forest.shares.first_entries, forest_.shares.first_entries);
    lists_.copy(forest.shares.first_blocks, forest_.shares.first_blocks);
    lists_.copy(plans, forest_.plans);
    lists_.copy(forest.trees, forest_.trees);
    lists_.commit(exec, "spikelet::sparse_lu::forest");
  }

  void factor_stage(const Exec& exec, const Stage& stage) const {
    const StageSizing sizing = size_stage<T, Tuning>(stage);
    MarshallStage<T> arguments = marshall_;
    arguments.forest = forest_;
    arguments.stage = stage;
    launch_range("spikelet::sparse_lu::marshall", exec, stage.entries, arguments);
    launch_groups<typename Tuning::DiagonalShape>(
        "spikelet::sparse_lu::batched_lu", exec, stage.entries, sizing.diagonal_scratch_bytes,
        BatchedLu<T, PanelTeam::depth>{arguments.lu, forest_, arguments.owners});
    launch_interleaved_teams<PanelTeam>(
        "spikelet::sparse_lu::batched_trsm", exec, sizing.panels,
        BatchedTrsm<T, Pack>{arguments.trsm_l, arguments.trsm_u, sizing.panel_parts});
    launch_interleaved_teams<UpdateTeam>(
        "spikelet::sparse_lu::schur_update", exec, sizing.updates,
        BatchedSchurUpdate<T, Pack>{arguments.schur, arguments.l_lengths, arguments.u_lengths,
                                    forest_, stage, sizing.blocks_per_team, sizing.update_parts});
  }

  int trees_;
  SystemSizing sizing_{};
  std::int64_t factor_entries_ = 0;
  std::vector<Stage> stages_;
  ForestIndex<T> forest_{};
  MarshallStage<T> marshall_{};
  Arena<Exec> numbers_, lists_;
};

}  // namespace spikelet::detail::lu
