// Describes a stage's supernodes to the marshall functors, and runs them all in one launch.
#pragma once

#include <spikelet/detail/sparse_lu/supernodal/forest.hpp>
#include <spikelet/sparse_lu/marshall.hpp>

namespace spikelet::detail::lu {

struct SupernodeOwner {
  int tree;
  int first_pivot;
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION MatrixRef<T, int> block_of(const marshall::Matrices<T>& matrices,
                                                       std::int64_t i) {
  return {matrices.starts[i], 1, matrices.leading_dimensions[i]};
}

template <class T>
struct MarshallStage {
  ForestIndex<T> forest;
  Stage stage;
  Selection selection;
  SupernodeOwner* owners;
  marshall::Lu<T> lu;
  marshall::TrsmU<T> trsm_u;
  marshall::TrsmL<T> trsm_l;
  marshall::SchurUpdate<T> schur;  ///< its ranges are those of the panels' positions
  int* l_lengths;
  int* u_lengths;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const int entry = static_cast<int>(i);
    const int tree_level = last_at_most(forest.tree_levels.first_entries, stage.first_tree_level,
                                        stage.tree_levels, entry);
    const int tree = forest.tree_levels.trees[tree_level];
    const PlanIndex& plan = forest.plan(tree);
    const int supernode =
        plan.level_offsets[stage.level] + entry - forest.tree_levels.first_entries[tree_level];
    const marshall::PanelShape shape = shape_of(plan, supernode);
    // A system that is not selected shows no panels.
    const std::int64_t start = forest.is_in(selection, tree)
                                   ? forest.trees[tree].first_factor + plan.panels[supernode]
                                   : -1;
    const std::int64_t offsets[2] = {
        start, start < 0 || shape.u_columns == 0 ? -1 : start + (shape.size * shape.l_rows)};
    T* panels[2];
    const marshall::OffsetsToPointers<T> point{forest.factors, offsets, panels};
    point(0);
    point(1);
    owners[i] = {tree, plan.firsts[supernode]};

    // Each entry sees a level of its own supernode alone, so no list of all of them is kept.
    const int only = 0;
    const marshall::Level<T> level{&only, -i, &shape, &panels[0], &panels[1]};
    run(lu, level, i);
    run(trsm_u, level, i);
    run(trsm_l, level, i);
    // A product goes straight into the ancestors' panels, so its buffer is null.
    marshall::SchurUpdate<T> update = schur;
    update.c.clear(i);
    update.buffers = update.c.starts;
    run(update, level, i);
    marshall::RangeLengths{schur.l_blocks_begin, schur.l_blocks_end, l_lengths}(i);
    marshall::RangeLengths{schur.u_blocks_begin, schur.u_blocks_end, u_lengths}(i);
  }

  /// Makes room for `count` entries.
  template <class ArenaType>
  void reserve(ArenaType& arena, std::int64_t count) {
    const auto all = {&lu.blocks,     &trsm_u.triangles, &trsm_u.panels, &trsm_l.triangles,
                      &trsm_l.panels, &schur.a,          &schur.b,       &schur.c};
    for (marshall::Matrices<T>* matrices : all) arena.reserve(count, matrices->starts);
    for (marshall::Matrices<T>* matrices : all) arena.reserve(count, matrices->leading_dimensions);
    for (int** sizes : {&lu.sizes, &trsm_u.sizes, &trsm_u.columns, &trsm_l.sizes, &trsm_l.rows,
                        &schur.m, &schur.n, &schur.k, &schur.l_blocks_begin, &schur.l_blocks_end,
                        &schur.u_blocks_begin, &schur.u_blocks_end, &l_lengths, &u_lengths}) {
      arena.reserve(count, *sizes);
    }
    arena.reserve(count, owners);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static marshall::PanelShape shape_of(const PlanIndex& plan, int k) {
    const int size = plan.sizes[k];
    const int below[2] = {plan.lower.offsets[k], plan.lower.offsets[k + 1]};
    const int right[2] = {plan.upper.offsets[k], plan.upper.offsets[k + 1]};
    return {size,
            size + below[1] - below[0],
            plan.heights[k],
            right[1] - right[0],
            below[0],
            below[1],
            right[0],
            right[1]};
  }

  template <class Functor>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Functor functor, const marshall::Level<T>& level,
                                              std::int64_t i) {
    functor.level = level;
    functor(i);
  }
};

}  // namespace spikelet::detail::lu
