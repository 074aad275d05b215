// A team takes one matrix after another, and no step has a chain that one thread runs for all.
#pragma once

#include <spikelet/detail/eigen/bisection/spectrum.hpp>
#include <spikelet/detail/eigen/bisection/team_tred1.hpp>
#include <spikelet/detail/eigen/bisection/transform.hpp>
#include <spikelet/detail/eigen/kernels/pipeline.hpp>
#include <spikelet/detail/lanes/convoy.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace spikelet::detail::eigen {

enum class MatrixPlace : std::uint8_t { scratch, workspace };

template <class T, class Shape, class Blocks, MatrixPlace Place>
struct BisectionKernel {
  using R = RealOf<T>;
  using Index = std::int16_t;
  using WorkType = Work<MatrixRef<T, int>, Blocks>;
  using Sums = StepSums<T, Shape::groups>;
  static constexpr int least_shift = Place == MatrixPlace::scratch ? 1 : 3;

  Batch<T> batch;
  T* workspace;
  Plan plan;

  /// tred1's partial products, and then the `Segments`' rows and values.
  KOKKOS_FORCEINLINE_FUNCTION static constexpr std::size_t shared_bytes(int n, int groups) {
    const std::size_t products = sizeof(T) * groups * group_width;
    const std::size_t segments = (sizeof(RowState<Index>) + sizeof(R)) * n;
    return products > segments ? products : segments;
  }

  /// The values of `T` that the tridiagonal matrix's vectors take.
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int vector_size(int n) {
    return divide_up(n * n, is_complex<T> ? 2 : 1);
  }

