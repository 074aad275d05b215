# One program for each scalar.
find_package(OpenMP QUIET COMPONENTS Fortran)
file(GLOB sources CONFIGURE_DEPENDS *.F90)
foreach(class real complex)
  foreach(kind real32 real64)
    set(target test_fortran_${class}_${kind})
    add_executable(${target} ${sources})
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF
      Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${class}_${kind})
    target_compile_definitions(${target} PRIVATE SCALAR=${class} PRECISION=${kind})
    target_compile_options(${target} PRIVATE -O0
      $<$<Fortran_COMPILER_ID:GNU>:-ffpe-trap=invalid$<COMMA>zero$<COMMA>overflow>)
    target_link_libraries(${target} PRIVATE Spikelet::fortran
      $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_Fortran>)
    spikelet_enable_warnings(${target})
    add_test(NAME "fortran: every call, ${class}(${kind})" COMMAND ${target})
  endforeach()
endforeach()

add_test(NAME "fortran: with no stat, an error stops the program" COMMAND ${target} stop)
set_tests_properties("fortran: with no stat, an error stops the program" PROPERTIES
  PASS_REGULAR_EXPRESSION "ERROR STOP spikelet_wait: spikelet_initialize must be called first")
add_test(NAME "fortran: a program may stop in its own parallel region" COMMAND ${target} in region)
