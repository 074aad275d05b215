// The one-pattern engine's choice of microblocks.
#pragma once

#include "structure.hpp"

#include <spikelet/detail/sparse_lu/one_pattern/plan.hpp>

namespace spikelet::detail::lu {

/// Takes the largest microblocks that do not store too many zeros. Sets the plan's sizes and
/// positions.
Structure cut_into_microblocks(const Analysis& analysis, MicroblockPlan& plan);

}  // namespace spikelet::detail::lu
