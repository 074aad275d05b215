// Set-up: each block's format.
#pragma once

#include <spikelet/detail/block_jacobi/formats.hpp>
#include <spikelet/detail/lanes/launch.hpp>

#include <bit>
#include <cstdint>

namespace spikelet::detail::jacobi {

/// A bit for each format that some block has.
using FormatSet = unsigned;

KOKKOS_FORCEINLINE_FUNCTION constexpr FormatSet set_of(BlockFormat format) {
  return 1U << static_cast<unsigned>(format);
}

struct FillFormats {
  BlockFormat format;
  BlockFormat* formats;

  KOKKOS_FUNCTION void operator()(std::int64_t block) const { formats[block] = format; }
};

template <class Real>
struct NarrowFormats {
  const Real* conditions;
  double limit;
  BlockFormat* formats;

  KOKKOS_FUNCTION void operator()(std::int64_t block, FormatSet& used) const {
    formats[block] = narrowest_format<Real>(conditions[block], limit);
    used |= set_of(formats[block]);
  }
};

/// Fences.
template <class Exec, class Real>
FormatSet narrow_formats(const Exec& exec, std::int64_t blocks, const NarrowFormats<Real>& kernel) {
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;
  FormatSet used = 0;
  Kokkos::parallel_reduce("spikelet::block_jacobi::narrow_formats", Policy(exec, 0, blocks), kernel,
                          Kokkos::BOr<FormatSet>(used));
  return used;
}

}  // namespace spikelet::detail::jacobi
