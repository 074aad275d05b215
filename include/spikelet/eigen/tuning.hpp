// Forwards to the table of size classes, which has no public names.
#pragma once

#include <spikelet/core/status.hpp>
#include <spikelet/detail/eigen/tuning.hpp>
