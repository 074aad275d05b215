# Optional packages for our own programs. The interop headers need nothing from the library's build.

find_package(KokkosKernels QUIET CONFIG)
foreach(target Kokkos::kokkoskernels KokkosKernels::all_libs)
  if(TARGET ${target} AND NOT TARGET spikelet_kokkos_kernels)
    add_library(spikelet_kokkos_kernels INTERFACE)
    target_link_libraries(spikelet_kokkos_kernels INTERFACE ${target})
    target_compile_definitions(spikelet_kokkos_kernels INTERFACE SPIKELET_HAS_KOKKOS_KERNELS)
    message(STATUS "Spikelet: using Kokkos Kernels in ${KokkosKernels_DIR}")
  endif()
endforeach()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_FOUND)
  add_library(spikelet_mpi INTERFACE)
  target_link_libraries(spikelet_mpi INTERFACE MPI::MPI_CXX)
  target_compile_definitions(spikelet_mpi INTERFACE SPIKELET_HAS_MPI)
  message(STATUS "Spikelet: using MPI ${MPI_CXX_VERSION}")
endif()

if(TARGET Spikelet::sundials AND SPIKELET_HAS_ALL_JOBS)
  spikelet_find_library(CVODE cvode/cvode.h sundials_cvode sundials_nvecserial)
endif()
if(TARGET Spikelet_CVODE::CVODE)
  add_library(spikelet_cvode INTERFACE)
  target_link_libraries(spikelet_cvode INTERFACE Spikelet_CVODE::CVODE Spikelet::sundials)
  target_compile_definitions(spikelet_cvode INTERFACE SPIKELET_HAS_SUNDIALS)
  # A SUNDIALS that was built with MPI needs it in every program.
  if(MPI_FOUND)
    target_link_libraries(spikelet_cvode INTERFACE MPI::MPI_CXX)
  endif()
  message(STATUS "Spikelet: using CVODE in ${CVODE_LIBRARY}")
endif()

function(spikelet_link_if_found target)
  foreach(package ${ARGN})
    if(TARGET spikelet_${package})
      target_link_libraries(${target} PRIVATE spikelet_${package})
    endif()
  endforeach()
endfunction()

# Open MPI refuses root, and more ranks than cores, unless it is told otherwise.
function(spikelet_add_mpi_test name ranks target)
  add_test(NAME "${name}, ${ranks} ranks" COMMAND
    ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
    $<TARGET_FILE:${target}> ${ARGN})
  set(environment OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
  set_tests_properties("${name}, ${ranks} ranks" PROPERTIES
    TIMEOUT 300 PROCESSORS ${ranks} ENVIRONMENT "${environment}")
endfunction()
