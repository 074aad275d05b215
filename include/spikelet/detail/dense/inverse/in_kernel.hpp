// The inverse of one View inside the caller's kernel: by a thread, by its vector lanes or by a
// team.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/detail/dense/inverse/inversion.hpp>
#include <spikelet/detail/lanes/arch/wave.hpp>

#include <algorithm>
#include <bit>

namespace spikelet::detail::inverse {

template <int MaxSize, class Exec>
inline constexpr int width_for =
    std::min(static_cast<int>(std::bit_ceil(unsigned{MaxSize})), int{max_width<Exec>});

/// On a host, one thread plays all the lanes.
template <int MaxSize, class Exec>
inline constexpr int threads_for = is_device<Exec> ? width_for<MaxSize, Exec> : 1;

template <class View>
KOKKOS_FORCEINLINE_FUNCTION MatrixRef<typename View::value_type> matrix_ref(const View& view) {
  const auto strided = as_output<2>(view);
  return {strided.data, strided.stride[0], strided.stride[1]};
}

template <int MaxSize, class Group, class From, class To>
KOKKOS_FORCEINLINE_FUNCTION Status invert_view(const Group& lanes, const From& from, const To& to,
                                               bool check_condition) {
  if (from.extent(0) != from.extent(1) || from.extent_int(0) > MaxSize) {
    Kokkos::abort("spikelet: a matrix to invert must be square, of at most MaxSize rows");
  }
  if (to.extent(0) != from.extent(0) || to.extent(1) != from.extent(1)) {
    Kokkos::abort("spikelet::dense::inverse: the inverse must have the extents of the matrix");
  }
  return invert_matrix<ValueOf<To>, MaxSize>(lanes, from.extent_int(0), matrix_ref(from),
                                             matrix_ref(to), check_condition,
                                             [](Status status) { return status; });
}

template <int MaxSize, class From, class To>
KOKKOS_FORCEINLINE_FUNCTION Status invert_by_thread(const From& from, const To& to,
                                                    bool check_condition) {
  using OneLane = Lanes<Kokkos::DefaultHostExecutionSpace, 1, Flow::independent>;
  return invert_view<MaxSize>(OneLane(), from, to, check_condition);
}

template <int MaxSize, class TeamHandle, class Matrix>
KOKKOS_FORCEINLINE_FUNCTION Status invert_by_vector_lanes(const TeamHandle& team,
                                                          const Matrix& matrix,
                                                          bool check_condition) {
  using Exec = typename TeamHandle::execution_space;
  constexpr int width = width_for<MaxSize, Exec>;
  if (wave::vector_length() != threads_for<MaxSize, Exec>) {
    Kokkos::abort("spikelet::invert_in_place: the vector length must be inverse_vector_length");
  }
  const Lanes<Exec, width, Flow::independent> lanes(team.team_rank(), wave::lane());
  lanes.barrier();
  const Status status = invert_view<MaxSize>(lanes, matrix, matrix, check_condition);
  lanes.barrier();
  return status;
}

/// The team's first lanes hold the matrix, whichever of its threads they belong to.
template <int MaxSize, class TeamHandle, class From, class To>
KOKKOS_FORCEINLINE_FUNCTION Status invert_by_team(const TeamHandle& team, const From& from,
                                                  const To& to, bool check_condition) {
  using Exec = typename TeamHandle::execution_space;
  constexpr int width = width_for<MaxSize, Exec>;
  if (team.team_size() * wave::vector_length() < threads_for<MaxSize, Exec>) {
    Kokkos::abort("spikelet::dense::inverse: the team needs inverse_vector_length lanes in all");
  }
  const int lane = (team.team_rank() * wave::vector_length()) + wave::lane();
  const KokkosTeamWorkers<TeamHandle> workers{team};
  workers.barrier();
  Status status = Status::ok;
  if (lane < threads_for<MaxSize, Exec>) {
    const Lanes<Exec, width, Flow::independent> lanes(0, lane);
    status = invert_view<MaxSize>(lanes, from, to, check_condition);
  }
  return workers.single_broadcast([&] { return status; });
}

}  // namespace spikelet::detail::inverse
