# The ways into a user's project, each tried from a folder outside the checkout.
function(spikelet_test_way way compiler)
  add_test(NAME "consumer: ${way}" COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check.sh
    ${way} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${compiler} ${Kokkos_DIR})
  set_tests_properties("consumer: ${way}" PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 ${ARGN})
endfunction()

foreach(way headers subdirectory no_kokkos old_kokkos no_testing static_orderings no_metis)
  spikelet_test_way(${way} ${CMAKE_CXX_COMPILER})
endforeach()
set(installs RESOURCE_LOCK install)
spikelet_test_way(archive ${CMAKE_CXX_COMPILER} ${installs})
# It uses Spikelet::sundials too, if it is told where SUNDIALS is.
if(TARGET Spikelet_SUNDIALS::SUNDIALS)
  cmake_path(GET SUNDIALS_INCLUDE_DIR PARENT_PATH sundials_prefix)
endif()
spikelet_test_way(moved_prefix ${CMAKE_CXX_COMPILER} ${installs}
  ENVIRONMENT "SUNDIALS_PREFIX=${sundials_prefix}")
if(TARGET heat_rods)
  spikelet_test_way(c_alone ${CMAKE_C_COMPILER} ${installs})
endif()
if(TARGET ring_bands)
  spikelet_test_way(fortran_alone ${CMAKE_Fortran_COMPILER} ${installs})
endif()
