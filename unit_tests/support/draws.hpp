// Seeded property tests. Tag them [draws]; `--draws N` makes them long.
#pragma once

#include <support/support.hpp>

#include <cstdint>
#include <functional>

namespace spikelet::test {

struct DrawSettings {
  std::int64_t count = 0;  ///< 0: each test's own quick count
  std::uint64_t seed = 1;
  std::int64_t first = 0;
};

DrawSettings& draw_settings();

/// Whether `--draws` was given: problems may then be as large as a GPU's.
inline bool long_run() { return draw_settings().count > 0; }

/// Calls `check` with a stream of its own for each draw, which a failure names. Meanwhile each
/// Kokkos allocation on the host has guards: see guard_pages.hpp.
void for_each_draw(std::int64_t quick_count, const std::function<void(Random&)>& check);

/// Calls `body(T{})` with one of the four scalars.
template <class Body>
void with_drawn_scalar(Random& random, const Body& body) {
  switch (random.below(4)) {
    case 0: return body(float{});
    case 1: return body(double{});
    case 2: return body(ComplexFloat{});
    default: return body(ComplexDouble{});
  }
}

}  // namespace spikelet::test
