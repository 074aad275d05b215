// Systems of any size and pattern: for each level, marshall, factor, divide and update.
#pragma once

#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/sparse_lu/engine.hpp>
#include <spikelet/detail/sparse_lu/kernels/interleaved_team.hpp>
#include <spikelet/detail/sparse_lu/refinement/refine.hpp>
#include <spikelet/detail/sparse_lu/sizing.hpp>
#include <spikelet/detail/sparse_lu/supernodal/level_kernels.hpp>
#include <spikelet/detail/sparse_lu/supernodal/scalar_path.hpp>
#include <spikelet/detail/sparse_lu/supernodal/schur_update.hpp>
#include <spikelet/detail/sparse_lu/supernodal/substitute.hpp>

#include <utility>
#include <vector>

namespace spikelet::detail::lu {

/// `parts` teams share a tree.
template <class T>
struct ClearTree {
  ForestIndex<T> forest;
  Selection selection;
  int parts;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const int tree = team.index() / parts;
    if (!forest.is_in(selection, tree) || forest.plan(tree).scalar_blocks > 0) return;
    T* const factors = forest.factors + forest.trees[tree].first_factor;
    each_in_part(team, parts, forest.plan(tree).matrix.factor_entries,
                 [&](int i) { factors[i] = T{}; });
  }
};

/// The scalar path factors here too, while the values are in the cache.
template <class T>
struct LoadTree {
  ForestIndex<T> forest;
  Operand<const T> values;
  Selection selection;
  Results<RealOf<T>> results;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    if (!forest.is_in(selection, team.index())) return;
    const PlanIndex& plan = forest.plan(team.index());
    const MatrixIndex index = plan.matrix;
    const auto systems = forest.system_group(team.index());
    const bool is_scalar = TeamType::threads == 1 && plan.scalar_blocks > 0;
    for (int i = 0; is_scalar && i < index.factor_entries; ++i)
      systems.assignments.factors[i] = T{};
    load_matrices(team, index, systems, values);
    if (is_scalar) factor_by_rows(plan, systems);
    if (plan.levels > 0) return;
    team.single(
        [&](int) { systems.publish(results, 0, 0, systems.state(0, 0).status, RealOf<T>(0)); });
  }
};

template <class T>
struct PublishTree {
  ForestIndex<T> forest;
  Selection selection;
  Results<RealOf<T>> results;

  KOKKOS_FUNCTION void operator()(std::int64_t tree) const {
    if (!forest.is_in(selection, tree)) return;
    forest.system_group(tree).publish(results, 0, 0, forest.states[tree].status, RealOf<T>(0));
  }
};

