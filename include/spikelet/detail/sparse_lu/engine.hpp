// What the engines have in common: their interface, and the index of their matrices.
#pragma once

#include <spikelet/detail/sparse_lu/arena.hpp>
#include <spikelet/detail/sparse_lu/inspection/inspect.hpp>

namespace spikelet::detail::lu {

/// Bytes of device memory.
struct MemoryUse {
  std::int64_t factors = 0;
  std::int64_t total = 0;
};

template <class Exec>
void index_matrix(Arena<Exec>& arena, const Analysis& analysis, const Placement& placement,
                  int padded_rows, MatrixIndex& index) {
  const Pattern& pattern = *analysis.pattern;
  index.rows = pattern.size();
  index.entries = pattern.entries();
  index.padded_rows = padded_rows;
  index.factor_entries = placement.factor_entries;
  index.source = analysis.source;
  index.is_odd = placement.is_odd();
  arena.copy_twins(pattern.rows.offsets, index.row_offsets, pattern.columns.offsets,
                   index.column_offsets);
  arena.copy_twins(pattern.rows.items, index.columns, pattern.columns.items, index.column_rows);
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

  virtual void factor(const Exec& exec, const Operand<const T>& values, const Selection& selection,
                      const Results<RealOf<T>>& results) const = 0;
  virtual void solve(const Exec& exec, const Problem<T>& problem, SolveSettings settings,
                     const Selection& selection, const Results<RealOf<T>>& results) const = 0;
  virtual void inspect(const Exec& exec, const Inspection<T>& wanted,
                       const Selection& selection) const = 0;

  LuEngine kind = LuEngine::one_pattern;
  MemoryUse memory_use;
  FactorState* states = nullptr;  ///< on the device, for each of its systems in turn
  int most_sides = 1;             ///< of a `Problem`
  bool fuses = false;             ///< whether it takes `factors_first`
};

}  // namespace spikelet::detail::lu
