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

/// While probing, a step solves for the probe before its number, and sets up the next.
struct RefinementStep {
  int number;
  bool probing;

  KOKKOS_FORCEINLINE_FUNCTION bool starts_afresh() const { return probing || number == 0; }
};

template <class T>
struct Progress {
  using Real = RealOf<T>;

  Errors<Real> best;  ///< of the solution that the caller gets
  Real worst_error;   ///< over the right-hand sides so far
  Status status;      ///< likewise
  Probes<Real> probes;
  bool improved;  ///< by the last step
  bool going;

  KOKKOS_FORCEINLINE_FUNCTION void judge(const Errors<Real>& now, RefinementStep step) {
    if (!step.probing) {
      judge_solution(now, step.number == 0);
    } else if (step.number > 0) {
      going = going && probes.judge(now, step.number - 1);
      if (probes.is_singular()) status = Status::singular;
    }
  }

  /// With no matrix there is no residual, so a small pivot is reason enough for doubt.
  KOKKOS_FORCEINLINE_FUNCTION void accept_unchecked(const FactorState& factors, bool all_finite) {
    improved = true;
    if (factors.small_pivots > 0) status = worse(status, Status::inaccurate);
    if (!all_finite) status = Status::not_finite;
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

  /// What the caller sees.
  KOKKOS_FORCEINLINE_FUNCTION Status outcome(const FactorState& factors) const {
    return factors.status == Status::ok ? status : factors.status;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void judge_solution(const Errors<Real>& now, bool is_first) {
    constexpr Real level = rounding_level<T>;
    improved =
        is_first || (going && now.normwise <= larger(best.normwise, level) &&
                     (now.normwise < best.normwise || now.componentwise < best.componentwise));
    const bool falling = is_first || 2 * now.componentwise <= best.componentwise ||
                         (now.normwise > level && 2 * now.normwise <= best.normwise);
    going = improved && falling && now.componentwise > level && is_finite(now.normwise);
    if (improved) best = now;
  }
};

/// A^H x = b is solved as A^T conj(x) = conj(b).
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V as_solved(Op op, const V& value) {
  return op == Op::conjugate_transposed ? conjugate(value) : value;
}

/// The order of the steps for a right-hand side that `steps` has read. Probes run in the same loop,
/// so that a kernel holds one copy of the substitution.
template <class Steps, class Substitute>
KOKKOS_FORCEINLINE_FUNCTION void refine_column(Steps& steps, std::int64_t column,
                                               SolveSettings settings, bool small_pivots,
                                               const Substitute& substitute) {
  RefinementStep step{0, false};
  for (bool going = true; going; ++step.number) {
    if (step.probing && step.number == 0) {
      steps.recall_solution(column);
    } else {
      substitute(step.starts_afresh());
    }
    steps.correct_solution(step.starts_afresh());
    if (!settings.has_matrix) return steps.accept_unchecked(column);
    going = steps.judge_residual(step, small_pivots || step.probing);
    if (step.probing) continue;
    steps.write_improved(column);
    if (!going || step.number == settings.max_steps) {
      going = steps.close_column(settings.check_condition);
      step = RefinementStep{-1, true};
    }
  }
}

}  // namespace spikelet::detail::lu
