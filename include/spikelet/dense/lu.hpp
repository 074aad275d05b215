// Dense LU with row pivoting of one matrix of any size, inside the caller's kernel. Header-only.
// Views may have any strides. A wrong extent gives `Status::invalid_argument`, and nothing is
// written. With a `team`, all its threads call with the same arguments and all get the status; the
// call starts and ends with a barrier.
#pragma once

#include <spikelet/detail/dense/lu/arguments.hpp>

namespace spikelet {

/// The last argument of `dense::lu_factor`.
struct DenseLuOptions {
  /// Call a matrix `singular` if a pivot is no larger than its own rounding error.
  bool check_condition = true;
};

namespace dense {

/// The calling thread overwrites a square `matrix` with L and U, as LAPACK's `getrf` does. Step k
/// exchanges rows k and `pivots(k)`, counted from 0. `work` has twice as many items as there are
/// rows, and is free afterwards. Gives `ok`, `singular` or `not_finite`.
template <class Matrix, class Pivots, class Work>
  requires detail::dense::LuFactorArguments<Matrix, Pivots, Work>
KOKKOS_INLINE_FUNCTION Status lu_factor(const Matrix& matrix, const Pivots& pivots,
                                        const Work& work, DenseLuOptions options = {}) {
  return detail::dense::factor_view(detail::SerialWorkers{}, matrix, pivots, work,
                                    options.check_condition);
}

/// The same by the whole team.
template <class TeamHandle, class Matrix, class Pivots, class Work>
  requires detail::dense::LuFactorArguments<Matrix, Pivots, Work, TeamHandle>
KOKKOS_INLINE_FUNCTION Status lu_factor(const TeamHandle& team, const Matrix& matrix,
                                        const Pivots& pivots, const Work& work,
                                        DenseLuOptions options = {}) {
  return detail::dense::factor_view(detail::KokkosTeamWorkers<TeamHandle>{team}, matrix, pivots,
                                    work, options.check_condition);
}

/// The calling thread overwrites the right-hand side in `x` with the solution of op(A) x = b, from
/// what `lu_factor` left. Gives `not_finite` if x is; for a zero pivot, `singular` and x unchanged.
template <class Factors, class Pivots, class X>
  requires detail::dense::LuSolveArguments<Factors, Pivots, X>
KOKKOS_INLINE_FUNCTION Status lu_solve(const Factors& factors, const Pivots& pivots, const X& x,
                                       Op op = Op::plain) {
  return detail::dense::solve_view(detail::SerialWorkers{}, factors, pivots, x, op);
}

/// The same by the whole team.
template <class TeamHandle, class Factors, class Pivots, class X>
  requires detail::dense::LuSolveArguments<Factors, Pivots, X, TeamHandle>
KOKKOS_INLINE_FUNCTION Status lu_solve(const TeamHandle& team, const Factors& factors,
                                       const Pivots& pivots, const X& x, Op op = Op::plain) {
  return detail::dense::solve_view(detail::KokkosTeamWorkers<TeamHandle>{team}, factors, pivots, x,
                                   op);
}

// These name a wrong type: see detail/common/arguments/wrong_type.hpp.
template <class Matrix, class Pivots, class Work,
          class Cause = detail::FirstCause<detail::dense::CheckLuFactor<Matrix, Pivots, Work>>>
Status lu_factor(const Matrix&, const Pivots&, const Work&, DenseLuOptions = {}) = delete;
template <class TeamHandle, class Matrix, class Pivots, detail::OtherThan<DenseLuOptions> Work,
          class Cause =
              detail::FirstCause<detail::dense::CheckLuFactor<Matrix, Pivots, Work, TeamHandle>>>
Status lu_factor(const TeamHandle&, const Matrix&, const Pivots&, const Work&,
                 DenseLuOptions = {}) = delete;
template <class Factors, class Pivots, class X,
          class Cause = detail::FirstCause<detail::dense::CheckLuSolve<Factors, Pivots, X>>>
Status lu_solve(const Factors&, const Pivots&, const X&, Op = {}) = delete;
template <
    class TeamHandle, class Factors, class Pivots, detail::OtherThan<Op> X,
    class Cause = detail::FirstCause<detail::dense::CheckLuSolve<Factors, Pivots, X, TeamHandle>>>
Status lu_solve(const TeamHandle&, const Factors&, const Pivots&, const X&, Op = {}) = delete;

}  // namespace dense
}  // namespace spikelet
