// The SIMD width that this file's compiler flags give. The build includes it with no Kokkos.
#pragma once

// Device compilers do not take vector types in functions that are marked for both sides.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define SPIKELET_SIMD_BYTES 0
#elif defined(__AVX512F__)
#define SPIKELET_SIMD_BYTES 64
#elif defined(__AVX__)
#define SPIKELET_SIMD_BYTES 32
#else
#define SPIKELET_SIMD_BYTES 16
#endif
