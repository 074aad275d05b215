#include "every_job.hpp"

#if SPIKELET_SIMD_BYTES > SPIKELET_COMPILED_SIMD_BYTES && defined(SPIKELET_USES_COMPILED)
#error "a caller would lose its SIMD to the library's narrower drivers"
#endif

TEST_CASE("every job is right from a file built for this processor") {
  spikelet::test::check_every_job<Kokkos::MemoryTraits<Kokkos::RandomAccess>>();
}
