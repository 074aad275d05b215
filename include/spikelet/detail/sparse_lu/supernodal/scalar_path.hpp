// For patterns whose supernodes are tiny: one thread factors and substitutes, row by row.
#pragma once

#include <spikelet/detail/sparse_lu/kernels/pivots.hpp>
#include <spikelet/detail/sparse_lu/supernodal/forest.hpp>

namespace spikelet::detail::lu {

template <class T>
KOKKOS_INLINE_FUNCTION void factor_by_rows(const PlanIndex& plan, const SystemGroup<T, 1>& system) {
  const ScalarLists<const int*> lists = plan.scalar;
  T* const factors = system.assignments.factors;
  const auto replacements = system.vector(Vector::work, 0);
  const int* target = lists.targets;
  for (int row = 0; row < plan.matrix.rows; ++row) {
    for (int lower = lists.starts[row]; lower < lists.lower_ends[row]; ++lower) {
      const int column = lists.columns[lower];
      const int pivot = lists.pivots[column];
      const T multiplier = factors[lower] *= factors[pivot];
      for (int upper = pivot + 1; upper < lists.starts[column + 1]; ++upper) {
        factors[*target++] -= multiplier * factors[upper];
      }
    }
    T& pivot = factors[lists.pivots[row]];
    pivot = invert_pivot(system, 0, row, pivot, replacements[row]);
  }
}

/// Block by block, from the last. The transpose takes the same steps in reverse, and pushes where
/// they pull. `V` is `T` or a pack of right-hand sides.
template <class T, class V>
KOKKOS_INLINE_FUNCTION void substitute_by_rows(const PlanIndex& plan, const T* factors, V* x,
                                               bool transposed) {
  const ScalarLists<const int*> lists = plan.scalar;
  const auto pulled = [&](int row, int begin, int end) {
    V sum{};
    for (int i = begin; i < end; ++i) sum += V(factors[i]) * x[lists.columns[i]];
    return x[row] - sum;
  };
  const auto push = [&](V known, int begin, int end) {
    for (int i = begin; i < end; ++i) x[lists.columns[i]] -= V(factors[i]) * known;
  };
  for (int block = plan.scalar_blocks - 1; !transposed && block >= 0; --block) {
    const int first = lists.blocks[block];
    const int end = lists.blocks[block + 1];
    for (int row = first; row < end; ++row)
      x[row] = pulled(row, lists.starts[row], lists.pivots[row]);
    for (int row = end - 1; row >= first; --row) {
      const int pivot = lists.pivots[row];
      x[row] = pulled(row, pivot + 1, lists.starts[row + 1]) * V(factors[pivot]);
    }
  }
  for (int block = 0; transposed && block < plan.scalar_blocks; ++block) {
    const int first = lists.blocks[block];
    const int end = lists.blocks[block + 1];
    for (int row = first; row < end; ++row) {
      const int pivot = lists.pivots[row];
      push(x[row] *= V(factors[pivot]), pivot + 1, lists.starts[row + 1]);
    }
    for (int row = end - 1; row >= first; --row) push(x[row], lists.starts[row], lists.pivots[row]);
  }
}

}  // namespace spikelet::detail::lu
