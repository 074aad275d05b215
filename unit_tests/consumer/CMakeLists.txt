# The ways into a user's project, each tried from a folder outside the checkout.
foreach(way headers moved_prefix archive subdirectory no_kokkos old_kokkos no_testing
    static_orderings no_metis)
  add_test(NAME "consumer: ${way}" COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check.sh
    ${way} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER} ${Kokkos_DIR})
  set_tests_properties("consumer: ${way}" PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
endforeach()
set_tests_properties("consumer: moved_prefix" "consumer: archive" PROPERTIES RESOURCE_LOCK install)
