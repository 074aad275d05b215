// What the public calls ask of their arguments' types.
#pragma once

#include <spikelet/core/scalar.hpp>
#include <spikelet/version.hpp>

#include <concepts>
#include <type_traits>

namespace spikelet {

/// A Kokkos execution space, such as `Kokkos::DefaultExecutionSpace`.
template <class Exec>
concept ExecutionSpace = Kokkos::is_execution_space_v<Exec>;

/// What a view holds, without `const`.
template <class View>
using ValueOf = typename View::non_const_value_type;

/// The same, but `Kokkos::complex` for `std::complex`: the scalar in which a call takes the view.
template <class View>
using ScalarOf = detail::AsScalar<ValueOf<View>>;

/// A `Kokkos::View` of rank `Least` to `Most` whose memory `Exec` can reach.
template <class View, class Exec, int Least, int Most = Least>
concept ViewIn =
    Kokkos::is_view_v<View> && (static_cast<int>(View::rank) >= Least) &&
    (static_cast<int>(View::rank) <= Most) &&
    static_cast<bool>(Kokkos::SpaceAccessibility<Exec, typename View::memory_space>::accessible);

/// Such a view of `T` or `const T`. `std::complex` stands for `Kokkos::complex`.
template <class View, class T, class Exec, int Least, int Most = Least>
concept InputView =
    ViewIn<View, Exec, Least, Most> && std::same_as<ScalarOf<View>, detail::AsScalar<T>>;

/// Such a view of `T`, not const.
template <class View, class T, class Exec, int Least, int Most = Least>
concept OutputView =
    InputView<View, T, Exec, Least, Most> && !std::is_const_v<typename View::value_type>;

}  // namespace spikelet
