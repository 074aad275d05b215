// What the peers have in common.
#pragma once

#include <spikelet/core/scalar.hpp>

#include <string>
#include <tuple>
#include <vector>

namespace spikelet::perf::tridiagonal {

template <class T>
struct PeerRun {
  std::string name{};
  double ms = 0;
  std::vector<T> x{};
  bool pivots = true;
};

/// Of a library's S, D, C and Z forms of something, the one for `T`.
template <class T, class... Forms>
auto form_for(Forms... forms) {
  constexpr int index = (detail::is_complex<T> ? 2 : 0) + (sizeof(RealOf<T>) == 8 ? 1 : 0);
  return std::get<index>(std::tuple(forms...));
}

}  // namespace spikelet::perf::tridiagonal
