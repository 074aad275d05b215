find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS harness/*.cpp)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP harness)
foreach(job ${SPIKELET_JOBS})
  file(GLOB_RECURSE job_sources CONFIGURE_DEPENDS ${job}/*.cpp)
  if(SPIKELET_PERF_DEMO)
    list(FILTER job_sources EXCLUDE REGEX "/(suite|sweep)[^/]*$")
  endif()
  set_source_files_properties(${job_sources} PROPERTIES UNITY_GROUP ${job})
  list(APPEND sources ${job_sources})
endforeach()

add_executable(spikelet_perf ${sources})
set_target_properties(spikelet_perf PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} UNITY_BUILD_MODE GROUP)
target_link_libraries(spikelet_perf PRIVATE
  spikelet_peers CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(harness/main.cpp
  PROPERTIES COMPILE_DEFINITIONS SPIKELET_PERF_VERSION="${PROJECT_VERSION}")
spikelet_link_if_found(spikelet_perf kokkos_kernels)
if(SPIKELET_BUILD_TESTS AND NOT SPIKELET_TEST_END_TO_END)
  set_target_properties(spikelet_perf PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
spikelet_enable_warnings(spikelet_perf)
if(SPIKELET_PERF_DEMO)
  target_compile_definitions(spikelet_perf PRIVATE SPIKELET_PERF_DEMO)
  set_target_properties(spikelet_perf PROPERTIES OUTPUT_NAME spikelet_demo)
endif()

# Option parsing and JSON are slow to optimize and are never timed.
set_source_files_properties(harness/command_line.cpp harness/json.cpp
  PROPERTIES COMPILE_OPTIONS $<$<NOT:$<STREQUAL:${SPIKELET_BACKEND},CUDA>>:-O0>)

if(SPIKELET_BACKEND STREQUAL CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(spikelet_perf PRIVATE CUDA::cusparse CUDA::cublas CUDA::cusolver)
  find_package(cudss 0.7 QUIET)
  if(cudss_FOUND)
    target_link_libraries(spikelet_perf PRIVATE cudss)
    target_compile_definitions(spikelet_perf PRIVATE SPIKELET_HAS_CUDSS)
  endif()
endif()
