// One call's arguments, in the form that every kernel takes. Each step of the solver is a run-time
// choice, so that the public calls share their kernels.
#pragma once

#include <spikelet/detail/common/statuses.hpp>
#include <spikelet/detail/common/strided.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::eigen {

enum class Task : std::uint8_t { solve, tred1, tridiagonal_ql };

/// The largest size, up to which a `float` counts exactly.
inline constexpr std::int64_t max_size = std::int64_t{1} << 24;

/// What set-up fixes.
struct Sizes {
  std::int64_t count = 0;
  int extent = 0;             ///< of the views
  int largest = 0;            ///< of the matrices
  const int* each = nullptr;  ///< null where all are `largest`

  /// Zero past the end of the batch.
  KOKKOS_FORCEINLINE_FUNCTION int operator[](std::int64_t index) const {
    if (index >= count) return 0;
    return each == nullptr ? largest : each[index];
  }
};

/// Decided once, at set-up: both the workspace and every launch come from it.
struct LaunchPlan {
  std::int64_t teams = 0;
  std::size_t scratch_bytes = 0;  ///< of each team
  std::int64_t matrix_size = 0;   ///< of each team in the workspace
  std::int64_t vector_size = 0;   ///< the same; zero where the vectors are in scratch memory

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t team_size() const { return matrix_size + vector_size; }
  std::int64_t workspace_size() const { return teams * team_size(); }
};

template <class T>
struct Batch {
  using Real = RealOf<T>;

  Task task = Task::solve;
  Sizes sizes{};
  bool upper = false;
  bool conjugated = false;  ///< `matrices` holds the conjugates
  bool vectors = false;
  int sweep_limit = 0;

  Strided<const T, 3> matrices{};
  Strided<const Real, 2> diagonal{};
  Strided<const Real, 2> off_diagonal{};

  Strided<Real, 2> values_out{};  ///< eigenvalues, or tred1's diagonal
  Strided<Real, 2> off_diagonal_out{};
  Strided<T, 3> matrices_out{};  ///< eigenvectors, or tred1's reflectors
  Strided<Status, 1> status{};
};

}  // namespace spikelet::detail::eigen
