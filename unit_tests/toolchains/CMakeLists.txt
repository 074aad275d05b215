# Flags and back ends that users build with, and that the other tests do not.
if(SPIKELET_BACKEND MATCHES "CUDA|HIP")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS ../fast_math/*.cpp)
spikelet_test_program(test_fast_math ${sources})
set_target_properties(test_fast_math PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(test_fast_math PRIVATE -O2 -ffast-math)
target_compile_definitions(test_fast_math PRIVATE SPIKELET_HEADERS_ONLY)
target_link_options(test_fast_math PRIVATE -ffast-math)

add_executable(test_scratch scratch.cpp)
target_link_libraries(test_scratch PRIVATE Spikelet::spikelet)
target_compile_options(test_scratch PRIVATE -O2 -fsanitize=address)
target_link_options(test_scratch PRIVATE -fsanitize=address)
spikelet_enable_warnings(test_scratch)

# One program with two SIMD widths. Whatever the library's flags, one of its files has others.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  spikelet_test_program(test_widths baseline_test.cpp native_test.cpp)
  set_target_properties(test_widths PROPERTIES UNITY_BUILD OFF)
  set_source_files_properties(baseline_test.cpp PROPERTIES COMPILE_OPTIONS -march=x86-64)
  set_source_files_properties(native_test.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-O0")
  spikelet_discover(widths)
endif()

add_library(refused_hpx OBJECT EXCLUDE_FROM_ALL refused/hpx.cpp)
set_target_properties(refused_hpx PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(refused_hpx PRIVATE Spikelet::spikelet)

if(NOT SPIKELET_TEST_END_TO_END)
  set_target_properties(test_fast_math test_scratch PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()
spikelet_discover(fast_math)
add_test(NAME "toolchains: scratch is aligned under the address sanitizer" COMMAND test_scratch)
set_tests_properties("toolchains: scratch is aligned under the address sanitizer"
  PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
add_test(NAME "toolchains: HPX is refused"
  COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target refused_hpx)
set_tests_properties("toolchains: HPX is refused"
  PROPERTIES RESOURCE_LOCK build PASS_REGULAR_EXPRESSION "Spikelet does not run on HPX")
