// How lines that are streamed are shared out. A team is one lane group, and a thread has a seat:
// one line, and as many of its sides as one elimination serves.
#pragma once

#include <spikelet/detail/tridiagonal/spike/grid.hpp>
#include <spikelet/detail/tridiagonal/task.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace spikelet::detail::tridiagonal {

enum class StreamMethod : std::uint8_t { stored, stored_ring, single, parts, layers };

struct StreamGrid {
  StreamMethod method = StreamMethod::single;
  /// Whether neighbouring threads copy neighbouring rows, not lines.
  bool matrix_along = false;
  bool sides_along = false;
  int lines = 0;         ///< of a team; 0: the task cannot be streamed
  int matrix_lines = 0;  ///< 1 if they share their diagonals
  int seats = 1;         ///< of each line in a team
  int sides = 1;         ///< of each line in all; the parts of a pair count as one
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
template <int Rows, int Buffers, CacheFill Fill = CacheFill::sector>
struct BlockShape {
  static constexpr CacheFill fill = Fill;
  static constexpr int rows = Rows;
  static constexpr int pitch = Rows + 1;
  static constexpr int buffers = Buffers;
};

/// The parts of a team's scratch memory.
template <class Method>
struct StreamScratch {
  using Block = typename Method::Block;

  int matrix_bytes;
  int buffer_bytes;
  int lengths_bytes;
  int carries_bytes;

  KOKKOS_FORCEINLINE_FUNCTION explicit StreamScratch(const StreamGrid& grid)
      : matrix_bytes(Method::matrix_bytes(grid)),
        buffer_bytes(matrix_bytes + static_cast<int>(Scratch::bytes<typename Method::Item>(
                                        Method::planes * grid.threads() * Block::pitch))),
        lengths_bytes(static_cast<int>(Scratch::bytes<int>(grid.lines))),
        carries_bytes(Kokkos::max(grid.blocks - 2, 0) * grid.threads() *
                      static_cast<int>(sizeof(typename Method::Carry))) {}

  KOKKOS_FORCEINLINE_FUNCTION int all_buffers(const StreamGrid& grid) const {
    return Kokkos::min(+Block::buffers, grid.blocks) * buffer_bytes;
  }
  std::size_t bytes(const StreamGrid& grid) const {
    return all_buffers(grid) + lengths_bytes + carries_bytes;
  }
};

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

/// Whether the kernel can count the task in 32 bits.
template <class T>
bool has_small_steps(const Task<T>& task, int threads) {
  const Problem<T>& problem = task.problem;
  const std::int64_t most = std::numeric_limits<int>::max();
  const auto are_small = [&](const auto&... arrays) {
    return ((std::max(arrays.stride[0], arrays.stride[1]) <= most / threads) && ...);
  };
  return problem.batch.systems() * task.layers.count * task.parts <= most / 2 &&
         are_small(problem.lower, problem.diag, problem.upper, problem.b, problem.x);
}

template <class Step, class Method, class T>
StreamGrid make_stream_grid(const Task<T>& task, StreamMethod method) {
  constexpr int threads = Step::Shape::threads;
  const Problem<T>& problem = task.problem;
  if (!has_small_steps(task, threads)) return {};
  StreamGrid grid;
  grid.method = method;
  grid.sides = static_cast<int>(task.layers.count) * (Method::pairs ? 1 : task.parts);
  grid.blocks = divide_up(static_cast<int>(problem.rows()), Method::Block::rows);
  const int all_seats = divide_up(grid.sides, Method::planes);
  if (problem.rows() > Step::short_rows && problem.batch.systems() * all_seats < Step::enough_seats)
    return {};
  choose_copies(grid, problem, Step::least_seats);
  const bool shares_diagonals = problem.shares_diagonals();

  // Seats of one line share the copy of its matrix. One team has both parts of a system.
  const int fewest = Method::pairs ? 1 : task.parts;
  const int least_lines = grid.sides_along ? Step::least_lines : Step::least_interleaved_lines;
  const int most =
      shares_diagonals || !task.layers.share_matrix() ? fewest : threads / least_lines;
  grid.matrix_along = grid.matrix_along || shares_diagonals;
  StreamGrid best;
  double least_cost = 0;
  for (grid.seats = fewest; grid.seats <= std::min(most, all_seats); ++grid.seats) {
    for (grid.lines = threads / grid.seats; grid.lines > 0; --grid.lines) {
      grid.matrix_lines = shares_diagonals ? 1 : grid.lines;
      if (StreamScratch<Method>(grid).bytes(grid) <= device_scratch_bytes) break;
    }
    if (grid.threads() < Step::least_seats) continue;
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
