#include "every_job.hpp"

#if SPIKELET_SIMD_BYTES <= SPIKELET_COMPILED_SIMD_BYTES && !defined(SPIKELET_USES_COMPILED)
#error "a caller with the narrowest SIMD should get the library's drivers"
#endif

TEST_CASE("every job is right from a file built for any x86-64") {
  spikelet::test::check_every_job<Kokkos::MemoryTraits<0>>();
}
