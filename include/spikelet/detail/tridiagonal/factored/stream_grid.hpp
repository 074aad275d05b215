// How right-hand sides are shared out among the teams that stream them past factors.
#pragma once

#include <spikelet/detail/tridiagonal/factored/substitution.hpp>
#include <spikelet/detail/tridiagonal/task.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace spikelet::detail::tridiagonal {

/// A row of a thread's columns, and an edge of each.
template <class T, int K>
struct alignas(sizeof(T) * K < 16 ? sizeof(T) * K : 16) StagedRow {
  T of[K];
};
template <class T, int K>
struct alignas(8) Edges {
  Edge<T> of[K];
};

/// The offsets of a line in b and in x.
struct LineStart {
  std::int64_t of[2];
};

/// One spare item in each 128 bytes keeps the partitions off each other's scratch banks.
template <class Item>
KOKKOS_FORCEINLINE_FUNCTION constexpr int staged_slot(int index) {
  return index + static_cast<int>(static_cast<unsigned>(index) / static_cast<unsigned>(sizeof(Item) < 16 ? 16 : 8));
}

/// A tile has a thread for each cell of its lines. In a pass, each thread takes several columns: the
/// parts of a system, and then further systems of one matrix or further layers.
struct StreamGrid {
  int cells = 0;
  int lines = 0;  ///< 0: the task cannot be streamed
  int passes = 1;
  bool staged = false;  ///< contiguous rows go through scratch memory
  bool dense = false;   ///< each staged line starts where the one before it ends
  std::uint32_t systems = 0;
  std::uint32_t teams_across = 0;
  std::int64_t teams = 0;
  /// Offsets, in units of its alignment, in scratch memory, which starts with the edges.
  int starts_at = 0;
  int stage_at = 0;
  int nodes_at = 0;
  int task_at = 0;
  std::size_t scratch_bytes = 0;
  SmallDivisor by_lines;
  SmallDivisor by_cells;

  KOKKOS_FORCEINLINE_FUNCTION int threads() const { return lines * cells; }
};

/// With `fused`, a team factors its own lines, and keeps their nodes in scratch memory.
template <class Step, bool fused, class T>
StreamGrid make_stream_grid(const Task<T>& task) {
  const Problem<T>& problem = task.problem;
  const std::int64_t systems = problem.batch.systems();
  constexpr int columns = Step::columns;
  constexpr std::int64_t most_in_int = std::int64_t{1} << 30;
  StreamGrid grid;
  grid.staged = !problem.is_interleaved();
  const std::int64_t widest_step =
      std::max(problem.b.stride[0], problem.x.stride[0]) * (grid.staged ? Step::Shape::threads : 1);
  if (count_partitions(problem.rows()) > Step::Shape::threads ||
      std::max({systems, task.layers.count, widest_step}) > most_in_int ||
      (fused && needs_general_leaf(problem.rows(), false, problem.has_upper_corner))) {
    return grid;
  }
  grid.systems = static_cast<std::uint32_t>(systems);
  grid.cells = static_cast<int>(count_partitions(problem.rows()));
  grid.dense = grid.staged && is_dense(problem.b) && is_dense(problem.x) &&
               problem.edits.lengths.data == nullptr;
  const int run = Step::run_bytes / (static_cast<int>(sizeof(T)) * task.parts);
  const int wanted = std::max(Step::usual_threads / grid.cells, grid.staged ? 1 : run);
  grid.lines = static_cast<int>(
      std::min<std::int64_t>({wanted, Step::Shape::threads / grid.cells, systems}));
  for (; grid.lines > 0; --grid.lines) {
    using Row = StagedRow<T, columns>;
    const int nodes = padded_node(grid.threads());
    const int rows = grid.staged ? staged_slot<Row>(grid.lines * static_cast<int>(problem.rows())) : 0;
    grid.scratch_bytes = Scratch::bytes<Edges<T, columns>>(nodes);
    const auto take = [&](std::size_t bytes) {
      return static_cast<int>(std::exchange(grid.scratch_bytes, grid.scratch_bytes + bytes) / Scratch::alignment);
    };
    grid.starts_at = take(Scratch::bytes<LineStart>(grid.lines * (fused ? 1 : columns)));
    grid.stage_at = take(Scratch::bytes<Row>(rows));
    grid.nodes_at = take(Scratch::bytes<FactorNode<T>>(fused ? nodes : 0));
    grid.task_at = take(Scratch::bytes<Task<T>>());
    if (grid.scratch_bytes <= device_scratch_bytes) break;
  }
  if (grid.lines == 0) return grid;

  grid.by_lines = SmallDivisor(grid.lines);
  grid.by_cells = SmallDivisor(grid.cells);
  const int together = columns / task.parts;
  const std::int64_t across = divide_up(systems, fused ? grid.lines : grid.lines * together);
  grid.teams_across = static_cast<std::uint32_t>(across);
  std::int64_t down = task.layers.count;
  if (fused) {
    const std::int64_t passes = divide_up(task.layers.count, together);
    grid.passes = static_cast<int>(divide_up(passes, divide_up<std::int64_t>(Step::enough_teams, across)));
    down = divide_up(passes, grid.passes);
  }
  grid.teams = across * down;
  return grid;
}

}  // namespace spikelet::detail::tridiagonal