  static constexpr std::size_t scratch_bytes(const Sizes& sizes, const Plan& decided) {
    const int n = sizes.largest;
    const bool holds_factor = sizes.generalized && decided.factor_size == 0;
    return Scratch::bytes<Span>() + Scratch::bytes<Sums>() + Scratch::bytes<T>(WorkType::size(n)) +
           Scratch::bytes<char>(shared_bytes(n, decided.groups)) +
           Scratch::bytes<T>(Place == MatrixPlace::scratch ? decided.column_stride * n : 0) +
           Scratch::bytes<T>(decided.vector_size == 0 ? vector_size(n) : 0) +
           Scratch::bytes<T>(holds_factor ? PackedFactor<T>::size(n) : 0);
  }

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& whole) const {
    constexpr bool in_scratch = Place == MatrixPlace::scratch;
    const int largest = batch.sizes.largest;
    Scratch scratch = whole.scratch();
    const SizedTeam<TeamType> team{whole, plan.groups, scratch.take<Span>()};
    Sums& sums = *scratch.take<Sums>();
    T* const vectors = scratch.take<T>(WorkType::size(largest));
    void* const shared = scratch.take<char>(shared_bytes(largest, plan.groups));
    T* const own = workspace + (whole.index() * plan.team_size());
    T* const matrix = in_scratch ? scratch.take<T>(plan.column_stride * largest) : own;
    const bool all_in_scratch = in_scratch && plan.vector_size == 0;
    T* const z = all_in_scratch ? scratch.take<T>(vector_size(largest)) : own + plan.matrix_size;
    const PackedFactor<T> factor{all_in_scratch ? scratch.take<T>(0) : z + plan.vector_size};

    WorkType work({matrix, 1, plan.column_stride}, largest, vectors);
    for (std::int64_t index = whole.index(); index < batch.sizes.count; index += plan.teams) {
      work.n = batch.sizes[index];
      start_task(team, work, factor, batch, index);
      if (!ends_at_start(batch.task)) {
        solve(team, work, factor, sums, shared, reinterpret_cast<R*>(z), index);
      }
      team.barrier();
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void solve(const Team& team, const WorkType& work,
                                         PackedFactor<T> factor, Sums& sums, void* shared, R* z,
                                         std::int64_t index) const {
    const Scaling<R> scaling = load_input(team, work, batch, index, factor);
    const bool dense = batch.task != Task::tridiagonal_ql;
    if (dense) TeamTred1<Team, WorkType, Sums>(team, work, static_cast<T*>(shared), sums).run();

    const Segments<R, Index> t(work.n, work.d, work.e, reinterpret_cast<R*>(work.spare), shared);
    const auto found = find_spectrum(team, work, t, SegmentVectors<R, Index>{z, work.n, 1}, scaling,
                                     factor, batch, index);
    if (!gives_vectors(batch, work.n)) return;
    store_vectors<least_shift>(team, work, t.rows, found.z, dense && scaling.by_block(),
                               found.status, batch, index);
    if (batch.metric != Metric::none) apply_factor(team, work, factor, found.status, batch, index);
  }
};

/// Up to this size a solver has no workspace.
inline constexpr int largest_without_workspace = 32;

/// The size class of the matrices that `Shape`'s teams can hold, with the working matrix in
/// `Place`. `Sizing::groups(n, Place, crowded)` sizes a team, where `crowded` says that the batch
/// fills the card.
template <class Shape, class Blocks, MatrixPlace Place, class Sizing>
struct ByBisection {
  template <class T>
  using Kernel = BisectionKernel<T, Shape, Blocks, Place>;

  template <class T>
  static bool takes(const Sizes& sizes, int concurrency) {
    return sizes.largest <= std::min({Sizing::largest, Shape::threads,
                                      most_in_lanes<T, Kernel<T>::least_shift>}) &&
           plan<T>(sizes, concurrency).scratch_bytes <= device_scratch_bytes;
  }

  template <class T>
  static Plan plan(const Sizes& sizes, int concurrency) {
    const int n = sizes.largest;
    const int multiprocessors = divide_up(concurrency, most_resident_threads);
    Plan decided{.teams = std::min<std::int64_t>(sizes.count, std::numeric_limits<int>::max()),
                 .groups = std::min(Sizing::groups(n, Place, sizes.count > 2 * multiprocessors),
                                    +Shape::groups),
                 .column_stride = n | 1};
    if (n > largest_without_workspace) {
      // A few times the resident teams, so that the card can even out their work.
      const int resident = multiprocessors * (Shape::groups * Shape::resident / decided.groups);
      decided.teams = std::min<std::int64_t>(sizes.count, 4 * resident);
      decided.vector_size = Kernel<T>::vector_size(n);
      decided.factor_size = sizes.generalized ? PackedFactor<T>::size(n) : 0;
    }
    if (Place == MatrixPlace::workspace) {
      // Columns start on whole sectors, unless the workspace would pass twice the input.
      constexpr int sector = 32 / sizeof(T);
      const bool has_room = is_complex<T> || sizes.count >= 2 * decided.teams;
      const auto rounded = [&](std::int64_t size) {
        return has_room ? divide_up(size, sector) * sector : size;
      };
      decided.column_stride = static_cast<int>(rounded(n));
      decided.matrix_size = decided.column_stride * n;
      decided.vector_size = rounded(decided.vector_size);
      decided.factor_size = rounded(decided.factor_size);
    }
    decided.scratch_bytes = Kernel<T>::scratch_bytes(sizes, decided);
    return decided;
  }

  template <class T, class Exec>
  static void launch(const char* label, const Exec& exec, const Plan& decided,
                     const Batch<T>& batch, T* workspace) {
    const Kernel<T> kernel{batch, workspace, decided};
    if constexpr (Place == MatrixPlace::scratch) {
      // Teams that all start at once stay in step anyway. Unlike sizes differ in their barriers.
      const bool in_turns = 2 * decided.teams * decided.groups * group_width >= exec.concurrency();
      if (in_turns && batch.sizes.each == nullptr) {
        launch_convoys<Shape>(label, exec, decided.teams, decided.scratch_bytes, kernel,
                              decided.groups);
        return;
      }
    }
    launch_teams<Shape>(label, exec, decided.teams, decided.scratch_bytes, kernel, decided.groups);
  }
};

}  // namespace spikelet::detail::eigen
