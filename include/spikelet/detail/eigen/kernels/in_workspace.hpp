// QL for matrices of any size: a team takes one after another, in its own part of the workspace.
#pragma once

#include <spikelet/detail/eigen/kernels/pipeline.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail::eigen {

/// `Row` is `T` or a pack of it.
template <class T, class Row, class Shape, class Blocks>
struct WorkspaceKernel {
  // A lone thread streams through its rows; many threads want each column contiguous.
  static constexpr bool in_panels = Shape::threads == 1;
  using Matrix = std::conditional_t<in_panels, PanelMatrix<T, pack_size<Row>, Row>, MatrixRef<T>>;
  using WorkType = Work<Matrix, Blocks>;

  Batch<T> batch;
  T* workspace;
  Plan plan;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    Scratch scratch = team.scratch();
    const TeamWorkers<TeamType> workers{team, scratch.take<Span>()};
    T* const own = workspace + (team.index() * plan.team_size());
    T* const vectors = plan.vector_size > 0 ? own : scratch.take<T>(0);
    const PackedFactor<T> factor{own + plan.vector_size + plan.matrix_size};
    for (std::int64_t index = team.index(); index < batch.sizes.count; index += plan.teams) {
      const int n = batch.sizes[index];
      const WorkType work(matrix_at(own + plan.vector_size, n), n, vectors);
      start_task(workers, work, factor, batch, index);
      if (!ends_at_start(batch.task)) {
        const auto scaling = reduce_input(workers, work, factor, batch, index);
        if (batch.task != Task::tred1) ql(workers, work, batch.vectors, batch.sweep_limit);
        write_output(workers, work, factor, scaling, batch, index);
      }
      workers.barrier();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Matrix matrix_at(T* data, int n) {
    if constexpr (in_panels) {
      return {data, n};
    } else {
      return {data, 1, n};
    }
  }

  static constexpr std::size_t scratch_bytes(int n) {
    return Scratch::bytes<Span>() + Scratch::bytes<T>(WorkType::size(n));
  }
};

/// The last size class, which `Shape`'s teams take, one team to each `ThreadsPerTeam` of the
/// execution space's concurrency. Vectors that do not fit in `ScratchBytes` go to the workspace.
template <class Row, class Shape, class Blocks, int ThreadsPerTeam, std::size_t ScratchBytes>
struct InWorkspace {
  template <class T>
  using Kernel = WorkspaceKernel<T, Row, Shape, Blocks>;

  template <class T>
  static bool takes(const Sizes& /*sizes*/, int /*concurrency*/) {
    return true;
  }

  template <class T>
  static Plan plan(const Sizes& sizes, int concurrency) {
    using WorkType = typename Kernel<T>::WorkType;
    const int n = sizes.largest;
    Plan decided{
        .teams = std::min<std::int64_t>(sizes.count, divide_up(concurrency, ThreadsPerTeam)),
        .scratch_bytes = Kernel<T>::scratch_bytes(n),
        .matrix_size = std::int64_t{WorkType::padded(n)} * n,
        .factor_size = sizes.generalized ? PackedFactor<T>::size(n) : 0};
    if (decided.scratch_bytes > ScratchBytes) {
      // Every team's vectors start on a multiple of two values.
      decided.vector_size = WorkType::size(n) + ((WorkType::size(n) + decided.team_size()) % 2);
      decided.scratch_bytes = Scratch::bytes<Span>();
    }
    return decided;
  }

  template <class T, class Exec>
  static void launch(const char* label, const Exec& exec, const Plan& decided,
                     const Batch<T>& batch, T* workspace) {
    launch_teams<Shape>(label, exec, decided.teams, decided.scratch_bytes,
                        Kernel<T>{batch, workspace, decided});
  }
};

}  // namespace spikelet::detail::eigen
