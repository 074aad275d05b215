// When one system's refinement stops, and what its status is then.
#pragma once

#include <spikelet/detail/sparse_lu/refinement/probes.hpp>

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
  Probes<Real> probes;
  bool improved;  ///< by the last step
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
  /// Afterwards `going` says whether probes must follow.
  KOKKOS_FORCEINLINE_FUNCTION void close_column(const FactorState& factors, PivotSource source,
                                                bool check_condition) {
    worst_error = larger(worst_error, best.normwise);
    const bool replaced = factors.replaced_pivots > 0;
    const Real unexplained = best.normwise + (epsilon<T> * best.supplied);
    const bool explained = !replaced || unexplained <= negligible<Real> * best.demanded;
    const auto shows = [&](Doubt doubt) {
      return check_condition && factors.small_pivots > 0 && best.doubt >= static_cast<Real>(doubt);
    };
    // A block whose x is small beside the others' may have failed by itself.
    const bool hides_failure = replaced ? shows(Doubt::shifted)
                                        : source == PivotSource::matching && shows(Doubt::unsolved);
    // After the host's pivoting only a zero is replaced, and maybe not at its column's scale.
    const bool hides_zero = check_condition && replaced && source == PivotSource::factorization &&
                            best.componentwise > negligible<Real>;
    if (!is_finite(best.normwise)) {
      status = worse(status, Status::not_finite);
    } else if (best.normwise > error_bound<T> || !explained || hides_failure || hides_zero) {
      const bool is_singular = replaced && source == PivotSource::singular_factorization;
      status = worse(status, is_singular ? Status::singular : Status::inaccurate);
    }
    const bool has_grown = check_condition && negligible<Real> * best.supplied > best.demanded;
    going = worse(status, factors.status) == Status::ok && !replaced &&
            (has_grown || shows(Doubt::drowned));
    probes = {};
  }

  KOKKOS_FORCEINLINE_FUNCTION void judge_probe(const Errors<Real>& now, int probe) {
    going = going && probes.judge(now, probe);
    if (probes.is_singular()) status = Status::singular;
  }
};

}  // namespace spikelet::detail::lu
