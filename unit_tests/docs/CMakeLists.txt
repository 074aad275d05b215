# Each cpp block in the README and the docs is compiled and run.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT snippets.cpp
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/extract_snippets.py snippets.cpp ${pages}
  DEPENDS extract_snippets.py ${pages}
  VERBATIM)

add_executable(test_docs snippets.cpp)
set_target_properties(test_docs PROPERTIES UNITY_BUILD OFF)
target_link_libraries(test_docs PRIVATE Spikelet::spikelet)
spikelet_link_if_found(test_docs kokkos_kernels mpi)
if(NOT SPIKELET_BACKEND MATCHES "CUDA|HIP")
  target_compile_options(test_docs PRIVATE -O0)
endif()
add_test(NAME "docs: every snippet runs" COMMAND test_docs)
