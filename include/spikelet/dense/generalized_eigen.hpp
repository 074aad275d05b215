// A x = l B x for one matrix A and one positive definite metric B, callable inside a kernel.
// Eigenvalues ascend, and the eigenvectors are B-orthonormal. `metric` is overwritten with its
// factor, as by `cholesky`. `work` has at least `symmetric_eigen_work_size` contiguous values.
// Wrong extents abort. Unless the status is ok, the results are NaN.
#pragma once

#include <spikelet/dense/symmetric_eigen.hpp>

namespace spikelet::dense {

/// One thread finds the n `eigenvalues` and n x n `eigenvectors`, which may be `matrix`.
/// Overwrites `metric` with its factor.
template <class A, WritableViewOf<ValueOf<A>, 2> B, WritableViewOf<RealOf<ValueOf<A>>, 1> W,
          WritableViewOf<ValueOf<A>, 2> V, WritableViewOf<ValueOf<A>, 1> Work>
  requires ViewOf<A, ValueOf<A>, 2> && ScalarType<ValueOf<A>>
KOKKOS_INLINE_FUNCTION Status generalized_eigen(const A& matrix, const B& metric,
                                                const W& eigenvalues, const V& eigenvectors,
                                                const Work& work,
                                                Triangle triangle = Triangle::lower) {
  using namespace detail::eigen;
  return solve_generalized_in_place(
      detail::SerialWorkers{},
      in_place_problem(matrix, eigenvalues, eigenvectors, triangle == Triangle::upper, true),
      metric, work_memory(work, matrix.extent_int(0)));
}

/// The same by a whole team, of any size and vector length. All its threads call with the same
/// arguments, and all get the status. It starts and ends with a barrier.
template <TeamMember Team, class A, WritableViewOf<ValueOf<A>, 2> B,
          WritableViewOf<RealOf<ValueOf<A>>, 1> W, WritableViewOf<ValueOf<A>, 2> V,
          WritableViewOf<ValueOf<A>, 1> Work>
  requires ViewOf<A, ValueOf<A>, 2> && ScalarType<ValueOf<A>>
KOKKOS_INLINE_FUNCTION Status generalized_eigen(const Team& team, const A& matrix, const B& metric,
                                                const W& eigenvalues, const V& eigenvectors,
                                                const Work& work,
                                                Triangle triangle = Triangle::lower) {
  using namespace detail::eigen;
  return solve_generalized_in_place(
      detail::KokkosTeamWorkers<Team>{team},
      in_place_problem(matrix, eigenvalues, eigenvectors, triangle == Triangle::upper, true),
      metric, work_memory(work, matrix.extent_int(0)));
}

/// One thread finds the n `eigenvalues`. Overwrites both triangles of `matrix`, and `metric` with
/// its factor.
template <class A, WritableViewOf<ValueOf<A>, 2> B, WritableViewOf<RealOf<ValueOf<A>>, 1> W,
          WritableViewOf<ValueOf<A>, 1> Work>
  requires WritableViewOf<A, ValueOf<A>, 2> && ScalarType<ValueOf<A>>
KOKKOS_INLINE_FUNCTION Status generalized_eigenvalues(const A& matrix, const B& metric,
                                                      const W& eigenvalues, const Work& work,
                                                      Triangle triangle = Triangle::lower) {
  using namespace detail::eigen;
  return solve_generalized_in_place(
      detail::SerialWorkers{},
      in_place_problem(matrix, eigenvalues, matrix, triangle == Triangle::upper, false), metric,
      work_memory(work, matrix.extent_int(0)));
}

/// The same by a whole team, of any size and vector length. All its threads call with the same
/// arguments, and all get the status. It starts and ends with a barrier.
template <TeamMember Team, class A, WritableViewOf<ValueOf<A>, 2> B,
          WritableViewOf<RealOf<ValueOf<A>>, 1> W, WritableViewOf<ValueOf<A>, 1> Work>
  requires WritableViewOf<A, ValueOf<A>, 2> && ScalarType<ValueOf<A>>
KOKKOS_INLINE_FUNCTION Status generalized_eigenvalues(const Team& team, const A& matrix,
                                                      const B& metric, const W& eigenvalues,
                                                      const Work& work,
                                                      Triangle triangle = Triangle::lower) {
  using namespace detail::eigen;
  return solve_generalized_in_place(
      detail::KokkosTeamWorkers<Team>{team},
      in_place_problem(matrix, eigenvalues, matrix, triangle == Triangle::upper, false), metric,
      work_memory(work, matrix.extent_int(0)));
}

// These name a wrong type: see detail/common/arguments/wrong_type.hpp.
template <detail::eigen::NotBatched A, class B, class W, class V, class Work,
          class Cause = detail::eigen::WrongGeneralizedViews<A, B, W, V, Work>>
KOKKOS_FUNCTION Status generalized_eigen(const A&, const B&, const W&, const V&, const Work&,
                                         Triangle = {}) = delete;
template <detail::eigen::NotBatched Team, class A, class B, class W, class V,
          detail::OtherThan<Triangle> Work,
          class Cause = detail::eigen::WrongGeneralizedViews<A, B, W, V, Work, Team>>
KOKKOS_FUNCTION Status generalized_eigen(const Team&, const A&, const B&, const W&, const V&,
                                         const Work&, Triangle = {}) = delete;
template <detail::eigen::NotBatched A, class B, class W, class Work,
          class Cause = detail::eigen::WrongGeneralizedValueViews<A, B, W, Work>>
KOKKOS_FUNCTION Status generalized_eigenvalues(const A&, const B&, const W&, const Work&,
                                               Triangle = {}) = delete;
template <detail::eigen::NotBatched Team, class A, class B, class W,
          detail::OtherThan<Triangle> Work,
          class Cause = detail::eigen::WrongGeneralizedValueViews<A, B, W, Work, Team>>
KOKKOS_FUNCTION Status generalized_eigenvalues(const Team&, const A&, const B&, const W&,
                                               const Work&, Triangle = {}) = delete;

}  // namespace spikelet::dense
