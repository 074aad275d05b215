// The factors of one matrix in global memory, and the kernel that makes them.
#pragma once

#include <spikelet/detail/tridiagonal/factored/factors.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

using FactorWord = Chunk<std::uint32_t, 4>;

/// The most partitions of a matrix whose factors are stored.
inline constexpr int most_stored_cells = 512;

/// Each word of the cells' factors has a row of its own, so that neighbouring threads read
/// neighbouring words. The nodes follow.
template <class T>
struct StoredFactors {
  static constexpr int step_words = sizeof(CellSteps<T>) / sizeof(FactorWord);
  static constexpr int cell_words = sizeof(CellFactors<T>) / sizeof(FactorWord);
  static constexpr int words_for_each_cell = cell_words + (sizeof(FactorNode<T>) / sizeof(FactorWord));

  FactorWord* words;
  int cells;

  KOKKOS_FORCEINLINE_FUNCTION FactorNode<T>* nodes() const {
    return reinterpret_cast<FactorNode<T>*>(words + (cell_words * cells));
  }
  KOKKOS_FORCEINLINE_FUNCTION CellSteps<T> steps(int cell) const { return read<CellSteps<T>>(cell); }
  KOKKOS_FORCEINLINE_FUNCTION CellFormulas<T> formulas(int cell) const {
    return read<CellFormulas<T>>((step_words * cells) + cell);
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(int cell, const CellFactors<T>& factors) const {
    FactorWord own[cell_words];
    __builtin_memcpy(own, static_cast<const void*>(&factors), sizeof own);
    SPIKELET_UNROLL
    for (int i = 0; i < cell_words; ++i) words[(i * cells) + cell] = own[i];
  }

 private:
  template <class Part>
  KOKKOS_FORCEINLINE_FUNCTION Part read(int first) const {
    constexpr int count = sizeof(Part) / sizeof(FactorWord);
    FactorWord own[count];
    SPIKELET_UNROLL
    for (int i = 0; i < count; ++i) own[i] = words[first + (i * cells)];
    Part part;
    __builtin_memcpy(static_cast<void*>(&part), own, sizeof part);
    return part;
  }
};

/// One team factors the matrix of the first system.
template <class T>
struct FactorKernel {
  Problem<T> problem;
  StoredFactors<T> stored;

  template <class TeamType>
  KOKKOS_FUNCTION void operator()(const TeamType& team) const {
    const LineNodes<T, TeamWorkers<TeamType>, false, FactorNode<T>> nodes{
        {team}, stored.nodes(), stored.cells};
    nodes.for_each(stored.cells, [&](int line, int cell) {
      const RowRange range = rows_of_partition<false>(problem.rows(), cell);
      Rows<T, 1> rows;
      read_rows(problem, PackPositions<1>{}, range, rows);
      clear_corners(problem, range, rows);
      CellFactors<T> factors;
      nodes.node(line, cell).run = factor_cell<false>(rows, range.count, factors);
      stored.write(cell, factors);
    });
    factor_tree(nodes);
  }
};

/// Does not read `problem.b`.
template <class T, class Exec>
void launch_factor(const Exec& exec, Problem<T> problem, const StoredFactors<T>& stored) {
  using Shape = std::conditional_t<is_device<Exec>, TeamShape<max_width<Exec>, 128 / max_width<Exec>>,
                                   TeamShape<1, 1>>;
  problem.b = problem.diag;
  launch_teams<Shape>("spikelet::tridiagonal::factor", exec, 1, 0, FactorKernel<T>{problem, stored});
}

}  // namespace spikelet::detail::tridiagonal
