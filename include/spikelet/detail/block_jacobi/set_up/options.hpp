// Set-up: what the caller's options may be, and what they mean.
#pragma once

#include <spikelet/block_jacobi/options.hpp>
#include <spikelet/detail/block_jacobi/set_up/partition.hpp>
#include <spikelet/detail/common/special_values.hpp>

#include <algorithm>

namespace spikelet::detail::jacobi {

inline void check_options(const BlockJacobiOptions& options) {
  require_range(call, "max_block_size", options.max_block_size, 1, inverse::max_size);
  require_range(call, "block_size", options.block_size, 0, inverse::max_size);
  if (is_nan(options.accuracy) || options.accuracy < 0) {
    throw_invalid(call, "accuracy must be a number that is not negative");
  }
  if (options.format && !options.formats.empty())
    throw_invalid(call, "set format or formats, not both");
  const auto is_unknown = [](BlockFormat format) { return format > BlockFormat::full; };
  if (is_unknown(options.format.value_or(BlockFormat::full)) ||
      std::any_of(options.formats.begin(), options.formats.end(), is_unknown)) {
    throw_invalid(call, "a format is none of bits16, bits32 and full");
  }
}

inline bool is_adaptive(const BlockJacobiOptions& options) {
  return options.formats.empty() && !options.format && options.accuracy > 0;
}

}  // namespace spikelet::detail::jacobi
