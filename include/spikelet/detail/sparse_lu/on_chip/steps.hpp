// The two steps of a warp on the systems that it holds, in a batch or a caller's kernel.
#pragma once

#include <spikelet/detail/sparse_lu/engine.hpp>
#include <spikelet/detail/sparse_lu/on_chip/matrix.hpp>
#include <spikelet/detail/sparse_lu/refinement/refine.hpp>
#include <spikelet/detail/sparse_lu/tuning.hpp>

namespace spikelet::detail::lu {

/// Whether a small system is better off as a dense matrix than in microblocks.
inline bool is_dense(const Analysis& analysis) {
  const int rows = analysis.pattern->size();
  return rows > 0 && (rows <= always_dense_rows ||
                      analysis.factor_entries() >= least_dense_fraction * rows * rows);
}

/// The loads that each lane has in flight while it fills scratch memory.
template <class T>
inline constexpr int loads_at_once = sizeof(T) > 8 ? 8 : 16;

/// A warp's systems, interleaved.
template <class T, int Packs>
struct DenseArrays {
  T* items;
  T* row_scales;
  T* vectors;
  FactorState* states;

  KOKKOS_FORCEINLINE_FUNCTION DenseArrays(Scratch& scratch, const MatrixIndex& index)
      : items(scratch.take<T>(Packs * on_chip_items(index.rows))),
        row_scales(items + (Packs * index.factor_entries)),
        vectors(scratch.take<T>(Packs * vectors_per_system * index.rows)),
        states(scratch.take<FactorState>(Packs)) {}

  KOKKOS_FORCEINLINE_FUNCTION Assignment<T> assignment(int pack, int system) const {
    return {items + pack, row_scales + pack, states + pack, system};
  }
};

struct DenseIndex {
  MatrixIndex matrix;
  const int* pivot_rows;

  /// The arena's `commit` must follow while the analysis and the placement live.
  template <class Exec>
  void copy_from(const Analysis& analysis, const Placement& placement, Arena<Exec>& arena) {
    index_matrix(arena, analysis, placement, analysis.pattern->size(), matrix);
    arena.copy(analysis.pivot_rows, pivot_rows);
  }

  /// For the `DenseArrays`, the assignments and the refinement.
  template <class T, int Packs>
  static std::size_t scratch_bytes(int rows) {
    return Scratch::bytes<T>(Packs * on_chip_items(rows)) +
           Scratch::bytes<T>(Packs * vectors_per_system * rows) +
           Scratch::bytes<FactorState>(Packs) + assignment_bytes<Packs> +
           Tallies<T, SystemGroup<T, Packs>>::bytes(1);
  }

  template <class Shape, class TeamType, class Systems, class T>
  KOKKOS_FORCEINLINE_FUNCTION void load_values(const TeamType& team, const Systems& systems,
                                               T* items, const Operand<const T>& values) const {
    constexpr int packs = Shape::packs;
    team.for_each(0, matrix.factor_entries,
                  [&](int pack, int i) { items[(i * packs) + pack] = T{}; });
    team.barrier();
    team.each_worker([&](int pack, int worker) {
      const auto entries = systems.entries(values, pack);
      pipelined_for<loads_at_once<T>>(
          worker, matrix.entries, Shape::workers_per_group,
          [&](int i) {
            return pair_of(load<Reuse::read_only>(matrix.destinations + i), entries[i]);
          },
          [&](const Fetched<int, T>& item) { items[(item.first * packs) + pack] = item.second; });
    });
    team.barrier();
  }

  /// Follows `load_values`.
  template <class Shape, class TeamType, class Systems, class T>
  KOKKOS_FORCEINLINE_FUNCTION void factor(const TeamType& team, const Systems& systems,
                                          T* items) const {
    team.single([&](int pack) { systems.state(pack, 0) = FactorState{Status::ok, 0, 0}; });
    team.barrier();
    team.each_group([&](const auto& lanes) {
      OnChipMatrix<T, Shape, TeamType>(lanes, items, matrix.rows)
          .factor(matrix, pivot_rows, systems);
    });
    team.barrier();
  }

  template <class Shape, class TeamType, class Systems, class T, class Held = NothingHeld>
  KOKKOS_FORCEINLINE_FUNCTION void solve(const TeamType& team, const Systems& systems, T* items,
                                         const Problem<T>& problem, SolveSettings settings,
                                         const Results<RealOf<T>>& results, Scratch scratch,
                                         const Held& held = {}) const {
    T* const work =
        systems.vector_data + (static_cast<int>(Vector::work) * matrix.rows * Shape::packs);
    Refinement(team, matrix, systems, problem, scratch)
        .run(
            settings, results,
            [&](bool) {
              team.each_group([&](const auto& lanes) {
                OnChipMatrix<T, Shape, TeamType>(lanes, items, matrix.rows)
                    .substitute(work, problem.op != Op::plain);
              });
              team.barrier();
            },
            held);
  }
};

}  // namespace spikelet::detail::lu
