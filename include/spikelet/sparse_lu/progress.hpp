// When one system's refinement stops, and what its status is then.
#pragma once

#include <spikelet/sparse_lu/pivots.hpp>
#include <spikelet/sparse_lu/residual.hpp>

namespace spikelet::detail::lu {

/// Ok means a backward error of at most this.
template <class T>
inline constexpr RealOf<T> error_bound = 32 * epsilon<T>;

/// The residual's own rounding is about this large, so refinement cannot see past it.
template <class T>
inline constexpr RealOf<T> rounding_level = (is_complex<T> ? 8 : 4) * epsilon<T>;

template <class T>
struct Progress {
  using Real = RealOf<T>;

  Errors<Real> best;  ///< of the solution that the caller gets
  Real worst_error;   ///< over the right-hand sides so far
  Status status;      ///< likewise
  bool improved;      ///< by the last step
  bool going;

  KOKKOS_FORCEINLINE_FUNCTION void judge(const Errors<Real>& now, bool is_first) {
    constexpr Real level = rounding_level<T>;
    improved =
        is_first || (going && now.normwise <= larger(best.normwise, level) &&
                     (now.normwise < best.normwise || now.componentwise < best.componentwise));
    const bool falling = is_first || 2 * now.componentwise <= best.componentwise ||
                         (now.normwise > level && 2 * now.normwise <= best.normwise);
    going = improved && falling && now.componentwise > level && is_finite(now.normwise);
    if (improved) best = now;
  }

  /// Replaced pivots make a singular matrix regular, and then a huge x has a small backward error
  /// whatever b is. So such a system must also leave a residual that is negligible beside b.
  KOKKOS_FORCEINLINE_FUNCTION void close_column(const FactorState& factors, PivotSource source) {
    worst_error = larger(worst_error, best.normwise);
    const bool replaced = factors.replaced_pivots > 0;
    const bool explained = !replaced || best.unexplained <= negligible<Real> * best.demanded;
    if (!is_finite(best.normwise)) {
      status = worse(status, Status::not_finite);
    } else if (best.normwise > error_bound<T> || !explained) {
      const bool is_singular = replaced && source == PivotSource::singular_factorization;
      status = worse(status, is_singular ? Status::singular : Status::inaccurate);
    }
  }
};

}  // namespace spikelet::detail::lu
