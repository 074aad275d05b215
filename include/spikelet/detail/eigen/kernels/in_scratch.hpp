// Small matrices: each stays in scratch memory, with a lane group or a slot of a pack.
#pragma once

#include <spikelet/detail/eigen/kernels/pipeline.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::eigen {

/// `V` is `T` or a pack of it.
template <class T, class V, class Shape, class Blocks>
struct ScratchKernel {
  using R = RealOf<V>;
  using Matrix = PanelMatrix<V, Shape::width>;
  using WorkType = Work<Matrix, Blocks>;
  static constexpr int team_matrices = Shape::groups * pack_size<V>;

  /// Each group's part of scratch memory starts in the bank after the part before it.
  struct Layout {
    int matrix_bytes;
    int work_bytes;

    constexpr explicit Layout(int n)
        : matrix_bytes(staggered(Matrix::size(n), Shape::width * sizeof(V))),
          work_bytes(staggered(WorkType::size(n), Scratch::bytes<V>(1))) {}

    constexpr std::size_t team_bytes() const {
      return Scratch::bytes<char>(Shape::groups * matrix_bytes) + (Shape::groups * work_bytes) +
             Scratch::bytes<Span>(Shape::groups);
    }

    static constexpr int staggered(std::size_t values, std::size_t access_bytes) {
      constexpr std::size_t all_banks = 128;
      const std::size_t odd = access_bytes < all_banks ? 1 : 0;
      return static_cast<int>((divide_up(values * sizeof(V), access_bytes) | odd) * access_bytes);
    }
  };

  Batch<T> batch;
  Layout layout;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    using Group = typename TeamType::Group;
    const std::int64_t first = team.index() * team_matrices;
    const int n = largest_size(first);
    Scratch scratch = team.scratch();
    char* const matrices = scratch.take<char>(Shape::groups * layout.matrix_bytes);
    char* const vectors = scratch.take<char>(Shape::groups * layout.work_bytes);
    const auto work_of = [&](int group) {
      return WorkType({reinterpret_cast<V*>(matrices + (group * layout.matrix_bytes)), n}, n,
                      reinterpret_cast<V*>(vectors + (group * layout.work_bytes)));
    };

    PerGroup<TeamType, Scaling<R>> scaling;
    team.each_group([&](const Group& lanes) {
      scaling[lanes] = reduce_input(GroupWorkers<Group>{lanes}, work_of(lanes.rank()), batch,
                                    first + (lanes.rank() * pack_size<V>));
    });
    if (batch.task != Task::tred1) run_ql(team, work_of, scratch.take<Span>(Shape::groups));
    team.each_group([&](const Group& lanes) {
      write_output(GroupWorkers<Group>{lanes}, work_of(lanes.rank()), scaling[lanes], batch,
                   first + (lanes.rank() * pack_size<V>));
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION int largest_size(std::int64_t first) const {
    if (batch.sizes.each == nullptr) return batch.sizes.largest;
    int n = 0;
    SPIKELET_NO_UNROLL
    for (int i = 0; i < team_matrices; ++i) n = Kokkos::max(n, batch.sizes[first + i]);
    return n;
  }

  /// Thread g runs the chain of group g, so one warp's instructions serve the whole team.
  template <class TeamType, class WorkOf>
  KOKKOS_FORCEINLINE_FUNCTION void run_ql(const TeamType& team, const WorkOf& work_of,
                                          Span* spans) const {
    using Group = typename TeamType::Group;
    PerGroup<TeamType, PerLane<Group, QlChain<R>>> chains;
    const auto each_chain = [&](const auto& body) {
      team.each_group([&](const Group& lanes) {
        lanes.each([&](int lane) {
          const int thread = (lanes.rank() * Shape::width) + lane;
          if (thread < Shape::groups) body(thread, work_of(thread), chains[lanes][lane]);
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
      team.each_group([&](const Group& lanes) {
        rotate_columns(GroupWorkers<Group>{lanes}, work_of(lanes.rank()), spans[lanes.rank()]);
      });
      team.barrier();
    }
  }
};

/// The size class of matrices up to `Largest` that `Shape`'s groups take.
template <int Largest, class V, class Shape, class Blocks>
struct InScratch {
  static constexpr int largest = Largest;

  template <class T>
  using Kernel = ScratchKernel<T, V, Shape, Blocks>;

  template <class T>
  static Plan plan(const Sizes& sizes, int /*concurrency*/) {
    return {.teams = divide_up(sizes.count, Kernel<T>::team_matrices),
            .scratch_bytes = typename Kernel<T>::Layout(sizes.largest).team_bytes()};
  }

  template <class T, class Exec>
  static void launch(const char* label, const Exec& exec, const Plan& decided,
                     const Batch<T>& batch, T* /*workspace*/) {
    using Layout = typename Kernel<T>::Layout;
    static_assert(Layout(Largest).team_bytes() <= max_scratch_bytes<Exec>);
    launch_teams<Shape>(label, exec, decided.teams, decided.scratch_bytes,
                        Kernel<T>{batch, Layout(batch.sizes.largest)});
  }
};

}  // namespace spikelet::detail::eigen
