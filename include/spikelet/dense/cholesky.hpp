// Cholesky's factor of a real symmetric or complex Hermitian matrix: a batch at a time, or one
// inside the caller's kernel. The chosen triangle is read, and gets L with A = L L^H, or U with
// A = U^H U; the other gets zeros. A matrix that is indefinite, or singular to working precision,
// is `not_positive_definite`. Unless the status is ok, the factor is NaN.
#pragma once

#include <spikelet/core/status.hpp>
#include <spikelet/dense/concepts.hpp>
#include <spikelet/dense/triangle.hpp>
#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/dense/symmetric_eigen/cholesky_batch.hpp>
#include <spikelet/detail/dense/symmetric_eigen/wrong_types.hpp>

namespace spikelet::dense {

/// Factors `matrices(k, :, :)`, of up to 1024 rows, into `factors(k, :, :)`, which may be the same
/// view, and sets `status(k)`. Does not allocate or fence. Throws `std::invalid_argument` for wrong
/// extents or any other overlap.
template <ExecutionSpace Exec, ViewIn<Exec, 3> A, OutputView<ScalarOf<A>, Exec, 3> L,
          OutputView<Status, Exec, 1> S>
  requires ScalarType<ScalarOf<A>>
void batched_cholesky(const Exec& exec, const A& matrices, const L& factors, const S& status,
                      Triangle triangle = Triangle::lower) {
  const detail::Region region("spikelet::dense::batched_cholesky");
  detail::eigen::factor_batch(exec, detail::as_input<3>(matrices), detail::as_output<3>(factors),
                              detail::as_output<1>(status), triangle == Triangle::upper);
}

/// The same with no `status`. Allocates, fences, and throws a `NumericalError` if a matrix fails.
template <ExecutionSpace Exec, ViewIn<Exec, 3> A, OutputView<ScalarOf<A>, Exec, 3> L>
  requires ScalarType<ScalarOf<A>>
void batched_cholesky(const Exec& exec, const A& matrices, const L& factors,
                      Triangle triangle = Triangle::lower) {
  const auto status = detail::allocate<Status>(exec, "spikelet::cholesky::status",
                                               static_cast<std::int64_t>(matrices.extent(0)));
  dense::batched_cholesky(exec, matrices, factors, status, triangle);
  throw_on_failure(exec, status, "dense::batched_cholesky", "matrix");
}

/// How many values `cholesky`'s argument `work` must hold for an n x n matrix.
KOKKOS_INLINE_FUNCTION constexpr int cholesky_work_size(int n) {
  return detail::eigen::cholesky_vectors * n;
}

/// One thread factors an n x n `matrix` into `factor`, which may be the same view. `work` has at
/// least `cholesky_work_size` contiguous values. Wrong extents abort.
template <class A, WritableViewOf<ValueOf<A>, 2> L, WritableViewOf<ValueOf<A>, 1> Work>
  requires ViewOf<A, ValueOf<A>, 2> && ScalarType<ValueOf<A>>
KOKKOS_INLINE_FUNCTION Status cholesky(const A& matrix, const L& factor, const Work& work,
                                       Triangle triangle = Triangle::lower) {
  using namespace detail::eigen;
  return cholesky_of_views(detail::SerialWorkers{}, matrix, factor,
                           cholesky_memory(work, matrix.extent_int(0)),
                           triangle == Triangle::upper);
}

/// The same by a whole team, of any size and vector length. All its threads call with the same
/// arguments, and all get the status. It starts and ends with a barrier.
template <TeamMember Team, class A, WritableViewOf<ValueOf<A>, 2> L,
          WritableViewOf<ValueOf<A>, 1> Work>
  requires ViewOf<A, ValueOf<A>, 2> && ScalarType<ValueOf<A>>
KOKKOS_INLINE_FUNCTION Status cholesky(const Team& team, const A& matrix, const L& factor,
                                       const Work& work, Triangle triangle = Triangle::lower) {
  using namespace detail::eigen;
  return cholesky_of_views(detail::KokkosTeamWorkers<Team>{team}, matrix, factor,
                           cholesky_memory(work, matrix.extent_int(0)),
                           triangle == Triangle::upper);
}

// These name a wrong type: see detail/common/arguments/wrong_type.hpp.
template <class Exec, class A, class L, detail::OtherThan<Triangle> S,
          class Cause = detail::eigen::WrongBatchedCholesky<Exec, A, L, S>>
void batched_cholesky(const Exec&, const A&, const L&, const S&, Triangle = {}) = delete;
template <class Exec, class A, class L,
          class Cause = detail::eigen::WrongBatchedCholesky<Exec, A, L>>
void batched_cholesky(const Exec&, const A&, const L&, Triangle = {}) = delete;
template <class A, class L, class Work, class Cause = detail::eigen::WrongCholesky<A, L, Work>>
KOKKOS_FUNCTION Status cholesky(const A&, const L&, const Work&, Triangle = {}) = delete;
template <class Team, class A, class L, detail::OtherThan<Triangle> Work,
          class Cause = detail::eigen::WrongCholesky<A, L, Work, Team>>
KOKKOS_FUNCTION Status cholesky(const Team&, const A&, const L&, const Work&,
                                Triangle = {}) = delete;

}  // namespace spikelet::dense
