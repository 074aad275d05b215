# What was written against release 0.1 keeps working. Its programs come from git, unchanged.
set(commit c58e8bdb789c3c8ae85b1069258f67de1294743c)

# Those that its manual names, or that declare a name outside `detail`.
foreach(header
  block_jacobi.hpp block_jacobi/export.hpp block_jacobi/options.hpp
  core/concepts.hpp core/csr.hpp core/scalar.hpp core/status.hpp core/validate.hpp
  dense/inverse.hpp dense/symmetric_eigen.hpp
  eigen.hpp eigen/tuning.hpp
  interop/kokkos_kernels.hpp interop/mpi_tridiagonal.hpp
  matrix_market.hpp
  sparse_lu.hpp sparse_lu/arguments.hpp sparse_lu/marshall.hpp sparse_lu/options.hpp
  spmv.hpp spmv/arguments.hpp spmv/plan.hpp spmv/semirings.hpp
  tridiagonal.hpp tridiagonal/options.hpp)
  if(NOT EXISTS ${PROJECT_SOURCE_DIR}/include/spikelet/${header})
    message(SEND_ERROR "The released header spikelet/${header} is gone")
  endif()
endforeach()

set(released ${CMAKE_CURRENT_BINARY_DIR}/${commit})
if(NOT EXISTS ${released})
  execute_process(COMMAND git archive -o ${released}.tar ${commit} README.md docs examples
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    add_test(NAME "release: its programs"
      COMMAND ${CMAKE_COMMAND} -E echo "skipped: git finds no commit ${commit} here")
    set_tests_properties("release: its programs" PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
    return()
  endif()
  file(ARCHIVE_EXTRACT INPUT ${released}.tar DESTINATION ${released})
endif()

spikelet_test_snippets(released_docs "release: its manual's snippets" ${released})
set(krylov_arguments ${released}/examples/rod.mtx)
foreach(name heat_adi krylov shortest_paths kinetics surface_normals)
  spikelet_test_users_program(released_${name} ${released}/examples/${name}.cpp)
  add_test(NAME "release: ${name}" COMMAND released_${name} ${${name}_arguments})
endforeach()
spikelet_link_if_found(released_heat_adi mpi)
spikelet_link_if_found(released_krylov kokkos_kernels)
