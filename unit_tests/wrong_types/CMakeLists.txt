# Each file is only wrong calls, and each call must give one error that names its cause.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM job)
  add_library(wrong_${job} OBJECT EXCLUDE_FROM_ALL ${source})
  set_target_properties(wrong_${job} PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
  target_link_libraries(wrong_${job} PRIVATE Spikelet::spikelet)
  target_compile_options(wrong_${job} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-ferror-limit=0>)
  add_test(NAME "wrong types: ${job}" COMMAND Python3::Interpreter
    ${CMAKE_CURRENT_SOURCE_DIR}/check.py ${CMAKE_CURRENT_SOURCE_DIR}/${source}
    ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target wrong_${job})
  set_tests_properties("wrong types: ${job}" PROPERTIES RESOURCE_LOCK build)
endforeach()
