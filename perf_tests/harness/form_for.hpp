// Picks a library's routine or type by scalar.
#pragma once

#include <spikelet/core/scalar.hpp>

#include <tuple>

namespace spikelet::perf {

/// Of a library's S, D, C and Z forms of something, the one for `T`. A real `T` needs two.
template <class T, class... Forms>
auto form_for(Forms... forms) {
  constexpr int index = (detail::is_complex<T> ? 2 : 0) + (sizeof(RealOf<T>) == 8 ? 1 : 0);
  return std::get<index>(std::tuple(forms...));
}

}  // namespace spikelet::perf
