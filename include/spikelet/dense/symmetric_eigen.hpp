// The symmetric or Hermitian eigensolver for one matrix, callable inside a kernel.
// Eigenvalues ascend, and column k of `eigenvectors` belongs to eigenvalue k. Only the chosen
// triangle is read. Unless the status is ok, the results are NaN. Extents that do not match abort.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/core/status.hpp>
#include <spikelet/detail/dense/symmetric_eigen/in_place.hpp>

#include <concepts>
#include <cstdint>

namespace spikelet {

/// Which half of a symmetric matrix is read: `lower` has row >= column.
enum class Triangle : std::uint8_t { lower, upper };

namespace dense {

template <class View, class T, int Rank>
concept ViewOf = Kokkos::is_view_v<View> && (static_cast<int>(View::rank) == Rank) &&
                 std::same_as<ValueOf<View>, T>;

template <class View, class T, int Rank>
concept WritableViewOf = ViewOf<View, T, Rank> && std::same_as<typename View::value_type, T>;

template <class Member>
concept TeamMember = Kokkos::is_team_handle_v<Member>;

/// How many values of `T` the argument `work` must hold for an n x n matrix: about 7 n.
template <ScalarType T>
KOKKOS_INLINE_FUNCTION constexpr int symmetric_eigen_work_size(int n) {
  return detail::eigen::InPlaceWork<T>::size(n) + 1;
}

/// One thread, on plain arrays. `eigenvectors` may be `matrix`.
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

/// One thread, on Views of any layout. `eigenvectors` may be `matrix`.
template <ScalarType T, ViewOf<T, 2> A, WritableViewOf<RealOf<T>, 1> W, WritableViewOf<T, 2> V>
KOKKOS_INLINE_FUNCTION Status symmetric_eigen(const A& matrix, const W& eigenvalues,
                                              const V& eigenvectors, T* work,
                                              Triangle triangle = Triangle::lower) {
  using namespace detail::eigen;
  return solve_in_place(
      detail::SerialWorkers{},
      in_place_problem(matrix, eigenvalues, eigenvectors, triangle == Triangle::upper, true), work);
}

/// A whole team, of any size and vector length. All its threads call with the same arguments, and
/// all get the status. It starts and ends with a barrier.
template <TeamMember Member, ScalarType T, ViewOf<T, 2> A, WritableViewOf<RealOf<T>, 1> W,
          WritableViewOf<T, 2> V>
KOKKOS_INLINE_FUNCTION Status symmetric_eigen(const Member& team, const A& matrix,
                                              const W& eigenvalues, const V& eigenvectors, T* work,
                                              Triangle triangle = Triangle::lower) {
  using namespace detail::eigen;
  return solve_in_place(
      detail::KokkosTeamWorkers<Member>{team},
      in_place_problem(matrix, eigenvalues, eigenvectors, triangle == Triangle::upper, true), work);
}

/// One thread, eigenvalues only. Overwrites both triangles of `matrix`.
template <ScalarType T, WritableViewOf<T, 2> A, WritableViewOf<RealOf<T>, 1> W>
KOKKOS_INLINE_FUNCTION Status symmetric_eigenvalues(const A& matrix, const W& eigenvalues, T* work,
                                                    Triangle triangle = Triangle::lower) {
  using namespace detail::eigen;
  return solve_in_place(
      detail::SerialWorkers{},
      in_place_problem(matrix, eigenvalues, matrix, triangle == Triangle::upper, false), work);
}

/// A whole team, eigenvalues only. Overwrites both triangles of `matrix`.
template <TeamMember Member, ScalarType T, WritableViewOf<T, 2> A, WritableViewOf<RealOf<T>, 1> W>
KOKKOS_INLINE_FUNCTION Status symmetric_eigenvalues(const Member& team, const A& matrix,
                                                    const W& eigenvalues, T* work,
                                                    Triangle triangle = Triangle::lower) {
  using namespace detail::eigen;
  return solve_in_place(
      detail::KokkosTeamWorkers<Member>{team},
      in_place_problem(matrix, eigenvalues, matrix, triangle == Triangle::upper, false), work);
}

}  // namespace dense
}  // namespace spikelet
