# Shared where Kokkos is, and else static, so that a program never holds two Kokkos.
set(kind STATIC)
if(TARGET Kokkos::kokkoscore)
  get_target_property(kokkos_kind Kokkos::kokkoscore TYPE)
  if(kokkos_kind STREQUAL SHARED_LIBRARY)
    set(kind SHARED)
  endif()
endif()

set(zeros "")
foreach(scalar ${SPIKELET_COMPILED_SCALARS})
  spikelet_scalar_type(type ${scalar})
  list(APPEND zeros "${type}()")
endforeach()
list(JOIN zeros ", " zeros)
configure_file(compiled_scalars.hpp.in compiled_scalars.hpp @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(spikelet_c ${kind} ${sources})
add_library(Spikelet::c ALIAS spikelet_c)
set_target_properties(spikelet_c PROPERTIES EXPORT_NAME c POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION} SOVERSION 0 INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON
  UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(spikelet_c PRIVATE ${CMAKE_CURRENT_BINARY_DIR} INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(spikelet_c PRIVATE $<BUILD_INTERFACE:spikelet>)
spikelet_enable_warnings(spikelet_c)
