cmake_minimum_required(VERSION 3.25)
project(Spikelet VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Tridiagonal, sparse and batched solvers on Kokkos")

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(GNUInstallDirs)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(SpikeletDependencies)
include(SpikeletWarnings)

set(SPIKELET_BUILD_TESTS "" CACHE STRING
  "Build the unit tests; if empty, at the top level and unless BUILD_TESTING is off")
if(SPIKELET_BUILD_TESTS STREQUAL "" AND (BUILD_TESTING OR NOT DEFINED BUILD_TESTING))
  set(SPIKELET_BUILD_TESTS ${PROJECT_IS_TOP_LEVEL})
endif()
option(SPIKELET_BUILD_PERF "Build spikelet_perf" ${PROJECT_IS_TOP_LEVEL})
option(SPIKELET_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(SPIKELET_TEST_END_TO_END "Also test spikelet_perf and the ways into a project" ON)
option(SPIKELET_TEST_RELEASE "Also test the programs of the last release" ON)
set(SPIKELET_DATA_DIR ${PROJECT_SOURCE_DIR}/../shared/data
  CACHE PATH "Public test matrices; what needs them is skipped where they are absent")
set(all_jobs tridiagonal spmv block_jacobi sparse_lu eigen)
set(SPIKELET_JOBS ${all_jobs}
  CACHE STRING "The jobs whose compiled code, tests and benchmarks are built")
string(COMPARE EQUAL "${SPIKELET_JOBS}" "${all_jobs}" SPIKELET_HAS_ALL_JOBS)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

add_subdirectory(src)
include(SpikeletInstall)

if(SPIKELET_BUILD_TESTS OR SPIKELET_BUILD_PERF OR SPIKELET_BUILD_EXAMPLES)
  include(SpikeletInterop)
endif()
if(SPIKELET_BUILD_TESTS OR SPIKELET_BUILD_PERF)
  include(SpikeletPeers)
endif()
if(SPIKELET_BUILD_TESTS)
  enable_testing()
endif()
if(SPIKELET_BUILD_PERF)
  add_subdirectory(perf_tests)
endif()
if(SPIKELET_BUILD_EXAMPLES AND SPIKELET_HAS_ALL_JOBS)
  add_subdirectory(examples)
endif()
if(SPIKELET_BUILD_TESTS)
  add_subdirectory(unit_tests)
endif()
