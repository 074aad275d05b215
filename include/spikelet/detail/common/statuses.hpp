// How kernels give and join statuses.
#pragma once

#include <spikelet/core/failures.hpp>
#include <spikelet/detail/common/arithmetic.hpp>

#include <cstdint>

namespace spikelet::detail {

/// A solve that proves a condition number of this or more has given noise: it is `singular`.
template <class T>
inline constexpr RealOf<T> singular_condition = RealOf<T>(0.25) / epsilon<T>;

KOKKOS_FORCEINLINE_FUNCTION constexpr Status worse(Status a, Status b) { return a < b ? b : a; }

/// For a status that several threads write.
KOKKOS_FORCEINLINE_FUNCTION void worsen_atomically(Status& target, Status status) {
  Kokkos::atomic_max(reinterpret_cast<std::int32_t*>(&target), static_cast<std::int32_t>(status));
}

}  // namespace spikelet::detail