/// A team takes a pack `V` of one tree's right-hand sides.
template <class T, class V>
struct SolveTree {
  ForestIndex<T> forest;
  int trees;
  V* vectors;  ///< those of all trees for the first pack, then for the next
  Problem<T> problem;
  SolveSettings settings;
  Selection selection;
  Results<RealOf<T>> results;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const int packs = divide_up(problem.sides, +pack_size<V>);
    const int tree = team.index() / packs;
    const int pack = team.index() % packs;
    if (!forest.is_in(selection, tree)) return;
    const PlanIndex& plan = forest.plan(tree);
    auto systems = forest.system_group(
        tree, vectors + (forest.trees[trees].first_row * vectors_per_system * pack));
    Assignment<T>& own = systems.assignments;
    own.side = pack * pack_size<V>;
    own.count = Kokkos::min(+pack_size<V>, problem.sides - own.side);
    own.live = (1U << own.count) - 1;
    const bool transposed = problem.op != Op::plain;
    Refinement(team, plan.matrix, systems, problem, team.scratch())
        .run(settings, results, [&](bool is_first) {
          V* const work = systems.vector(Vector::work, 0).data;
          V* const sums = is_first ? systems.vector(Vector::solution, 0).data : work;
          if (TeamType::threads == 1 && plan.scalar_blocks > 0) {
            substitute_by_rows(plan, own.factors, work, transposed);
          } else {
            SupernodalSubstitution(team, plan, own.factors, work, sums, transposed).run();
          }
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
                   const std::vector<PlannedSystem>& systems, int allowed_sides)
      : trees_(static_cast<int>(systems.size())) {
    std::vector<SupernodePlan> plans;
    plans.reserve(analyses.size());
    for (const Analysis& analysis : analyses) {
      plans.push_back(plan_supernodes(analysis, Tuning::scalar_products));
    }
    Forest forest(plans, systems);
    factor_entries_ = forest.trees.back().first_factor;
    rows_ = forest.trees.back().first_row;
    allocate_numbers(exec, allowed_sides);
    forest.grow(plans);
    std::vector<PlanIndex> indices(plans.size());
    for (std::size_t i = 0; i < plans.size(); ++i) index_plan(analyses[i], plans[i], indices[i]);
    upload_forest(exec, forest, indices);
    sizing_ = size_systems<T, Tuning>(trees_, rows_);
    stages_ = std::move(forest.stages);
    this->kind = LuEngine::supernodal;
    this->memory_use =
        MemoryUse{factor_entries_ * std::int64_t{sizeof(T)}, numbers_.bytes() + lists_.bytes()};
    this->states = forest_.states;
  }

  void factor(const Exec& exec, const Operand<const T>& values, const Selection& selection,
              const Results<RealOf<T>>& results) const override {
    const Region region("spikelet::sparse_lu::factor");
    if (!stages_.empty()) {
      const int parts = size_clearing<Tuning>(trees_, factor_entries_);
      launch_interleaved_teams<PanelTeam>("spikelet::sparse_lu::clear", exec,
                                          {trees_ * parts, PanelTeam::groups, 0},
                                          ClearTree<T>{forest_, selection, parts});
    }
    launch_interleaved_teams<SystemTeam>("spikelet::sparse_lu::load", exec, sizing_.load,
                                         LoadTree<T>{forest_, values, selection, results});
    if (stages_.empty()) return;
    for (const Stage& stage : stages_) factor_stage(exec, stage, selection);
    launch_range("spikelet::sparse_lu::publish", exec, trees_,
                 PublishTree<T>{forest_, selection, results});
  }

  void solve(const Exec& exec, const Problem<T>& problem, SolveSettings settings,
             const Selection& selection, const Results<RealOf<T>>& results) const override {
    const Region region("spikelet::sparse_lu::solve");
    const auto launch = [&]<class V>(V* vectors) {
      TeamLaunch teams = sizing_.solve;
      teams.teams *= divide_up(problem.sides, +pack_size<V>);
      launch_interleaved_teams<SystemTeam>(
          "spikelet::sparse_lu::solve_supernodes", exec, teams,
          SolveTree<T, V>{forest_, trees_, vectors, problem, settings, selection, results});
    };
    using NarrowPack = typename Tuning::NarrowPack;
    if (problem.sides > pack_size<NarrowPack>) {
      launch(side_vectors_);
    } else if (problem.sides > 1) {
      launch(reinterpret_cast<NarrowPack*>(side_vectors_));
    } else {
      launch(forest_.vectors);
    }
  }

  void inspect(const Exec& exec, const Inspection<T>& wanted,
               const Selection& selection) const override {
    launch_inspection<SystemTeam>(exec, forest_, trees_, rows_ / std::max(1, trees_), wanted,
                                  selection);
  }

 private:
  void allocate_numbers(const Exec& exec, int allowed_sides) {
    const std::int64_t vector_items = rows_ * vectors_per_system;
    this->most_sides = size_sides<Tuning>(
        allowed_sides, trees_, vector_items * std::int64_t{sizeof(T)}, exec.concurrency());
    const int side_packs = this->most_sides > 1 ? this->most_sides / pack_size<Pack> : 0;
    numbers_.reserve(vector_items * side_packs, side_vectors_);
    numbers_.reserve(factor_entries_, forest_.factors);
    numbers_.reserve(rows_, forest_.row_scales);
    numbers_.reserve(vector_items, forest_.vectors);
    numbers_.reserve(trees_, forest_.states);
    numbers_.commit(exec, "spikelet::sparse_lu::factors");
  }

  void index_plan(const Analysis& analysis, const SupernodePlan& plan, PlanIndex& index) {
    index_matrix(lists_, analysis, plan.placement, analysis.pattern->size(), index.matrix);
    index.levels = static_cast<int>(plan.extents.size());
    index.scalar_blocks = std::max(0, static_cast<int>(plan.scalar.blocks.size()) - 1);
    lists_.copy(plan.scalar.blocks, index.scalar.blocks);
    lists_.copy(plan.scalar.starts, index.scalar.starts);
    lists_.copy(plan.scalar.lower_ends, index.scalar.lower_ends);
    lists_.copy(plan.scalar.pivots, index.scalar.pivots);
    lists_.copy(plan.scalar.columns, index.scalar.columns);
    lists_.copy(plan.scalar.targets, index.scalar.targets);
    lists_.copy(plan.level_offsets, index.level_offsets);
    lists_.copy(plan.owners, index.owners);
    lists_.copy(plan.firsts, index.firsts);
    lists_.copy_twins(plan.sizes, index.sizes, plan.heights, index.heights);
    lists_.copy(plan.panels, index.panels);
    const auto both_sides = [&](auto from, auto to) {
      lists_.copy_twins(plan.lower.*from, index.lower.*to, plan.upper.*from, index.upper.*to);
    };
    using From = SideLists<std::vector<int>>;
    using To = SideLists<const int*>;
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
    lists_.copy(forest.tree_levels.trees, forest_.tree_levels.trees);
    lists_.copy(forest.tree_levels.first_entries, forest_.tree_levels.first_entries);
    lists_.copy(forest.tree_levels.first_blocks, forest_.tree_levels.first_blocks);
    lists_.copy(plans, forest_.plans);
    lists_.copy(forest.trees, forest_.trees);
    marshall_.reserve(lists_, forest.widest_stage);
    lists_.commit(exec, "spikelet::sparse_lu::forest");
  }

  void factor_stage(const Exec& exec, const Stage& stage, const Selection& selection) const {
    const StageSizing sizing = size_stage<T, Tuning>(stage);
    MarshallStage<T> arguments = marshall_;
    arguments.forest = forest_;
    arguments.stage = stage;
    arguments.selection = selection;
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
  std::int64_t rows_ = 0;
  Pack* side_vectors_ = nullptr;
  std::vector<Stage> stages_;
  ForestIndex<T> forest_{};
  MarshallStage<T> marshall_{};
  Arena<Exec> numbers_, lists_;
};

}  // namespace spikelet::detail::lu
