option(SPIKELET_BUILD_FUZZER "Link fuzz_matrix_market with Clang's libFuzzer" OFF)

add_library(fuzz_target OBJECT matrix_market_fuzz.cpp)
target_link_libraries(fuzz_target PUBLIC Spikelet::spikelet)
spikelet_enable_warnings(fuzz_target)

if(SPIKELET_BUILD_FUZZER)
  file(GLOB reader CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/matrix_market/*.cpp)
  add_executable(fuzz_matrix_market ${reader})
  target_link_libraries(fuzz_matrix_market PRIVATE fuzz_target)
  target_compile_options(fuzz_target PUBLIC -fsanitize=fuzzer,address,undefined)
  target_link_options(fuzz_target PUBLIC -fsanitize=fuzzer,address,undefined)
endif()
