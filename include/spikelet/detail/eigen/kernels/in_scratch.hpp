// Small matrices: each stays in scratch memory, with a lane group or a slot of a pack. A pack that
// is too large for the stack lies in the workspace.
#pragma once

#include <spikelet/detail/eigen/kernels/pipeline.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace spikelet::detail::eigen {

/// `V` is `T` or a pack of it.
template <class T, class V, class Shape, class Blocks>
struct ScratchKernel {
  using R = RealOf<V>;
  using Matrix = PanelMatrix<V, Shape::width>;
  using WorkType = Work<Matrix, Blocks>;

  /// Each group's part of scratch memory starts in the bank after the part before it.
  struct Layout {
    int matrix_bytes;  ///< with the metric's factor
    int work_bytes;

    constexpr Layout(int n, bool generalized)
        : matrix_bytes(staggered(Matrix::size(n) + (generalized ? PackedFactor<V>::size(n) : 0),
                                 Shape::width * sizeof(V))),
          work_bytes(staggered(WorkType::size(n), Scratch::bytes<V>(1))) {}

    constexpr std::size_t vector_bytes(int groups) const {
      return (groups * work_bytes) + Scratch::bytes<Span>(groups);
    }
    constexpr std::size_t team_bytes(int groups) const {
      return Scratch::bytes<char>(groups * matrix_bytes) + vector_bytes(groups);
    }

    static constexpr int staggered(std::size_t values, std::size_t access_bytes) {
      constexpr std::size_t all_banks = 128;
      const std::size_t odd = access_bytes < all_banks ? 1 : 0;
      return static_cast<int>((divide_up(values * sizeof(V), access_bytes) | odd) * access_bytes);
    }
  };

  Batch<T> batch;
  Layout layout;
  T* workspace;
  Plan plan;

