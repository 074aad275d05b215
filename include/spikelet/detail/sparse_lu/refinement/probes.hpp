// The test for a singular matrix, where a solution is suspect. A large x proves little, since
// scaling alone can make one. So the power method follows: each probe solves for signs times
// |A| |z|, where z is the last solution. Its growth tends to at most the spectral radius of
// |A^-1| |A|, which is the condition number under the best scaling of rows and columns.
#pragma once

#include <spikelet/detail/sparse_lu/refinement/residual.hpp>

namespace spikelet::detail::lu {

inline constexpr int most_probes = 8;

/// One row of a probe's right-hand side. The best signs are the left null vector's. Two probes take
/// z's, which suit a symmetric matrix; two are positive, which suits an M-matrix; the rest are
/// random. The sizes vary, so that no regular structure cancels them.
template <class V, class Sizes>
KOKKOS_FORCEINLINE_FUNCTION V probe_row(int probe, int row, const V& unknown, const Sizes& bound,
                                        const Sizes& largest_unknown) {
  using Real = ElementOf<Sizes>;
  auto bits = ((static_cast<std::uint32_t>(row) * most_probes) + probe + 1) * 0x9e3779b9U;
  bits = (bits ^ (bits >> 15U)) * 0x85ebca6bU;
  bits = (bits ^ (bits >> 13U)) * 0xc2b2ae35U;
  // Scaled down, to leave room for the growth.
  const Real size = half_precision<Real> * (1 + (static_cast<Real>(bits >> 12U) * Real(0x1p-22)));
  V sign(probe >= 4 && (bits & 0x800U) != 0 ? Real(-1) : Real(1));
  if (probe < 2) {
    const Sizes length = magnitude(unknown);
    sign = select(length > Sizes(0), unfoldable(unknown * clamped_inverse(length)), sign);
  }
  return sign * (unfoldable(bound * clamped_inverse(largest_unknown)) * Sizes(size));
}

/// What one system's probes have shown.
template <class Real>
struct Probes {
  int proofs;  ///< in a row: one alone may follow a z that was small by chance
  bool doubted;

  /// Takes in the errors of a probe's solution, and says whether another probe is needed.
  KOKKOS_FORCEINLINE_FUNCTION bool judge(const Errors<Real>& now, int probe) {
    const bool grew = is_finite(now.normwise) && now.normwise <= half_precision<Real> &&
                      now.supplied > singular_condition<Real> * now.demanded;
    proofs = grew ? proofs + 1 : 0;
    doubted = doubted || now.doubt >= static_cast<Real>(Doubt::drowned);
    return !is_singular() && probe + 1 < most_probes && (doubted || probe == 0);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_singular() const { return proofs == 2; }
};

}  // namespace spikelet::detail::lu
