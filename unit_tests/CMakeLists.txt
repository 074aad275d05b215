find_package(Catch2 3 REQUIRED)
include(Catch)

set(SPIKELET_DATA_DIR ${PROJECT_SOURCE_DIR}/../shared/data
  CACHE PATH "Public test matrices; the tests that need them skip where it is absent")
set(SPIKELET_TEST_OPTIMIZATION -O1 CACHE STRING "Optimization flag for the unit tests")

add_library(spikelet_test_support OBJECT support/main.cpp)
target_link_libraries(spikelet_test_support PUBLIC spikelet_peers Catch2::Catch2)
target_include_directories(spikelet_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(spikelet_test_support PRIVATE SPIKELET_DATA_DIR="${SPIKELET_DATA_DIR}")
spikelet_enable_warnings(spikelet_test_support)

# One program for each folder. A unity build compiles each kernel once for all of its files.
function(spikelet_add_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE spikelet_test_support ${ARGN})
  set_target_properties(test_${folder} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  if(NOT SPIKELET_BACKEND MATCHES "CUDA|HIP")
    target_compile_options(test_${folder} PRIVATE ${SPIKELET_TEST_OPTIMIZATION})
  endif()
  spikelet_enable_warnings(test_${folder})
  catch_discover_tests(test_${folder} TEST_PREFIX "${folder}: " DISCOVERY_MODE PRE_TEST
    PROPERTIES TIMEOUT 600)
endfunction()

foreach(folder core ${SPIKELET_JOBS})
  spikelet_add_tests(${folder})
endforeach()
