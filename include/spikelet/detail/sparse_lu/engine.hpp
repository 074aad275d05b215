// What the two engines have in common: their interface, and the index of their matrices.
#pragma once

#include <spikelet/detail/sparse_lu/arena.hpp>
#include <spikelet/detail/sparse_lu/kernels/system_group.hpp>

#include <type_traits>

namespace spikelet::detail::lu {

/// Bytes of device memory.
struct MemoryUse {
  std::int64_t factors = 0;
  std::int64_t total = 0;
};

template <class Exec, class Array>
void index_matrix(Arena<Exec>& arena, const Analysis& analysis, const Placement& placement,
                  int padded_rows, MatrixIndex<Array>& index) {
  const Pattern& pattern = *analysis.pattern;
  index.rows = pattern.size();
  index.entries = pattern.entries();
  index.padded_rows = padded_rows;
  index.factor_entries = placement.factor_entries;
  index.source = analysis.source;
  arena.copy_twins(pattern.rows.offsets, index.row_offsets, pattern.columns.offsets,
                   index.column_offsets);
  // Where the factors are too small to pay for the rows of each column, a transposed residual
  // searches for them.
  if (std::is_same_v<Array, BitPackedIndices> && placement.factor_entries / 2 < pattern.entries() &&
      pattern.rows.items != pattern.columns.items) {
    arena.copy(pattern.rows.items, index.columns);
  } else {
    arena.copy_twins(pattern.rows.items, index.columns, pattern.columns.items, index.column_rows);
  }
  arena.copy(pattern.column_entries, index.column_entries);
  arena.copy_twins(placement.row_positions, index.row_positions, placement.column_positions,
                   index.column_positions);
  arena.copy(placement.destinations, index.destinations);
  arena.copy(analysis.pivot_entries, index.pivot_entries);
  arena.copy(analysis.pivot_deficits, index.pivot_deficits);
}

template <class T, class Exec>
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  virtual void factor(const Exec& exec, const Operand<const T>& values,
                      const Results<RealOf<T>>& results) const = 0;
  virtual void solve(const Exec& exec, const Problem<T>& problem, SolveSettings settings,
                     const Results<RealOf<T>>& results) const = 0;
  virtual MemoryUse memory_use() const = 0;
  virtual LuEngine kind() const = 0;
};

}  // namespace spikelet::detail::lu
