# The interfaces for C and Fortran, which call the compiled drivers of all jobs.

if(NOT SPIKELET_BUILD_C OR SPIKELET_PERF_DEMO)
  return()
endif()
if(NOT SPIKELET_HAS_ALL_JOBS OR NOT TARGET Spikelet_AMD::AMD OR NOT SPIKELET_COMPILED_SCALARS
   OR NOT default IN_LIST SPIKELET_COMPILED_SPACES)
  message(STATUS "Spikelet: C and Fortran are left out; they need all jobs, sparse LU too, "
    "compiled for some scalar on the default space")
  return()
endif()

enable_language(C)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
add_subdirectory(src/c)

if(NOT SPIKELET_BUILD_FORTRAN)
  return()
endif()
include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  add_subdirectory(src/fortran)
else()
  message(STATUS "Spikelet: the Fortran module is left out; install gfortran to get it")
endif()
