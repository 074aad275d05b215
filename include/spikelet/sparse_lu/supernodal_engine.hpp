// Systems of any size and pattern: for each level, marshall, factor, divide, multiply and gather.
#pragma once

#include <spikelet/sparse_lu/crew.hpp>
#include <spikelet/sparse_lu/engine.hpp>
#include <spikelet/sparse_lu/level_kernels.hpp>
#include <spikelet/sparse_lu/refine.hpp>
#include <spikelet/sparse_lu/supernodal_substitute.hpp>

#include <algorithm>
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

  template <class CrewType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const CrewType& crew) const {
    const MatrixIndex index = forest.plan(crew.index()).matrix;
    load_matrices(crew, index, forest.bundle(crew.index()), values);
  }
};

template <class T>
struct PublishTree {
  ForestIndex<T> forest;
  Results<RealOf<T>> results;

  KOKKOS_FUNCTION void operator()(std::int64_t tree) const {
    forest.bundle(tree).publish(results, 0, forest.states[tree].status, RealOf<T>(0));
  }
};

template <class T>
struct SolveTree {
  ForestIndex<T> forest;
  Problem<T> problem;
  int max_steps;
  Results<RealOf<T>> results;

  template <class CrewType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const CrewType& crew) const {
    const PlanIndex& plan = forest.plan(crew.index());
    const auto bundle = forest.bundle(crew.index());
    Refinement(crew, plan.matrix, bundle, problem)
        .run(
            max_steps, results,
            SupernodalSubstitution<T, CrewType>(
                crew, plan, bundle.factor_data, bundle.vector(Vector::work, 0).data,
                forest.buffers + forest.trees[crew.index()].first_buffer, problem.op != Op::plain));
  }
};

template <class T, class Exec, class Tuning>
class SupernodalEngine final : public Engine<T, Exec> {
  using SystemCrew = typename Tuning::SystemCrew;
  using PanelCrew = typename Tuning::PanelCrew;

 public:
  SupernodalEngine(const Exec& exec, const std::vector<Analysis>& analyses,
                   const std::vector<Member>& members)
      : trees_(static_cast<int>(members.size())) {
    std::vector<SupernodePlan> plans;
    plans.reserve(analyses.size());
    for (const Analysis& analysis : analyses) plans.push_back(plan_supernodes(analysis));
    Forest forest(plans, members);
    allocate_numbers(exec, forest);
    forest.grow(plans);
    upload_forest(exec, forest, upload_plans(exec, analyses, plans));
    system_groups_ = groups_for<SystemCrew>(forest.totals.first_row / std::max(1, trees_));
    level_offsets_ = std::move(forest.levels.offsets);
    gather_offsets_ = std::move(forest.gathers.offsets);
    extents_ = std::move(forest.extents);
  }

  void factor(const Exec& exec, const Operand<const T>& values,
              const Results<RealOf<T>>& results) const override {
    launch_range("spikelet::sparse_lu::clear", exec, factor_entries_,
                 ClearFactors<T>{forest_.factors});
    launch_crews<SystemCrew>("spikelet::sparse_lu::load", exec, trees_, system_groups_, 0,
                             LoadTree<T>{forest_, values});
    for (std::size_t level = 0; level < extents_.size(); ++level) factor_level(exec, level);
    launch_range("spikelet::sparse_lu::publish", exec, trees_, PublishTree<T>{forest_, results});
  }

  void solve(const Exec& exec, const Problem<T>& problem, int max_steps,
             const Results<RealOf<T>>& results) const override {
    launch_crews<SystemCrew>("spikelet::sparse_lu::solve_supernodes", exec, trees_, system_groups_,
                             Tallies<T, Bundle<T, 1>>::bytes(system_groups_),
                             SolveTree<T>{forest_, problem, max_steps, results});
  }

  Footprint footprint() const override {
    return {factor_entries_ * static_cast<std::int64_t>(sizeof(T)),
            numbers_.bytes() + plans_.bytes() + lists_.bytes()};
  }

 private:
  void allocate_numbers(const Exec& exec, const Forest& forest) {
    factor_entries_ = forest.totals.first_factor;
    numbers_.reserve(factor_entries_, forest_.factors);
    numbers_.reserve(forest.totals.first_row * vectors_per_system, forest_.vectors);
    numbers_.reserve(forest.totals.first_buffer, forest_.buffers);
    numbers_.reserve(trees_, forest_.states);
    numbers_.commit(exec, "spikelet::sparse_lu::factors");
  }

  std::vector<PlanIndex> upload_plans(const Exec& exec, const std::vector<Analysis>& analyses,
                                      const std::vector<SupernodePlan>& plans) {
    std::vector<PlanIndex> indices(plans.size());
    for (std::size_t i = 0; i < plans.size(); ++i) {
      const SupernodePlan& plan = plans[i];
      PlanIndex& index = indices[i];
      index_matrix(plans_, analyses[i], plan.placement, analyses[i].pattern->size(), index.matrix);
      index.levels = plan.levels.size();
      plans_.copy(plan.levels.offsets, index.level_offsets);
      plans_.copy(plan.levels.items, index.supernodes);
      plans_.copy_twins(plan.lower.positions, index.lower.positions, plan.upper.positions,
                        index.upper.positions);
      plans_.copy_twins(plan.lower.occurrences.offsets, index.lower.occurrence_offsets,
                        plan.upper.occurrences.offsets, index.upper.occurrence_offsets);
      plans_.copy_twins(plan.lower.occurrences.items, index.lower.occurrences,
                        plan.upper.occurrences.items, index.upper.occurrences);
      plans_.copy(plan.gathers.items, index.gathers);
      plans_.copy(plan.incoming, index.incoming);
      plans_.copy(plan.maps, index.maps);
    }
    plans_.commit(exec, "spikelet::sparse_lu::plans");
    return indices;
  }

