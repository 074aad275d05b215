#include <spikelet/detail/sparse_lu/supernodal/forest.hpp>

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace spikelet::detail::lu {

Forest::Forest(const std::vector<SupernodePlan>& plans, const std::vector<PlannedSystem>& systems) {
  Tree totals{};
  std::int64_t supernodes = 0;
  for (const PlannedSystem& system : systems) {
    const SupernodePlan& plan = plans[system.plan];
    totals.system = system;
    trees.push_back(totals);
    totals.first_factor += plan.placement.factor_entries;
    totals.first_row += std::ssize(plan.placement.row_positions);
    supernodes += std::ssize(plan.sizes);
  }
  trees.push_back(totals);
  if (supernodes > most_entries) {
    throw std::length_error(
        "spikelet::BatchedSparseLU: the batch is too large: it has over 2^31 supernodes. Split "
        "the batch.");
  }
}

void Forest::grow(const std::vector<SupernodePlan>& plans) {
  std::vector<int> growing(trees.size() - 1);
  std::iota(growing.begin(), growing.end(), 0);
  for (int level = 0; !growing.empty(); ++level) {
    std::erase_if(growing, [&](int tree) {
      return std::ssize(plans[trees[tree].system.plan].extents) == level;
    });
    for (const int tree : growing) add_tree_level(tree, plans[trees[tree].system.plan], level);
  }
}

void Forest::add_tree_level(int tree, const SupernodePlan& plan, int level) {
  const auto count = [&](const std::vector<int>& ends) { return ends[level + 1] - ends[level]; };
  const int entries = count(plan.level_offsets);
  const int blocks = count(plan.lower.level_blocks) + count(plan.upper.level_blocks);
  if (stages.empty() || stages.back().level != level ||
      stages.back().blocks > most_entries - blocks) {
    stages.push_back({level, static_cast<int>(tree_levels.trees.size())});
  }
  Stage& stage = stages.back();
  tree_levels.trees.push_back(tree);
  tree_levels.first_entries.push_back(stage.entries);
  tree_levels.first_blocks.push_back(stage.blocks);
  ++stage.tree_levels;
  stage.entries += entries;
  stage.blocks += blocks;
  widest_stage = std::max(widest_stage, stage.entries);
  stage.extent.merge(plan.extents[level]);
}

}  // namespace spikelet::detail::lu
