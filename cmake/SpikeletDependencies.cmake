# What the library itself needs or uses.

option(SPIKELET_USE_METIS "Let sparse LU order with METIS, where it is found" ON)

# A parent project may have Kokkos in its own tree; the headers then check the version.
if(NOT TARGET Kokkos::kokkos)
  # Kokkos accepts only requests for its own major version, so the version is compared here.
  find_package(Kokkos QUIET CONFIG)
  string(CONCAT how_to_get_kokkos
    "Pass -DKokkos_ROOT=<prefix> for an installed Kokkos 4.5 or newer, or on Debian run "
    "./dev run, which sets one up. See docs/building.md.")
  if(NOT Kokkos_FOUND)
    message(FATAL_ERROR "Spikelet found no Kokkos. ${how_to_get_kokkos}")
  elseif(Kokkos_VERSION VERSION_LESS 4.5)
    message(FATAL_ERROR
      "Kokkos ${Kokkos_VERSION} in ${Kokkos_DIR} is too old. ${how_to_get_kokkos}")
  endif()
endif()

set(SPIKELET_BACKEND Serial)
foreach(backend Threads OpenMP HIP CUDA)
  string(TOUPPER ${backend} device)
  if(device IN_LIST Kokkos_DEVICES OR Kokkos_ENABLE_${device})
    set(SPIKELET_BACKEND ${backend})
  endif()
endforeach()
if(Kokkos_VERSION)
  message(STATUS "Spikelet back end: ${SPIKELET_BACKEND} (Kokkos ${Kokkos_VERSION})")
else()
  message(STATUS "Spikelet back end: ${SPIKELET_BACKEND} (the parent project's Kokkos)")
endif()

include(SpikeletFindLibrary)
spikelet_find_amd()
if(SPIKELET_USE_METIS)
  spikelet_find_metis()
endif()
if(NOT TARGET Spikelet_AMD::AMD)
  message(STATUS "Spikelet: sparse LU is left out; install SuiteSparse (AMD) to get it")
endif()