  KOKKOS_FORCEINLINE_FUNCTION int groups() const { return Shape::groups > 1 ? plan.groups : 1; }
  KOKKOS_FORCEINLINE_FUNCTION int team_matrices() const { return groups() * pack_size<V>; }

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    Scratch scratch = team.scratch();
    const std::int64_t first = team.index() * team_matrices();
    if constexpr (Shape::threads == 1) {
      char* const matrices =
          plan.matrix_size > 0
              ? reinterpret_cast<char*>(workspace + (team.index() * plan.matrix_size))
              : scratch.take<char>(layout.matrix_bytes);
      for (auto next = first; next < batch.sizes.count; next += plan.teams * team_matrices()) {
        solve(team, next, matrices, scratch);
      }
    } else {
      char* const matrices = scratch.take<char>(groups() * layout.matrix_bytes);
      solve(team, first, matrices, scratch);
    }
  }

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void solve(const TeamType& team, std::int64_t first, char* matrices,
                                         Scratch scratch) const {
    using Group = typename TeamType::Group;
    const int n = largest_size(first);
    char* const vectors = scratch.take<char>(groups() * layout.work_bytes);
    const auto work_of = [&](int group) {
      return WorkType({reinterpret_cast<V*>(matrices + (group * layout.matrix_bytes)), n}, n,
                      reinterpret_cast<V*>(vectors + (group * layout.work_bytes)));
    };

    const auto each_matrix = [&](const auto& step) {
      each_group(team, [&](const Group& lanes) {
        const WorkType work = work_of(lanes.rank());
        step(GroupWorkers<Group>{lanes}, work, PackedFactor<V>{work.a.data + Matrix::size(n)},
             first + (lanes.rank() * pack_size<V>));
      });
    };

    each_matrix([&](const auto& workers, const WorkType& work, PackedFactor<V> factor,
                    std::int64_t own) { start_task(workers, work, factor, batch, own); });
    if (ends_at_start(batch.task)) return;
    PerGroup<TeamType, Scaling<R>> scaling;
    each_matrix(
        [&](const auto& workers, const WorkType& work, PackedFactor<V> factor, std::int64_t own) {
          scaling[workers.lanes] = reduce_input(workers, work, factor, batch, own);
        });
    if (batch.task != Task::tred1) run_ql(team, work_of, scratch.take<Span>(groups()));
    each_matrix(
        [&](const auto& workers, const WorkType& work, PackedFactor<V> factor, std::int64_t own) {
          write_output(workers, work, factor, scaling[workers.lanes], batch, own);
        });
  }

  /// A device starts only the plan's groups.
  template <class TeamType, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_group(const TeamType& team, const Body& body) const {
    team.each_group([&](const typename TeamType::Group& lanes) {
      if (is_device<typename TeamType::execution_space> || lanes.rank() < groups()) body(lanes);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION int largest_size(std::int64_t first) const {
    if (batch.sizes.each == nullptr) return batch.sizes.largest;
    int n = 0;
    SPIKELET_NO_UNROLL
    for (int i = 0; i < team_matrices(); ++i) n = Kokkos::max(n, batch.sizes[first + i]);
    return n;
  }

  /// Thread g runs the chain of group g, so one warp's instructions serve the whole team.
  template <class TeamType, class WorkOf>
  KOKKOS_FORCEINLINE_FUNCTION void run_ql(const TeamType& team, const WorkOf& work_of,
                                          Span* spans) const {
    using Group = typename TeamType::Group;
    PerGroup<TeamType, PerLane<Group, QlChain<R>>> chains;
    const auto each_chain = [&](const auto& body) {
      each_group(team, [&](const Group& lanes) {
        lanes.each([&](int lane) {
          const int thread = (lanes.rank() * Shape::width) + lane;
          if (thread < groups()) body(thread, work_of(thread), chains[lanes][lane]);
        });
      });
    };
    team.barrier();
    each_chain([&](int, const WorkType& work, QlChain<R>& chain) {
      chain = QlChain<R>(work.d, work.e, work.n, batch.sweep_limit);
    });
    while (true) {
      bool rotated = false;
      each_chain([&](int group, const WorkType& work, QlChain<R>& chain) {
        const Span span = chain.advance(rotations_of(work), batch.vectors);
        spans[group] = span;
        rotated = rotated || span.first < span.last;
      });
      if (!team.barrier_any(rotated)) return;
      each_group(team, [&](const Group& lanes) {
        rotate_columns(GroupWorkers<Group>{lanes}, work_of(lanes.rank()), spans[lanes.rank()]);
      });
      team.barrier();
    }
  }
};

/// The size class of matrices up to `Largest` that `Shape`'s groups take, with up to `ScratchBytes`
/// a team. Past that, lone threads take the batches that fill over half of every thread's pack.
template <int Largest, class V, class Shape, class Blocks, std::size_t ScratchBytes>
struct InScratch {
  template <class T>
  using Kernel = ScratchKernel<T, V, Shape, Blocks>;
  template <class T>
  using Layout = typename Kernel<T>::Layout;

  /// A device's team is at least a wavefront of 64.
  static constexpr int fewest_groups = std::min(Shape::groups, 64 / Shape::width);

  template <class T>
  static bool takes(const Sizes& sizes, int concurrency) {
    if (sizes.largest > Largest) return false;
    return Layout<T>(sizes.largest, sizes.generalized).team_bytes(fewest_groups) <= ScratchBytes ||
           (Shape::threads == 1 && sizes.count > std::int64_t{concurrency} * pack_size<V> / 2);
  }

  template <class T>
  static Plan plan(const Sizes& sizes, int concurrency) {
    const Layout<T> layout(sizes.largest, sizes.generalized);
    // More groups share the chains' warp and each fetch of code, but a small batch must spread out.
    const int most_threads = sizes.count * Shape::width < concurrency ? 128 : Shape::threads;
    int groups = std::min(Shape::groups, most_threads / Shape::width);
    while (groups > fewest_groups && layout.team_bytes(groups) > ScratchBytes) groups /= 2;
    Plan decided{.teams = divide_up(sizes.count, groups * pack_size<V>),
                 .scratch_bytes = layout.team_bytes(groups),
                 .groups = groups};
    if (decided.scratch_bytes > ScratchBytes) {
      decided.teams = std::min<std::int64_t>(decided.teams, concurrency);
      decided.scratch_bytes = layout.vector_bytes(groups);
      decided.matrix_size = layout.matrix_bytes / static_cast<int>(sizeof(T));
    }
    return decided;
  }

  template <class T, class Exec>
  static void launch(const char* label, const Exec& exec, const Plan& decided,
                     const Batch<T>& batch, T* workspace) {
    const Layout<T> layout(batch.sizes.largest, batch.sizes.generalized);
    launch_teams<Shape>(label, exec, decided.teams, decided.scratch_bytes,
                        Kernel<T>{batch, layout, workspace, decided}, decided.groups);
  }
};

}  // namespace spikelet::detail::eigen
