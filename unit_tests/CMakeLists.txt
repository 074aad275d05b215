find_package(Catch2 3 REQUIRED)
find_package(Threads REQUIRED)
include(Catch)

set(SPIKELET_TEST_OPTIMIZATION -O1 CACHE STRING "Optimization flag for the unit tests")

function(spikelet_test_flags target)
  if(NOT SPIKELET_BACKEND STREQUAL CUDA)
    target_compile_options(${target} PRIVATE ${SPIKELET_TEST_OPTIMIZATION})
  endif()
  spikelet_enable_warnings(${target})
endfunction()

add_library(spikelet_test_headers INTERFACE)
target_link_libraries(spikelet_test_headers INTERFACE spikelet_peers Catch2::Catch2 Threads::Threads)
target_include_directories(spikelet_test_headers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})

add_library(spikelet_test_main OBJECT support/main.cpp support/draws.cpp
  support/guard_pages.cpp)
target_link_libraries(spikelet_test_main PUBLIC spikelet_test_headers)
spikelet_test_flags(spikelet_test_main)

function(spikelet_test_program target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE spikelet_test_main)
  spikelet_test_flags(${target})
endfunction()

function(spikelet_test_users_program target)
  add_executable(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(${target} PRIVATE Spikelet::spikelet)
  if(NOT SPIKELET_BACKEND MATCHES "CUDA|HIP")
    target_compile_options(${target} PRIVATE -O0)
  endif()
endfunction()

function(spikelet_discover name)
  catch_discover_tests(test_${name} TEST_PREFIX "${name}: " DISCOVERY_MODE PRE_TEST
    PROPERTIES TIMEOUT 600)
endfunction()

# One program for each folder. A unity build compiles each kernel once for all of its files.
foreach(folder core ${SPIKELET_JOBS})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  spikelet_test_program(test_${folder} ${sources})
  set_target_properties(test_${folder} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  spikelet_discover(${folder})
endforeach()

# nvcc 13's front end never finishes these files as one unit.
if(SPIKELET_BACKEND STREQUAL CUDA AND TARGET test_sparse_lu)
  set_target_properties(test_sparse_lu PROPERTIES UNITY_BUILD_BATCH_SIZE 6)
endif()
if(SPIKELET_BACKEND STREQUAL CUDA AND TARGET test_tridiagonal)
  set_target_properties(test_tridiagonal PROPERTIES UNITY_BUILD_BATCH_SIZE 4)
endif()

add_subdirectory(fuzz)
if(SPIKELET_HAS_ALL_JOBS)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_subdirectory(interop)
  add_subdirectory(docs)
  add_subdirectory(headers)
  # Gives the lint a compile command for the consumer's program.
  add_library(consumer_program OBJECT EXCLUDE_FROM_ALL consumer/project/main.cpp)
  target_link_libraries(consumer_program PRIVATE Spikelet::spikelet)
  if(SPIKELET_TEST_RELEASE)
    add_subdirectory(release)
  endif()
  add_subdirectory(toolchains)
  if(SPIKELET_TEST_END_TO_END)
    add_subdirectory(consumer)
    add_subdirectory(wrong_types)
    if(SPIKELET_BUILD_PERF)
      add_subdirectory(command_line)
    endif()
  endif()
endif()
