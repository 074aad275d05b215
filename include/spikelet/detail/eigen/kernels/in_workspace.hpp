// QL for matrices of any size: a host thread takes one after another, in its own part of the
// workspace.
#pragma once

#include <spikelet/detail/eigen/kernels/pipeline.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace spikelet::detail::eigen {

/// `Row` is `T` or a pack of it.
template <class T, class Row, class Blocks>
struct WorkspaceKernel {
  using Matrix = PanelMatrix<T, pack_size<Row>, Row>;
  using WorkType = Work<Matrix, Blocks>;

  Batch<T> batch;
  T* workspace;
  Plan plan;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const SerialWorkers workers;
    T* const own = workspace + (team.index() * plan.team_size());
    T* const vectors = plan.vector_size > 0 ? own : team.scratch().template take<T>(0);
    const PackedFactor<T> factor{own + plan.vector_size + plan.matrix_size};
    for (std::int64_t index = team.index(); index < batch.sizes.count; index += plan.teams) {
      const int n = batch.sizes[index];
      const WorkType work(Matrix{own + plan.vector_size, n}, n, vectors);
      start_task(workers, work, factor, batch, index);
      if (ends_at_start(batch.task)) continue;
      const auto scaling = reduce_input(workers, work, factor, batch, index);
      if (batch.task != Task::tred1) ql(workers, work, batch.vectors, batch.sweep_limit);
      write_output(workers, work, factor, scaling, batch, index);
    }
  }
};

/// The last size class of the host. Vectors that do not fit in `ScratchBytes` go to the workspace.
template <class Row, class Blocks, std::size_t ScratchBytes>
struct InWorkspace {
  template <class T>
  using Kernel = WorkspaceKernel<T, Row, Blocks>;

  template <class T>
  static bool takes(const Sizes& /*sizes*/, int /*concurrency*/) {
    return true;
  }

  template <class T>
  static Plan plan(const Sizes& sizes, int concurrency) {
    using WorkType = typename Kernel<T>::WorkType;
    const int n = sizes.largest;
    Plan decided{.teams = std::min<std::int64_t>(sizes.count, concurrency),
                 .scratch_bytes = Scratch::bytes<T>(WorkType::size(n)),
                 .matrix_size = std::int64_t{WorkType::padded(n)} * n,
                 .factor_size = sizes.generalized ? PackedFactor<T>::size(n) : 0};
    if (decided.scratch_bytes > ScratchBytes) {
      // Every team's vectors start on a multiple of two values.
      decided.vector_size = WorkType::size(n) + ((WorkType::size(n) + decided.team_size()) % 2);
      decided.scratch_bytes = 0;
    }
    return decided;
  }

  template <class T, class Exec>
  static void launch(const char* label, const Exec& exec, const Plan& decided,
                     const Batch<T>& batch, T* workspace) {
    launch_teams<TeamShape<1, 1>>(label, exec, decided.teams, decided.scratch_bytes,
                                  Kernel<T>{batch, workspace, decided});
  }
};

}  // namespace spikelet::detail::eigen
