option(SPIKELET_WARNINGS_AS_ERRORS "Compile Spikelet's own targets with -Werror" OFF)

function(spikelet_enable_warnings target)
  set(warnings -Wall -Wextra $<$<BOOL:${SPIKELET_WARNINGS_AS_ERRORS}>:-Werror>)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>"
    "$<$<COMPILE_LANGUAGE:C>:${warnings};-pedantic>"
    "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:${warnings};-pedantic;-std=f2018>")
  # g++ 12 reports an overlap inside std::string's operator+ that is not there.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)
  endif()
endfunction()
