// How lines that are streamed are shared out. A lane group takes a bundle: a line to each lane, and
// as many of their sides as one elimination serves.
#pragma once

#include <spikelet/detail/tridiagonal/task.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace spikelet::detail::tridiagonal {

enum class StreamMethod : std::uint8_t {
  stored,
  stored_parts,
  single,
  parts,
  shifted,
  shifted_parts,
  two_layers,
  many_layers
};

/// An array's strides in bytes. In 32 bits, one instruction finds an item.
struct ByteStrides {
  std::uint32_t row = 0;
  std::uint32_t line = 0;
};

struct StreamGrid {
  StreamMethod method = StreamMethod::single;
  /// Whether neighbouring lanes move neighbouring rows, not lines.
  bool matrix_along = false;
  bool sides_along = false;
  bool carries_in_x = false;  ///< each in the first rows of its block, and not in scratch memory
  ByteStrides bands[3];
  ByteStrides b;
  ByteStrides x;
  int lines = 0;           ///< of a bundle; 0: the task cannot be streamed
  int groups = 1;          ///< of a team
  int turn_bytes = 0;      ///< of a group's scratch memory, which the carries follow
  int group_bytes = 0;     ///< all of that
  std::uint32_t span = 0;  ///< systems that follow each other evenly, which no bundle straddles
  std::uint32_t bundles_in_span = 0;
  std::uint32_t bundles_down = 0;  ///< those that share their lines
  std::uint32_t bundles = 0;
};

/// A thread holds `Rows` of its line, and with `Ahead` reads the next block while it works.
/// `Resident` groups share a multiprocessor.
template <int Rows, int Resident, bool Ahead = false>
struct BlockShape {
  static constexpr int rows = Rows;
  static constexpr int resident = Resident;
  static constexpr bool reads_ahead = Ahead;
  /// The items of a line in scratch memory: an odd number keeps the lines off each other's banks.
  static constexpr int pitch = Rows + 1;
  /// A short block stops at a multiple of this.
  static constexpr int stretch = Rows > 8 ? 8 : 4;
};

/// Sets the directions of the moves, and the span that they allow.
template <class T>
void choose_directions(StreamGrid& grid, const Problem<T>& problem, int least_span) {
  const Batch& batch = problem.batch;
  const auto lies_along = [&](const auto& array) {
    return batch.inner == 1 || array.stride[0] < array.stride[1];
  };
  const auto are_even = [&](const auto&... arrays) {
    return batch.outer == 1 || ((arrays.stride[2] == batch.inner * arrays.stride[1]) && ...);
  };
  grid.matrix_along = lies_along(problem.diag) && !problem.shares_diagonals();
  grid.sides_along = lies_along(problem.x);
  const bool is_even =
      (!grid.matrix_along || are_even(problem.lower, problem.diag, problem.upper)) &&
      (!grid.sides_along || are_even(problem.b, problem.x));
  const bool by_inner = !is_even && batch.inner >= least_span;
  if (!is_even && !by_inner) grid.matrix_along = grid.sides_along = false;
  grid.span = static_cast<std::uint32_t>(by_inner ? batch.inner : batch.systems());
}

/// Whether all of x may be written before the inputs have been read.
template <class T>
bool is_x_spare(const Problem<T>& problem) {
  const auto is_input = [&](const auto&... arrays) {
    return ((arrays.data == problem.x.data) || ...);
  };
  return problem.edits.lengths.data == nullptr &&
         !is_input(problem.lower, problem.diag, problem.upper, problem.b);
}

/// Returns whether the strides fit.
template <class T>
bool set_strides(StreamGrid& grid, const Problem<T>& problem) {
  bool all_fit = true;
  const auto of = [&](const auto& array, bool along) {
    const auto bytes = [&](std::int64_t stride) {
      all_fit = all_fit && std::in_range<std::uint32_t>(stride * std::int64_t{sizeof(T)});
      return static_cast<std::uint32_t>(stride * sizeof(T));
    };
    return ByteStrides{bytes(array.stride[0]), bytes(along ? array.stride[1] : 0)};
  };
  grid.bands[0] = of(problem.lower, grid.matrix_along);
  grid.bands[1] = of(problem.diag, grid.matrix_along);
  grid.bands[2] = of(problem.upper, grid.matrix_along);
  grid.b = of(problem.b, grid.sides_along);
  grid.x = of(problem.x, grid.sides_along);
  return all_fit;
}

template <class Step, class Method, class T>
StreamGrid make_stream_grid(const Task<T>& task, StreamMethod method) {
  using Block = typename Method::Block;
  const Problem<T>& problem = task.problem;
  constexpr std::int64_t most_sides = std::int64_t{1} << 30;
  if (problem.batch.systems() * task.layers.count > most_sides) return {};
  StreamGrid grid;
  grid.method = method;
  grid.bundles_down = static_cast<std::uint32_t>(divide_up(task.layers.count, Method::planes));
  if (problem.rows() > Step::short_rows &&
      problem.batch.systems() * grid.bundles_down < Step::enough_lanes)
    return {};
  choose_directions(grid, problem, Step::least_lines);
  if (!set_strides(grid, problem)) return {};

  const bool turns = grid.sides_along || grid.matrix_along;
  grid.turn_bytes = static_cast<int>(Scratch::bytes<char>(
      std::max(turns ? Step::width * Block::pitch * sizeof(typename Method::Item) : 0,
               Method::Matrix::shared_bytes)));
  // The first block has no carry, and the last one's is still at hand.
  std::int64_t carry_bytes = std::max<std::int64_t>(divide_up(problem.rows(), Block::rows) - 2, 0) *
                             sizeof(typename Method::Carry);
  grid.carries_in_x = Method::ends == 1 && !grid.sides_along && is_x_spare(problem) &&
                      grid.turn_bytes + (Step::width * carry_bytes) > Step::roomy_bytes;
  if (grid.carries_in_x) carry_bytes = 0;
  const std::int64_t room = device_scratch_bytes - grid.turn_bytes;
  grid.lines = static_cast<int>(std::min<std::int64_t>(Step::width, room / (carry_bytes + 1)));
  if (grid.lines < Step::least_lines) return {};
  grid.group_bytes =
      grid.turn_bytes + static_cast<int>(Scratch::bytes<char>(grid.lines * carry_bytes));
  // Groups of one team find their lines' matrices in the first cache.
  const std::uint32_t most = std::min<std::uint32_t>(
      Step::most_groups,
      static_cast<std::uint32_t>(device_scratch_bytes / std::max(grid.group_bytes, 1)));
  grid.groups = static_cast<int>(divide_up(grid.bundles_down, divide_up(grid.bundles_down, most)));
  grid.bundles_in_span = divide_up(grid.span, grid.lines);
  grid.bundles = static_cast<std::uint32_t>(problem.batch.systems() / grid.span) *
                 grid.bundles_in_span * grid.bundles_down;
  return grid;
}

}  // namespace spikelet::detail::tridiagonal
