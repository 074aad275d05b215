// Which method streams a task, and its launch.
#pragma once

#include <spikelet/detail/tridiagonal/stream/eliminating.hpp>
#include <spikelet/detail/tridiagonal/stream/substituting.hpp>

#include <cstdint>
#include <type_traits>

namespace spikelet::detail::tridiagonal {

/// Calls `body` with the method. Only those of stored factors look at `words`.
template <class Step, class T, class Body>
void with_stream_method(StreamMethod method, const Task<T>& task, FactorWord* words,
                        const Body& body) {
  const auto substituting = [&]<int Parts>(std::integral_constant<int, Parts>) {
    with_stored_band(task.problem, words, [&]<int W>(const StoredBand<T, W>& factors) {
      body(Substituting<T, W, Parts, typename Step::template Stored<Parts * sizeof(T)>>{factors});
    });
  };
  if constexpr (!is_complex<T>) {
    switch (method) {
      case StreamMethod::stored_parts: return substituting(std::integral_constant<int, 2>());
      case StreamMethod::parts: return body(Eliminating<T, 1, 2, typename Step::Long>{});
      case StreamMethod::shifted:
        return body(Eliminating<T, 1, 1, typename Step::Shifted, SharedDiagonals>{});
      case StreamMethod::shifted_parts:
        return body(Eliminating<T, 1, 2, typename Step::Shifted, SharedDiagonals>{});
      case StreamMethod::two_layers: return body(Eliminating<T, 2, 1, typename Step::TwoLayers>{});
      case StreamMethod::many_layers:
        return body(Eliminating<T, Step::many_layers, 1, typename Step::ManyLayers>{});
      default: break;
    }
  }
  if (method == StreamMethod::stored) return substituting(std::integral_constant<int, 1>());
  body(Eliminating<T, 1, 1, typename Step::Long>{});
}

/// The grid has no lines where partitions are better. `words` has room for factors, or is null.
template <class Step, class T>
StreamGrid plan_stream(const Task<T>& task, FactorWord* words) {
  const Problem<T>& problem = task.problem;
  const auto grid_of = [&](StreamMethod method) {
    StreamGrid grid;
    with_stream_method<Step>(method, task, words, [&]<class Method>(const Method&) {
      grid = make_stream_grid<Step, Method>(task, method);
    });
    return grid;
  };
  // The two parts of an item move as one.
  const bool has_parts = task.parts == 2;
  if (has_parts &&
      !(is_aligned(problem.b.data, 2 * sizeof(T)) && is_aligned(problem.x.data, 2 * sizeof(T))))
    return {};
  if (words != nullptr && task.shares_matrix())
    return grid_of(has_parts ? StreamMethod::stored_parts : StreamMethod::stored);
  if (problem.has_lower_corner) return {};
  const bool is_shifted =
      !is_complex<T> && problem.shares_diagonals() && problem.edits.lengths.data == nullptr;
  if (has_parts) return grid_of(is_shifted ? StreamMethod::shifted_parts : StreamMethod::parts);
  const std::int64_t layers = task.layers.share_matrix() ? task.layers.count : 1;
  if (layers == 1 && !problem.edits.any()) return {};
  if (layers == 1 || is_complex<T>)
    return grid_of(is_shifted ? StreamMethod::shifted : StreamMethod::single);
  const auto cost = [&](int planes) {
    return divide_up(layers, planes) * (planes + Step::matrix_cost);
  };
  if (cost(2) <= cost(Step::many_layers)) return grid_of(StreamMethod::two_layers);
  // Short blocks use memory badly along the rows, and have many carries.
  const StreamGrid grid = grid_of(StreamMethod::many_layers);
  const bool suits = grid.lines > 0 && !grid.sides_along && grid.group_bytes <= Step::roomy_bytes;
  return suits ? grid : grid_of(StreamMethod::two_layers);
}

template <class Step, class T, class Exec>
void launch_stream(const Exec& exec, const Task<T>& task, const StreamGrid& grid,
                   FactorWord* words) {
  with_stream_method<Step>(grid.method, task, words, [&]<class Method>(const Method& method) {
    using Shape = TeamShape<Step::width, Step::most_groups, Flow::lockstep,
                            Method::Block::resident / Step::most_groups>;
    launch_teams<Shape>("spikelet::tridiagonal::stream", exec, divide_up(grid.bundles, grid.groups),
                        grid.groups * grid.group_bytes, StreamKernel<Method>{task, grid, method},
                        grid.groups);
  });
}

}  // namespace spikelet::detail::tridiagonal
