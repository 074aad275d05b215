// What one thread reduces to a pair before the tree, and finishes after it: a cell. A leaf has
// `cells()` of them in each system, and keeps a `Memory` between the two steps.
#pragma once

#include <spikelet/tridiagonal/access.hpp>
#include <spikelet/tridiagonal/merge.hpp>
#include <spikelet/tridiagonal/residual.hpp>

#include <cstdint>
#include <type_traits>

namespace spikelet::detail::tridiagonal {

/// What finishing has shown about each right-hand side.
template <class V, int K>
struct Findings {
  MaskOf<V> not_finite[K];
  Residual<RealOf<V>, K> residual;
};

/// A cell is a partition of the caller's rows.
template <class V, int K>
struct RowLeaf {
  using Value = V;
  using Memory = Interior<V, K>;
  static constexpr int columns = K;
  static constexpr int cell_rows = partition_rows;

  Problem<ElementOf<V>> problem;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t cells() const {
    return count_partitions(problem.rows());
  }
  KOKKOS_FORCEINLINE_FUNCTION bool is_checked() const { return problem.checked; }

  KOKKOS_FORCEINLINE_FUNCTION Pair<V, K> reduce(const Spots<K>& spots, std::int64_t cell,
                                                Memory& memory, Trouble<V>& trouble) const {
    const RowRange range = rows_of_partition(problem.rows(), cell);
    Rows<V, K> rows;
    read_rows(problem, spots, range, rows);
    return eliminate(problem.pivoting, rows, range.count, memory, trouble);
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(const Spots<K>& spots, std::int64_t cell,
                                          const Memory& memory, const Ends<V, K>& ends,
                                          Findings<V, K>& findings) const {
    const RowRange range = rows_of_partition(problem.rows(), cell);
    const Unknowns<V, K> unknowns = substitute_back(memory, range.count, ends);
    SPIKELET_UNROLL
    for (int column = 0; column < K; ++column) {
      const V* x = unknowns.x[column];
      findings.not_finite[column] =
          findings.not_finite[column] || !(is_finite(x[0]) && is_finite(x[1]));
    }
    if (problem.checked) {
      Rows<V, K> rows;
      read_rows(problem, spots, range, rows);
      findings.residual.include(measure(rows, range.count, ends, unknowns));
    }
    write_unknowns(problem, spots, range, unknowns);
  }
};

/// A cell is the pair of a segment of the level below. Both arrays are (segment, system).
template <class T>
struct PairLeaf {
  using Value = T;
  struct Memory {};
  static constexpr int columns = 1;
  static constexpr int cell_rows = 0;

  const Pair<T>* pairs;
  Ends<T>* ends_below;
  std::int64_t segments;
  std::int64_t systems;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t cells() const { return segments; }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_checked() { return false; }

  KOKKOS_FORCEINLINE_FUNCTION Pair<T> reduce(const Spots<1>& spots, std::int64_t cell,
                                             Memory& /*memory*/, Trouble<T>& /*trouble*/) const {
    return pairs[(cell * systems) + spots.of[0].inner];
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(const Spots<1>& spots, std::int64_t cell,
                                          const Memory& /*memory*/, const Ends<T>& ends,
                                          Findings<T, 1>& /*findings*/) const {
    ends_below[(cell * systems) + spots.of[0].inner] = ends;
  }
};

/// A cell is two of `Half`'s, merged in registers, so that one team reaches twice as far.
template <class Half>
struct Doubled {
  using Value = typename Half::Value;
  static constexpr int columns = Half::columns;
  static constexpr int cell_rows = 2 * Half::cell_rows;
  struct Memory {
    typename Half::Memory left;
    typename Half::Memory right;
    Joint<Value, columns> joint;
  };

  Half half;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t cells() const { return divide_up(half.cells(), 2); }
  KOKKOS_FORCEINLINE_FUNCTION bool is_checked() const { return half.is_checked(); }

  KOKKOS_FORCEINLINE_FUNCTION Pair<Value, columns> reduce(const Spots<columns>& spots,
                                                          std::int64_t cell, Memory& memory,
                                                          Trouble<Value>& trouble) const {
    const auto left = half.reduce(spots, 2 * cell, memory.left, trouble);
    if ((2 * cell) + 1 == half.cells()) return left;
    const auto right = half.reduce(spots, (2 * cell) + 1, memory.right, trouble);
    return merge(left, right, memory.joint, trouble);
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(const Spots<columns>& spots, std::int64_t cell,
                                          const Memory& memory, const Ends<Value, columns>& ends,
                                          Findings<Value, columns>& findings) const {
    Ends<Value, columns> left = ends;
    if ((2 * cell) + 1 < half.cells()) {
      Ends<Value, columns> right;
      split(memory.joint, ends, left, right);
      half.finish(spots, (2 * cell) + 1, memory.right, right, findings);
    }
    half.finish(spots, 2 * cell, memory.left, left, findings);
  }
};

/// `base`, doubled until it is a `Leaf`.
template <class Leaf, class Base>
Leaf make_leaf(const Base& base) {
  if constexpr (std::is_same_v<Leaf, Base>) {
    return base;
  } else {
    return {make_leaf<decltype(Leaf::half)>(base)};
  }
}

}  // namespace spikelet::detail::tridiagonal
