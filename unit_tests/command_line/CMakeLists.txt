foreach(suite results refusals files public_data chart sweep banded)
  add_test(NAME "command line: ${suite}"
    COMMAND Python3::Interpreter -B -m unittest -v test_${suite}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties("command line: ${suite}" PROPERTIES TIMEOUT 600
    SKIP_REGULAR_EXPRESSION "OK \\(skipped"
    ENVIRONMENT "SPIKELET_PERF=$<TARGET_FILE:spikelet_perf>;SPIKELET_DATA_DIR=${SPIKELET_DATA_DIR}")
endforeach()
