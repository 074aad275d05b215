// The choice of a symmetric matrix's half.
#pragma once

#include <cstdint>

namespace spikelet {

/// Which half of a symmetric matrix is read.
enum class Triangle : std::uint8_t {
  lower,  ///< row >= column
  upper,  ///< row <= column
};

}  // namespace spikelet
