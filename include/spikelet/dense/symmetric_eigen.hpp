// The symmetric or Hermitian eigensolver for one matrix, callable inside a kernel.
// Eigenvalues ascend, and column k of `eigenvectors` belongs to eigenvalue k. Only the chosen
// triangle is read. Unless the status is ok, the results are NaN.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/core/status.hpp>
#include <spikelet/dense/concepts.hpp>
#include <spikelet/dense/triangle.hpp>
#include <spikelet/detail/dense/symmetric_eigen/in_place.hpp>
#include <spikelet/detail/dense/symmetric_eigen/wrong_types.hpp>

namespace spikelet::dense {

/// How many values of `T` the argument `work` must hold for an n x n matrix: about 7 n.
template <ScalarType T>
KOKKOS_INLINE_FUNCTION constexpr int symmetric_eigen_work_size(int n) {
  return detail::eigen::in_place_work_size<T>(n);
}

/// One thread finds the eigenpairs of a plain array. `eigenvectors` may be `matrix`.
template <ScalarType T, int N>
KOKKOS_INLINE_FUNCTION Status symmetric_eigen(const T (&matrix)[N][N], RealOf<T> (&eigenvalues)[N],
                                              T (&eigenvectors)[N][N],
                                              Triangle triangle = Triangle::lower) {
  // Copied, because the steps index one flat array.
  T flat[N * N];
  T work[symmetric_eigen_work_size<T>(N)];
  const bool upper = triangle == Triangle::upper;
  for (int i = 0; i < N * N; ++i) {
    flat[i] = (upper ? i / N <= i % N : i / N >= i % N) ? matrix[i / N][i % N] : T(0);
  }
  const Status status = detail::eigen::solve_in_place(
      detail::SerialWorkers{},
      detail::eigen::InPlaceProblem<T>{N, upper, true, {flat, N, 1}, {flat, N, 1}, eigenvalues, 1},
      work);
  for (int i = 0; i < N * N; ++i) eigenvectors[i / N][i % N] = flat[i];
  return status;
}

/// One thread finds the eigenpairs, with a pointer for `work`, whose length it cannot check.
template <ScalarType T, ViewOf<T, 2> A, WritableViewOf<RealOf<T>, 1> W, WritableViewOf<T, 2> V>
KOKKOS_INLINE_FUNCTION Status symmetric_eigen(const A& matrix, const W& eigenvalues,
                                              const V& eigenvectors, T* work,
                                              Triangle triangle = Triangle::lower) {
  using namespace detail::eigen;
  return solve_in_place(
      detail::SerialWorkers{},
      in_place_problem(matrix, eigenvalues, eigenvectors, triangle == Triangle::upper, true), work);
}

/// A whole team finds the eigenpairs, with a pointer for `work`, whose length it cannot check.
template <TeamMember Team, ScalarType T, ViewOf<T, 2> A, WritableViewOf<RealOf<T>, 1> W,
          WritableViewOf<T, 2> V>
KOKKOS_INLINE_FUNCTION Status symmetric_eigen(const Team& team, const A& matrix,
                                              const W& eigenvalues, const V& eigenvectors, T* work,
                                              Triangle triangle = Triangle::lower) {
  using namespace detail::eigen;
  return solve_in_place(
      detail::KokkosTeamWorkers<Team>{team},
      in_place_problem(matrix, eigenvalues, eigenvectors, triangle == Triangle::upper, true), work);
}

/// One thread finds the eigenvalues, with a pointer for `work`. Overwrites all of `matrix`.
template <ScalarType T, WritableViewOf<T, 2> A, WritableViewOf<RealOf<T>, 1> W>
KOKKOS_INLINE_FUNCTION Status symmetric_eigenvalues(const A& matrix, const W& eigenvalues, T* work,
                                                    Triangle triangle = Triangle::lower) {
  using namespace detail::eigen;
  return solve_in_place(
      detail::SerialWorkers{},
      in_place_problem(matrix, eigenvalues, matrix, triangle == Triangle::upper, false), work);
}

/// A whole team finds the eigenvalues, with a pointer for `work`. Overwrites all of `matrix`.
template <TeamMember Team, ScalarType T, WritableViewOf<T, 2> A, WritableViewOf<RealOf<T>, 1> W>
KOKKOS_INLINE_FUNCTION Status symmetric_eigenvalues(const Team& team, const A& matrix,
                                                    const W& eigenvalues, T* work,
                                                    Triangle triangle = Triangle::lower) {
  using namespace detail::eigen;
  return solve_in_place(
      detail::KokkosTeamWorkers<Team>{team},
      in_place_problem(matrix, eigenvalues, matrix, triangle == Triangle::upper, false), work);
}

/// One thread finds the n `eigenvalues` and n x n `eigenvectors`, which may be `matrix`. `work` has
/// at least `symmetric_eigen_work_size` contiguous values. Wrong extents abort.
template <class A, WritableViewOf<RealOf<ValueOf<A>>, 1> W, WritableViewOf<ValueOf<A>, 2> V,
          WritableViewOf<ValueOf<A>, 1> Work>
  requires ViewOf<A, ValueOf<A>, 2> && ScalarType<ValueOf<A>>
KOKKOS_INLINE_FUNCTION Status symmetric_eigen(const A& matrix, const W& eigenvalues,
                                              const V& eigenvectors, const Work& work,
                                              Triangle triangle = Triangle::lower) {
  return dense::symmetric_eigen(matrix, eigenvalues, eigenvectors,
                                detail::eigen::work_memory(work, matrix.extent_int(0)), triangle);
}

/// The same by a whole team, of any size and vector length. All its threads call with the same
/// arguments, and all get the status. It starts and ends with a barrier.
template <TeamMember Team, class A, WritableViewOf<RealOf<ValueOf<A>>, 1> W,
          WritableViewOf<ValueOf<A>, 2> V, WritableViewOf<ValueOf<A>, 1> Work>
  requires ViewOf<A, ValueOf<A>, 2> && ScalarType<ValueOf<A>>
KOKKOS_INLINE_FUNCTION Status symmetric_eigen(const Team& team, const A& matrix,
                                              const W& eigenvalues, const V& eigenvectors,
                                              const Work& work,
                                              Triangle triangle = Triangle::lower) {
  return dense::symmetric_eigen(team, matrix, eigenvalues, eigenvectors,
                                detail::eigen::work_memory(work, matrix.extent_int(0)), triangle);
}

/// One thread finds the n `eigenvalues`, and overwrites both triangles of `matrix`. `work` has at
/// least `symmetric_eigen_work_size` contiguous values. Wrong extents abort.
template <class A, WritableViewOf<RealOf<ValueOf<A>>, 1> W, WritableViewOf<ValueOf<A>, 1> Work>
  requires WritableViewOf<A, ValueOf<A>, 2> && ScalarType<ValueOf<A>>
KOKKOS_INLINE_FUNCTION Status symmetric_eigenvalues(const A& matrix, const W& eigenvalues,
                                                    const Work& work,
                                                    Triangle triangle = Triangle::lower) {
  return dense::symmetric_eigenvalues(
      matrix, eigenvalues, detail::eigen::work_memory(work, matrix.extent_int(0)), triangle);
}

/// The same by a whole team, of any size and vector length. All its threads call with the same
/// arguments, and all get the status. It starts and ends with a barrier.
template <TeamMember Team, class A, WritableViewOf<RealOf<ValueOf<A>>, 1> W,
          WritableViewOf<ValueOf<A>, 1> Work>
  requires WritableViewOf<A, ValueOf<A>, 2> && ScalarType<ValueOf<A>>
KOKKOS_INLINE_FUNCTION Status symmetric_eigenvalues(const Team& team, const A& matrix,
                                                    const W& eigenvalues, const Work& work,
                                                    Triangle triangle = Triangle::lower) {
  return dense::symmetric_eigenvalues(
      team, matrix, eigenvalues, detail::eigen::work_memory(work, matrix.extent_int(0)), triangle);
}

// These name a wrong type: see detail/common/arguments/wrong_type.hpp.
template <detail::eigen::NotBatched A, class W, class V,
          class Cause = detail::eigen::WrongEigenArrays<A, W, V>>
KOKKOS_FUNCTION Status symmetric_eigen(const A&, W&&, V&&, Triangle = {}) = delete;
template <detail::eigen::NotBatched A, class W, class V, detail::OtherThan<Triangle> Work,
          class Cause = detail::eigen::WrongEigenViews<A, W, V, Work>>
KOKKOS_FUNCTION Status symmetric_eigen(const A&, const W&, const V&, Work, Triangle = {}) = delete;
template <detail::eigen::NotBatched Team, class A, class W, class V,
          detail::OtherThan<Triangle> Work,
          class Cause = detail::eigen::WrongEigenViews<A, W, V, Work, Team>>
KOKKOS_FUNCTION Status symmetric_eigen(const Team&, const A&, const W&, const V&, Work,
                                       Triangle = {}) = delete;
template <detail::eigen::NotBatched A, class W, class Work,
          class Cause = detail::eigen::WrongEigenvalueViews<A, W, Work>>
KOKKOS_FUNCTION Status symmetric_eigenvalues(const A&, const W&, Work, Triangle = {}) = delete;
template <detail::eigen::NotBatched Team, class A, class W, detail::OtherThan<Triangle> Work,
          class Cause = detail::eigen::WrongEigenvalueViews<A, W, Work, Team>>
KOKKOS_FUNCTION Status symmetric_eigenvalues(const Team&, const A&, const W&, Work,
                                             Triangle = {}) = delete;

}  // namespace spikelet::dense
