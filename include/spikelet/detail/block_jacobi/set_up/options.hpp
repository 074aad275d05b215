// Set-up: what the caller's options may be, and what they mean.
#pragma once

#include <spikelet/block_jacobi/options.hpp>
#include <spikelet/detail/common/arguments/checks.hpp>
#include <spikelet/detail/common/special_values.hpp>
#include <spikelet/detail/dense/inverse/gauss_jordan.hpp>

#include <algorithm>
#include <string>

namespace spikelet::detail::jacobi {

inline constexpr const char* call = "BlockJacobi";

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

/// The size of all blocks, for a block CSR matrix whose own have `own_size` rows.
inline int size_for_bsr(const BlockJacobiOptions& options, int own_size) {
  const int size = options.block_size;
  if (size == 0) {
    require_range(call, "the matrix's block size", own_size, 1, inverse::max_size);
    return own_size;
  }
  if (size % own_size != 0 && own_size % size != 0) {
    throw_invalid(call, "block_size is " + std::to_string(size) +
                            ", but must divide, or be a multiple of, the matrix's block size, " +
                            std::to_string(own_size));
  }
  return size;
}

inline bool is_adaptive(const BlockJacobiOptions& options) {
  return options.formats.empty() && !options.format && options.accuracy > 0;
}

}  // namespace spikelet::detail::jacobi
