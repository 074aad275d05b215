// What the calls inside a kernel ask of their arguments' types.
#pragma once

#include <spikelet/core/concepts.hpp>

#include <concepts>

namespace spikelet::dense {

/// A `Kokkos::View` of `T` or `const T` with this rank, in any memory.
template <class View, class T, int Rank>
concept ViewOf = Kokkos::is_view_v<View> && (static_cast<int>(View::rank) == Rank) &&
                 std::same_as<ValueOf<View>, T>;

/// Such a view of `T`, not const.
template <class View, class T, int Rank>
concept WritableViewOf = ViewOf<View, T, Rank> && std::same_as<typename View::value_type, T>;

/// The handle that a `Kokkos::TeamPolicy` gives its kernel.
template <class Team>
concept TeamMember = Kokkos::is_team_handle_v<Team>;

}  // namespace spikelet::dense
