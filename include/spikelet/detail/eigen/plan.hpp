// What set-up knows of a batch, and what it works out from that.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::eigen {

/// The largest size, up to which a `float` counts exactly.
inline constexpr std::int64_t max_size = std::int64_t{1} << 24;

/// What set-up fixes.
struct Sizes {
  std::int64_t count = 0;
  int extent = 0;             ///< of the views
  int largest = 0;            ///< of the matrices
  const int* each = nullptr;  ///< null where all are `largest`
  bool generalized = false;   ///< each matrix comes with a metric

  /// Zero past the end of the batch.
  KOKKOS_FORCEINLINE_FUNCTION int operator[](std::int64_t index) const {
    if (index >= count) return 0;
    return each == nullptr ? largest : each[index];
  }
};

/// The eigenpairs that a call gives, numbered from the lowest.
struct PairRange {
  int first = 0;
  int count = 0;

  /// How many of them a matrix of size `n` has.
  KOKKOS_FORCEINLINE_FUNCTION int count_in(int n) const {
    return Kokkos::max(Kokkos::min(count, n - first), 0);
  }
};

/// Decided once, at set-up: both the workspace and every launch come from it.
struct Plan {
  int size_class = 0;
  std::int64_t teams = 0;         ///< for `AcrossTeams`, the matrices that it holds at a time
  std::size_t scratch_bytes = 0;  ///< of each team
  // Each team's values in the workspace; zero for what is in scratch memory.
  std::int64_t matrix_size = 0;
  std::int64_t vector_size = 0;
  std::int64_t factor_size = 0;
  int groups = 0;         ///< of each team
  int column_stride = 0;  ///< for bisection alone

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t team_size() const {
    return matrix_size + vector_size + factor_size;
  }
  std::int64_t workspace_size() const { return teams * team_size(); }
};

}  // namespace spikelet::detail::eigen
