// Unrolling on the host too, for short loops over arrays that must stay in registers.
#pragma once

#include <spikelet/core/lanes/backend.hpp>

#if defined(__CUDACC__) || defined(__HIPCC__)
#define SPIKELET_UNROLL_ALWAYS SPIKELET_UNROLL
#else
#define SPIKELET_UNROLL_ALWAYS _Pragma("GCC unroll 16")
#endif
