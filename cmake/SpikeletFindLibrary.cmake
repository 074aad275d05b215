# Finds a C library that may have no CMake package, as the target Spikelet_<name>::<name>.
macro(spikelet_find_library name header library)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES suitesparse)
  find_library(${name}_LIBRARY ${library})
  mark_as_advanced(${name}_INCLUDE_DIR ${name}_LIBRARY)
  if(${name}_INCLUDE_DIR AND ${name}_LIBRARY AND NOT TARGET Spikelet_${name}::${name})
    add_library(Spikelet_${name}::${name} UNKNOWN IMPORTED)
    set_target_properties(Spikelet_${name}::${name} PROPERTIES
      IMPORTED_LOCATION ${${name}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
  endif()
endmacro()
