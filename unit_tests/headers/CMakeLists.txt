add_test(NAME "headers: includes point one way" COMMAND
  Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_layout.py ${PROJECT_SOURCE_DIR})

if(NOT SPIKELET_TEST_HEADERS)
  return()
endif()

# Compiles each header by itself, but for adapters whose package was not found.
set(root ${PROJECT_SOURCE_DIR}/include/spikelet)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*.hpp)
if(NOT TARGET spikelet_kokkos_kernels)
  list(FILTER headers EXCLUDE REGEX kokkos_kernels)
endif()
if(NOT TARGET spikelet_mpi)
  list(FILTER headers EXCLUDE REGEX mpi)
endif()
add_library(test_headers OBJECT)
foreach(header ${headers})
  file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <spikelet/${header}>\n")
  target_sources(test_headers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp)
endforeach()
set_target_properties(test_headers PROPERTIES UNITY_BUILD OFF)
target_link_libraries(test_headers PRIVATE Spikelet::spikelet)
spikelet_link_if_found(test_headers kokkos_kernels mpi)
spikelet_enable_warnings(test_headers)
# Ten times as fast. check_layout.py finds a header that does not include Kokkos itself.
if(NOT SPIKELET_BACKEND MATCHES "CUDA|HIP")
  target_precompile_headers(test_headers PRIVATE <Kokkos_Core.hpp>)
endif()
