// How lines that are streamed are shared out. A team is one lane group, and a thread has a seat:
// one line, and as many of its sides as one elimination serves.
#pragma once

#include <spikelet/detail/tridiagonal/spike/grid.hpp>
#include <spikelet/detail/tridiagonal/task.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace spikelet::detail::tridiagonal {

enum class StreamMethod : std::uint8_t { stored, stored_ring, single, parts, layers };

/// A line has one seat in a team, or two, or this many.
inline constexpr int most_seats = 4;

struct StreamGrid {
  StreamMethod method = StreamMethod::single;
  /// Whether neighbouring threads copy neighbouring rows, not lines.
  bool matrix_along = false;
  bool sides_along = false;
  /// Whether one copy of the diagonals serves all lines, and a second those with a pinned row.
  bool shares_diagonals = false;
  int lines = 0;  ///< of a team; 0: the task cannot be streamed
  int matrix_lines = 0;
  int seats = 1;  ///< of each line in a team
  int sides = 1;  ///< of each line in all; the parts of a pair count as one
  int blocks = 0;
  std::uint32_t span = 0;  ///< systems that follow each other evenly, which no team straddles
  std::uint32_t teams_in_span = 0;
  std::uint32_t teams_down = 0;  ///< those that share a line's sides
  std::int64_t teams = 0;
  SmallDivisor by_lines = SmallDivisor();

  KOKKOS_FORCEINLINE_FUNCTION int threads() const { return lines * seats; }
};

/// A block of each line takes `pitch` items of scratch: an odd number, which keeps the lines off
/// each other's banks.
template <int Rows, int Buffers, int Resident>
struct BlockShape {
  static constexpr int rows = Rows;
  static constexpr int pitch = Rows + 1;
  static constexpr int buffers = Buffers;
  static constexpr int resident = Resident;
};

/// The bytes of a team's scratch memory. A buffer holds a block's matrix and then its sides, and
/// the lengths and the carries follow the buffers.
struct StreamScratch {
  int matrix_bytes;
  int buffer_bytes;
  int all_buffers;
  std::size_t bytes;
};

template <class Step, class Method>
StreamScratch size_scratch(const StreamGrid& grid) {
  using Block = typename Method::Block;
  const int matrix = Method::matrix_bytes(grid);
  const int buffer = matrix + static_cast<int>(Scratch::bytes<typename Method::Item>(
                                  Method::planes * grid.threads() * Block::pitch));
  const int buffers = std::min(+Block::buffers, grid.blocks) * buffer;
  const int carries = std::max(grid.blocks - 2, 0) * grid.threads();
  return {
      matrix, buffer, buffers,
      buffers + Scratch::bytes<int>(Step::threads) + (carries * sizeof(typename Method::Carry))};
}

/// Sets the directions of the copies, and the span that they allow.
template <class T>
void choose_copies(StreamGrid& grid, const Problem<T>& problem, int least_span) {
  const Batch& batch = problem.batch;
  const auto lies_along = [&](const auto& array) {
    return batch.inner == 1 || array.stride[0] < array.stride[1];
  };
  const auto are_even = [&](const auto&... arrays) {
    return batch.outer == 1 || ((arrays.stride[2] == batch.inner * arrays.stride[1]) && ...);
  };
  grid.matrix_along = lies_along(problem.diag);
  grid.sides_along = lies_along(problem.x);
  const bool is_even =
      (!grid.matrix_along || are_even(problem.lower, problem.diag, problem.upper)) &&
      (!grid.sides_along || are_even(problem.b, problem.x));
  const bool by_inner = !is_even && batch.inner >= least_span;
  if (!is_even && !by_inner) grid.matrix_along = grid.sides_along = false;
  grid.span = static_cast<std::uint32_t>(by_inner ? batch.inner : batch.systems());
}

template <class Step, class Method, class T>
StreamGrid make_stream_grid(const Task<T>& task, StreamMethod method) {
  constexpr int threads = Step::threads;
  const Problem<T>& problem = task.problem;
  constexpr std::int64_t most_sides = std::int64_t{1} << 30;
  if (problem.batch.systems() * task.layers.count * task.parts > most_sides) return {};
  StreamGrid grid;
  grid.method = method;
  grid.sides = static_cast<int>(task.layers.count) * (Method::pairs ? 1 : task.parts);
  grid.blocks = divide_up(static_cast<int>(problem.rows()), Method::Block::rows);
  const int all_seats = divide_up(grid.sides, Method::planes);
  if (problem.rows() > Step::short_rows && problem.batch.systems() * all_seats < Step::enough_seats)
    return {};
  choose_copies(grid, problem, Step::least_seats);
  grid.shares_diagonals = problem.shares_diagonals() && problem.edits.lengths.data == nullptr;

  // Seats of one line share the copy of its matrix. One team has both parts of a system.
  const int fewest = Method::pairs ? 1 : task.parts;
  const int most = grid.shares_diagonals || !task.layers.share_matrix() ? fewest : most_seats;
  grid.matrix_along = grid.matrix_along || grid.shares_diagonals;
  StreamGrid best;
  double least_cost = 0;
  for (grid.seats = fewest; grid.seats <= std::min(most, (2 * all_seats) - 1); grid.seats *= 2) {
    for (grid.lines = threads / grid.seats; grid.lines > 0; --grid.lines) {
      grid.matrix_lines = grid.shares_diagonals ? 2 : grid.lines;
      if (size_scratch<Step, Method>(grid).bytes <= device_scratch_bytes) break;
    }
    if (grid.threads() < (grid.seats > 1 ? threads : Step::least_seats)) continue;
    grid.teams_down = divide_up(all_seats, grid.seats);
    const double cost = grid.teams_down * (Step::matrix_cost + (1.0 * threads / grid.lines));
    if (best.lines > 0 && cost >= least_cost) continue;
    least_cost = cost;
    best = grid;
  }
  if (best.lines == 0) return best;
  best.teams_in_span = divide_up(best.span, best.lines);
  best.teams = problem.batch.systems() / best.span * best.teams_in_span * best.teams_down;
  best.by_lines = SmallDivisor(best.lines);
  return best;
}

}  // namespace spikelet::detail::tridiagonal
