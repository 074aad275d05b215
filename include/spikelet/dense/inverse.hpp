// Inverses of small dense matrices: a batch at a time, or one inside the caller's kernel.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/core/status.hpp>
#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/dense/inverse/driver.hpp>
#include <spikelet/detail/dense/inverse/in_kernel.hpp>
#include <spikelet/detail/dense/inverse/wrong_types.hpp>

#include <concepts>

namespace spikelet {

/// The last argument of every inverse.
struct InverseOptions {
  /// Call a matrix `singular` if its inverse shows it to be so to working precision, however its
  /// rows and columns are scaled. The inverse is written either way.
  bool check_condition = true;
};

/// Inverts `matrices(k, :, :)`, of up to 64 rows, into `inverses(k, :, :)`, which may be the same
/// view, and sets `status(k)`. A matrix with a zero pivot, or that is not finite, gets NaN. Does
/// not allocate or fence. Throws `std::invalid_argument` for wrong extents or any other overlap.
template <ExecutionSpace Exec, ViewIn<Exec, 3> Matrices,
          OutputView<ScalarOf<Matrices>, Exec, 3> Inverses, OutputView<Status, Exec, 1> Statuses>
  requires ScalarType<ScalarOf<Matrices>>
void batched_inverse(const Exec& exec, const Matrices& matrices, const Inverses& inverses,
                     const Statuses& status, InverseOptions options = {}) {
  const detail::Region region("spikelet::batched_inverse");
  detail::inverse::Driver<ScalarOf<Matrices>, Exec>::invert(
      exec, detail::as_input<3>(matrices), detail::as_output<3>(inverses),
      detail::as_output<1>(status), options.check_condition);
}

/// Inverts `matrices(k, :, :)`, of up to 64 rows, into `inverses(k, :, :)`, which may be the same
/// view. Allocates and fences. Throws `NumericalError` if a matrix fails, and
/// `std::invalid_argument` for wrong extents or any other overlap.
template <ExecutionSpace Exec, ViewIn<Exec, 3> Matrices,
          OutputView<ScalarOf<Matrices>, Exec, 3> Inverses>
  requires ScalarType<ScalarOf<Matrices>>
void batched_inverse(const Exec& exec, const Matrices& matrices, const Inverses& inverses,
                     InverseOptions options = {}) {
  const detail::Region region("spikelet::batched_inverse");
  detail::inverse::Driver<ScalarOf<Matrices>, Exec>::invert_or_throw(
      exec, detail::as_input<3>(matrices), detail::as_output<3>(inverses), options.check_condition);
}

/// A rank-2 `Kokkos::View` of a scalar type, not const.
template <class View>
concept WritableMatrix =
    Kokkos::is_view_v<View> && (static_cast<int>(View::rank) == 2) && ScalarType<ValueOf<View>> &&
    std::same_as<typename View::value_type, ValueOf<View>>;

/// The lanes that hold a matrix of `MaxSize` rows on a GPU. For `dense::inverse(team, ...)` a team
/// needs at least so many in all; for `invert_in_place(team, ...)`, just this vector length.
template <int MaxSize, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
inline constexpr int inverse_vector_length = detail::inverse::width_for<MaxSize, Exec>;

namespace dense {

/// Inside a kernel: the calling thread inverts a square `matrix` of at most `MaxSize` rows into
/// `inverse`, which may be the same view. It needs no work array. Wrong extents abort.
template <int MaxSize, class Matrix, WritableMatrix Inverse>
  requires(MaxSize >= 1 && MaxSize <= 16 && detail::inverse::MatrixOf<Matrix, ValueOf<Inverse>>)
KOKKOS_INLINE_FUNCTION Status inverse(const Matrix& matrix, const Inverse& inverse,
                                      InverseOptions options = {}) {
  return detail::inverse::invert_by_thread<MaxSize>(matrix, inverse, options.check_condition);
}

/// Inside a `TeamPolicy` kernel: the whole team inverts a square `matrix` of at most `MaxSize` rows
/// into `inverse`, which may be the same view. All threads call with the same arguments, and all
/// get the status. It starts and ends with a barrier. Wrong extents abort, and so does a GPU team
/// whose size times vector length is under `inverse_vector_length<MaxSize>`.
template <int MaxSize, class TeamHandle, class Matrix, WritableMatrix Inverse>
  requires(MaxSize >= 1 && MaxSize <= 64 && Kokkos::is_team_handle_v<TeamHandle> &&
           detail::inverse::MatrixOf<Matrix, ValueOf<Inverse>>)
KOKKOS_INLINE_FUNCTION Status inverse(const TeamHandle& team, const Matrix& matrix,
                                      const Inverse& inverse, InverseOptions options = {}) {
  return detail::inverse::invert_by_team<MaxSize>(team, matrix, inverse, options.check_condition);
}

// These name a wrong type: see detail/common/arguments/wrong_type.hpp.
template <int MaxSize, class Matrix, class Inverse,
          class Cause = detail::inverse::WrongInverse<MaxSize, 16, Matrix, Inverse>>
Status inverse(const Matrix&, const Inverse&, InverseOptions = {}) = delete;
template <int MaxSize, class TeamHandle, class Matrix, detail::OtherThan<InverseOptions> Inverse,
          class Cause = detail::inverse::WrongInverse<MaxSize, 64, Matrix, Inverse, TeamHandle>>
Status inverse(const TeamHandle&, const Matrix&, const Inverse&, InverseOptions = {}) = delete;

}  // namespace dense

/// Inside a kernel: `dense::inverse<MaxSize>(matrix, matrix, options)`.
template <int MaxSize, WritableMatrix Matrix>
  requires(MaxSize >= 1 && MaxSize <= 16)
KOKKOS_INLINE_FUNCTION Status invert_in_place(const Matrix& matrix, InverseOptions options = {}) {
  return detail::inverse::invert_by_thread<MaxSize>(matrix, matrix, options.check_condition);
}

/// Inside a `TeamPolicy` kernel: the vector lanes of the calling thread invert a square matrix of
/// at most `MaxSize` rows. Each thread of the team may pass its own matrix, or make no call. Wrong
/// extents abort, and on a GPU so does a vector length other than `inverse_vector_length<MaxSize>`.
template <int MaxSize, class TeamHandle, WritableMatrix Matrix>
  requires(MaxSize >= 1 && MaxSize <= 64 && Kokkos::is_team_handle_v<TeamHandle>)
KOKKOS_INLINE_FUNCTION Status invert_in_place(const TeamHandle& team, const Matrix& matrix,
                                              InverseOptions options = {}) {
  return detail::inverse::invert_by_vector_lanes<MaxSize>(team, matrix, options.check_condition);
}

// These name a wrong type: see detail/common/arguments/wrong_type.hpp.
template <class Exec, class Matrices, class Inverses, detail::OtherThan<InverseOptions> Statuses,
          class Cause = detail::inverse::WrongBatch<Exec, Matrices, Inverses, Statuses>>
void batched_inverse(const Exec&, const Matrices&, const Inverses&, const Statuses&,
                     InverseOptions = {}) = delete;
template <class Exec, class Matrices, class Inverses,
          class Cause = detail::inverse::WrongBatch<Exec, Matrices, Inverses>>
void batched_inverse(const Exec&, const Matrices&, const Inverses&, InverseOptions = {}) = delete;
template <int MaxSize, class Matrix,
          class Cause = detail::inverse::WrongInPlace<MaxSize, 16, Matrix>>
Status invert_in_place(const Matrix&, InverseOptions = {}) = delete;
template <int MaxSize, class TeamHandle, detail::OtherThan<InverseOptions> Matrix,
          class Cause = detail::inverse::WrongInPlace<MaxSize, 64, Matrix, TeamHandle>>
Status invert_in_place(const TeamHandle&, const Matrix&, InverseOptions = {}) = delete;

}  // namespace spikelet
