# The libraries that tests and benchmarks compare with, as the target spikelet_peers.

spikelet_find_library(LAPACKE lapacke.h lapacke)
spikelet_find_library(KLU klu.h klu btf colamd amd suitesparseconfig)
foreach(name LAPACKE KLU AMD)
  if(NOT TARGET Spikelet_${name}::${name})
    message(FATAL_ERROR "The tests and spikelet_perf need ${name}. Install LAPACKE and SuiteSparse, "
      "or pass -DSPIKELET_BUILD_TESTS=OFF -DSPIKELET_BUILD_PERF=OFF.")
  endif()
endforeach()

add_library(spikelet_peers INTERFACE)
target_link_libraries(spikelet_peers INTERFACE
  Spikelet::spikelet Spikelet_LAPACKE::LAPACKE Spikelet_KLU::KLU)
target_compile_definitions(spikelet_peers INTERFACE SPIKELET_DATA_DIR="${SPIKELET_DATA_DIR}")
target_include_directories(spikelet_peers INTERFACE ${PROJECT_SOURCE_DIR}/perf_tests)
