// Several teams to a matrix in tred1 and the back-transformation, and one in the stages around
// them.
#pragma once

#include <spikelet/detail/eigen/across_teams/blocked_transform.hpp>
#include <spikelet/detail/eigen/across_teams/blocked_tred1.hpp>
#include <spikelet/detail/eigen/bisection/transform.hpp>
#include <spikelet/detail/eigen/kernels/pipeline.hpp>

#include <algorithm>
#include <cstdint>

namespace spikelet::detail::eigen {

enum class Stage : std::uint8_t { load, spectrum, metric };

template <class T, class Blocks>
struct StageKernel {
  using R = RealOf<T>;

  HeldMatrices<T, Blocks> all;
  Stage stage;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& whole) const {
    Scratch scratch = whole.scratch();
    const SizedTeam<TeamType> team{whole, TeamType::groups, scratch.take<Span>()};
    const HeldMatrix<T, Blocks> held = all[whole.index()];
    const Batch<T>& batch = all.batch;
    const auto& work = held.work;
    Progress<T>& progress = *held.progress;
    if (stage == Stage::load) {
      start_task(team, work, held.factor, batch, held.index);
      if (ends_at_start(batch.task)) return;
      const Scaling<R> scaling = load_input(team, work, batch, held.index, held.factor);
      team.single([&] { progress.scaling = scaling; });
      if (batch.task == Task::tridiagonal_ql) return;
      BlockedTred1<SizedTeam<TeamType>, T, Blocks>(team, held, scratch.take<T>(0)).start();
    } else if (stage == Stage::spectrum) {
      constexpr std::int64_t parts = is_complex<T> ? 2 : 1;
      const MatrixRef<R> by_rows{reinterpret_cast<R*>(held.square), parts * work.n, parts};
      const auto found =
          find_spectrum(team, work, held.segments(), by_rows, Scaling<R>(progress.scaling),
                        held.factor, batch, held.index);
      team.single([&] { progress.spectrum = found; });
      if (batch.task != Task::solve || !gives_vectors(batch, work.n)) return;
      note_overlaps(team, work.a, work.n);
      if (progress.scaling.by_block()) find_input_rows(team, work);
    } else if (gives_vectors(batch, work.n)) {
      apply_factor(team, work, held.factor, progress.spectrum.status, batch, held.index);
    }
  }
};

/// The last size class of a device. The back-transformation's teams have up to `TransformGroups`.
template <class Shape, class Blocks, int TransformGroups>
struct AcrossTeams {
  template <class T>
  using Kernel = StageKernel<T, Blocks>;

  template <class T>
  static bool takes(const Sizes& /*sizes*/, int /*concurrency*/) {
    return true;
  }

  template <class T>
  static Plan plan(const Sizes& sizes, int concurrency) {
    using Held = HeldMatrix<T, Blocks>;
    const int n = sizes.largest;
    const int multiprocessors = divide_up(concurrency, most_resident_threads);
    const std::int64_t turns =
        std::max<std::int64_t>(divide_up(sizes.count, 2 * multiprocessors), 1);
    const auto column_stride = static_cast<int>(Held::room(sizeof(T) * n));
    Plan decided{
        .teams = divide_up(sizes.count, turns),
        .scratch_bytes = Tred1StepKernel<T, Blocks>::scratch_bytes(Shape::groups),
        .matrix_size = std::int64_t{column_stride} * n,
        .vector_size = Held::vector_size(n),
        .factor_size = sizes.generalized ? Held::room(sizeof(T) * PackedFactor<T>::size(n)) : 0,
        .groups = Shape::groups,
        .column_stride = column_stride};
    // Where teams are many, small ones hide each other's barriers.
    if (decided.teams * divide_up(n, group_width) > 4 * multiprocessors) decided.groups /= 4;
    return decided;
  }

  template <class T, class Exec>
  static void launch(const char* label, const Exec& exec, const Plan& decided,
                     const Batch<T>& batch, T* workspace) {
    const int n = batch.sizes.largest;
    for (HeldMatrices<T, Blocks> all{batch, workspace, decided, 0}; all.first < batch.sizes.count;
         all.first += decided.teams) {
      const auto run = [&](Stage stage) {
        launch_teams<Shape>(label, exec, all.count(), decided.scratch_bytes, Kernel<T>{all, stage});
      };
      run(Stage::load);
      if (ends_at_start(batch.task)) continue;
      for (int step = 0; step < n - 1 && batch.task != Task::tridiagonal_ql; ++step) {
        const int strips = divide_up(n - 1 - step, group_width);
        using Step = Tred1StepKernel<T, Blocks>;
        launch_teams<Shape>("spikelet::eigen::tred1_step", exec, all.count() * strips,
                            Step::scratch_bytes(decided.groups),
                            Step{all, step, strips, decided.groups}, decided.groups);
      }
      run(Stage::spectrum);
      if (!gives_vectors(batch, n)) continue;
      const int sets = divide_up(batch.pairs.count_in(n), group_width);
      const int groups = std::min(decided.groups, TransformGroups);
      using Transform = TransformKernel<T, Blocks>;
      launch_teams<Shape>("spikelet::eigen::transform", exec, all.count() * sets,
                          Transform::scratch_bytes(groups), Transform{all, sets, groups}, groups);
      if (batch.metric != Metric::none) run(Stage::metric);
    }
  }
};

}  // namespace spikelet::detail::eigen
