# Compiles and runs each cpp block in the README and the docs under `root`.
function(spikelet_test_snippets target name root)
  set(extract ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/extract_snippets.py)
  file(GLOB pages CONFIGURE_DEPENDS ${root}/README.md ${root}/docs/*.md)
  add_custom_command(OUTPUT snippets.cpp
    COMMAND Python3::Interpreter ${extract} snippets.cpp ${pages}
    DEPENDS ${extract} ${pages}
    VERBATIM)
  spikelet_test_users_program(${target} snippets.cpp)
  spikelet_link_if_found(${target} kokkos_kernels mpi cvode)
  add_test(NAME "${name}" COMMAND ${target})
endfunction()

spikelet_test_snippets(test_docs "docs: every snippet runs" ${PROJECT_SOURCE_DIR})