  void upload_forest(const Exec& exec, const Forest& forest, const std::vector<PlanIndex>& plans) {
    lists_.copy(plans, forest_.plans);
    lists_.copy(forest.trees, forest_.trees);
    lists_.copy(forest.levels.items, level_.order);
    lists_.copy(forest.shapes, level_.shapes);
    lists_.copy(forest.owners, owners_);
    lists_.copy(forest.block_starts, block_starts_);
    lists_.copy(forest.gathers.items, gathers_);
    const int supernodes = forest.totals.first_supernode;
    T** pointers[3] = {};
    for (T**& array : pointers) lists_.reserve(supernodes, array);
    std::size_t widest = 0;
    for (int i = 0; i < forest.levels.size(); ++i)
      widest = std::max(widest, forest.levels[i].size());
    marshall_.reserve(lists_, static_cast<std::int64_t>(widest));
    lists_.commit(exec, "spikelet::sparse_lu::forest");

    const auto point = [&](T* base, const std::vector<std::int64_t>& offsets, T** array) {
      const auto on_device = upload(exec, "spikelet::sparse_lu::offsets", offsets);
      launch_range("spikelet::sparse_lu::offsets_to_pointers", exec, supernodes,
                   marshall::OffsetsToPointers<T>{base, on_device.data(), array});
      exec.fence("spikelet::sparse_lu::offsets_to_pointers");
      return array;
    };
    level_.l_panels = point(forest_.factors, forest.l_offsets, pointers[0]);
    level_.u_panels = point(forest_.factors, forest.u_offsets, pointers[1]);
    buffers_ = point(forest_.buffers, forest.buffer_offsets, pointers[2]);
  }

  void factor_level(const Exec& exec, std::size_t number) const {
    marshall::Level<T> level = level_;
    level.first = level_offsets_[number];
    const int count = level_offsets_[number + 1] - level_offsets_[number];
    const LevelExtent extent = extents_[number];
    const MarshallLevel<T> arguments = marshall_.for_level(level, buffers_ + level.first);
    launch_range("spikelet::sparse_lu::marshall", exec, count, arguments);
    launch_groups<typename Tuning::DiagonalShape>("spikelet::sparse_lu::batched_lu", exec, count,
                                                  BatchedLu<T>::scratch_bytes(extent.size),
                                                  BatchedLu<T>{arguments.lu, forest_, owners_});
    launch_in_parts("spikelet::sparse_lu::batched_trsm", exec, count, extent.rows + extent.columns,
                    BatchedTrsm<T>{arguments.trsm_l, arguments.trsm_u, 1});
    const int gathers = gather_offsets_[number + 1] - gather_offsets_[number];
    if (gathers == 0) return;
    launch_in_parts("spikelet::sparse_lu::batched_product", exec, count,
                    dense::patch_count(extent.rows, extent.columns),
                    BatchedProduct<T>{arguments.schur, 1});
    launch_crews<PanelCrew>(
        "spikelet::sparse_lu::gather", exec, gathers,
        groups_for<PanelCrew>(std::max(extent.rows, extent.columns)), 0,
        GatherProducts<T>{arguments.schur, arguments.l_blocks.lengths, arguments.u_blocks.lengths,
                          block_starts_, gathers_ + gather_offsets_[number], forest_});
  }

  // A wide level gives each entry one small crew; a narrow one gives it several large ones.
  template <class Kernel>
  static void launch_in_parts(const char* label, const Exec& exec, int count, int most_items,
                              Kernel kernel) {
    if (most_items == 0) return;
    const int crews_to_spare = divide_up(+Tuning::teams_to_fill, count);
    const int groups = groups_for<PanelCrew>(crews_to_spare > 1 ? most_items : most_items / 4);
    kernel.parts = std::min(crews_to_spare, divide_up(most_items, groups * PanelCrew::width));
    launch_crews<PanelCrew>(label, exec, count * kernel.parts, groups, 0, kernel);
  }

  int trees_;
  int system_groups_ = 1;
  std::int64_t factor_entries_ = 0;
  std::vector<int> level_offsets_, gather_offsets_;
  std::vector<LevelExtent> extents_;
  ForestIndex<T> forest_{};
  marshall::Level<T> level_{};
  MarshallLevel<T> marshall_{};
  T* const* buffers_ = nullptr;
  const SupernodeOwner* owners_ = nullptr;
  const int* block_starts_ = nullptr;
  const ForestGather* gathers_ = nullptr;
  Arena<Exec> numbers_, plans_, lists_;
};

}  // namespace spikelet::detail::lu
