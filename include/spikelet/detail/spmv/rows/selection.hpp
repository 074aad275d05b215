// Which rows a generalized product computes.
#pragma once

#include <spikelet/detail/common/special_values.hpp>
#include <spikelet/detail/common/strided.hpp>

#include <cstdint>

namespace spikelet::detail::spmv_kernels {

/// No mask was given, so any kernel may run.
struct Unmasked {
  KOKKOS_FORCEINLINE_FUNCTION static bool selects(std::int64_t /*row*/) { return true; }
};

/// The mask that hides nothing.
struct EveryRow : Unmasked {};

template <class Flag>
struct FlaggedRows {
  Strided<const Flag, 1> flags;
  bool complemented;

  KOKKOS_FORCEINLINE_FUNCTION bool selects(std::int64_t row) const {
    return is_zero(flags(row)) == complemented;
  }
};

}  // namespace spikelet::detail::spmv_kernels
