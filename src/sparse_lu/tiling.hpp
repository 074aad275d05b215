// The one-pattern engine's choice of tiles.
#pragma once

#include "structure.hpp"

#include <spikelet/detail/sparse_lu/one_pattern/plan.hpp>

namespace spikelet::detail::lu {

/// Takes the largest tiles that do not store too many zeros. Sets the plan's sizes and positions.
Structure cut_into_tiles(const Analysis& analysis, TilePlan& plan);

}  // namespace spikelet::detail::lu
