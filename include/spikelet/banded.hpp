// Batches of band and block-tridiagonal systems, solved with row pivoting. See docs/banded.md.
#pragma once

#include <spikelet/banded/bands.hpp>
#include <spikelet/banded/blocks.hpp>
#include <spikelet/banded/options.hpp>
