option(SPIKELET_WARNINGS_AS_ERRORS "Compile Spikelet's own targets with -Werror" OFF)

function(spikelet_enable_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra
    $<$<BOOL:${SPIKELET_WARNINGS_AS_ERRORS}>:-Werror>)
  # g++ 12 reports an overlap inside std::string's operator+ that is not there.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
endfunction()
