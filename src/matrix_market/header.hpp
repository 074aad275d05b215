// The banner and the size line.
#pragma once

#include "lines.hpp"

#include <spikelet/matrix_market.hpp>

#include <array>
#include <cstdint>
#include <string_view>

namespace spikelet::matrix_market {

// In the order of the enumerators.
inline constexpr std::array<std::string_view, 4> field_names{"real", "integer", "complex",
                                                             "pattern"};
inline constexpr std::array<std::string_view, 4> symmetry_names{"general", "symmetric",
                                                                "skew-symmetric", "hermitian"};

struct Header {
  bool is_vector = false;
  bool is_array = false;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t stored = 0;  ///< entry lines to come; the rest of the file is long enough for them
};

/// Leaves the sizes 0.
Header read_banner(Lines& lines);

Header read_header(Lines& lines, Limits limits);

}  // namespace spikelet::matrix_market
