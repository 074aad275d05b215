// Which method streams a task, and its launch.
#pragma once

#include <spikelet/detail/tridiagonal/stream/eliminating.hpp>
#include <spikelet/detail/tridiagonal/stream/substituting.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// Calls `body` with the method. Only those of stored factors look at `words`.
template <class Step, class T, class Body>
void with_stream_method(StreamMethod method, FactorWord* words, std::int64_t rows,
                        const Body& body) {
  using Stored = typename Step::StoredBlock;
  if (method == StreamMethod::stored) return body(Substituting<T, 1, Stored>{{words, rows}});
  if (method == StreamMethod::stored_ring) return body(Substituting<T, 2, Stored>{{words, rows}});
  if constexpr (!is_complex<T>) {
    if (method == StreamMethod::parts)
      return body(Eliminating<T, 2, true, typename Step::PartsBlock>{});
    if (method == StreamMethod::layers)
      return body(Eliminating<T, Step::layers, false, typename Step::LayersBlock>{});
  }
  body(Eliminating<T, 1, false, typename Step::SingleBlock>{});
}

/// Whether the two parts of each item can move as one.
template <class T>
bool moves_in_pairs(const Task<T>& task) {
  return task.parts == 2 && is_aligned(task.problem.b.data, 2 * sizeof(T)) &&
         is_aligned(task.problem.x.data, 2 * sizeof(T));
}

/// The grid has no lines where partitions are better. `words` has room for factors, or is null.
template <class Step, class T>
StreamGrid plan_stream(const Task<T>& task, FactorWord* words) {
  const Problem<T>& problem = task.problem;
  const bool is_stored = words != nullptr && task.shares_matrix();
  const bool has_layers = task.layers.count > 1 && task.layers.share_matrix();
  const bool gains = task.parts == 2 ? moves_in_pairs(task) : has_layers || problem.edits.any();
  if (!is_stored && (problem.has_lower_corner || !gains)) return {};
  StreamMethod method = StreamMethod::single;
  if (is_stored) {
    method = problem.has_lower_corner ? StreamMethod::stored_ring : StreamMethod::stored;
  } else if (task.parts == 2) {
    method = StreamMethod::parts;
  } else if (has_layers && !is_complex<T>) {
    method = StreamMethod::layers;
  }
  StreamGrid grid;
  with_stream_method<Step, T>(method, words, problem.rows(), [&]<class Method>(const Method&) {
    grid = make_stream_grid<Step, Method>(task, method);
  });
  return grid;
}

template <class Step, class T, class Exec>
void launch_stream(const Exec& exec, const Task<T>& task, const StreamGrid& grid,
                   FactorWord* words) {
  with_stream_method<Step, T>(
      grid.method, words, task.problem.rows(), [&]<class Method>(const Method& method) {
        using Shape = TeamShape<Step::threads, 1, Flow::lockstep, Method::Block::resident>;
        const StreamScratch sizes = size_scratch<Step, Method>(grid);
        launch_teams<Shape>("spikelet::tridiagonal::stream", exec, grid.teams, sizes.bytes,
                            StreamKernel<Method, Shape::threads>{task, grid, sizes, method});
      });
}

}  // namespace spikelet::detail::tridiagonal
