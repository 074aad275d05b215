# Finds a C library that may have no CMake package, as the target Spikelet_<name>::<name>. Further
# arguments name libraries that some of its builds need; those that are found are linked too.
function(spikelet_find_library name header library)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES suitesparse)
  find_library(${name}_LIBRARY ${library})
  mark_as_advanced(${name}_INCLUDE_DIR ${name}_LIBRARY)
  set(target Spikelet_${name}::${name})
  if(NOT ${name}_INCLUDE_DIR OR NOT ${name}_LIBRARY OR TARGET ${target})
    return()
  endif()
  add_library(${target} UNKNOWN IMPORTED)
  set_target_properties(${target} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})

  cmake_path(GET ${name}_LIBRARY PARENT_PATH folder)
  foreach(needed ${ARGN})
    find_library(${name}_${needed}_LIBRARY ${needed} HINTS ${folder})
    mark_as_advanced(${name}_${needed}_LIBRARY)
    if(${name}_${needed}_LIBRARY)
      target_link_libraries(${target} INTERFACE ${${name}_${needed}_LIBRARY})
    endif()
  endforeach()
endfunction()

function(spikelet_find_amd)
  spikelet_find_library(AMD amd.h amd suitesparseconfig)
  # SuiteSparse 7 takes its timer from OpenMP.
  if(TARGET Spikelet_AMD::AMD AND AMD_suitesparseconfig_LIBRARY MATCHES "\\.a$")
    find_package(OpenMP QUIET COMPONENTS CXX)
    target_link_libraries(Spikelet_AMD::AMD INTERFACE ${OpenMP_CXX_LIBRARIES})
  endif()
endfunction()

function(spikelet_find_metis)
  spikelet_find_library(METIS metis.h metis GKlib)
endfunction()

# Makes Spikelet::sundials where SUNDIALS 7, the first with a core library, is at hand. A project
# that has found SUNDIALS' own package gets that one.
function(spikelet_add_sundials)
  set(core SUNDIALS::core)
  if(NOT TARGET ${core})
    spikelet_find_library(SUNDIALS sundials/sundials_core.h sundials_core)
    set(core Spikelet_SUNDIALS::SUNDIALS)
  endif()
  if(TARGET ${core} AND NOT TARGET Spikelet::sundials)
    add_library(Spikelet::sundials INTERFACE IMPORTED)
    target_link_libraries(Spikelet::sundials INTERFACE Spikelet::spikelet ${core})
  endif()
endfunction()
