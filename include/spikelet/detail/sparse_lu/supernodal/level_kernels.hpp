// The variable-size batched LU and triangular solves of one stage. They take their matrices and
// sizes from the arrays that the marshall functors fill.
#pragma once

#include <spikelet/detail/dense/lu/static_lu.hpp>
#include <spikelet/detail/sparse_lu/kernels/pivots.hpp>
#include <spikelet/detail/sparse_lu/supernodal/marshall_stage.hpp>

namespace spikelet::detail::lu {

/// A lane group factors one diagonal block in scratch memory.
template <class T, int Depth>
struct BatchedLu {
  marshall::Lu<T> arguments;
  ForestIndex<T> forest;
  const SupernodeOwner* owners;

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Group& lanes, GroupTask task) const {
    if (!task.active) return;
    const int size = arguments.sizes[task.index];
    const MatrixRef<T, int> block = block_of(arguments.blocks, task.index);
    const SupernodeOwner owner = owners[task.index];
    const auto systems = forest.system_group(owner.tree);
    // Its last column holds the pivots' replacements.
    const MatrixRef<T, int> copy{task.scratch.template take<T>(0), 1, size};
    lanes.each([&](int lane) {
      for (int row = lane; row < size; row += Group::width) {
        pipelined_for<Depth>(
            0, size, 1, [&](int column) { return pair_of(column, block(row, column)); },
            [&](const Fetched<int, T>& item) { copy(row, item.first) = item.second; });
        copy(row, size) = systems.vector(Vector::work, 0)[owner.first_pivot + row];
      }
    });
    lanes.barrier();
    dense::factor_without_exchanges(lanes, copy, size, [&](int k, const T& pivot) {
      return invert_pivot(systems, 0, owner.first_pivot + k, pivot, copy(k, size));
    });
    lanes.each([&](int lane) {
      for (int row = lane; row < size; row += Group::width) {
        for (int column = 0; column < size; ++column) block(row, column) = copy(row, column);
      }
    });
  }
};

/// Runs `body(i)` for this team's share of an entry's `count` items; `parts` teams share them.
template <class TeamType, class Body>
KOKKOS_FORCEINLINE_FUNCTION void each_in_part(const TeamType& team, int parts, int count,
                                              const Body& body) {
  const int share = divide_up(divide_up(count, parts), TeamType::width) * TeamType::width;
  const int begin = (team.index() % parts) * share;
  team.for_each(begin, Kokkos::min(count, begin + share), [&](int, int i) { body(i); });
}

/// Both triangular solves: a worker takes a pack `V` of an L panel's rows or a U panel's columns.
template <class T, class V>
struct BatchedTrsm {
  marshall::TrsmL<T> lower;
  marshall::TrsmU<T> upper;
  int parts;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const int entry = team.index() / parts;
    const int rows = lower.rows[entry];
    const int columns = upper.columns[entry];
    const int row_packs = divide_up(rows, +pack_size<V>);
    each_in_part(team, parts, row_packs + divide_up(columns, +pack_size<V>), [&](int i) {
      const bool in_lower = i < row_packs;
      const MatrixRef<T, int> panel =
          in_lower ? block_of(lower.panels, entry) : block_of(upper.panels, entry).transposed();
      const MatrixRef<T, int> triangle = in_lower ? block_of(lower.triangles, entry)
                                                  : block_of(upper.triangles, entry).transposed();
      const int first = (in_lower ? i : i - row_packs) * pack_size<V>;
      const int size = (in_lower ? lower.sizes : upper.sizes)[entry];
      if constexpr (pack_size<V> == 1) {
        dense::divide_row(panel, first, triangle, size, !in_lower);
      } else {
        divide_pack(panel, first, (in_lower ? rows : columns) - 1, triangle, size, !in_lower);
      }
    });
  }

 private:
  // Divides a copy of the rows from `first` on. Slots past the last row repeat it.
  KOKKOS_FORCEINLINE_FUNCTION static void divide_pack(MatrixRef<T, int> panel, int first, int last,
                                                      MatrixRef<T, int> triangle, int size,
                                                      bool unit_diagonal) {
    V packs[widest_supernode];
    const auto row = [&](int slot) { return Kokkos::min(first + slot, last); };
    for (int j = 0; j < size; ++j) {
      packs[j] = make_pack<V>([&](int slot) { return panel(row(slot), j); });
    }
    dense::divide_row(MatrixRef<V, int>{packs, 0, 1}, 0, triangle, size, unit_diagonal);
    for (int j = 0; j < size; ++j) {
      for (int slot = 0; slot < pack_size<V>; ++slot) panel(row(slot), j) = element(packs[j], slot);
    }
  }
};

}  // namespace spikelet::detail::lu
