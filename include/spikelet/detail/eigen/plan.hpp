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

  /// Zero past the end of the batch.
  KOKKOS_FORCEINLINE_FUNCTION int operator[](std::int64_t index) const {
    if (index >= count) return 0;
    return each == nullptr ? largest : each[index];
  }
};

/// Decided once, at set-up: both the workspace and every launch come from it.
struct Plan {
  std::int64_t teams = 0;
  std::size_t scratch_bytes = 0;  ///< of each team
  std::int64_t matrix_size = 0;   ///< of each team in the workspace
  std::int64_t vector_size = 0;   ///< the same; zero where the vectors are in scratch memory

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t team_size() const { return matrix_size + vector_size; }
  std::int64_t workspace_size() const { return teams * team_size(); }
};

}  // namespace spikelet::detail::eigen
