// The matrices that the workspace holds at one time, and all that passes from launch to launch.
#pragma once

#include <spikelet/detail/eigen/bisection/spectrum.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace spikelet::detail::eigen {

/// The steps of tred1 whose updates are written to the matrix in one pass.
inline constexpr int tred1_block = 4;

/// One row's entries of the updates A - u p^H - p u^H that wait.
template <class T>
struct alignas(Scratch::alignment) [[gnu::may_alias]] Waiting {
  T u[tred1_block];
  T p[tred1_block];
};

template <class T>
struct alignas(Scratch::alignment) [[gnu::may_alias]] Progress {
  using R = RealOf<T>;

  /// With the tail x of the column to reflect: x^H u and x^H p for each update, then x^H x.
  T tail_products[(2 * tred1_block) + 1];
  T last;  ///< of that column
  std::uint64_t arrivals;
  Scaling<R> scaling;
  Spectrum<R, int> spectrum;
};

/// One matrix's part of the workspace.
template <class T, class Blocks>
struct HeldMatrix {
  using R = RealOf<T>;
  using WorkType = Work<MatrixRef<T>, Blocks>;

  std::int64_t index;  ///< in the batch
  WorkType work;
  Progress<T>* progress;
  void* segment_rows;
  T* square;  ///< tred1's vectors, and then the eigenvectors
  PackedFactor<T> factor;

  /// The values that take these bytes, in whole sectors.
  KOKKOS_FORCEINLINE_FUNCTION static constexpr std::int64_t room(std::size_t bytes) {
    return static_cast<std::int64_t>(divide_up(bytes, 32) * 32 / sizeof(T));
  }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr std::int64_t work_size(int n) {
    return room(sizeof(T) * WorkType::size(n));
  }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr std::int64_t segment_size(int n) {
    return room((sizeof(RowState<int>) + sizeof(R)) * n);
  }
  /// Of all but the working matrix and the factor.
  static constexpr std::int64_t vector_size(int n) {
    const std::size_t row = std::max(sizeof(Waiting<T>) + (2 * sizeof(T)), sizeof(T) * n);
    return work_size(n) + room(sizeof(Progress<T>)) + segment_size(n) + room(row * n);
  }

  KOKKOS_FORCEINLINE_FUNCTION HeldMatrix(const Sizes& sizes, std::int64_t matrix, const Plan& plan,
                                         T* own)
      : index(matrix),
        work({own, 1, plan.column_stride}, sizes[matrix], own + plan.matrix_size),
        progress(reinterpret_cast<Progress<T>*>(work.spare + work_size(sizes.largest))),
        segment_rows(reinterpret_cast<T*>(progress) + room(sizeof(Progress<T>))),
        square(static_cast<T*>(segment_rows) + segment_size(sizes.largest)),
        factor{own + plan.matrix_size + plan.vector_size} {}

  KOKKOS_FORCEINLINE_FUNCTION Segments<R, int> segments() const {
    return {work.n, work.d, work.e, reinterpret_cast<R*>(work.spare), segment_rows};
  }
};

template <class T, class Blocks>
struct HeldMatrices {
  Batch<T> batch;
  T* workspace;
  Plan plan;
  std::int64_t first;

  std::int64_t count() const { return std::min(plan.teams, batch.sizes.count - first); }

  KOKKOS_FORCEINLINE_FUNCTION HeldMatrix<T, Blocks> operator[](std::int64_t place) const {
    return {batch.sizes, first + place, plan, workspace + (place * plan.team_size())};
  }
};

}  // namespace spikelet::detail::eigen
