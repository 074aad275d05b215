foreach(name heat_adi krylov shortest_paths kinetics surface_normals
    compact_derivative poisson_modes ocean_mixing)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE Spikelet::spikelet)
  spikelet_enable_warnings(${name})
endforeach()
spikelet_link_if_found(heat_adi mpi)
spikelet_link_if_found(krylov kokkos_kernels)

foreach(name heat_adi shortest_paths kinetics surface_normals
    compact_derivative poisson_modes ocean_mixing)
  add_test(NAME "example: ${name}" COMMAND ${name})
endforeach()
add_test(NAME "example: krylov" COMMAND krylov ${CMAKE_CURRENT_SOURCE_DIR}/rod.mtx)
if(TARGET spikelet_mpi)
  spikelet_add_mpi_test("example: heat_adi" 3 heat_adi heat_on_3_ranks.pgm)
endif()
